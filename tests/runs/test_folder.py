import pytest

from tactree import InputError
from tactree.runs.folder import new_folder, write_json
from tests.full_disk import disk_full_at


def test_runs_that_start_together_get_folders_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with new_folder("a") as first, new_folder("a") as second, new_folder("a") as third:
        assert len({first, second, third}) == 3


def test_a_folder_that_a_run_is_still_using_is_refused(tmp_path):
    with new_folder("a", tmp_path), pytest.raises(InputError), new_folder("a", tmp_path):
        pass


def test_an_unused_folder_is_removed_unless_it_was_there_before(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "old").mkdir()
    with new_folder("a", tmp_path / "old"), new_folder("a", tmp_path / "b/c"), new_folder("a"):
        pass
    assert [path.name for path in tmp_path.rglob("*")] == ["old"]


def test_a_full_disk_is_warned_of_and_leaves_no_half_file(tmp_path, caplog):
    with disk_full_at(5):
        write_json(path := tmp_path / "result.json", {"status": "success"})
    assert f"{path}: not saved (File too large)" in caplog.text
    assert not list(tmp_path.iterdir())
