"""From the devices' states to the vector that a policy is shown, in training and in runs alike."""

from collections import deque
from collections.abc import Callable
from math import prod
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tactree.controllers.arm_model import JOINTS
from tactree.core.quantities import Array
from tactree.hal.device import TICK
from tactree.perception.policy.body import Body, axes_of, chosen, indices, mixer
from tactree.perception.policy.declaration import OF_FINGERS, OF_THE_TOOL, Declaration, Observation

_LEAST = 0.1
"""N. A pad that feels less is too noisy to divide by."""


class Doings(Protocol):
    """What a policy may know of its own actions."""

    @property
    def action(self) -> Array:
        """The last one."""

    @property
    def targets(self) -> Array:
        """Each as a share of its travel."""


class _Source(NamedTuple):
    shape: tuple[int, ...]
    read: Callable[[], ArrayLike]


class Observer:
    """Making one reads no state, so it also tells whether a declaration fits a cell."""

    def __init__(self, declaration: Declaration, body: Body, doings: Doings) -> None:
        self._body, self._doings, self._ticks = body, doings, 0
        self._channels = [_Channel(each, self._source(each)) for each in declaration.observations]
        self.size = sum(channel.size for channel in self._channels)

    def begin(self) -> None:
        """A history starts out filled with the present reading."""
        if arm := self._body.any_arm:
            self._start = arm.state.pose
        for channel in self._channels:
            channel.begin()

    def tick(self) -> None:
        self._ticks += 1
        for channel in self._channels:
            channel.tick()

    def observe(self) -> NDArray[np.float32]:
        return np.concatenate([channel.values() for channel in self._channels], dtype=np.float32)

    def _source(self, wanted: Observation) -> _Source:
        if wanted.of in OF_THE_TOOL:
            return self._of_the_tool(wanted)
        if wanted.of in OF_FINGERS:
            return self._of_fingers(wanted)
        doings = self._doings
        match wanted.of:
            case "targets":
                return _Source(doings.targets.shape, lambda: doings.targets)
            case "action":
                return _Source(doings.action.shape, lambda: doings.action)
            case "time":
                return _Source((1,), lambda: self._ticks * TICK)
            case "width":
                gripper = self._body.gripper
                return _Source((1,), lambda: gripper.state.width)
        arm = self._body.arm
        if wanted.of == "orientation":
            return _Source((3, 3), lambda: arm.state.pose.rotation)
        return _Source((JOINTS,), lambda: getattr(arm.state, wanted.of))

    def _of_the_tool(self, wanted: Observation) -> _Source:
        arm, axes = self._body.arm, indices(wanted.axes)

        def vector() -> Array:
            match wanted.of:
                case "offset":
                    return arm.state.position - self._start.position
                case "turn":
                    return self._start.turn_to(arm.state.pose)
            holder = arm.state.wrench if wanted.of in ("force", "torque") else arm.state
            return np.asarray(getattr(holder, wanted.of))

        return _Source((len(axes),), lambda: (vector() @ axes_of(wanted.frame, self._start))[axes])

    def _of_fingers(self, wanted: Observation) -> _Source:
        axes = indices(wanted.axes)
        if wanted.of == "fingers":
            hand = self._body.hand
            tips = np.ix_(fingers := chosen(wanted.fingers, len(hand.fingers)), axes)
            return _Source((len(fingers), len(axes)), lambda: hand.state.tips.reshape(-1, 3)[tips])
        pads = self._body.fingertips
        fingers = chosen(wanted.fingers, pads.fingers)
        if wanted.of == "pads":
            sums = np.ix_(fingers, axes)
            return _Source(
                (len(fingers), len(axes)), lambda: pads.state.samples.sum(2).mean(0)[sums]
            )
        shape = len(fingers), len(pads.layout.positions), len(axes)
        return _Source(shape, lambda: pads.state.forces[fingers][..., axes])


class _Channel:
    """One observation, with as much of its past as it asks for.

    Without `every` the past has a reading for each step, however long the steps have taken.
    """

    def __init__(self, wanted: Observation, source: _Source) -> None:
        self._read, self._scale = source.read, np.array(wanted.scale)
        self._relative = wanted.relative
        self._mix = mixer(wanted.mix, prod(source.shape), wanted.of)
        self._timed = wanted.every is not None and wanted.history > 1
        self._stride = round((wanted.every or TICK) / TICK)
        self._span = (wanted.history - 1) * self._stride + 1
        self._past = deque[Array](maxlen=self._span)
        self.size = wanted.history * (len(wanted.mix) or prod(source.shape))

    def begin(self) -> None:
        if self._relative:
            self._scale = self._scale / np.maximum(abs(self._mixed()), _LEAST)
        self._past.extend([self._reading()] * self._span)

    def tick(self) -> None:
        if self._timed:
            self._past.append(self._reading())

    def values(self) -> Array:
        if not self._timed:
            self._past.append(self._reading())
        return np.concatenate(list(self._past)[:: self._stride])

    def _reading(self) -> Array:
        return np.asarray(self._scale * self._mixed())

    def _mixed(self) -> Array:
        values: Array = np.ravel(self._read())
        return values if self._mix is None else self._mix @ values
