"""`detect_slip` and `regrasp`, on the fake robot and in MuJoCo."""

from math import pi, radians

import mujoco
import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Arm, Failure, Pose, skill
from tactree.skills.grasping import close_gripper, open_gripper, pick
from tactree.skills.motion import move_by
from tactree.skills.regrasping import regrasp
from tactree.skills.setting_down import Landing
from tactree.skills.slip_watch import detect_slip
from tactree.testing.sim_bench import SimBench
from tests.conditions import BY_FEEL

SPOT = Pose([0.45, 0, 0])
KNOCK = "{shove: peg, force: 62 N, direction: x, duration: 10 ms, when: place, at: 0.3 s}"


def alarms(result):
    events = result.to_json()["events"]
    return [e["time"] for e in events if (e["node"], e["event"]) == ("detect_slip", "failure")]


@pytest.fixture
def part(robot):
    part = robot.add_part(width=0.02)
    robot.run(close_gripper, reach=0.035)
    return part


def test_a_part_that_falls_out_has_slipped(robot, part):
    watcher = robot.start(detect_slip)
    robot.step(50)
    part.present = False
    with pytest.raises(Failure, match="slipped"):
        watcher.finish()


def test_a_part_that_was_lost_before_the_watch_has_slipped(robot, part):
    part.present = False
    robot.step(50)
    with pytest.raises(Failure, match="left the fingers"):
        robot.run(detect_slip)


def test_taking_and_letting_go_are_no_slip(robot):
    robot.add_part(width=0.02)
    watcher = robot.start(detect_slip)
    robot.run(close_gripper)
    robot.run(open_gripper)
    robot.step(30)
    assert watcher.running


def test_fingers_that_are_prised_apart_tell_of_slip(robot, part):
    watcher = robot.start(detect_slip)
    robot.step()
    robot.script_gripper({"width": 0.025})
    with pytest.raises(Failure, match=r"\+5.0 mm"):
        watcher.finish()


@pytest.mark.parametrize(("friction", "slips"), [(0.7, False), (0.3, True)])
def test_a_blow_counts_if_friction_cannot_bear_it(robot, part, friction, slips):
    watcher = robot.start(detect_slip, friction=friction)
    robot.step(5)
    robot.script_wrench(lambda time: [0, 0, -28])  # Two pads at 40 N bear 56 N, or 24 N.
    robot.step(2)
    assert watcher.status == ("failure" if slips else "running")


def test_a_heavy_part_raises_no_alarm_on_a_quick_way(tmp_path):
    (cell := tmp_path / "heavy.yaml").write_text(
        "extends: peg_in_hole\nobjects: {peg: {mass: 1.8 kg}}"
    )
    with SimBench(cell, 5000) as robot:
        robot.run(pick, at=robot.frames["peg"])
        watcher = robot.start(detect_slip)
        for offset in ([0, 0, 0.3], [-0.15, 0.3, 0], [0.15, -0.3, -0.25]):
            robot.run(move_by, offset=offset, speed=0.5)
        assert watcher.running


@pytest.mark.parametrize("grip", ["40 N", "50 N"])
def test_insertion_raises_no_alarm(grip):
    task = tactree.load("assemble", settings=BY_FEEL | {"grip": grip})
    results = [task.run(seed) for seed in (1, 4, 25)]  # These touch down hardest.
    assert all(result.goal_met and not alarms(result) for result in results)


def test_pads_warn_before_a_growing_load_slides_the_part(tmp_path):
    (cell := tmp_path / "loaded.yaml").write_text("""
extends: slippery_object
faults: [{heavier: part, by: 2 kg, over: 4 s, lifted: part, at: 2 s}]
""")
    (tree := tmp_path / "tree.yaml").write_text("""
do:
  - pick: {at: $frames.stand, height: 40 mm, force: 6 N}
  - monitor: {watch: [detect_slip], do: [wait: {for: 8 s}]}
""")
    settings = {"cell.shape": "box", "cell.mass": "0.1 kg", "cell.friction": "0.6"}
    run = tactree.load(tree, cell, settings=settings).start(5000)
    grip = run.robot.world.grip("part")
    result = run.finish()
    assert result.reason == "slipped" and grip.slide < 0.001
    assert grip.least > 0.6 * grip.force


def test_regrasp_moves_the_grip_to_the_centre_of_mass(robot):
    weight, centre = 8.0, SPOT.x + 0.03
    robot.add_wall(z=0.035)
    robot.add_part(width=0.02)
    robot.add_force(
        lambda pose: (
            np.array([0, 0, -weight, 0, weight * (centre - pose.x), 0])
            * (robot.gripper.state.holding and pose.z > 0.036)
        )
    )
    robot.run(pick, at=SPOT)
    assert robot.run(regrasp) == approx(0.03, abs=0.004)
    assert robot.arm.state.pose.x == approx(centre, abs=0.004)
    assert (robot.arm.state.pose @ robot.gripper.part).x == approx(SPOT.x, abs=0.004)


def test_regrasp_never_lets_go_in_the_air(robot, part):
    with pytest.raises(Failure, match="no_contact"):
        robot.run(regrasp, at=SPOT.shifted([0, 0, 0.1]))
    assert robot.gripper.state.holding and robot.gripper.target.action == "grasp"


def test_regrasp_never_lets_go_on_something_that_is_in_the_way(robot, part):
    robot.add_wall(z=0.07)
    with pytest.raises(Failure, match="above its place"):
        robot.run(regrasp, at=SPOT)
    assert robot.gripper.state.holding


def test_regrasp_does_not_guess_where_a_part_can_stand(robot, part):
    start = robot.arm.state.pose
    with pytest.raises(Failure, match="unknown_part"):
        robot.run(regrasp)
    assert robot.gripper.state.holding and robot.arm.state.pose.distance_to(start) < 1e-6


def move_peg(robot, pose):
    world = robot.backend.world
    world.data.joint(world.model.body("peg").jntadr[0]).qpos[:] = [*pose.position, *pose.quaternion]
    mujoco.mj_forward(world.model, world.data)


@pytest.mark.parametrize("degrees", [35, -10])
def test_regrasp_stands_a_leaning_peg_up_and_knows_where_it_holds_it(degrees):
    with SimBench("peg_in_hole", 5000, settings={"cameras": "false"}) as robot:
        robot.run(pick, at=robot.frames["peg"])
        tool = robot.true_pose("arm")
        turn = radians(degrees) * tool.axis("y")
        move_peg(robot, robot.true_pose("peg").rotated(turn, about=tool.position))
        robot.run(regrasp)
        believed, true = robot.arm.state.pose @ robot.gripper.part, robot.true_pose("peg")
        assert believed.distance_to(true) < 0.003 and believed.angle_to(true) < pi / 90


def test_regrasp_finds_a_part_that_stayed_behind():
    with SimBench("peg_in_hole", 5000, settings={"cameras": "false"}) as robot:
        stood = robot.true_pose("peg")
        robot.run(pick, at=robot.frames["peg"])
        move_peg(robot, stood)
        robot.run(regrasp)
        assert robot.true_pose("peg").z == approx(stood.z + 0.05, abs=0.002)


def test_assemble_recovers_from_knocks_that_it_fails_on_unwatched(tmp_path):
    """So hard a knock now and then throws the peg out, and rounding decides when."""
    (cell := tmp_path / "knocked.yaml").write_text(f"extends: peg_in_hole\nfaults: [{KNOCK}]")
    watched, unwatched = (
        tactree.load("assemble", cell, settings=BY_FEEL, mocks=mocks).evaluate(5, jobs=1)
        for mocks in (None, {"detect_slip": "success"})
    )
    assert watched.successes >= unwatched.successes + 2


def test_the_bar_arrives_only_with_regrasping():
    assert tactree.load("carry_bar").run(5000).goal_met
    assert not tactree.load("carry_bar", mocks={"detect_slip": "success"}).run(5000).goal_met


def test_fingers_that_are_too_low_to_come_down_any_further_fail_and_do_not_abort(robot):
    @skill
    async def land(arm: Arm) -> None:
        await Landing(arm, Pose(arm.state.position), arm.state.pose).touch()

    with pytest.raises(Failure, match="no_contact"):
        robot.run(land)
