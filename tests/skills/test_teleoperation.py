"""A leader and a follower, in MuJoCo and on the fake robot."""

from dataclasses import replace
from math import pi

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree.cells.loading import load_cell
from tactree.cli import main
from tactree.controllers.limits import Limits, Workspace
from tactree.core.chance import Between, Dice
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.hal.inertias import VISCOUS_FRICTION
from tactree.hal.sim.meddling import push
from tactree.hal.sim.objects import Box
from tactree.perception.joint_friction import regress_friction
from tactree.runs.backends import open_robot
from tactree.runs.teaching.scripted import demonstrate
from tactree.runs.teaching.viscosity import simulated_viscosity
from tactree.skills.execution import perform
from tactree.skills.motion import move_joints, move_to
from tactree.skills.teleoperation import teleoperate
from tactree.skills.waiting import tick

CELL = load_cell("two_arms")
OVER_SLAB = Pose((0.45, 0, 0.215), rpy=(pi, 0, 0))
TURNED = np.array((0.3, 0, 0, 0.2, 0, 0, 0))


def open_pair(cell=CELL):
    robot = open_robot(cell, Dice(0))
    return robot, robot.devices["arm"], robot.devices["leader"]


def paired(cell=CELL):
    robot, arm, leader = open_pair(cell)
    arm.tare()
    robot.step()
    arm.follow(leader)
    leader.lead(arm)
    return robot, arm, leader


def wait(robot, ticks):
    for _ in range(ticks):
        robot.step()


async def press(op):
    await op.reach(OVER_SLAB)
    with op.phase("press"):
        await op.reach(OVER_SLAB.shifted((0, 0, -0.014)), speed=0.02)
        await op.pause(1.5)


@pytest.mark.parametrize("springs", [{}, {"joint_stiffness": 600}])
def test_the_hand_feels_the_walls_force_and_contact_never_breaks(springs):
    wall, hand = [], []

    async def script(op):
        await press(op)
        for _ in range(100):
            await tick()
            wall.append(op.force[2])
            hand.append(-op.effort[2])

    demonstrate(CELL, script, viscosity=0.15, **springs)
    assert min(wall) > 8
    assert np.mean(hand) == approx(np.mean(wall), rel=0.1)


def test_a_pair_that_is_let_go_in_a_hard_push_stops_within_centimetres():
    async def script(op):
        await op.reach(OVER_SLAB)
        await op.reach(OVER_SLAB.shifted((0, 0, -0.022)), speed=0.02)
        await op.pause(1.5)
        assert op.force[2] > 25
        start = op.pose
        op.let_go()
        await op.pause(2.0)
        assert op.pose.distance_to(start) < 0.03
        assert norm(op.arm.state.velocity) < 0.005

    demonstrate(CELL, script, viscosity=0.18)


def with_part(mass):
    part = Box(at=Pose((0.45, 0, 0.2)), size=np.full(3, 0.04), mass=Between(mass, mass))
    return replace(CELL, objects={**CELL.objects, "part": part})


async def lift(op, off_centre=0.0):
    grip = OVER_SLAB.shifted((off_centre, 0, 0.005))
    await op.reach(grip.shifted((0, 0, 0.05)), speed=0.3)
    await op.reach(grip)
    await op.close(70)
    await op.reach(grip.shifted((0, 0, 0.15)), speed=0.06)
    await op.pause(1.0)
    assert op.world.pose("part").z > 0.3


@pytest.mark.parametrize(("mass", "off_centre"), [(0.1, 0), (0.3, 0), (1.0, 0.01), (2.0, 0)])
def test_a_pair_that_is_let_go_with_a_part_in_hand_stops_within_centimetres(mass, off_centre):
    async def script(op):
        await lift(op, off_centre)
        start = op.pose
        op.let_go()
        await op.pause(3.0)
        assert op.pose.distance_to(start) < 0.04
        assert op.pose.angle_to(start) < 0.2
        assert norm(op.arm.state.velocity) < 0.002

    demonstrate(with_part(mass), script, viscosity=0.18)


def test_an_empty_hand_is_as_easy_to_lower_as_to_raise():
    efforts = []

    async def script(op):
        await op.reach(OVER_SLAB.shifted((0, 0, 0.25)))
        for way in (-0.2, 0.2):
            await op.pause(1.0)
            felt = []
            goal = op.aim.shifted((0, 0, way))
            await op.reach(goal, speed=0.4, until=lambda felt=felt: felt.append(op.effort[2]))
            efforts.append(np.mean(felt))

    demonstrate(CELL, script, viscosity=0.18)
    assert -efforts[0] == approx(efforts[1], abs=1.5)


def test_a_push_is_felt_in_full_through_a_part_that_has_been_lowered():
    async def script(op):
        await lift(op)
        await op.reach(OVER_SLAB.shifted((0, 0, -0.008)), speed=0.1)
        await op.pause(1.5)
        wrist, hand = [], []
        for _ in range(50):
            await tick()
            wrist.append(op.force[2])
            hand.append(-op.effort[2])
        assert min(wrist) > 8
        assert np.mean(hand) == approx(np.mean(wrist), rel=0.1)

    demonstrate(with_part(1.0), script, viscosity=0.15)


def test_tracking_the_leaders_pose_with_the_recorded_stiffness_gives_the_recorded_force():
    phase = demonstrate(CELL, press, viscosity=0.15, stiffness=1200).phases[0]
    rows = [dict(zip(phase.header, row, strict=True)) for row in phase.rows]
    robot, arm, _ = open_pair()
    perform(robot, move_to, pose=OVER_SLAB)
    arm.tare()
    for row in rows:
        leader = [value for name, value in row.items() if name.startswith("leader_")]
        stiffness = [value for name, value in row.items() if name.startswith("stiffness_")]
        arm.track(Pose(leader[:3], quaternion=leader[3:]), stiffness=stiffness)
        robot.step()
    shown = np.mean([row["fz"] for row in rows[-50:]])
    assert shown > 7
    assert arm.state.wrench.force[2] == approx(shown, rel=0.1)


def test_arms_in_different_postures_hold_rather_than_leap_together():
    robot, arm, leader = open_pair()
    apart = leader.model.home + TURNED
    perform(robot, move_joints, joints=arm.model.home + TURNED)
    arm.follow(leader)
    leader.lead(arm)
    wait(robot, 50)
    assert arm.state.joints == approx(apart, abs=0.02)
    assert leader.state.joints == approx(leader.model.home, abs=0.01)


@pytest.mark.parametrize("backend", ["sim", "fake"])
def test_the_skill_brings_the_leader_to_the_follower(backend):
    robot, arm, leader = open_pair(replace(CELL, backend=backend))
    there = perform(robot, move_joints, joints=arm.model.home + TURNED)
    assert perform(robot, teleoperate, duration=0.3).distance_to(there) < 0.005
    assert leader.state.joints == approx(arm.model.home + TURNED, abs=0.03)


def test_a_follower_that_is_loaded_already_is_not_paired():
    robot, _, _ = open_pair()
    robot.meddle(push, "arm", np.array((0, 0, 10.0)))
    with pytest.raises(Failure, match="in_contact"):
        perform(robot, teleoperate, duration=0.1)


def test_the_limits_on_speed_and_workspace_hold_both_arms_back():
    limits = Limits(speed=0.1, workspace=Workspace(max=np.array((1.5, 0.08, 1.5))))
    robot, arm, leader = paired(replace(CELL, rig=replace(CELL.rig, limits=limits)))
    robot.meddle(push, "leader", np.array((0, 10.0, 0)))
    speeds = []
    for _ in range(200):
        robot.step()
        speeds.append(norm(arm.state.velocity))
    assert 0.08 < max(speeds) < 0.13
    assert arm.state.pose.y == approx(0.08, abs=0.003)
    assert arm.model.forward(leader.state.joints).y < 0.1


@pytest.mark.parametrize("stopped", ["arm", "leader"])
def test_when_one_arm_stops_the_other_holds(stopped):
    robot, arm, leader = paired()
    robot.meddle(push, "leader", np.array((0, 4.0, 0)))
    wait(robot, 30)
    assert min(arm.state.velocity[1], leader.state.velocity[1]) > 0.05
    robot.trip_reflex(stopped)
    wait(robot, 80)
    assert max(norm(arm.state.velocity), norm(leader.state.velocity)) < 0.005


def test_a_teleoperated_run_is_recorded_and_replays(tmp_path):
    (tmp_path / "t.yaml").write_text("{cell: two_arms, do: [teleoperate: {duration: 0.2 s}]}")
    assert tactree.load(tmp_path / "t.yaml").run(out=tmp_path / "run").status == "success"
    assert main(["replay", str(tmp_path / "run")]) == 0
    assert main(["report", str(tmp_path / "run")]) == 0


def test_what_is_made_up_for_is_most_of_the_true_viscosity_and_never_more():
    viscosity = simulated_viscosity("panda")
    assert (viscosity > 0.6 * VISCOUS_FRICTION).all()
    assert (viscosity < VISCOUS_FRICTION).all()


def test_viscous_friction_is_told_from_dry_friction_and_weight_in_noise():
    speeds = np.repeat((0.15, -0.4, 0.4, -0.15), 200)
    angles, noise = speeds.cumsum() * 0.01, np.random.default_rng(0).normal(0, 0.02, 800)
    times, torques = (
        np.arange(800) * 0.01,
        0.7 * speeds + 0.4 * np.sign(speeds) + 1 + angles + noise,
    )
    friction = regress_friction(times, angles, speeds, torques)
    assert (friction.viscous, friction.dry) == approx((0.7, 0.4), abs=0.02)
    with pytest.raises(ValueError, match="several speeds"):
        regress_friction(times[:200], angles[:200], speeds[:200], torques[:200])
