"""Contacts along which a tip slides without hopping."""

from collections.abc import Sequence
from itertools import product

import mujoco

from tactree.hal.sim.contacts import RIGID

_SLIDING = {**RIGID, "solimp": (0.97, 0.97, 1, 0.5, 2), "solreffriction": (0, -15)}
"""MuJoCo lifts a sliding contact in proportion to its friction's damping. With the usual one, a tip
hops 100 times a second, higher than a sample's ridges. This one creeps at a few mm/s instead."""


def let_tips_slide(
    spec: mujoco.MjSpec, name: str, geoms: Sequence[mujoco.MjsGeom], friction: float
) -> None:
    """Pair an object's shapes with those of every hand and probe."""
    hands = [body for body in spec.bodies if body.name.endswith("/hand")]
    tips = [geom for hand in hands for geom in hand.find_all("geom") if geom.contype]
    for number, geom in enumerate([*tips, *geoms]):
        geom.name = geom.name or f"{name}/contact {number}"
    frictions = (friction, friction, 0, 0, 0)
    for tip, geom in product(tips, geoms):
        spec.add_pair(geomname1=tip.name, geomname2=geom.name, friction=frictions, **_SLIDING)
