"""pick_gently, stabilize_grip and the tree `carry`."""

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Failure, Pose
from tactree.hal.sim import meddling
from tactree.hal.touch_spec import DOME
from tactree.skills.grasping import close_gripper
from tactree.skills.grip_carrying import CarryingLaw
from tactree.skills.grip_law import MARGIN, RELAXING, GripLaw, PinchLaw
from tactree.skills.motion import retract
from tactree.skills.slip import pick_gently, stabilize_grip

G, TAXELS = 9.81, len(DOME.positions)


def felt(press, shear):
    return np.broadcast_to(np.array((0, shear, -press)) / TAXELS, (5, 2, TAXELS, 3))


def test_an_alarm_raises_the_grip_by_the_margin_and_it_then_relaxes():
    law = GripLaw(2.0, most=10.0, feed_forward=False)
    assert law.update(felt(2, 1), True, 0.01) == approx(2 * MARGIN)
    forces = [law.update(felt(2, 1), False, 0.01) for _ in range(100)]
    assert forces[-1] == approx(2 * MARGIN * np.exp(-RELAXING))


def test_a_grip_that_is_too_hard_falls_to_its_margin_over_the_proven_friction():
    law = PinchLaw(8.0, most=10.0)
    law.friction = 0.5
    forces = [law.update(felt(law.force, 1), False, 0.01) for _ in range(50)]
    assert forces[-1] == approx(MARGIN * 1 / 0.5, rel=0.02)


@pytest.mark.parametrize(
    ("shape", "mass", "friction"), [("box", 0.06, 0.9), ("cylinder", 0.5, 0.3), ("ball", 0.25, 0.6)]
)
def test_carry_delivers_with_little_more_grip_than_the_part_needs(shape, mass, friction):
    settings = {"cell.shape": shape, "cell.mass": f"{mass} kg", "cell.friction": friction}
    result = tactree.load("carry", settings=settings).run(1)
    assert result.succeeded and result.metrics["part.grip_ratio"] < 1.8


@pytest.fixture
def picking(sim_robot):
    robot = sim_robot("slippery_object", settings={"mass": "200 g", "friction": "0.5"})
    return robot, robot.backend.world.grip("part"), {"at": robot.frames["part"], "height": 0.0}


def test_a_part_that_needs_more_than_its_limit_is_not_crushed_but_reported(picking):
    robot, truth, where = picking
    assert robot.run(pick_gently, limit=3.5, **where) == approx(1.4 * 0.2 * G, rel=0.2)
    holding = robot.start(stabilize_grip, limit=3.5)
    robot.run(retract, by=0.1)
    for _ in range(200):
        robot.backend.meddle(meddling.add_mass, "part", 0.002)
        holding.step()
    assert holding.failure.reason == "slipped" and 3.4 < truth.peak_force < 3.5 * 1.02


def test_a_part_that_cannot_be_lifted_within_its_limit_stays_where_it_is(picking):
    robot, truth, where = picking
    with pytest.raises(Failure) as failure:
        robot.run(pick_gently, limit=1.0, **where)
    assert failure.value.reason == "slipped" and not truth.aloft and truth.peak_force < 1.02


def test_a_slide_that_the_model_misses_is_not_taken_for_a_lift(sim_robot):
    robot = sim_robot("slippery_object", settings={"mass": "300 g"})  # a ball
    with pytest.raises(Failure, match="slips at its limit"):
        robot.run(pick_gently, at=robot.frames["part"], height=0.0, limit=1.0)


def test_a_heavy_slippery_ball_comes_up_with_little_slide(sim_robot):
    robot = sim_robot("slippery_object", settings={"mass": "500 g", "friction": "0.35"})
    truth = robot.backend.world.grip("part")
    robot.run(pick_gently, at=robot.frames["part"], height=0.0, limit=40.0)
    assert truth.lifted and truth.slip < 0.0013


def test_a_hand_that_sinks_still_grips_for_the_weight_at_rest():
    law = CarryingLaw(2.6, most=10.0)
    law.friction = 0.5
    for g_force in [1.0] * 20 + [*np.linspace(1, 0.7, 30)] + [0.7] * 30:
        law.g_force = g_force
        law.update(felt(law.force, g_force), False, 0.01)
    assert law.force == approx(MARGIN * 1 / 0.5, rel=0.05)


def test_a_least_grip_above_the_limit_is_refused_before_anything_moves():
    with pytest.raises(tactree.InputError, match="the limit is 1 N, and least is 5 N"):
        tactree.load("carry", settings={"limit": "1 N", "least": "5 N"})


def test_the_grip_follows_a_rising_load_up_to_the_limit(tactile_robot):
    robot = tactile_robot
    robot.add_part(width=0.03)
    robot.run(close_gripper, force=3.0)
    secure = np.where(np.arange(TAXELS)[:, None] % 2, (0, 1.6, 1), (0, 0.4, 1))
    robot.script_touch(lambda time: felt(3.0, 0.5)[0] * secure)
    robot.step()
    holding = robot.start(stabilize_grip, limit=5.0)
    holding.step(5)
    assert robot.gripper.grip == approx(3.0, rel=0.05)
    robot.script_touch(lambda time: felt(3.0, 1.5)[0] * secure)
    holding.step(5)
    assert robot.gripper.grip == 5.0


def test_an_empty_hand_has_nothing_to_pick_or_hold(tactile_robot):
    at = Pose((0.5, 0, 0.1))
    for skill, ports, reason in (
        (stabilize_grip, {}, "not_holding"),
        (pick_gently, {"at": at}, "missed_grasp"),
    ):
        with pytest.raises(Failure) as failure:
            tactile_robot.run(skill, limit=5.0, **ports)
        assert failure.value.reason == reason


def test_check_refuses_carry_on_a_hand_whose_force_is_fixed(tmp_path):
    cell = tmp_path / "cell.yaml"
    cell.write_text("extends: slippery_object\ndevices: {gripper: {type: franka_hand}}\n")
    assert any("cannot change its force" in str(each) for each in tactree.check("carry", cell))
