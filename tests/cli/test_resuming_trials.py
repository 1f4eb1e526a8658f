import json
import os
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import tactree as api
from tests.full_disk import disk_full_at

SKILLS = """
import os
from pathlib import Path
from tactree import skill
from helper import LUCKY

@skill(reason="unlucky")
def counted(*, model: Path, table: Path) -> bool:
    with open("starts.txt", "a") as starts:
        starts.write(".")
        number = starts.tell()
    if number == 4 and "SIGNAL" in os.environ:
        os.kill(os.getpid(), int(os.environ["SIGNAL"]))
    return LUCKY
"""
TREE = """
cell: c.yaml
inputs: {t: 0.3 s}
do:
  - counted: {model: m.npz, table: table.csv}
  - timeout: {after: $t, do: [ask: {question: Go on}]}
"""
CELL = "extends: fake\noperator: {answers: [ok], delay: {between: [0.1 s, 0.5 s]}}"
EVAL = "eval t.yaml --skills s.py -n 8 --seed 10 --jobs 1 --json"
OF_THE_SITTING = ("cpu_seconds", "peak_memory", "resumed", "folder", "resume_command")


@pytest.fixture(autouse=True)
def files(write, monkeypatch):
    monkeypatch.delitem(sys.modules, "helper", raising=False)
    write(starts_txt="", table_csv="1")
    write(t_yaml=TREE, c_yaml=CELL, s_py=SKILLS, helper_py="LUCKY = True", m_npz="weights")


@pytest.fixture
def cut_short(tactree, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("SIGNAL", str(signal.SIGINT.value))
        return tactree(f"{EVAL} --min-success 0 --out e")


def assert_as_uninterrupted(tactree, resumed, kept):
    assert (resumed.status, resumed.json["resumed"]) == (0, kept)
    assert Path("starts.txt").stat().st_size == 9  # Only the trial that was cut off ran again.
    whole = tactree(f"{EVAL} --min-success 0 --out whole").json
    assert 0 < whole["successes"] < 8
    for name in whole.keys() - OF_THE_SITTING:
        assert resumed.json[name] == whole[name], name
    assert Path("e/trials.jsonl").read_text() == Path("whole/trials.jsonl").read_text()
    assert sorted(os.listdir("e")) == sorted(os.listdir("whole"))


def test_after_ctrl_c_the_printed_command_resumes(tactree, cut_short):
    report = cut_short.json
    assert (cut_short.status, report["trials"], report["passed"]) == (130, 3, False)
    assert report["resume_command"] in cut_short.err
    assert_as_uninterrupted(tactree, tactree("", *shlex.split(report["resume_command"])[1:]), 3)


def test_after_a_kill_and_a_torn_line_it_resumes(tactree):
    line, signalled = f"{EVAL} --min-success 0", os.environ | {"SIGNAL": str(signal.SIGKILL.value)}
    subprocess.run([sys.executable, "-m", "tactree", *line.split(), "--out", "e"], env=signalled)
    with open("e/journal.jsonl", "a") as journal:
        journal.write('{"settings": {')
    assert "was killed" in tactree("report e").err
    assert_as_uninterrupted(tactree, tactree(f"{line} --resume e"), 3)


def test_a_full_disk_stops_it_and_loses_no_saved_trial(tactree):
    with disk_full_at(5000):
        stopped = tactree(f"{EVAL} --out e")
    assert (stopped.status, stopped.json["stopped"]["reason"]) == (3, "unsaved")
    kept = stopped.json["trials"]
    assert 0 < kept < 8
    assert_as_uninterrupted(tactree, tactree(f"{EVAL} --min-success 0 --resume e"), kept)


@pytest.mark.parametrize("name", ["t.yaml", "c.yaml", "s.py", "helper.py", "m.npz", "table.csv"])
def test_it_refuses_to_resume_after_an_edit(tactree, cut_short, name):
    before = Path("e/journal.jsonl").read_bytes()
    Path(name).write_text(Path(name).read_text() + "\n")
    refused = tactree(f"{EVAL} --resume e")
    assert (refused.status, f"{name}); go back" in refused.err) == (2, True), refused.err
    assert Path("e/journal.jsonl").read_bytes() == before


def test_it_refuses_other_settings_seeds_and_folders(tactree, cut_short):
    refusals = {
        "--resume e --set t=1s": "settings (t)",
        "--resume e --time-limit 9s": "options (--time-limit)",
        "--resume e --speed 50%": "--speed",
        "--resume e --mock counted=success": "--mock",
        "--resume e --answer no": "--answer",
        "--resume e --seed 11": "began at seed 10",
        "--resume e -n 7": "began with 8 trials",
        "--resume e --out f": "leave this out",
        "--resume f": "nothing to resume",
        "--out e": "--resume in place of --out",
    }
    for more, words in refusals.items():
        refused = tactree(f"{EVAL} {more}")
        assert (refused.status, words in refused.err) == (2, True), refused.err
    assert json.loads(Path("e/evaluation.json").read_text()) == cut_short.json


def test_what_is_left_out_stays_as_it_was_last_given(tactree, monkeypatch):
    tactree(f"{EVAL} -n 2 --min-success 0 --out e")
    bare = "eval t.yaml --skills s.py --jobs 1 --json --resume e"
    with monkeypatch.context() as patch:
        patch.setenv("SIGNAL", str(signal.SIGINT.value))
        assert tactree(f"{bare} -n 8 --min-success 1").status == 130
    Path("e/evaluation.json").unlink()  # As a kill leaves it.
    assert "extended to 3 trials" in tactree(f"{bare} -n 2").err
    done = tactree(bare)
    kept = [done.json[name] for name in ("seed", "trials", "min_success", "passed")]
    assert (done.status, kept) == (1, [10, 8, 1, False])
    assert api.load("t.yaml", skills="s.py").evaluate(jobs=1, resume="e").trials == 8
    assert json.loads(Path("e/evaluation.json").read_text())["passed"] is False


def test_python_extends_an_evaluation_to_the_results_of_a_longer_one():
    task = api.load("t.yaml", skills="s.py")
    task.evaluate(3, jobs=1, out="e")
    longer = task.evaluate(6, jobs=1, resume="e")
    assert Path("starts.txt").stat().st_size == 6
    expected = task.evaluate(6, jobs=1).results
    assert (tuple(longer.results), longer.results[-1]) == (expected, expected[-1])


def test_a_model_that_changes_midway_stops_it_but_the_tree_may():
    task = api.load("t.yaml", skills="s.py")
    edit = Path("t.yaml").write_text
    assert task.evaluate(2, jobs=1, out="e", progress=lambda _: edit("do: [fail]")).trials == 2
    with pytest.raises(api.Abort, match=r"m\.npz was edited"):
        task.evaluate(2, jobs=1, out="f", progress=lambda _: Path("m.npz").write_text("other"))
