"""Noticing that a part has slid down through the fingers and landed, still between them.

A steady slide loads the pads almost as a hold does, so their forces cannot tell its length. Its
end is plain, though: the weight leaves the pads although the hand has not come down.
"""

from tactree.core.quantities import Array

_STILL, _LOWERED = 0.005, 0.002
"""m/s that count as rest, and m below its highest at which a hand may have set the part down."""
_SMOOTHING, _WEIGHING = 0.05, 0.15
"""s over which the load is averaged, and s at rest after which it is taken for the weight."""
_KEPT, _NOISE = 0.8, 0.15
"""A hanging part leaves at least this share of its weight on the pads, less so many N."""


def load_of(samples: Array) -> float:
    """N along the fingers, on all pads together, from (samples, pads, taxels, 3)."""
    return float(samples[..., 1].sum()) / len(samples)


def is_lighter(load: float, weight: float) -> bool:
    """Whether this is too little for a part of that weight to hang in the fingers."""
    return abs(load) < _KEPT * weight - _NOISE


class BorneWeight:
    """For a hand whose pads have their y along one line, and bear the whole part."""

    def __init__(self) -> None:
        self._highest = float("-inf")
        self._load = self._weight = self._rested = 0.0

    def has_left(self, samples: Array, height: float, speed: float, period: float) -> bool:
        """Given (samples, pads, taxels, 3) from the last `period`, and the hand's motion."""
        self._load += (load_of(samples) - self._load) * min(period / _SMOOTHING, 1.0)
        self._highest = max(self._highest, height)
        aloft = speed < _STILL and height > self._highest - _LOWERED
        self._rested = self._rested + period if aloft else 0.0
        if self._rested < _WEIGHING:
            self._weight = abs(self._load)
        return is_lighter(self._load, self._weight)
