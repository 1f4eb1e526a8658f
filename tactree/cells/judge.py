"""Did a trial really do the job? Measured on the simulator's truth, which no skill ever sees."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import median
from typing import TYPE_CHECKING, cast

from tactree.cells.each import faults_of_each
from tactree.cells.goals import Clear, Each, Goal, Inside, JointAt, Near, Secure, Unbent, Whenever
from tactree.cells.mechanism import LOADS
from tactree.cells.pressing import Pressed, PressWitness
from tactree.cells.witnesses import ContactWitness, SignalWitness, Witness, followed
from tactree.core import units
from tactree.core.quantities import ANGLE, FORCE, LENGTH
from tactree.hal.sim.objects import Hole, OpenCarton, SceneObject

if TYPE_CHECKING:
    from tactree.hal.sim.simulated import SimulatedRobot

DAMAGE = 40.0
"""N. The peak force that fails a trial, unless its goal states another."""
_TOUCHING = 1e-4
"""m. A finger closer than this has not let go."""
_CENTRED = 0.003
"""m from the axis of an MJCF hole, whose width is not known. Further off, a part is beside it."""
_DIMENSIONS = {
    **dict.fromkeys(("depth", "distance", "gap", "slip", "bend", "error"), LENGTH),
    "angle": ANGLE,
    "roll_error": ANGLE,
    "peak_grip": FORCE,
    "search_force": FORCE,
    "force_error": FORCE,
    **LOADS,
}


@dataclass(frozen=True)
class Verdict:
    unmet: tuple[str, ...]
    """A sentence for each thing that is not as the goal asks."""
    metrics: dict[str, float]
    """What the judge measured, in SI units."""

    @property
    def met(self) -> bool:
        return not self.unmet

    def __bool__(self) -> bool:
        return self.met


def judge(
    goal: Goal,
    robot: SimulatedRobot,
    kept: Sequence[object] = (),
    variables: Mapping[str, object] | None = None,
) -> Verdict:
    """`kept` holds the values that the tree ended with, for a goal that asks what it found out."""
    examiner = _Examiner(robot, kept, variables or {})
    unmet = examiner.faults(goal)
    if not _limits_damage(goal):
        unmet += examiner.damage(DAMAGE)
    return Verdict(tuple(unmet), examiner.metrics)


def summon(goals: Sequence[Goal], robot: SimulatedRobot) -> list[Witness]:
    """Those who must follow a trial from its start, as the robot's `witnesses`."""
    return [
        ContactWitness(subject, robot)
        if isinstance(subject, str)
        else PressWitness(subject, robot.world)
        if isinstance(subject, Pressed)
        else SignalWitness(subject, robot, lambda inner: _Examiner(robot, (), {}).faults(inner))
        for subject in followed(goals)
    ]


def show_metric(name: str, value: float) -> str:
    """One of the judge's measures, with its unit. That of a joint depends on its type."""
    if name.endswith((".grip_ratio", ".crush_ratio")):
        return f"{value:.2f}"
    if name.endswith((".correlation", ".touches", ".rises")):
        return f"{value:.4g}"
    dimension = _DIMENSIONS.get(name.rpartition(".")[2])
    return units.show(value, dimension) if dimension else f"{value:.4g} (m or rad)"


def _limits_damage(goal: Goal) -> bool:
    return goal.damage is not None or any(map(_limits_damage, goal.all))


class _Examiner:
    """Each method measures one kind of goal, and returns what is wrong."""

    def __init__(
        self, robot: SimulatedRobot, kept: Sequence[object], variables: Mapping[str, object]
    ) -> None:
        self._variables, self._search_force = variables, robot.search_force
        self._world, self._peak_force, self._kept = robot.world, robot.peak_force, kept
        self._witnesses = robot.witnesses
        self.metrics: dict[str, float] = {}

    def faults(self, goal: Goal) -> list[str]:
        faults = [fault for part in goal.all for fault in self.faults(part)]
        options = [self.faults(option) for option in goal.any]
        if options and all(options):
            faults.append("none of the options holds: " + "; ".join(o[0] for o in options))
        faults += self.inside(goal.inside) if goal.inside else []
        faults += self.near(goal.near) if goal.near else []
        faults += self.released(goal.released) if goal.released else []
        faults += self.clear(goal.clear) if goal.clear else []
        faults += self.joint(goal.joint) if goal.joint else []
        faults += goal.mechanism.faults(self._world, self.metrics) if goal.mechanism else []
        faults += self.secure(goal.secure) if goal.secure else []
        faults += goal.rolled.faults(self._world, self.metrics) if goal.rolled else []
        faults += self.unbent(goal.unbent) if goal.unbent else []
        faults += goal.sorted.faults(self._world) if goal.sorted else []
        faults += goal.mapped.faults(self._world, self._kept, self.metrics) if goal.mapped else []
        faults += self.each(goal.each) if goal.each else []
        faults += self.gentle(goal.gentle) if goal.gentle else []
        faults += self.witnessed(goal.whenever) if goal.whenever else []
        faults += self.witnessed(goal.pressed) if goal.pressed else []
        faults += self.witnessed(goal.untouched) if goal.untouched else []
        faults += self.damage(goal.damage) if goal.damage else []
        return faults

    def inside(self, goal: Inside) -> list[str]:
        hole = self._world.scene.objects[goal.of]
        tip = self._world.pose(goal.of).inverse() @ self._world.pose(goal.part)
        over = math.hypot(tip.x, tip.y) < _radius(hole)
        self.metrics[f"{goal.part}.depth"] = depth = max(-tip.z, 0.0) if over else 0.0
        if depth >= goal.depth:
            return []
        return [f"{goal.part} is {_mm(depth)} deep in {goal.of}, not {_mm(goal.depth)}"]

    def near(self, goal: Near) -> list[str]:
        pose, faults = self._world.pose(goal.part), []
        self.metrics[f"{goal.part}.distance"] = distance = pose.distance_to(goal.to)
        if not distance <= goal.within:
            faults.append(f"{goal.part} is {_mm(distance)} from its place, over {_mm(goal.within)}")
        if goal.angle is not None:
            self.metrics[f"{goal.part}.angle"] = angle = pose.angle_to(goal.to)
            if not angle <= goal.angle:
                faults.append(f"{goal.part} is turned {math.degrees(angle):.1f}° from its place")
        return faults

    def released(self, part: str) -> list[str]:
        return [] if self._world.distance_to_arms(part) > _TOUCHING else [f"the arm touches {part}"]

    def clear(self, goal: Clear) -> list[str]:
        self.metrics[f"{goal.of}.gap"] = gap = self._world.distance_to_arms(goal.of)
        if gap >= goal.by:
            return []
        return [f"the arm is {_mm(max(gap, 0))} from {goal.of}, under {_mm(goal.by)}"]

    def joint(self, goal: JointAt) -> list[str]:
        self.metrics[goal.name] = value = self._world.joint(goal.name)
        low = -math.inf if goal.min is None else goal.min
        high = math.inf if goal.max is None else goal.max
        if low <= value <= high:
            return []
        return [f"{goal.name} stands at {value:.4g}, outside {low:.4g} to {high:.4g} (m or rad)"]

    def secure(self, goal: Secure) -> list[str]:
        part, grip, faults = goal.part, self._world.grip(goal.part), []
        self.metrics[f"{part}.slip"] = grip.slip
        self.metrics[f"{part}.peak_grip"] = grip.peak_force
        self.metrics[f"{part}.crush_ratio"] = ratio = grip.crush_ratio
        if grip.ratios:
            self.metrics[f"{part}.grip_ratio"] = median(grip.ratios)
        if goal.slip is not None and not grip.slip < goal.slip:
            faults.append(f"{part} slid {_mm(grip.slip)} on the pads, not under {_mm(goal.slip)}")
        if goal.crush is not None and not ratio <= goal.crush:
            grips = f"{grip.peak_force:.2f} N, {ratio:.1f} times the grip that it needs"
            faults.append(f"{part} was crushed by {grips}, over {goal.crush:g}")
        if not grip.ratios:
            faults.append(f"{part} was never lifted")
        elif grip.borne < grip.final_mass and not math.isclose(grip.borne, grip.final_mass):
            masses = f"{grip.borne * 1e3:.0f} g of its final {grip.final_mass * 1e3:.0f} g"
            faults.append(f"the fingers bore {part} only up to {masses}")
        return faults

    def unbent(self, goal: Unbent) -> list[str]:
        self.metrics[f"{goal.carton}.bend"] = bend = self._world.bends.peak(goal.carton)
        if bend <= goal.within:
            return []
        return [f"a wall of {goal.carton} was bent by {_mm(bend)}, over {_mm(goal.within)}"]

    def each(self, goal: Each) -> list[str]:
        metrics = dict(self.metrics)
        faults = faults_of_each(goal, self._world.scene, self._variables, self.faults)
        self.metrics = metrics  # Those of single members would drown the others.
        return faults

    def gentle(self, most: float) -> list[str]:
        self.metrics["search_force"] = force = self._search_force
        if force <= most:
            return []
        return [f"outside any press fit the force reached {force:.1f} N, over {most:g} N"]

    def witnessed(self, subject: Whenever | Pressed | str) -> list[str]:
        witnesses = cast("Sequence[Witness]", self._witnesses)
        witness = next(one for one in witnesses if one.follows(subject))
        if isinstance(witness, SignalWitness):
            self.metrics[f"{witness.goal.signal}.rises"] = witness.rises
        if isinstance(witness, PressWitness) and (error := witness.error()) is not None:
            self.metrics[f"{witness.goal.part}.force_error"] = error
        return witness.faults()

    def damage(self, most: float) -> list[str]:
        if self._peak_force <= most:
            return []
        peak = math.ceil(self._peak_force * 10) / 10  # So that it never reads as the limit itself.
        return [f"the force peaked at {peak:.1f} N, over the {most:g} N that damages"]


def _radius(hole: SceneObject) -> float:
    """How far from its axis a part is still in it."""
    if isinstance(hole, OpenCarton):
        return float(hole.size[:2].min()) / 2
    return hole.size / 2 if isinstance(hole, Hole) else _CENTRED


def _mm(length: float) -> str:
    return f"{length * 1e3:.1f} mm"
