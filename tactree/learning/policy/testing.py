"""Scoring a stored policy on fresh episodes, beside the action in the middle of its range."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.learning.policy.rollouts import Env, Episode, action_range, name_of, play, sizes_of
from tactree.perception.models import load_model
from tactree.perception.policy.model import Network
from tactree.runs.evaluation import wilson_interval


def score(path: Path, env: Env, seeds: range) -> dict[str, Any]:
    """The policy's mean action is used, as it is in a tree."""
    model, sizes = load_model(path, "policy"), sizes_of(env)
    Network(model)  # This refuses a graph that is no policy's.
    session = model.session
    given, answered = session.get_inputs()[0], session.get_outputs()[0]
    if (own := (given.shape[-1], answered.shape[-1])) != sizes:
        cause = "this maps {} numbers to {}, and {} needs {} to {}".format(
            *own, name_of(env), *sizes
        )
        raise mistake(Place(str(path)), f"{cause}; name the environment that it was trained on")
    middle, half = action_range(env)

    def act(observation: Array) -> Array:
        inputs = {given.name: observation[None] if len(given.shape) > 1 else observation}
        action = session.run([answered.name], inputs)[0].ravel()
        return np.asarray((action - middle) / np.where(half > 0, half, 1))

    idle = _summary([play(env, lambda _: 0 * middle, seed) for seed in seeds])
    scores = _summary([play(env, act, seed) for seed in seeds])
    return {"trials": len(seeds), "first_seed": seeds.start, **scores, "baseline": idle}


def _summary(episodes: Sequence[Episode]) -> dict[str, Any]:
    summary: dict[str, Any] = {"return": float(np.mean([each.rewards.sum() for each in episodes]))}
    if any(each.success is not None for each in episodes):
        successes = sum(bool(each.success) for each in episodes)
        summary |= {"successes": successes, "interval": wilson_interval(successes, len(episodes))}
    return summary
