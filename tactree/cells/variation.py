"""From where a cell says that things stand, to where they stand in one trial."""

from collections.abc import Mapping
from dataclasses import fields, replace
from math import pi

from tactree.core.chance import Between, Dice
from tactree.core.geometry import Pose
from tactree.hal.sim.objects import Peg, SceneObject
from tactree.hal.sim.scene import Grip, Scene

_ELSEWHERE = -100.0
"""m along x. The table has no edge, so an absent object stands here, out of sight and reach."""


def draw_scene(objects: Mapping[str, SceneObject], friction: Between[float], dice: Dice) -> Scene:
    placed: dict[str, SceneObject] = {}
    nominal: dict[str, Pose] = {}
    grip, absent, oversize = None, set[str](), set[str]()
    for name, thing in objects.items():
        error = [
            dice.within(f"{name}.{axis.name}", getattr(thing.vary, axis.name))
            for axis in fields(thing.vary)
        ]
        nominal[name] = thing.at
        if thing.on is not None:
            nominal[name] = placed[thing.on].at @ objects[thing.on].at.inverse() @ thing.at
        pose = nominal[name] @ Pose(error[:3], rpy=error[3:])
        if thing.on in absent or not dice.happens(f"{name}.luck", thing.chance):
            absent.add(name)
            if thing.on not in absent:
                lift = 0.0 if getattr(thing, "mass", None) else pose.z
                pose = Pose((_ELSEWHERE - len(absent), 0, lift))
        elif held := thing.held:
            lift = 0.0
            if held.above is not None:
                lift = placed[held.above].at.z + dice.draw(f"{name}.above", held.by) - pose.z
            tool = thing.at @ Pose((0, 0, held.height), rpy=(pi, 0, 0))
            pose, grip = pose.shifted((0, 0, lift)), Grip(name, tool.shifted((0, 0, lift)), held)
        flaw = thing.oversize if isinstance(thing, Peg) and name not in absent else None
        if isinstance(thing, Peg) and flaw and dice.happens(f"{name}.flaw", flaw.chance):
            oversize.add(name)
            thing = replace(thing, size=thing.size + dice.draw(f"{name}.oversize", flaw.by))
        placed[name] = replace(thing, at=pose)
    return Scene(
        placed,
        dice.draw("friction", friction),
        grip,
        nominal,
        frozenset(absent),
        frozenset(oversize),
    )
