"""`--resume`, on the fake robot. The tray among the examples tries it in MuJoCo."""

import json
import subprocess
import sys
import time
from contextlib import ExitStack

import pytest

from tactree import InputError, Observer, load, replay
from tactree.cli import main
from tests.full_disk import disk_full_at

COUNTER = """
inputs: {n: 0, most: 3, reach: 0 mm, spot: {position: [0 mm, 0 mm, 0 mm]}}
do:
  - repeat:
      while: $n < $most
      do:
        - wait: 1 s
        - set:
            n: $n + 1
            reach: $reach + 2 mm
            spot: {parent: $spot, position: [1 mm, 0 mm, 0 mm], rpy: [0 deg, 0 deg, 90 deg]}
"""
HANG = """
import time
from tactree import skill, tick

@skill
async def hang() -> None:
    while True:
        time.sleep(0.01)
        await tick()
"""


@pytest.fixture
def tree(tmp_path):
    (tmp_path / "counter.yaml").write_text(COUNTER)
    return tmp_path / "counter.yaml"


@pytest.fixture
def aborted(tree, tmp_path):
    load(tree, settings={"most": 5}).run(7, time_limit=2.5, out=tmp_path / "aborted")
    return tmp_path / "aborted"


def test_a_resumed_run_ends_as_an_unbroken_one_would(tree, aborted, tmp_path, capfd):
    out = tmp_path / "resumed"
    assert main(["run", str(tree), "--resume", str(aborted), "--out", str(out), "--json"]) == 0
    result, whole = json.loads(capfd.readouterr().out), load(tree, settings={"most": 5}).run()
    assert (result["seed"], round(result["seconds"]), result["variables"]["n"]) == (7, 3, 5)
    assert result["variables"]["reach"] == pytest.approx(0.01)
    for key in ("position", "rpy"):
        assert result["variables"]["spot"][key] == pytest.approx(whole.variables["spot"][key])
    assert replay(out).same


def test_a_setting_overrides_the_progress_once(tree, aborted, tmp_path):
    load(tree, resume=aborted, settings={"n": 0}).run(time_limit=1.5, out=tmp_path / "again")
    assert load(tree, resume=tmp_path / "again").tree.inputs["n"] == 1


def test_only_one_run_goes_on_from_another(tree, aborted):
    one, other = load(tree, resume=aborted), load(tree, resume=aborted)
    one.run()
    with pytest.raises(InputError, match="resumed already"):
        other.run()


def test_a_mocked_run_does_not_use_up_the_progress(tree, aborted):
    tree.write_text(COUNTER + "  - open_gripper\n")
    load(tree, resume=aborted, mocks={"open_gripper": "success"}).run()
    assert load(tree, resume=aborted).tree.inputs["n"] == 2


def test_keys_that_a_later_release_adds_are_passed_over(tree, aborted):
    file = aborted / "progress.json"
    file.write_text(json.dumps(json.loads(file.read_text()) | {"new": 1}))
    assert load(tree, resume=aborted).tree.inputs["n"] == 2


def test_another_tree_or_back_end_is_refused(tree, aborted, tmp_path):
    with pytest.raises(InputError, match="counter on the fake back end"):
        load(tree, "peg_in_hole", resume=aborted)
    with pytest.raises(InputError, match="same tree"):
        load(tree.rename(tmp_path / "other.yaml"), resume=aborted)


@pytest.mark.parametrize("text", [None, "{", "[]", '{"format": 1}'])
def test_a_run_without_readable_progress_is_refused(tree, aborted, text):
    file = aborted / "progress.json"
    file.unlink() if text is None else file.write_text(text)
    with pytest.raises(InputError, match=r"no readable progress\.json"):
        load(tree, resume=aborted)


def test_a_run_that_is_killed_outright_goes_on_from_its_last_change(tree, tmp_path, capfd):
    (tmp_path / "hang.py").write_text(HANG)
    tree.write_text(COUNTER + "        - if: {test: $n == 2, then: [hang]}\n")
    out, skills = tmp_path / "killed", ["--skills", str(tmp_path / "hang.py")]
    command = [sys.executable, "-m", "tactree", "run", tree, "--out", out, *skills]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        try:
            file, deadline = out / "progress.json", time.monotonic() + 60
            while not file.exists() or json.loads(file.read_text())["values"]["n"] < 2:
                assert time.monotonic() < deadline
                time.sleep(0.02)
            assert main(["run", str(tree), "--resume", str(out), *skills]) == 2
            assert "still going" in capfd.readouterr().err
        finally:
            process.kill()
    assert main(["run", str(tree), "--resume", str(out), "--json", *skills]) == 0
    printed = capfd.readouterr()
    assert round(json.loads(printed.out)["seconds"]) == 1
    assert "with n 2, reach 4 mm" in printed.err and "cut off" in printed.err


def test_progress_that_can_no_longer_be_saved_is_not_left_stale(tree, tmp_path, caplog):
    out = tmp_path / "run"
    with ExitStack() as until_the_end:

        class Filling(Observer):
            def tick(self, run):
                if run.robot.time > 0.5:
                    while not (out / "progress.json").exists():
                        time.sleep(0.01)
                    until_the_end.enter_context(disk_full_at(0))
                    self.tick = lambda _: None

        with pytest.warns(match="the record breaks off"):
            assert load(tree).run(out=out, observers=[Filling()]).succeeded
    assert not (out / "progress.json").exists() and "progress.json: not saved" in caplog.text
