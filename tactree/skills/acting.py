"""From a policy's action to the devices' targets, in training and in runs alike."""

import math

import numpy as np

from tactree.controllers.arm_model import JOINTS
from tactree.controllers.limits import Limits
from tactree.core.errors import Failure
from tactree.core.quantities import Array
from tactree.hal.device import TICK
from tactree.perception.policy.body import Body, chosen, misfit, mixer
from tactree.perception.policy.declaration import (
    Action,
    Declaration,
    Grip,
    MoveFingers,
    MoveJoints,
    Press,
    Squeeze,
)
from tactree.skills.drives import DRIVES, Offsets

_IMPACT = 2500.0
"""N for each m/s of hand or elbow, on a rigid surface. Above all that `benchmarks/` finds."""


class Actor:
    """Keeps each target within its step and its travel, and glides there over one period.

    Making one reads no state, so it also tells whether a declaration fits a cell.
    """

    def __init__(self, declaration: Declaration, body: Body) -> None:
        self._ranges = [_Range(action, _count(action, body)) for action in declaration.actions]
        devices = dict.fromkeys(action.device for action in declaration.actions)
        self._drives = [DRIVES[device](declaration, body) for device in devices]
        self._limits = body.arm.limits if "arm" in devices else Limits()
        self.ticks = round(declaration.period / self._limits.pace / TICK)
        """In one period, which a slowed arm stretches."""
        self.size = sum(each.size for each in self._ranges)
        self.action: Array = np.zeros(self.size)
        self._cuts = np.cumsum([each.size for each in self._ranges])[:-1]
        self._ticks_left = 0

    @property
    def targets(self) -> Array:
        return np.concatenate([each.goal / each.action.travel for each in self._ranges])

    def begin(self, speed: float | None) -> None:
        """A step that would take the arm along faster than `speed` gets as long as it needs.

        Any step may meet something, so by default the impact stays within the cell's force limit.
        """
        self._stride = (speed or self._limits.force / _IMPACT) * self._limits.pace * TICK
        for drive in self._drives:
            drive.begin()

    def act(self, action: Array) -> int:
        """Start a step, and return how many ticks it takes.

        Fails, with no target changed, for an action that is no number or leads to harm.
        """
        if action.shape != (self.size,):
            raise misfit(f"it gave {action.size} numbers for {self.size} actions")
        if not np.isfinite(action).all():
            raise Failure("bad_action", f"the policy's action is not finite: {action.tolist()}")
        self.action = action.clip(-1, 1)
        for each, part in zip(self._ranges, np.split(self.action, self._cuts), strict=True):
            each.aim(part)
        now: Offsets = {each.action.type: each.now for each in self._ranges}
        goals: Offsets = {each.action.type: each.goal for each in self._ranges}
        for drive in self._drives:
            drive.refuse(goals)
        strides = max(drive.sweep(now, goals) for drive in self._drives) / self._stride
        self._ticks_left = ticks = max(self.ticks, math.ceil(round(strides, 6)))
        self.tick()
        return ticks

    def tick(self) -> None:
        if not self._ticks_left:
            return
        offsets: Offsets = {each.action.type: each.glide(self._ticks_left) for each in self._ranges}
        self._ticks_left -= 1
        for drive in self._drives:
            drive.send(offsets)


class _Range:
    """The targets of one declared action, as offsets from where they stood at the start."""

    def __init__(self, action: Action, count: int) -> None:
        self.action, self._mix = action, mixer(action.mix, count, action.type)
        self.size = len(action.mix) or count
        self.goal: Array = np.zeros(count)
        self.now = self.goal

    def aim(self, numbers: Array) -> None:
        step, travel = self.action.step, self.action.travel
        shares = numbers if self._mix is None else numbers @ self._mix
        change = shares * travel - self.now if self.action.absolute else shares * step
        self.goal = (self.now + change.clip(-step, step)).clip(-travel, travel)

    def glide(self, ticks_left: int) -> Array:
        self.now = self.now + (self.goal - self.now) / ticks_left
        return self.now


def _count(action: Action, body: Body) -> int:
    """How many targets it moves."""
    match action:
        case Grip():
            return 1
        case MoveJoints():
            return len(chosen(action.joints, JOINTS))
        case Press() | Squeeze():
            return len(chosen(action.fingers, len(body.hand.fingers)))
        case MoveFingers():
            return len(chosen(action.fingers, len(body.hand.fingers))) * len(action.axes)
    return len(action.axes)
