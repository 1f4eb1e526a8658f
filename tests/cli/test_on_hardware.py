"""The commands on a hardware cell. A fake robot stands in for the driver, so nothing connects."""

import io
import json
import os
import pty
import threading
from pathlib import Path

import pytest

import tactree as api
from tactree.cli import confirmation
from tactree.core.errors import Abort, InputError
from tactree.hal.fake.robot import FakeRobot
from tactree.runs import backends
from tactree.runs.record.reading import read_record
from tactree.testing import FakeBench, SimBench

CELL = """
backend: franka
devices:
  arm: {type: fr3, host: robot.example}
  gripper: {type: franka_hand}
limits: {force: 20 N, speed: 0.2 m/s}
"""
RUN, EVAL = "run tree.yaml --cell lab.yaml", "eval tree.yaml --cell lab.yaml"


class Lab(list):
    """Every robot that was opened. `mishaps` says, by their order, what befalls some of them."""

    def __init__(self):
        self.mishaps = {}

    def open(self, cell, dice):
        assert all(robot.closed.is_set() for robot in self), "two at once"
        robot = FakeRobot(cell.rig)
        robot.real_time, robot.closed = True, threading.Event()
        robot.close = robot.closed.set
        self.mishaps.get(len(self), lambda robot: None)(robot)
        self.append(robot)
        return robot


@pytest.fixture(autouse=True)
def lab(write, monkeypatch):
    write(lab_yaml=CELL, tree_yaml="do: [retract: {by: 20 mm}]", back_yaml="do: [wait: 20 ms]")
    lab = Lab()
    monkeypatch.setattr(backends, "open_robot", lab.open)
    with open(os.devnull) as nothing:
        monkeypatch.setattr(confirmation, "STDIN", nothing.fileno())
        yield lab


@pytest.fixture
def answers(monkeypatch):
    """Lines to type into a terminal: the first before any question, and one after each."""
    keyboard, terminal = pty.openpty()
    lines, say = [], confirmation.say

    def say_and_answer(line, **style):
        say(line, **style)
        if style.get("colour") == "cyan":
            os.write(keyboard, lines.pop(0).encode())

    def script(early, *later):
        os.write(keyboard, early.encode())
        lines.extend(later)
        return lines

    monkeypatch.setattr(confirmation, "STDIN", terminal)
    monkeypatch.setattr(confirmation, "say", say_and_answer)
    yield script
    os.close(keyboard)
    os.close(terminal)


def collide(robot):
    robot.trip_reflex(at=0.05)


def unplug(robot):
    robot.break_sensor("arm", "lost", at=0.05)


def refuse(robot):
    raise Abort("stop_button", "arm: the stop button is pressed; release it")


@pytest.mark.parametrize("line", [RUN, f"{EVAL} -n 1", f"{EVAL} --reset back.yaml"])
def test_without_a_terminal_or_yes_nothing_connects(tactree, lab, line):
    outcome = tactree(f"{line} --json")
    assert (outcome.status, outcome.json["status"], lab) == (2, "bad_input", [])
    assert "add --yes" in outcome.err
    assert not Path("runs").exists()


def test_the_question_says_what_will_move_and_stays_off_standard_output(tactree, answers):
    answers("", " Y \n")
    outcome = tactree(f"{RUN} --json --speed 25%")
    assert (outcome.status, outcome.json["status"], outcome.json["speed"]) == (0, "success", 0.25)
    for words in ("tree.yaml", "fr3 at robot.example", "franka_hand", "25%", "0.05 m/s", "20 N"):
        assert words in outcome.err.partition("[y/N]")[0]


@pytest.mark.parametrize("answer", ["\n", "n\n", "yesterday\n", "\x04"])
def test_only_a_yes_that_follows_the_question_counts(tactree, lab, answers, answer):
    answers("y\n", answer)
    assert (tactree(RUN).status, lab) == (2, [])


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{RUN} --view", "real robot"),
        (f"{RUN} --video run.mp4", "real robot"),
        *((f"{RUN} --speed {speed}", "--speed") for speed in ("0", "25", "101%", "nan", "slow")),
        ("run two.yaml --cell lab.yaml --mock open_gripper=success", "made-up outcomes"),
        (f"{EVAL} -n 2", "resets the cell"),
        (f"{EVAL} --jobs 2 --reset back.yaml", "one trial at a time"),
        (f"{EVAL} --reset missing.yaml", "missing.yaml"),
        ("eval tree.yaml --cell fake --reset back.yaml", "starts afresh"),
    ],
)
def test_bad_usage_is_refused_before_the_question(tactree, lab, write, line, words):
    write(two_yaml="do: [open_gripper, retract: {by: 1 mm}]")
    outcome = tactree(f"{line} --yes")
    assert (outcome.status, lab) == (2, [])
    assert words in outcome.err
    assert "WILL MOVE" not in outcome.err


def test_python_and_the_test_kit_move_no_real_robot_unless_told_to(lab):
    task = api.load("tree.yaml", cell="lab.yaml")
    for call in (task.start, task.run, lambda: task.evaluate(1)):
        with pytest.raises(InputError, match="hardware=True"):
            call()
    with pytest.raises(ValueError, match="not simulated"):
        SimBench("lab.yaml")
    assert FakeBench("lab.yaml").run_tree("tree.yaml").succeeded
    with pytest.raises(ValueError, match="reset"):
        task.evaluate(2, hardware=True)
    assert lab == []
    assert task.run(hardware=True).succeeded


def test_speed_slows_the_run_and_its_replay(tactree, write):
    full, slow = (tactree(f"{RUN} --yes --json --speed {share}").json for share in ("1", "0.25"))
    assert slow["seconds"] / full["seconds"] == pytest.approx(4, rel=0.15)
    assert tactree("replay", slow["folder"]).status == 0
    write(lab_yaml=CELL.replace("force: 20 N", "pace: 0.25"))
    assert tactree(f"{RUN} --yes --json --speed 50%").json["seconds"] == slow["seconds"]


def test_a_robot_that_does_not_open_gives_its_cause_and_no_traceback(tactree, lab):
    lab.mishaps[0] = refuse
    told, given = tactree(f"{RUN} --yes"), tactree(f"{RUN} --yes --json")
    assert (told.status, given.status) == (3, 3)
    assert "the stop button is pressed" in told.out
    fields = [given.json[name] for name in ("status", "reason", "events", "folder")]
    assert fields == ["aborted", "stop_button", [], None]
    evaluated = tactree(f"{EVAL} -n 1 --yes --json")
    assert (evaluated.status, evaluated.json["stopped"]["reason"]) == (3, "stop_button")


def test_an_abort_by_the_robot_leaves_a_record_to_report_and_replay(tactree, lab):
    lab.mishaps[0] = unplug
    assert tactree(f"{RUN} --yes --out run").status == 3
    assert read_record("run").result["reason"] == "device_lost"
    assert (tactree("replay run").status, tactree("report run").status) == (0, 0)


@pytest.mark.parametrize("terminal", [False, True])
def test_output_that_blocks_holds_up_no_tick_and_loses_nothing(
    tactree, lab, write, monkeypatch, terminal
):
    class Blocked(io.StringIO):
        def isatty(self):
            return terminal

        def write(self, text):
            assert not lab or lab[0].closed.wait(10), "the run is waiting for its output"
            return super().write(text)

    write(tree_yaml="do: [wait: 50 ms, log: half way, retract: {by: 5 mm}]")
    monkeypatch.setenv("TERM", "xterm")
    with monkeypatch.context() as patch:
        patch.setattr("sys.stdout", screen := Blocked())
        assert tactree(f"{RUN} --yes").status == 0
    assert 0 < screen.getvalue().index("half way") < screen.getvalue().index("Success")


def test_trials_take_turns_with_the_reset_tree_and_each_is_recorded(tactree):
    outcome = tactree(f"{EVAL} -n 3 --reset back.yaml --speed 0.5 --yes --json --out e")
    assert (outcome.status, outcome.json["successes"], outcome.json["stopped"]) == (0, 3, None)
    runs = {
        file.parent.name: [json.loads(file.read_text())[name] for name in ("tree", "speed")]
        for file in Path("e").glob("*/result.json")
    }
    trials = {f"trial-{seed}": ["tree", 0.5] for seed in (0, 1, 2)}
    assert runs == trials | {f"reset-{seed}": ["back", 0.5] for seed in (1, 2)}
    assert tactree("report e").status == 0


def test_without_a_reset_tree_a_person_is_asked_between_trials(tactree, lab, answers):
    left = answers("", "y\n", "what\n", "\n", "q\n")
    outcome = tactree(f"{EVAL} -n 5 --json")
    assert (outcome.status, outcome.json["trials"], len(lab), left) == (3, 2, 2, [])


@pytest.mark.parametrize(
    ("opening", "mishap", "trials", "reason"),
    [
        (2, collide, 2, "protective_stop"),
        (2, unplug, 2, "device_lost"),
        (1, refuse, 1, "stop_button"),
    ],
)
def test_an_evaluation_stops_at_the_first_mishap(tactree, lab, opening, mishap, trials, reason):
    lab.mishaps[opening] = mishap
    outcome = tactree(f"{EVAL} -n 5 --reset back.yaml --yes --json")
    assert (outcome.status, outcome.json["trials"], outcome.json["complete"]) == (3, trials, False)
    assert (outcome.json["stopped"]["reason"], len(lab)) == (reason, 2 * trials - 1)


def test_a_record_that_cannot_be_begun_stops_an_evaluation_with_its_trials(tactree, lab):
    lab.mishaps[0] = lambda robot: Path("e/reset-1").write_text("in the way")
    outcome = tactree(f"{EVAL} -n 3 --reset back.yaml --yes --json --out e")
    assert (outcome.status, outcome.json["trials"], len(lab)) == (3, 1, 1)


def test_resuming_needs_a_person_even_with_yes(tactree, lab, request):
    line = f"{EVAL} -n 3 --reset back.yaml --yes --json"
    lab.mishaps[0] = collide
    assert "--yes" not in tactree(f"{line} --out e").json["resume_command"]
    assert (tactree(f"{line} --resume e").status, len(lab)) == (2, 1)
    request.getfixturevalue("answers")("", "n\n", "y\n")
    assert (tactree(f"{line} --resume e").status, len(lab)) == (2, 1)
    resumed = tactree(f"{line} --resume e").json
    assert (resumed["trials"], resumed["successes"], len(lab)) == (3, 2, 4)
    assert [path.name for path in Path("e").glob("reset-*")] == ["reset-2"]


def test_a_real_trial_that_was_cut_off_counts_as_failed_and_is_not_repeated(lab):
    class Interrupt(api.Observer):
        def tick(self, run):
            raise KeyboardInterrupt

    task, terms = api.load("tree.yaml", cell="lab.yaml"), {"hardware": True, "reset": lambda: None}
    with pytest.raises(KeyboardInterrupt):
        task.evaluate(2, out="e", observers=[Interrupt()], **terms)
    resumed = task.evaluate(2, resume="e", **terms)
    assert ([it.reason for it in resumed.results], len(lab)) == (["cut_off", None], 2)


def test_a_protective_stop_that_the_tree_cleared_stops_an_evaluation_too(tactree, lab, write):
    write(
        tree_yaml="do: [try: {do: [retract: {by: 2 cm}], except: {protective_stop: [reset_stop]}}]"
    )
    lab.mishaps[0] = collide
    outcome = tactree(f"{EVAL} -n 5 --reset back.yaml --yes --json")
    assert (outcome.status, outcome.json["successes"], len(lab)) == (3, 1, 1)


def test_a_failed_trial_goes_on_but_a_failed_reset_does_not(tactree, write):
    write(bad_yaml="do: [fail: jammed]")
    failing = tactree("eval bad.yaml --cell lab.yaml -n 2 --reset back.yaml --yes --out e")
    assert failing.status == 0
    assert "2 × jammed" in failing.out
    assert "tactree report e/trial-0" in failing.out
    outcome = tactree(f"{EVAL} -n 3 --reset bad.yaml --yes --json")
    assert (outcome.json["trials"], outcome.json["stopped"]["reason"]) == (1, "reset_failed")


EXTENDED = "extends: peg_in_hole\nbackend: franka\n"
EXTENDED += "devices: {arm: {type: fr3, host: robot.example}, wrist: null}\n"
TO_HOLE = "do: [log: at $frames.hole.position]"


@pytest.mark.parametrize(
    ("frames", "tree"),
    [
        ("{}", TO_HOLE),
        ("{hole: {rpy: [0 deg, 0 deg, 5 deg]}}", TO_HOLE),
        ("{a: {parent: $frames.hole, position: [0 m, 0 m, 1 cm]}}", "do: [log: at $frames.a]"),
        ("{}", "inputs: {at: {type: Pose, default: $frames.hole}}\ndo: [log: at $at]"),
        ("{}", "subtrees: {go: [move_to: {pose: $frames.hole}]}\ndo: [go]"),
    ],
)
def test_no_real_arm_heads_for_a_frame_of_a_shipped_cell(tactree, lab, write, frames, tree):
    write(lab_yaml=f"{EXTENDED}frames: {frames}", tree_yaml=tree)
    for line in (RUN, "eval back.yaml --cell lab.yaml --reset tree.yaml"):
        outcome = tactree(f"{line} --yes")
        assert (outcome.status, outcome.err.count("--frame")) == (2, 1)
        assert "teach --cell lab.yaml --frame hole" in outcome.err
    with pytest.raises(InputError, match="--frame hole"):
        api.load("tree.yaml", cell="lab.yaml").run(hardware=True)
    assert lab == []


def test_the_question_shows_the_frames_in_use_the_tool_and_the_reflex(tactree, write):
    more = "frames: {hole: {position: [0.4 m, 2 cm, 3 cm]}}\nfaults: [{reflex: arm, at: 0 s}]"
    write(lab_yaml=EXTENDED + more, tree_yaml="subtrees: {idle: [log: $frames.peg]}\n" + TO_HOLE)
    outcome = tactree(f"{RUN} --yes")
    assert (outcome.status, "frame peg" in outcome.err) == (0, False)
    for words in ("(400, 20, 30) mm", "(0, 0, 103.4) mm", "60 N, 15 N·m", "1 fault ignored"):
        assert words in outcome.err


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("0.2 m/s", "250 m/s"),
        ("20 N", "500 N"),
        ("20 N", "20 N, turn_speed: 90 rad/s"),
        ("20 N", "20 N, torque: 800 Nm"),
        ("fr3", "fr3, collision: {force: 6000 N}"),
        ("fr3", "fr3, collision: {torque: 1500 Nm}"),
        ("fr3", "fr3, tool: {position: [0 m, 0 m, 138 m]}"),
        ("fr3", "fr3, payload: {centre: [0 m, 0 m, 30 m]}"),
    ],
)
def test_a_value_beyond_the_robots_ratings_is_refused(write, old, new):
    write(lab_yaml=CELL.replace(old, new))
    (problem,) = api.check("tree.yaml", "lab.yaml")
    assert problem.place.file == "lab.yaml"


@pytest.mark.parametrize("more", ["", "devices: {arm: {host: robot.example}}"])
def test_what_a_hardware_cell_lacks_is_never_blamed_on_a_shipped_one(write, more):
    write(lab_yaml=f"extends: peg_in_hole\nbackend: franka\n{more}")
    problems = api.check("tree.yaml", "lab.yaml")
    assert [problem.place.file for problem in problems] == ["lab.yaml"] * (2 if more else 3)


def test_a_host_without_the_back_end_is_said_to_be_simulated(tactree, write):
    write(lab_yaml=CELL.replace("backend: franka", "backend: fake"))
    assert tactree(RUN).err.startswith("SIMULATED")
    assert "backend: franka" in tactree("doctor --cell lab.yaml").out


def test_the_peak_force_after_a_reflex_is_only_a_lower_bound(tactree, lab):
    lab.mishaps = dict.fromkeys(range(3), collide)
    assert "peak force at least" in tactree(f"{RUN} --yes").out
    assert "true peak force is unknown" in tactree(f"{EVAL} -n 1 --yes").out
    flags = [tactree(f"{RUN} --yes --json").json["peak_force_understated"] for _ in range(2)]
    assert flags == [True, False]


def test_learning_that_fails_after_the_robot_has_moved_is_no_bad_input(tactree, write, lab):
    model = Path(__file__).parents[1] / "formats/0.1.0/motion-primitive.npz"
    write(tree_yaml="inputs: {model: {type: Path}}\ndo: [retract: {by: 1 mm}]")
    line = "learn coupling tree.yaml --cell lab.yaml --reset back.yaml --yes --rollouts 10"
    assert (tactree(f"{line} --out . --set", f"model={model}").status, lab) == (2, [])
    done = tactree(f"{line} --out new.npz --set", f"model={model}")
    assert (done.status, len(lab), "never played" in done.err) == (3, 19, True), done.err
