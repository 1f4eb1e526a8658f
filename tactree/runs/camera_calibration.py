"""Measuring where a cell's camera is mounted, on hardware or, to try it out, in simulation."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, cast

import numpy as np

from tactree.cells.cell import Cell
from tactree.core.errors import suggest
from tactree.core.geometry import Pose
from tactree.core.problems import mistake, quoted
from tactree.hal.arm import Arm
from tactree.hal.camera import Camera
from tactree.hal.camera_spec import USUAL_VIEW, CameraSpec
from tactree.hal.rig import Limb, Rig
from tactree.perception import target
from tactree.perception.hand_eye import HandEye, View, fit_mount
from tactree.runs.procedure import choose_limb, perform
from tactree.runs.run import Observer, Run
from tactree.skills.surveying import survey

if TYPE_CHECKING:
    import mujoco

_SIZE = (640, 480)
"""Of the pictures, whatever the cell's skills use."""
_TURN_SPEED = 0.4
"""rad/s"""
_DISTANCE = 0.28
"""m from a simulated camera on the tool to its target."""
_BEYOND_TOOL = 0.09
"""m from the tool point to a simulated target that the tool holds."""
_TEXELS = 16
"""For each dot of the simulated target, so that its edges are sharp."""


class CameraCalibration(Observer):
    """Raises `InputError` if the cell has no such camera. Nothing moves until `measure`.

    Args:
        name: The camera, in a cell with several.
        arm: The arm that holds the target, if the camera is fixed and there are several.
        square: The side of the target's squares.
    """

    def __init__(self, cell: Cell, name: str | None, arm: str | None, square: float) -> None:
        self.name, spec = _choose_camera(cell, name)
        self.believed, self.fixed, self._square = spec.mount, spec.fixed, square
        self.limb = choose_limb(cell, arm if spec.fixed else cell.rig.carrier(self.name))
        view = max(spec.field_of_view, USUAL_VIEW)
        spec = replace(spec, size=_SIZE, field_of_view=view, optional=False)
        staged = _WithTarget(**vars(spec), limb=self.limb, square=square)
        rig = cell.rig
        limits = replace(rig.limits, turn_speed=min(rig.limits.turn_speed, _TURN_SPEED))
        rig = replace(rig, devices={**rig.devices, self.name: staged}, limits=limits)
        self.cell = replace(cell, rig=rig, faults=(), goal=None)
        """As it is run: slowly, and with larger pictures."""

    def measure(self, *, hardware: bool = False) -> HandEye:
        """Move the arm, and fit. Raises the `Failure` or `Abort` that stops it."""

        async def act(arm: Arm) -> tuple[list[View], float]:
            return await survey(arm, self._camera, self._square), self._camera.state.intrinsics.fy

        views, focal = perform(self.cell, self.limb, act, observers=[self], hardware=hardware)
        return fit_mount(views, self.believed, focal, fixed=self.fixed)

    def begin(self, run: Run) -> None:
        self._camera = cast(Camera, run.robot.devices[self.name])


def _choose_camera(cell: Cell, name: str | None) -> tuple[str, CameraSpec]:
    cameras, where = cell.cameras, cell.place
    if name is not None and name in cell.absent:
        raise mistake(where, f"{name} is absent, since {cell.absent[name]}; change that first")
    if not cameras:
        raise mistake(where, 'this cell has no camera; add one, with a "serial:" if it is real')
    name = next(iter(cameras)) if name is None and len(cameras) == 1 else name
    if name is None or name not in cameras:
        cause = f"there is no camera {quoted(name)}" if name else "say which camera with --camera"
        raise mistake(where, f"{cause}; {suggest(name or '', cameras)}")
    return name, cameras[name]


@dataclass(frozen=True, kw_only=True)
class _WithTarget(CameraSpec):
    """In simulation it brings the target along, square to its believed line of sight."""

    limb: Limb
    square: float

    def build(self, name: str, rig: Rig, model: mujoco.MjSpec) -> None:
        import mujoco

        limb = self.limb
        tool = limb.model.forward(limb.start)
        if self.fixed:
            middle = (tool @ Pose((0, 0, _BEYOND_TOOL))).position
            hand_T_base = limb.flange_T_hand.inverse() @ limb.flange_T_tool @ tool.inverse()
            pose = hand_T_base @ Pose(middle, rotation=self.mount.rotation)
            body = model.body(f"{limb.name}/hand")
        else:
            pose, body = tool @ self.mount @ Pose((0, 0, _DISTANCE)), model.worldbody
        print_side = pose @ Pose(rpy=(np.pi, 0, 0))
        texels = target.picture().repeat(_TEXELS, 0).repeat(_TEXELS, 1)
        flat = {"type": mujoco.mjtTexture.mjTEXTURE_2D, "nchannel": 3}
        texture = model.add_texture(name=name, width=texels.shape[1], height=len(texels), **flat)
        texture.data = texels.repeat(3).tobytes()
        material = model.add_material(name=name, emission=0.3, specular=0)
        material.textures[mujoco.mjtTextureRole.mjTEXROLE_RGB] = name
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=(*np.divide(target.extent(self.square), 2), 1e-4),
            pos=print_side.position,
            quat=print_side.quaternion,
            material=name,
            contype=0,
            conaffinity=0,
        )
