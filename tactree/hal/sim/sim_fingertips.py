"""Tactile pads in MuJoCo: mounted on a gripper or a hand, and read after every physics step."""

from collections.abc import Sequence
from math import pi

import mujoco

from tactree.core.chance import Dice
from tactree.core.geometry import Pose
from tactree.hal.peripheral import Driver
from tactree.hal.rig import Rig
from tactree.hal.sim.arm_builder import FINGERS
from tactree.hal.sim.pad import Skin, add_pad
from tactree.hal.sim.world import World
from tactree.hal.touch import Fingertips, PadLayout


def gripper_fingers(limb: str) -> list[str]:
    return [f"{limb}/{side}" for side in FINGERS]


def mount_on_gripper(spec: mujoco.MjSpec, limb: str, layout: PadLayout) -> None:
    """Put a dome's tip where the middle of each flat pad's face was, with y along the finger."""
    for finger in gripper_fingers(limb):
        if (flat := spec.geom(f"{finger}/pad")) is None:
            raise ValueError(f"fingertips need a gripper or a hand on {limb}, with no others on it")
        finger_T_pad = Pose((0, 0, flat.pos[2]), rpy=(pi / 2, 0, 0))
        add_pad(spec.body(finger), finger, finger_T_pad, layout, _touch(flat))
        spec.delete(flat)


def mount_on_hand(
    spec: mujoco.MjSpec, rig: Rig, limb: str, fingers: Sequence[str], layout: PadLayout
) -> None:
    """Each of a hand's fingers ends in a body whose frame is its pad's."""
    own_bit = 2 << [each.name for each in rig.limbs].index(limb)
    for finger in fingers:
        touch = {"contype": own_bit, "conaffinity": 0xFFFF ^ own_bit}
        add_pad(spec.body(finger), finger, Pose(), layout, touch)


def _touch(geom: mujoco.MjsGeom) -> dict[str, int]:
    return {"contype": geom.contype, "conaffinity": geom.conaffinity}


class SimFingertips(Driver):
    """Serves `Fingertips` from pads that `add_pad` has mounted under these names."""

    def __init__(
        self, device: Fingertips, pads: Sequence[str], world: World, dice: Dice, noise: float
    ) -> None:
        self._device = device
        self._skin = Skin(world.model, world.data, pads, len(device.layout.positions))
        self._noise, self._random = noise, dice.stream(f"{device.name}.noise")
        world.skins.append(self._skin)

    def receive(self, time: float) -> bool:
        felt = self._skin.take_samples()
        if not len(felt):
            return False
        noise = self._random.normal(0.0, self._noise, felt.shape)
        self._device.deliver(time, felt + noise)
        return True
