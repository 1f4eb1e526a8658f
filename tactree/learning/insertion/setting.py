"""What learning to insert needs from a cell: a held part, its hole and two cameras."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tactree.cells.cell import Cell
from tactree.cells.goals import Goal, Inside
from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.hal.camera_spec import CameraSpec

_MIRROR_X, _MIRROR_Y = np.diag((-1.0, 1, 1, 1)), np.diag((1.0, -1, 1, 1))


@dataclass(frozen=True)
class Setting:
    cell: Cell
    goal: Inside
    cameras: dict[str, CameraSpec]

    @classmethod
    def of(cls, cell: Cell) -> Self:
        """Raises `InputError` if the cell lacks one of them."""
        here, like = cell.place, "as the cell peg_held does"
        goal = _inside(cell.goal) if cell.goal and cell.backend == "sim" else None
        if goal is None:
            raise mistake(here, f'learning to insert needs a simulated goal with "inside", {like}')
        if not getattr(cell.objects.get(goal.part.partition("/")[0]), "held", None):
            raise mistake(here, f'{goal.part} must start in the hand; give it "held", {like}')
        devices = cell.rig.devices
        cameras = {
            name: spec
            for name in ("left", "right")
            if isinstance(spec := devices.get(name), CameraSpec) and spec.present and not spec.fixed
        }
        if len(cameras) != 2 or len({spec.size for spec in cameras.values()}) != 1:
            cause = 'learning to insert needs the wrist cameras "left" and "right", of one size'
            raise mistake(here, f"{cause}; add them, {like}")
        return cls(cell, goal, cameras)

    @property
    def place(self) -> Place:
        return self.cell.place

    @property
    def size(self) -> tuple[int, int]:
        """Of each picture, as its width and height."""
        return self.cameras["left"].size

    @property
    def mirrored(self) -> bool:
        """Whether the cameras face each other along the tool's x axis, each the other's image."""
        left, right = self.cameras.values()
        mount = left.mount.matrix
        return (
            left.field_of_view == right.field_of_view
            and np.allclose(_MIRROR_X @ mount @ _MIRROR_X, right.mount.matrix, atol=1e-4)
            and np.allclose(_MIRROR_Y @ mount @ _MIRROR_X, mount, atol=1e-4)
        )


def _inside(goal: Goal) -> Inside | None:
    return goal.inside or next(filter(None, map(_inside, goal.all)), None)
