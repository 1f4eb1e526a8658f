"""Choosing features and regularisation, by how well recordings that were left out are named."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import softmax

from tactree.core.quantities import Array
from tactree.learning.material.discriminant import Discriminant
from tactree.learning.validation import FOLDS, Indices
from tactree.perception.material_features import PROPERTIES

_SHRINKAGES = (0.5, 0.8, 0.2, 0.05, 0.01)
_SHARES = (0.3, 0.1)
_DIMENSIONS = (1000, 32, 16, 8)
_SHARPNESS = 2.0 ** np.arange(-5, 1)
_CLEARLY = 1.5
"""Standard errors by which dropping features must lower the loss. One lucky recording makes 1."""
_FLAWLESS = 1e-4
"""A mean loss that leaves nothing to mend."""


class Choice(NamedTuple):
    losses: Array
    """Each recording's Brier score, which tells two choices apart even if neither errs."""
    accuracy: float
    families: tuple[str, ...]
    share: float
    shrinkage: float
    dimensions: int


def folds_in_order(labels: Indices) -> Indices:
    """Each class is cut into runs of recordings, so that what drifts is tested on another time."""
    folds = np.zeros_like(labels)
    for each in range(labels.max() + 1):
        count = np.count_nonzero(labels == each)
        folds[labels == each] = np.arange(count) * FOLDS // count
    return np.unique(folds, return_inverse=True)[1]


def joined(features: Mapping[str, Array], families: tuple[str, ...]) -> Array:
    return np.hstack([features[family] for family in families])


def choose(features: Mapping[str, Array], labels: Indices, *, offsets: bool) -> Choice:
    """`offsets` says that the channels are far from zero, so that `level` may drift."""

    def tried(families: tuple[str, ...], share: float) -> Choice:
        return _validate(joined(features, families), labels, families, share)

    def better(old: Choice, new: Choice) -> Choice:
        gains = old.losses - new.losses
        return new if gains.mean() > _CLEARLY * gains.std() / np.sqrt(len(gains)) else old

    usable = [name for name, rows in features.items() if rows.size]
    best = tried(tuple(name for name in usable if not (offsets and name == "level")), 1.0)
    if PROPERTIES in features:
        best = better(best, tried((PROPERTIES,), 1.0))
    for share in _SHARES:
        best = better(best, tried(best.families, share))
    for family in reversed(best.families):
        if len(best.families) > 1 and family != PROPERTIES:
            others = tuple(name for name in best.families if name != family)
            best = better(best, tried(others, best.share))
    return best


def with_offsets(features: Mapping[str, Array], labels: Indices, steady: Choice) -> Choice | None:
    """The same with the channels' levels in front, if that is surer or makes fewer mistakes."""
    families = ("level", *steady.families)
    risky = _validate(joined(features, families), labels, families, steady.share)
    helps = risky.accuracy >= steady.accuracy and risky.losses.sum() < steady.losses.sum()
    return risky if helps and steady.losses.mean() > _FLAWLESS else None


def _validate(rows: Array, labels: Indices, families: tuple[str, ...], share: float) -> Choice:
    """The best shrinkage and number of dimensions for these features."""
    folds, count = folds_in_order(labels), labels.max() + 1
    sizes = sorted({min(size, count - 1) for size in _DIMENSIONS}, reverse=True)
    squares = {(a, b): np.zeros((len(rows), count)) for a in _SHRINKAGES for b in sizes}
    for fold in range(folds.max() + 1):
        unseen = folds == fold
        discriminant = Discriminant(rows[~unseen], labels[~unseen], share)
        for shrinkage in _SHRINKAGES:
            projection, centres = discriminant.projection(shrinkage)
            points = discriminant.project(rows[unseen], projection)
            for size in sizes:
                distances = cdist(points[:, :size], centres[:, :size], "sqeuclidean")
                squares[shrinkage, size][unseen] = distances
    choices = [
        Choice(*_judged(each, labels, size), families, share, shrinkage, int(size))
        for (shrinkage, size), each in squares.items()
    ]
    return min(choices, key=lambda choice: choice.losses.sum())


def _judged(squares: Array, labels: Indices, dimensions: int) -> tuple[Array, float]:
    truth = np.eye(squares.shape[1])[labels]
    variance = max(np.mean(squares[truth > 0]) / dimensions, 1e-12)
    chances = (softmax(-sharpness * squares / variance, axis=1) for sharpness in _SHARPNESS)
    losses = min((np.sum((each - truth) ** 2, axis=1) for each in chances), key=np.sum)
    return losses, float(np.mean(squares.argmin(axis=1) == labels))
