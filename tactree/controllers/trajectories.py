"""Jerk-limited motions from rest to rest, sampled once a period."""

from collections.abc import Iterable
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from tactree.core.errors import Abort
from tactree.core.geometry import Pose
from tactree.core.quantities import Array

ACCELERATION = 2.0
"""m/s². Half of what the servo allows, and well within what a friction grip holds."""
TURN_ACCELERATION = 6.0
"""rad/s², for the tool and for each joint."""
RAMP = 0.08
"""s over which the acceleration builds up, which sets the jerk."""
LONGEST = 360_000
"""Periods of one motion, an hour at full pace. Each is planned ahead, and takes memory."""


class Stretch(NamedTuple):
    """A distance or an angle to cover, and the limits on doing so."""

    distance: float
    speed: float
    acceleration: float


def s_curve(stretches: Iterable[Stretch], period: float) -> Array:
    """The progress from 0 to 1 of the quickest motion that covers all the stretches in step.

    The speed of the seven-segment S-curve is three boxes convolved: one as long as the way takes
    at top speed, one as long as speeding up takes, and one as long as the acceleration's ramp.
    Rounding each up to whole periods only lowers the speed, the acceleration and the jerk.
    """
    moving = [stretch for stretch in stretches if stretch.distance > 1e-9]
    if not moving:
        return np.ones(1)
    speed = min(stretch.speed / stretch.distance for stretch in moving)
    if speed * period * LONGEST < 1:
        raise Abort("bad_value", "this motion would take over an hour; check its speed and length")
    jerk = min(stretch.acceleration / stretch.distance for stretch in moving) / RAMP
    ramp = min(RAMP, sqrt(speed / jerk), (2 * jerk) ** (-1 / 3))
    acceleration = jerk * ramp
    rise = min(speed / acceleration, (sqrt(ramp**2 + 4 / acceleration) - ramp) / 2)
    ramps, rises = ceil(ramp / period), ceil(rise / period)
    cruises = max(ceil(1 / (acceleration * rise * period)), ramps + rises)
    covered = np.convolve(np.convolve(np.ones(ramps), np.ones(rises)), np.ones(cruises)).cumsum()
    progress: Array = covered / covered[-1]
    return progress


def straight_line(start: Pose, goal: Pose, speed: float, turn_speed: float, period: float) -> Array:
    """Homogeneous matrices along a straight line, turning about one axis on the way."""
    from tactree.controllers import kinematics

    shift = Stretch(start.distance_to(goal), speed, ACCELERATION)
    turn = Stretch(start.angle_to(goal), turn_speed, TURN_ACCELERATION)
    progress = s_curve((shift, turn), period)
    poses = np.empty((len(progress), 4, 4))
    kinematics.sweep(start.matrix, goal.matrix, progress, poses)
    return poses


def joint_line(start: Array, goal: Array, speeds: Array, period: float) -> Array:
    """Joint angles, by rows, along a straight line in joint space."""
    stretches = (
        Stretch(distance, speed, TURN_ACCELERATION)
        for distance, speed in zip(abs(goal - start), speeds, strict=True)
    )
    return start + np.outer(s_curve(stretches, period), goal - start)
