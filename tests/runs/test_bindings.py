import sys
from pathlib import Path

import pytest

import tactree
from tactree.cli import main
from tactree.runs.bindings import require_bindings

LAB = """
backend: franka
devices:
  arm: {type: fr3, host: 127.0.0.1}
  plc: {type: signals, host: 127.0.0.1, inputs: {door: {address: 0}}, optional: %s}
"""


@pytest.fixture(autouse=True)
def without_the_extras(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for module in "pylibfranka", "pymodbus":
        monkeypatch.setitem(sys.modules, module, None)
    Path("lab.yaml").write_text(LAB % "false")


def test_a_real_cell_is_refused_for_all_that_it_lacks_before_anyone_is_asked(capfd):
    assert main(["run", "reset", "--cell", "lab.yaml"]) == 2
    said = capfd.readouterr().err
    assert "pylibfranka from tactree[franka]" in said and "pymodbus from tactree[modbus]" in said
    assert "WILL MOVE" not in said and not list(Path().glob("runs/*"))


def test_a_program_is_refused_likewise():
    with pytest.raises(tactree.InputError, match=r"tactree\[franka\]"):
        tactree.load("reset", "lab.yaml").run(hardware=True)


def test_an_optional_devices_library_is_not_required():
    Path("lab.yaml").write_text(LAB % "true")
    with pytest.raises(tactree.InputError) as refusal:
        require_bindings(tactree.load_cell("lab.yaml"))
    assert "pymodbus" not in str(refusal.value)
