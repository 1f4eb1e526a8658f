"""How hard a gripper holds a part that it carries: between a slide and a crush."""

from math import inf

from tactree.core.quantities import Array
from tactree.skills.grip_law import PinchLaw

_SPENT = 0.85
"""Pads that use this share of their proven friction are close to sliding, whatever a model says."""
_SPREAD, _SPREADING = 1.0, 0.25
"""Up to so many N, more taxels come to touch as the press grows. On a round part those lean, so
a friction that was proven under a lighter press falls with this power of the press."""
_JOLT = 0.7
"""The share of a load from the hand's acceleration that the grip follows. The margin is there for
the rest, and a full margin on top of so brief a peak would crush the part."""
_FALLING = 0.5
"""g. A part that feels less than this is too light to be weighed."""
_PEAK = 1.4
"""g that a part feels at the most, when the hand overshoots an acceleration of 3 m/s²."""
_CEILING, _INSISTING = 1.6, 5
"""Times the margin, that the grip may reach. So many alarms in a row overrule that."""


class CarryingLaw(PinchLaw):
    """It also knows the hand's motion, and acts on friction that is used up with no alarm.

    It grips for the part's weight at rest even while the hand sinks, since that ends with a jerk.
    """

    g_force = 1.0
    """What the part weighs in the moving hand, over what it does at rest."""
    full_friction = 0.0
    """The friction itself, once it is known. What is proven of it may be a third less."""
    _alarms, _hardest = 0, 0.0

    @property
    def _weight(self) -> float:
        return self.shear / max(self.g_force, _FALLING)

    def _coming_load(self, totals: Array, shear: float) -> float:
        jolt = max(shear - self._weight, 0.0)
        return max(self._weight, super()._coming_load(totals, shear) - (1 - _JOLT) * jolt)

    def _checked(self, gain: float, samples: Array, alarm: bool, period: float) -> float:
        self._alarms = self._alarms + 1 if alarm else 0
        press = min(self.force, _SPREAD)
        before, self._hardest = self._hardest or press, max(self._hardest, press)
        self.friction = max(self.friction * (before / self._hardest) ** _SPREADING, self.borne)
        gain = super()._checked(gain, samples, alarm, period)
        needed = 1 / (_SPENT * self.friction)
        return max(gain, needed) if self.borne * needed > 1 else gain

    def _ceiling(self) -> float:
        if not (self._feed_forward and self.full_friction) or self._alarms > _INSISTING:
            return inf
        return _CEILING * self._margin * max(self._weight, self._load / _PEAK) / self.full_friction
