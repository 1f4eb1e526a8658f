"""A camera as a cell declares it, and which driver serves it on each back end."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import radians
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias, cast

from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.core.geometry import Pose
from tactree.core.quantities import Angle, Frequency, Length, NonNegative, Range
from tactree.hal.arm import ArmView
from tactree.hal.camera import Camera, Intrinsics
from tactree.hal.device import TICK, Device
from tactree.hal.peripheral import Driver, Peripheral
from tactree.hal.rig import Rig
from tactree.hal.shapes import Shape, box

if TYPE_CHECKING:
    from tactree.hal.sim.world import World

Pixels: TypeAlias = Annotated[int, Range(min=8, max=2048)]

USUAL_VIEW = radians(42)
"""What the colour camera of a RealSense D435 sees from top to bottom."""
_ANGLE_ERROR = radians(0.5)
_HOUSING = (-0.045, -0.021, -0.025), (0.045, 0.021, 0.0)
"""m. Two corners of a box behind the lens, as wide as a D435 and as tall as a D405."""


@dataclass(frozen=True, kw_only=True)
class CameraSpec(Peripheral):
    """A colour and depth camera. On hardware it is a RealSense."""

    interface = Camera
    type: Literal["camera"] = "camera"
    mount: Pose
    """Its pose in the tool's frame: x to the right of the picture, y down it, z forwards."""
    fixed: bool = False
    """Whether it stands in the room, with `mount` in the base's frame."""
    size: tuple[Pixels, Pixels] = (96, 96)
    """The picture's width and height."""
    field_of_view: Annotated[Angle, Range(min=radians(1), max=radians(150))] = USUAL_VIEW
    """From the top of the picture to its bottom. A real camera is cropped to this."""
    rate: Annotated[Frequency, Range(min=1, max=1 / TICK)] = 30.0
    """Frames a second."""
    serial: str | None = None
    """Hardware only: the RealSense's serial number. There is no default."""
    recording: Path | None = None
    """Hardware only: a RealSense recording to play in a loop, instead of a camera."""
    position_error: NonNegative[Length] = 0.001
    """Simulation only: how far from `mount` it may really be."""
    angle_error: NonNegative[Angle] = _ANGLE_ERROR
    """Simulation only: how far from `mount` it may really be turned."""
    noise: Annotated[float, Range(min=0, max=64)] = 3.0
    """Simulation only: the standard deviation of each colour value, out of 255."""
    depth_noise: NonNegative[Length] = 0.0005
    """Simulation only: the standard deviation of each depth."""

    def __post_init__(self) -> None:
        if self.fixed and self.arm is not None:
            raise ValueError('a fixed camera rides on no arm; remove "arm" or "fixed"')

    @property
    def carried(self) -> bool:
        return not self.fixed

    def shapes(self, name: str, tool_T_hand: Pose) -> tuple[Shape, ...]:
        return (box(f"the camera {name}", *_HOUSING).on(self.mount),)

    @property
    def intrinsics(self) -> Intrinsics:
        """Those that the keys ask for. A real camera reports its own."""
        return Intrinsics.ideal(*self.size, self.field_of_view)

    @property
    def patience(self) -> float:
        """s without a frame after which the camera is stale."""
        return max(Driver.patience, 4 / self.rate)

    def absence(self, backend: str) -> str | None:
        if self.present and backend == "franka" and self.serial is None and self.recording is None:
            return 'the cell gives it no "serial:"'
        return super().absence(backend)

    def problems(self, backend: str) -> Mapping[str, str]:
        if backend != "franka" or (self.serial is None) != (self.recording is None):
            return {}
        if self.optional and self.serial is None:
            return {}
        return {"serial": 'a real camera needs either "serial:" or "recording:"; give one'}

    def create(self, name: str, rig: Rig, devices: Mapping[str, Device]) -> Camera:
        arm = None if self.fixed else cast(ArmView, devices[rig.carrier(name)])
        return Camera(name, self.mount, arm)

    def connect(self, device: Camera) -> Driver:
        if absence := self.absence("franka"):
            raise Abort("device_lost", absence)

        from tactree.hal.realsense import RealSense

        return RealSense(device, self)

    def fake(self, device: Camera) -> Driver:
        from tactree.hal.fake.camera import FakeCamera

        return FakeCamera(device, self)

    def simulate(self, device: Camera, world: World, dice: Dice) -> Driver:
        from tactree.hal.sim.sim_camera import SimCamera

        return SimCamera(device, self, world, dice)
