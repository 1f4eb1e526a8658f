import os
import socket
import sys
from pathlib import Path

import imageio_ffmpeg
import pytest

from tests.conditions import BY_FEEL

wire, forked = pytest.mark.wire, pytest.mark.usefixtures("forked_workers")
LAB = """
extends: peg_in_hole
inputs: {cameras: false, position_error: 1 mm, yaw_error: 1.5 deg}
backend: franka
devices:
  arm: {type: fr3, host: 127.0.1.1, payload: {mass: 0.3 kg}}
  wrist: {host: 127.0.1.1, port: %d, http_port: %d}
"""


def children():
    tasks = Path(f"/proc/{os.getpid()}/task").glob("*/children")
    return {pid for task in tasks for pid in task.read_text().split()}


@wire
def test_a_hardware_cell_assembles_with_its_hosts_untouched_and_replays(tactree, write):
    before = children()
    with socket.create_server(("127.0.1.1", 1337)) as arm, socket.socket() as wrist:
        wrist.bind(("127.0.1.1", 0))
        wrist.listen()
        write(lab_yaml=LAB % ((wrist.getsockname()[1],) * 2))
        run = tactree("rehearse assemble --cell lab.yaml --seed 3 --out run --json")
        for decoy in (arm, wrist):
            decoy.setblocking(False)
            with pytest.raises(BlockingIOError):
                decoy.accept()
    assert children() <= before
    report = run.json
    assert (run.status, report["status"], report["goal_met"]) == (0, "success", True), report
    assert (report["backend"], report["inputs"]["cell.arm"]) == ("rehearsal", "fr3")
    by_feel = (f"--set={name}={value}" for name, value in BY_FEEL.items())
    plain = tactree("run assemble --set cell.arm=fr3 --seed 3 --json", *by_feel).json
    assert report.keys() == plain.keys()
    assert plain["drawn"].items() <= report["drawn"].items()
    assert tactree("replay run").status == 0


@wire
@forked
def test_pictures_and_the_model_never_keep_a_tick_waiting_for_the_watchdog(tactree):
    report = tactree("rehearse assemble --seed 3 --json").json
    assert (report["status"], report["goal_met"]) == ("success", True), report["message"]
    assert ("by sight", "success") in [(one["node"], one["event"]) for one in report["events"]]


@wire
@forked
def test_a_shove_shows_in_the_true_peak_force_and_the_judge_sees_no_goal(tactree, write):
    write(
        cell_yaml="extends: peg_in_hole\nfaults: [{shove: arm, force: 12 N, at: 0.1 s}]",
        tree_yaml="cell: cell.yaml\ndo: [wait: 0.5 s]",
    )
    run = tactree("rehearse tree.yaml --video film.mp4 --json")
    assert (run.status, run.json["status"], run.json["goal_met"]) == (1, "success", False)
    assert run.json["peak_force"] == pytest.approx(12, abs=0.01)
    assert imageio_ffmpeg.count_frames_and_secs("film.mp4")[1] > 0.5


@wire
@forked
@pytest.mark.parametrize(
    ("fault", "status", "culprit"),
    [("reflex: arm", 1, "cartesian_reflex"), ("drop_out: gripper", 3, "gripper")],
)
def test_a_devices_fault_reaches_the_tree_through_the_driver(
    tactree, write, fault, status, culprit
):
    write(
        cell_yaml=f"extends: peg_in_hole\nfaults: [{{{fault}, at: 0.1 s}}]",
        tree_yaml="cell: cell.yaml\ndo: [move_by: {offset: [0 mm, 0 mm, -0.1 m], speed: 20 mm/s}]",
    )
    run = tactree("rehearse tree.yaml --json")
    assert run.status == status and culprit in run.json["message"], run.json["message"]


def test_a_missing_extra_names_the_install_command(tactree, monkeypatch):
    monkeypatch.setitem(sys.modules, "franky_sim", None)
    run = tactree("rehearse assemble")
    assert run.status == 2
    assert "needs franky_sim from tactree[rehearse]; run: " in run.err
    assert not Path("runs").exists()


def test_a_start_that_only_a_panda_can_take_is_refused(tactree, write):
    start = "[0 rad, 0 rad, 0 rad, -2 rad, 0 rad, 0.2 rad, 0 rad]"
    write(cell_yaml=f"extends: peg_in_hole\ndevices: {{arm: {{start: {start}}}}}")
    run = tactree("rehearse assemble --cell cell.yaml")
    assert run.status == 2 and "a rehearsal uses an FR3, and start lies outside" in run.err


@wire
@forked
def test_a_part_that_starts_in_the_hand_stays_there_under_simulated_cameras(tactree, write):
    write(
        tree_yaml="cell: peg_held\ndo: [wait: 0.3 s, look]",
        skills_py=(
            "from tactree import Camera, GripperView, skill\n"
            "@skill\n"
            "async def look(left: Camera, gripper: GripperView) -> None:\n"
            "    assert gripper.state.holding and left.state.colour.std() > 10\n"
        ),
    )
    run = tactree("rehearse tree.yaml --skills skills.py --json")
    assert run.json["status"] == "success", run.json["message"]
