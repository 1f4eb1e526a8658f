"""The job in MuJoCo, wrong trees that the judge must reject, and the loop on the fake robot."""

from pathlib import Path

import pytest

from tactree import load
from tactree.testing import FakeBench

HERE = Path(__file__).parent
TREE, CELL = HERE / "tend.yaml", HERE / "cell.yaml"
START = "set_signal: {high: start, pulse: 200 ms}"


def asked(result):
    return sum(entry.kind == "asked" for entry in result.dialogue)


def test_an_empty_feeder_calls_the_operator_and_the_job_goes_on():
    result = load(TREE, settings={"cell.feeds": "0"}).run(seed=1)
    assert (result.status, result.goal_met, result.returned) == ("success", True, 3)
    misses = [it for it in result.events if (it.node, it.event) == ("pick", "failure")]
    assert (len(misses), asked(result)) == (6, 2)


@pytest.mark.parametrize(
    ("fault", "reason", "starts"),
    [
        ("missing: blank, when: let go, at: 1.5 s", "lost_blank", 0),
        ("missing: blank, when: the wait for the start, at: 0.5 s", "forbidden", 1),
        ("shove: arm, force: 45 N, when: place", "overloaded", 0),
    ],
    ids=["a blank lost before the start", "and after it", "a blow"],
)
def test_a_mishap_in_the_machine_ends_the_job(tmp_path, fault, reason, starts):
    (cell := tmp_path / "cell.yaml").write_text(f"extends: {CELL}\nfaults: [{{{fault}}}]")
    result = load(TREE, cell).run()
    assert (result.reason, result.metrics["plc/running.rises"]) == (reason, starts)


@pytest.mark.parametrize(
    ("steps", "complaint"),
    [
        (START, "blank is 0.0 mm deep in chuck"),
        (f"move_to: {{pose: $frames.inside, via: [$frames.door]}}, {START}", "from chuck, under"),
        ("succeed", "rose 0 times, not 3"),
    ],
)
def test_the_judge_rejects_a_wrong_tree(sim_robot, steps, complaint):
    result = sim_robot(CELL).run_tree(f"do: [{steps}]")
    assert (result.status, result.goal_met) == ("success", False)
    assert complaint in " ".join(result.unmet)


def test_the_judge_sees_even_a_gentle_touch_of_the_fixture(sim_robot, tmp_path):
    (cell := tmp_path / "cell.yaml").write_text(f"extends: {CELL}\nkeep_out: {{fixture: null}}")
    tree = "do: [move_to: {pose: $frames.park}, move_by: {offset: [0 mm, 200 mm, 0 mm]}, "
    result = sim_robot(cell).run_tree(tree + "guarded_move: {direction: -z, travel: 150 mm}]")
    assert result.peak_force < 40 and "touched fixture" in " ".join(result.unmet)


def test_the_straight_way_to_the_chuck_is_refused(sim_robot):
    tree = "do: [pick: {at: $frames.feeder}, place: {above: $frames.chuck}]"
    result = sim_robot(CELL).run_tree(tree)
    assert result.reason == "blocked" and "fixture" in result.message
    assert "touched" not in " ".join(result.unmet)


def test_the_operator_can_give_up_and_the_machine_is_never_started():
    with FakeBench(CELL) as robot:
        result = robot.run_tree(TREE, answers=["quit"], mocks={"pick": "fail:missed_grasp"})
        assert (result.reason, asked(result)) == ("gave_up", 1)
        assert not robot.devices["plc"].read("running")


def test_a_stop_ends_the_wait_for_a_machine_that_is_not_ready():
    with FakeBench(CELL) as robot:
        robot.step(400)
        robot.set_inputs({"ready": False})
        result = robot.run_tree(TREE, stop_after=4)
    assert (result.status, result.returned) == ("success", 0)


def test_a_run_that_was_aborted_in_the_chuck_backs_out_and_goes_on(tmp_path):
    whole = load(TREE, stop_after=5).run()
    seated = next(it.time for it in whole.events if it.node == "let go")
    load(TREE).run(time_limit=seated - 0.1, out=tmp_path / "aborted")
    result = load(TREE, resume=tmp_path / "aborted").run()
    assert (result.status, result.goal_met, asked(result)) == ("success", True, 0)
