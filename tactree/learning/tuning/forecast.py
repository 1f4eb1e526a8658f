"""The cost to expect of values that have not been tried.

REPS weighs a sample by the exponential of its return. Given single trials, it would take a failure
for no worse than a slow success, and favour values that are sometimes lucky. So it is given
expected costs instead, from a model of the trials so far (as in Kupcsik and others, 2013).
"""

from collections.abc import Sequence

import numpy as np
from sklearn.linear_model import LogisticRegression, RidgeCV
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
_CREDULITY = 0.4
"""The logistic model's C. Its L1 penalty blames mishaps on few inputs, a stray one on none."""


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
        self._mishap, self._price = None, 0.0
        if mishaps.any() and not mishaps.all():
            excess = trade.success * failed + (efforts - fitted).clip(min=0)
            self._price = excess[mishaps].mean()
            model = LogisticRegression(
                C=_CREDULITY, l1_ratio=1, solver="liblinear", intercept_scaling=100, random_state=0
            )
            self._mishap = model.fit(features, mishaps)  # They are too rare to forget any.

    def __call__(self, points: Array) -> Array:
        features = self._features(points)
        risk = self._mishap.predict_proba(features)[:, 1] if self._mishap else 0.0
        return np.asarray(self._effort.predict(features) + self._price * risk)

    def _features(self, points: Array) -> Array:
        scaled = self._scaler.transform(points)
        return np.hstack([scaled, scaled**2 / 2])
