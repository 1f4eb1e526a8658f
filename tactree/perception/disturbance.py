"""Telling from fingertips that something else has been at a held part.

Taxels feel forces and not distances, so they cannot tell how far a part has slid. They do tell
what makes it slide. A part that hangs undisturbed pulls on the pads along gravity less the hand's
acceleration, and never with less than it once weighed. A pull in any other direction is a push
from outside, and a lesser one is a fall.
"""

from math import hypot, inf

import numpy as np

from tactree.core.geometry import norm
from tactree.core.quantities import Array

GRIPPER_PADS = np.array(
    (((1, 0, 0), (0, 0, -1), (0, 1, 0)), ((-1, 0, 0), (0, 0, 1), (0, 1, 0))), dtype=float
)
"""The rotations of a parallel gripper's two pads in the tool's frame."""
_GRAVITY = np.array((0, 0, -9.81))
_SMOOTHING, _WEIGHING = 0.03, 0.15
"""s over which forces are averaged, and over which the part's weight is."""
_STEADY = 0.05
"""The share of gravity by which a hand that counts as steady may add to a part's weight."""


class PadLoad:
    """The net force of a part on all pads, set against the hand's motion."""

    def __init__(self, pads: Array, velocity: Array) -> None:
        """`pads` are their rotations in a frame that has the tool's z axis."""
        self._pads, self._velocity = pads, velocity
        self._force, self._field = np.zeros(3), np.zeros(3)
        self._mean = 0.0
        self.sideways = 0.0
        """N across the tool's axis that neither weight nor inertia explains."""
        self.weight = self.heaviest = 0.0
        """N that the part seems to weigh now, and the most that it has for any length of time."""
        self.steady = False
        """Whether the hand's acceleration adds next to nothing to that weight."""

    def update(self, samples: Array, rotation: Array, velocity: Array, period: float) -> None:
        """Given (samples, pads, taxels, 3) from the last `period`, and the tool's motion."""
        totals = samples.sum(axis=(0, 2)) / len(samples)
        if len(totals) == 1:  # What one finger presses with, a wall bears.
            totals[0, 2] = 0.0
        field = (_GRAVITY - (velocity - self._velocity) / period) @ rotation
        share, self._velocity = min(period / _SMOOTHING, 1.0), velocity
        self._force += share * (np.einsum("pij,pj->i", self._pads, totals) - self._force)
        self._field += share * (field - self._field)
        force, strength = norm(self._force), max(norm(self._field), 1e-6)
        self.sideways = hypot(*self._force[:2]) - force * hypot(*self._field[:2]) / strength
        self.weight = norm(_GRAVITY) * force / strength
        self.steady = abs(strength / norm(_GRAVITY) - 1) < _STEADY
        self._mean += min(period / _WEIGHING, 1.0) * (self.weight - self._mean)
        self.heaviest = max(self.heaviest, self._mean)


class Tightening:
    """How far the grip for each N of weight has risen over its least.

    A grip that follows the load keeps that ratio, unless the friction falls. Then the part slides
    until the grip has caught up.
    """

    def __init__(self) -> None:
        self._press = self._weight = 0.0
        self._least = inf

    def update(self, samples: Array, load: PadLoad, period: float) -> float:
        """The factor, given (samples, pads, taxels, 3) from the last `period`."""
        if not load.steady:
            return 1.0
        share = min(period / _WEIGHING, 1.0)
        self._press += share * (abs(float(samples[..., 2].sum())) / len(samples) - self._press)
        self._weight += share * (load.weight - self._weight)
        ratio = max(self._press, 1e-6) / max(self._weight, 1e-6)
        self._least = min(self._least, ratio)
        return ratio / self._least
