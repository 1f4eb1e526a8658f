"""The bench without physics, which the `robot` fixture gives."""

from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Self

from tactree.cells.cell import Cell
from tactree.cells.files import shipped_cells
from tactree.cells.loading import load_cell
from tactree.hal.fake.robot import FakeRobot
from tactree.hal.rig import GripperSpec
from tactree.hal.touch_spec import FingertipsSpec
from tactree.testing.bench import Bench


class FakeBench(Bench[FakeRobot]):
    """A cell's devices and frames in an empty room. By default, those of the cell `fake`.

    The robot is the fake one even if the cell is a real one, whose hosts are never contacted.
    """

    def __init__(self, cell: Cell | str | Path | None = None) -> None:
        if not isinstance(cell, Cell):
            cell = _standard_cell() if cell is None else load_cell(cell)
        fake = FakeRobot(cell.rig)
        super().__init__(replace(cell, backend="fake"), fake)
        self.add_wall, self.add_force, self.add_part = fake.add_wall, fake.add_force, fake.add_part
        self.add_button, self.add_key = fake.add_button, fake.add_key
        self.script_wrench, self.script_gripper = fake.script_wrench, fake.script_gripper
        self.script_camera, self.script_touch = fake.script_camera, fake.script_touch
        self.set_inputs = fake.set_inputs
        self.break_sensor, self.trip_reflex = fake.break_sensor, fake.trip_reflex

    @classmethod
    def tactile(cls) -> Self:
        """The cell `fake`, with a force_gripper and the fingertips `pads`."""
        cell = _standard_cell()
        devices = dict(cell.rig.devices, gripper=GripperSpec("force_gripper"))
        devices["pads"] = FingertipsSpec()
        return cls(replace(cell, rig=replace(cell.rig, devices=devices)))


@cache
def _standard_cell() -> Cell:
    return load_cell(shipped_cells()["fake"])
