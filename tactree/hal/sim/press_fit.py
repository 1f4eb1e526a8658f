"""A hole that resists over its last millimetres, as the contacts of a connector do.

The resistance is a false floor on a slide with dry friction. It does not hold the part back.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

import mujoco

from tactree.core.quantities import Array
from tactree.hal.sim.contacts import RIGID
from tactree.hal.sim.objects import Hole, PressFit

if TYPE_CHECKING:
    from tactree.hal.sim.world import World

_THICKNESS = 0.005
"""m"""
_INERTIA = 0.1
"""kg along the slide. Without it, MuJoCo's friction would let the floor creep under any push."""


def add_press_fit(spec: mujoco.MjSpec, body: mujoco.MjsBody, hole: Hole, fit: PressFit) -> None:
    floor = body.add_body(name=f"{body.name}/floor", pos=(0, 0, fit.travel - hole.depth))
    floor.add_joint(
        type=mujoco.mjtJoint.mjJNT_SLIDE,
        axis=(0, 0, -1),
        armature=_INERTIA,
        frictionloss=fit.force,
        solref_friction=RIGID["solref"],
        solimp_friction=(0.9999, 0.9999, *RIGID["solimp"][2:]),
    )
    # Narrow enough to clear the walls of any shape. The hole's own floor stops the part.
    size = (hole.size / 5, hole.size / 5, _THICKNESS / 2)
    plate = {"size": size, "pos": (0, 0, -size[2]), "mass": 1e-3, "rgba": (0.8, 0.65, 0.2, 1)}
    floor.add_geom(type=mujoco.mjtGeom.mjGEOM_BOX, **plate, **RIGID)
    spec.add_exclude(bodyname1=body.name, bodyname2=floor.name)


def seating(world: World) -> bool:
    """Whether a part between the fingers is in a hole, at least half-way to its press fit."""
    holes = [it for it in world.scene.objects.values() if isinstance(it, Hole) and it.press_fit]
    return bool(holes) and any(
        _is_in(hole, world.data.body(part).xpos) for part in world.pinched() for hole in holes
    )


def _is_in(hole: Hole, tip: Array) -> bool:
    assert hole.press_fit is not None
    x, y, z = ((tip - hole.at.position) @ hole.at.rotation).tolist()
    inside = max(abs(x), abs(y)) < hole.size / 2
    return bool(inside and -z > (hole.depth - hole.press_fit.travel) / 2)
