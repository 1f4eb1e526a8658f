"""Rounds of roll-outs and improvement, from an environment to a model."""

from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from threadpoolctl import threadpool_limits
from torch.utils._pytree import tree_map_only

from tactree.core.files import claim
from tactree.core.quantities import Array
from tactree.learning.checkpoints import Checkpoint
from tactree.learning.policy.autoencoder import Autoencoder, Encoder
from tactree.learning.policy.export import export
from tactree.learning.policy.improvement import FIRST_SPREAD, Policy, Transitions, improve
from tactree.learning.policy.kernels import Features
from tactree.learning.policy.rollouts import Env, Episode, name_of, play, sizes_of, steps_of
from tactree.learning.stages import Progress, Stages

FIRST_SEED = 10**9
"""Training's episodes have seeds from here on, far from those that score a model."""
_FIRST_FIT, _REFIT = 600, 300
"""Steps of the autoencoder's training."""
_SETTLING = 0.4
"""For this last share of the rounds the encoder stays as it is, so that the policy can settle."""
_STEPS_KEPT, _NUMBERS_KEPT = 50_000, 50_000_000
"""Beyond so many steps, or numbers observed, the oldest episodes are forgotten."""


@dataclass(frozen=True)
class Recipe:
    rounds: int = 15
    rollouts: int = 10
    """In each round."""
    latent: int = 0
    """The size of the autoencoder's state. With 0 the policy takes the observations raw."""
    seed: int = 0
    discount: float = 0.95
    kl_bound: float = 0.2
    centres: int = 200
    """Of the kernel features."""
    anneal: bool = True
    """Shorten the steps of the last rounds evenly. A step's KL divergence goes with its square."""


def checkpoint_of(out: Path) -> Path:
    return out.with_suffix(".checkpoint")


def learn(
    env: Env, out: Path, recipe: Recipe, progress: Progress = lambda *_: None
) -> dict[str, Any]:
    """Write the model and its curves, and return what the model says of its training.

    An interrupted training resumes from its checkpoint, and ends as if it had never stopped.
    """
    options = {"environment": name_of(env), "sizes": list(sizes_of(env)), **asdict(recipe)}
    declaration = getattr(env.unwrapped, "declaration", None)
    declared = {"declaration": declaration.text} if declaration else {}
    claim(out)
    stages = Stages(Checkpoint(checkpoint_of(out), options | declared), out, progress)
    with threadpool_limits(1), torch.random.fork_rng():  # The matrices are too small to share.
        learner = Learner(env, recipe)
        training = options | stages.train("policy", learner, recipe.rounds, "curves")
    assert learner.policy
    export(learner.encoder, learner.policy, env, {**declared, "training": training}, out)
    checkpoint_of(out).unlink()
    return training


class Learner:
    def __init__(self, env: Env, recipe: Recipe) -> None:
        self._env, self._recipe = env, recipe
        observation, self._action = sizes_of(env)
        self._episodes: list[Episode] = []
        self._alike = len(env.observation_space.shape or ()) > 1
        self._autoencoder: Autoencoder | None = None
        if recipe.latent:
            torch.manual_seed(recipe.seed)
            sizes = observation, self._action, recipe.latent
            self._autoencoder = Autoencoder(*sizes, alike=self._alike)
        self.encoder = Encoder()
        self.policy: Policy | None = None

    def rounds(self, done: int) -> Iterator[dict[str, float]]:
        for number in range(done, self._recipe.rounds):
            rng = np.random.default_rng([self._recipe.seed, number])
            torch.manual_seed(rng.integers(FIRST_SEED))
            fresh = [self._explore(rng) for _ in range(self._recipe.rollouts)]
            self._remember(fresh)
            scores = {
                "rollouts": float((number + 1) * len(fresh)),
                "return": float(np.mean([each.rewards.sum() for each in fresh])),
            }
            if any(each.success is not None for each in self._episodes):
                scores["success"] = float(np.mean([bool(each.success) for each in fresh]))
            left = (self._recipe.rounds - number) / (_SETTLING * self._recipe.rounds)
            stride = min(left, 1) if self._recipe.anneal else 1
            yield scores | self._improve(rng, refit=left > 1, stride=stride)

    def state_dict(self) -> dict[str, Any]:
        assert self.policy
        state = {"episodes": list(map(vars, self._episodes)), "policy": asdict(self.policy)}
        weights = self._autoencoder.state_dict() if self._autoencoder else {}
        return {"weights": weights, **tree_map_only(np.ndarray, torch.from_numpy, state)}

    def load_state_dict(self, state: Mapping[str, Any]) -> None:
        arrays = tree_map_only(torch.Tensor, torch.Tensor.numpy, dict(state))
        self._episodes = [Episode(**each) for each in arrays["episodes"]]
        policy = arrays["policy"]
        self.policy = Policy(**policy | {"features": Features(**policy["features"])})
        if self._autoencoder:
            self._autoencoder.load_state_dict(state["weights"])
            self.encoder = self._autoencoder.encoder()

    def _remember(self, fresh: list[Episode]) -> None:
        self._episodes += fresh
        most = min(_STEPS_KEPT, _NUMBERS_KEPT // fresh[0].observations.shape[1])
        steps = np.cumsum([len(each.rewards) for each in reversed(self._episodes)])
        del self._episodes[: -max(1, int(np.sum(steps <= most)))]

    def _means(self, observations: Array) -> Array:
        if self.policy is None:
            return np.zeros((len(observations), self._action))
        return self.policy.mean(self.encoder(observations))

    def _spread(self) -> Array:
        return self.policy.spread if self.policy else np.full(self._action, FIRST_SPREAD)

    def _explore(self, rng: np.random.Generator) -> Episode:
        def act(observation: Array) -> Array:
            return rng.normal(self._means(observation[None])[0], self._spread())

        return play(self._env, act, int(rng.integers(FIRST_SEED, 2 * FIRST_SEED)))

    def _improve(self, rng: np.random.Generator, *, refit: bool, stride: float) -> dict[str, float]:
        recipe = self._recipe
        observations, actions, rewards, following = steps_of(self._episodes)
        means = self._means(observations)  # This carries the policy over to the next encoder.
        if self._autoencoder and refit:
            self._autoencoder.fit(self._episodes, _REFIT if self.policy else _FIRST_FIT)
            self.encoder = self._autoencoder.encoder()
        states, going_on = self.encoder(observations), np.ones(len(rewards))
        ends = np.cumsum([len(each.rewards) for each in self._episodes]) - 1
        going_on[ends] = [not each.terminated for each in self._episodes]
        # Scaling each dimension alone would magnify the latent ones that hold only noise.
        scale = states.std(axis=0)
        if self._autoencoder or self._alike:
            scale[:] = scale.max()
        self.policy, divergence = improve(
            Transitions(states, actions, rewards, self.encoder(following), going_on),
            Features.covering(states, np.where(scale > 0, scale, 1), recipe.centres, rng),
            means,
            self._spread(),
            discount=recipe.discount,
            bound=recipe.kl_bound * stride**2,
            rng=rng,
        )
        scores = {"kl": divergence, "spread": float(self.policy.spread.mean())}
        if self._autoencoder:
            scores["unexplained"] = self._autoencoder.unexplained.item()
        return scores
