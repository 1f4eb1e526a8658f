"""Feeling a material, on the fake robot and in MuJoCo."""

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Failure
from tactree.core.chance import Dice
from tactree.core.table_files import read_table
from tactree.hal.sim.samples import Catalogue
from tactree.skills.materials import identify_material, record_material


def wall_ahead(robot, stiffness=3000):
    return robot.add_wall(z=robot.arm.state.pose.z - 0.003, stiffness=stiffness)


def test_a_frictionless_wall_is_unknown_and_its_stiffness_is_told(robot):
    wall = wall_ahead(robot)
    with pytest.raises(Failure, match=r"(29|30)\d\d N/m, friction 0.0") as failure:
        robot.run(identify_material)
    assert failure.value.reason == "unknown_material"
    assert robot.arm.state.pose.z > wall.z


@pytest.mark.parametrize(
    ("limits", "words"), [({"pace": 0.05}, "allow 25"), ({"force": 10.0}, "feel different")]
)
def test_limits_that_would_change_the_slide_are_refused(robot, limits, words):
    robot.arm.limits = type(robot.arm.limits)(**limits)
    with pytest.raises(Failure, match=words):
        robot.run(identify_material)


def test_nothing_within_reach_is_no_material(robot):
    with pytest.raises(Failure) as failure:
        robot.run(identify_material, travel=0.003)
    assert failure.value.reason == "no_contact"


@pytest.mark.parametrize(
    ("push", "reason"), [((0, 0, 0), "lost_contact"), ((-20, 0, 4), "blocked")]
)
def test_an_edge_or_an_obstacle_ends_the_slide(robot, push, reason):
    start = robot.arm.state.pose

    def surface(pose):
        if pose.x - start.x > 0.01:
            return np.array(push, float)
        return np.array((0, 0, 3000 * max(start.z - 0.003 - pose.z, 0)))

    robot.add_force(surface)
    with pytest.raises(Failure) as failure:
        robot.run(identify_material)
    assert failure.value.reason == reason and start.z - robot.arm.state.pose.z < 0.01


def test_a_recording_holds_each_movement_at_the_set_force(robot, tmp_path):
    wall_ahead(robot)
    robot.run(record_material, into=str(tmp_path / "foam"))
    (file,) = (tmp_path / "foam").iterdir()
    press, dwell, slide = read_table(file).split("movement")
    assert [part.texts("movement")[0] for part in (press, dwell)] == ["press", "dwell"]
    assert slide.numbers("normal_force").mean() == approx(4, abs=0.3)


def test_a_sample_is_named_measured_and_pushed_to_its_mark():
    task = tactree.load("sort_by_touch", settings={"cell.material": 7})
    result = task.run(3)
    felt, drawn = result.variables["material"], result.drawn
    assert result.succeeded and felt["name"] == "material07" and felt["confidence"] > 0.9
    assert felt["stiffness"] == approx(drawn["sample.stiffness"], rel=0.1)
    assert felt["friction"] == approx(drawn["sample.friction"], rel=0.2)
    assert felt["grain"] == approx(drawn["sample.ridge_pitch"], rel=0.05)


@pytest.mark.parametrize("settings", [{"material": "50"}, {"material": "7", "stranger": "true"}])
def test_a_material_that_is_not_the_one_asked_for_is_refused(settings):
    settings = {f"cell.{name}": text for name, text in settings.items()}
    [problem] = tactree.check("sort_by_touch", settings=settings)
    assert "stranger" in str(problem)


def test_a_stranger_goes_to_mark_zero_and_is_not_called_sorted():
    result = tactree.load("sort_by_touch", settings={"cell.stranger": "true"}).run(1)
    assert result.goal_met and result.reason == "unknown_material"


def test_a_doubtful_name_is_felt_for_again_and_then_not_acted_on():
    task = tactree.load("sort_by_touch", settings={"cell.material": 27, "confidence": 1})
    # On some seeds the model is so sure that its confidence rounds to 1.
    result = next(result for result in map(task.run, range(8)) if not result.succeeded)
    starts = [event.node for event in result.events if event.event == "start"]
    assert starts.count("identify_material") == 3 and result.reason == "unknown_material"
    assert result.unmet == ("sample belongs at mark 27, and stands at 0",)


def test_the_judge_rejects_a_sample_at_another_mark():
    mocks = {"identify_material": "fail:unknown_material"}
    result = tactree.load("sort_by_touch", settings={"cell.material": 1}, mocks=mocks).run(0)
    assert result.unmet == ("sample belongs at mark 1, and stands at 0",)


def test_pieces_of_a_material_scatter_by_five_percent():

    pieces = np.array([Catalogue().specimen("s", 3, Dice(seed)) for seed in range(400)])
    assert pieces.std(axis=0) / Catalogue().nominal(3) == approx([0.05] * 4, rel=0.12)
