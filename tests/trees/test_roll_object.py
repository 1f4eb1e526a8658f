"""The shipped roll, and the two parts of a declaration that let one policy suit any grip."""

import numpy as np
from pytest import approx

import tactree
from tactree.learning.tasks.rolling import DECLARATION, RollObject
from tactree.perception.policy.model import load_policy
from tactree.skills.fingers import close_fingers
from tactree.skills.policies import run_policy
from tactree.trees.sources import LIBRARY
from tests.policies import constant, declared
from tests.skills.test_fingers import Grasp

SQUEEZE = "{type: squeeze, mix: [[1, 1, 1]], step: 0.25, travel: 0.5}"


def test_a_squeeze_is_a_share_of_the_first_press(tmp_path):
    for force in 2.0, 6.0:
        grasp = Grasp()
        grasp.bench.run(close_fingers, force=force)
        before = grasp.fake.pressing.copy()
        grasp.bench.run(run_policy, model=constant(tmp_path, SQUEEZE, [1]), duration=0.3)
        assert grasp.fake.pressing == approx(1.5 * before, rel=0.03)


def test_a_relative_reading_is_a_multiple_of_the_first(tmp_path):
    declaration = f"""
period: 50 ms
observations: [{{of: pads, axes: y, mix: [[1, 1, 1]], relative: true}}]
actions: [{SQUEEZE.replace("travel: 0.5", "travel: 1, absolute: true")}]
"""
    follows_the_load = declared(tmp_path, declaration, [[1]], [-1])
    for load in 0.5, 2.0:
        grasp = Grasp()
        grasp.shear[:] = load
        grasp.bench.run(close_fingers, force=3.0)
        before = grasp.fake.pressing.copy()
        running = grasp.bench.start(run_policy, model=follows_the_load, duration=1.0)
        grasp.bench.step(30)
        grasp.shear[:] = 1.4 * load
        running.finish()
        assert grasp.fake.pressing == approx(1.4 * before, rel=0.03)


def test_the_shipped_policy_rolls_a_small_and_a_large_object_and_replays(tmp_path):
    for width in "32 mm", "52 mm":
        task = tactree.load("roll_object", settings={"cell.width": width, "cell.gain": "0.9"})
        assert task.run(seed=1, out=tmp_path / width).succeeded
    assert tactree.replay(tmp_path / width).same


def test_the_shipped_policy_declares_what_the_environment_does():
    assert load_policy(LIBRARY / "roll_object.onnx")[1].text == DECLARATION


def test_rolling_without_squeezing_drops_the_object_and_then_earns_nothing():
    with RollObject() as env:
        info, rewards = env.reset(options={"trial": 1})[1], []
        while not info:
            _, reward, *_, info = env.step(np.array((1.0, 0.0)))
            rewards.append(reward)
    assert not info["is_success"]
    assert "part.roll_error" not in info["metrics"]
    assert max(rewards) > rewards[0] > rewards[-1] == 0
