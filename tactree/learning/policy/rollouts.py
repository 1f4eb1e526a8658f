"""Episodes of a Gymnasium environment."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box

from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake
from tactree.core.quantities import Array

Env = gymnasium.Env[Any, Any]
MAX_STEPS, MAX_OBSERVATION, MAX_ACTION = 10_000, 20_000, 24


@dataclass(frozen=True)
class Episode:
    observations: Array
    """Flattened, and one more than there are actions."""
    actions: Array
    """Flattened, and scaled to [−1, 1]."""
    rewards: Array
    terminated: bool
    success: bool | None
    """`is_success` in the last step's info, if the environment says."""


def name_of(env: Env) -> str:
    return env.spec.id if env.spec else type(env.unwrapped).__name__


def sizes_of(env: Env) -> tuple[int, int]:
    """Of an observation and of an action. Raises `InputError` for spaces that will not do."""
    seen, done = env.observation_space, env.action_space
    if not isinstance(seen, Box):
        cure = "wrap it in gymnasium.wrappers.FlattenObservation"
        raise _unfit(env, f"observations must be a Box, not {type(seen).__name__}; {cure}")
    if not (isinstance(done, Box) and done.is_bounded() and done.dtype.kind == "f"):
        cure = "give it continuous actions with limits"
        raise _unfit(env, f"actions must be a bounded Box of floats, not {done}; {cure}")
    for what, space, most in ("observation", seen, MAX_OBSERVATION), ("action", done, MAX_ACTION):
        if not 0 < space.low.size <= most:
            raise _unfit(env, f"an {what} has {space.low.size:,} numbers; give it 1 to {most:,}")
    return seen.low.size, done.low.size


def action_range(env: Env) -> tuple[Array, Array]:
    """The middle of the limits, and half their distance."""
    assert isinstance(env.action_space, Box)
    low, high = (
        each.ravel().astype(float) for each in (env.action_space.low, env.action_space.high)
    )
    return (high + low) / 2, (high - low) / 2


def play(env: Env, act: Callable[[Array], Array], seed: int) -> Episode:
    """`act` takes a flat observation, and answers in [−1, 1]."""
    space, (middle, half) = env.action_space, action_range(env)
    observations = [_flat(env, env.reset(seed=seed)[0])]
    actions, rewards = [], []
    for _ in range(MAX_STEPS):
        actions.append(np.clip(act(observations[-1]), -1, 1))
        action = (middle + half * actions[-1]).astype(space.dtype).reshape(space.shape or ())
        observation, reward, terminated, truncated, info = env.step(action)
        observations.append(_flat(env, observation))
        rewards.append(_flat(env, reward)[0])
        if terminated or truncated:
            success = bool(info["is_success"]) if "is_success" in info else None
            arrays = np.array(observations), np.array(actions), np.array(rewards, float)
            return Episode(*arrays, bool(terminated), success)
    cure = "wrap it in gymnasium.wrappers.TimeLimit"
    raise _unfit(env, f"an episode did not end within {MAX_STEPS:,} steps; {cure}")


def steps_of(episodes: Sequence[Episode]) -> tuple[Array, Array, Array, Array]:
    """Every step's observation, action, reward and next observation."""
    return (
        np.vstack([each.observations[:-1] for each in episodes]),
        np.vstack([each.actions for each in episodes]),
        np.concatenate([each.rewards for each in episodes]),
        np.vstack([each.observations[1:] for each in episodes]),
    )


def _flat(env: Env, given: Any) -> Any:
    flat = np.array(given, np.float32).ravel()  # A copy: some environments reuse their buffer.
    if not np.isfinite(flat).all():
        raise _unfit(env, "an observation or reward is NaN or infinite; make them finite")
    return flat


def _unfit(env: Env, message: str) -> InputError:
    return mistake(Place(name_of(env)), message)
