"""A slice of `python -m benchmarks.fuzz`."""

import pytest

from tests.fuzzing import targets
from tests.fuzzing.judging import Hang, is_taken

CASES = {"expressions": 100, "tables": 40, "trees": 30, "cells": 40}
_COMPILING = 120.0
"""s. The first case may have to compile the servo."""


@pytest.mark.parametrize("target", targets.TARGETS)
def test_a_case_is_taken_or_cleanly_refused(target, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    seeds = range(CASES.get(target, 15))
    assert {is_taken(target, seed, tmp_path, _COMPILING) for seed in seeds} == {True, False}


def test_an_endless_loop_is_a_fault(tmp_path, monkeypatch):
    monkeypatch.setitem(targets.TARGETS, "endless", lambda *_: all(1 for _ in iter(int, 1)))
    with pytest.raises(Hang):
        is_taken("endless", 0, tmp_path, patience=0.01)
