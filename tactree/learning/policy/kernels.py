"""Nyström features of a kernel whose centres and width come from the data."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial.distance import cdist

from tactree.core.quantities import Array

WIDTH = 3.0
"""The kernel halves over so many times the usual distance from one centre to the next."""
_CANDIDATES = 3000
_JITTER = 1e-8


@dataclass(frozen=True)
class Features:
    """φ(s)·φ(s') approximates k(s, s') = 1 / (1 + |(s − s') / width|²).

    This kernel is a mixture of Gaussian ones of all widths, so that no width needs tuning.
    The smoothest features come first.
    """

    origin: Array
    width: Array
    centres: Array
    """As (s − origin) / width."""
    whitening: Array

    @classmethod
    def covering(
        cls, states: Array, scale: Array, count: int, rng: np.random.Generator
    ) -> "Features":
        """`scale` is what counts as the same distance in each dimension."""
        origin = states.mean(axis=0)
        centres = _spread((rng.permutation(states)[:_CANDIDATES] - origin) / scale, count)
        apart = cdist(centres, centres)
        spacing = np.median(np.sort(apart)[:, 1]) if len(centres) > 1 else 1.0
        width = WIDTH * float(spacing)
        values, vectors = np.linalg.eigh(1 / (1 + (apart / width) ** 2))
        whitening = (vectors / np.sqrt(np.maximum(values, _JITTER)))[:, ::-1].copy()
        return cls(origin, scale * width, centres / width, whitening)

    def __call__(self, states: Array) -> Array:
        return self.kernel(states) @ self.whitening

    def kernel(self, states: Array) -> Array:
        apart: Array = cdist((states - self.origin) / self.width, self.centres, "sqeuclidean")
        return 1 / (1 + apart)


def _spread(points: Array, count: int) -> Array:
    """Distinct points, half of them as dense as the data, the rest in the gaps that those leave."""
    chosen = np.unique(points[: count // 2], axis=0)
    gaps = cdist(points, chosen).min(axis=1)
    more: list[Array] = []
    while len(chosen) + len(more) < count and gaps.max() > 0:
        more.append(points[gaps.argmax()])
        gaps = np.minimum(gaps, cdist(points, more[-1][None])[:, 0])
    return np.vstack([chosen, *more])
