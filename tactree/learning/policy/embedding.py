"""The transition model: a conditional embedding of the next state, given state and action."""

from dataclasses import dataclass

import numpy as np

from tactree.core.quantities import Array

_LINEAR, _QUADRATIC = 400, 120
"""How many features in all are multiplied by an action, and by a product of two actions."""
_RIDGES = np.logspace(-8, 0, 17)
"""Those tried, for each sample."""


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
        inputs = _joint(features, actions)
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

    def predict(self, features: Array, actions: Array) -> tuple[Array, Array]:
        """The expected reward, and E[φ(s')]."""
        inputs = _joint(features, actions)
        return inputs @ self.to_reward, features + inputs @ self.to_change


def _joint(features: Array, actions: Array) -> Array:
    first, second = np.triu_indices(actions.shape[1])
    parts = [features]
    for factors, budget in (actions, _LINEAR), (actions[:, first] * actions[:, second], _QUADRATIC):
        smoothest = features[:, : max(1, budget // factors.shape[1])]
        parts.append((factors[:, :, None] * smoothest[:, None]).reshape(len(features), -1) / 2)
    return np.hstack(parts)
