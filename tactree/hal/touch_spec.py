"""Tactile fingertips as a cell declares them, and which driver serves them on each back end."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from tactree.core.chance import Dice
from tactree.core.quantities import Array, Force, NonNegative
from tactree.hal.device import Device
from tactree.hal.fake.fingertips import FakeFingertips
from tactree.hal.peripheral import Driver, Peripheral
from tactree.hal.rig import Rig
from tactree.hal.touch import Fingertips, PadLayout

if TYPE_CHECKING:
    import mujoco

    from tactree.hal.sim.world import World

TAXEL_NOISE = 0.02
"""N"""
_GRIPPER_FINGERS = 2
_CURVE = 0.06
"""m. The radius of the dome."""


def _ring(taxels: int, radius: float, turn: float = 0.0) -> Array:
    angles = 2 * np.pi * (np.arange(taxels) + turn) / taxels
    height = np.full(taxels, np.sqrt(_CURVE**2 - radius**2) - _CURVE)
    return np.column_stack((radius * np.cos(angles), radius * np.sin(angles), height))


DOME = PadLayout(np.vstack((_ring(1, 0.0), _ring(6, 0.0037), _ring(6, 0.0064, 0.5))), rate=500.0)
"""The simulated pad: a taxel at the tip, and two rings of six."""
_WIDE_DOME = PadLayout(np.vstack((DOME.positions, _ring(6, 0.0074))), DOME.rate)
"""A third ring completes the hexagon."""


@dataclass(frozen=True, kw_only=True)
class FingertipsSpec(Peripheral):
    """A soft, curved tactile pad on each finger of the arm's gripper or hand."""

    interface = Fingertips
    type: Literal["fingertips"] = "fingertips"
    noise: NonNegative[Force] = TAXEL_NOISE
    """The standard deviation of each taxel's reading, along each axis."""
    taxels: Literal[13, 19] = 13
    """On each pad. The shipped slip and grasp models are for 13."""

    @property
    def layout(self) -> PadLayout:
        return DOME if self.taxels == len(DOME.positions) else _WIDE_DOME

    def absence(self, backend: str) -> str | None:
        if self.present and backend == "franka":
            return "these pads are simulated; real ones need a plug-in's type of device"
        return super().absence(backend)

    def problems(self, backend: str) -> Mapping[str, str]:
        if backend != "franka" or self.optional:
            return {}
        return {"type": "these pads exist only in simulation; name your sensor's plug-in instead"}

    def create(self, name: str, rig: Rig, devices: Mapping[str, Device]) -> Fingertips:
        return Fingertips(name, len(_hand_fingers(name, rig)) or _GRIPPER_FINGERS, self.layout)

    def fake(self, device: Fingertips) -> Driver:
        return FakeFingertips(device)

    def build(self, name: str, rig: Rig, model: mujoco.MjSpec) -> None:
        from tactree.hal.sim.sim_fingertips import mount_on_gripper, mount_on_hand

        if fingers := _hand_fingers(name, rig):
            mount_on_hand(model, rig, rig.carrier(name), fingers, self.layout)
        else:
            mount_on_gripper(model, rig.carrier(name), self.layout)

    def simulate(self, device: Fingertips, world: World, dice: Dice) -> Driver:
        from tactree.hal.sim.sim_fingertips import SimFingertips, gripper_fingers

        name, rig = device.name, world.rig
        pads = _hand_fingers(name, rig) or gripper_fingers(rig.carrier(name))
        return SimFingertips(device, pads, world, dice, self.noise)


def _hand_fingers(name: str, rig: Rig) -> list[str]:
    """The fingers of any hand on the same arm as these fingertips."""
    return [
        finger
        for other, spec in rig.peripherals.items()
        for finger in spec.finger_bodies(other)
        if rig.carrier(other) == rig.carrier(name)
    ]
