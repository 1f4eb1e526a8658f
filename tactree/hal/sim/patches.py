"""Contact over the whole patch where a pad lies flat on a narrow peg.

Where the edges of two flat faces cross, MuJoCo often reports only that crossing, although the
faces overlap everywhere. On one such point a side, the grip spins a light peg in a single step,
and sinks four times as far into it. So the corners of the patch that it left out are put back:
only those that really lie under the pad's surface, each as soft as any other contact of the pad.
"""

from __future__ import annotations

from collections import Counter
from itertools import product
from math import cos, dist, radians
from typing import TYPE_CHECKING

import mujoco
import numpy as np

from tactree.core.quantities import Array
from tactree.hal.sim.arm_builder import FINGERS, PAD_SIZE
from tactree.hal.sim.objects import Peg
from tactree.hal.sim.scenery import outline

if TYPE_CHECKING:
    from tactree.hal.sim.world import World

_CORNERS = 4
_FLAT = cos(radians(5))
"""A contact or a side that is further than this from facing the pad is not part of a patch."""
_SAME = 0.001
"""m within which a corner is a contact that is there already."""


def narrow_pegs(world: World) -> dict[str, Peg]:
    """The loose pegs with flat sides that are narrower than a pad."""
    return {
        name: it
        for name, it in world.scene.objects.items()
        if isinstance(it, Peg) and it.mass and it.shape != "round" and it.size < 2 * PAD_SIZE[0]
    }


class Patches:
    """A skin that completes the contacts between the grippers' pads and some pegs."""

    def __init__(self, world: World, pegs: dict[str, Peg]) -> None:
        self._model, self._data = model, _ = world.model, world.data
        arms = [limb.name for limb in world.rig.limbs if limb.gripper]
        pads = [model.geom(f"{arm}/{side}/pad").id for arm, side in product(arms, FINGERS)]
        self._sides = {int(model.body(name).geomadr[0]): _sides(it) for name, it in pegs.items()}
        self._pairs = set(product(pads, self._sides))

    def before_solving(self) -> None:
        model, data = self._model, self._data
        touching = list(map(tuple, data.contact.geom.tolist()))
        for pair, count in Counter(touching).items():
            if count < _CORNERS and pair in self._pairs:
                pad, peg = pair
                self._complete(pad, peg, [i for i, each in enumerate(touching) if each == pair])
        if data.ncon > len(touching):
            mujoco.mj_makeConstraint(model, data)
            mujoco.mj_island(model, data)
            mujoco.mj_projectConstraint(model, data)
            mujoco.mj_referenceConstraint(model, data)

    def after_step(self) -> None:
        pass

    def _complete(self, pad: int, peg: int, found: list[int]) -> None:
        """Points here are in the pad's frame, in which its face looks along -y."""
        model, data, body = self._model, self._data, self._model.geom_bodyid[peg]
        origin, axes = data.geom_xpos[pad], data.geom_xmat[pad].reshape(3, 3)
        turn = data.xmat[body].reshape(3, 3).T @ axes
        sides, normals = self._sides[peg]
        facing = normals @ turn[:, 1]
        if min(facing.max(), -data.contact.frame[found[0], :3] @ axes[:, 1]) < _FLAT:
            return
        side = sides[facing.argmax()] @ turn + (data.xpos[body] - origin) @ axes
        known = ((data.contact.pos[found] - origin) @ axes).tolist()
        for x, y, z in _within_pad(side.tolist()):
            depth = y + PAD_SIZE[1]
            point = [x, y - depth / 2, z]
            if depth > 0 and all(dist(point, other) > _SAME for other in known):
                known.append(point)
                mujoco.mj_addContact(model, data, data.contact[found[0]])
                added = data.contact[data.ncon - 1]
                added.pos, added.dist = origin + axes @ point, -depth


def _sides(peg: Peg) -> tuple[Array, Array]:
    """The corners of each side in the peg's frame, and each side's outward normal."""
    ring, top = outline(peg), np.array((0, 0, peg.length))
    following = np.roll(ring, -1, axis=0)
    normals = np.cross((0, 0, 1), following - ring)
    corners = np.stack((ring, following, following + top, ring + top), axis=1)
    return corners, normals / np.linalg.norm(normals, axis=1, keepdims=True)


def _within_pad(polygon: list[list[float]]) -> list[list[float]]:
    """Cut off what lies beyond each edge of the pad in turn (Sutherland and Hodgman)."""
    for axis, sign in product((0, 2), (1, -1)):
        kept = []
        for start, end in zip(polygon, polygon[1:] + polygon[:1], strict=True):
            first, last = (sign * point[axis] - PAD_SIZE[axis] for point in (start, end))
            if first <= 0:
                kept.append(start)
            if first * last < 0:
                share = first / (first - last)
                kept.append([a + share * (b - a) for a, b in zip(start, end, strict=True)])
        polygon = kept
    return polygon
