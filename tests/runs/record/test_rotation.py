import json
import shutil

import numpy as np
import pytest

import tactree
from tactree import Camera, InputError, read_record, replay, skill, tick
from tactree.runs.record import reading
from tactree.runs.record.parts import find_parts
from tactree.runs.report import report

PART = 100_000
SHIFT = """
inputs: {late: 2 mm}
do:
  - ask: {question: Start, choices: [go, quit], as: answer}
  - repeat:
      while: not $stop_requested
      do: [open_gripper: {width: 70 mm}, move_by: {offset: [0 mm, 0 mm, 2 mm]}, open_gripper]
  - optional: [ask: {question: More}]
  - move_by: {offset: [$late, 0 mm, 0 mm]}
"""


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    """The same run in one file, and in parts."""
    folder = tmp_path_factory.mktemp("runs")
    (folder / "shift.yaml").write_text(SHIFT)
    (folder / "cell.yaml").write_text("extends: fake\noperator: {answers: [go], delay: 1.5 s}")
    task = tactree.load(folder / "shift.yaml", folder / "cell.yaml", stop_after=4)
    assert task.run(out=folder / "whole").succeeded
    task.rotating(PART).run(out=folder / "parts")
    task.rotating(PART, keep=2).run(out=folder / "kept")
    return folder


@pytest.fixture
def parts(runs, tmp_path):
    return find_parts(shutil.copytree(runs / "parts", tmp_path / "copy"))


def test_the_parts_are_bounded_and_join_up_to_the_whole(runs, parts):
    whole, joined = read_record(runs / "whole"), read_record(runs / "parts")
    assert len(parts) > 4 and max(part.stat().st_size for part in parts) < 1.15 * PART
    assert (joined.complete, joined.parts, joined.result) == (True, len(parts), whole.result)
    assert (joined.events, joined.dialogue) == (whole.events, whole.dialogue)
    for name, channel in whole.devices.items():
        for table, rows in channel.tables.items():
            assert joined.devices[name].tables[table].tobytes() == rows.tobytes()


def test_each_part_is_a_record_of_its_stretch(runs, parts):
    whole = read_record(runs / "whole")
    for path in parts:
        part = read_record(path)
        rows = slice(part.first_tick, part.first_tick + len(part.time))
        assert np.array_equal(part.arms["arm"].pose, whole.arms["arm"].pose[rows])
        assert part.events == tuple(e for e in whole.events if rows.start <= e.tick < part.ticks)
        assert (part.continued, part.sources) == (path != parts[-1], whole.sources)
    second = read_record(parts[1])
    assert [second.outline[number].name for number in second.running] == ["shift", "ask"]


def test_a_replay_runs_through_all_parts_with_the_recorded_answers_and_stop(runs):
    whole = read_record(runs / "whole")
    kinds = [remark.kind for _, remark in whole.dialogue]
    assert kinds == ["asked", "answered", "stop", "asked", "unattended"]
    outcome = replay(runs / "parts")
    assert (outcome.same, outcome.complete, outcome.ticks) == (True, True, whole.ticks)
    changed = [replay(runs / name, settings={"late": "3 mm"}) for name in ("whole", "parts")]
    assert changed[0] == changed[1] and changed[1].difference.time > 4


def test_a_replay_notices_another_question(runs, tmp_path):
    (tmp_path / "edited.yaml").write_text(SHIFT.replace("[go, quit]", "[run, quit]"))
    difference = replay(runs / "whole", tmp_path / "edited.yaml").difference
    assert (difference.tick, difference.replayed.decision) == (0, "Asked: Start [run/quit]")


@pytest.mark.parametrize("share", [0, 0.6])
def test_after_a_crash_all_up_to_there_is_read_and_replayed(parts, share):
    for later in (*parts[3:], parts[0].with_name("result.json")):
        later.unlink()
    parts[2].write_bytes(parts[2].read_bytes()[: int(share * PART)])
    record, outcome = read_record(parts[0].parent), replay(parts[0].parent)
    assert not (record.complete or record.continued)
    assert record.ticks >= read_record(parts[1]).ticks
    assert (outcome.same, outcome.complete, outcome.ticks) == (True, False, record.ticks)


def test_a_gap_is_never_papered_over(parts):
    parts[2].unlink()
    record = read_record(parts[0].parent)
    assert (record.parts, record.result, record.complete) == (2, None, False)
    with pytest.raises(tactree.InputError, match=r"run-0003.mcap, which is missing"):
        replay(parts[0].parent)
    parts[2].touch()
    with pytest.raises(tactree.InputError, match="has a gap"):
        replay(parts[0].parent)


def test_old_parts_go_only_when_asked(runs, parts):
    assert [path.name for path in find_parts(runs / "kept")] == [path.name for path in parts[-2:]]
    assert read_record(runs / "kept").result["status"] == "success"
    with pytest.raises(InputError, match="a replay begins where the run began"):
        replay(runs / "kept")


def test_a_record_too_large_to_hold_is_refused_and_reported_from_its_end(parts, monkeypatch):
    folder = parts[0].parent
    assert report.write_report(folder).summary["stretch"]["first"] == 1
    assert json.dumps("Answered: go") in (folder / "report.html").read_text()
    monkeypatch.setattr(reading, "LARGEST_RECORD", 3 * PART)
    monkeypatch.setattr(report, "MOST_SHOWN", 3 * PART)
    with pytest.raises(InputError, match="one at a time"):
        read_record(folder)
    summary = report.write_report(folder).summary
    assert summary["status"] == "success" and summary["stretch"]["first"] >= len(parts) - 2
    assert report.write_report(parts[1]).summary["stretch"]["next"] == "run-0003.mcap"
    assert replay(folder).same


@skill
async def stare(camera: Camera) -> float:
    total = 0.0
    for _ in range(8):
        total += camera.state.time
        await tick()
    return total


def test_a_picture_is_replayed_though_it_came_in_the_part_before(load, tmp_path):
    eye = "{type: camera, mount: {position: [5 cm, 0 m, 0 m]}, size: [40, 30]}"
    (cell := tmp_path / "cell.yaml").write_text(
        f"backend: fake\ndevices: {{arm: {{type: panda}}, eye: {eye}}}"
    )
    task = load("do: [stare: {as: sum}]\nreturns: $sum", cell, skills=stare)
    task.rotating(1).run(out=tmp_path / "run")
    assert len(find_parts(tmp_path / "run")) == 9
    assert replay(tmp_path / "run", skills=[stare]).same
