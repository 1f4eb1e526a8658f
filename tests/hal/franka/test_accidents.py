"""Things go wrong while a run drives an FR3 over libfranka's wire protocol.

Each ends with the arm still and not pushing, a message that names the cause, and a record.
"""

import json
import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree.cells.loading import load_cell
from tactree.cells.variation import draw_scene
from tactree.core.chance import Dice
from tactree.hal.franka.robot import FrankaRobot
from tactree.hal.loads import Payload
from tactree.hal.rehearsal.simulator import Simulator
from tactree.hal.rig import ArmSpec, ForceSensorSpec, Rig
from tactree.hal.sim.scene import Scene
from tactree.runs.record.reading import read_record

pytestmark = pytest.mark.wire

PATIENCE = 120
"""s on the wall clock. A busy computer slows the simulator down many times."""
ROOM = """
devices: {arm: {type: fr3}, gripper: {type: franka_hand}, wrist: {type: force_torque}}
objects:
  bench: {type: box, at: {position: [430 mm, 0 mm, 0 mm]}, size: [80 mm, 200 mm, 327 mm]}
"""
"""The fingertips start 5 mm above the bench."""
ROOM_WITHOUT_SENSOR = ROOM.replace(", wrist: {type: force_torque}", "").replace("327", "362")
PRESS = "press: {direction: -z, force: 12 N, duration: 30 s}"
SKILLS = """
import time
from tactree import Arm, Duration, Length, Angle, skill, tick

@skill
async def hang(*, after: Duration, during: Duration) -> None:
    while after > 0:
        after -= await tick()
    time.sleep(during)
    await tick()

@skill
async def lunge(arm: Arm, *, by: Length, turn: Angle) -> None:
    arm.track(arm.state.pose.shifted((0, by, 0)).rotated((0, 0, turn)))
    waited = 0.0
    while waited < 2:
        waited += await tick()
"""


class Lab:
    """The tree runs in a thread, and its drivers are forked, which saves seconds of imports."""

    def __init__(self, folder, opened, wrist, **options):
        self.folder, self._opened = folder, opened
        (folder / "room.yaml").write_text(ROOM if wrist else ROOM_WITHOUT_SENSOR)
        cell, dice = load_cell(folder / "room.yaml"), Dice(3)
        scene = draw_scene(cell.objects, cell.friction, dice)
        self.sim = sim = opened.enter_context(Simulator(cell.rig, scene, dice, **options))
        devices = {"arm": {"host": sim.host, "realtime": False}}
        if wrist:
            spec = sim.rig.devices["wrist"]
            devices["wrist"] = {"host": spec.host, "port": spec.port, "http_port": spec.http_port}
        lab = {"extends": "room.yaml", "backend": "franka", "devices": devices}
        (folder / "lab.yaml").write_text(json.dumps(lab))
        (folder / "skills.py").write_text(SKILLS)

    def start(self, *nodes):
        (self.folder / "tree.yaml").write_text("do:\n" + "".join(f"  - {n}\n" for n in nodes))
        thread = ThreadPoolExecutor(1)
        self._opened.callback(thread.shutdown, wait=False)
        self.outcome = thread.submit(self._run)
        return self

    def _run(self):
        tree, cell, skills = (self.folder / it for it in ("tree.yaml", "lab.yaml", "skills.py"))
        task = tactree.load(tree, cell=cell, skills=[skills])
        return task.run(hardware=True, out=self.folder / "run").to_json()

    def pressing(self, *nodes):
        self.start(*nodes or [PRESS])
        until(lambda: self.sim.truth().force[2] > 8 or self.outcome.done())
        assert not self.outcome.done(), self.outcome.result()
        return self

    def ends(self, status, reason, words):
        result = self.outcome.result(PATIENCE)
        assert (result["status"], result["reason"]) == (status, reason), result["message"]
        assert words in (result["message"] or "")
        assert read_record(self.folder / "run").result["reason"] == reason
        return result

    def comes_to_rest(self):
        until(lambda: abs(self.sim.truth().speeds).max() < 0.01)
        before, later = self.sim.truth(), self.sim.truth().time + 0.3
        until(lambda: self.sim.truth().time > later)
        after = self.sim.truth()
        assert after.pose.distance_to(before.pose) < 5e-4
        assert np.linalg.norm(after.force) < 3 and after.violations == 0
        return after


class Command(Lab):
    """`tactree run` as a user starts it, for what happens to its processes."""

    def pressing(self, *nodes):
        super().pressing(*nodes)
        self.workers = children_of(self.process.pid)
        return self

    def _run(self):
        command = "run tree.yaml --cell lab.yaml --skills skills.py --out run --yes --json"
        self.process = subprocess.Popen(
            [sys.executable, "-m", "tactree", *command.split()],
            cwd=self.folder,
            stdout=subprocess.PIPE,
        )
        self._opened.callback(self.process.kill)
        result = json.loads(self.process.communicate()[0])
        assert self.process.returncode == (130 if result["reason"] == "interrupted" else 3)
        return result


@pytest.fixture
def lab(tmp_path, forked_workers):
    with ExitStack() as opened:
        yield lambda kind=Lab, wrist=True, **options: kind(tmp_path, opened, wrist, **options)


def until(condition, patience=PATIENCE):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def children_of(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    return [int(child) for path in lists for child in path.read_text().split()]


def alive(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except (FileNotFoundError, ProcessLookupError):
        return False


def torque_loop(workers):
    (loop,) = [pid for pid in workers if "llvmlite" in Path(f"/proc/{pid}/maps").read_text()]
    return loop


def test_killing_the_tree_while_it_presses_lets_go_and_leaves_no_driver(lab):
    run = lab(Command).pressing()
    time.sleep(1.5)
    run.process.kill()
    until(lambda: not any(map(alive, run.workers)), patience=10)
    truth = run.comes_to_rest()
    assert len(run.workers) == 3 and truth.mode == "Idle" and not any(truth.reflexes.values())
    record = read_record(run.folder / "run")
    assert record.result is None and record.arms["arm"].wrench[:, 2].max() > 10


def test_a_tree_that_hangs_trips_the_watchdog_and_the_arm_stays_let_go(lab):
    run = lab().pressing(f"parallel: [{PRESS}, hang: {{after: 1.5 s, during: 1.5 s}}]")
    until(lambda: run.sim.truth().force[2] < 3)
    assert not run.outcome.done()
    run.ends("aborted", "watchdog", "no target for 100 ms")
    run.comes_to_rest()


def test_killing_the_driver_aborts_and_the_robot_stops_itself(lab):
    run = lab(Command).pressing()
    os.kill(torque_loop(run.workers), signal.SIGKILL)
    run.ends("aborted", "driver_died", "driver process of arm")
    assert run.comes_to_rest().mode != "Move"
    assert not any(map(alive, run.workers))


def test_ctrl_c_lets_go_and_hands_the_arm_back(lab):
    run = lab(Command).pressing()
    run.process.send_signal(signal.SIGINT)
    run.ends("aborted", "interrupted", "Ctrl-C")
    assert run.comes_to_rest().mode == "Idle" and not any(map(alive, run.workers))


def test_a_server_that_dies_is_a_lost_link(lab):
    run = lab(Command, wrist=False).pressing()
    run.sim.kill()
    run.ends("aborted", "link_lost", run.sim.host)
    assert not any(map(alive, run.workers))


def test_the_stop_button_aborts(lab):
    run = lab().pressing()
    run.sim.press_stop()
    run.ends("aborted", "stop_button", "stop button")
    run.comes_to_rest()


def test_a_reflex_fails_the_skill_at_once_and_passes_through_a_fallback(lab):
    run = lab().pressing(f"fallback: [{PRESS}, retract: {{by: 20 mm}}]")
    run.sim.trip_reflex()
    result = run.ends("failure", "protective_stop", "cartesian_reflex")
    assert result["node"] == "press" and "retract" not in [e["node"] for e in result["events"]]
    assert run.comes_to_rest().mode == "Reflex"


def test_after_a_reflex_the_arm_moves_again_only_once_reset(lab):
    back = "retract: {by: 20 mm}"
    refused = f"try: {{do: [{back}], except: {{protective_stop: [reset_stop, {back}]}}}}"
    run = lab().pressing(f"try: {{do: [{PRESS}], except: {{protective_stop: [{refused}]}}}}")
    pressed = run.sim.truth().pose
    run.sim.trip_reflex()
    events = run.ends("success", None, "")["events"]
    assert [e["event"] for e in events if e["node"] == "retract"][1::2] == ["failure", "success"]
    assert run.comes_to_rest().pose.z - pressed.z == approx(0.02, abs=0.002)


def test_a_reflex_latched_with_clear_flags_refuses_motion(lab):
    run = lab()
    start = run.sim.truth().pose
    run.sim.latch_reflex()
    run.start("retract: {by: 20 mm}").ends("failure", "protective_stop", "still latched")
    assert run.comes_to_rest().pose.distance_to(start) < 1e-3


@pytest.mark.parametrize("wild", ["by: 1 m, turn: 0 deg", "by: 0 m, turn: 180 deg"])
def test_a_target_far_away_is_approached_within_every_limit(lab, wild):
    run = lab().start(
        "retract: {by: 20 mm}", f"lunge: {{{wild}}}", "move_by: {offset: [0 m, 2 m, 0 m]}"
    )
    run.ends("failure", "unreachable", "workspace")
    truth, twists = (
        run.comes_to_rest(),
        read_record(run.folder / "run").arms["arm"].samples[:, 31:37],
    )
    assert truth.mode == "Idle" and truth.top_torque_step <= 1 and not any(truth.reflexes.values())
    assert np.linalg.norm(twists[:, :3], axis=1).max() < 0.55
    assert 0.5 < np.linalg.norm(twists[:, 3:], axis=1).max() < 1.7 or "1 m" in wild


@pytest.mark.parametrize(
    ("accident", "reason"),
    [("freeze", "sensor_stale"), ("silence", "sensor_stale"), ("saturate", "sensor_saturated")],
)
def test_a_spoilt_force_sensor_aborts(lab, accident, reason):
    run = lab().pressing()
    getattr(run.sim, f"{accident}_sensor")()
    run.ends("aborted", reason, "wrist")
    assert run.comes_to_rest().peak_force < 25


def test_an_estimate_gone_blind_is_not_taken_for_free_space(lab):
    run = lab(wrist=False).pressing()
    run.sim.blind_estimate()
    run.ends("aborted", "wrench_blind", "singularity")
    assert run.comes_to_rest().peak_force < 25


def test_a_sensor_that_reports_newton_millimetres_is_read_in_si(lab):
    run = lab(torque_unit="N-mm").start("tare", "retract: {by: 20 mm}", "wait: {for: 1.5 s}")
    until(lambda: run.sim.truth().pose.z > 0.359)
    run.sim.shove((0, 5, 0))
    run.ends("success", None, "")
    # The push is on the hand's centre of mass, 73 mm above the tool point.
    wrench = read_record(run.folder / "run").arms["arm"].wrench[-20:].mean(axis=0)
    assert wrench[[1, 3]] == approx([5, -5 * 0.0734], abs=0.06)
    run.sim.shove((0, 0, 0))
    sprung_back = run.sim.truth().time + 0.5
    until(lambda: run.sim.truth().time > sprung_back)
    run.comes_to_rest()


def test_a_hand_that_closes_on_air_has_missed(lab):
    run = lab().start("close_gripper")
    run.ends("failure", "missed_grasp", "closed on nothing")
    assert run.comes_to_rest().width < 0.001


def test_a_stale_first_state_is_not_acted_on(lab):
    from tactree.hal.franka import connection

    run = lab(wrist=False)
    robot, first = connection.connect(run.sim.host, realtime=False)
    until(lambda: run.sim.truth().time > first.time.to_sec() + 2)
    stale = robot.read_once().time.to_sec()
    until(lambda: run.sim.truth().time > first.time.to_sec() + 4)
    fresh = connection.fresh_state(robot).time.to_sec()
    assert stale - first.time.to_sec() < 1.5 < 3.5 < fresh - first.time.to_sec()


def test_a_reflex_from_before_the_run_leaves_no_offset_in_the_wrist_sensor(forked_workers):
    """Until it is reset, the robot cannot be told its payload, and takes that for a contact."""
    rig = Rig(
        {"arm": ArmSpec("fr3", payload=Payload(1.0)), "wrist": ForceSensorSpec("force_torque")}
    )
    with Simulator(rig, Scene({}, 0.3), Dice(3)) as sim:
        sim.latch_reflex()
        with FrankaRobot(sim.rig) as robot:
            sim.keep_pace_with(robot)
            arm = robot.devices["arm"]
            arm.reset_stop()
            for _ in range(20):
                robot.step()
            assert not arm.stopped and arm.state.wrench.magnitude < 4


def test_the_wait_for_the_first_step_does_not_count_as_time(lab):
    sim = lab(wrist=False).sim
    with FrankaRobot(sim.rig) as robot:
        opened, later = robot.time, sim.truth().time + 0.5
        until(lambda: sim.truth().time > later)
        robot.step()
        assert robot.time - opened == approx(0.01)
