"""A cell's objects as MuJoCo bodies."""

import re
from collections.abc import Mapping
from itertools import product
from math import cos, pi, sin, tan
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from tactree.core.chance import Between, Dice
from tactree.core.errors import Place
from tactree.core.geometry import Pose
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.hal.sim.arm_builder import placement
from tactree.hal.sim.cartons import add_carton
from tactree.hal.sim.contacts import PAD, RIGID
from tactree.hal.sim.joint_builder import draw_joints
from tactree.hal.sim.lumps import add_lump
from tactree.hal.sim.objects import (
    Box,
    Carton,
    Hole,
    Imported,
    Lump,
    OpenCarton,
    Peg,
    Sample,
    SceneObject,
    Shape,
    Solid,
    Terrain,
)
from tactree.hal.sim.press_fit import add_press_fit
from tactree.hal.sim.sample_builder import add_sample
from tactree.hal.sim.sliding import let_tips_slide
from tactree.hal.sim.terrain import add_terrain

_SIDES = {"triangle": 3, "square": 4, "pentagon": 5, "hexagon": 6, "round": 24}
"""A round hole has 24 walls that each touch its circle, so its play is the circle's within 1%."""
_POST = 0.8
"""A post's width as a share of its part's, so that it stays clear of the fingers."""
_BOX, _CYLINDER = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CYLINDER
_GEOMS = {"box": _BOX, "cylinder": _CYLINDER, "ball": mujoco.mjtGeom.mjGEOM_SPHERE}
_PART, _FIXTURE = (0.9, 0.45, 0.1, 1), (0.45, 0.5, 0.58, 1)


def add_object(spec: mujoco.MjSpec, name: str, thing: SceneObject, dice: Dice) -> None:
    """Add an object at `thing.at`, as a body of that name."""
    match thing:
        case Imported():
            _add_imported(spec, name, thing, dice)
        case Lump():
            add_lump(spec, name, thing, dice)
        case Sample():
            add_sample(spec, name, thing, dice)
        case Terrain():
            add_terrain(spec, name, thing, dice)
        case Solid():
            _add_solid(spec, name, thing, dice)
        case Carton() | OpenCarton():
            add_carton(spec, name, thing, dice)
        case _:
            _add_rigid(spec, name, thing, dice)


def _add_imported(spec: mujoco.MjSpec, name: str, thing: Imported, dice: Dice) -> None:
    spec.worldbody.add_site(name=name, group=5, **placement(thing.at))
    frame = spec.worldbody.add_frame(**placement(thing.at))
    imported = _read_mjcf(thing.mjcf)
    for joints in (thing.slides, thing.hinges):
        draw_joints(imported, name, joints, dice)
    _name_geoms(imported)  # The prefix then tells whose they are.
    spec.attach(imported, prefix=f"{name}/", frame=frame)


def _read_mjcf(path: Path) -> mujoco.MjSpec:
    try:
        return mujoco.MjSpec.from_file(str(path))
    except ValueError as error:
        cause = " ".join(str(error).split())
        line = re.search(r"(?:line |Line number=)(\d+)", cause)
        cure = "correct it, and save it as UTF-8" if line else 'give MJCF whose name ends in ".xml"'
        place = Place(str(path), int(line[1]) if line else 1)
        raise mistake(place, f"MuJoCo cannot read this file ({cause}); {cure}") from None


def compile_scene(spec: mujoco.MjSpec, objects: Mapping[str, SceneObject]) -> mujoco.MjModel:
    """A fault in an element that came from an MJCF file is reported at its line in that file."""
    try:
        return spec.compile()
    except ValueError as error:
        cause = " ".join(str(error).split())
        element = re.search(r"Element name '([^/']+)/.*line (\d+)", cause)
        if not element or not isinstance(thing := objects.get(element[1]), Imported):
            raise
        place = Place(str(thing.mjcf), int(element[2]))
        raise mistake(place, f"MuJoCo cannot build this element ({cause}); correct it") from None


def _add_rigid(spec: mujoco.MjSpec, name: str, thing: Peg | Hole | Box, dice: Dice) -> None:
    body = spec.worldbody.add_body(name=name, **placement(thing.at))
    if isinstance(thing, Hole):
        _add_walls(body, thing, dice.draw(f"{name}.clearance", thing.clearance))
        if thing.press_fit:
            add_press_fit(spec, body, thing, thing.press_fit)
        return
    solid = _box(thing) if isinstance(thing, Box) else _prism(spec, name, thing)
    if thing.mass is None:
        geom = body.add_geom(**solid, rgba=_FIXTURE, **RIGID)
        if isinstance(thing, Box) and thing.stroked:
            let_tips_slide(spec, name, [geom], spec.default.geom.friction[0])
    else:
        body.add_freejoint()
        body.add_geom(**solid, mass=dice.draw(f"{name}.mass", thing.mass), rgba=_PART, **RIGID)


def set_grip_friction(spec: mujoco.MjSpec, name: str, friction: float) -> None:
    """Pair an object with every pad, since a pad's own friction would override the object's."""
    _name_geoms(spec)
    geoms = [geom for geom in spec.geoms if geom.contype or geom.conaffinity]
    own = [geom for geom in geoms if name in (geom.parent.name, geom.name.partition("/")[0])]
    pads = [geom for geom in geoms if geom.priority == PAD["priority"] and geom not in own]
    for pad, geom in product(pads, own):
        _, spin, roll = pad.friction * friction / pad.friction[0]
        spec.add_pair(
            geomname1=pad.name,
            geomname2=geom.name,
            friction=(friction, friction, spin, roll, roll),
            **{key: getattr(pad, key) for key in ("condim", "solref", "solimp", "margin", "gap")},
        )


def _name_geoms(spec: mujoco.MjSpec) -> None:
    for number, geom in enumerate(spec.geoms):
        geom.name = geom.name or f"geom {number}"


def _add_solid(spec: mujoco.MjSpec, name: str, solid: Solid, dice: Dice) -> None:
    shape, *others = forms = solid.forms
    if others:
        shape = forms[int(dice.draw(f"{name}.shape", Between(0.0, len(forms))))]
    x = y = z = dice.draw(f"{name}.width", solid.width) / 2
    if solid.height and shape != "ball":
        z = dice.draw(f"{name}.height", solid.height) / 2
    if solid.length and shape == "box":
        x = dice.draw(f"{name}.length", solid.length) / 2
    rise = solid.middle - z if solid.middle else 0.0
    if rise > 0:
        post = {"size": (_POST * x, _POST * y, rise / 2), "rgba": _FIXTURE, **RIGID}
        spec.worldbody.add_geom(type=_BOX, **post, **placement(solid.at @ Pose((0, 0, rise / 2))))
    mass = dice.draw(f"{name}.mass", solid.mass)
    centre = [dice.draw(f"{name}.centre_{axis}", getattr(solid.centre, axis)) for axis in "xyz"]
    # The mean squares of its matter's distances from the middle, along each axis.
    squares = np.square((x, y, z)) / {"box": 3, "cylinder": (4, 4, 3), "ball": 5}[shape]
    body = spec.worldbody.add_body(
        name=name,
        **placement(solid.at @ Pose((0, 0, rise))),
        explicitinertial=True,
        mass=mass,
        ipos=np.add(centre, (0, 0, z)),
        inertia=mass * (squares.sum() - squares),
    )
    body.add_freejoint()
    size = (y, z, 0) if shape == "cylinder" else (x, y, z)
    body.add_geom(type=_GEOMS[shape], size=size, pos=(0, 0, z), rgba=_PART, **RIGID)


def _polygon(shape: Shape, width: float) -> tuple[int, float, float]:
    """A regular polygon with a side facing +y: its sides, its apothem and its centre's y.

    The origin lies half-way across the width, which is where the fingers meet.
    """
    sides = _SIDES[shape]
    apothem = width / (1 + 1 / cos(pi / sides)) if sides % 2 else width / 2
    return sides, apothem, width / 2 - apothem


def outline(peg: Peg) -> Array:
    """The corners of a flat-sided peg's underside, clockwise from above."""
    sides, apothem, centre = _polygon(peg.shape, peg.size)
    radius, angles = apothem / cos(pi / sides), np.arange(1, 2 * sides, 2) * pi / sides
    return np.array([(radius * sin(angle), centre + radius * cos(angle), 0) for angle in angles])


def _box(box: Box) -> dict[str, Any]:
    return {"type": _BOX, "size": box.size / 2, "pos": (0, 0, box.size[2] / 2)}


def _prism(spec: mujoco.MjSpec, name: str, peg: Peg) -> dict[str, Any]:
    half, middle = peg.size / 2, (0, 0, peg.length / 2)
    if peg.shape == "square":
        return {"type": _BOX, "size": (half, half, middle[2]), "pos": middle}
    if peg.shape == "round":
        return {"type": _CYLINDER, "size": (half, middle[2], 0), "pos": middle}
    corners = [(x, y, z) for x, y, _ in outline(peg) for z in (0, peg.length)]
    spec.add_mesh(name=name, uservert=np.ravel(corners))
    return {"type": mujoco.mjtGeom.mjGEOM_MESH, "meshname": name}


def _add_walls(body: mujoco.MjsBody, hole: Hole, clearance: float) -> None:
    """MuJoCo collides convex shapes only, so a hole is a ring of boxes on a slab."""
    sides, apothem, centre = _polygon(hole.shape, hole.size + clearance)
    outer = apothem + hole.wall
    reach = apothem * tan(pi / sides) + hole.wall * min(tan(pi / sides), 1)
    for side in range(sides):
        wall = Pose((0, centre, 0), rpy=(0, 0, 2 * pi * side / sides))
        wall @= Pose((0, apothem + hole.wall / 2, -hole.depth / 2))
        size = (reach, hole.wall / 2, hole.depth / 2)
        body.add_geom(type=_BOX, size=size, **placement(wall), rgba=_FIXTURE, **RIGID)
    slab = {"size": (outer, outer, hole.wall / 2), "pos": (0, centre, -hole.depth - hole.wall / 2)}
    body.add_geom(type=_BOX, **slab, rgba=(0.25, 0.28, 0.33, 1), **RIGID)
