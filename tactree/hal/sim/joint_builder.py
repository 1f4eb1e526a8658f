"""Giving the joints of an MJCF file the stops, friction and force curves of one trial."""

from collections.abc import Mapping
from math import degrees

import mujoco
import numpy as np

from tactree.core.chance import Dice
from tactree.core.errors import suggest
from tactree.hal.sim.joints import Hinge, Slide

_TYPES = {Slide: mujoco.mjtJoint.mjJNT_SLIDE, Hinge: mujoco.mjtJoint.mjJNT_HINGE}
_NEVER = -1e3
"""m or rad that no joint reaches."""


def draw_joints(
    spec: mujoco.MjSpec, owner: str, joints: Mapping[str, Slide | Hinge], dice: Dice
) -> None:
    """`spec` is the file of the object `owner`, before it is attached."""
    for name, wanted in joints.items():
        known = [each.name for each in spec.joints if each.type == _TYPES[type(wanted)]]
        if name not in known:
            kind = type(wanted).__name__.lower()
            raise ValueError(f'{owner} has no {kind} "{name}"; {suggest(name, known)}')
        joint, label = spec.joint(name), f"{owner}/{name}"
        in_degrees = isinstance(wanted, Hinge) and spec.compiler.degree
        for end, (key, stop) in enumerate((("min", wanted.min), ("max", wanted.max))):
            if stop:
                value = dice.draw(f"{label}.{key}", stop)
                joint.range[end] = degrees(value) if in_degrees else value
                joint.limited = mujoco.mjtLimited.mjLIMITED_TRUE
        if wanted.friction:
            joint.frictionloss = dice.draw(f"{label}.friction", wanted.friction)
        if wanted.load:
            _add_curve(spec, name, wanted.curve, dice.draw(f"{label}.load", wanted.load))


def _add_curve(
    spec: mujoco.MjSpec, joint: str, curve: tuple[tuple[float, float], ...], load: float
) -> None:
    """A broken line is a sum of springs, each slack up to a corner and as stiff as its bend."""
    positions, shares = np.transpose(curve)
    slopes = load * np.diff(shares) / np.diff(positions)
    for position, bend in zip(positions, np.diff(slopes, prepend=0, append=0), strict=True):
        spring = spec.add_tendon(springlength=(_NEVER, position))
        spring.stiffness[0] = bend
        spring.wrap_joint(joint, 1.0)
