"""The cost to expect of values that have not been tried.

REPS weighs a sample by the exponential of its return. Given single trials, it would take a failure
for no worse than a slow success, and favour values that are sometimes lucky. So it is given
expected costs instead, from a model of the trials so far (as in Kupcsik and others, 2013).
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import StandardScaler

from tactree.learning.reps import Array
from tactree.learning.tuning.trade import Trade
from tactree.runs.comparison import Outcome

_RIDGES = np.logspace(-1, 3, 9)
_USUAL, _REFITS = 2.0, 4
"""A trial counts as missing the fit by at most so many times the median miss. One that needed many
retries would otherwise drown what all the others say."""
_STUMBLE = 8.0
"""A trial that misses the fit by so many times the median miss has stumbled and recovered. Values
that fail once in a hundred trials stumble several times as often, which the search can see."""
_DOUBT = 2.5
"""The logistic model's L1 penalty, which blames mishaps on few inputs, and a stray one on none."""


class Forecast:
    """The effort, and the log odds of a mishap, each as a sum of a parabola in every input."""

    def __init__(
        self, points: Array, outcomes: Sequence[Outcome], weights: Array, trade: Trade
    ) -> None:
        self._scaler = StandardScaler().fit(points, sample_weight=weights)
        features = self._features(points)
        efforts = np.array([trade.effort(outcome) for outcome in outcomes])
        fitted = np.median(efforts)
        for _ in range(_REFITS):
            most = _USUAL * np.median(abs(efforts - fitted)) or np.inf
            tamed = efforts.clip(fitted - most, fitted + most)
            self._effort = RidgeCV(_RIDGES).fit(features, tamed, weights)
            fitted = self._effort.predict(features)
        failed = np.array([trade.failed(outcome) for outcome in outcomes])
        mishaps = failed | (efforts - fitted > _STUMBLE / _USUAL * most)
        self._odds, self._price = np.zeros(1 + features.shape[1]), 0.0
        if mishaps.any() and not mishaps.all():
            excess = trade.success * failed + (efforts - fitted).clip(min=0)
            self._price = excess[mishaps].mean()
            self._odds = sparse_logistic(features, mishaps)  # They are too rare to forget any.

    def __call__(self, points: Array) -> Array:
        features = self._features(points)
        risk = expit(self._odds[0] + features @ self._odds[1:])
        return np.asarray(self._effort.predict(features) + self._price * risk)

    def _features(self, points: Array) -> Array:
        scaled = self._scaler.transform(points)
        return np.hstack([scaled, scaled**2 / 2])


def sparse_logistic(features: Array, labels: NDArray[np.bool_]) -> Array:
    """The intercept, then the weights, with an L1 penalty on the weights.

    Each weight is the difference of two parts that are not negative, so the penalty is linear.
    scikit-learn's SAGA takes thousands of passes where one class is rare, and stops short.
    """
    both = np.column_stack([np.ones(len(features)), features, -features])
    penalties = np.r_[0, np.full(2 * features.shape[1], _DOUBT)]

    def loss(parts: Array) -> tuple[float, Array]:
        odds = both @ parts
        value = np.logaddexp(0, odds).sum() - odds @ labels + penalties @ parts
        return value, (expit(odds) - labels) @ both + penalties

    bounds = [(0 if penalty else None, None) for penalty in penalties]
    parts = minimize(loss, np.zeros(len(bounds)), jac=True, method="L-BFGS-B", bounds=bounds).x
    return np.asarray(np.r_[parts[0], np.subtract(*parts[1:].reshape(2, -1))])
