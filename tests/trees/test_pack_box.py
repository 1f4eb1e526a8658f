"""The shipped tree and model pack a box, recover, and claim no success that the judge denies."""

from pathlib import Path

import numpy as np
import pytest

import tactree
from tactree.learning import packing
from tactree.perception.motion_model import load_motion
from tactree.trees.sources import LIBRARY


def run(tmp_path: Path, cell: str, **settings):
    (path := tmp_path / "cell.yaml").write_text(f"extends: box_in_box\n{cell}\n")
    return tactree.load("pack_box", path, settings=settings).run(0)


def starts(result, node):
    return sum(event.node == node and event.event == "start" for event in result.events)


def test_a_turned_box_is_packed_at_the_first_attempt(tmp_path):
    result = run(tmp_path, "")
    assert (result.status, result.goal_met, starts(result, "insert")) == ("success", True, 1)


def test_a_failed_insertion_is_made_good_by_taking_the_box_anew(tmp_path):
    shove = "{shove: arm, force: 12 N, direction: -x, duration: 6 s, when: insert}"
    result = run(tmp_path, f"faults: [{shove}]")
    assert (result.status, result.goal_met, starts(result, "pick")) == ("success", True, 2)


def test_a_box_set_down_where_no_carton_is_does_not_count_as_packed(tmp_path):
    result = run(tmp_path, "objects: {carton: {at: {position: [0.7 m, 0.3 m, 85 mm]}}}", attempts=1)
    assert (result.status, result.reason) == ("failure", "not_packed")


def test_a_box_beyond_the_demonstrations_is_left_alone(tmp_path):
    beyond = "at: {parent: $frames.box, position: [80 mm, 0 mm, 0 mm]}, vary: null"
    result = run(tmp_path, f"objects: {{box: {{{beyond}}}}}")
    assert (result.reason, result.peak_force) == ("out_of_range", 0)


def test_the_operator_packs_and_shows_the_phases_of_the_shipped_model():
    take, model = next(packing.takes()), load_motion(LIBRARY / "pack_box.npz")
    assert take.verdict.met
    assert [phase.name for phase in take.phases] == list(model.phases)
    assert "synthetic" in model.about["training"]["sources"]


@pytest.mark.parametrize("name", ["pick", "place", "insert", "retract"])
def test_no_phase_was_shown_more_than_ten_times_at_each_of_four_positions(name):
    phase = load_motion(LIBRARY / "pack_box.npz").phases[name]
    counts = [path.demonstrations for path in phase.paths]
    assert sum(counts) <= 40
    if phase.objects is not None:
        _, position = np.unique(phase.objects[:, :2].round(2), axis=0, return_inverse=True)
        assert np.bincount(position, counts).tolist() == [10] * 4


def test_a_box_that_is_shoved_after_its_release_gives_no_success(tmp_path):
    shove = "{shove: box, force: 15 N, direction: x, when: retract, at: 1 s}"
    result = run(tmp_path, f"faults: [{shove}]")
    assert (result.reason, result.goal_met) == ("knocked", False)
