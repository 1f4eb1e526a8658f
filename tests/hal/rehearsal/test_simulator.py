"""The simulator as libfranka itself sees it, with none of our driver in between."""

import os
import socket
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import numpy as np
import pylibfranka as franka
import pytest

from tactree import Abort, Pose, load_cell
from tactree.cells.variation import draw_scene
from tactree.core.chance import Dice
from tactree.hal.rehearsal.simulator import Simulator
from tactree.hal.rehearsal.wire import Reflex

pytestmark = pytest.mark.wire
CELL = load_cell("peg_in_hole")
FLAGS = [name for name in dir(franka.Errors) if not name.startswith("_")]
ZERO = [0.0] * 7


def simulate(lock_step=True, **arm):
    dice, rig = Dice(0), CELL.rig
    rig = replace(rig, devices={**rig.devices, "arm": replace(rig.devices["arm"], **arm)})
    return Simulator(rig, draw_scene(CELL.objects, CELL.friction, dice), dice, lock_step)


def connect(sim):
    robot = franka.Robot(sim.host, franka.RealtimeConfig.kIgnore)
    os.sched_setscheduler(0, os.SCHED_OTHER, os.sched_param(0))  # libfranka may have raised it.
    return robot


@pytest.fixture(scope="module")
def shared():
    with simulate() as sim:
        yield sim, connect(sim)


@pytest.fixture
def sim(shared):
    sim, robot = shared
    yield sim
    sim.shove((0, 0, 0))
    sim.press_stop(False)
    robot.automatic_error_recovery()
    robot.set_load(0.0, [0.0] * 3, [0.0] * 9)
    robot.set_EE(np.eye(4).ravel().tolist())
    after(robot, 150)


@pytest.fixture
def robot(shared, sim):
    return shared[1]


def after(robot, cycles):
    return [robot.read_once() for _ in range(cycles + 2)][-1]


def mean(robot, field):
    after(robot, 150)
    return np.mean([getattr(robot.read_once(), field) for _ in range(100)], axis=0)


def flags(errors):
    return [name for name in FLAGS if getattr(errors, name)]


def drive(robot, torques):
    control = robot.start_torque_control()
    for last, each in enumerate(torques, start=1 - len(torques)):
        control.readOnce()
        command = franka.Torques(each)
        command.motion_finished = last == 0
        control.writeOnce(command)


@contextmanager
def reflex(robot, name):
    with pytest.raises(franka.ControlException, match=f"(?i){name}"):
        yield
    state = after(robot, 1)
    assert (state.robot_mode.name, flags(state.current_errors)) == ("Reflex", [name])


def test_zero_torque_leaves_the_arm_where_it_is(sim, robot):
    before = sim.truth()
    drive(robot, [ZERO] * 300)
    now = sim.truth()
    assert now.joints == pytest.approx(before.joints, abs=1e-3)
    assert (now.cycles - before.cycles, now.mode) == (299, "Idle")


def test_the_joints_carry_what_libfrankas_own_model_calls_gravity(robot):
    state = after(robot, 1)
    # The rest is the wrist sensor's length, the fingers, and dry friction under the hold.
    assert state.tau_J == pytest.approx(robot.load_model().gravity(state), abs=0.6)


def test_the_end_effector_lies_past_the_wrist_sensor_and_can_be_moved(sim, robot):
    state = after(robot, 1)
    assert state.F_T_NE[12:15] == pytest.approx((0, 0, 0.035 + 0.1034))
    robot.set_EE(Pose((0, 0, 0.05)).matrix.T.ravel().tolist())
    reported = np.reshape(after(robot, 1).O_T_EE, (4, 4)).T
    assert reported == pytest.approx((sim.truth().pose @ Pose((0, 0, 0.05))).matrix, abs=1e-4)


def test_the_idle_arm_resists_a_push_and_reports_the_force_that_it_answers_with(sim, robot):
    bias, start = mean(robot, "O_F_ext_hat_K")[:3], sim.truth().pose
    assert 0.1 < np.linalg.norm(bias) < 3.5
    sim.shove((10, 0, -15))
    assert mean(robot, "O_F_ext_hat_K")[:3] - bias == pytest.approx((-10, 0, 15), abs=0.2)
    truth = sim.truth()
    in_tool = truth.pose.rotation.T @ (bias + (-10, 0, 15))
    assert mean(robot, "K_F_ext_hat_K")[:3] == pytest.approx(in_tool, abs=0.2)
    assert truth.force == pytest.approx((10, 0, -15), abs=0.01)
    assert truth.pose.distance_to(start) < 0.003


def test_a_declared_load_that_is_not_there_reads_as_a_lift(robot):
    bias = mean(robot, "O_F_ext_hat_K")[2]
    robot.set_load(1.0, [0.0] * 3, (np.eye(3) * 1e-3).ravel().tolist())
    assert mean(robot, "O_F_ext_hat_K")[2] - bias == pytest.approx(-9.81, abs=0.2)


def test_a_push_trips_the_reflex_only_past_the_threshold_that_was_set(sim, robot):
    sim.shove((0, 0, 6))
    robot.set_collision_behavior([50.0] * 7, [50.0] * 7, [8.0] * 6, [8.0] * 6)
    drive(robot, [ZERO] * 50)
    robot.set_collision_behavior([50.0] * 7, [50.0] * 7, [4.0] * 6, [4.0] * 6)
    with reflex(robot, "cartesian_reflex"):
        drive(robot, [ZERO] * 50)
    assert list(after(robot, 1).cartesian_collision) == [0, 0, 1, 0, 0, 0]


@pytest.mark.parametrize(
    ("name", "wrist"),
    [
        ("controller_torque_discontinuity", [0.0, 1.01, 1.01, 1.01]),
        ("tau_j_range_violation", [0.99 * n for n in range(16)]),
    ],
)
def test_a_command_past_a_limit_ends_the_motion(sim, robot, name, wrist):
    before = sim.truth().violations
    with reflex(robot, name):
        drive(robot, [[0.0] * 6 + [torque] for torque in wrist])
    assert sim.truth().violations == before + 1


@pytest.mark.parametrize("kind", Reflex, ids=lambda kind: kind.name)
def test_each_reflex_has_libfrankas_name(sim, robot, kind):
    sim.trip_reflex(kind)
    assert flags(after(robot, 1).current_errors) == [kind.name]


def test_a_reflex_with_clear_flags_refuses_everything_until_recovery(sim, robot):
    sim.latch_reflex()
    state = after(robot, 1)
    assert (state.robot_mode.name, flags(state.current_errors)) == ("Reflex", [])
    for refused in (robot.start_torque_control, lambda: robot.set_EE(np.eye(4).ravel().tolist())):
        with pytest.raises((franka.CommandException, franka.ControlException), match="Reflex"):
            refused()
    robot.automatic_error_recovery()
    drive(robot, [ZERO] * 3)


def test_the_stop_button_ends_a_motion_and_recovery_does_not_lift_it(sim, robot):
    control = robot.start_torque_control()
    sim.press_stop()
    with pytest.raises(franka.ControlException, match="User Stop"):
        for _ in range(5):
            control.readOnce()
    with pytest.raises(franka.CommandException):
        robot.automatic_error_recovery()
    assert after(robot, 1).robot_mode.name == "UserStopped"


def test_the_hand_reports_at_10_hz_and_says_that_it_grasps_air(sim):
    hand = franka.Gripper(sim.host)
    assert hand.grasp(0.0, 0.1, 30.0, epsilon_inner=0.0, epsilon_outer=0.08)
    first, second = hand.read_once(), hand.read_once()
    assert second.is_grasped and second.width < 1e-3
    assert second.time.to_sec() - first.time.to_sec() == pytest.approx(0.1)
    assert not hand.grasp(0.02, 0.1, 30.0)
    assert hand.move(0.02, 0.1)
    assert sim.truth().width == pytest.approx(0.02, abs=1e-4)


def test_every_socket_is_on_the_simulators_own_loopback_address(sim, robot):
    descriptors = Path(f"/proc/{sim.pid}/fd").iterdir()
    inodes = {os.readlink(each).removeprefix("socket:[").rstrip("]") for each in descriptors}
    for table in ("tcp", "udp"):
        rows = [line.split() for line in Path("/proc/net", table).read_text().splitlines()[1:]]
        bound = {row[1].partition(":")[0] for row in rows if row[9] in inodes}
        assert {socket.inet_ntoa(bytes.fromhex(each)[::-1]) for each in bound} == {sim.host}


def test_a_second_robot_runs_free_stretched_out_and_blind_until_it_is_killed(sim, forked_workers):
    stretched = np.array((0, 0, 0, -0.467, 0, 1.6, 0))
    with simulate(lock_step=False, start=stretched) as other:
        assert other.host != sim.host and other.host.startswith("127.")
        robot = connect(other)
        assert list(after(robot, 1).K_F_ext_hat_K) == [0] * 6
        with reflex(robot, "communication_constraints_violation"):
            control = robot.start_torque_control()
            for _ in range(100):
                control.readOnce()
        other.kill()
        with pytest.raises(Abort, match="the simulator has died"):
            other.truth()
