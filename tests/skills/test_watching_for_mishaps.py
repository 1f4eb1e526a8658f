"""The skills that turn a mishap into a failure, on the fake robot."""

import math

import numpy as np
import pytest

from tactree import Failure
from tactree.skills.contact import detect_overload, tare
from tactree.skills.disturbance import detect_disturbance, keep_in_step
from tactree.skills.levelling import check_square
from tactree.testing import FakeBench


@pytest.mark.parametrize(
    ("later", "reason"),
    [((0, 2.5, -3), None), ((1.5, 1.5, -3), "disturbed"), ((0, 0.5, -3), "slipped")],
)
def test_a_part_may_grow_heavier_but_not_be_pushed_or_fall(later, reason):
    """The first pad's force changes. The second goes on bearing 1 N."""
    robot = FakeBench("slippery_object")
    taxels = len(robot.fingertips.layout.positions)
    robot.backend.script_touch(
        lambda time: np.array([later if time > 1 else (0, 1.5, -3), (0, 1, -3)])[:, None] / taxels
    )
    watch = robot.start(detect_disturbance)
    robot.step(99)
    assert watch.running
    robot.step(10)
    assert (watch.failure and watch.failure.reason) == reason


@pytest.mark.parametrize(("tilt", "square"), [(0.0, True), (2.0, False)])
def test_a_face_is_square_when_it_touches_the_middle_of_the_dome(tilt, square):
    robot = FakeBench("platform")
    x, _, z = robot.fingertips.layout.positions.T
    dents = np.maximum(z + x * math.radians(tilt) + 0.001, 0)
    robot.backend.script_touch(lambda _: np.outer(3 * dents / dents.sum(), (0, 0, -1)))
    if square:
        robot.run(check_square, within=math.radians(1))
        return
    with pytest.raises(Failure, match="askew"):
        robot.run(check_square, within=math.radians(1))


def test_no_tare_hides_an_overload(robot):
    robot.backend.script_wrench(lambda time: (15 if time < 1 else 30, 0, 0, 0, 0, 0))
    robot.run(tare)
    watch = robot.start(detect_overload, damage=25)
    robot.step(50)
    assert watch.running
    robot.step(50)
    assert watch.failure.reason == "overloaded"


@pytest.mark.parametrize(("later", "reason"), [((0, 2, -6), None), ((0, 1, -6), "slipped")])
def test_a_grip_may_rise_with_the_weight_but_not_without(later, reason):
    robot = FakeBench("slippery_object")
    taxels = len(robot.fingertips.layout.positions)
    robot.backend.script_touch(
        lambda time: np.array([later if time > 1 else (0, 1, -3)] * 2)[:, None] / taxels
    )
    watch = robot.start(detect_disturbance, tightening=1.6)
    robot.step(150)
    assert (watch.failure and watch.failure.reason) == reason


@pytest.mark.parametrize(("alike", "reason"), [(True, None), (False, "disturbed")])
def test_fingers_are_in_step_while_they_move_alike(alike, reason):
    robot = FakeBench("roll_object")
    watch = robot.start(keep_in_step)
    robot.step(2)
    for finger in robot.devices["hand"].fingers[: 3 if alike else 2]:
        finger.track((0.005, 0, 0))
    robot.step(50)
    assert (watch.failure and watch.failure.reason) == reason
