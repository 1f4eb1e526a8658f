import numpy as np
import pytest

from tactree import Failure
from tactree.skills.guiding import hand_guide
from tactree.testing import SimBench

LED = """
devices: {arm: {type: panda}, gripper: {type: franka_hand}, wrist: {type: force_torque}}
faults: [{shove: arm, force: 12 N, direction: +y, at: 1 s, duration: 1 s}]
"""


def lead(robot, start, end):
    robot.add_force(lambda pose: [0, 6 * (start < robot.time < end), 0])


def test_the_arm_stays_where_it_was_led_until_the_operator_confirms(robot):
    start = robot.arm.state.pose
    lead(robot, 0.6, 1.0)
    robot.answer("ok", delay=1.5)
    pose = robot.run(hand_guide)
    assert robot.time == pytest.approx(2.0)
    assert pose.y - start.y > 0.02
    assert [pose.x, pose.z] == pytest.approx([start.x, start.z], abs=1e-4)
    assert pose.distance_to(robot.arm.state.pose) < 1e-9


def test_rest_counts_only_once_the_arm_has_been_led(robot):
    lead(robot, 2.0, 2.4)
    robot.run(hand_guide, rest=0.5)
    assert robot.time == pytest.approx(2.9, abs=0.03)


def test_with_nobody_to_confirm_it_fails(robot):
    with pytest.raises(Failure, match="no_operator"):
        robot.run(hand_guide)


def test_an_arm_that_sags_is_never_let_go(robot):
    start = robot.arm.state.pose
    robot.add_force(lambda pose: [0, 0, -8])
    robot.answer("ok", delay=5)
    with pytest.raises(Failure, match="sagging"):
        robot.run(hand_guide)
    assert start.z - robot.arm.state.pose.z < 0.005


def test_a_halted_arm_no_longer_gives_way(robot):
    lead(robot, 0.6, 9)
    robot.answer("ok", delay=5)
    guiding = robot.start(hand_guide)
    guiding.step(80)
    guiding.halt()
    halted = robot.arm.state.pose
    robot.step(100)
    assert robot.arm.state.pose.distance_to(halted) < 0.005
    assert robot.backend.operator.dialogue[-1].kind == "withdrawn"


@pytest.fixture
def led(tmp_path):
    (tmp_path / "cell.yaml").write_text(LED)
    with SimBench(tmp_path / "cell.yaml") as bench:
        yield bench


def test_in_mujoco_it_follows_a_push_and_ends_at_rest(led):
    start = led.arm.state.pose.position
    result = led.run_tree("do: [hand_guide: {rest: 1 s, as: pose}, wait: 0.5 s]")
    taught = np.array(result.variables["pose"]["position"])
    assert result.status == "success" and 3.4 < result.seconds < 4.5
    assert (taught - start)[1] > 0.05 and abs(taught - start)[2] < 0.01
    assert led.arm.state.pose.position == pytest.approx(taught, abs=1e-3)


def test_in_mujoco_a_halt_stops_it_under_the_same_push(led):
    tree = "do: [optional: [timeout: {after: 1.4 s, do: [hand_guide: {rest: 1 s}]}], wait: 1 s]"
    with led.start_tree(tree) as run:
        places = [led.arm.state.pose.y for _ in iter(run.step, False)]
    assert places[140] - places[100] > 0.02
    assert max(places[140:]) - places[140] < 0.01
