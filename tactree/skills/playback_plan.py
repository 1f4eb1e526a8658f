"""Turning a motion into a target for every tick, and checking that the arm can follow them all."""

from typing import NamedTuple

import numpy as np

from tactree.controllers.time_scaling import Course, schedule
from tactree.controllers.trajectories import ACCELERATION, TURN_ACCELERATION, Stretch, s_curve
from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import Arm, ArmView
from tactree.hal.device import TICK
from tactree.hal.envelope import Jaws
from tactree.perception.generalising import (
    COUPLING,
    FORCES,
    SPRINGS,
    TARGET,
    TOOL,
    TRACE,
    Leg,
    between,
    matrices,
    rotations,
)
from tactree.perception.strokes import Stroke
from tactree.skills.motion import SPEED
from tactree.skills.paths import JOINT_SPEED_SHARE, refuse_clash, where
from tactree.skills.striking import harmless_speeds

_SHORTEST_ENTRY = 0.4
"""s. A short way in may end in a contact, so it is taken slowly."""
_SPEEDS, _TURN_SPEEDS = (0.01, SPEED), (0.1, 1.0)
"""m/s and rad/s. The slowest and the fastest entry."""
_STRAY, _TRAILING = 0.03, 10
"""m from the path, on top of the way of this many ticks, by which a fast tool trails its target."""
_WIDEN = 'widen "limits: {workspace: ...}", or demonstrate it further in'
_WIDER = 0.005
"""m by which the fingers may stand wider than they did in the demonstration."""
_CHECK_EVERY = 4
"""Samples of a path between two checks of its reach, and of its speed."""


class Ticks(NamedTuple):
    """A leg as it will be played. Each field has an item for each tick."""

    samples: Array
    """How far along the leg's rows."""
    targets: Array
    springs: Array
    positions: list[list[float]]
    """Where the tool should be."""
    leeways: list[float]
    """How far from there it may be."""
    forces: Array
    """The least and the most that the demonstrations felt at about this point."""
    trace: Array
    coupling: Array


def entry(start: Array, leg: Leg, stance: Stroke | None) -> Leg:
    """A straight line from the row `start` to the beginning of a leg."""
    ends = np.array((start, leg.rows[0]))
    for columns in (TARGET, TOOL):
        turns = ends[:, columns][:, 3:]
        turns[0] *= np.copysign(1, turns[0] @ turns[1])
    here, there = map(Pose.from_matrix, matrices(ends[:, TARGET]))
    way, turn = here.distance_to(there), here.angle_to(there)
    stretches = (
        Stretch(way, np.clip(way / _SHORTEST_ENTRY, *_SPEEDS), ACCELERATION / 2),
        Stretch(turn, np.clip(turn / _SHORTEST_ENTRY, *_TURN_SPEEDS), TURN_ACCELERATION / 2),
    )
    return Leg(between(ends, np.append(0.0, s_curve(stretches, TICK))), TICK, stance, entry=True)


def standing(pose: Pose, leg: Leg) -> Array:
    """The row of an arm at rest at `pose`, with the springs that `leg` begins with."""
    row: Array = leg.rows[0].copy()
    row[TARGET] = row[TOOL] = (*pose.position, *pose.quaternion)
    return row


def plan(
    arm: Arm, joints: Array, jaws: Jaws, legs: list[Leg], rate: float, speed: float | None
) -> list[Ticks]:
    """Time the legs, of which the first starts at `joints`. Fails if any cannot be played.

    With no top `speed`, the tool goes no faster than it may strike a rigid obstacle.
    """
    box, planned = arm.limits.workspace, []
    for leg in legs[1:]:
        # The servo keeps the spring's far end inside too, so a leader outside would press less.
        points = np.vstack((leg.rows[:, TOOL], leg.rows[:, TARGET]))[:, :3]
        if (outside := ((points < box.min) | (points > box.max)).any(axis=1)).any():
            place = where(Pose(points[outside.argmax()]))
            raise Failure(
                "unreachable", f"the path leaves the cell's workspace at {place}; {_WIDEN}"
            )
    for leg in legs:
        rows = leg.rows if len(leg.rows) > 1 else leg.rows[[0, 0]]
        angles = _follow(arm, joints, rows[:, TARGET])
        jaws = _after(leg, jaws)
        refuse_clash(arm, np.vstack((joints, angles)), jaws)
        courses = _courses(arm, rows[:, TARGET], angles, leg.period, speed)
        own_rate = min(rate, 1.0) if leg.entry else rate
        samples = schedule(courses, leg.period, own_rate, TICK * arm.limits.pace)
        rows, joints = between(rows, samples), angles[-1]
        points = rows[:, TOOL][:, :3]
        steps = np.linalg.norm(np.diff(points, axis=0, prepend=points[:1]), axis=1)
        leeways = _STRAY + np.convolve(steps, np.ones(_TRAILING))[: len(steps)]
        expected = (
            points.tolist(),
            leeways.tolist(),
            rows[:, FORCES],
            rows[:, TRACE],
            rows[:, COUPLING],
        )
        planned.append(Ticks(samples, matrices(rows[:, TARGET]), rows[:, SPRINGS], *expected))
    return planned


def _after(leg: Leg, before: Jaws) -> Jaws:
    """How the fingers stand along a leg, once they have made its stroke."""
    if leg.stroke is None or (leg.entry and before.holding):
        return before
    width = np.fmin(leg.stroke.width + _WIDER, Jaws().most)
    return Jaws(0.0, float(width), leg.stroke.grasps)


def _follow(arm: ArmView, joints: Array, poses: Array) -> Array:
    """The joint angles at each pose."""
    samples = np.arange(len(poses))
    checked = np.append(samples[:-1:_CHECK_EVERY], samples[-1])
    angles = arm.model.follow(matrices(poses[checked]), joints)
    if len(angles) < len(checked):
        place = where(Pose(poses[checked[len(angles)], :3]))
        raise Failure("unreachable", f"the arm cannot follow the path beyond {place}")
    return between(angles, np.interp(samples, checked, np.arange(len(checked))))


def _courses(
    arm: ArmView, poses: Array, angles: Array, period: float, speed: float | None
) -> list[Course]:
    velocities, turns = np.diff(poses[:, :3], axis=0) / period, rotations(poses)
    top = np.minimum(speed or _default_speeds(arm, angles, velocities), arm.limits.speed)
    spins = (turns[1:] * turns[:-1].inv()).as_rotvec() / period
    busiest = abs(np.diff(angles, axis=0) / period / arm.model.top_speed).max(axis=1, keepdims=True)
    return [
        Course(velocities, top, ACCELERATION),
        Course(spins, arm.limits.turn_speed, TURN_ACCELERATION),
        Course(busiest, JOINT_SPEED_SHARE, np.inf),
    ]


def _default_speeds(arm: ArmView, angles: Array, velocities: Array) -> Array:
    """For each of the velocities, given the joint angles at which it starts."""
    speeds = np.linalg.norm(velocities, axis=1)
    if not len(moving := np.flatnonzero(speeds)):
        return np.full(len(speeds), np.inf)
    checked = np.append(moving[::_CHECK_EVERY], moving[-1])
    harmless = harmless_speeds(arm, angles[checked], velocities[checked] / speeds[checked, None])
    return np.interp(np.arange(len(speeds)), checked, harmless)
