import json
from pathlib import Path

import pytest

import tactree as library

TREE = """
cell: fake
inputs:
  dwell: {default: 0.5 s, min: 0.01 s, max: 0.6 s}
  needed: 0.2 s
  note: plain
do:
  - wait: {for: $dwell}
  - if: {test: $dwell < $needed, then: [fail: {reason: too_soon}]}
"""
SKILLS = """
import os, signal
from pathlib import Path
from tactree import skill

@skill(reason="never")
def counted() -> bool:
    with open("starts", "a") as file:
        file.write(".")
    if Path("starts").stat().st_size == 50:
        os.kill(os.getpid(), signal.SIGINT)
    return True
"""
TUNE = "tune t.yaml -n 100 --check 20 --jobs 1"


@pytest.fixture(autouse=True)
def files(write):
    write(t_yaml=TREE, s_py=SKILLS)


def test_it_comes_close_to_the_edge_of_failure_and_run_takes_the_values(tactree):
    done = tactree(f"{TUNE} --json --kl 0.8 --set", "note=a: b")
    report = done.json
    assert (done.status, report["status"], report["file"]) == (0, "tuned", "t.values.yaml")
    assert max(each["kl"] for each in report["rounds"]) <= 0.8 + 1e-9
    assert sum(each["trials"] for each in report["rounds"]) == 80
    assert sorted(path.name for path in Path().glob("t.*")) == ["t.values.yaml", "t.yaml"]
    assert Path("t.yaml").read_text() == TREE
    run = tactree("run t.yaml --values t.values.yaml --json").json
    assert (run["status"], run["inputs"]["note"]) == ("success", "a: b")
    assert 0.2 <= run["seconds"] == report["check"]["after"]["median_seconds"] < 0.4


def test_values_tuned_across_settings_suit_the_most_demanding(tactree):
    report = tactree(f"{TUNE} --json --across needed=0.1s,0.3s").json
    assert (report["status"], report["check"]["after"]["successes"]) == ("tuned", 20)
    assert 0.3 <= report["check"]["after"]["median_seconds"] < 0.5


def test_a_start_that_cannot_be_bettered_is_kept(tactree):
    done = tactree(f"{TUNE} --set dwell=0.2s")
    assert done.status == 1
    assert "Keep the starting values" in done.out
    assert [path.name for path in Path().glob("t.*")] == ["t.yaml"]


def test_it_resumes_to_the_same_end_without_repeating_a_trial(tactree, write):
    write(t_yaml=TREE + "  - counted\n")
    line = f"{TUNE} --skills s.py --set needed=0s --json"
    stopped = tactree(line)
    assert (stopped.status, stopped.json["status"]) == (130, "interrupted")
    journal = Path("t.values.yaml.journal")
    assert "began with other settings" in tactree(f"{line} --set dwell=0.4s").err
    assert "began with --seed 0, no --max-force" in tactree(f"{line} --seed 1 --max-force 9N").err
    write(s_py=SKILLS + "\n")
    assert "began with other files" in tactree(line).err
    write(s_py=SKILLS)
    with journal.open("a") as file:
        file.write('{"seed": 10')  # As a kill leaves it.
    resumed = tactree(line).json
    starts = Path("starts").stat().st_size
    whole = tactree(f"{line} --out whole.yaml").json
    assert (resumed["resumed"], whole["resumed"]) == (49, 0)
    assert Path("starts").stat().st_size - starts == starts - 1
    assert all(resumed[key] == whole[key] for key in ("winner", "rounds", "check"))


@pytest.mark.parametrize(
    ("more", "said"),
    [
        ("--only dwel", 'did you mean "dwell"'),
        ("--across needed=1s,2mm", "--across needed: needed needs a duration"),
        ("--only needed --across needed=1s,2s", "is given by --across"),
        ("--across needed=", "--across"),
        ("--out s.py", "exists already"),
        ("--max-loss 5", "from 0% to 100%"),
        ("--time -1", "a number from 0"),
        ("--success 0", "must cost something"),
        ("--max-force 20", "with a unit"),
        ("--kl nan", "from 0.01 to 5"),
        ("--cell lab.yaml", "is a real robot"),
    ],
)
def test_bad_input_is_refused_before_any_trial(tactree, write, more, said):
    write(lab_yaml="backend: franka\ndevices: {arm: {type: fr3, host: 127.0.0.1}}")
    done = tactree(f"{TUNE} {more}")
    assert (done.status, said in done.err) == (2, True), done.err
    assert not list(Path().glob("*.journal"))


def test_a_tree_without_bounds_is_told_how_to_get_them(tactree, write):
    write(t_yaml="inputs: {t: {default: 1 s, min: 0 s}}\ndo: [wait: {for: $t}]")
    assert "no input is a number with a min and a max" in tactree(TUNE).err


def test_set_goes_before_the_values_and_eval_repeats_both(tactree, write):
    write(v_yaml="dwell: 0.3 s\nneeded: 0.1 s")
    report = tactree("eval t.yaml -n 1 --values v.yaml --set needed=1s --json").json
    assert (report["median_seconds"], report["successes"]) == (pytest.approx(0.3), 0)
    assert report["settings"] == {"dwell": "0.3 s", "needed": "1s"}
    assert "--values v.yaml" in report["run_command"]


@pytest.mark.parametrize("command", ["check", "run", "eval", "rehearse", "tune"])
def test_a_mistake_in_the_values_is_placed_in_their_file(tactree, write, command):
    write(v_yaml="# Mine\ndwell: 9 s\nneded: 1 s")
    problems = tactree(f"{command} t.yaml --values v.yaml --json").json["problems"]
    assert [(each["file"], each["line"]) for each in problems] == [("v.yaml", 2), ("v.yaml", 3)]
    assert "at most" in json.dumps(problems)


def test_load_takes_values_that_are_poses_and_those_of_the_cell(write):
    write(
        t_yaml="cell: peg_in_hole\ninputs: {at: {type: Pose}}\ndo: [succeed]",
        v_yaml="cell.shape: round\nat:\n  position:\n    - 1 mm\n    - 2 mm\n    - 3 mm",
    )
    task = library.load("t.yaml", values="v.yaml")
    assert task.tree.inputs["at"].position == pytest.approx([0.001, 0.002, 0.003])
    assert task.cell.inputs["shape"] == "round"
