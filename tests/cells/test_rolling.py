"""The judge of a roll, against fingers whose travel says how far a ball must have turned."""

import numpy as np
import pytest
from pytest import approx

from tactree.skills.fingers import close_fingers, open_fingers
from tactree.skills.motion import move_by, move_to

RADIUS = 0.02
BALL = {"width": "40 mm", "mass": "0.3 kg", "friction": "0.6", "gain": "0"}


@pytest.fixture
def lifted(sim_robot):
    robot = sim_robot("roll_object", settings=BALL)
    robot.run(close_fingers, force=3.5)
    robot.run(move_by, offset=[0, 0, 0.015], speed=0.03)
    return robot


def slide_fingers(robot, travel):
    starts = {finger: finger.position.copy() for finger in robot.devices["hand"].fingers}
    for along in np.linspace(0, travel, 50):
        for finger, start in starts.items():
            finger.track(start + np.array((along, 0, 0)), stiffness=(5000, 5000, 100), force=3.5)
        robot.step()
    robot.step(10)


def error_of(robot):
    return np.degrees(robot.verdict().metrics["part.roll_error"])


def test_a_part_turns_by_the_fingers_travel_over_its_radius(lifted):
    slide_fingers(lifted, 0.005)
    assert 40 - error_of(lifted) == approx(np.degrees(0.005 / RADIUS), abs=1.5)
    assert "from a roll of 40°, over 3°" in lifted.verdict().unmet[0]


def test_the_whole_roll_meets_the_goal(lifted):
    slide_fingers(lifted, 0.0125)
    assert lifted.verdict().unmet == ()


def test_turning_the_wrist_is_no_roll(lifted):
    lifted.run(move_to, pose=lifted.arm.state.pose.rotated((0, 0, np.radians(40))))
    assert error_of(lifted) == approx(40, abs=1)


def test_a_part_that_falls_after_its_roll_is_dropped(lifted):
    slide_fingers(lifted, 0.0125)
    lifted.run(open_fingers)
    assert "part was dropped or set down" in lifted.verdict().unmet


def test_a_part_on_its_post_was_never_lifted(sim_robot):
    assert "part was never lifted" in sim_robot("roll_object").verdict().unmet
