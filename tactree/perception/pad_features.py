"""A summary of the contact on a pad whose taxels' positions are known.

While a pad sticks, its taxels share the shear by their stiffness. Once all slide, they share it by
their pressure. So the likeness of the two patterns tells how much friction is left, whatever the
friction is. Only the first two numbers depend on the load's size, and none on its direction.
Some compare every second taxel with the rest, since a pad may be built with those stiffer.
"""

from math import exp, hypot, log, sqrt

import numpy as np

from tactree.controllers.compiled import helper, kernel
from tactree.core.quantities import Array

NAMES = (
    "log of the press",
    "log of the shear",
    "shear over press",
    "the same, with each taxel's shear taken by its size",
    "twist over press",
    "likeness of the press and the shear along the load",
    "likeness of the press and the shear's size",
    "the odd taxels' shear along the load for their press, over the even ones'",
    "the same, with each taxel's shear taken by its size",
    "the odd taxels' shear along the load, over their press",
    "the same for the even taxels",
    "the friction that the odd taxels prove along the load, allowing for noise",
    "the same, with each taxel's shear taken by its size",
    "distance of the contact's middle from the tip",
)
_PRESS, _RATIO, _RATIO_BY_SIZE, _ODD, _EVEN, _PROVEN, _PROVEN_BY_SIZE = 0, 2, 3, 9, 10, 11, 12
MEMORY = 4
"""The numbers that `recall` keeps."""
_DOUBT = 0.015
"""N of the force on half a pad that may be noise."""
_SETTLING = 12
"""Moments of contact before its mean is steady enough to prove anything."""
_TOUCHING = 0.1
"""N"""
_FAINT = 0.02
"""N. Keeps logarithms and ratios finite on a pad that touches nothing."""


@kernel
def describe_contact(frames: Array, positions: Array) -> Array:
    """A row of `NAMES` for each of (frames, taxels × 3), which are forces in the pad's axes."""
    summary = np.empty((len(frames), len(NAMES)))
    presses, sizes, alongs = np.empty((3, len(positions)))
    for row, forces in enumerate(frames):
        press = shear_x = shear_y = middle_x = middle_y = twist = 0.0
        for taxel in range(len(positions)):
            x, y, z = forces[3 * taxel], forces[3 * taxel + 1], -forces[3 * taxel + 2]
            presses[taxel], sizes[taxel] = z, sqrt(x * x + y * y)
            press, shear_x, shear_y = press + z, shear_x + x, shear_y + y
            middle_x += positions[taxel, 0] * z
            middle_y += positions[taxel, 1] * z
            twist += positions[taxel, 0] * y - positions[taxel, 1] * x
        press, shear = max(press, _FAINT), max(hypot(shear_x, shear_y), _FAINT)
        for taxel in range(len(positions)):
            alongs[taxel] = (forces[3 * taxel] * shear_x + forces[3 * taxel + 1] * shear_y) / shear
        twist -= (middle_x * shear_y - middle_y * shear_x) / press
        out = summary[row]
        out[0], out[1], out[2] = log(press), log(shear), shear / press
        out[3], out[4] = sizes.sum() / press, abs(twist) / press
        out[5], out[6] = _likeness(alongs, presses), _likeness(sizes, presses)
        odd, even = _ratio(alongs, presses, 1, 0.0), _ratio(alongs, presses, 0, 0.0)
        out[7] = odd / even
        out[8] = _ratio(sizes, presses, 1, 0.0) / _ratio(sizes, presses, 0, 0.0)
        out[9], out[10] = odd, even
        out[11], out[12] = _ratio(alongs, presses, 1, _DOUBT), _ratio(sizes, presses, 1, _DOUBT)
        out[13] = hypot(middle_x, middle_y) / press
    return summary


@kernel
def recall(summaries: Array, memory: Array) -> Array:
    """Set each moment's shear against the most friction that this contact has shown so far.

    A grip that is tightened after a slip keeps the pattern that it slipped with, so no short
    window can tell it from one that slips. But its ratio of shear to press is lower than it was.

    Args:
        summaries: (moments, views, `NAMES`), in order of time. The last view is the steadiest.
        memory: Zeros at first, and kept up here. It is wiped when the pad lets go.
    """
    recalled = np.empty((len(summaries), 4 * summaries.shape[1] + 1), np.float32)
    for row, views in enumerate(summaries):
        age, along, by_size, first = memory
        age = age + 1 if exp(views[0, _PRESS]) > _TOUCHING else 0.0
        if age <= _SETTLING:
            along = by_size = 0.0
        along, by_size = max(along, views[-1, _PROVEN]), max(by_size, views[-1, _PROVEN_BY_SIZE])
        first = first if age > _SETTLING else along
        memory[0], memory[1], memory[2], memory[3] = age, along, by_size, first
        # Unless the friction has been seen to climb, the watch may have begun at any margin.
        recalled[row, -1] = along / first
        for number, view in enumerate(views):
            out = recalled[row, 4 * number :]
            out[0], out[1] = view[_RATIO] / along, view[_RATIO_BY_SIZE] / by_size
            out[2], out[3] = view[_ODD] / along, view[_EVEN] / along
    return recalled


@helper
def _likeness(a: Array, b: Array) -> float:
    """The cosine of the angle between two patterns."""
    ab = aa = bb = 0.0
    for i in range(len(a)):
        ab, aa, bb = ab + a[i] * b[i], aa + a[i] * a[i], bb + b[i] * b[i]
    return ab / max(sqrt(aa * bb), _FAINT**2)


@helper
def _ratio(shears: Array, presses: Array, first: int, doubt: float) -> float:
    """Shear over press on every second taxel. At a light grip, noise drowns any one alone."""
    shear = press = 0.0
    for i in range(first, len(shears), 2):
        shear, press = shear + shears[i], press + presses[i]
    return max(shear - doubt, _FAINT / 4) / max(press + doubt, _FAINT)
