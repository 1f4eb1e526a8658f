"""One round of non-parametric REPS: a transition model, the dual, a weighted Gaussian process."""

from dataclasses import dataclass

import numpy as np

from tactree.core.quantities import Array
from tactree.learning.policy import dual
from tactree.learning.policy.embedding import Embedding
from tactree.learning.policy.kernels import Features

UPDATES = 4
"""In each round. Each keeps the KL bound, and costs no roll-out."""
STATES, DRAWS = 4000, 8
"""An update tries so many actions on the model, at each of so many states at most."""
FIRST_SPREAD, LEAST_SPREAD = 0.7, 0.2
"""Of actions in [−1, 1]. Without some spread the model could not tell what actions do."""
_OVERSHOOT = 1.3
"""The mean may pass the limits so far, so that full effort is possible and can be unlearned."""
_NOISE = 0.3
"""The Gaussian process's noise variance at unit weight, over its prior variance."""
_CONSTANT = 10.0
"""The constant feature. It is large, so that no penalty holds back the level of the value."""


@dataclass(frozen=True)
class Policy:
    """A Gaussian over actions, which are scaled to [−1, 1] and clipped to it."""

    features: Features
    coefficients: Array
    """Of the kernel at each centre."""
    spread: Array

    def mean(self, states: Array) -> Array:
        return self.features.kernel(states) @ self.coefficients


@dataclass(frozen=True)
class Transitions:
    states: Array
    actions: Array
    rewards: Array
    following: Array
    going_on: Array
    """0 where the episode ended for good, and 1 elsewhere."""


def improve(
    seen: Transitions,
    features: Features,
    means: Array,
    spread: Array,
    *,
    discount: float,
    bound: float,
    rng: np.random.Generator,
) -> tuple[Policy, float]:
    """A better policy than the one with these `means` at the states seen, and the largest KL step.

    The model lets the policy draw fresh actions at old states, so every roll-out stays of use.
    """
    here = features(seen.states)
    lifted = _with_constant(here)
    following = _with_constant(features(seen.following)) * seen.going_on[:, None]
    rewards = seen.rewards / (seen.rewards.std() or 1.0)
    model = Embedding.fit(lifted, seen.actions, rewards, following)
    weights = _regress(here, means, _NOISE / 100)
    largest = 0.0
    for _ in range(UPDATES):
        rows = rng.permutation(len(here))[:STATES]
        noise = rng.normal(size=(len(rows), DRAWS // 2, len(spread))) * spread
        noise = np.hstack([noise, -noise])  # Mirrored, so that equal weights change nothing.
        mean = here[rows] @ weights
        tried = lifted[rows], np.clip(mean[:, None] + noise, -1, 1)
        odds = dual.weigh(model.errors(*tried, model.value(*tried, discount), discount), bound)
        wanted = np.clip(mean, -_OVERSHOOT, _OVERSHOOT)[:, None] + noise
        # A state's weighted draws tell the Gaussian process just what their weighted mean does.
        change = np.mean(odds[..., None] * wanted, axis=1) - mean
        weights = weights + _regress(here[rows], change, _NOISE)
        missed = wanted - (here[rows] @ weights)[:, None]
        spread = np.sqrt(np.mean(odds[..., None] * missed**2, axis=(0, 1)))
        spread = np.clip(spread, LEAST_SPREAD, FIRST_SPREAD)
        largest = max(largest, dual.divergence(odds))
    return Policy(features, features.whitening @ weights, spread), largest


def _with_constant(features: Array) -> Array:
    return np.column_stack([np.full(len(features), _CONSTANT), features])


def _regress(features: Array, targets: Array, noise: float) -> Array:
    """The weights of the features in the mean of a Gaussian process."""
    prior = noise * np.eye(features.shape[1])
    return np.asarray(np.linalg.solve(features.T @ features + prior, features.T @ targets))
