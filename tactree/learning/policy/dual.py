"""The dual of REPS, for a policy over states."""

import numpy as np
from scipy.optimize import brentq
from scipy.special import softmax, xlogy

from tactree.core.quantities import Array

_COLDEST, _HOTTEST = -12.0, 12.0
"""The range of log η, over that of the errors."""


def weigh(errors: Array, bound: float) -> Array:
    """π / q for each draw (a column) at each state (a row), with E[KL(π ‖ q)] ≤ `bound`.

    The best π is proportional to q exp(δ / η), where η minimises the convex

        g(η) = η ε + η E_s[log E_a[exp(δ / η)]],

    whose slope is ε − KL.
    """
    scale = np.ptp(errors, axis=1).max() or 1.0

    def weights(log_eta: float) -> Array:
        return np.asarray(softmax(errors / (scale * np.exp(log_eta)), axis=1) * errors.shape[1])

    def slope(log_eta: float) -> float:
        return bound - divergence(weights(log_eta))

    if slope(_COLDEST) >= 0:
        return weights(_COLDEST)
    return weights(brentq(slope, _COLDEST, _HOTTEST, xtol=1e-6))


def divergence(weights: Array) -> float:
    return float(np.mean(xlogy(weights, weights)))
