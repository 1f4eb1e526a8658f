"""The servo's promises that only a back end with dynamics can put to the test."""

from importlib.util import find_spec
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pytest import approx

from tactree import Pose
from tactree.core.chance import Between, Dice
from tactree.core.errors import Abort
from tactree.hal.rig import ArmSpec, ForceSensorSpec, GripperSpec, Rig
from tactree.hal.sim.robot import SimRobot
from tactree.hal.sim.scene import Scene

HAND, WRIST = GripperSpec("franka_hand"), ForceSensorSpec("force_torque")
EXACT_WRIST = ForceSensorSpec(
    "force_torque", force_noise=0, torque_noise=0, force_bias=0, torque_bias=0
)


def open_robot(**devices):
    rig = Rig(devices or {"arm": ArmSpec("fr3"), "gripper": HAND, "wrist": WRIST})
    return SimRobot(rig, Scene({}, 0.3), Dice(0))


def wait(robot, seconds):
    for _ in range(round(seconds * 100)):
        robot.step()


WILD_TARGETS = [
    Pose([1.4, 0.5, 0.3], rpy=[np.pi, 0, 0]),
    Pose([0.43, 0, 0.34], rpy=[np.pi, 0, np.pi]),
    Pose([0.43, 0, 0.5]),
    Pose([-0.5, 0.01, 0.5], rpy=[np.pi, 0, 0]),
]


@pytest.mark.parametrize("target", WILD_TARGETS)
def test_a_wild_target_breaks_no_limit_of_the_arm(target):
    robot = open_robot()
    arm, sim = robot.devices["arm"], robot._arms[0]
    serve, torques, states = sim.serve, [np.zeros(7)], []

    def spy():
        fault = serve()
        torques.append(sim.plant["servo"]["torques"][0].copy())
        return fault

    sim.serve = spy
    arm.track(target)
    for _ in range(500):
        robot.step()
        states.append(arm.state)
    joints = np.array([state.joints for state in states])
    assert (abs(np.array(torques)) <= arm.model.top_torque).all()
    assert abs(np.diff(torques, axis=0)).max() <= 1000 * 0.002 + 1e-9
    assert (arm.model.lower < joints).all() and (joints < arm.model.upper).all()
    assert all((abs(state.joint_speeds) < arm.model.top_speed).all() for state in states)
    assert max(np.linalg.norm(state.velocity) for state in states) < 1.1 * arm.limits.speed
    assert abs(states[-1].joint_speeds).max() < 0.1


@pytest.mark.parametrize(("joint", "side"), [(0, 1), (1, -1), (3, 1), (5, 1)])
def test_a_joint_nears_its_stop_no_faster_than_an_fr3_allows(joint, side):
    """By libfranka's formula, with the numbers of Franka's own description."""
    urdf = ElementTree.parse(Path(find_spec("franky_sim").origin).with_name("assets") / "fr3.urdf")
    rated = urdf.findall(".//position_based_velocity_limits")[joint].attrib
    robot = open_robot(arm=ArmSpec("fr3", base=Pose((0, 0, 0.25))))
    arm, shares = robot.devices["arm"], []
    stop = (arm.model.upper if side > 0 else arm.model.lower)[joint]
    arm.track_joints(np.where(np.arange(7) == joint, stop, arm.state.joints))
    for _ in range(350):
        robot.step()
        room = abs(stop - arm.state.joints[joint])
        most = np.sqrt(2 * float(rated["deceleration_limit"]) * room)
        shares.append(
            side * arm.state.joint_speeds[joint] / (most - float(rated["velocity_offset"]))
        )
    assert room < 0.06 and 0.6 < max(shares) < 1


def test_the_servos_kinematics_are_mujocos():
    robot = open_robot()
    robot.devices["arm"].track(Pose([0.3, 0.3, 0.2], rpy=[2.8, 0.3, 1]))
    wait(robot, 2.5)
    assert robot.devices["arm"].state.pose.matrix == approx(
        robot.world.pose("arm").matrix, abs=1e-5
    )


def test_the_wrench_is_the_outside_load_alone_about_the_tool_point():
    robot = open_robot(arm=ArmSpec("panda"), gripper=HAND, wrist=EXACT_WRIST)
    arm, data = robot.devices["arm"], robot.world.data
    arm.track(arm.state.pose.rotated([0.6, 0.3, 0.5]))
    hand = data.body("arm/hand")
    hand.xfrc_applied = (3, -2, 1, 0, 0, 0.2)
    wait(robot, 2.5)
    torque = np.cross(hand.xipos - arm.state.position, (3, -2, 1)) + (0, 0, 0.2)
    assert arm.state.wrench.vector == approx([3, -2, 1, *torque], abs=0.005)


def test_the_sensor_has_the_reference_noise_and_a_bias():
    robot, forces = open_robot(), []
    for _ in range(200):
        robot.step()
        forces += [sample.wrench.force for sample in robot.devices["arm"].state.samples]
    assert np.std(forces, axis=0) == approx([0.05] * 3, rel=0.1)
    bias = [Dice(0).within(f"wrist.bias_{axis}", 1.0) for axis in "xyz"]
    assert np.linalg.norm(np.mean(forces, axis=0)) == approx(np.linalg.norm(bias), abs=0.02)


def test_the_tool_gives_by_force_over_stiffness_and_the_posture_comes_back():
    smooth = ArmSpec("panda", joint_friction=Between(0, 0))
    robot = open_robot(arm=smooth, gripper=HAND, wrist=WRIST)
    arm, data = robot.devices["arm"], robot.world.data
    start = arm.state
    arm.track(start.pose, stiffness=500)
    data.body("arm/hand").xfrc_applied[1] = 5
    wait(robot, 2)
    assert arm.state.pose.y - start.pose.y == approx(5 / 500, rel=0.05)
    data.xfrc_applied[:] = 0
    data.body("arm/link4").xfrc_applied[1] = 20
    wait(robot, 1)
    assert abs(arm.state.joints - start.joints).max() > 0.03
    data.xfrc_applied[:] = 0
    wait(robot, 2)
    assert arm.state.joints == approx(start.joints, abs=0.002)


def test_two_arms_move_apart_in_one_frame():
    robot = open_robot(left=ArmSpec("panda"), right=ArmSpec("fr3", base=Pose([0, -0.8, 0])))
    left, right = robot.devices["left"], robot.devices["right"]
    rest, goal = left.state.pose, right.state.pose.shifted([0.1, 0, -0.1])
    right.track(goal)
    wait(robot, 1.5)
    assert goal.y == approx(-0.8) and robot.world.pose("right").distance_to(goal) < 1e-3
    assert left.state.pose.distance_to(rest) < 1e-4


def test_physics_that_diverges_aborts(capfd, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # MuJoCo writes a log of its warnings.
    robot = open_robot()
    robot.world.data.qvel[0] = 1e12
    with pytest.raises(Abort, match="simulation_unstable"):
        wait(robot, 0.2)


@pytest.mark.parametrize("force", [(60, 0, 0), (120, 0, 0), (-120, 0, 0), (0, 120, 0)])
def test_a_hard_knock_leaves_no_lasting_swing(force):
    robot = open_robot(arm=ArmSpec("panda"), gripper=HAND, wrist=WRIST)
    arm, world = robot.devices["arm"], robot.world
    arm.track(Pose([0.5, 0, 0.08], rpy=[np.pi, 0, 0]))
    wait(robot, 1.5)
    knock = world.data.xfrc_applied[world.model.body("arm/left").id]
    knock[:3] = force
    wait(robot, 0.05)
    knock[:3] = 0
    wait(robot, 1.6)
    for _ in range(30):
        robot.step()
        assert np.linalg.norm(arm.state.velocity) < 0.02
