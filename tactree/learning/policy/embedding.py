"""The transition model: a conditional embedding of the next state, given state and action."""

from dataclasses import dataclass

import numpy as np

from tactree.core.quantities import Array

_LINEAR, _QUADRATIC = 400, 120
"""How many features in all are multiplied by an action, and by a product of two actions."""
_RIDGES = np.logspace(-8, 0, 17)
"""Those tried, for each sample."""
_VALUE_RIDGE = 1e-5
"""Keeps the value smooth where there are few samples."""


@dataclass(frozen=True)
class Embedding:
    """Predicts the reward and E[φ(s')] − φ(s), by kernel ridge regression on (s, a).

    The kernel is the states' own times a quadratic one on actions. Because the regression is on
    the change, a state of which little is known is taken to stay as it is.
    """

    to_reward: Array
    to_change: Array

    @classmethod
    def fit(cls, features: Array, actions: Array, rewards: Array, following: Array) -> "Embedding":
        """`following` is φ(s'), and zero where the episode ended for good."""
        inputs = _joint(features, actions[:, None])
        values, vectors = np.linalg.eigh(inputs.T @ inputs)

        def ridge(targets: Array) -> Array:
            """With the penalty that generalised cross-validation likes best."""
            projected = vectors.T @ (inputs.T @ targets)
            gains = 1 / (np.maximum(values, 0) + len(inputs) * _RIDGES[:, None])
            explained = (2 * gains - values * gains**2) @ np.sum(projected**2, axis=1)
            freedom = len(inputs) - gains @ values
            best = np.argmin((np.sum(targets**2) - explained) / freedom**2)
            return np.asarray(vectors @ (gains[best, :, None] * projected))

        return cls(ridge(rewards[:, None])[:, 0], ridge(following - features))

    def value(self, features: Array, actions: Array, discount: float) -> Array:
        """θ of V(s) = θ·φ(s), for the policy that drew `actions`, which are (states, draws, size).

        It leaves no Bellman error r + γ E[V(s')] − V(s) that the features could explain.
        """
        moments = features.T @ _joint(features, actions) / len(features)
        size = features.shape[1]
        decay = (1 - discount) * moments[:, :size] - discount * moments @ self.to_change
        decay += _VALUE_RIDGE * np.eye(size)
        return np.asarray(np.linalg.solve(decay, moments @ self.to_reward))

    def errors(self, features: Array, actions: Array, value: Array, discount: float) -> Array:
        """The Bellman error of each draw at each state."""
        gain, size = self.to_reward + discount * self.to_change @ value, features.shape[1]
        errors = (features @ (gain[:size] - (1 - discount) * value))[:, None]
        for powers, smoothest in _factors(features, actions):
            shape = powers.shape[2], smoothest.shape[1]
            slopes = smoothest @ gain[size : (size := size + shape[0] * shape[1])].reshape(shape).T
            errors = errors + np.einsum("sdp,sp->sd", powers, slopes)
        return errors


def _joint(features: Array, actions: Array) -> Array:
    """The features of state and action, averaged over the draws at each state."""
    products = (
        (powers.mean(axis=1)[:, :, None] * smoothest[:, None]).reshape(len(features), -1)
        for powers, smoothest in _factors(features, actions)
    )
    return np.hstack([features, *products])


def _factors(features: Array, actions: Array) -> list[tuple[Array, Array]]:
    """Actions and their products, each with the features that they multiply."""
    first, second = np.triu_indices(actions.shape[2])
    terms = (actions, _LINEAR), (actions[..., first] * actions[..., second], _QUADRATIC)
    return [(powers / 2, features[:, : max(1, most // powers.shape[2])]) for powers, most in terms]
