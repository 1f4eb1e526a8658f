"""The synthetic demonstrations behind `pack_box`: the scripted operator packs a box, corner first.

python -m tactree.learning.packing DIR
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import product
from math import pi, radians, sqrt
from pathlib import Path

import numpy as np
import typer

from tactree.cells.cell import Cell
from tactree.cells.files import shipped_cells
from tactree.cells.loading import load_cell
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.sim.objects import Variation
from tactree.runs.teaching.operator import Operator
from tactree.runs.teaching.scripted import Take, demonstrate

SPREAD, TURN = 0.06, radians(30)
"""The box is shown at the corners of a square that reaches this far, turned this far both ways."""
REPEATS = 5
"""At each of the two yaws, which makes ten for each position."""
FIRST_SEED = 10**9
STIFFNESS = (1000.0, 30.0)
"""N/m and N·m/rad. Softer than the walls, so that the arm takes up most of any error."""
_HALF = 0.03
"""m. Half the box's width."""
_GRIP = Pose((0, 0, 0.095), rpy=(pi, 0, 0))
"""The tool in the box's frame. The fingers stay over the rim when the box is in."""
_SQUEEZE = 50.0
"""N. With less, the box turns between the pads as it rides on the rim."""
_TILT = radians(12)
"""About the diagonal. With more, the side corners no longer fit between the walls."""
_DIP = 0.0065
"""m by which the lowest corner goes in first: more than all errors in height together."""
_SHY = np.array((-0.007, -0.006))
"""m by which that corner stays away from the carton's meanwhile."""
_LEAN = np.array((0.005, 0.0038))
"""m that the leader goes beyond the walls. The fingers centre the box along y, but not along x."""
_ENTERED = 0.0125
"""m. How deep the box is once it stands upright."""
_HOVER = 0.01
"""m over the rim, where placing ends."""
_FLOOR = 0.07
"""m under the rim."""


async def pack(operator: Operator) -> None:
    box, mouth = operator.world.pose("box"), operator.world.pose("carton")
    grip = box @ _GRIP
    with operator.phase("pick", at=box):
        await operator.reach(grip.shifted((0, 0, 0.045)), speed=0.3)
        await operator.reach(grip, speed=0.08)
        await operator.pause(0.2)
        lag = grip.position - operator.pose.position  # Friction holds the follower back.
        await operator.reach(grip.shifted(lag))
        await operator.pause(0.2)
        await operator.close(_SQUEEZE)
    at = partial(_holding, mouth, operator.world.pose("box").inverse() @ operator.pose)
    with operator.phase("place", at=box):
        await operator.reach(grip.shifted((0, 0, 0.105)), speed=0.25)
        await operator.reach(at(_SHY, -_HOVER, _TILT), speed=0.3)
        await operator.pause(0.2)
    with operator.phase("insert"):
        await operator.reach(at(_SHY, _DIP, _TILT), speed=0.025)
        await operator.reach(at(_LEAN, _DIP, _TILT), speed=0.025)
        await operator.reach(at(_LEAN, _ENTERED), speed=0.015)
        await operator.reach(at(np.zeros(2), _FLOOR - 0.007), speed=0.08)
    await operator.reach(at(np.zeros(2), _FLOOR + 0.005), speed=0.02)  # The tree does this by feel.
    await operator.pause(0.2)
    with operator.phase("retract"):
        await operator.open()
        await operator.reach(operator.aim.shifted((0, 0, 0.08)), speed=0.25)


def _holding(mouth: Pose, box_T_tool: Pose, offset: Array, depth: float, tilt: float = 0.0) -> Pose:
    """The tool, with the box's leading corner at this offset from the carton's, and this deep."""
    box = Pose((*offset, -depth))
    corner = np.add(box.position, (_HALF, _HALF, 0))
    return mouth @ box.rotated(tilt * np.array((-1, 1, 0)) / sqrt(2), about=corner) @ box_T_tool


def takes(repeats: int = REPEATS) -> Iterator[Take]:
    """Each in a simulation of its own, with its own frictions, stiffnesses and sensor errors."""
    cell = load_cell(shipped_cells()["box_in_box_pair"])
    poses = product((-SPREAD, SPREAD), (-SPREAD, SPREAD), (-TURN, TURN), range(repeats))
    for seed, (x, y, yaw, _) in enumerate(poses, start=FIRST_SEED):
        laid = _laid_out(cell, Pose((x, y, 0), rpy=(0, 0, yaw)))
        yield demonstrate(laid, pack, seed=seed, stiffness=STIFFNESS)


def _laid_out(cell: Cell, offset: Pose) -> Cell:
    """Everything stands where the cell says, except that the box is moved by `offset`."""
    objects = {name: replace(thing, vary=Variation()) for name, thing in cell.objects.items()}
    objects["box"] = replace(objects["box"], at=objects["box"].at @ offset)
    blind = {name: spec for name, spec in cell.rig.devices.items() if name not in cell.cameras}
    return replace(cell, objects=objects, rig=replace(cell.rig, devices=blind))


def record(folder: Path, repeats: int = REPEATS) -> None:
    """Write synthetic demonstrations of packing into a folder. One that goes wrong is left out."""
    for number, take in enumerate(takes(repeats), start=1):
        assert take.verdict is not None
        if take.verdict.met:
            take.save(folder)
        print(f"{number}: {'; '.join(take.verdict.unmet) or 'packed'}")


if __name__ == "__main__":
    typer.run(record)
