"""Feeling the margin of a grip, against scripted pads and against the simulator's truth."""

import pytest
from pytest import approx

from tactree import Failure
from tactree.skills.fingers import close_fingers
from tactree.skills.grip_margin import FeltGrip, check_first_grip, limit_grip, set_grip
from tactree.skills.motion import move_by
from tests.skills.test_fingers import Grasp


def pressing(force, shear):
    grasp = Grasp()
    grasp.shear[:] = shear
    grasp.bench.run(close_fingers, force=force)
    return grasp


@pytest.mark.parametrize(("friction", "force"), [(0.35, 4.5), (0.9, 3.0)])
def test_the_grip_is_set_to_suit_the_true_friction(sim_robot, friction, force):
    part = {"width": "40 mm", "mass": "0.3 kg", "friction": str(friction), "gain": "0"}
    robot = sim_robot("roll_object", settings=part)
    robot.run(close_fingers, force=force)
    robot.run(move_by, offset=[0, 0, 0.015], speed=0.03)
    felt, truth = robot.run(set_grip, margin=1.7), robot.backend.world.grip("part")
    assert felt.friction == approx(friction, rel=0.15)
    assert felt.weight == approx(0.3 * 9.81, rel=0.05)
    assert truth.force / truth.least == approx(1.7, rel=0.15)


def test_a_grip_is_not_set_without_a_weight():
    with pytest.raises(Failure, match=r"not_holding.*lift the part first"):
        pressing(3.0, shear=0.0).bench.run(set_grip)


@pytest.mark.parametrize(("force", "reason"), [(6.0, "crushed"), (2.0, "slipped")])
def test_the_watcher_fails_at_three_times_the_least_grip_and_at_the_least(force, reason):
    with pytest.raises(Failure, match=reason):
        pressing(force, shear=1.0).bench.run(limit_grip, grip=FeltGrip(0.5, 3.0, 9.0), most=3)


def test_the_first_grip_is_judged_by_the_present_weight():
    grip = FeltGrip(friction=0.5, weight=3.0, first=18.0)
    pressing(6.0, shear=2.0).bench.run(check_first_grip, grip=grip, most=3)
    with pytest.raises(Failure, match="crushed"):
        pressing(6.0, shear=1.0).bench.run(check_first_grip, grip=grip, most=3)
