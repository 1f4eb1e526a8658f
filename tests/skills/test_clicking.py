"""press_until_click, on the fake robot and in MuJoCo, and its detector on made-up traces."""

import numpy as np
import pytest
from pytest import approx

from tactree import Failure, Pose
from tactree.perception.click import ClickDetector
from tactree.skills.clicking import press_until_click
from tactree.skills.grasping import open_gripper
from tactree.skills.motion import move_to
from tactree.testing import SimBench

BUTTON = """<mujoco><worldbody><body>
<joint name="plunger" type="slide" axis="0 0 -1" range="0 0.003" armature="0.03" damping="5"
       solreflimit="0.004 1" solimplimit="0.999 0.9999 0.0001"/>
<geom type="cylinder" size="0.008 0.003" pos="0 0 -0.003" mass="0.003"/>
</body></worldbody></mujoco>"""
CELL = """
devices: {arm: {type: panda}, gripper: {type: franka_hand}, wrist: {type: force_torque}}
objects:
  button: {mjcf: button.xml, at: {position: [400 mm, 0 mm, 300 mm]}, slides: {plunger: %s}}
"""
SAWTOOTH = ", ".join(f"[{0.5 * n} mm, 1], [{0.5 * n + 0.02} mm, 0.5]" for n in range(1, 6))


def below(robot, depth=0.002):
    return Pose(robot.arm.state.position - (0, 0, depth))


def over_a_button(folder, plunger, seed=0):
    (folder / "button.xml").write_text(BUTTON)
    (folder / "cell.yaml").write_text(CELL % plunger)
    robot = SimBench(folder / "cell.yaml", seed)
    robot.run(open_gripper, width=0)
    robot.run(move_to, pose=Pose((0.4, 0, 0.311), rpy=(np.pi, 0, 0)))
    return robot


def heard(forces, period=0.001, noise=0.05):
    detector = ClickDetector(0.2, noise)
    forces = forces + np.random.default_rng(0).normal(0, noise, len(forces))
    for step, force in enumerate(forces):
        detector.update(step * period, step * period * 0.003, 0.003, force)
        if detector.click:
            return detector.click
    return None


def test_a_drop_of_two_milliseconds_is_heard_though_a_ticks_mean_hides_it():
    forces = np.linspace(0, 12, 800)
    forces[404:406] *= 0.5
    assert (np.diff(forces.reshape(-1, 10).mean(axis=1)) > -0.5).all()
    assert heard(forces).peak == approx(6, abs=0.3)


def test_noise_and_spikes_are_no_click():
    forces = np.linspace(0, 25, 5000)
    assert heard(forces, noise=0.3) is None
    forces[1000:1004] += 30
    assert heard(forces) is None


@pytest.mark.parametrize("force", [2, 15])
def test_returns_the_force_of_the_click(robot, force):
    button = robot.add_button(at=below(robot), force=force)
    assert robot.run(press_until_click, direction="-z") == approx(force, rel=0.05)
    assert button.clicks == 1 and robot.peak_force < 1.25 * force + 1


def test_a_button_that_only_bottoms_out_did_not_click(robot):
    robot.add_button(at=below(robot), drop=0)
    with pytest.raises(Failure, match=r"no_click.*never dropped, up to 25 N"):
        robot.run(press_until_click, direction="-z")


def test_slipping_off_an_edge_is_no_click(robot):
    robot.add_button(at=below(robot), drop=1)
    with pytest.raises(Failure, match=r"no_click.*slipped off"):
        robot.run(press_until_click, direction="-z")


def test_free_space_is_no_contact(robot):
    with pytest.raises(Failure, match="no_contact"):
        robot.run(press_until_click, direction="-z", travel="3 mm")


@pytest.mark.parametrize("force", [2, 15])
def test_hears_a_snap_in_mujoco(tmp_path, force):
    curve = "[[0 mm, 0], [0.8 mm, 1], [0.803 mm, 0.6]]"
    robot = over_a_button(tmp_path, f"{{max: 0.815 mm, load: {force} N, curve: {curve}}}")
    assert robot.run(press_until_click, direction="-z") == approx(force, abs=0.3)
    assert robot.backend.world.joint("button/plunger") > 0.00081 and robot.peak_force < 25


@pytest.mark.parametrize(
    ("plunger", "why"),
    [
        ("{max: 0.001 mm}", "never dropped"),
        ("{load: 6 N, curve: [[0 mm, 0], [3 mm, 1]]}", "never dropped"),
        (f"{{load: 6 N, curve: [[0 mm, 0], {SAWTOOTH}]}}", "stick-slip"),
    ],
    ids=["rigid", "bottoming out", "stick-slip"],
)
def test_nothing_else_is_a_click_in_mujoco(tmp_path, plunger, why):
    with pytest.raises(Failure, match=f"no_click.*{why}"):
        over_a_button(tmp_path, plunger).run(press_until_click, direction="-z")


def test_a_push_from_the_side_ends_a_press(robot):
    robot.add_wall(z=below(robot).z)
    press = robot.start(press_until_click, direction="-z")
    press.step_until(lambda: robot.arm.state.wrench.force[2] > 5)
    ends = robot.time + 0.03
    robot.add_force(lambda at: (8, 0, -3) if robot.time < ends else (0, 0, 0))
    with pytest.raises(Failure, match="disturbed"):
        press.finish()
