"""How far a held part has moved on the pads, reckoned from the forces that it puts on them.

Taxels feel no distance. But a part of weight W that the pads hold up with F falls at

    a = g (1 − F / W),

so a distance follows by integrating twice. Noise would soon swamp that, so it is done only while
there is a sign of a slide: the weight is missing (`Fall`), or the friction is used up (`Skid`).
Both see the sudden slides that mishaps cause, and neither sees a steady creep.
"""

from collections import deque
from math import hypot, sqrt

import numpy as np

from tactree.core.quantities import Array
from tactree.perception.friction import FrictionGauge

_G = 9.81
_TAXEL_NOISE = 0.02
"""N in one sample, as on the simulated pads."""
_LIGHTEST = 0.3
"""N. A lesser load or press is too noisy to divide by."""
_WEIGHING = 0.1
"""s over which the weight is averaged."""
_DEVIATIONS, _SLACK = 2.0, 0.02
"""A lack of so many times the noise, and this share of the weight, is no sign of a fall."""
_USED_UP = 0.93
"""The share of the friction from which a pad may be sliding."""
_LONGEST, _CATCH = 20, 8
"""Ticks for which a skid is followed, and one that a growing load could be mistaken for."""
_SURE = 3.5
"""So many times its noise is taken off each skid."""


def noise_of(samples: Array) -> float:
    """N along one axis, in the mean over (samples, ..., 3) of the sum of all their taxels."""
    return _TAXEL_NOISE * sqrt(samples[0, ..., 0].size / len(samples))


class Fall:
    """For as long as the pads bear less than the part has weighed, it gains speed."""

    def __init__(self, shared: float = 0.0) -> None:
        """`shared` is how much of the weight something else may take over, as a wall does."""
        self._slack, self._speed = _SLACK + shared, 0.0
        self.weight = 0.0
        """N at rest, as of before any fall."""
        self.distance = 0.0
        """m of the present fall. This errs low."""

    def update(self, load: float, g_force: float, noise: float, period: float) -> None:
        """Given the N on the pads, what the hand's motion makes of gravity, and `noise_of`."""
        if self.weight > _LIGHTEST:
            lack = g_force - self._slack - (load + _DEVIATIONS * noise) / self.weight
            self._speed = max(self._speed + _G * lack * period, 0.0)
        self.distance += self._speed * period
        if not self._speed:
            self.distance = 0.0
            self.weight += (load / max(g_force, 0.5) - self.weight) * min(period / _WEIGHING, 1.0)


class Skid:
    """One pad's slides that the grip has caught again.

    A part that begins and ends a skid at rest weighs, for this pad, the mean F̄ of the shear
    meanwhile. It has then moved by g / F̄ × ∫ (t − t̄) F dt. A pad that holds has a steady shear,
    which gives nothing, however close to its limit it is.
    """

    def __init__(self, growing: bool) -> None:
        """`growing` is whether the load may rise, which feels like a slow catch."""
        self._catch = _CATCH if growing else _LONGEST
        self._gauge, self._friction = FrictionGauge(), 0.0
        self._felt = deque[tuple[float, float]](maxlen=_LONGEST)
        self._earlier = self._present = 0.0

    def update(self, samples: Array, period: float) -> float:
        """m in all, given this pad's (samples, taxels, 3) from the last `period`."""
        x, y, z = samples.sum(axis=1).mean(axis=0).tolist()
        shear, press, noise = hypot(x, y), max(-z, _LIGHTEST), noise_of(samples)
        proven = self._gauge.update(samples[:, None], period)
        self._friction = max(self._friction, proven, (shear - 2 * noise) / press)
        self._felt.appendleft((shear, (shear + noise) / press))
        shears = []
        for shear, ratio in self._felt:
            if ratio < _USED_UP * self._friction:
                break
            shears.append(shear)
        if shears:
            farthest = _farthest(np.array(shears), noise, self._catch) * period**2
            self._present = max(self._present, farthest)
        else:
            self._earlier, self._present = self._earlier + self._present, 0.0
        return self._earlier + self._present


def _farthest(shears: Array, noise: float, catch: int) -> float:
    """Of the skids that end now and began at any of these ticks, if a tick took a second."""
    ticks = np.arange(1, len(shears) + 1)
    impulses = shears.cumsum()
    falls = (ticks * shears).cumsum() - (ticks + 1) / 2 * impulses
    moments = np.where(ticks > catch, falls, np.abs(falls))
    doubts = _SURE * noise * np.sqrt((ticks**3 - ticks) / 12)
    return float(_G * np.max((moments - doubts) / np.maximum(impulses / ticks, _LIGHTEST)))
