import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest

SKILLS = """
import os, time
from pathlib import Path
from tactree import Arm, skill, tick

print("importing")

@skill
async def noisy() -> None:
    print("from Python")
    os.write(1, b"from C")

@skill
async def crash() -> None:
    raise KeyError("boom")

@skill
async def forever(arm: Arm) -> None:
    print("moving", flush=True)
    while True:
        time.sleep(0.001)
        await tick()
"""
SIM = "cell: peg_in_hole\ndo: [move_by: {offset: [0 mm, 0 mm, -50 mm]}]"


@pytest.mark.parametrize(
    ("step", "exit_status", "status"),
    [("noisy", 0, "success"), ("fail", 1, "failure"), ("crash", 3, "aborted")],
)
def test_json_is_all_that_is_printed_and_is_also_saved(tactree, write, step, exit_status, status):
    write(t_yaml=f"cell: fake\ndo: [log: hello, {step}]", s_py=SKILLS)
    done = tactree("run t.yaml --skills s.py --json")
    assert (done.status, done.json["status"]) == (exit_status, status)
    assert {"reason", "goal_met", "seconds", "peak_force", "variables", "events"} < set(done.json)
    (saved,) = Path("runs").glob("*/result.json")
    assert (saved.name, json.loads(saved.read_text())) == ("result.json", done.json)


def test_a_success_that_the_judge_rejects_exits_with_one(tactree, write):
    write(t_yaml="cell: peg_in_hole\ndo: [succeed]")
    done = tactree("run t.yaml --json")
    assert (done.status, done.json["status"], done.json["goal_met"]) == (1, "success", False)
    assert done.json["unmet"][0] in tactree("run t.yaml").out


def test_a_pipe_gets_a_line_for_each_event_and_the_place_of_the_failure(tactree, write):
    write(t_yaml="cell: fake\ndo:\n  - wait: {for: 1 s}\n  - fail: {reason: jammed}")
    out = tactree("run t.yaml").out
    assert ["1.00", "s", "success", "wait"] in [line.split() for line in out.splitlines()]
    assert "Failure: jammed" in out
    assert "t.yaml:4:5: fail" in out


@pytest.mark.parametrize("terminal", ["0", "1"])
def test_text_from_a_file_reaches_the_terminal_as_text(tactree, write, monkeypatch, terminal):
    monkeypatch.setenv("TTY_COMPATIBLE", terminal)
    monkeypatch.setenv("TERM", "xterm")
    text = r'"[bold]x[/] :robot: \e]0;title\a"'
    write(t_yaml=f"cell: fake\ndo: [log: {text}, fail: {{name: {text}, message: {text}}}]")
    done = tactree("run t.yaml")
    assert done.out.count(r"[bold]x[/] :robot: \x1b]0;title\x07") >= 3
    assert "\x1b]" not in done.out + done.err


def test_a_tree_states_its_own_time_limit_and_the_option_replaces_it(tactree, write):
    write(t_yaml="time_limit: 0.3 s\ndo: [wait: {for: 1 s}]")
    done = tactree("run t.yaml --json").json
    assert (done["reason"], done["seconds"]) == ("time_limit", 0.3)
    assert "1 × time_limit" in tactree("eval t.yaml -n 1 -j 1").out
    assert tactree("run t.yaml --time-limit 2s").status == 0
    write(t_yaml="time_limit: 3 mm\ndo: [succeed]")
    assert "t.yaml:1:13" in tactree("run t.yaml").err


def test_settings_reach_the_tree_and_the_time_limit_cuts_it_short(tactree, write):
    write(t_yaml="cell: fake\ninputs: {rest: 1 s}\ndo: [wait: {for: $rest}]")
    assert tactree("run t.yaml --json --set rest=250ms").json["seconds"] == 0.25
    for limit in ("0.5", "500ms"):
        done = tactree("run t.yaml --json --time-limit", limit)
        assert (done.status, done.json["reason"], done.json["seconds"]) == (3, "time_limit", 0.5)


@pytest.mark.parametrize("command", ["run", "eval"])
def test_an_occupied_folder_is_refused_before_anything_runs(tactree, write, command):
    write(t_yaml="cell: fake\ndo: [noisy]", s_py=SKILLS)
    assert tactree("run t.yaml --skills s.py --out here").status == 0
    before = {path: path.read_bytes() for path in Path("here").iterdir()}
    done = tactree(f"{command} t.yaml --skills s.py --out here --seed 1")
    assert (done.status, "from Python" in done.out) == (2, False)
    assert {path: path.read_bytes() for path in Path("here").iterdir()} == before


@pytest.mark.parametrize(
    ("command", "number", "exit_status"),
    [
        ("run", signal.SIGINT, 130),
        ("run", signal.SIGTERM, 3),
        ("eval --jobs 2", signal.SIGINT, 130),
    ],
)
def test_a_signal_to_the_real_process_still_gives_a_result(write, command, number, exit_status):
    write(t_yaml="cell: fake\ndo: [forever]", s_py=SKILLS)
    line = [sys.executable, *f"-m tactree {command} t.yaml --skills s.py --json".split()]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(line, text=True, start_new_session=True, **pipes) as process:
        assert any("moving" in printed for printed in process.stderr)
        os.killpg(process.pid, number)  # As a terminal does: to the workers too.
        out, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err) == (exit_status, False), err
    report = json.loads(out)
    assert report["status"] == "aborted" if command == "run" else report["complete"] is False


def test_a_film_lasts_as_long_as_the_run_shows_motion_and_changes_nothing(tactree, write):
    write(t_yaml=SIM)
    filmed, plain = (tactree(f"run t.yaml --json {more}").json for more in ("--video a:b.mp4", ""))
    assert {**filmed, "folder": ""} == {**plain, "folder": ""}
    about, *frames = imageio_ffmpeg.read_frames(Path("a:b.mp4").absolute())
    assert about["duration"] == pytest.approx(plain["seconds"] + 0.8, abs=0.1)
    first, last = (np.frombuffer(frames[n], np.uint8)[: 960 * 500 * 3].astype(int) for n in (0, -1))
    assert np.mean(abs(first - last) > 40) > 0.001


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--video old.mp4", "exists"),
        ("--video film.txt", ".mp4"),
        ("--video old.mp4/film.mp4", "cannot create"),
        ("--video film.mp4 --break nowhere", "no step"),
        ("--video film.mp4 --cell fake", "no scene"),
        pytest.param(
            "--view", "no display", marks=pytest.mark.skipif(sys.platform != "linux", reason="X11")
        ),
    ],
)
def test_what_cannot_be_shown_is_refused_first(tactree, write, monkeypatch, options, cause):
    monkeypatch.delenv("DISPLAY", raising=False)
    monkeypatch.setenv("WAYLAND_DISPLAY", str(Path("none").absolute()))
    write(t_yaml=SIM, old_mp4="precious")
    done = tactree(f"run t.yaml {options}")
    assert (done.status, done.out) == (2, "")
    assert cause in done.err
    assert Path("old.mp4").read_text() == "precious"
    assert sorted(os.listdir()) == ["old.mp4", "t.yaml"]


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 130), (signal.SIGTERM, 3)])
def test_a_signal_before_there_is_a_result_still_gives_json(tactree, write, number, status):
    write(s_py=f"import signal\nsignal.raise_signal({number.value})")
    done = tactree("run reset --skills s.py --json")
    assert (done.status, done.json["status"]) == (status, "aborted")
    assert not list(Path().glob("runs/*")) + list(Path().glob("film*"))


def test_a_failure_names_its_cell_its_values_and_what_failed_before_it(tactree, write):
    write(
        tree_yaml="""
do:
  - fallback:
      - retry: {attempts: 3, do: [fail: {reason: jammed, message: it sticks}]}
      - invert: [force_below: {limit: 30 N}]
      - holding
"""
    )
    lines = tactree("run tree.yaml --cell fake").out.splitlines()
    earlier = [line for line in lines if line.startswith("  earlier: ")]
    assert earlier[0].endswith("jammed: it sticks (3 times)")
    assert len(earlier) == 2
    assert lines[-1].startswith("Ran on the cell fake. ")


def test_a_condition_that_does_not_hold_gives_its_values(robot):
    robot.script_wrench(lambda time: (0, 0, 40))
    result = robot.run_tree("inputs: {half: 15 N}\ndo: [force_below: {limit: $half * 2}]")
    assert result.message == "force_below does not hold: limit 30 N; measured 40.0 N"


@pytest.mark.parametrize(
    ("value", "shown"), [("12 mm", "12 mm"), ("0", "0"), ("[1 mm, 2 mm]", "[0.001, 0.002]")]
)
def test_the_summary_says_what_the_tree_returned(tactree, write, value, shown):
    write(t_yaml=f"cell: fake\ndo: [succeed]\nreturns: {value}")
    assert f"\n  returned: {shown}\n" in tactree("run t.yaml").out


def test_no_file_of_values_is_passed_over(tactree, write):
    write(t_yaml="cell: fake\ninputs: {a: 1, b: 1, c: 1}\ndo: [log: $a $b $c]")
    write(v_yaml="a: 2\nb: 2\nc: 2", w_yaml="b: 3\nc: 3")
    report = tactree("run t.yaml --set c=4 --values v.yaml --values w.yaml --json").json
    assert report["inputs"] == {"a": 2, "b": 3, "c": 4}
