import errno
import json
import resource
import signal
import struct
import subprocess
import sys
import threading
import time
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from mcap.reader import make_reader
from mcap.writer import Writer

import tactree
from tactree.core.errors import InputError
from tactree.hal.arm import ArmState
from tactree.hal.fake.robot import FakeRobot
from tactree.runs.record import file, writing
from tactree.runs.record.model import ACTIONS, MODES
from tactree.runs.record.playback import Playback
from tactree.runs.record.reading import read_record
from tactree.runs.record.writing import Recorder
from tactree.runs.run import Observer, Run

LIFT = "do: [retract: {by: 20 mm}, open_gripper: {width: 50 mm}]"


class Witness(Observer):
    def begin(self, run):
        self.states, self.targets, self.widths = [], [], []
        self.tick(run)

    def tick(self, run):
        self.states.append(run.robot.devices["arm"].state)
        self.targets.append(run.robot.devices["arm"].target)
        self.widths.append(run.robot.devices["gripper"].state.width)


def refusal(path):
    with pytest.raises(InputError) as caught:
        read_record(path)
    assert str(path) in str(caught.value)
    return str(caught.value)


def test_the_arrays_hold_what_the_tree_saw_and_commanded(record):
    witness = Witness()
    path, result = record(LIFT, "peg_in_hole", [witness])
    read = read_record(path.parent)
    arm, gripper, states = read.arms["arm"], read.grippers["gripper"], witness.states
    assert np.array_equal(arm.pose[:-1], [state.pose.matrix for state in states])
    assert np.array_equal(arm.wrench[:-1], [state.wrench.vector for state in states])
    assert np.array_equal(arm.joints[:-1], [state.joints for state in states])
    assert np.array_equal(arm.samples[:-5], np.concatenate([state.rows for state in states]))
    assert read.time[:-1] == pytest.approx(0.01 * np.arange(len(states)))
    assert [MODES[mode] for mode in arm.mode[[0, 5, -1]]] == ["hold", "cartesian", "hold"]
    assert np.array_equal(arm.target_pose[5], witness.targets[5].pose.matrix)
    assert np.isnan(arm.target_pose[0]).all()
    assert gripper.width[:-1].tolist() == witness.widths
    assert (ACTIONS[gripper.action[-2]], gripper.target_width[-2]) == ("move", 0.05)
    assert {**read.result, "events": None} == {**result.to_json(), "events": None}
    assert (read.complete, read.backend, read.drawn) == (True, "sim", result.drawn)
    assert read.versions["numpy"] == np.__version__


def test_recording_leaves_the_run_as_it_was(record, load):
    assert record(LIFT, "peg_in_hole")[1] == load(LIFT, "peg_in_hole").run()


def test_calls_of_one_subtree_side_by_side_keep_their_own_ids(record):
    path, result = record(
        """
do:
  - optional:
    - parallel: [nap: {time: 50 ms}, nap: {time: 20 ms}]
    - fail: {reason: sorry, message: no luck}
subtrees:
  nap: {inputs: {time: 1 s}, do: [wait: {for: $time}]}
"""
    )
    read = read_record(path)
    assert [(node.kind, node.parent) for node in read.outline] == [
        *(("tree", None), ("optional", 0), ("parallel", 1)),
        *(("subtree", 2), ("wait", 3), ("subtree", 2), ("wait", 5), ("fail", 1)),
    ]
    ends = [(e.id, e.tick) for e in read.events if e.node == "wait" and e.event == "success"]
    assert ends == [(6, 2), (4, 5)]
    [failure] = [event.failure for event in read.events if event.failure]
    assert (failure.reason, failure.message, failure.place.line) == ("sorry", "no luck", 5)
    assert [(e.node, e.event, e.place) for e in read.events] == [e[1:4] for e in result.events]


def test_every_source_file_is_kept_under_the_name_that_places_use(record, tmp_path):
    (tmp_path / "more.yaml").write_bytes("subtrees: {hi: [log: grüß]}".encode("utf-8-sig"))
    (tmp_path / "cell.yaml").write_text("extends: fake")
    path, _ = record("include: [more.yaml]\ndo: [hi]", tmp_path / "cell.yaml")
    read = read_record(path)
    assert [Path(name).stem for name in read.sources] == ["tree", "more", "cell", "fake"]
    assert read.sources[read.outline[-1].place.file] == "subtrees: {hi: [log: grüß]}"


def test_a_standard_reader_finds_an_index_schemas_and_numbers_to_plot(record):
    path, _ = record(LIFT, "peg_in_hole")
    with path.open("rb") as stream:
        reader = make_reader(stream, validate_crcs=True)
        assert all(channel.schema_id for channel in reader.get_summary().channels.values())
        schema, _, message = list(reader.iter_messages("/plot/arm"))[7]
    names = [line.removeprefix("float64 ") for line in schema.data.decode().splitlines()]
    plotted = dict(zip(names, struct.unpack(f"<{len(names)}d", message.data), strict=True))
    arm, row = read_record(path).arms["arm"], round(message.log_time / 1e7)
    pose = tactree.Pose.from_matrix(arm.pose[row].copy())
    assert (plotted["z"], plotted["force_y"]) == (pose.z, arm.wrench[row, 1])
    assert [plotted[name] for name in ("roll", "pitch", "yaw")] == pytest.approx(pose.rpy)


def test_a_record_is_never_overwritten(record, load):
    path, _ = record("do: [succeed]")
    before = path.read_bytes()
    with pytest.raises(InputError, match="there is a record here already"):
        load(LIFT).run(observers=[Recorder(path.parent)])
    assert path.read_bytes() == before


KILLED = """
import os, signal, sys, time, tactree
from tactree.runs.record.writing import Recorder

@tactree.skill
async def hang() -> None:
    time.sleep(1)
    os.kill(os.getpid(), signal.SIGKILL)

tactree.load("tree.yaml", skills=hang).run(observers=[Recorder(".")])
"""


def test_kill_9_loses_nothing_that_is_a_second_old_even_while_a_skill_blocks(tmp_path):
    (tmp_path / "tree.yaml").write_text("do: [wait: {for: 3 s}, hang]")
    (tmp_path / "main.py").write_text(KILLED)
    assert subprocess.run([sys.executable, "main.py"], cwd=tmp_path).returncode == -signal.SIGKILL
    read = read_record(tmp_path)
    assert (read.result, read.complete, len(read.arms["arm"].pose)) == (None, False, 301)
    assert (read.events[-1].node, read.events[-1].event) == ("hang", "start")


def test_a_disk_that_fills_up_does_not_stop_the_run(load, tmp_path):
    task, recorder = load("do: [wait: {for: 20 s}]", "peg_in_hole"), Recorder(tmp_path)
    run, limits = task.start(observers=[recorder]), resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1_500_000, limits[1]))
    try:
        result = run.finish()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (result.status, result.seconds) == ("success", 20)
    read = read_record(tmp_path)
    assert (read.complete, read.result) == (False, None)
    assert 1 < read.time[-1] < 20
    assert f"breaks off at {read.time[-1]:.2f} s (File too large)" in recorder.problem


def test_a_disk_that_is_full_already_is_refused_before_anything_moves(load, tmp_path, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(file.RecordFile, "write", full)
    with pytest.raises(InputError, match="No space left"):
        load(LIFT).start(observers=[Recorder(tmp_path)])
    assert not (tmp_path / "run.mcap").exists()


class Hardware(FakeRobot):
    """In real time, with one to three servo samples a tick."""

    real_time = True

    def step(self):
        super().step()
        self.arm.state = ArmState(self.arm.state.rows.repeat(1 + round(self.time * 100) % 3, 0))


def test_in_real_time_a_stalled_disk_stalls_no_tick_and_fills_no_memory(
    load, tmp_path, monkeypatch
):
    recorder, freed, writers = Recorder(tmp_path), threading.Event(), []
    run = Run(load("do: [wait: {for: 10 s}]").tree, robot=Hardware(), observers=[recorder])
    monkeypatch.setattr(writing, "MOST_BACKLOG", 600)
    monkeypatch.setattr(
        file.RecordFile, "write", lambda *_: writers.append(threading.get_ident()) or freed.wait(20)
    )
    run.step()
    while not writers:
        time.sleep(0.01)
    assert all(run.step() for _ in range(900))
    freed.set()
    assert run.finish().succeeded
    assert threading.get_ident() not in writers
    assert "the disk does not keep up" in recorder.problem


def test_the_number_of_samples_may_vary_from_tick_to_tick(load, tmp_path):
    task = load("do: [wait: {for: 60 ms}]")
    Run(task.tree, robot=Hardware(task.cell.rig), observers=[Recorder(tmp_path)]).finish()
    robot, counts = Playback(read_record(tmp_path), task.cell.rig), []
    for _ in range(6):
        robot.step()
        counts.append(len(robot.devices["arm"].state.rows))
        assert robot.devices["arm"].state.time == robot.time
    assert counts == [2, 3, 1, 2, 3, 1]


def test_memory_stays_flat(load, tmp_path):
    with load("do: [wait: {for: 1 min}]").start(observers=[Recorder(tmp_path)]) as run:
        run.step()
        tracemalloc.start()
        assert all(run.step() for _ in range(5000))
        held, _ = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert held < 1_000_000  # The rows themselves come to 4.5 MB.


def test_a_file_cut_anywhere_gives_its_beginning_or_a_message(record, tmp_path):
    path, _ = record("do: [wait: {for: 8 s}]")
    whole, data, cut, lengths = read_record(path), path.read_bytes(), tmp_path / "cut.mcap", set()
    for size in (*range(0, 120, 7), *range(120, len(data), len(data) // 60), len(data) - 1):
        cut.write_bytes(data[:size])
        try:
            read = read_record(cut)
        except InputError as error:
            assert "ends before any run begins" in str(error)
        else:
            lengths.add(len(read.time))
            assert not (read.complete or read.damaged)
            assert np.array_equal(read.arms["arm"].pose, whole.arms["arm"].pose[: len(read.time)])
    assert len(lengths) > 3


def test_a_damaged_chunk_ends_the_record_rather_than_giving_wrong_numbers(record):
    path, _ = record("do: [wait: {for: 8 s}]", "peg_in_hole")
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    read = read_record(path)
    assert not read.complete
    assert read.time[-1] < 5


def write_mcap(path, metadata=None, topic="/camera"):
    writer = Writer(str(path))
    writer.start()
    if metadata:
        writer.add_metadata("tactree", metadata)
    writer.add_message(writer.register_channel(topic, "json", 0), 0, json.dumps([]).encode(), 0)
    writer.finish()
    return path


def test_other_files_are_refused_each_with_its_cause(tmp_path):
    (tmp_path / "notes.txt").write_text("do: [succeed]")
    assert "No such file" in refusal(tmp_path)
    assert "not an MCAP file" in refusal(tmp_path / "notes.txt")
    assert "not written by tactree" in refusal(write_mcap(tmp_path / "a"))
    assert "a newer tactree" in refusal(write_mcap(tmp_path / "b", {"format": "2"}))
    assert "damaged" in refusal(write_mcap(tmp_path / "c", {"format": "1"}, "/run"))
