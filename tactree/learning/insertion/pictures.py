"""Synthetic pairs of pictures of a held part over its hole, labelled by the simulator's truth."""

from collections.abc import Callable
from dataclasses import replace
from math import cos, pi, radians, sin, tau
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactree.cells.variation import draw_scene
from tactree.controllers.arm_model import JOINTS
from tactree.core.chance import Dice
from tactree.core.geometry import Pose
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.hal.sim.arm_builder import ARM_GROUP
from tactree.hal.sim.darkroom import View
from tactree.hal.sim.objects import Box, Hole, Peg
from tactree.hal.sim.scene import Scene
from tactree.hal.sim.world import World
from tactree.learning.insertion.blemishes import Blemisher
from tactree.learning.insertion.setting import Setting
from tactree.learning.provenance import any_trial

LOT = 500
"""Pairs that one worker takes from one seed, so the number of workers changes no picture."""
_PER_SCENE = 40
"""Pairs from each compiled model. Light, colours and every pose change from pair to pair."""
_REACHES = (0.003, 0.008, 0.02, 0.02)
"""m. Each pair's offset lies within one of these: precision matters most near the hole."""
_YAWS = (radians(5), radians(14), radians(14))
_HEIGHTS = (0.002, 0.024)
_TOUCHING, _TOUCHING_HEIGHT, _TOUCHING_SHARE = 0.4, 0.0005, 0.3
"""A policy looks while it rubs. So this share of its pairs are this low, and this much nearer."""
_TILT, _IN_HAND = radians(1.5), 0.003
_SCALES = (0.5, 1.5)
"""Of a built-in peg's size."""
_TURNED = 0.7
"""The share of scenes in which a built-in peg shows the cameras another side."""
_PLATES, _PLATE_HALF = 7, (0.008, 0.03)
"""How many plates lie round a built-in hole, flush with its block, and their half sides in m.

They hide the block's outline, which leaves only the hole itself to go by.
"""
_PLATED = 0.7
"""The share of scenes that have them. The easier rest get the learning of yaw started."""


class Pictures(NamedTuple):
    pairs: NDArray[np.uint8]
    """Pair, camera, row, column, colour."""
    errors: NDArray[np.float32]
    """For each pair, the hole's x, y, z and yaw as seen from the part, with the part's z up."""


def take_pictures(
    setting: Setting, count: int, seed: int, *, varied: bool = True, for_policy: bool = False
) -> Pictures:
    """With `varied`, the part's size and its turn in the hand vary, and pictures get blemishes.

    A policy only ever meets the cell's own part, so `for_policy` that stays as it is.
    """
    width, height = setting.size
    taken = Pictures(np.empty((count, 2, height, width, 3), np.uint8), np.empty((count, 4), "f"))
    chance = Dice(seed).stream("pictures")
    blemish = Blemisher(setting.size, chance)
    for index in range(count):
        if index % _PER_SCENE == 0:
            studio = _Studio(setting, chance, varied and not for_policy)
        taken.errors[index] = studio.arrange(for_policy and chance.random() < _TOUCHING)
        for camera, picture in enumerate(studio.shoot()):
            taken.pairs[index, camera] = blemish(picture) if varied else blemish.noisy(picture)
    return taken


class _Studio:
    """One model, posed without physics."""

    def __init__(self, setting: Setting, chance: np.random.Generator, varied: bool) -> None:
        self._setting, self._chance = setting, chance
        dice, cell, goal = self._dice(), setting.cell, setting.goal
        scene = draw_scene(cell.objects, cell.friction, dice)
        self._world = world = World(cell.rig, self._vary(scene) if varied else scene, dice)
        model, self._limb = world.model, world.holder
        self._hole, self._qpos = world.pose(goal.of), world.data.qpos.copy()
        first = model.joint(f"{self._limb.name}/joint1").id
        self._joints = self._qpos[first : first + JOINTS]
        first = model.jnt_qposadr[model.body(world.body(goal.part)).jntadr[0]]
        self._part = self._qpos[first : first + 7]
        assert scene.grip is not None
        self._tool_T_part = scene.grip.tool.inverse() @ world.pose(goal.part)
        self._part_T_grip = Pose((0, 0, scene.grip.held.height), rpy=(pi, 0, 0))
        hidden = np.flatnonzero(model.geom_group == ARM_GROUP).tolist()
        self._views = [View(model, spec.intrinsics, hidden) for spec in setting.cameras.values()]
        plates = [name for name in world.scene.objects if name not in scene.objects]
        self._plates = [model.body(name).geomadr[0] for name in plates]

    def arrange(self, touching: bool) -> Array:
        """Put the part somewhere over the hole, and return the error."""
        chance = self._chance
        shift = chance.uniform(-1, 1, 2) * chance.choice(_REACHES)
        yaw, tilt = chance.uniform(-1, 1) * chance.choice(_YAWS), chance.uniform(-_TILT, _TILT, 2)
        height = _HEIGHTS[0] + (_HEIGHTS[1] - _HEIGHTS[0]) * chance.random() ** 1.5
        if touching:
            shift, yaw, height = _TOUCHING_SHARE * shift, _TOUCHING_SHARE * yaw, _TOUCHING_HEIGHT
        part = self._hole @ Pose((*shift, height), rpy=(*tilt, yaw))
        slid = chance.uniform(-_IN_HAND, _IN_HAND, 3) * (1, 0, 1)
        in_hand = Pose(self._part_T_grip.position + slid, rotation=self._tool_T_part.rotation)
        self._tool = part @ in_hand.inverse()
        joints = self._limb.model.inverse(self._tool, self._joints)
        if joints is None:
            cause = f"{self._limb.name} cannot reach all round {self._setting.goal.of}"
            raise mistake(self._setting.place, f"{cause}; move it nearer")
        self._joints[:], self._part[:] = joints, (*part.position, *part.quaternion)
        upright = (self._tool @ self._part_T_grip).rotation
        return np.append((self._hole.position - part.position) @ upright, -yaw)

    def shoot(self) -> list[NDArray[np.uint8]]:
        chance, looks, pictures = self._chance, self._dice(), []
        laid = self._lay_plates()
        for view, spec in zip(self._views, self._setting.cameras.values(), strict=True):
            view.decorate(looks)
            for plate, shape in zip(self._plates, laid, strict=True):
                model = view.model
                model.geom_size[plate], model.geom_pos[plate], model.geom_quat[plate] = shape
                model.geom_rgba[plate] = model.geom_rgba[model.body(self._setting.goal.of).geomadr]
            view.place(self._qpos)
            shift = chance.uniform(-1, 1, 3) * spec.position_error
            turn = chance.uniform(-1, 1, 3) * spec.angle_error
            pictures.append(view.draw(self._tool @ spec.mount.shifted(shift).rotated(turn))[0])
        return pictures

    def _vary(self, scene: Scene) -> Scene:
        """Another size, plates round the hole, and often part and hole both turned.

        A square that shows a corner to the cameras teaches much of what other shapes look like.
        """
        goal, objects, chance = self._setting.goal, dict(scene.objects), self._chance
        part, hole = objects.get(goal.part), objects.get(goal.of)
        if not (isinstance(part, Peg) and isinstance(hole, Hole)):
            return scene
        turn = Pose(rpy=(0, 0, chance.uniform(-pi, pi) * (chance.random() < _TURNED)))
        scale = chance.uniform(*_SCALES)
        objects[goal.part] = replace(part, size=part.size * scale, at=part.at @ turn)
        objects[goal.of] = replace(hole, size=hole.size * scale, at=hole.at @ turn)
        for number in range(_PLATES if chance.random() < _PLATED else 0):
            objects[f"plate {number}"] = Box(at=hole.at, size=np.full(3, 0.001))
        return replace(scene, objects=objects)

    def _lay_plates(self) -> list[tuple[Array, Array, Array]]:
        """The size, position and quaternion of each, in the hole's frame and clear of its mouth."""
        hole, chance, laid = self._world.scene.objects.get(self._setting.goal.of), self._chance, []
        for _ in self._plates:
            assert isinstance(hole, Hole)
            across, outward = chance.uniform(*_PLATE_HALF, 2)
            distance, angle = hole.size + outward + chance.uniform(0, 0.01), chance.uniform(0, tau)
            size = np.array((outward, across, hole.depth / 2))
            position = np.array((distance * cos(angle), distance * sin(angle), -size[2]))
            laid.append((size, position, np.array((cos(angle / 2), 0, 0, sin(angle / 2)))))
        return laid

    def _dice(self) -> Dice:
        return Dice(any_trial(self._chance))


def take_lot(take: Callable[[int, int], Pictures], end: int, seed: int) -> Pictures:
    """The lot of `seed`, in a series whose last is cut short at the seed `end`."""
    return take(min(LOT, end - seed), seed)
