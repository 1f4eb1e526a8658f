"""Making a simulated cell's faults happen, each at its time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from itertools import product
from math import cos, sin, tau
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from tactree.cells import faults
from tactree.core.chance import Between, Dice
from tactree.hal.device import TICK
from tactree.hal.sim import meddling
from tactree.runs.backends import simulator
from tactree.runs.result import Injection
from tactree.runs.run import Observer

if TYPE_CHECKING:
    from tactree.hal.sim.grip import GripTruth
    from tactree.runs.run import Run

_Acts: TypeAlias = list[tuple[float, Callable[[], None]]]
"""What to do, each with its time."""
_FLIGHT = 1.0
"""s after a shove for which a part may still be flying and bouncing."""


class Saboteur(Observer):
    """Every draw is made before the run starts, so it does not depend on how the run goes."""

    def __init__(self, planned: tuple[faults.PlacedFault, ...]) -> None:
        self.injections = [Injection(str(fault), place, None) for fault, place in planned]

    def begin(self, run: Run) -> None:
        self._robot, self._seen = simulator(run.robot), 0
        self._due: _Acts = []
        self._waiting: dict[str, _Acts] = {}
        self._until_aloft: list[tuple[GripTruth, float, _Acts]] = []
        self._names = {(node.place, node.name): node.names for node in run.tree.walk()}
        for number, (fault, _) in enumerate(run.cell.faults, start=1):
            name, dice = f"fault{number}", run.dice
            if fault.chance < 1 and dice.draw(f"{name}.luck", Between(0.0, 1.0)) >= fault.chance:
                continue
            delay = dice.draw(f"{name}.at", fault.at) if fault.at else 0.0
            acts = self._acts(fault, name, dice)
            acts.append((0.0, partial(self._note, number - 1)))
            if fault.lifted is not None:
                self._until_aloft.append((self._robot.world.grip(fault.lifted), delay, acts))
                continue
            if fault.when is not None:  # A start is seen a tick later, which must not cut it short.
                delay = max(delay, TICK)
            queue = self._due if fault.when is None else self._waiting.setdefault(fault.when, [])
            queue += [(delay + later, act) for later, act in acts]
        self.tick(run)

    def tick(self, run: Run) -> None:
        events = run.instance.events
        for event in events.since(self._seen):
            if event.event == "start":
                for name in self._names.get((event.place, event.node), [event.node]):
                    acts = self._waiting.pop(name, [])
                    self._due += [(event.time + delay, act) for delay, act in acts]
        for waiting in tuple(self._until_aloft):
            grip, delay, acts = waiting
            if grip.aloft > delay + TICK / 2:
                self._until_aloft.remove(waiting)
                self._due += [(self._robot.time + later, act) for later, act in acts]
        self._seen, now = events.total, self._robot.time + TICK / 2
        ripe = [act for time, act in self._due if time < now]
        self._due = [(time, act) for time, act in self._due if time >= now]
        for act in ripe:
            act()

    def _note(self, index: int) -> None:
        self.injections[index] = self.injections[index]._replace(time=round(self._robot.time, 6))

    def _rise(self, fault: faults.Heavier, name: str, dice: Dice) -> _Acts:
        world = self._robot.world
        gain = dice.draw(f"{name}.by", fault.by) if fault.by else 0.0
        if fault.share:
            first_mass = world.model.body(fault.heavier).subtreemass.item()
            gain = first_mass * dice.draw(f"{name}.share", fault.share)
        if grip := world.grips.get(fault.heavier):
            grip.final_mass += gain
        ticks = max(round(dice.draw(f"{name}.over", fault.over) / TICK), 1)
        act = partial(self._robot.meddle, meddling.add_mass, fault.heavier, gain / ticks)
        return [(tick * TICK, act) for tick in range(ticks)]

    def _swing(self, fault: faults.Jostle, name: str, dice: Dice) -> _Acts:
        line = dice.stream(f"{name}.line").standard_normal(3)
        peak = dice.draw(f"{name}.force", fault.force) * line / np.linalg.norm(line)
        ticks = max(round(dice.draw(f"{name}.period", fault.period) * fault.swings / TICK), 1)
        steps = np.diff(np.sin(np.linspace(0, tau * fault.swings, ticks + 1)))
        push = partial(self._robot.meddle, meddling.push, fault.jostle)
        return [(tick * TICK, partial(push, step * peak)) for tick, step in enumerate(steps)]

    def _acts(self, fault: faults.Fault, name: str, dice: Dice) -> _Acts:
        """What to do, and how long after the fault's time."""
        robot = self._robot
        match fault:
            case faults.Shove():
                direction = fault.direction
                if direction is None:
                    heading = dice.draw(f"{name}.heading", Between(0.0, tau))
                    direction = np.array((cos(heading), sin(heading), 0.0))
                force = dice.draw(f"{name}.force", fault.force) * direction
                push = partial(robot.meddle, meddling.push, fault.shove)
                ends = max(fault.duration, TICK)
                acts: _Acts = [(0.0, partial(push, force)), (ends, partial(push, -force))]
                if fault.shove in robot.world.parts:
                    # Those that it strikes fly off just as fast.
                    rein = partial(robot.meddle, meddling.rein_in)
                    flight = product(range(round((ends + _FLIGHT) / TICK)), robot.world.parts)
                    acts += [(tick * TICK, partial(rein, part)) for tick, part in flight]
                return acts
            case faults.Jostle():
                return self._swing(fault, name, dice)
            case faults.Heavier():
                return self._rise(fault, name, dice)
            case faults.Oily():
                friction = dice.draw(f"{name}.friction", fault.friction)
                act = partial(robot.meddle, meddling.oil, fault.oily, friction)
            case faults.Missing():
                act = partial(robot.meddle, meddling.remove, fault.missing)
            case faults.Freeze():
                act = partial(robot.spoil, fault.freeze, "freeze")
            case faults.NotANumber():
                act = partial(robot.spoil, fault.nan, "nan")
            case faults.DropOut():
                act = partial(robot.unplug, fault.drop_out)
            case faults.Reflex():
                act = partial(robot.trip_reflex, fault.reflex)
        return [(0.0, act)]
