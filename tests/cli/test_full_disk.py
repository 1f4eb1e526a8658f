"""A full disk stops no robot, spoils no older file, and loses nothing that a person has shown."""

import os
import tempfile
from contextlib import ExitStack, redirect_stdout
from pathlib import Path

import pytest

from tactree.cli import main
from tactree.runs.run import Run
from tactree.runs.teaching.sheets import Sheets
from tests.full_disk import disk_full_at

CHATTY = """
cell: fake
do:
  - repeat: {times: 40, do: [wait: 10 ms, log: Some words to fill the disk]}
  - fail: {reason: reached_the_end}
"""
ROWS = [(number, number / 7) for number in range(1000)]


@pytest.fixture
def tactree(capsys):
    """What is printed stays in memory, where a full disk does not reach."""
    return lambda line: (main(line.split()), capsys.readouterr().err)


@pytest.fixture
def filling(monkeypatch):
    """In here, the disk is full from a run's first tick on."""
    step, stack = Run.step, ExitStack()

    def first_step(run):
        monkeypatch.setattr(Run, "step", step)
        stack.enter_context(disk_full_at(0))
        return step(run)

    monkeypatch.setattr(Run, "step", first_step)
    return stack


def files():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


def test_a_run_goes_on_to_its_end_though_it_can_neither_record_nor_print(tactree, write, filling):
    write(t_yaml=CHATTY)
    with open("log", "w") as log, redirect_stdout(log), filling:
        status, told = tactree("run t.yaml")
    assert status == 1  # An abort would be 3.
    assert "the record breaks off" in told and "the output is cut short" in told


def test_output_that_is_cut_short_is_no_success(tactree):
    with open("cell.json", "w") as file, redirect_stdout(file), disk_full_at(100):
        assert tactree("schema cell")[0] == 2


@pytest.mark.parametrize(
    "line",
    ["run t.yaml", "report old", "new project", "show assemble --svg a.svg"],
)
@pytest.mark.parametrize("room", [0, 5000])
def test_a_command_that_cannot_save_leaves_all_as_it_was(tactree, write, line, room):
    write(t_yaml="{cell: fake, do: [succeed]}")
    if line == "report old":
        assert tactree("run t.yaml --out old")[0] == tactree(line)[0] == 0
    before = files()
    with disk_full_at(room):
        status, told = tactree(line)
    assert status == 2 and "File too large" in told
    assert files() == before


def test_a_taught_frame_that_cannot_be_saved_is_shown(tactree, write, filling, monkeypatch):
    write(lab_yaml="extends: fake\n")
    answers, before = iter([False, True]), files()
    monkeypatch.setattr("tactree.cli.teach_frame._entered", lambda patience: next(answers))
    with filling:
        status, told = tactree("teach --cell lab.yaml --frame spot")
    assert status == 3 and "frames.spot.position: [429.63 mm, 0 mm, 340.39 mm]" in told
    assert files() == before


def demonstrate(sheets):
    for index, phase in enumerate("ab", start=1):
        sheets.start(phase, index, ("time", "x"))
        for row in ROWS:
            sheets.add([row])
        sheets.finish()
    sheets.close()


def test_a_demonstration_waits_in_memory_until_room_is_made(capsys, monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    demonstrate(Sheets(Path("roomy")))
    with ExitStack() as full:
        sheets = Sheets(Path("tight"), again=lambda cause: full.close() or True)
        full.enter_context(disk_full_at(5000))
        demonstrate(sheets)
    assert sorted(os.listdir()) == ["roomy", "tight"]
    assert sorted(Path("tight").iterdir()) == sheets.finished and len(sheets.finished) == 2
    for path in sheets.finished:
        assert path.read_bytes() == Path("roomy", path.name).read_bytes()
