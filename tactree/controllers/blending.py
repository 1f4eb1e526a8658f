"""A motion through several poses that rounds each corner and does not stop there.

A place on the route is how much of each leg has been covered, so a pose is the start plus those
shares of the legs' shifts and turns. A parabola rounds each corner. The route is then run as fast
as speed and acceleration allow, and averaged over `RAMP`, which bounds the jerk and raises neither.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from tactree.controllers import vectors as v
from tactree.controllers.compiled import kernel
from tactree.controllers.trajectories import ACCELERATION, RAMP, TURN_ACCELERATION, straight_line
from tactree.core.geometry import Pose
from tactree.core.quantities import Array

_LEVER = 0.2
"""m, about the hand's width. A turn by 1° counts as 3.5 mm."""
_SMEAR = ACCELERATION * (1.25 * RAMP) ** 2 / 24
"""m by which averaging can cut a corner further, with the ramp rounded up to whole periods."""
_SAMPLES = 40
"""On each corner, and on each straight, where they crowd towards the ends."""
_SAME = 1e-6
"""m between two poses that count as one."""


class _Timing(NamedTuple):
    """For each place on the route: when it is reached, and at what share of the top speed."""

    times: Array
    rates: Array

    def places(self, ticks: Array) -> Array:
        """The fractional place at each of these times. The rate changes steadily between two."""
        even = np.interp(ticks, self.times, np.arange(len(self.times)))
        before = np.minimum(even.astype(int), len(self.times) - 2)
        first, last, share = self.rates[before], self.rates[before + 1], even - before
        places: Array = before + share * (2 * first + (last - first) * share) / (first + last)
        return places


def blended(
    poses: Sequence[Pose], blend: float, speed: float, turn_speed: float, period: float
) -> Array:
    """Homogeneous matrices from the first pose to the last, passing within `blend` of the others.

    A corner takes up at most half of a leg that it shares with another.
    """
    legs = np.array([(*(b.position - a.position), *a.turn_to(b)) for a, b in pairwise(poses)])
    legs = legs[np.linalg.norm(_as_lengths(legs), axis=1) > _SAME]
    if len(legs) < 2 or blend <= _SMEAR:
        lines = [straight_line(a, b, speed, turn_speed, period) for a, b in pairwise(poses)]
        return np.concatenate(lines)
    route = _rounded(_as_lengths(legs), blend - _SMEAR)
    timing = _quickest(np.diff(route, axis=0) @ legs, speed, turn_speed)
    while True:
        matrices, covered = _poses(poses[0], legs, route, timing, period)
        # Timing on a grid, and adding turns as vectors, can each be out by a little.
        haste = _haste(covered, speed, turn_speed, period)
        if haste <= 1 + 1e-9:
            return matrices
        timing = timing._replace(times=timing.times * (haste + 0.001))


def _as_lengths(legs: Array) -> Array:
    return np.hstack((legs[:, :3], _LEVER * legs[:, 3:]))


def _rounded(legs: Array, cut: float) -> Array:
    """Places along the route, by rows. A corner of radius r misses its point by r |w − u| / 4."""
    lengths = np.linalg.norm(legs, axis=1)
    bends = np.linalg.norm(np.diff(legs / lengths[:, np.newaxis], axis=0), axis=1)
    room = lengths / 2
    room[[0, -1]] = lengths[[0, -1]]
    radii = np.minimum(np.minimum(room[:-1], room[1:]), 4 * cut / np.maximum(bends, _SAME))
    points, each = np.tri(len(legs) + 1, len(legs), -1), np.eye(len(legs))
    t = np.linspace(0, 1, _SAMPLES + 1)[1:, np.newaxis]
    pieces = [points[:1]]
    for i, radius in enumerate((*radii, 0.0)):
        last, back = pieces[-1][-1], each[i] * radius / lengths[i]
        if (straight := points[i + 1] - back - last)[i] * lengths[i] > _SAME:
            pieces.append(last + (1 - np.cos(np.pi * t)) / 2 * straight)
        if radius:
            ahead = each[i + 1] * radius / lengths[i + 1]
            pieces.append(points[i + 1] - (1 - t) ** 2 * back + t**2 * ahead)
    return np.concatenate(pieces)


def _quickest(steps: Array, speed: float, turn_speed: float) -> _Timing:
    """The quickest way through these shifts and turns, from rest to rest."""
    steps = steps.reshape(-1, 2, 3)
    flat_out = (np.linalg.norm(steps, axis=2) / (speed, turn_speed)).max(axis=1).clip(1e-9)
    velocities = steps / flat_out[:, None, None] / ((ACCELERATION,), (TURN_ACCELERATION,))
    spans = (flat_out[1:] + flat_out[:-1])[:, None, None] / 2
    bends = np.pad(np.diff(velocities, axis=0) / spans, ((1, 1), (0, 0), (0, 0)))
    squares = 1 / np.linalg.norm(bends, axis=2).max(axis=1).clip(1)
    squares[[0, -1]] = 0
    for way in 1, -1:
        ordered = (np.array(one[::way]) for one in (way * velocities, bends, flat_out, squares))
        squares = _speed_up(*ordered)[::way]
    rates = np.sqrt(squares)
    return _Timing(np.append(0, (2 * flat_out / (rates[1:] + rates[:-1])).cumsum()), rates)


@kernel
def _speed_up(velocities: Array, bends: Array, flat_out: Array, squares: Array) -> Array:
    """Lower each squared rate z to what the one before allows, by |x′ z′ / 2 + x″ z| ≤ 1."""
    for i in range(len(flat_out)):
        for part in range(2):
            ahead, pull = v.take(velocities[i, part], 0), v.take(bends[i, part], 0)
            a, b = v.dot(ahead, ahead), v.dot(ahead, pull) * squares[i]
            if a > 1e-12:
                spare = 1 - v.dot(pull, pull) * squares[i] ** 2
                gain = max(sqrt(max(b * b + a * spare, 0.0)) - b, 0.0) / a
                squares[i + 1] = min(squares[i + 1], squares[i] + 2 * gain * flat_out[i])
    return squares


def _poses(
    start: Pose, legs: Array, route: Array, timing: _Timing, period: float
) -> tuple[Array, Array]:
    """The pose at each tick, and the shift and turn that lead to it."""
    ramp = ceil(RAMP / period)
    places = timing.places(np.arange(2 - ramp, ceil(timing.times[-1] / period) + ramp) * period)
    window, rows = np.full(ramp, 1 / ramp), np.arange(len(route))
    shares = [np.convolve(np.interp(places, rows, leg), window, "valid") for leg in route.T]
    return _compose(start.matrix, legs, np.column_stack(shares))


@kernel
def _compose(start: Array, legs: Array, shares: Array) -> tuple[Array, Array]:
    poses, steps = np.zeros((len(shares), 4, 4)), np.zeros((len(shares), 2, 3))
    for i in range(len(shares)):
        rotation, position = v.rotation_of(start), v.position_of(start)
        for k in range(len(legs)):
            position = v.add(position, v.scale(v.take(legs[k], 0), shares[i, k]))
            rotation = v.compose(v.exp(v.scale(v.take(legs[k], 3), shares[i, k])), rotation)
        v.put_pose(poses[i], rotation, position)
        shift, turn = v.gap(poses[i - 1], poses[i]) if i else v.gap(start, poses[i])
        v.put(steps[i, 0], 0, shift)
        v.put(steps[i, 1], 0, turn)
    return poses, steps


def _haste(steps: Array, speed: float, turn_speed: float, period: float) -> float:
    """How many times too quick these steps are."""
    changes = np.diff(steps, axis=0, prepend=0, append=0) / period**2
    fast = np.linalg.norm(steps, axis=2) / period / (speed, turn_speed)
    hard = np.linalg.norm(changes, axis=2) / (ACCELERATION, TURN_ACCELERATION)
    return float(max(fast.max(), sqrt(hard.max())))
