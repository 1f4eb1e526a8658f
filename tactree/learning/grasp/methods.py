"""The candidates that `tactree learn grasp` chooses among. Each is a view and a classifier."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans

from tactree.core.quantities import Array
from tactree.learning.classifiers import Classifier
from tactree.learning.grasp.classifiers import (
    ExtraTrees,
    GaussianSvm,
    KernelSvm,
    Labels,
    Logistic,
    Vote,
    some_of,
)
from tactree.learning.validation import Indices
from tactree.perception.grasp import views
from tactree.perception.grasp.contacts import canonical
from tactree.perception.grasp.kernels import KERNELS, Kernel

BLUR, WORDS, PENALTY = 1.0, 24, 3.0
"""In standard deviations of the contacts, their number of kinds, and the SVM's C."""
_LEAST_SCALE = (0.001,) * 3 + (0.2,) * 3
"""m and N. A dimension that varies by less holds only noise."""
_SLACK = (3, 8, 3, 4, 4, 1)
"""The shear along the finger tells most. The position along y is only the part's width."""
_JITTER, _MOST_DRIFT = 0.3, 0.9
"""More jitter buys little on a new day and costs on the same one. No feature is wholly ignored."""


@dataclass(frozen=True, eq=False)
class Examples:
    grasps: NDArray[Any]
    """Either (grasps, channels) of readings, or an object array of (contacts, 6)."""
    slipped: Labels
    objects: Indices
    files: Indices

    @classmethod
    def of_contacts(cls, grasps: list[Array], slipped: list[bool]) -> "Examples":
        """Each of another object."""
        each = np.arange(len(grasps))
        return cls(np.fromiter(grasps, object), np.array(slipped), each, np.zeros_like(each))

    def __getitem__(self, rows: Indices) -> "Examples":
        return Examples(*(values[rows] for values in vars(self).values()))


@dataclass(frozen=True)
class Fitted:
    view: views.View
    classifier: Classifier

    @classmethod
    def to(cls, examples: Examples, view: views.View, classifier: Classifier) -> "Fitted":
        classifier.fit(view.rows(examples.grasps).astype(np.float32), examples.slipped)
        return cls(view, classifier)

    def risks(self, grasps: views.Grasps) -> Array:
        return self.classifier.risks(self.view.rows(grasps).astype(np.float32))


Method: TypeAlias = Callable[[Examples], Fitted]


def contact_methods() -> Mapping[str, Method]:
    """The one that is preferred in a tie comes first."""
    return {kernel: partial(_contact_kernel, kernel) for kernel in KERNELS}


def table_methods(fingers: Indices, seed: int = 0, jobs: int = 1) -> Mapping[str, Method]:
    """The one that is preferred in a tie comes first."""

    def vote() -> Vote:
        return Vote((Logistic(), GaussianSvm(), ExtraTrees(seed=seed, jobs=jobs)))

    return {
        "patterns": lambda known: _patterns(known, fingers, vote(), seed),
        "levels": lambda known: Fitted.to(known, views.Levels(*_usual(known.grasps)), vote()),
        **{kernel: partial(_taxel_kernel, kernel) for kernel in KERNELS},
    }


def _contact_kernel(kernel: Kernel, examples: Examples) -> Fitted:
    grasps = examples.grasps
    points = np.concatenate([canonical(each) for each in grasps])
    scale, words = np.maximum(points.std(axis=0), _LEAST_SCALE) * _SLACK, np.zeros((0, 6))
    if kernel in ("bag_of_features", "chi_squared"):
        clusters = KMeans(min(WORDS, len(points)), n_init=1, random_state=0)
        words = clusters.fit(points / scale).cluster_centers_
    sizes = np.array([len(each) for each in grasps])
    view = views.ContactKernel(kernel, scale, BLUR, words, np.concatenate(grasps), sizes)
    return Fitted.to(examples, view, KernelSvm(PENALTY))


def _taxel_kernel(kernel: Kernel, examples: Examples) -> Fitted:
    some = examples[some_of(examples.slipped)]
    view = views.TaxelKernel(kernel, np.median(examples.grasps, axis=0), some.grasps)
    return Fitted.to(some, view, KernelSvm(1.0))


def _patterns(examples: Examples, fingers: Indices, classifier: Classifier, seed: int) -> Fitted:
    """Whatever varies between objects and files will take new values on the next, so distrust it.

    Such features count for less, and each taxel is jittered by a share of its own wandering.
    """
    batches = np.unique((examples.objects, examples.files), axis=1, return_inverse=True)[1].ravel()
    features = views.contrasts(examples.grasps, fingers)
    view = views.Contrast(fingers, *_usual(features), np.ones(features.shape[1]))
    drift = _drift(view.rows(examples.grasps), examples.slipped, batches)[1]
    centred = views.centred(examples.grasps, fingers)
    spread, share = _drift(centred, examples.slipped, batches)
    jitter = np.random.default_rng(seed).normal(0, _JITTER * spread * share**0.5, centred.shape)
    jittered = replace(examples, grasps=examples.grasps + jitter)
    return Fitted.to(jittered, replace(view, weights=np.square(1 - drift)), classifier)


def _drift(rows: Array, labels: Labels, batches: Indices) -> tuple[Array, Array]:
    """Each column's deviation within a class, and the share of its variance between batches."""
    rest = _less_means(rows, labels.astype(np.intp))
    total, freedom = rest.var(axis=0, ddof=1), len(rows) - batches.max() - 1
    within = np.square(_less_means(rest, batches)).sum(axis=0) / freedom if freedom else total
    return np.sqrt(total), np.clip(1 - (within + 1e-9) / (total + 1e-9), 0, _MOST_DRIFT)


def _less_means(rows: Array, groups: Indices) -> Array:
    sums = np.zeros((groups.max() + 1, rows.shape[1]))
    np.add.at(sums, groups, rows)
    rest: Array = rows - sums[groups] / np.bincount(groups)[groups, None]
    return rest


def _usual(features: Array) -> tuple[Array, Array]:
    """Each column's centre and spread."""
    return np.median(features, axis=0), np.where(np.ptp(features, axis=0), features.std(axis=0), 1)
