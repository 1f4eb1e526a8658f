import json
import shlex
from pathlib import Path
from unittest.mock import Mock

import pytest

import tactree as api
from tactree.runs.sitting import Sitting

TREE = """
cell: c.yaml
inputs: {t: 0.05 s, rest: 0.03 s}
do: [timeout: {after: $t, do: [ask: {question: Go on}]}, wait: {for: $rest}]
"""
CELL = """
extends: fake
inputs: {slowest: 0.1 s}
operator: {answers: [ok], delay: {between: [0 s, $slowest]}}
"""
COMPARE = "compare t.yaml t.yaml -n 30 --jobs 1"


@pytest.fixture(autouse=True)
def files(write):
    write(t_yaml=TREE, c_yaml=CELL, v_yaml="t: 1 s\nrest: 0.01 s")


def test_better_values_are_found_better_with_the_seeds_that_they_gain(tactree):
    failed = tactree("eval t.yaml -n 30 -j 1 --json").json["failures"][0]["seeds"]
    report = tactree(f"{COMPARE} --values-b v.yaml --json --out c").json
    assert (report["better"], report["gained"], report["lost"]) == ("B", failed, [])
    assert report["success"]["p_value"] == pytest.approx(2 * 0.5 ** len(failed))
    assert (report["seconds"]["change"], report["seconds"]["better"]) == (pytest.approx(-0.02), "B")
    assert json.loads(Path("c/comparison.json").read_text()) == report


def test_the_printed_commands_repeat_a_seed_on_each_side(tactree):
    out = tactree(f"{COMPARE} --set t=0.04s --set-a t=1s").out
    assert "A is better" in out
    commands = [shlex.split(line)[2:] for line in out.splitlines() if "tactree run" in line]
    assert [tactree("", *command).status for command in commands] == [0, 1]


def test_a_report_of_a_comparison_points_to_its_sides(tactree):
    tactree("compare t.yaml t.yaml -n 2 -j 1 --out c")
    refused = tactree("report c")
    assert (refused.status, str(Path("c/a")) in refused.err) == (2, True), refused.err
    assert tactree("report c/a").status == 0


def test_a_tree_is_no_better_than_itself(tactree):
    out = tactree(COMPARE).out
    assert "No difference shown in success.\nIt takes about" in out
    assert "--seed 30\n" in out


def test_folders_and_python_give_what_running_both_gives(tactree):
    ran = tactree(f"{COMPARE} --seed 5 --values-b v.yaml --json --out c").json
    reports = [
        tactree("compare c/a c/b --json").json,
        tactree("compare c/a t.yaml --values v.yaml -j 1 --json").json,
        api.compare(api.load("t.yaml"), "c/b", jobs=1).to_json(),
    ]
    for report in reports:
        assert all(report[key] == ran[key] for key in ("success", "seconds", "gained", "verdict"))


def test_it_resumes_and_runs_only_what_is_missing(tactree):
    tactree(f"{COMPARE} -n 4 --seed 5 --out c")
    done = tactree(f"{COMPARE} -n 6 --resume c --json")
    assert (done.json["trials"], done.err.count("with 4 trials done")) == (6, 2)
    assert tactree("compare t.yaml t.yaml -j 1 --resume c --json").json["trials"] == 6


def test_an_extension_that_is_cut_short_leaves_no_outdated_verdict(tactree, monkeypatch):
    tactree(f"{COMPARE} -n 2 --out c")
    monkeypatch.setattr(Sitting, "save", Mock(side_effect=KeyboardInterrupt))  # As a kill would.
    assert tactree(f"{COMPARE} -n 3 --resume c").status == 130
    assert list(Path("c").rglob("*.json")) == [Path("c/b/evaluation.json")]


def test_another_speed_gets_a_warning(tactree):
    tactree("eval t.yaml -n 2 -j 1 --speed 50% --out e")
    assert "A ran at 50% of full speed, and B at 100%" in tactree("compare e t.yaml -j 1").out


def test_a_cell_with_other_inputs_gets_a_warning(tactree):
    report = tactree(f"{COMPARE} -n 2 --set-b cell.slowest=1s --json").json
    assert not report["same_cell"]
    assert "different cells (cell.slowest)" in report["warnings"][0]


def test_what_cannot_be_compared_is_refused(tactree, write):
    write(u_yaml="cell: fake\ndo: [succeed]")
    write(lab_yaml="backend: franka\ndevices: {arm: {type: fr3, host: robot.example}}")
    for seed, name in enumerate("efg"):
        tactree(f"eval t.yaml -n 2 -j 1 --seed {2 * seed} --out {name}")
    summary = Path("g/evaluation.json")
    summary.write_text(summary.read_text().replace('"complete": true', '"complete": false'))
    refusals = {
        "t.yaml u.yaml": "name one cell",
        "u.yaml u.yaml --cell lab.yaml": "is a real robot",
        "e f": "seeds 0 to 1 and 2 to 3; evaluate again",
        "e t.yaml -n 3": "seeds 0 to 1; leave out -n",
        "e e -n 3": "-n: this needs the same seeds",
        "e .": ".: this folder holds no evaluation",
        "e e --set-b t=1s": "has been run already",
        "e e --set t=1s": "leave out",
        "g g": "unfinished",
    }
    for line, words in refusals.items():
        refused = tactree(f"compare {line}")
        assert (refused.status, words in refused.err) == (2, True), refused.err
