"""That the benchmark would time every command. Nothing is timed here."""

from benchmarks.speed import commands, training
from benchmarks.speed.cases import untimed


def test_every_command_has_a_timing_and_one_without_is_named():
    cases = [*commands.CASES, *training.CASES]
    assert untimed(cases) == []
    assert untimed([case for case in cases if "learn slip" not in case.line]) == ["learn slip"]
