"""Slowing a demonstrated path just where it is too quick for the arm.

Along a path x(s), with s the demonstration's time and r = ds/dt, the speed is x′ r and the
acceleration is x″ r² + x′ (r²)′ / 2. Speed and the first term cap r at each sample; the second caps
the slope of r², which a pass forwards and one backwards enforce. Each term gets half the limit.
"""

from collections.abc import Iterable
from math import ceil
from typing import NamedTuple

import numpy as np

from tactree.core.quantities import Array

_LEAST_EFFORT = 0.02
"""s. Where the path stands still, the rate still takes about twice this to come up to 1."""


class Course(NamedTuple):
    """Something that moves along the path, and the limits on it."""

    velocities: Array
    """By rows, from each sample to the next, at the demonstrated rate."""
    speed: float | Array
    """One for all rows, or one for each."""
    acceleration: float


def schedule(courses: Iterable[Course], period: float, rate: float, tick: float) -> Array:
    """The fractional index of the sample to be at after each tick, going from rest to rest.

    Args:
        period: s between the path's samples.
        rate: How much faster than demonstrated it should be, where the limits allow.
    """
    slowness, effort = np.array(1 / rate), np.array(_LEAST_EFFORT)
    for velocities, speed, acceleration in courses:
        speeds = np.linalg.norm(velocities, axis=1)
        bends = np.pad(np.linalg.norm(np.diff(velocities, axis=0), axis=1) / period, 1)
        bends = np.maximum(bends[:-1], bends[1:])
        slowness = np.maximum(slowness, speeds / speed)
        slowness = np.maximum(slowness, np.sqrt(2 * bends / acceleration))
        effort = np.maximum(effort, speeds / acceleration)
    gains = period / effort
    room = gains.cumsum() - gains / 2
    squares = np.minimum(slowness**-2, np.minimum(room, gains.sum() - room))
    squares = np.minimum.accumulate(squares - room) + room
    squares = np.minimum.accumulate((squares + room)[::-1])[::-1] - room
    times = np.concatenate(((0,), (period / np.sqrt(squares)).cumsum()))
    ticks = np.arange(1, ceil(times[-1] / tick) + 1) * tick
    return np.interp(ticks, times, np.arange(len(times)))
