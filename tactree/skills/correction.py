"""Tactile coupling: moving a played motion aside, until it feels as its demonstration did.

In contact, an attractor a on each axis moves by ȧ = w(s) (felt − demonstrated) / stiffness. So a
weight is the rate, in 1/s, at which a difference dies away against a rigid surface. In the air the
attractor fades, and the tool goes back to the motion's own path.

The correction follows the attractor through a spring and a damper that are tuned as the servo's.
That cancels what the servo feeds forward of a target's speed and acceleration, which on a rigid
surface would come back at once as a force, and make the tool bounce.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field
from math import degrees, radians
from pathlib import Path
from weakref import WeakKeyDictionary

import numpy as np

from tactree.controllers.gains import DAMPING_RATIO, INERTIA, STIFFNESS
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.skills.paths import refuse_clash, where

SHIFT, TURN = 0.01, radians(5)
"""m and rad. The default bounds."""
_SPEED, _TURN_SPEED = 0.015, 0.3
"""m/s and rad/s at the most. A faster landing could bounce, and come down twice as hard."""
_CRAWL = 1e-4
"""m/s that are always left to it."""
_LEAD = 0.002, radians(2)
"""m and rad by which the attractor may run ahead, so that it does not wind up meanwhile."""
TOUCH = 2.0
"""N. Less may be a sensor's bias."""
_FADING = 5.0
"""1/s"""
_PATIENCE = 0.3
"""s for which the correction may press against a bound."""
_SOFTEST = np.repeat((500.0, 10.0), 3)
"""N/m and N·m/rad. A softer spring counts as this stiff."""


@dataclass
class Tally:
    """Sums over the ticks of a model's playbacks, from which the coupling is learned."""

    phases: set[str] = field(default_factory=set)
    ticks: int = 0
    differences: Array = field(default_factory=lambda: np.zeros(6))
    """Squared, between the felt wrench and the demonstrated one."""
    corrections: Array = field(default_factory=lambda: np.zeros(6))
    """Squared."""


TALLIES: WeakKeyDictionary[Arm, dict[Path, Tally]] = WeakKeyDictionary()
"""An arm belongs to one run, and so do these."""


class Correction:
    """That of one playback."""

    def __init__(
        self, arm: Arm, model: Path, phases: Iterable[str], shift: float, turn: float
    ) -> None:
        self._arm, self._bounds = arm, (shift, turn)
        self.offset: Array = np.zeros(6)
        """A shift, and a rotation vector about the tool point, in the base's axes."""
        self.touching = False
        self._attractor: Array = np.zeros(6)
        self._velocity, self._strained = np.zeros(6), 0.0
        self._tally = TALLIES.setdefault(arm, {}).setdefault(model.resolve(), Tally())
        self._tally.phases.update(phases)

    def feel(self, shown: Array, weights: Array, springs: Array, travel: Array) -> None:
        """One tick, in which the demonstration felt `shown` and the plan moved at `travel`."""
        arm, tally = self._arm, self._tally
        felt = arm.state.wrench.vector
        tally.ticks += 1
        tally.differences += np.square(felt - shown)
        tally.corrections += np.square(self.offset)
        self.touching = max(norm(felt[:3]), norm(shown[:3])) > TOUCH
        if not (weights.any() or self.offset.any()):
            return
        springs = springs.clip(_SOFTEST, STIFFNESS)
        drift = weights * (felt - shown) / springs if self.touching else -_FADING * self._attractor
        wished = self.offset + _within(self._attractor + TICK * drift - self.offset, *_LEAD)
        self._attractor = _within(wished, *self._bounds)
        seeking = self.touching and norm(felt[:3]) <= TOUCH
        self._follow(np.sqrt(springs / INERTIA), travel if seeking else np.zeros(3))
        self._strained = self._strained + TICK if (self._attractor != wished).any() else 0.0
        if self._strained > _PATIENCE:
            bounds = f"{self._bounds[0] * 1e3:g} mm and {degrees(self._bounds[1]):g}°"
            cause = f"at {where(arm.state.pose)} it does not feel as demonstrated within {bounds}"
            raise Failure("out_of_range", f'{cause}; check the part, or raise "correction"')

    def resume(self, offset: Array) -> None:
        self.offset = self._attractor = _within(offset, *self._bounds)

    def _follow(self, frequencies: Array, travel: Array) -> None:
        """What the tool travels at already, in the same direction, counts against the speed."""
        pull = frequencies * (self._attractor - self.offset) - 2 * DAMPING_RATIO * self._velocity
        pace, velocity = self._arm.limits.pace, self._velocity + TICK * frequencies * pull
        along = max(float(travel @ velocity[:3]), 0.0) / (norm(velocity[:3]) or 1.0)
        self._velocity = _within(velocity, max(pace * _SPEED - along, _CRAWL), pace * _TURN_SPEED)
        self.offset = _within(self.offset + TICK * self._velocity, *self._bounds)

    @property
    def way_back(self) -> float:
        """s that it would take to return to the path."""
        seconds = max(norm(self.offset[:3]) / _SPEED, norm(self.offset[3:]) / _TURN_SPEED)
        return seconds / self._arm.limits.pace

    def undone(self, pose: Pose) -> Pose:
        return moved(pose, -self.offset)

    def checked(self, planned: Pose) -> Pose:
        """The corrected target. No plan has seen it, so it is checked as planned ones are."""
        if not self.offset.any():
            return planned
        arm, target = self._arm, moved(planned, self.offset)
        if not arm.limits.workspace.contains(target.position):
            cause = f"the corrected path leaves the cell's workspace at {where(target)}"
            raise Failure("unreachable", cause)
        # From the plan, not from the last step: see `refuse_clash`.
        angles = arm.model.follow(np.array((planned.matrix, target.matrix)), arm.state.joints)
        if len(angles) < 2:
            cause = f"the arm cannot follow the corrected path to {where(target)}"
            raise Failure("unreachable", cause)
        refuse_clash(arm, angles)
        return target


def moved(pose: Pose, offset: Array) -> Pose:
    return pose.shifted(offset[:3]).rotated(offset[3:])


def _within(twist: Array, linear: float, angular: float) -> Array:
    shares = linear / max(norm(twist[:3]), linear), angular / max(norm(twist[3:]), angular)
    return np.asarray(twist * np.repeat(shares, 3))
