"""Checking parts by feel, and watching for a side load. The examples' tests do so in MuJoCo."""

import pytest
from pytest import approx

from tactree import Failure, Pose
from tactree.skills.grasping import FINGERTIP, open_gripper, pick
from tactree.skills.inspecting import check_parts, find_parts
from tactree.skills.side_load import detect_side_load

PLACES = [Pose((0.4, y, 0.2)) for y in (0.0, 0.04, 0.08)]
HEIGHT = 0.03


def stand(robot, place, off=0.0):
    """A part 12 mm wide, whose top is this far off its height."""
    top = place.z + HEIGHT + off + FINGERTIP
    robot.add_force(lambda at: (0, 0, 2e4 * max(top - at.z, 0) * (abs(at.y - place.y) < 0.006)))


def test_finds_the_parts_at_either_end_of_the_tolerance(robot):
    stand(robot, PLACES[0], 0.0025)
    stand(robot, PLACES[2], -0.0025)
    assert robot.run(find_parts, at=PLACES, height=HEIGHT) == (True, False, True)


def test_a_part_that_stands_too_high_is_not_counted(robot):
    stand(robot, PLACES[0], 0.005)
    with pytest.raises(Failure, match=r"blocked.*\+4\.\d mm off"):
        robot.run(find_parts, at=PLACES, height=HEIGHT)


def test_a_push_from_the_side_is_neither_a_part_nor_a_gap(robot):
    robot.add_force(lambda at: (6 * (at.z < PLACES[0].z + HEIGHT + FINGERTIP), 0, 0))
    with pytest.raises(Failure, match="blocked"):
        robot.run(find_parts, at=PLACES, height=HEIGHT)


def test_a_check_ends_at_its_count_or_names_the_gaps(robot):
    stand(robot, PLACES[1])
    robot.run(check_parts, at=PLACES, count=1, height=HEIGHT)
    assert robot.arm.state.pose.y == approx(PLACES[1].y, abs=1e-3)
    with pytest.raises(Failure, match=r"missing_part.*1 of 2.*0, 2"):
        robot.run(check_parts, at=PLACES, count=2, height=HEIGHT)


def test_fingers_that_would_sweep_off_a_good_part_do_not_move(robot):
    with pytest.raises(Failure, match=r"over_limit.*clearance"):
        robot.run(find_parts, at=PLACES, height=HEIGHT, tolerance=0.006)
    assert robot.time <= 0.01


def test_the_bare_place_is_never_counted_as_a_thin_part(robot):
    stand(robot, PLACES[0], -HEIGHT)
    with pytest.raises(Failure, match=r"over_limit.*bare place"):
        robot.run(find_parts, at=PLACES[:1], height=0.003)
    assert robot.run(find_parts, at=PLACES[:1], height=0.0025, tolerance=0.001) == (False,)


def test_pick_weighs_the_part_and_not_the_sensors_bias(robot):
    robot.add_part(width=0.02)
    robot.add_force(lambda at: (0, 0, -1.0 - 0.5 * robot.gripper.state.holding))
    robot.run(pick, at=PLACES[0], heaviest=0.6)
    robot.run(open_gripper)
    with pytest.raises(Failure, match=r"too_heavy.*0\.5\d N"):
        robot.run(pick, at=PLACES[0], heaviest=0.4)


def test_only_the_force_across_the_axis_is_a_side_load(robot):
    force = [3.0, 20.0, 3.0]
    robot.add_force(lambda at: force)
    watch = robot.start(detect_side_load, axis=(0, -2, 0), limit=5)
    assert watch.step(20)
    force[0] = force[2] = 4.0
    assert not watch.step(20)
    with pytest.raises(Failure, match="overloaded"):
        watch.finish()
