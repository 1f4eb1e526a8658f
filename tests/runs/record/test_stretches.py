import pytest

import tactree
from tactree.runs.record import reading, writing
from tactree.runs.report.run_data import gather, run_data

TREE = """
inputs: {last: 3 mm}
do:
  - repeat: {times: 3, do: [retract: {by: 2 mm}, optional: [ask: {question: Well}], log: round]}
  - retract: {by: $last}
"""


@pytest.fixture
def path(record, monkeypatch):
    monkeypatch.setattr(writing, "BATCH", 7)
    monkeypatch.setattr(reading, "STRETCH", 0)
    return record(TREE)[0]


def test_a_page_from_stretches_is_the_page_from_the_whole(path):
    stretches = list(reading.read_stretches(path))
    assert len(stretches) > 5
    assert run_data(*gather(stretches)) == run_data(*gather([tactree.read_record(path)]))


@pytest.mark.parametrize("settings", [{}, {"last": "5 mm"}])
def test_a_replay_from_stretches_is_the_replay_from_the_whole(path, settings):
    streamed = tactree.replay(path, settings=settings)
    assert streamed == tactree.replay(tactree.read_record(path), settings=settings)
    assert streamed.same == (not settings)
