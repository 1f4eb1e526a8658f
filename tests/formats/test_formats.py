"""Files that a release wrote open whole, and give what they gave then. See the README here."""

import json
from pathlib import Path

import pytest

from tactree.runs.record.reading import read_record
from tactree.runs.record.replay import replay
from tactree.runs.report.report import write_report
from tests.formats.readings import reading_of

HERE = Path(__file__).parent
FIRST = HERE / "0.1.0"
EXPECTED = {
    listing.with_name(name): reading
    for listing in sorted(HERE.glob("*/expected.json"))
    for name, reading in json.loads(listing.read_bytes()).items()
}


@pytest.mark.parametrize("path", EXPECTED, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_stored_file_gives_what_it_gave_when_it_was_made(path):
    found = reading_of(path)
    for name, expected in EXPECTED[path].items():
        if isinstance(expected, float):
            expected = pytest.approx(expected, rel=1e-4, abs=1e-6)
        assert found[name] == expected, name


def test_no_stored_file_goes_untested():
    assert {path.name for path in set(FIRST.iterdir()) - set(EXPECTED)} == {
        "expected.json",
        "dwell.yaml",  # The tree that the values are for.
    }


@pytest.mark.parametrize(
    ("name", "summary"),
    [("run", {"reason": "tired", "complete": True}), ("evaluation", {"successes": 3})],
)
def test_a_stored_folder_still_makes_a_report(name, summary, tmp_path):
    report = write_report(FIRST / name, tmp_path, film=False)
    assert report.summary.items() >= summary.items()


def test_a_stored_record_still_replays():
    """Its tree uses no shipped skill, so that those are free to change."""
    read = read_record(FIRST / "replayable.mcap")
    assert (replay(read).same, replay(read).ticks) == (True, 6)
    assert replay(read, settings={"time": "30 ms"}).difference.tick == 3
