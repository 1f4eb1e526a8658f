import math

import mujoco
import numpy as np
import pytest

import tactree
from tactree import Failure, Pose
from tactree.hal.effective_mass import effective_mass
from tactree.skills.contact import guarded_move, press
from tactree.skills.grasping import open_gripper, pick
from tactree.skills.insertion import force_insert
from tactree.skills.inspecting import find_parts
from tactree.skills.motion import move_joints, move_to
from tactree.skills.probing import probe_surface
from tactree.testing import SimBench

DEVICES = "devices: {arm: {type: panda}, gripper: {type: franka_hand}, wrist: {type: force_torque}}"
DOWN = Pose(rpy=(math.pi, 0, 0))
OUTSTRETCHED = DOWN.rotated((0, -math.pi / 2, 0)).shifted((0.92, 0, 0.56))


def bench(folder, underside, width=0.06, limit=35):
    """An arm, and a rigid block that is 60 mm high."""
    at, size = ", ".join(f"{each} m" for each in underside), f"{width} m, {width} m, 60 mm"
    (cell := folder / "cell.yaml").write_text(
        f"{DEVICES}\nlimits: {{force: {limit} N}}\n"
        f"objects: {{block: {{type: box, at: {{position: [{at}]}}, size: [{size}]}}}}"
    )
    return SimBench(cell)


def test_the_effective_mass_is_that_of_mujocos_arm(tmp_path):
    with bench(tmp_path, (2, 0, 0)) as robot:
        model, world = robot.arm.model, robot.backend.world
        inertia, draw = np.zeros((world.model.nv,) * 2), np.random.default_rng(0)
        for along in np.eye(3):
            world.data.qpos[:7] = joints = model.home + draw.uniform(-0.6, 0.6, 7)
            mujoco.mj_forward(world.model, world.data)
            mujoco.mj_fullM(world.model, world.data, inertia)
            jacobian = model.jacobian(joints)
            mobility = jacobian @ np.linalg.solve(inertia[:7, :7], jacobian.T)
            true = np.linalg.norm(np.linalg.inv(mobility)[:3, :3] @ along)
            assert effective_mass(model, joints, along) == pytest.approx(true, rel=0.03)


def touch_outstretched(robot, pose=OUTSTRETCHED):
    robot.run(open_gripper, width=0)
    near = np.array((0, 0.7, 0, -1.2, 0, 3.47, 0.785))
    joints = robot.arm.model.inverse(pose.shifted((-0.1, 0, 0.08)), near)
    robot.run(move_joints, joints=joints, speed=1.5)
    robot.run(move_to, pose=pose)
    robot.run(guarded_move, direction=(1, 0, 0), travel=0.02)


def test_a_guarded_move_near_full_stretch_strikes_within_the_limit(tmp_path):
    with bench(tmp_path, OUTSTRETCHED.position + (0.05, 0, -0.03)) as robot:
        touch_outstretched(robot)
        robot.step(20)
        assert 15 < robot.peak_force < 35


def test_a_soft_spring_that_is_set_into_a_wall_does_not_rebound_from_it(tmp_path):
    near = OUTSTRETCHED.shifted((-0.04, 0, 0))
    with bench(tmp_path, near.position + (0.05, 0, -0.03)) as robot:
        touch_outstretched(robot, near)
        robot.arm.track((start := robot.arm.state.pose) @ Pose((0, 0, 0.025)), stiffness=(200, 20))
        for _ in range(100):
            robot.step()
            assert robot.arm.state.pose.x > start.x - 0.001
        assert robot.peak_force < 35


def test_a_pick_close_to_the_base_lands_on_an_obstacle_within_the_limit(tmp_path):
    with bench(tmp_path, (0.33, -0.2, 0), width=0.12) as robot:
        with pytest.raises(Failure, match="met"):
            robot.run(pick, at=Pose((0.33, -0.2, 0)))
        robot.step(20)
        assert 15 < robot.peak_force < 35


def test_feeling_for_a_rigid_part_loads_it_with_what_the_manual_says(tmp_path):
    with bench(tmp_path, (0.35, 0, 0), limit=70) as robot:
        assert robot.run(find_parts, at=[Pose((0.35, 0, 0))], height=0.06) == (True,)
        assert robot.peak_force < 16


def test_a_press_across_a_gap_strikes_within_the_limit(tmp_path):
    with bench(tmp_path, (0.36, 0, 0)) as robot:
        robot.run(open_gripper, width=0)
        robot.run(move_to, pose=DOWN.shifted((0.36, 0, 0.08)))
        robot.run(press, direction=(0, 0, -1), force=20)
        assert 18 < robot.peak_force < 35


@pytest.mark.parametrize("limit", [5, 10, 20])
def test_a_target_inside_a_block_is_leant_on_steadily_at_a_low_limit(tmp_path, limit):
    with bench(tmp_path, (0.33, 0, 0), limit=limit) as robot:
        robot.run(open_gripper, width=0)
        robot.run(move_to, pose=(start := DOWN.shifted((0.33, 0, 0.08))), speed=0.1)
        loads = []
        for tick in range(250):
            robot.arm.track(start.shifted((0, 0, -0.0002 * tick)))
            robot.step()
            loads.append(robot.arm.state.load)
        assert loads[-50:] == pytest.approx([limit] * 50, abs=1.5)


def test_probing_near_the_base_does_not_bounce_at_a_low_limit(tmp_path):
    with bench(tmp_path, (0.35, 0, 0.04), width=0.1, limit=15) as robot:
        robot.run(open_gripper, width=0)
        corner, opposite = Pose((0.315, -0.035, 0.09)), Pose((0.385, 0.035, 0.13))
        robot.run(probe_surface, corner=corner, opposite=opposite, touches=9)
        assert robot.peak_force < 20


@pytest.mark.parametrize("seed", [0, 1])
def test_a_much_slowed_insertion_still_goes_in_and_is_no_rougher(seed):
    settings = {"cell.cameras": "false", "cell.position_error": "1 mm", "cell.yaw_error": "1.5 deg"}
    result = tactree.load("assemble", settings=settings, speed=0.05).run(seed=seed)
    assert result.succeeded and result.peak_force < 16


def test_a_part_is_seated_on_a_blind_holes_floor_within_a_low_limit(tmp_path):
    (cell := tmp_path / "cell.yaml").write_text("""extends: peg_held
inputs: {position_error: 1 mm, yaw_error: 1 deg}
limits: {force: 20 N}
frames: {hole: {position: [350 mm, 100 mm, 30 mm]}}
objects: {socket: {depth: 12 mm}}
""")
    with SimBench(cell, 3) as robot:
        with pytest.raises(Failure, match=r"drove the part in 1\d\.\d mm of 15"):
            robot.run(force_insert, hole=Pose((0.35, 0.1, 0.03)), depth=0.015)
        assert robot.peak_force < 26


def test_a_jam_under_a_low_torque_limit_names_that_limit(tmp_path):
    (cell := tmp_path / "cell.yaml").write_text("extends: peg_held\nlimits: {torque: 0.5 Nm}")
    result = tactree.load("insert", cell).run()
    assert result.reason == "jammed" and "torque limit" in result.message


def test_a_press_is_slowed_with_the_arm_and_still_comes_to_its_force(robot):
    robot.arm.limits = type(robot.arm.limits)(pace=0.1)
    robot.add_wall(z=robot.arm.state.pose.z - 0.005)
    robot.run(press, direction=(0, 0, -1), force=30, duration=0)
    assert robot.arm.state.wrench.force[2] >= 27 and robot.time > 0.005 / 0.0014


def test_a_move_that_stops_short_names_the_limit_that_it_met(tmp_path):
    with bench(tmp_path, (2, 0, 0)) as robot:
        robot.run(move_to, pose=DOWN.shifted((0.33, 0, 0.08)))
        with pytest.raises(Failure, match=r"could only go .* close to a singularity"):
            robot.run(guarded_move, direction=(0, 0, -1), travel=0.06)


def test_a_press_that_reaches_the_workspaces_end_says_so(robot):
    robot.run(move_to, pose=DOWN.shifted((0.5, 0, 0.005)))
    with pytest.raises(Failure, match="workspace ends"):
        robot.run(press, direction=(0, 0, -1), force=5)


def test_a_slowed_guarded_move_still_covers_its_whole_travel(robot):
    robot.arm.limits = type(robot.arm.limits)(force=6.0)
    start, began = robot.arm.state.pose.z, robot.time
    with pytest.raises(Failure, match="nothing within 30 mm"):
        robot.run(guarded_move, direction=(0, 0, -1), travel=0.03)
    assert start - robot.arm.state.pose.z == pytest.approx(0.03, abs=5e-4)
    assert robot.time - began > 0.03 / 0.02 + 0.6


def test_a_blow_that_the_hands_inertia_softens_counts_in_full(tmp_path):
    blow = "{shove: arm, force: 43 N, direction: y, duration: 20 ms, at: 0.1 s}"
    (tmp_path / "cell.yaml").write_text(f"{DEVICES}\nfaults: [{blow}]")
    (tree := tmp_path / "t.yaml").write_text(
        "cell: cell.yaml\ndo: [monitor: {watch: [detect_overload], do: [wait: 0.5 s]}]"
    )
    result = tactree.load(tree).run()
    assert result.reason == "overloaded" and "bore 43 N" in result.message
