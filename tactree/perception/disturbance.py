"""Telling from fingertips that something else has been at a held part.

A part that hangs undisturbed pulls on the pads along gravity less the hand's acceleration. A pull
in any other direction is a push from outside.
"""

from math import hypot

import numpy as np

from tactree.core.geometry import norm
from tactree.core.quantities import Array

GRIPPER_PADS = np.array(
    (((1, 0, 0), (0, 0, -1), (0, 1, 0)), ((-1, 0, 0), (0, 0, 1), (0, 1, 0))), dtype=float
)
"""The rotations of a parallel gripper's two pads in the tool's frame."""
_GRAVITY = np.array((0, 0, -9.81))
_SMOOTHING = 0.03
"""s over which forces are averaged."""


class Field:
    """Gravity less the hand's acceleration, which is what pulls on a part that the hand holds."""

    def __init__(self, velocity: Array) -> None:
        self._velocity, self.pull = velocity, _GRAVITY
        """m/s², in the base's axes, averaged as forces are."""
        self.instant = 1.0
        """Its strength in g over the last period alone."""

    def update(self, velocity: Array, period: float) -> float:
        """Its strength in g, given the hand's velocity after another `period`."""
        pull, self._velocity = _GRAVITY - (velocity - self._velocity) / period, velocity
        self.instant = norm(pull) / norm(_GRAVITY)
        self.pull = self.pull + (pull - self.pull) * min(period / _SMOOTHING, 1.0)
        return norm(self.pull) / norm(_GRAVITY)


class PadLoad:
    """The net force of a part on all pads, set against the hand's motion."""

    def __init__(self, pads: Array, velocity: Array) -> None:
        """`pads` are their rotations in a frame that has the tool's z axis."""
        self._pads, self._force, self.field = pads, np.zeros(3), Field(velocity)
        self.sideways = 0.0
        """N across the tool's axis that neither weight nor inertia explains."""
        self.instant = 0.0
        """N along the field, over the last period alone."""
        self.weight = 0.0
        """N that the part seems to weigh at rest."""

    def update(self, samples: Array, rotation: Array, velocity: Array, period: float) -> None:
        """Given (samples, pads, taxels, 3) from the last `period`, and the tool's motion."""
        totals = samples.sum(axis=(0, 2)) / len(samples)
        if len(totals) == 1:  # What one finger presses with, a wall bears.
            totals[0, 2] = 0.0
        net = np.einsum("pij,pj->i", self._pads, totals)
        self._force += (net - self._force) * min(period / _SMOOTHING, 1.0)
        g_force, force = max(self.field.update(velocity, period), 1e-6), norm(self._force)
        x, y, along = self.field.pull @ rotation / (norm(_GRAVITY) * g_force)
        self.sideways = hypot(*self._force[:2]) - force * hypot(x, y)
        self.instant = net[2] * along + hypot(*net[:2]) * hypot(x, y)
        self.weight = force / g_force


class Jostle:
    """What pushes a hand's fingers across their pads, besides their motors and the part."""

    def __init__(self) -> None:
        self._forces = np.zeros(2)

    def update(self, samples: Array, efforts: Array, period: float) -> float:
        """N on the worst, given (samples, pads, taxels, 3) and the motors' (fingers, 3)."""
        rest = (samples.sum(axis=2).mean(axis=0) + efforts)[:, :2]
        self._forces = self._forces + (rest - self._forces) * min(period / _SMOOTHING, 1.0)
        return float(np.hypot(*self._forces.T).max())
