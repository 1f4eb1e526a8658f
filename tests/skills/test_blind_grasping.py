"""take_hold, grasp_stable, shift_grasp and their tree, on the fake robot and in MuJoCo."""

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Failure, Pose
from tactree.hal.touch_spec import DOME
from tactree.perception.grasp.contacts import centre_of, contacts_of
from tactree.perception.models import SHIPPED
from tactree.skills.blind_grasping import grasp_stable, shift_grasp, take_hold
from tactree.skills.motion import retract

PART = Pose((0.45, 0, 0))
GOOD, BAD = 400, 408
"""Seeds whose first grasp holds, and slips."""
LOW = DOME.positions[:, 1] > 0.005
"""The taxels at the end of the finger."""


def press(robot, taxels):
    """With 20 N on each pad."""
    robot.script_touch(lambda time: np.outer(taxels, (0, 0, -20 / np.sum(taxels))))
    robot.step(2)


@pytest.fixture
def gripping(tactile_robot):
    tactile_robot.add_part(width=0.05)
    assert tactile_robot.run(take_hold, at=PART) == approx(0.05)
    return tactile_robot


def test_a_full_pad_is_trusted_and_its_very_end_or_no_touch_is_not(gripping):
    for taxels, stable in (np.ones(13), True), (LOW, False):
        press(gripping, taxels)
        assert gripping.run(grasp_stable) is stable
    gripping.script_touch(lambda time: 0.0)
    gripping.step(2)
    assert not gripping.run(grasp_stable)


def test_a_model_of_another_kind_or_grip_is_refused(tactile_robot):
    tactile_robot.add_part(width=0.05)
    tactile_robot.run(take_hold, at=PART, force=4.0)
    with pytest.raises(Failure, match=r"bad_model.*knows grips of 20 N"):
        tactile_robot.run(grasp_stable)
    with pytest.raises(Failure, match=r"bad_model.*no grasp model"):
        tactile_robot.run(grasp_stable, model=SHIPPED / "slip.onnx")


def test_the_hand_shifts_towards_the_contacts_but_never_into_the_table(gripping):
    press(gripping, LOW)
    heights = []
    for _ in range(4):
        gripping.run(shift_grasp)
        heights.append(gripping.arm.state.pose.z)
    assert heights == approx([0.027, 0.019, 0.012, 0.012], abs=1e-3)


def test_a_lifted_part_is_not_let_go(gripping):
    gripping.run(retract, by=0.03)
    with pytest.raises(Failure, match="aloft"):
        gripping.run(shift_grasp)
    assert gripping.gripper.state.holding


def test_contacts_lie_where_the_simulator_has_them(sim_robot):
    robot = sim_robot("unknown_object", BAD)
    width = robot.run(take_hold, at=PART)
    felt = contacts_of(robot.fingertips.state, DOME, width)
    world, tool = robot.backend.world, robot.true_pose("arm")
    on_pads = [
        each.pos
        for each in world.data.contact
        if any("taxel" in world.model.geom(geom).name for geom in each.geom)
    ]
    true = (np.array(on_pads) - tool.position) @ tool.rotation
    assert np.linalg.norm(felt[:, None, :3] - true, axis=2).min(axis=1).max() < 0.005
    assert centre_of(felt)[2] > 0.003 and (felt[:, 1] * felt[:, 4] > 0).all()


@pytest.mark.parametrize(("seed", "holds"), [(GOOD, True), (BAD, False)])
def test_the_verdict_foretells_an_unjudged_lift(sim_robot, seed, holds):
    robot = sim_robot("unknown_object", seed)
    robot.run(take_hold, at=PART)
    assert robot.run(grasp_stable) is holds
    result = tactree.load("blind_grasp", settings={"judge": "false"}).run(seed=seed)
    assert (result.status == "success") is holds and result.goal_met is holds


def test_blind_grasp_regrasps_and_lifts_what_would_have_dropped():
    result = tactree.load("blind_grasp").run(seed=BAD)
    assert result.status == "success" and result.goal_met
    assert "shift_grasp" in [event.node for event in result.events]


def test_a_part_that_feels_secure_but_is_too_heavy_is_no_success():
    result = tactree.load("blind_grasp", settings={"cell.mass": "4 kg"}).run(seed=GOOD)
    assert result.reason == "not_holding" and not result.goal_met


def test_fingers_that_wedge_a_pointed_part_into_the_table_let_go(sim_robot):
    robot = sim_robot("unknown_object", 100031)
    with pytest.raises(Failure, match=r"missed_grasp.*wedging"):
        robot.run(take_hold, at=PART)
    assert robot.peak_force < 35


@pytest.mark.parametrize("seed", [0, 2], ids=["as_the_fingers_close", "after_it_has_slipped"])
def test_a_heavy_part_is_not_wedged_with_a_force_that_damages(tmp_path, seed):
    cell = tmp_path / "cell.yaml"  # The shapes that these two seeds wedge.
    cell.write_text("extends: unknown_object\nobjects: {part: {profile: {between: [0.3, 1.6]}}}")
    result = tactree.load("blind_grasp", cell, settings={"cell.mass": "1.5 kg"}).run(seed=seed)
    assert result.reason == "not_holding" and result.peak_force < 35
