import json
import os
import signal
import subprocess
import sys
from dataclasses import replace

import pytest

from tactree import InputError, Observer, Run, load_cell
from tactree.core import journal
from tactree.hal.fake.robot import FakeRobot
from tactree.runs import run as running

LOOP = """
time_limit: none
do:
  - set: {parts: 0}
  - repeat:
      while: not $stop_requested
      do: [work: {as: last}, set: {parts: $parts + 1}]
subtrees:
  work: {do: [wait: 0.2 s], returns: $stop_requested}
"""


@pytest.fixture
def cell(tmp_path):
    def cell(text):
        (tmp_path / "cell.yaml").write_text(f"extends: fake\n{text}")
        return tmp_path / "cell.yaml"

    return cell


def test_the_loop_finishes_its_part_and_a_subtree_sees_the_request(load):
    result = load(LOOP, stop_after=0.5).run()
    assert (result.status, result.seconds) == ("success", 0.6)
    assert result.variables == {"parts": 3, "last": True}
    assert [(remark.time, remark.kind) for remark in result.dialogue] == [(0.5, "stop")]


def test_sigusr1_asks_for_it(load):
    class Signaller(Observer):
        def tick(self, run):
            if run.robot.time == 0.3:
                os.kill(os.getpid(), signal.SIGUSR1)

    assert load(LOOP).run(observers=[Signaller()]).variables["parts"] == 2
    assert signal.getsignal(signal.SIGUSR1) == signal.SIG_DFL


def test_a_request_belongs_to_one_run(robot):
    with robot.start_tree(LOOP) as run:
        run.request_stop()
        assert run.finish().variables["parts"] == 0
    assert robot.run_tree(LOOP, stop_after=0.1).variables["parts"] == 1


def test_a_cell_ends_the_loop_of_every_trial(load, cell):
    script = "operator: {stop: {when: work, starts: 3, at: {between: [10 ms, 150 ms]}}}"
    results = load(LOOP, cell(script)).evaluate(5, jobs=1).results
    assert [result.variables["parts"] for result in results] == [3] * 5
    assert len({result.drawn["operator.stop"] for result in results}) == 5


def test_a_stop_that_could_never_work_is_refused(load, cell):
    with pytest.raises(InputError, match='no node "wrok"; did you mean "work"'):
        load(LOOP, cell("operator: {stop: {when: wrok}}"))
    with pytest.raises(InputError, match="never reads"):
        load("do: [succeed]", stop_after=1)
    with pytest.raises(InputError, match="built in"):
        load("do: [set: {stop_requested: true}]")


def test_only_a_real_robot_is_without_a_time_limit(load, monkeypatch):
    monkeypatch.setattr(running, "TIME_LIMIT", 0.5)
    task = load(LOOP)
    assert task.run().reason == "time_limit"
    assert load(LOOP, stop_after=2).run().status == "success"
    real = replace(task.tree, cell=replace(task.cell, backend="franka"))
    with Run(real, robot=FakeRobot()) as run:
        assert all(run.step() for _ in range(200))


def test_a_real_robot_takes_no_scripted_answers(load, cell):
    real = "backend: franka\ndevices: {arm: {type: fr3, host: 127.0.0.1}, wrist: null}\n"
    path = cell(real + "operator: {answers: [ok], stop: {at: 1 s}}")
    assert load_cell(path).operator == load_cell("fake").operator
    with pytest.raises(InputError, match="takes no scripted answers"):
        Run(load("do: [ask: {question: Clear}]", path, answers="ok").tree, robot=FakeRobot())


def test_a_long_run_keeps_its_newest_events_and_followers_miss_none(load, cell, monkeypatch):
    task = load(LOOP, cell("operator: {stop: {when: work, starts: 30}}"))
    whole = task.run()
    monkeypatch.setattr(journal, "MOST_ENTRIES", 40)
    monkeypatch.setattr(journal, "_SHED", 10)
    result = task.run()
    assert result.variables["parts"] == 30 and 30 < len(result.events) <= 40
    assert result.events == whole.events[result.events_dropped :]


def test_sigusr1_while_the_command_loads_is_kept_for_the_run(tmp_path):
    (tmp_path / "loop.yaml").write_text(LOOP)
    (tmp_path / "early.py").write_text(
        "import signal\nfrom tactree import skill\n"
        "signal.raise_signal(signal.SIGUSR1)\n@skill\nasync def unused() -> None: ...\n"
    )
    command = [sys.executable, "-m", "tactree", "run", "loop.yaml", "--skills", "early.py"]
    done = subprocess.run([*command, "--json"], cwd=tmp_path, capture_output=True, check=True)
    assert json.loads(done.stdout)["variables"]["parts"] == 0
