"""Episodic relative entropy policy search (Peters, Mülling and Altun, 2010).

Of all distributions p within a divergence KL(p ‖ q) ≤ ε of the one that was sampled, q, the one
with the highest expected return R is p ∝ q exp(R / η). The temperature η minimises the dual

    g(η) = η ε + η log mean(exp(R / η)).

g is convex, and its slope is ε − KL(p ‖ q), so the minimum is the root of that.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.optimize import brentq
from scipy.special import rel_entr, softmax

Array = NDArray[np.float64]

_COLDEST, _HOTTEST = 1e-9, 1e9
"""Temperatures, in units of the returns' range, at which the weights have stopped changing."""


def divergence(weights: Array) -> float:
    """KL(p ‖ q) in nats, where p has these weights and q weighs every sample alike."""
    return float(rel_entr(weights, 1 / len(weights)).sum())


def weigh(returns: ArrayLike, kl_bound: float) -> Array:
    """A weight for each return. They sum to one, and their `divergence` is at most `kl_bound`.

    It is less only where the best returns, sharing all the weight, do not reach the bound.
    """
    gains = np.asarray(returns, dtype=float)
    if not (np.isfinite(gains).all() and kl_bound > 0):
        raise ValueError("REPS needs finite returns and a KL bound above zero")
    gains = (gains - gains.max()) / (np.ptp(gains) or 1.0)

    def weights(log_temperature: float) -> Array:
        return np.asarray(softmax(gains / np.exp(log_temperature)))

    def slope(log_temperature: float) -> float:
        return kl_bound - divergence(weights(log_temperature))

    low, high = np.log(_COLDEST), np.log(_HOTTEST)
    return weights(low if slope(low) >= 0 else brentq(slope, low, high))


@dataclass(frozen=True)
class Gaussian:
    """A search distribution over parameters."""

    mean: Array
    covariance: Array

    def sample(self, rng: np.random.Generator, count: int) -> Array:
        """A row for each draw. Each odd row mirrors the one before it about the mean."""
        size = len(self.mean)
        steps = rng.standard_normal((-(-count // 2), size)) @ np.linalg.cholesky(self.covariance).T
        mirrored = np.stack([steps, -steps], axis=1).reshape(-1, size)
        return np.asarray(self.mean + mirrored[:count])

    def divergence(self, other: Self) -> float:
        """KL(self ‖ other), in nats."""
        shift = self.mean - other.mean
        ratio = np.linalg.solve(other.covariance, self.covariance)
        distance = shift @ np.linalg.solve(other.covariance, shift)
        return float(np.trace(ratio) - len(shift) - np.linalg.slogdet(ratio)[1] + distance) / 2

    def improved(
        self, samples: Array, returns: ArrayLike, kl_bound: float, reshaping: float = 1.0
    ) -> "Gaussian":
        """One step of REPS, from samples of this distribution and what each of them returned.

        The weighted fit of a few samples is flat in most directions, and would end the search
        there. So the old covariance counts as one sample for each of its free entries. The fit can
        also diverge further than the weights do: then the step is shortened to the bound.

        Args:
            reshaping: The share of its change that the covariance takes. Less explores for longer.
        """
        weights = weigh(returns, kl_bound)
        mean = weights @ samples
        scatter = (weights * (samples - mean).T) @ (samples - mean)
        effective, entries = 1 / (weights @ weights), len(mean) * (len(mean) + 1) / 2
        reshaped = reshaping * (scatter - self.covariance) * effective / (effective + entries)

        def partway(share: float) -> Gaussian:
            moved = self.mean + share * (mean - self.mean)
            return Gaussian(moved, self.covariance + share * reshaped)

        def excess(share: float) -> float:
            return partway(share).divergence(self) - kl_bound

        return partway(1.0 if excess(1.0) <= 0 else brentq(excess, 0.0, 1.0))
