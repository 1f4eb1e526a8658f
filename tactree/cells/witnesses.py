"""Goals about the whole course of a trial, which must be followed tick by tick."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from tactree.cells.goals import Goal, Whenever
from tactree.cells.pressing import Pressed, PressWitness
from tactree.hal.signals import Signals

if TYPE_CHECKING:
    from tactree.hal.sim.simulated import SimulatedRobot

_LOOK_EVERY = 10
"""Ticks between two examinations while a signal stays high. Measuring gaps is slow."""


def followed(goals: Iterable[Goal]) -> Iterator[Whenever | Pressed | str]:
    """Every `whenever` and `pressed`, and every object that must stay `untouched`."""
    for goal in goals:
        yield from filter(None, (goal.whenever, goal.pressed, goal.untouched))


class SignalWitness:
    """Examines a goal as a signal rises, and for as long as it is high."""

    def __init__(
        self, goal: Whenever, robot: SimulatedRobot, examine: Callable[[Goal], list[str]]
    ) -> None:
        self.goal, self._robot, self._examine = goal, robot, examine
        owner, _, self._name = goal.signal.partition("/")
        device = robot.devices[owner]
        assert isinstance(device, Signals)
        self._device, self._high_for = device, 0
        self.rises = 0
        self._faults: list[str] = []

    def __call__(self) -> None:
        self._high_for = self._high_for + 1 if self._device.state.levels[self._name] else 0
        self.rises += self._high_for == 1
        if self._high_for % _LOOK_EVERY == 1 and not self._faults:
            moment = f"at {self._robot.time:.2f} s {self.goal.signal} was high"
            self._faults = [f"{moment}, and {it}" for it in self._examine(self.goal.holds)]

    def follows(self, subject: object) -> bool:
        return subject == self.goal

    def faults(self) -> list[str]:
        signal, times = self.goal.signal, self.goal.times
        few = [f"{signal} rose {self.rises} times, not {times}"] if self.rises < times else []
        return self._faults + few


class ContactWitness:
    """Notes the first contact between an object and anything but the table."""

    def __init__(self, name: str, robot: SimulatedRobot) -> None:
        self._name, self._robot = name, robot
        model = robot.world.model
        geoms = np.arange(model.ngeom)
        self._own = np.isin(geoms, robot.world.geoms(name))
        self._other = ~self._own & (geoms != model.geom("table").id)
        self._faults: list[str] = []

    def __call__(self) -> None:
        world = self._robot.world
        pairs = world.data.contact.geom
        if self._faults or not self._own[pairs].any():
            return
        for geom in pairs[self._own[pairs][:, ::-1] & self._other[pairs]][:1]:
            owner = world.model.geom_bodyid[geom]
            body = (owner and world.model.body(owner).name) or world.model.geom(geom).name
            self._faults = [f"at {self._robot.time:.2f} s {body} touched {self._name}"]

    def follows(self, subject: object) -> bool:
        return subject == self._name

    def faults(self) -> list[str]:
        return self._faults


Witness: TypeAlias = SignalWitness | ContactWitness | PressWitness
