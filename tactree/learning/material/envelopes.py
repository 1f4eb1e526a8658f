"""How far from its usual stiffness, friction and texture a touch of a material may lie.

Each material has a scatter of its own in each property, shrunk towards the scatter of all. The
squared distance in those units, over the number of properties, follows about an F distribution,
so the envelope is wide where there were few touches to go by.
"""

import numpy as np
from scipy.special import fdtri

from tactree.core.quantities import Array
from tactree.learning.material.selection import folds_in_order
from tactree.learning.validation import Indices
from tactree.perception.material_model import Envelopes

_COVERED = 0.999
"""Of normally scattered touches. The estimates have longer tails, so about 99.5% lie within."""
_PRIOR = 6
"""A material is judged as if it also had so many touches of the usual scatter."""
_WILD = 6.0
"""Usual scatters at which an error is cut off, as when a slide misread the grain."""
_LEAST_SCATTER = 0.01
"""The properties are logarithms, so this is 1%. A few touches that agree prove no more."""
_MEDIAN_ERROR = 0.6745
"""Of a normal distribution, in standard deviations."""


def fit_envelopes(properties: Array, labels: Indices) -> Envelopes:
    counts, own = np.bincount(labels)[:, None], np.eye(labels.max() + 1)[labels].T
    medians = np.array([np.median(properties[each > 0], axis=0) for each in own])
    # The middle one of an odd number of touches is its own median, and tells nothing.
    gaps = abs(properties - medians[labels]).T
    typical = np.array([np.median(each[each > 0]) if each.any() else 0.0 for each in gaps])
    usual = (typical / _MEDIAN_ERROR).clip(_LEAST_SCATTER)
    errors = (properties - medians[labels]).clip(-_WILD * usual, _WILD * usual)
    shifts = own @ errors / counts
    squares = own @ (errors - shifts[labels]) ** 2
    variances = (squares + _PRIOR * usual**2) / (counts - 1 + _PRIOR) * (1 + 1 / counts)
    freedom, size = np.minimum(counts - 1 + _PRIOR, len(labels) - len(own)), properties.shape[1]
    return Envelopes(medians + shifts, np.sqrt(variances * size * fdtri(size, freedom, _COVERED)))


def refused_when_left_out(properties: Array, labels: Indices) -> float:
    """The share of touches outside the envelope that the other folds give their material."""
    folds, outside = folds_in_order(labels), 0
    for fold in range(folds.max() + 1):
        envelopes = fit_envelopes(properties[folds != fold], labels[folds != fold])
        unseen = folds == fold
        outside += int(np.sum(envelopes.strangeness(properties[unseen], labels[unseen]) > 1))
    return float(outside / len(labels))
