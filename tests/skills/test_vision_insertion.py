"""`vision_force_insert` with the shipped model, in MuJoCo and on the fake robot."""

import pytest
from pytest import approx

import tactree
from tactree import Failure
from tactree.skills.grasping import close_gripper
from tactree.skills.vision_insertion import vision_force_insert
from tactree.testing import FakeBench

SEED = 5000


def with_cell(tmp_path, text, tree="insert", base="peg_held"):
    (cell := tmp_path / "cell.yaml").write_text(f"extends: {base}\n{text}")
    return tactree.load(tree, cell)


@pytest.mark.parametrize("shape", ["square", "triangle", "pentagon", "round"])
def test_a_hole_far_off_is_found_whatever_its_shape(shape):
    settings = {"cell.shape": shape, "cell.position_error": "15 mm"}
    result = tactree.load("insert", settings=settings).run(SEED)
    assert abs(result.drawn["socket.x"]) + abs(result.drawn["socket.y"]) > 0.008
    assert (result.status, result.goal_met) == ("success", True)


@pytest.mark.parametrize("seed", [1, 3])
def test_a_peg_so_large_that_the_model_misjudges_its_height_still_goes_in(seed):
    settings = {"cell.size": "40 mm", "cell.position_error": "15 mm"}
    result = tactree.load("insert", settings=settings).run(seed)
    assert (result.status, result.goal_met) == ("success", True)


@pytest.mark.parametrize("seed", [6, 13])
def test_a_wide_rough_peg_does_not_hunt_its_way_out_of_the_corner(seed):
    errors = {"cell.size": "40 mm", "cell.position_error": "15 mm"}
    result = tactree.load("insert", settings=errors).run(seed)
    assert result.succeeded and result.seconds < 8


def test_the_peg_starts_gripped_and_5_to_20_mm_above_the_real_hole():
    task, gaps = tactree.load("insert"), []
    for seed in range(40):
        robot = task.start(seed).robot
        gaps.append(robot.world.pose("peg").z - robot.world.pose("socket").z)
        assert robot.devices["gripper"].state.holding
    assert 0.0049 < min(gaps) < 0.007 and 0.018 < max(gaps) < 0.02


def test_a_hole_too_small_is_a_jam():
    result = tactree.load("insert", settings={"cell.clearance": "-0.05 mm"}).run(SEED)
    assert (result.reason, result.goal_met) == ("jammed", False)


def test_a_hole_too_shallow_is_a_jam_however_far_the_tool_has_come_down(tmp_path):
    result = with_cell(tmp_path, "objects: {socket: {depth: 6 mm}}").run(SEED)
    assert result.reason == "jammed" and result.metrics["peg.depth"] == approx(0.006, abs=1e-4)


@pytest.mark.parametrize("shape", ["square", "triangle", "round"])
@pytest.mark.parametrize("cameras", ["true", "false"])
def test_a_hole_a_hair_too_shallow_gives_no_success(tmp_path, shape, cameras):
    inputs = f"{{shape: {shape}, cameras: {cameras}, position_error: 1 mm, yaw_error: 1 deg}}"
    skill = "vision_force_insert: {" if cameras == "true" else "force_insert: {hole: $frames.hole,"
    (tree := tmp_path / "tree.yaml").write_text(f"do: [{skill} depth: 10 mm}}]")
    task = with_cell(tmp_path, f"inputs: {inputs}\nobjects: {{socket: {{depth: 9.9 mm}}}}", tree)
    assert {task.run(SEED + trial).reason for trial in range(4)} == {"jammed"}


def test_a_part_that_vanishes_was_dropped(tmp_path):
    assert with_cell(tmp_path, "faults: [{missing: peg, at: 1 s}]").run(SEED).reason == "dropped"


def test_assemble_falls_back_on_feel_when_a_camera_is_dead(tmp_path):
    text = "inputs: {position_error: 1 mm, yaw_error: 1.5 deg}\nfaults: [{drop_out: left}]"
    result = with_cell(tmp_path, text, "assemble", "peg_in_hole").run(SEED)
    ends = {e.node: e.failure and e.failure.reason for e in result.events if e.event != "start"}
    assert result.succeeded and (ends["by sight"], ends["corner first"]) == ("unavailable", None)


def test_blank_pictures_and_free_space_give_no_success():
    robot = FakeBench("peg_held")
    robot.add_part(width=0.02)
    robot.run(close_gripper, reach=0.035)
    with pytest.raises(Failure, match=r"no_hole|no_contact"):
        robot.run(vision_force_insert, depth=0.01)


@pytest.mark.parametrize("skill", ["vision_force_insert", "force_insert"])
def test_an_oily_peg_that_stops_short_and_slides_up_the_fingers_has_slipped(tmp_path, skill):
    (tree := tmp_path / "tree.yaml").write_text(
        f"do: [{skill}: {{hole: $frames.hole, depth: 10 mm}}]"
    )
    cell = """
objects: {socket: {depth: 6 mm, vary: null}}
faults: [{oily: peg, friction: 0.13, at: 2.5 s}]
"""
    result = with_cell(tmp_path, cell, tree).run(SEED)
    assert result.reason == "slipped" and result.metrics["peg.depth"] < 0.0061


def test_a_peg_that_grows_heavy_is_not_driven_harder_into_the_bottom(tmp_path):
    task = with_cell(tmp_path, "faults: [{heavier: peg, by: 1.5 kg, over: 0.3 s, at: 2.3 s}]")
    assert max(task.run(SEED + trial).peak_force for trial in range(4)) < 40


def test_assemble_sees_the_peg_knocked_out_while_it_backs_away(tmp_path):
    fault = "faults: [{shove: peg, force: 1 N, direction: z, when: retract, at: 0.2 s}]"
    assert with_cell(tmp_path, fault, "assemble", "peg_in_hole").run(SEED).reason == "knocked"


def test_assemble_feels_a_damaging_blow_that_its_retreat_does_not(tmp_path):
    fault = "{shove: arm, force: 60 N, direction: z, when: retract, duration: 50 ms}"
    (cell := tmp_path / "cell.yaml").write_text(f"extends: peg_in_hole\nfaults: [{fault}]")
    task = tactree.load("assemble", cell, mocks={"retract": "success@0.2s"})
    assert task.run(SEED).reason == "overloaded"
