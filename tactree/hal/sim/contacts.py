"""Contact settings under which a tenth of a millimetre means something.

MuJoCo's default contacts give by 0.2 to 0.5 mm, more than a tight hole's clearance, so a peg
would go into a hole that is too small for it. These give by microns.
"""

from typing import Any

TIMESTEP = 0.002
_IMPEDANCE = (0.999, 0.9999, 0.0001, 0.5, 2)

RIGID: dict[str, Any] = {"solref": (2 * TIMESTEP, 1), "solimp": _IMPEDANCE}
"""Parts, fixtures and the arm's shell. Two steps is the shortest time constant that is stable."""

PAD: dict[str, Any] = {
    "solref": (-1000, -400),
    "solimp": _IMPEDANCE,
    "priority": 1,
    "friction": (0.7, 0.005, 0.0001),
}
"""Rubber fingertips. Rigid ones pass every static test, then kick the peg through a wall.

With more friction, a part that is gripped askew wedges between two edges and never squares up.
"""

FRICTION_HARDNESS = 10
"""MuJoCo's `impratio`. More makes a gripped part creep less, and the solver work harder."""

TOLERANCE = 1e-11
"""The solver's. It is a thousand times stricter than MuJoCo's default, and yet quicker: each step
starts from the last one's solution, and between such stiff contacts a rough one is a poor start."""
