"""A sample of a material in MuJoCo: a ridged plate on a spring, on a carriage, on a rail.

Nothing here makes a signal. What the arm feels comes from its tip's contacts with these shapes.
"""

from math import sqrt

import mujoco
import numpy as np

from tactree.core.chance import Dice
from tactree.hal.sim.arm_builder import placement
from tactree.hal.sim.contacts import RIGID
from tactree.hal.sim.objects import Sample
from tactree.hal.sim.sliding import let_tips_slide

_HALF = np.array((0.03, 0.015, 0.003))
"""m. Half of the plate, whose top is the sample's origin."""
_RIDGE = 0.001
"""m. The radius of a ridge's crest."""
_TRAVEL, _BASE = 0.012, 0.01
"""m that the plate can sink, and the thickness of the carriage's floor."""
_PLATE, _CARRIAGE = 0.08, 0.1
"""kg"""
_DAMPING = 0.3
"""Of the plate on its spring, as a share of the critical one."""
_RAIL_FRICTION, _RAIL_DAMPING = 2.0, 5.0
"""N and N·s/m. The carriage stops where a push ends."""
_BOX = mujoco.mjtGeom.mjGEOM_BOX
_COLOUR, _FRAME = (0.75, 0.55, 0.35, 1), (0.45, 0.5, 0.58, 1)


def add_sample(spec: mujoco.MjSpec, name: str, sample: Sample, dice: Dice) -> None:
    catalogue = sample.catalogue
    number = sample.material or catalogue.draw(name, dice, stranger=sample.stranger)
    piece = catalogue.specimen(name, number, dice)
    spec.add_numeric(name=f"{name}/material", data=[number], size=1)
    slide = mujoco.mjtJoint.mjJNT_SLIDE

    carriage = spec.worldbody.add_body(name=name, **placement(sample.at))
    carriage.add_joint(
        type=slide, axis=(0, 1, 0), frictionloss=_RAIL_FRICTION, damping=_RAIL_DAMPING
    )
    floor = {"size": (*_HALF[:2], _BASE / 2), "pos": (0, 0, -2 * _HALF[2] - _TRAVEL - _BASE / 2)}
    carriage.add_geom(type=_BOX, **floor, mass=_CARRIAGE, rgba=_FRAME, **RIGID)

    plate = carriage.add_body(name=f"{name}/plate", gravcomp=1)
    plate.add_joint(
        type=slide,
        axis=(0, 0, 1),
        range=(-_TRAVEL, _TRAVEL),
        stiffness=piece.stiffness,
        damping=2 * _DAMPING * sqrt(piece.stiffness * _PLATE),
    )
    shapes = [{"type": _BOX, "size": _HALF, "pos": (0, 0, -_HALF[2]), "mass": _PLATE}]
    first = -_HALF[0] + _RIDGE + dice.stream(f"{name}.ridges").uniform(0, piece.ridge_pitch)
    y, z = _HALF[1] - _RIDGE, piece.ridge_height - _RIDGE
    for x in np.arange(first, _HALF[0] - _RIDGE, piece.ridge_pitch):
        ridge = {"size": (_RIDGE, 0, 0), "fromto": (x, -y, z, x, y, z), "mass": 0}
        shapes.append({"type": mujoco.mjtGeom.mjGEOM_CAPSULE, **ridge})
    geoms = [plate.add_geom(**shape, rgba=_COLOUR, **RIGID) for shape in shapes]
    let_tips_slide(spec, name, geoms, piece.friction)
