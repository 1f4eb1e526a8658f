import json
import shlex
from pathlib import Path

import pytest

from tactree.cli.evaluation_summary import percent

SKILLS = """
import itertools
from tactree import skill

calls = itertools.count()

@skill(reason="unlucky")
def three_in_four() -> bool:
    return next(calls) % 4 != 1
"""
EVAL = "eval t.yaml --skills s.py -n 8 --seed 10 --jobs 1"


@pytest.fixture(autouse=True)
def files(write):
    write(t_yaml="cell: fake\ninputs: {t: 1 s}\ndo: [wait: {for: $t}, three_in_four]", s_py=SKILLS)


def test_the_summary_counts_the_trials_and_each_is_saved(tactree):
    done = tactree(f"{EVAL} --json --out here")
    report = done.json
    assert (done.status, report["trials"], report["successes"]) == (0, 8, 6)
    assert (report["median_seconds"], report["sim_seconds"]) == (1, 8)
    assert report["cpu_seconds"] > 0
    assert 1e7 < report["peak_memory"] < 1e11
    (group,) = report["failures"]
    assert (group["node"], group["reason"]) == ("three_in_four", "unlucky")
    assert group["seeds"] == [11, 15]
    assert json.loads(Path("here/evaluation.json").read_text()) == report
    trials = map(json.loads, Path("here/trials.jsonl").read_text().splitlines())
    assert [trial["seed"] for trial in trials] == list(range(10, 18))


@pytest.mark.parametrize(("rate", "status"), [("0.75", 0), ("75%", 0), ("0.76", 1), ("75", 2)])
def test_min_success_decides_the_exit_status(tactree, rate, status):
    assert tactree(f"{EVAL} --min-success {rate}").status == status


def test_a_false_success_counts_against_min_success(tactree, write):
    write(idle_yaml="cell: peg_in_hole\ndo: [succeed]")
    done = tactree("eval idle.yaml -n 1 --set cell.cameras=false --min-success 1% --json")
    assert (done.status, done.json["false_successes"], done.json["passed"]) == (1, 1, False)


def test_no_rate_is_shown_as_a_mark_that_it_misses():
    rates = 99_999 / 100_000, 98_999 / 100_000, 29 / 100, 1
    assert list(map(percent, rates)) == ["99.99%", "98.99%", "29.00%", "100.00%"]


def test_the_printed_command_repeats_the_failure(tactree):
    out = tactree(f"{EVAL} --time-limit 2s --set", "t=3 s").out
    assert "8 × time_limit at wait" in out
    (line,) = (line for line in out.splitlines() if "tactree run" in line)
    again = tactree("", *shlex.split(line)[1:], "--json").json
    assert (again["seed"], again["reason"], again["inputs"]) == (10, "time_limit", {"t": 3})


def test_a_worker_that_dies_aborts_the_evaluation_with_a_message(tactree, write):
    write(s_py=SKILLS.replace("return next(calls) % 4 != 1", "import os; os._exit(9)"))
    done = tactree("eval t.yaml --skills s.py -n 4 --jobs 2 --json")
    assert (done.status, done.json["complete"], done.json["trials"]) == (3, False, 0)
    assert done.json["stopped"]["reason"] == "worker_crashed"
