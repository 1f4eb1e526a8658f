"""The commands through the real driver, against the protocol simulator on loopback."""

import json
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tactree.cells.loading import load_cell
from tactree.cells.variation import draw_scene
from tactree.core.chance import Dice
from tactree.hal.rehearsal.simulator import Simulator
from tactree.runs.record.reading import read_record

pytestmark = pytest.mark.wire

CELL = """
extends: peg_in_hole
backend: franka
devices:
  arm:
    type: fr3
    host: %s
    realtime: false
    tool: {position: [0 mm, 0 mm, 138.4 mm], rpy: [0 deg, 0 deg, -45 deg]}
  wrist: null
"""
SKILLS = """
import sys, time
from pathlib import Path
from tactree import background, skill, tick

@skill
async def chatter() -> None:
    for _ in range(30):
        print("x" * 20_000)
        await tick()

@skill
async def hang() -> None:
    await tick()
    time.sleep(2)
    for _ in range(50):
        await tick()

@skill
async def no_more_imports() -> None:
    from numba.core import event

    def note(kind, arguments):
        if kind == "import" and not Path("ended").exists():
            print("LATE", arguments[0])

    class Compiling(event.Listener):
        def on_start(self, _):
            print("LATE compiling")

        def on_end(self, _):
            pass

    sys.addaudithook(note)
    event.register("numba:compiler_lock", Compiling())
    await background(int)

@skill
async def ended() -> None:
    Path("ended").touch()
"""
TACTREE = [sys.executable, "-m", "tactree"]
RUN = [*TACTREE, "run", "tree.yaml", "--cell", "lab.yaml", "--yes"]
RUN += ["--skills", "skills.py", "--out", "run"]


@pytest.fixture
def simulator(write, forked_workers):
    cell, dice = load_cell("peg_in_hole"), Dice(0)
    with Simulator(cell.rig, draw_scene(cell.objects, cell.friction, dice), dice) as simulator:
        write(lab_yaml=CELL % simulator.host, skills_py=SKILLS)
        yield simulator


def run(*more):
    return subprocess.run([*RUN, *more], capture_output=True, text=True, timeout=100)


def test_nothing_is_imported_or_compiled_while_the_robot_runs(simulator, tactree, write):
    write(
        tree_yaml="""
do:
  - no_more_imports
  - move_by: {offset: [0 mm, 0 mm, 10 mm]}
  - retract: {by: 10 mm, as: here}
  - move_to: {pose: $here}
  - move_joints: {joints: [0 deg, -45 deg, 0 deg, -135 deg, 0 deg, 90 deg, 45 deg]}
  - optional: [invert: [force_below: {limit: 30 N}], holding]
  - open_gripper
  - log: at $here
  - ended
"""
    )
    ran = run("--speed", "50%")
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert "LATE" not in ran.stdout
    # In another process, since an audit hook cannot be taken off again.
    subprocess.run([*TACTREE, "replay", "run", "--skills", "skills.py"], check=True)
    assert tactree("report run").status == 0


def test_a_full_pipe_does_not_trip_the_watchdog(simulator, write):
    write(tree_yaml="do: [chatter]")
    with subprocess.Popen(RUN, stdout=subprocess.PIPE) as process:
        patience = time.monotonic() + 60
        while not Path("run/result.json").exists() and time.monotonic() < patience:
            time.sleep(0.05)
        assert process.communicate()[0].count(b"x" * 20_000) == 30
    assert process.returncode == 0


def test_a_skill_that_hangs_aborts_the_run_and_leaves_a_record(simulator, tactree, write):
    write(tree_yaml="do: [hang]")
    ran = run("--json")
    assert (ran.returncode, json.loads(ran.stdout)["reason"]) == (3, "watchdog")
    assert read_record("run").complete
    assert tactree("replay run --skills skills.py").status == 0
    assert tactree("report run").status == 0


def test_the_stop_button_keeps_a_run_from_starting(simulator, write):
    write(tree_yaml="do: [retract: {by: 10 mm}]")
    simulator.press_stop()
    ran = run("--json")
    assert (ran.returncode, json.loads(ran.stdout)["reason"]) == (3, "stop_button")
    assert "Traceback" not in ran.stderr


def test_an_evaluation_takes_the_arm_anew_for_each_trial(simulator, tactree, write):
    write(tree_yaml="do: [retract: {by: 5 mm}]", back_yaml="do: [wait: 0.1 s]")
    outcome = tactree("eval tree.yaml --cell lab.yaml -n 2 --reset back.yaml --yes --json")
    assert (outcome.status, outcome.json["successes"]) == (0, 2)
