"""`play_trajectory` on the fake robot and in MuJoCo."""

from dataclasses import replace
from itertools import pairwise
from math import pi, radians

import numpy as np
import pytest

from tactree import Failure, InputError, Pose
from tactree.hal.arm import CartesianTarget
from tactree.perception.motion_model import Track
from tactree.skills.grasping import close_gripper, open_gripper
from tactree.skills.motion import move_by, move_to
from tactree.skills.playback import play_trajectory
from tests.skills.motions import (
    HOME,
    TIMES,
    ease,
    grip_for,
    line,
    path,
    phase,
    pick_at,
    saved,
    track,
)

BOXES = [
    Pose((x, y, 0.02), rpy=(0, 0, radians(yaw)))
    for x in (0.42, 0.55)
    for y in (-0.16, -0.04)
    for yaw in (-30, 30)
]
BOX = Pose((0.5, -0.1, 0.02), rpy=(0, 0, radians(8)))
LOW = np.array((0.45, 0.0, 0.1))


@pytest.fixture
def picking(tmp_path):
    """Each demonstration closes the fingers at another time."""
    paths = [pick_at(box, closing=0.8 + 0.05 * index) for index, box in enumerate(BOXES)]
    return saved(tmp_path, pick=phase(*paths, boxes=BOXES))


@pytest.fixture
def descent(tmp_path):
    return saved(tmp_path, down=phase(path(track(line(HOME, LOW)))))


def fails(reason, robot, words=None, **ports):
    with pytest.raises(Failure, match=words) as failed:
        robot.run(play_trajectory, **ports)
    assert failed.value.reason == reason


def targets(robot, **ports):
    """Play to the end, and return what the arm was told in each tick."""
    started, told = robot.start(play_trajectory, **ports), []
    while started.running:
        if isinstance(robot.arm.target, CartesianTarget):
            told.append(robot.arm.target)
        started.step()
    started.finish()
    return told


def test_grasps_exactly_where_a_new_turned_box_needs_it(robot, picking):
    robot.add_part(width=0.02)
    started = robot.start(play_trajectory, model=picking, at=BOX)
    started.step_until(lambda: robot.gripper.target.action == "grasp")
    assert robot.arm.target.pose.distance_to(grip_for(BOX)) < 1e-4
    assert robot.arm.target.pose.angle_to(grip_for(BOX)) < 1e-3
    assert robot.gripper.target.force == pytest.approx(35)
    assert started.finish().z == pytest.approx(0.105, abs=0.001)


def test_picks_the_peg_in_mujoco(sim_robot, picking):
    robot = sim_robot("peg_in_hole", settings={"cameras": "false"})
    robot.run(play_trajectory, model=picking, at=Pose((0.47, -0.1, 0.02)), rate=2, speed=0.5)
    assert robot.true_pose("peg").z == pytest.approx(0.07, abs=0.004)


def test_out_of_range_or_out_of_reach_moves_nothing(robot, picking, tmp_path):
    start = robot.arm.state.pose
    fails("out_of_range", robot, "20 mm sideways", model=picking, at=BOX.shifted((0.07, 0, 0)))
    fails("out_of_range", robot, "7° in yaw", model=picking, at=BOX.rotated((0, 0, radians(29))))
    for end, words in (((1.2, 0, 0.2), "cannot follow"), ((0.45, 0, -0.01), "workspace")):
        (folder := tmp_path / words).mkdir()
        near, far = (phase(path(track(line(HOME, each)))) for each in (LOW, end))
        fails("unreachable", robot, words, model=saved(folder, near=near, far=far))
    assert robot.arm.state.pose.distance_to(start) < 1e-9
    assert robot.gripper.target.number == 0


@pytest.mark.parametrize(
    ("ports", "words"), [("phase: pik", 'did you mean "pick"'), ("phase: pick", 'with "at"')]
)
def test_a_wrong_phase_or_a_missing_pose_is_caught_on_loading(robot, picking, ports, words):
    (tree := picking.with_name("tree.yaml")).write_text(
        f"do:\n  - play_trajectory: {{model: motion.npz, {ports}}}"
    )
    with pytest.raises(InputError, match=words):
        robot.run_tree(tree)


@pytest.mark.parametrize("force", [True, False], ids=["with force", "width alone"])
@pytest.mark.parametrize(("width", "words"), [(None, "on nothing"), (0.05, "not the demonstrated")])
def test_a_grasp_of_nothing_or_of_something_else_fails(robot, tmp_path, force, width, words):
    if width:
        robot.add_part(width=width)
    fails("missed_grasp", robot, words, model=saved(tmp_path, a=phase(pick_at(BOX, force=force))))


def test_a_part_that_falls_out_fails(robot, picking):
    part, started = robot.add_part(width=0.02), robot.start(play_trajectory, model=picking, at=BOX)
    started.step_until(lambda: robot.gripper.state.holding and robot.arm.state.pose.z > 0.06)
    part.present = False
    with pytest.raises(Failure, match="left the fingers"):
        started.finish()


def test_the_hand_must_be_full_or_empty_as_demonstrated(robot, tmp_path):
    fingers = {"gripper": 0.02 + 0.03 * ease(1.5, 1.8), "grip_force": 40.0 * (TIMES < 1.5)}
    put = path(track(line(HOME, LOW, ease(0, 1.5))), **fingers)
    model = saved(tmp_path, pick=phase(pick_at(BOX)), put=phase(put))
    fails("not_holding", robot, model=model, phase="put")
    robot.add_part(width=0.02)
    robot.run(close_gripper)
    fails("already_holding", robot, model=model, phase="pick")
    assert robot.gripper.state.holding
    robot.run(open_gripper)
    assert robot.run(play_trajectory, model=model).position == pytest.approx(LOW, abs=0.001)
    assert robot.gripper.state.width == pytest.approx(0.05, abs=0.001)


@pytest.mark.parametrize("soften", [False, True])
@pytest.mark.parametrize("short", [0.0035, 0.05])
def test_an_obstacle_is_never_a_success(robot, tmp_path, short, soften):
    model = saved(tmp_path, down=phase(path(track(line(HOME, LOW)), spread=0.02)))
    robot.add_wall(z=LOW[2] + short)
    fails("blocked", robot, model=model, soften=soften)
    assert robot.peak_force < 30


@pytest.mark.parametrize("above", [0.04, -0.03], ids=["on the path", "on the way in"])
def test_a_rigid_obstacle_is_struck_within_the_force_limit(sim_robot, tmp_path, above):
    robot = sim_robot("peg_in_hole", settings={"cameras": "false"})
    robot.run(open_gripper, width=0)
    touch = robot.true_pose("socket").position + (0, 0.018, 0.0085)
    robot.run(move_to, pose=Pose(touch + (0, 0, 0.04), rpy=(pi, 0, 0)))
    dash = line(touch + (0, 0, above), touch - (0, 0, 0.03), ease(0, 0.5))
    fails("blocked", robot, "met", model=saved(tmp_path, a=phase(path(track(dash)))))
    robot.step(20)
    assert 15 < robot.peak_force < robot.arm.limits.force


def test_the_leader_through_the_demonstrated_spring_presses_as_demonstrated(sim_robot, tmp_path):
    robot = sim_robot("peg_in_hole", settings={"cameras": "false"})
    robot.run(open_gripper, width=0)
    touch = robot.true_pose("socket").position + (0, 0.018, 0.0085)
    above = touch + (0, 0, 0.001)
    leader = line(above, touch - (0, 0, 0.025), ease(0, 1.5))
    tool = np.maximum(leader, touch)
    model = saved(tmp_path, press=phase(path(track(tool), track(leader), stiffness=1000.0)))
    started = robot.start(play_trajectory, model=model)
    started.step_until(
        lambda: getattr(robot.arm.target, "pose", Pose(HOME)).z < leader[-1, 2] + 1e-6
    )
    started.step(30)
    assert robot.arm.state.wrench.force[2] == pytest.approx(25, rel=0.1)
    started.finish()


def test_a_trailing_tool_may_catch_up_but_a_pressing_one_must_find_its_surface(robot, tmp_path):
    tool, leader = track(line(HOME, LOW)), track(line(HOME, LOW - (0, 0, 0.008)))
    trailing = path(tool, leader, stiffness=2000.0, fz=0.1)
    pressing = path(tool, leader, stiffness=2000.0, fz=16 * ease(0, 2))
    model = saved(tmp_path, trailing=phase(trailing), pressing=phase(pressing))
    robot.run(play_trajectory, model=model, phase="trailing")
    fails("blocked", robot, "stopped 8.0 mm", model=model, phase="pressing")


def test_a_hasty_path_is_slowed_to_the_limits_and_entered_smoothly(robot, tmp_path):
    corner = line(HOME, HOME + (0, 0.3, 0), TIMES.clip(0, 0.3) / 0.3)  # 1 m/s from the first row.
    corner[:, 0] += 0.1 * (TIMES - 0.3).clip(0, 0.1) / 0.1
    start = robot.arm.state.position
    model = saved(tmp_path, a=phase(path(track(corner, 2 * ease(0.6, 1)))))
    told = targets(robot, model=model, speed=2)
    points = np.array([start, start, *(target.pose.position for target in told)])
    velocities = np.diff(points, axis=0) / 0.01
    assert 0.4 < np.linalg.norm(velocities, axis=1).max() < robot.arm.limits.speed + 1e-6
    assert np.linalg.norm(velocities[5:] - velocities[:-5], axis=1).max() / 0.05 < 4
    turns = [a.pose.angle_to(b.pose) / 0.01 for a, b in pairwise(told)]
    assert max(turns) < robot.arm.limits.turn_speed * 1.001


@pytest.mark.parametrize("rate", [0.5, 1, 2])
def test_a_gentle_path_takes_its_demonstrated_time_over_the_rate(robot, descent, rate):
    robot.run(move_to, pose=Pose(HOME, rpy=(pi, 0, 0)))
    began = robot.time
    robot.run(play_trajectory, model=descent, rate=rate, speed=0.25)
    assert robot.time - began == pytest.approx(2 / rate, abs=0.15)


def test_softens_only_along_the_axis_that_varied_and_arrives_stiff(robot, tmp_path):
    varied = path(track(line(HOME, LOW)), spread=(0.004, 0, 0, 0, 0, 0))
    told = targets(robot, model=saved(tmp_path, a=phase(varied)), soften=True)
    assert told[-100].stiffness == pytest.approx((1000, 5000, 5000, 60, 60, 60))
    assert told[-1].stiffness[0] == pytest.approx(5000)


def test_a_path_without_orientation_keeps_the_tools(robot, tmp_path):
    before = robot.run(move_by, turn=[0, 0, 0.5])
    model = saved(tmp_path, a=phase(replace(path(track(LOW)), tool=Track(line(HOME, LOW)))))
    assert robot.run(play_trajectory, model=model).angle_to(before) < 0.01


@pytest.mark.parametrize(
    ("aside", "resume", "goes_on"),
    [(0, None, True), (0.05, None, False), (0.05, True, True), (0, False, False)],
)
def test_resumes_after_a_halt(robot, descent, aside, resume, goes_on):
    started = robot.start(play_trajectory, model=descent)
    started.step_until(lambda: robot.arm.state.pose.z < 0.15)
    started.halt()
    robot.run(move_by, offset=[aside, 0, 0])
    ports = {} if resume is None else {"resume": resume}
    heights = [target.pose.z for target in targets(robot, model=descent, **ports)]
    assert (max(heights) < 0.155) == goes_on
    assert heights[-1] == pytest.approx(LOW[2])
    assert max(target.pose.z for target in targets(robot, model=descent)) == pytest.approx(HOME[2])


def test_a_pick_survives_a_halt_at_any_time_and_never_lets_go(robot, picking):
    robot.add_part(width=0.02)
    for _ in range(40):
        started, held = (
            robot.start(play_trajectory, model=picking, at=BOX),
            robot.gripper.state.holding,
        )
        started.step(90)
        assert robot.gripper.state.holding or not held
        if not started.running:
            break
        started.halt()
    assert started.result.distance_to(grip_for(BOX).shifted((0, 0, 0.05))) < 0.001
    assert robot.gripper.state.holding


@pytest.mark.parametrize("felt", [{"fx": 25.0}, {"fz": -25.0}])
def test_a_demonstrated_force_excuses_none_in_another_direction(robot, tmp_path, felt):
    model = saved(tmp_path, down=phase(path(track(line(HOME, LOW)), **felt)))
    robot.add_wall(z=LOW[2] + 0.05)
    fails("blocked", robot, model=model)
    assert robot.peak_force < 30
