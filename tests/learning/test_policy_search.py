"""Non-parametric REPS, against closed forms, and `learn policy` as a user meets it."""

import json
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from gymnasium.spaces import Box
from scipy.optimize import minimize_scalar
from scipy.special import logsumexp

from tactree.cli import main
from tactree.core.errors import InputError
from tactree.learning.policy import dual, training
from tactree.learning.policy.embedding import Embedding
from tactree.learning.policy.export import export
from tactree.learning.policy.kernels import Features
from tactree.learning.policy.rollouts import play
from tactree.learning.policy.training import Learner, Recipe, learn
from tactree.learning.tasks.pendulum import Pendulum
from tactree.perception.models import load_model

QUICK = {"rounds": 3, "rollouts": 8, "centres": 20}


class Slider(gymnasium.Env):
    """To be pushed to 0. Its units are far from 1, and the action that rests is 20."""

    action_space = Box(10, 30, (1,))
    observation_space = Box(-np.inf, np.inf, (2,))

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.x, self.steps = self.np_random.uniform(-1, 1), 0
        return self.observe(), {}

    def step(self, action):
        self.x += 0.03 * (action[0] - 20)
        self.steps += 1
        info = {"is_success": abs(self.x) < 0.15}
        return self.observe(), -1e4 * self.x**2, False, self.steps == 12, info

    def observe(self):
        return np.array([5 + 1e-3 * self.x, 7.0])


class Taxels(Slider):
    observation_space = Box(-np.inf, np.inf, (3, 10))

    def observe(self):
        bump = np.exp(-((np.linspace(-2, 2, 10) - self.x) ** 2))
        return self.np_random.normal(100 * bump, 2, (3, 10))


class Cliff(Slider):
    """Every step earns the same, so only the fall can teach anything."""

    def step(self, action):
        over = super().step(action)[3]
        self.x += 0.15
        return self.observe(), 1.0, self.x > 1.2, over, {}


@pytest.fixture(autouse=True)
def quickly_in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(training, "_FIRST_FIT", 150)
    monkeypatch.setattr(training, "_REFIT", 20)


def acting(path):
    model = load_model(Path(path), "policy")
    return lambda observation: (model.run("action", observation=observation[None])[0] - 20) / 10


def test_the_weights_minimise_the_dual_and_reach_the_bound():
    errors = np.random.default_rng(0).normal(size=(50, 8)) * 30

    def value(eta):
        return eta * (0.3 + np.mean(logsumexp(errors / eta, axis=1, b=1 / 8)))

    best = np.exp(errors / minimize_scalar(value, bounds=(1, 1000)).x)
    weights = dual.weigh(errors, 0.3)
    np.testing.assert_allclose(weights, best / best.mean(axis=1, keepdims=True), rtol=1e-4)
    assert np.mean(weights * np.log(weights)) == pytest.approx(0.3, abs=1e-5)


def test_equal_errors_leave_the_policy_alone():
    np.testing.assert_allclose(dual.weigh(np.full((3, 4), 7.0), 0.3), 1)


def test_the_bellman_errors_are_those_of_a_linear_quadratic_system():
    """With s' = s / 2 + a, r = −s² and a = 0, V = −s² / (1 − γ / 4)."""
    rng = np.random.default_rng(0)
    states, actions = rng.uniform(-1, 1, (2000, 1)), rng.uniform(-0.4, 0.4, (2000, 1))
    features = Features.covering(states, np.ones(1), 20, rng)
    following = features(states / 2 + actions)
    model = Embedding.fit(features(states), actions, -(states[:, 0] ** 2), following)
    value = model.value(features(states), np.zeros((2000, 1, 1)), 0.8)
    errors = model.errors(features(np.array([[0.6]])), np.array([[[-0.3], [0.3]]]), value, 0.8)
    np.testing.assert_allclose(errors[0], [0.09, -0.27], atol=0.03)


@pytest.mark.parametrize(("env", "latent"), [(Slider, 0), (Taxels, 2)])
def test_the_stored_policy_solves_a_task_in_any_units(env, latent):
    learn(env(), Path("m.onnx"), Recipe(latent=latent, **QUICK))
    assert all(play(env(), acting("m.onnx"), seed).success for seed in range(20))


def test_an_early_end_forfeits_the_rewards_to_come():
    learn(Cliff(), Path("m.onnx"), Recipe(**QUICK))
    assert play(Cliff(), lambda _: np.zeros(1), 0).terminated
    assert not any(play(Cliff(), acting("m.onnx"), seed).terminated for seed in range(20))


@pytest.mark.parametrize(("anneal", "last"), [(True, 0.05), (False, 0.2)])
def test_annealing_halves_the_last_of_five_steps(anneal, last):
    rounds = Learner(Slider(), Recipe(rounds=5, rollouts=4, centres=20, anneal=anneal)).rounds(0)
    assert [each["kl"] for each in rounds] == pytest.approx([0.2] * 4 + [last], rel=1e-3)


def test_the_file_computes_what_the_learner_does():
    learner = Learner(Taxels(), Recipe(latent=2, **QUICK))
    next(learner.rounds(0))
    export(learner.encoder, learner.policy, Taxels(), {}, Path("m.onnx"))
    seen = play(Taxels(), lambda _: np.ones(1), 0).observations
    stored = load_model(Path("m.onnx"), "policy").run("action", observation=seen)
    expected = 20 + 10 * learner.policy.mean(learner.encoder(seen)).clip(-1, 1)
    np.testing.assert_allclose(stored, expected, atol=1e-3)


def test_a_resumed_training_ends_as_an_unbroken_one():
    def interrupt(stage, done, total, scores):
        if done == 2:
            raise KeyboardInterrupt

    recipe = Recipe(latent=1, **QUICK)
    whole = learn(Taxels(), Path("whole.onnx"), recipe)
    with pytest.raises(KeyboardInterrupt):
        learn(Taxels(), Path("m.onnx"), recipe, interrupt)
    with pytest.raises(InputError, match="began with latent 1, not 0"):
        learn(Taxels(), Path("m.onnx"), Recipe(**QUICK))
    assert learn(Taxels(), Path("m.onnx"), recipe)["scores"] == whole["scores"]
    assert not Path("m.checkpoint").exists()


def test_rewards_that_are_not_finite_are_refused():
    env = gymnasium.wrappers.TransformReward(Slider(), lambda _: np.nan)
    with pytest.raises(InputError, match="NaN or infinite"):
        learn(env, Path("m.onnx"), Recipe(**QUICK))


def test_full_torque_alone_cannot_lift_the_pendulum():
    heights = play(Pendulum(), lambda _: np.ones(1), 0).observations[:, 1]
    assert heights.max() < 0


def test_a_user_trains_and_scores_and_overwrites_nothing(capsys):
    command = ["learn", "policy", "pendulum", "--out", "m.onnx", "--rounds", "1", "--centres", "20"]
    assert main(command) == 0
    assert Path("m.curves.csv").read_text().startswith("round,rollouts,return,success,kl")
    stored = Path("m.onnx").read_bytes()
    assert main([*command, "--seed", "1"]) != 0
    assert Path("m.onnx").read_bytes() == stored
    capsys.readouterr()
    assert main(["score", "m.onnx", "pendulum", "--trials", "3", "--json"]) == 0
    scores = json.loads(capsys.readouterr().out)
    assert scores["return"] > scores["baseline"]["return"]
    assert scores["baseline"]["successes"] == 0
    assert main(["score", "m.onnx", "pendulum_pictures"]) != 0
    assert "needs 512 to 1" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("CartPole-v1", "actions must be a bounded Box"),
        ("FrozenLake-v1", "observations must be a Box"),
        ("missing.py:Env", "cannot make this environment"),
        ("my_tree.yaml", "through TreeEnv"),
        ("pathlib:Path", "make it a gymnasium.Env"),
    ],
)
def test_an_unfit_environment_is_refused(name, message, capsys):
    assert main(["learn", "policy", name, "--out", "m.onnx"]) != 0
    assert message in capsys.readouterr().err
    assert not list(Path().iterdir())
