"""The dual of REPS over states and actions, with a value function that is linear in features."""

from dataclasses import dataclass

import numpy as np

from tactree.core.quantities import Array

RIDGE = 1e-5
"""Penalises a rough value function."""
_STEPS, _HALVINGS = 40, 30
_CLOSE = 1e-5
"""Newton's method stops when it expects to gain less than this, in nats."""


@dataclass(frozen=True)
class Solution:
    logs: Array
    """log(p / q) at each sample, which is δ / η."""
    value: Array
    """θ, with V(s) = θ·φ(s)."""

    @property
    def divergence(self) -> float:
        """KL(p ‖ q), in the form for measures whose totals may differ."""
        return float(np.mean(np.exp(self.logs) * (self.logs - 1) + 1))


def solve(rewards: Array, flows: Array, bound: float) -> Solution:
    """The best distribution p within KL(p ‖ q) ≤ `bound` of the samples' q that a policy can have.

    A row of `flows` is γ E[φ(s')] − φ(s). A policy cannot put the system wherever it likes, so p
    must have the same mean flow as q. With the Bellman error δ = r + θ·flow, p = q exp(δ / η),
    where θ and η minimise the convex

        g = η ε + η E[exp(δ / η) − 1] − θ·E[flow] + λ |θ|² / 2η.
    """
    count, size = flows.shape
    drift, ridge = flows.mean(axis=0), RIDGE * np.eye(size)

    def dual(point: Array) -> float:
        value, eta = point[:-1], point[-1]
        if eta <= 0:
            return np.inf
        with np.errstate(over="ignore"):
            mass = np.mean(np.exp((rewards + flows @ value) / eta))
        return float(eta * (bound + mass - 1) - value @ drift + RIDGE * value @ value / (2 * eta))

    # Least squares solves the dual in the limit of small bounds.
    value = -np.linalg.solve(flows.T @ flows / count + ridge, flows.T @ rewards / count)
    errors = rewards + flows @ value
    eta = np.sqrt((np.mean(errors**2) + RIDGE * value @ value) / (2 * bound))
    if eta == 0:
        return Solution(np.zeros(count), value)
    point = np.append(value, max(eta, errors.max() / np.log(count + 1)))
    for _ in range(_STEPS):
        value, eta = point[:-1], point[-1]
        logs = (rewards + flows @ value) / eta
        solution, weights = Solution(logs, value), np.exp(logs)
        slack = bound - solution.divergence - RIDGE * value @ value / (2 * eta**2)
        gradient = np.append(weights @ flows / count - drift + RIDGE * value / eta, slack)
        rows = np.column_stack([flows, -logs]) * np.sqrt(weights / count)[:, None]
        penalty = np.column_stack([np.eye(size), -value / eta])
        step = -eta * np.linalg.solve(rows.T @ rows + RIDGE * penalty.T @ penalty, gradient)
        if -gradient @ step < _CLOSE * eta:
            break
        here = dual(point)
        for _ in range(_HALVINGS):
            if dual(point + step) <= here + gradient @ step / 4:
                break
            step /= 2
        point = point + step
    return solution
