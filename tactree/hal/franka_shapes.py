"""Shapes that enclose a Panda, an FR3 and the simulated arm, with the Franka Hand.

They were fitted round the meshes of franka_description.
"""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np

from tactree.core.geometry import Pose
from tactree.hal.envelope import Envelope
from tactree.hal.shapes import FOOT, Shape, box, capsule

if TYPE_CHECKING:
    from tactree.hal.rig import Limb, Rig

# mm: the radius and the ends of each capsule, in its link's frame.
_LINKS = (
    (
        (65, (-1, -61, -25), (-1, -6, -156)),
        (63, (2, -36, 4), (0, -75, -1)),
        (70, (0, 0, -190), (0, 0, -5)),
    ),
    (
        (62, (0, 0, 76), (0, -155, 10)),
        (65, (1, -188, -1), (0, 3, 35)),
        (64, (0, 0, 0), (0, -136, 5)),
    ),
    (
        (60, (9, 2, -58), (0, 1, -117)),
        (72, (62, 32, -22), (25, 10, -66)),
        (61, (81, 6, -2), (83, 58, -1)),
    ),
    (
        (61, (0, 0, 58), (-37, 35, 39)),
        (63, (-69, 45, 5), (-81, 104, 0)),
        (65, (-53, 73, 16), (-3, 1, 11)),
    ),
    ((62, (0, 43, -30), (0, 1, -251)), (59, (0, 35, -195), (0, 83, 0))),
    (
        (53, (2, 0, -16), (-1, 1, 10)),
        (57, (88, -19, -1), (14, 0, 7)),
        (57, (79, 33, -1), (30, 11, 3)),
    ),
    (
        (31, (36, 55, 83), (-15, 13, 84)),
        (29, (57, 35, 83), (14, -17, 85)),
    ),
)
_HUBS = ((5, 62, (0, 0, -70), (0, 0, -52)), (7, 59, (88, -62, 0), (88, -70, 0)))
"""The round ends of these links, in the frame of link 6, which lies between them. They cannot
meet, but are always too near to be checked against each other."""
_FOOT = box("the arm's foot", (-0.155, -0.096, -0.334), (0.076, 0.096, -0.192))
"""In the frame of the first joint, before it turns."""

_HAND = (
    box("the hand", (-0.032, -0.105, -0.001), (0.032, 0.101, 0.067)),
    box("the hand", (-0.031, -0.105, -0.013), (0.031, 0.099, -0.001)),
    box("the hand", (-0.019, -0.105, -0.027), (0.019, 0.046, -0.013)),
)
"""From the face that it is bolted to. Its cable's plug stands behind that."""
_FINGER = (
    box("a finger", (-0.011, -0.0005, 0.058), (0.011, 0.027, 0.095)),
    box("a finger", (-0.0105, -0.0005, 0.095), (0.0105, 0.02, 0.1125)),
)
"""The one on the side of +y, closed, from the same face."""
_SENSOR_RADIUS = 0.04
"""m. A little more than the flange has. A wider sensor goes under the arm's `carries`."""
_ROD = 0.005
"""m. The radius of a tool of which the cell gives only the point."""


def envelope_of(rig: Rig, arm: str) -> Envelope:
    """Of a plug-in's arm only the tool point is known, and what the cell says rides there."""
    limb = next((limb for limb in rig.limbs if limb.name == arm), None)
    hand = limb.flange_T_tool.inverse() @ limb.flange_T_hand if limb else Pose()
    shapes = _limb(limb, hand) if limb else [capsule("the tool", (0, 0, 0), (0, 0, 0), _ROD)]
    for name, spec in rig.peripherals.items():
        if spec.carried and spec.present and rig.carrier(name) == arm:
            shapes += spec.shapes(name, hand)
    parts: list[Shape] = []
    for name, load in limb.spec.carries.items() if limb else ():
        (parts if load.held else shapes).append(load.shape(f"the carried {name}"))
    finger = _FINGER if limb and limb.gripper else ()
    return Envelope(tuple(shapes), finger, hand, tuple(parts), rig.keep_out)


def _limb(limb: Limb, hand: Pose) -> list[Shape]:
    bolted = list(_HAND if limb.gripper else ())
    if limb.sensor:
        r, length = _SENSOR_RADIUS, limb.flange_T_hand.z
        bolted.append(box(f"the sensor {limb.sensor}", (-r, -r, -length), (r, r, 0)))
    shapes = [*_links(), *(shape.on(hand) for shape in bolted)]
    if limb.spec.tool or not limb.gripper:
        shapes.append(capsule("the tool", hand.position, (0, 0, -0.004), _ROD))
    return shapes


@cache
def _links() -> tuple[Shape, ...]:
    shells = [(link, link, *each) for link, own in enumerate(_LINKS, start=1) for each in own]
    shells += [(6, *hub) for hub in _HUBS]
    return _FOOT._replace(frame=FOOT), *(
        capsule(f"link {link}", np.divide(a, 1e3), np.divide(b, 1e3), r / 1e3)._replace(frame=frame)
        for frame, link, r, a, b in shells
    )
