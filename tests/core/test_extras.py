import shlex
import sys
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tactree.core import extras

PROJECT = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))
DECLARED = PROJECT["project"]["optional-dependencies"]


def libraries_of(extra):
    for each in map(Requirement, DECLARED[extra]):
        if each.name != "tactree":
            yield each
        for inner in each.extras if each.name == "tactree" else ():
            yield from libraries_of(inner)


@pytest.mark.parametrize("extra", sorted(DECLARED.keys() - {"dev"}))
def test_the_command_installs_what_the_extra_declares_and_never_asks_for_tactree(extra):
    _, *words = shlex.split(extras.cure(extra))
    assert words[:4] == [sys.executable, "-m", "pip", "install"]
    assert set(map(Requirement, words[4:])) == set(libraries_of(extra))


def test_an_environment_without_pip_is_told_to_use_uv(monkeypatch):
    monkeypatch.setitem(sys.modules, "pip", None)
    monkeypatch.setattr(sys, "executable", "/my env/bin/python")
    assert extras.cure("modbus").startswith("run: uv pip install --python '/my env/bin/python' ")


def test_only_the_missing_modules_are_named():
    assert extras.lack("learn", "training", "json") is None
    said = extras.lack("learn", "training", "no_such", "json", "nor_this")
    assert said.startswith("training needs no_such, nor_this from tactree[learn]; run: ")
