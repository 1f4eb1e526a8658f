"""Devices that bring their own drivers: cameras, and whatever a plug-in adds."""

from __future__ import annotations

import builtins
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from tactree.core.errors import Abort
from tactree.hal.device import Device

if TYPE_CHECKING:
    import mujoco

    from tactree.core.chance import Dice
    from tactree.core.geometry import Pose
    from tactree.hal.rig import Rig
    from tactree.hal.shapes import Shape
    from tactree.hal.sim.world import World


class Driver(ABC):
    """Serves one device on one back end. `send` and `receive` run on the tick: neither may block.

    Either may raise `Abort`, which loses the device. So does a silence longer than `patience`.
    """

    patience = 0.25
    """s without a new state after which the device is stale."""

    def wait_until_ready(self) -> None:  # noqa: B027
        """Block until `receive` has a first state to deliver. Nothing moves before then."""

    def send(self) -> None:  # noqa: B027
        """Pass on the device's target, if it is an actuator."""

    @abstractmethod
    def receive(self, time: float) -> bool:
        """Give the device its new state, if there is one. Returns whether there was."""

    def close(self) -> None:  # noqa: B027
        """Let go of whatever was opened."""


@dataclass(frozen=True, kw_only=True)
class Peripheral(ABC):
    """A type of device in cell files. Its fields are the keys, with `type` a `Literal`.

    `check` and `schema` import this class, so import a vendor's library where it is first used.
    """

    interface: ClassVar[builtins.type[Device]]
    """What skills ask for."""
    type: str
    arm: str | None = None
    """The arm that carries it, in a cell with several."""
    optional: bool = False
    """Whether a run may go on without this device."""
    present: bool = True
    """If not, it is absent from the start, and so it must be `optional`."""

    @property
    def carried(self) -> bool:
        """Whether it rides on an arm."""
        return True

    def absence(self, backend: str) -> str | None:
        """Why it will be absent on this back end, if the cell alone settles that."""
        return None if self.present else 'the cell says "present: false"'

    def problems(self, backend: str) -> Mapping[str, str]:
        """What keeps it from running on this back end, as "cause; cure" by the key at fault."""
        return {}

    def shapes(self, name: str, tool_T_hand: Pose) -> tuple[Shape, ...]:
        """The room that it takes up in the tool's frame, for the check before each motion."""
        return ()

    def create(self, name: str, rig: Rig, devices: Mapping[str, Device]) -> Device:
        """The interface. `devices` has every arm, and whatever the file lists before this one."""
        return self.interface(name)

    def connect(self, device: Any) -> Driver:
        """The driver of the real thing."""
        raise Abort("device_lost", f"{device.name} has no driver for real hardware")

    def fake(self, device: Any) -> Driver:
        """A stand-in with no physics."""
        raise Abort("device_lost", f"{device.name} works only on real hardware")

    def build(self, name: str, rig: Rig, model: mujoco.MjSpec) -> None:  # noqa: B027
        """Add its bodies and sensors to a simulated cell, before that is compiled."""

    def finger_bodies(self, name: str) -> list[str]:
        """The bodies from `build` that can hold a part, so that the judge can measure its slip.

        Each is the rigid end of one finger. Whatever hangs from it counts as its pad.
        """
        return []

    def simulate(self, device: Any, world: World, dice: Dice) -> Driver:
        """The driver in MuJoCo. By default, the stand-in."""
        return self.fake(device)
