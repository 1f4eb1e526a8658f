"""A hand as a cell declares it, and which driver serves it on each back end."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import pi
from typing import TYPE_CHECKING, Annotated, Literal

from tactree.core.chance import Dice
from tactree.core.geometry import Pose, frozen
from tactree.core.quantities import Length, Range
from tactree.hal.device import Device
from tactree.hal.hand import MOST_FINGERS, Hand, HandModel
from tactree.hal.peripheral import Driver, Peripheral
from tactree.hal.rig import Rig
from tactree.hal.shapes import Shape, box

if TYPE_CHECKING:
    import mujoco

    from tactree.hal.sim.world import World

LENGTH = 0.09
"""m from the face that the hand is bolted to, to the middle of its pads."""
_ABREAST = 0.011
"""m from their middle to each of two fingers that stand side by side."""
_PLAY = 0.02
"""m that a tip can move sideways, along the finger, and back from its origin."""
_TIP = 0.02
"""m from the middle of a pad to the furthest point of its finger's end."""
_SQUARE = {
    3: ((0, 0), (pi, -_ABREAST), (pi, _ABREAST)),
    5: ((0, 0), (pi / 2, 0), (pi, -_ABREAST), (pi, _ABREAST), (-pi / 2, 0)),
}
"""Each finger's bearing, and its place along that side. With 1, 2 or 4, a ring is square too."""


@dataclass(frozen=True, kw_only=True)
class HandSpec(Peripheral):
    """A hand of independent fingers, each with three sliding joints. It is not a real product."""

    interface = Hand
    type: Literal["hand"] = "hand"
    fingers: Annotated[int, Range(min=1, max=MOST_FINGERS)] = 3
    layout: Literal["ring", "square"] = "ring"
    """Evenly round a ball or a cylinder, or so that each pad meets a box squarely."""
    opening: Annotated[Length, Range(min=0.05, max=0.15)] = 0.08
    """The widest ball that fits between the pads when the hand is open."""

    @property
    def model(self) -> HandModel:
        """The first finger is the thumb. It presses along the tool's y."""
        ring = tuple((2 * pi * number / self.fingers, 0.0) for number in range(self.fingers))
        places = _SQUARE.get(self.fingers, ring) if self.layout == "square" else ring
        mounts = tuple(
            Pose((0, 0, LENGTH), rpy=(pi / 2, 0, pi + bearing))
            @ Pose((along, 0, -self.opening / 2))
            for bearing, along in places
        )
        return HandModel(mounts, frozen((-_PLAY,) * 3), frozen((_PLAY, _PLAY, self.opening / 2)))

    def problems(self, backend: str) -> Mapping[str, str]:
        if backend != "franka" or self.optional:
            return {}
        return {"type": "this hand is only simulated; a real one needs a plug-in with its driver"}

    def finger_bodies(self, name: str) -> list[str]:
        return [finger.name for finger in Hand(name, self.model).fingers]

    def shapes(self, name: str, tool_T_hand: Pose) -> tuple[Shape, ...]:
        """All the room that the fingers can reach."""
        r = self.opening / 2 + _PLAY + _TIP
        reach = box(f"the hand {name}", (-r, -r, 0), (r, r, LENGTH + _PLAY + _TIP))
        return (reach.on(tool_T_hand),)

    def create(self, name: str, rig: Rig, devices: Mapping[str, Device]) -> Hand:
        return Hand(name, self.model)

    def fake(self, device: Hand) -> Driver:
        from tactree.hal.fake.hand import FakeHand

        return FakeHand(device)

    def build(self, name: str, rig: Rig, model: mujoco.MjSpec) -> None:
        from tactree.hal.sim.hand_builder import add_hand

        arm = rig.carrier(name)
        if not any(limb.name == arm and not limb.gripper for limb in rig.limbs):
            raise ValueError(f"{name} needs a panda or an fr3 that carries no gripper")
        add_hand(model, name, arm, self.model)

    def simulate(self, device: Hand, world: World, dice: Dice) -> Driver:
        from tactree.hal.sim.hand_drive import SimHand

        return SimHand(device, world)
