"""The truth about a grip, for any number of fingers. Only the judge and labels look here.

A part is *held* while two fingers press it, or one pins it to a wall. A *hold* lasts from then
until the part is free and rests on something, so a fall belongs to the hold that failed.

Friction can bear the *capacity* Σ μN of the contacts. It must bear the *load*: the share that
lies along the pads of the part's weight, of any shove, and of what the palm's acceleration asks.
The least grip is the present one times load over capacity. It makes no allowance for a torque,
so a badly placed grip does not excuse a hard one.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tactree.core.journal import Journal
from tactree.core.quantities import Array
from tactree.hal.device import TICK
from tactree.hal.sim import grip_kernel

if TYPE_CHECKING:
    from tactree.hal.sim.world import World


class GripTruth:
    """One loose part among a world's fingers, as of the last tick. `World.grip` makes it."""

    def __init__(self, world: World, part: str) -> None:
        model, data = world.model, world.data
        self._data, self._mass = data, model.body(part).subtreemass
        self._grips = np.zeros(1, grip_kernel.GRIP)
        self._grip = self._grips[0]
        self._grip["part"] = model.body(part).id
        self._fingers = np.zeros(sum(map(len, world.hands)), grip_kernel.FINGER)
        owners = np.full(model.nbody, grip_kernel.SURROUNDINGS)
        owners[world.subtree(part)] = grip_kernel.PART
        fingers = ((finger, _palm(world, hand)) for hand in world.hands for finger in hand)
        for number, (finger, palm) in enumerate(fingers):
            owners[world.subtree(finger)] = number
            self._fingers[["body", "palm"]][number] = model.body(finger).id, palm
        self._owners = owners[model.geom_bodyid]
        self._roots = model.body_rootid
        self._motion = (model.opt.gravity, data.xpos, data.xmat, data.xipos, data.cvel)
        self._gravity = float(np.linalg.norm(model.opt.gravity))
        self._last = (0.0, 0.0)
        self._lift_off: tuple[int, Array, Array] | None = None
        """The palm that has the part in the air, and how both were turned as that began."""

        self.final_mass = self.mass
        """kg, once all that the cell's faults will add has come."""
        self.borne = 0.0
        """kg. The most that it has weighed while lifted."""
        self.aloft = 0.0
        """s for which it has been lifted, in all."""
        self.ratios: Journal[float] = Journal()
        """The grip over the least that would hold, for each of those ticks."""
        self.peak_force = self._peak_capacity = 0.0
        """N a finger, averaged over 20 ms."""

    def update(self) -> None:
        """Call this once a tick."""
        data, contact, grip = self._data, self._data.contact, self._grip
        grip_kernel.weigh(
            *(self._grips, self._fingers, self._owners, data.efc_force, contact.geom),
            *(contact.efc_address, contact.pos, contact.frame, contact.friction),
        )
        grip_kernel.follow(
            *(self._grips, self._fingers, self.mass, *self._motion),
            *(data.subtree_com[self._roots], data.xfrc_applied),
        )
        force, capacity = self.force, float(grip["capacity"])
        self.peak_force = max(self.peak_force, (force + self._last[0]) / 2)
        self._peak_capacity = max(self._peak_capacity, (capacity + self._last[1]) / 2)
        self._last = force, capacity
        if self.lifted:
            self.aloft, self.borne = self.aloft + TICK, max(self.borne, self.mass)
            self.ratios.add(capacity / max(float(grip["load"]), 1e-9))
            if self._lift_off is None:
                palm = int(self._fingers["palm"][self.touching][0])
                self._lift_off = palm, self._rotation(palm), self._rotation(grip["part"])
        else:
            self._lift_off = None

    def _rotation(self, body: int) -> Array:
        return np.array(self._data.xmat[body]).reshape(3, 3)

    @property
    def turn(self) -> Array:
        """Its rotation in the hand during this lift, in the base's axes as the lift began."""
        if self._lift_off is None:
            return np.eye(3)
        palm, base_R_palm, base_R_part = self._lift_off
        palm_R_part = self._rotation(palm).T @ self._rotation(self._grip["part"])
        turn: Array = base_R_palm @ palm_R_part @ base_R_part.T
        return turn

    @property
    def mass(self) -> float:
        return float(self._mass[0])

    @property
    def touching(self) -> NDArray[np.bool_]:
        """For each finger."""
        pressed: NDArray[np.bool_] = self._fingers["press"] > 0
        return pressed

    @property
    def held(self) -> bool:
        return bool(self._grip["held"])

    @property
    def lifted(self) -> bool:
        """Whether it is held, and touches nothing below it."""
        return self.held and not self._grip["resting"]

    @property
    def slides(self) -> Array:
        """m by which it has slid on each finger during this hold, or the last one.

        That is its shift along the pad, the pad's own give included, plus what its twist adds at
        the pad's edge. Rolling is no slide.
        """
        return np.array(self._fingers["slide"])

    @property
    def slide(self) -> float:
        """m. The greatest of `slides`."""
        return float(self._grip["slide"])

    @property
    def slip(self) -> float:
        """m. The sum of every hold's greatest `slide`: a fresh grasp does not wipe the slate."""
        return float(self._grip["slip"])

    @property
    def force(self) -> float:
        """N with which a finger presses it: the mean of those that touch."""
        return float(self._grip["force"])

    @property
    def least(self) -> float:
        """N. The `force` that would just hold it now, or zero if it is not held."""
        grip = self._grip
        return float(grip["force"] * grip["load"] / grip["capacity"]) if self.held else 0.0

    @property
    def crush_ratio(self) -> float:
        """The peak grip over the one that would just hold the final mass at rest."""
        return self._peak_capacity / (self.final_mass * self._gravity)


def _palm(world: World, hand: Sequence[str]) -> int:
    """The last body that all the fingers of a hand hang from."""
    lineages = []
    for finger in hand:
        bodies = [int(world.model.body(finger).parentid[0])]
        while bodies[-1]:
            bodies.append(int(world.model.body_parentid[bodies[-1]]))
        lineages.append(bodies)
    return max(set(lineages[0]).intersection(*lineages))
