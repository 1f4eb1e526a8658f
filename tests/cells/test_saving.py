import os
from pathlib import Path

import pytest

from tactree.cells.loading import load_cell
from tactree.cells.saving import CellFile, origin_of
from tactree.core.errors import InputError
from tactree.core.geometry import Pose

POSE = Pose((0.4, -0.12345, 0.06), rpy=(0.1, -0.2, 2.5))
TRAY = "tray: {position: [0.3 m, 0.1 m, 0 m], rpy: [0 deg, 0 deg, 30 deg]}"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def teach(text, name="a", path="lab.yaml"):
    if text:
        Path(path).write_bytes(text.encode())
    file = CellFile(load_cell(path))
    file.save(file.frame_changes(name, POSE))
    return load_cell(path)


def assert_taught(frame):
    assert origin_of(frame).distance_to(POSE) < 1e-5
    assert origin_of(frame).angle_to(POSE) < 2e-4


@pytest.mark.parametrize("inherited", [False, True])
@pytest.mark.parametrize(
    "frame",
    [
        "b: $frames.tray",
        "a: $frames.tray",
        "a: {position: [1 m, 0 m, 0 m], quaternion: {w: 0, x: 1, y: 0, z: 0}}",
        "a: {parent: $frames.tray, position: [1 mm, 2 mm, 3 mm]}",
        "a: {parent: {parent: $frames.tray, position: [1 cm, 0 m, 0 m]}}",
        "a: {parent: $frames.tray, grid: {count: [3], pitch: [30 mm]}}",
    ],
)
def test_a_frame_reads_back_as_it_was_taught_however_it_was_written(frame, inherited):
    text = f"extends: fake\nframes:\n  {TRAY}\n  {frame}\n"
    Path("base.yaml").write_text(text)
    before, after = load_cell("base.yaml"), teach("extends: base.yaml" if inherited else text)
    assert_taught(after.frames["a"])
    assert isinstance(after.frames["a"], tuple) == ("grid" in frame)
    assert all(after.frames[name] == before.frames[name] for name in before.frames.keys() - {"a"})
    assert Path("base.yaml").read_text() == text


@pytest.mark.parametrize(
    ("own", "follows"),
    [("{}", True), ("null", True), ("$frames.peg", True), ("{parent: null, rpy: $r}", False)],
)
def test_a_taught_frame_follows_the_parent_that_it_inherits(own, follows):
    base = "extends: fake\nframes:\n  a: {parent: $frames.tray}\n  "
    Path("base.yaml").write_text(base + TRAY)
    own = own.replace("$r", "[0 deg, 0 deg, 0 deg]")
    assert_taught(teach(f"extends: base.yaml\nframes: {{a: {own}}}").frames["a"])
    Path("base.yaml").write_text(base + TRAY.replace("0.3 m", "0.4 m"))
    moved = load_cell("lab.yaml").frames["a"].distance_to(POSE)
    assert moved == pytest.approx(0.1 * follows, abs=1e-5)


def test_a_calibrated_mount_keeps_the_parent_that_it_inherits():
    camera = "{type: camera, mount: {parent: {position: [1 cm, 0 m, 0 m]}}}"
    Path("base.yaml").write_text(f"extends: fake\ndevices: {{eye: {camera}}}")
    Path("lab.yaml").write_text("extends: base.yaml")
    file = CellFile(load_cell("lab.yaml"))
    file.save(file.mount_changes("eye", POSE))
    assert_taught(load_cell("lab.yaml").rig.devices["eye"].mount)


def test_comments_layout_and_line_ends_stay():
    text = (
        "\ufeff# Bench 2\r\nextends:   fake\r\n\r\nframes:\r\n"
        "    a:   # the jig\r\n        position: [{}]  # measured\r\n{}\r\n# The end\r\n"
    )
    teach(text.format("1 m,  2 m,  3 m", ""))
    rpy = "        rpy: [5.73 deg, -11.46 deg, 143.24 deg]\r\n"
    assert Path("lab.yaml").read_bytes().decode() == text.format("400 mm,  -123.45 mm,  60 mm", rpy)


def test_a_link_stays_a_link_and_the_file_keeps_its_mode():
    Path("kept").mkdir()
    Path("kept/real.yaml").write_text("extends: fake\n")
    Path("kept/real.yaml").chmod(0o664)
    Path("lab.yaml").symlink_to("kept/real.yaml")
    assert_taught(teach(None).frames["a"])
    assert Path("lab.yaml").is_symlink()
    assert Path("kept/real.yaml").stat().st_mode & 0o777 == 0o664
    assert sorted(map(str, Path().rglob("*"))) == ["kept", "kept/real.yaml", "lab.yaml"]


def test_a_full_disk_leaves_the_file_as_it_was(monkeypatch):
    Path("lab.yaml").write_text("extends: fake\n")
    file = CellFile(load_cell("lab.yaml"))
    changes = file.frame_changes("a", POSE)

    def full(descriptor):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left"):
        file.save(changes)
    assert Path("lab.yaml").read_text() == "extends: fake\n"
    assert os.listdir() == ["lab.yaml"]


@pytest.mark.parametrize(
    ("frames", "message"),
    [
        ("{a: [{position: [1 m, 0 m, 0 m]}]}", "is a list of poses"),
        ("{a: &a {position: [1 m, 0 m, 0 m]}, b: *a}", "without changing something else"),
        ("null", "brings back"),
    ],
)
def test_what_cannot_be_saved_cleanly_is_refused(frames, message):
    text = f"extends: fake\nframes: {frames}\n"
    with pytest.raises(InputError, match=message):
        teach(text)
    assert Path("lab.yaml").read_text() == text


def test_a_shipped_cell_is_refused_by_its_name_and_by_its_path():
    for cell in ("fake", load_cell("fake").path):
        with pytest.raises(InputError, match="extends: fake"):
            CellFile(load_cell(cell))
