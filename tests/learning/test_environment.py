import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import tactree
from tactree import InputError
from tactree.learning.environment import TreeEnv
from tactree.learning.tasks.platform import DECLARATION, LevelPlatform
from tactree.perception.policy.model import load_policy


def episode(env, act, trial=0):
    observation, _ = env.reset(options={"trial": trial})
    rewards = []
    while True:
        observation, reward, terminated, truncated, info = env.step(act(observation))
        rewards.append(reward)
        if terminated or truncated:
            return rewards, terminated, info


def test_an_episode_is_exactly_the_run_of_the_same_model():
    task = tactree.load("level_platform")
    network, declaration = load_policy(task.tree.inputs["model"])
    rewards, terminated, info = episode(LevelPlatform(), network.act)
    assert declaration.text == DECLARATION
    assert info["metrics"] == task.run(seed=0).metrics
    assert (len(rewards), terminated, info["is_success"]) == (20, False, True)
    assert rewards[0] < 0.75 < rewards[-1]


def test_the_platform_does_not_level_itself_and_the_judge_says_so():
    rewards, _, info = episode(TreeEnv("level_platform", DECLARATION), lambda _: np.zeros(2))
    assert info["metrics"]["platform/top.angle"] > np.radians(5)
    assert not info["is_success"]
    assert not any(rewards)


def test_a_failure_of_the_skill_terminates_the_episode():
    rewards, terminated, info = episode(LevelPlatform(), lambda _: np.full(2, np.nan))
    assert (len(rewards), terminated, info["reason"]) == (1, True, "bad_action")


@pytest.mark.filterwarnings("ignore:.*infinity")
def test_gymnasium_accepts_it():
    env = LevelPlatform()
    assert env.observation_space.shape == (19 * 12,)
    check_env(env, skip_render_check=True)


@pytest.mark.parametrize(
    ("tree", "cell", "message"),
    [
        ("pinch", None, "never calls run_policy"),
        ("level_platform", "peg_in_hole", "needs a device of the kind Hand"),
    ],
)
def test_a_tree_that_cannot_train_is_refused(tree, cell, message):
    with pytest.raises(InputError, match=message):
        TreeEnv(tree, DECLARATION, cell=cell)


def test_the_model_need_not_exist_yet(tmp_path):
    (tree := tmp_path / "tree.yaml").write_text("do: [run_policy: {model: a.onnx, duration: 1 s}]")
    assert TreeEnv(tree, DECLARATION, cell="platform").reset(seed=0)[0].shape == (228,)
