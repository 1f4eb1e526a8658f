"""The skills that turn a mishap into a failure, on the fake robot."""

import math

import numpy as np
import pytest

from tactree import Failure
from tactree.perception.slide import Fall, Skid
from tactree.skills.contact import detect_overload, tare
from tactree.skills.disturbance import detect_disturbance, keep_in_step
from tactree.skills.hold_checks import detect_crush, wait_for_steady_load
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


def pads(force):
    """A gripper whose pads each feel `force(time)`, spread evenly."""
    robot = FakeBench("slippery_object")
    taxels = len(robot.fingertips.layout.positions)
    robot.backend.script_touch(lambda time: np.array([force(time)] * 2)[:, None] / taxels)
    return robot


def test_a_skid_is_reckoned_as_a_block_on_a_rough_wall_would_slide():
    """The friction is 0.5, and the press falls by a fifth for 40 ms, then rises as much."""
    skid, presses = Skid(growing=True), [30] * 20 + [16] * 4 + [24] * 4 + [30] * 5
    shears = [10 if press == 30 else press / 2 for press in presses]
    for shear, press in zip(shears, presses, strict=True):
        slid = skid.update(np.full((5, 10, 3), (0, shear / 10, -press / 10)), 0.01)
    assert slid == pytest.approx(0.2 * 9.81 * 0.04**2, rel=0.1)


def test_a_fall_is_reckoned_from_the_weight_that_is_missing():
    fall = Fall()
    for load in [5.0] * 100 + [2.5] * 20:
        fall.update(load, 1.0, 0.0, 0.01)
    assert fall.distance == pytest.approx(9.81 / 2 * 0.2**2 / 2, rel=0.05)


@pytest.mark.parametrize(("hardest", "reason"), [(4, None), (6, "crushed")])
def test_a_squeeze_is_judged_by_the_friction_even_after_it_has_passed(hardest, reason):
    """The pads show a friction of 0.5, so each needs 2 N."""
    robot = pads(lambda time: (0, 1, -hardest if 0.1 < time < 0.2 else -2))
    watch = robot.start(detect_crush, most=2.5)
    robot.step(100)
    assert (watch.failure and watch.failure.reason) == reason


def test_a_hold_does_not_end_while_the_load_grows_or_with_nothing_lifted():
    robot = pads(lambda time: (0, 1 + min(time, 1), -5))
    assert robot.run(wait_for_steady_load) == pytest.approx(4, rel=0.01)
    with pytest.raises(Failure, match="no weight hangs"):
        pads(lambda time: (0, 0, -5)).run(wait_for_steady_load)


@pytest.mark.parametrize(("alike", "reason"), [(True, None), (False, "disturbed")])
def test_fingers_are_in_step_while_they_move_alike(alike, reason):
    robot = FakeBench("roll_object")
    watch = robot.start(keep_in_step)
    robot.step(2)
    for finger in robot.devices["hand"].fingers[: 3 if alike else 2]:
        finger.track((0.005, 0, 0))
    robot.step(50)
    assert (watch.failure and watch.failure.reason) == reason
