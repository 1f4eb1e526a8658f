"""A Gaussian process over a surface's height, which learns from heights and slopes alike.

The kernel is a squared exponential, plus one a third as long for the detail, and one three times as
long for the trend. With r = |(a − b) / lengths|:

    k(a, b) = variance × (1 + exp(−r²/2) + detail × exp(−9 r²/2) + trend × exp(−r²/18))

The 1 stands for the unknown mean height. A slope is a derivative of the height, so its covariances
are derivatives of k. The variance that fits best has a closed form, so the matrices leave it out.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.linalg import cholesky, solve_triangular
from scipy.linalg.lapack import dtrtri

from tactree.core.quantities import Array

_RATES = 1.0, 9.0, 1 / 9
"""What r² is multiplied by in each term."""
_FAINT = -60.0
"""The least exponent. Numbers that underflow are slow to compute with."""
NUGGET = 1e-4
"""The share of the variance that no smooth surface explains."""
_TILT = 0.5
"""How much less a slope is trusted for being steep: at 45°, its variance grows by this share."""
_UNKNOWN = 1e8
"""The variance of a slope that was not felt."""
_USUAL = np.array((0.65, 0.65, 0.05, 0.3, 1.0))
_DOUBT = np.array((0.4, 0.4, 1.5, 1.5, 2.5))
"""The log-normal prior of a `Kernel`, with its lengths as shares of the area's mean side."""
_STEPS = np.vstack((np.diag((0.15, 0.15, 0.7, 0.7, 1.0)), (-1.1, -1.1, 0, 0, 2.0)))
"""By how much the search moves their logarithms. The last step hands each term's job to the next
longer one: small steps would not get there from a kernel that takes a narrow bump for noise."""
_LEAST, _MOST = np.log(((1e-4,) * 5, (1e3,) * 5))
"""Of each number of a `Kernel`. Beyond, exact touches would make the covariances singular."""


class Kernel(NamedTuple):
    length_x: float
    length_y: float
    detail: float
    roughness: float
    """The variance of a felt slope about the smooth surface's, as a share of the latter's own."""
    trend: float = 0.0

    @classmethod
    def usual(cls, side: float) -> Kernel:
        return cls(*(_USUAL * (side, side, 1, 1, 1)).tolist())

    @property
    def prior(self) -> float:
        """The variance of a height before any touch."""
        return 2 + self.detail + self.trend

    @property
    def _terms(self) -> Iterator[tuple[float, float]]:
        return zip((1.0, self.detail, self.trend), _RATES, strict=True)

    def across(self, x: Array, y: Array) -> Array:
        """Covariances of the heights on a lattice, where each term is a product of the axes'."""
        scaled = x / self.length_x, y / self.length_y
        squares = [np.subtract.outer(axis, axis) ** 2 for axis in scaled]
        covariances = np.ones((len(x) * len(y),) * 2)
        for weight, rate in self._terms:
            along_x, along_y = (np.exp(np.maximum(-rate / 2 * each, _FAINT)) for each in squares)
            covariances += np.kron(weight * along_x, along_y)
        return covariances

    def between(self, a: Array, b: Array, rows: int = 3, columns: int = 3) -> Array:
        """Covariances between places. Each has its height alone (1), or its slopes too (3)."""
        lengths = self.length_x, self.length_y
        gaps = [np.subtract.outer(a[:, i], b[:, i]) / lengths[i] for i in (0, 1)]
        exponent = (gaps[0] ** 2 + gaps[1] ** 2) / -2
        terms = [
            weight * np.exp(np.maximum(rate * exponent, _FAINT)) for weight, rate in self._terms
        ]
        plain, first, second = np.tensordot(np.vander(_RATES, increasing=True), terms, (0, 0))
        blocks = np.empty((len(a), rows, len(b), columns))
        blocks[:, 0, :, 0] = 1 + plain
        for i in range(1, rows):
            blocks[:, i, :, 0] = gaps[i - 1] * first / -lengths[i - 1]
        for j in range(1, columns):
            blocks[:, 0, :, j] = gaps[j - 1] * first / lengths[j - 1]
            for i in range(1, rows):
                curve = (i == j) * first - gaps[i - 1] * gaps[j - 1] * second
                blocks[:, i, :, j] = curve / (lengths[i - 1] * lengths[j - 1])
        return blocks.reshape(len(a) * rows, len(b) * columns)

    def among(self, touches: Array) -> Array:
        """The covariances of what was measured, noise included."""
        steepness = 1 + _TILT * (touches[:, 3:] ** 2).sum(axis=1)
        noise = np.full((len(touches), 3), NUGGET)
        noise[:, 1:] = (self.roughness * steepness / (self.length_x * self.length_y))[:, None]
        covariances = self.between(touches, touches)
        covariances.flat[:: noise.size + 1] += np.nan_to_num(noise.ravel(), nan=_UNKNOWN)
        return covariances


class Process:
    """The posterior, given touches as rows of x, y, z, dz/dx and dz/dy. Slopes may be NaN."""

    def __init__(self, kernel: Kernel, touches: Array) -> None:
        self.kernel, self.touches, self.level = kernel, touches, touches[:, 2].mean()
        self.whitener: Array = dtrtri(_root(kernel.among(touches)), lower=True)[0]
        """The inverse of the covariances' Cholesky factor."""

    def add(self, touch: Array) -> None:
        """Take in one more touch, by three more rows of the factor."""
        new, size = touch[None], len(self.whitener)
        shared = self.kernel.between(new, self.touches) @ self.whitener.T
        corner = np.linalg.inv(_root(self.kernel.among(new) - shared @ shared.T))
        whitener = np.zeros((size + 3, size + 3), order="F")
        whitener[:size, :size], whitener[size:, size:] = self.whitener, corner
        whitener[size:, :size] = (-corner @ shared) @ self.whitener
        self.whitener, self.touches = whitener, np.vstack((self.touches, new))

    @property
    def innovations(self) -> Array:
        return self.whitener @ _readings(self.touches, self.level)

    @property
    def variance(self) -> float:
        """m². What the kernel is multiplied by."""
        return _variance(self.innovations, self.touches)

    def mean(self, places: Array) -> Array:
        """Rows of the height and its two slopes."""
        weights = self.innovations @ self.whitener
        means = (self.kernel.between(places, self.touches) @ weights).reshape(-1, 3)
        means[:, 0] += self.level
        return means

    def explained(self, places: Array, first: int = 0) -> Array:
        """The rows V, from `first` on, for which the heights' covariance is the prior's − VᵀV."""
        return self.whitener[first:] @ self.kernel.between(self.touches, places, columns=1)

    def doubt(self, places: Array) -> Array:
        """The variance of each height."""
        variances: Array = self.kernel.prior + NUGGET - np.square(self.explained(places)).sum(0)
        return variances

    def left_out(self) -> tuple[Array, Array]:
        """How far each touch lies above what all others predict, and that prediction's variance."""
        columns = self.whitener.T.reshape(len(self.touches), 3, -1)
        covariances = np.linalg.inv(columns @ columns.transpose(0, 2, 1))
        errors = (covariances[:, 0] * (columns @ self.innovations)).sum(axis=1)
        variances: Array = covariances[:, 0, 0].astype(float)
        return errors, variances


def fit(start: Kernel, touches: Array, side: float, rounds: int) -> Kernel:
    """Climb towards the most probable kernel, by trying each of the steps once a round."""
    readings, usual = _readings(touches, touches[:, 2].mean()), np.log(Kernel.usual(side))

    def cost(logs: Array) -> float:
        root = _root(Kernel(*np.exp(logs)).among(touches))
        innovations = solve_triangular(root, readings, lower=True, check_finite=False)
        misfit = _count(touches) * np.log(_variance(innovations, touches))
        oddness = np.square((logs - usual) / _DOUBT).sum()
        return float(misfit + 2 * np.log(root.diagonal()).sum() + oddness)

    best = np.log(start)
    least = cost(best)
    for _ in range(rounds):
        before = least
        for step in _STEPS:
            for trial in np.clip((best + step, best - step), _LEAST, _MOST):
                if (found := cost(trial)) < least:
                    best, least = trial, found
                    break
        if least == before:
            break
    return Kernel(*np.exp(best).tolist())


def _root(covariances: Array) -> Array:
    root: Array = cholesky(covariances.T, lower=True, overwrite_a=True, check_finite=False)
    return root


def _readings(touches: Array, level: float) -> Array:
    return np.nan_to_num(touches[:, 2:] - (level, 0, 0)).ravel()


def _count(touches: Array) -> int:
    return int(np.isfinite(touches[:, 2:]).sum())


def _variance(innovations: Array, touches: Array) -> float:
    return max(float(innovations @ innovations) / _count(touches), 1e-12)
