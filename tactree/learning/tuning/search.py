"""REPS over the unit cube, a round of trials at a time."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tactree.learning.reps import Array, Gaussian
from tactree.learning.tuning.forecast import Forecast
from tactree.learning.tuning.trade import Trade
from tactree.runs.comparison import Outcome

_SPREAD = 0.25
"""Of each range: the standard deviation of the first round."""
_RESHAPING = 0.2
"""At the full rate, the search narrows to a point while the forecast still has much to learn."""
_IMAGINED = 2000
"""Samples of the forecast in one step."""
_STRAYING, _OVERSTEPPING = 0.002, 0.02
"""Of the usual effort, for a whole range's distance from the start, and from the cube. They keep an
input that does not matter near where it was, and one at its bound within reach of the search."""


class Gait(NamedTuple):
    memory: float
    """What is left of a trial's weight after each round."""
    stride: float
    """The share of the KL bound that a step may use."""


ROAMING = Gait(memory=0.75, stride=1.0)
"""Far from the best, the forecast only has to hold nearby."""
SETTLING = Gait(memory=0.85, stride=0.75)
"""Near it, a small effect shows only over many trials."""


class Search:
    def __init__(self, start: Array, trade: Trade, kl_bound: float, seed: int) -> None:
        self.distribution = Gaussian(start, _SPREAD**2 * np.eye(len(start)))
        self._start, self._trade, self._kl_bound = start, trade, kl_bound
        self._rng = np.random.default_rng(seed)
        self._points, self._weights = np.empty((0, len(start))), np.empty(0)
        self._outcomes: list[Outcome] = []

    def propose(self, count: int) -> Array:
        """Points to try, in mirrored pairs."""
        return self.distribution.sample(self._rng, count).clip(0, 1)

    def learn(self, points: Array, outcomes: Sequence[Outcome], gait: Gait) -> float:
        """Take one step, and return its KL divergence."""
        self._points = np.vstack([self._points, points])
        self._weights = np.append(gait.memory * self._weights, np.ones(len(points)))
        self._outcomes += outcomes
        if all(map(self._trade.failed, self._outcomes)):
            return 0.0  # Nothing shows the way yet, and a step would only narrow the search.
        forecast = Forecast(self._points, self._outcomes, self._weights, self._trade)
        before = self.distribution
        samples = before.sample(self._rng, _IMAGINED)
        inside = samples.clip(0, 1)
        pull = _STRAYING * (inside - self._start) ** 2 + _OVERSTEPPING * (samples - inside) ** 2
        costs = forecast(inside) + (self._trade.time + self._trade.force or 1) * pull.sum(axis=1)
        bound = gait.stride * self._kl_bound
        self.distribution = before.improved(samples, -costs, bound, _RESHAPING)
        return self.distribution.divergence(before)
