"""turn, grip_in_place and torque_below, on the fake robot and in MuJoCo."""

from math import degrees, pi, radians
from pathlib import Path

import pytest
from pytest import approx

from tactree import Failure, InputError, Pose
from tactree.skills.contact import torque_below
from tactree.skills.giving_way import grip_in_place
from tactree.skills.grasping import open_gripper
from tactree.skills.motion import move_to
from tactree.skills.turning import turn
from tactree.testing import SimBench

KNOB = """<mujoco><worldbody><body>
<joint name="shaft" range="-30 30" armature="0.0002" damping="0.005" frictionloss="0.1"
       solreflimit="0.004 1" solimplimit="0.999 0.9999 0.0001"/>
<geom %s mass="0.02"/>
</body></worldbody></mujoco>"""
CELL = """
devices: {arm: {type: panda}, gripper: {type: franka_hand}, wrist: {type: force_torque}}
objects: {knob: {mjcf: knob.xml, at: {position: [401 mm, 1 mm, 300 mm]}}}
goal: {mechanism: {joint: knob/shaft, ends_at: max, side_load: 5 N}}
"""
FLAT, ROUND = 'type="box" size="0.012 0.005 0.012"', 'type="cylinder" size="0.005 0.012"'
SHAFT = Pose((0.4, 0, 0.3))


def hold_key(robot, offset=(0, 0, 0), rpy=(0, 0, 0), **key):
    """Returns the key, and the frame in which a tree believes it to be."""
    believed = Pose(robot.arm.state.position + offset)
    key = robot.add_key(about=believed @ Pose(key.pop("error", (0, 0, 0)), rpy=rpy), **key)
    robot.run(open_gripper, width=0.006)
    robot.run(grip_in_place)
    return key, believed


def hold_knob(folder, shape, force=60):
    (folder / "knob.xml").write_text(KNOB % shape)
    (folder / "cell.yaml").write_text(CELL)
    robot = SimBench(folder / "cell.yaml")
    robot.run(open_gripper, width=0.015)
    robot.run(move_to, pose=SHAFT @ Pose(rpy=(pi, 0, 0)))
    assert robot.run(grip_in_place, force=force) == approx(0.01, abs=3e-4)
    return robot


@pytest.mark.parametrize("lever", [0, 0.04])
def test_turns_by_an_angle_about_an_axis_that_is_not_quite_known(robot, lever):
    key, about = hold_key(robot, (lever, 0, 0), rpy=(0.03, 0, 0), error=(0.002, 0.001, 0))
    assert degrees(robot.run(turn, by="-12 deg", about=about)) == approx(-12, abs=0.2)
    assert degrees(key.angle) == approx(-12, abs=0.5) and key.side_load < 1


def test_finds_the_stop(robot):
    key, about = hold_key(robot, stops=(0, 0.3))
    assert robot.run(turn, by=1, about=about, until_stop=True) == approx(0.3, abs=0.01)
    assert key.angle == 0.3


@pytest.mark.parametrize(
    ("key", "ports", "reason"),
    [
        ({"stops": (0, 0.2)}, {}, "blocked"),
        ({"stops": (0, 0.2)}, {"until_stop": True, "at_least": 0.3}, "blocked"),
        ({}, {"until_stop": True}, "no_stop"),
        ({"stops": (0, 0.25), "slips_at": 0.3}, {"until_stop": True}, "slipped"),
        ({"stops": (0, 0.25), "slips_at": 0.3}, {}, "slipped"),
        ({"error": (0.03, 0, 0)}, {}, "off_axis"),
    ],
)
def test_says_why_a_turn_did_not_end_as_asked(robot, key, ports, reason):
    _, about = hold_key(robot, **key)
    with pytest.raises(Failure, match=f"^{reason}"):
        robot.run(turn, by=0.5, about=about, speed=0.5, **ports)


def test_an_angle_beyond_the_wrist_fails_before_anything_moves(robot):
    with pytest.raises(Failure, match="joint_limit"):
        robot.run(turn, by="350 deg")
    assert robot.time <= 0.01


def test_the_wrists_limit_is_no_stop(robot):
    with pytest.raises(Failure, match="joint_limit"):
        robot.run(turn, by="350 deg", until_stop=True, speed=1)
    assert robot.arm.state.joints[6] == approx(robot.arm.model.span[1, 6], abs=radians(8))


def test_torque_below_goes_by_its_axis_and_point(robot):
    robot.script_wrench(lambda time: (10, 0, 0, 0, 0.2, 0))
    beside = robot.arm.state.pose.shifted((0, 0.1, 0))
    assert robot.run(torque_below, limit=0.21) and not robot.run(torque_below, limit=0.19)
    assert robot.run(torque_below, limit=0.01, axis="z")
    assert not robot.run(torque_below, limit=0.99, axis="z", about=beside)
    assert robot.run(torque_below, limit=1.01, axis="z", about=beside)


@pytest.mark.parametrize("tree", ["do: [%s]", "do: [monitor: {watch: [%s], do: [succeed]}]"])
def test_torque_below_fails_with_the_torque_that_it_measured(robot, tree):
    robot.script_wrench(lambda time: (0, 0, 0, 0.3, 0, -0.4))
    for ports, torque in ("limit: 0.1 Nm", 0.5), ("limit: 0.1 Nm, axis: z", 0.4):
        message = robot.run_tree(tree % f"torque_below: {{{ports}}}").message
        assert message.endswith(f"; measured {torque} N·m")


def test_a_turn_near_full_stretch_stays_steady(tmp_path):
    example = Path(__file__).parents[2] / "examples/button_and_key/cell.yaml"
    key = Pose((0.76, 0, 0.3))
    (cell := tmp_path / "cell.yaml").write_text(
        f"extends: {example}\nframes: {{key: {{position: [0.76 m, 0 m, 0.3 m]}}}}"
    )
    with SimBench(cell, 2) as robot:
        robot.run(open_gripper, width=0.014)
        for height, speed in (0.03, 0.25), (0, 0.03):
            robot.run(move_to, pose=key @ Pose((0, 0, height), rpy=(pi, 0, 0)), speed=speed)
        robot.run(grip_in_place)
        robot.run(turn, about=key, by=-2, until_stop=True)
        assert robot.peak_force < 8


def test_turns_to_a_stop_in_mujoco(tmp_path):
    robot = hold_knob(tmp_path, FLAT)
    assert degrees(robot.run(turn, by=-0.3, about=SHAFT)) == approx(degrees(-0.3), abs=0.3)
    assert robot.run(torque_below, limit=0.2, axis="z") and not robot.verdict().met
    turned = robot.run(turn, by=2, about=SHAFT, until_stop=True)
    assert degrees(turned - 0.3) == approx(30, abs=1.5) and robot.verdict().met
    assert not robot.run(torque_below, limit=0.2, axis="z")


@pytest.mark.parametrize(("shape", "torque"), [(ROUND, 0.5), (FLAT, 2)], ids=["slid", "prised"])
def test_a_slipping_grip_is_no_stop_in_mujoco(tmp_path, shape, torque):
    with pytest.raises(Failure, match="slipped"):
        hold_knob(tmp_path, shape, 30).run(turn, by=1, about=SHAFT, until_stop=True, torque=torque)


def test_a_stop_that_must_lie_beyond_the_turn_is_refused(robot):
    with pytest.raises(InputError, match=r'from 45°, past the end of the turn; lower .* "by"$'):
        robot.run_tree("do: [turn: {by: -30 deg, until_stop: true, at_least: 45 deg}]")
