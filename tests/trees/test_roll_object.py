"""The shipped roll, and the two parts of a declaration that let one policy suit any grip."""

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Failure
from tactree.learning.tasks.rolling import DECLARATION, RollObject
from tactree.perception.policy.model import load_policy
from tactree.skills.fingers import close_fingers
from tactree.skills.policies import run_policy
from tactree.skills.rolling import check_roll, feel_hold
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


@pytest.mark.parametrize(("action", "reason"), [((1, -0.5), "slipped"), ((0, 1), "crushed")])
def test_a_policy_that_grips_too_lightly_or_too_hard_is_stopped_in_time(action, reason):
    with RollObject() as env:
        info = env.reset(options={"trial": 1})[1]
        while not info:
            *_, terminated, _, info = env.step(np.array(action))
    assert (info["reason"], terminated) == (reason, True)
    assert info["metrics"]["part.crush_ratio"] < 3
    assert info["metrics"]["part.slip"] < 0.003


def test_a_step_earns_its_progress_in_every_episode():
    with RollObject() as env:
        for towards in 1, -1:
            env.reset(options={"trial": 1})
            assert towards * env.step(np.array((towards, 0)))[1] == approx(1, abs=0.7)


def test_the_tree_returns_the_roll_that_the_judge_sees_and_fails_off_its_goal():
    for width in "32 mm", "52 mm":
        result = tactree.load("roll_object", settings={"cell.width": width}).run(seed=1)
        off = abs(result.returned - np.radians(40))
        assert off == approx(result.metrics["part.roll_error"], abs=np.radians(1))
    result = tactree.load("roll_object", settings={"angle": "48 deg"}).run(seed=1)
    assert (result.reason, result.goal_met) == ("off_goal", True)


def test_a_roll_that_falls_short_fails_the_tree_but_only_truncates_the_episode():
    with RollObject() as env:
        info = env.reset(options={"trial": 1})[1]
        while not info:
            *_, terminated, truncated, info = env.step(np.array((0.1, 0.05)))
    assert (info["reason"], terminated, truncated) == ("off_goal", False, True)
    assert info["metrics"]["part.roll_error"] > np.radians(15)


def test_a_part_whose_weight_has_left_the_pads_has_slipped():
    grasp = Grasp()
    with pytest.raises(Failure, match="not_holding"):
        grasp.bench.run(feel_hold)
    grasp.shear[:] = 1.0
    grasp.bench.run(close_fingers, force=3.0)
    ports = {"since": grasp.bench.run(feel_hold), "by": 0.0, "within": 0.05}
    assert grasp.bench.run(check_roll, **ports) == approx(0, abs=0.01)
    grasp.shear[:] = 0.5
    grasp.bench.step(2)
    with pytest.raises(Failure, match=r"slipped.*1\.5 N of the part's 3\.0 N"):
        grasp.bench.run(check_roll, **ports)
