"""The movements by which a material is felt: press, dwell and slide."""

import numpy as np

from tactree.controllers import sample
from tactree.controllers.trajectories import Stretch, s_curve
from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.perception.material_features import SHORTEST, Touch
from tactree.perception.material_properties import SLIDE_SPEED
from tactree.skills.contact import guarded_move, tare
from tactree.skills.model import tick
from tactree.skills.motion import move_to

# A model knows a material only as it feels under these, so they are no ports.
FORCE, _FIRST_CONTACT = 4.0, 0.5
"""N"""
_PRESS_SPEED = 0.008
"""m/s"""
_DWELL = 0.3
"""s"""
STROKE = 0.03
"""m"""
_ACCELERATION = 0.5
"""m/s²"""
_DEEPEST = 0.015
"""m that the press may go on for after the first contact."""
_MOST_DRAG = 3 * FORCE
"""N. More is no friction, but an obstacle."""
_LEAST_LIMIT = 15.0
"""N. From half of the cell's limit on, the servo holds a slide back."""
_OFF_TICKS = 8
"""So long without contact, the tip has run off an edge, and not just skipped over a bump."""
_SHORT = 0.005
"""m. A slide that ends further than this from its goal did not take place."""


def refuse_weak_or_slow(arm: Arm) -> None:
    if arm.limits.force < _LEAST_LIMIT:
        cause = f"under a force limit of less than {_LEAST_LIMIT:g} N, materials feel different"
        raise Failure("over_limit", cause)
    if (top := arm.limits.speed * arm.limits.pace) < SLIDE_SPEED:
        needs = f"the slide needs {SLIDE_SPEED * 1e3:.0f} mm/s"
        cause = f"{needs}, and the cell's limit and the pace allow {top * 1e3:.3g}"
        raise Failure("over_limit", cause)


async def stroke(arm: Arm, travel: float) -> Touch:
    """Feel what lies ahead of the tool, sliding along its x axis, and lift off again."""
    refuse_weak_or_slow(arm)
    await tare(arm)
    start = arm.state.pose
    ahead = start.axis("z")
    contact = await guarded_move(
        arm, direction=ahead, travel=travel, speed=_PRESS_SPEED, force=_FIRST_CONTACT
    )
    rows = {"press": await _press(arm, contact)}
    pressed = arm.state.pose
    rows["dwell"] = await _bear_on(arm, pressed, np.zeros(round(_DWELL / TICK)))
    way = STROKE * s_curve([Stretch(STROKE, SLIDE_SPEED, _ACCELERATION)], TICK)
    rows["slide"] = await _bear_on(arm, pressed, way)
    slid = (pressed.inverse() @ arm.state.pose).x
    await move_to(arm, pose=start @ Pose((slid, 0, 0)))
    if slid < STROKE - _SHORT:
        raise Failure("blocked", f"the tool slid {slid * 1e3:.0f} mm of {STROKE * 1e3:.0f} mm")
    rate = 1 / np.diff(rows["slide"][:, sample.TIME]).mean()
    return Touch({name: _channels(each, contact) for name, each in rows.items()}, float(rate))


async def _press(arm: Arm, contact: Pose) -> Array:
    """By position, since force control takes seconds to sink into something soft."""
    rows: list[Array] = []
    ahead = contact.axis("z")
    for depth in np.arange(0, _DEEPEST, _PRESS_SPEED * TICK):
        arm.track(contact.shifted(ahead * depth))
        await tick()
        rows.extend(arm.state.rows)
        if -arm.state.wrench.force @ ahead >= FORCE and len(rows) >= SHORTEST:
            return np.array(rows)
    raise Failure("no_contact", f"nothing bore {FORCE:g} N within {_DEEPEST * 1e3:.0f} mm")


async def _bear_on(arm: Arm, pressed: Pose, way: Array) -> Array:
    rows, off = [], 0
    for distance in way:
        goal = pressed @ Pose((distance, 0, 0))
        arm.track(goal, frame=goal, force_axes="z", wrench=(0, 0, -FORCE))
        await tick()
        rows.append(arm.state.rows)
        drag, _, normal = -arm.state.wrench.force @ pressed.rotation
        off = off + 1 if normal < _FIRST_CONTACT else 0
        if off >= _OFF_TICKS:
            raise Failure("lost_contact", f"the surface ends within {distance * 1e3:.0f} mm")
        if drag > _MOST_DRAG:
            raise Failure("blocked", f"something stops the slide after {distance * 1e3:.0f} mm")
    return np.concatenate(rows)


def _channels(rows: Array, contact: Pose) -> Array:
    """In the order of `material_properties.CHANNELS`."""
    drag, side, normal = (-rows[:, sample.WRENCH : sample.WRENCH + 3] @ contact.rotation).T
    positions = rows[:, sample.POSE + 3 : sample.POSE + 12 : 4]
    return np.column_stack((normal, drag, side, (positions - contact.position) @ contact.axis("z")))
