"""Putting a held part into a hole by feel."""

from math import cos, hypot, radians, sin, sqrt, tau
from typing import Literal

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Angle, Force, Length, Positive
from tactree.hal.arm import Arm
from tactree.hal.gripper import GripperView
from tactree.skills import corner_first
from tactree.skills.fitting import Fit, heading, refuse_forces
from tactree.skills.grasping import held_part, refuse_upside_down
from tactree.skills.model import skill
from tactree.skills.seat_check import check_seated, check_walls

_DOUBT = 0.0045
"""m by which the mouth's height and the part's place in the hand, together, may be off."""
_HOVER = _DOUBT + 0.0025
_TILT = radians(8)
"""Sinks the low corner 2 mm below the middle of a 20 mm part."""
_SKEW = radians(-15)
"""The part backs off more along the pads, where its place in the hand is least certain."""

_RUB_DOWN = 0.8
"""Of the search force."""
_SPIRAL_PITCH, _SPIRAL_RADIUS, _SPIRAL_SPEED = 0.0006, 0.0045, 0.012
"""m, m and m/s"""
_WOBBLE, _WOBBLE_PERIOD = radians(1.5), 0.5
"""rad and s. Rocking the part lets an edge catch although the hole is missed by a little."""
_RUB_STIFFNESS = (3000.0, 4.0)
"""N/m and N·m/rad. So soft a wrist lets the rim, once caught, turn the part into line."""
_CAUGHT = 2.0
"""Of the search force, sideways. Friction alone never comes to that."""
_ASKEW = 0.0005
"""m above the surface that the middle of a nearly upright part may be when its edge touches."""
_DROP = 0.0015
"""m that the part sinks when it has found the hole."""

_FAILS = ["jammed", "no_hole", "no_contact", "not_holding", "unknown_part"]


@skill(fails=[*_FAILS, "slipped", "unreachable", "blocked", "over_limit"], checks=[refuse_forces])
async def force_insert(
    arm: Arm,
    gripper: GripperView,
    *,
    hole: Pose,
    depth: Positive[Length],
    strategy: Literal["tilt", "spiral"] = "tilt",
    search_force: Positive[Force] = 10.0,
    seat_force: Positive[Force] = 12.0,
    corner: Angle = tau / 8,
    play: Positive[Length] = 0.005,
    lead_in: Positive[Length] | None = None,
) -> Length:
    """Find a hole by feel, seat the held part in it and check that it is in. Returns the depth.

    Unless the grip then bears clearly more than the push took, the part has `slipped`.

    Args:
        hole: The middle of the hole's mouth, z up and out. It may be 2 mm and 5° off.
        depth: How deep the part must go at least. Depth is counted cautiously, so for a blind hole
            give 2 mm less than it has.
        strategy: `tilt` dips a corner of the part into the hole and slides it home. `spiral`
            rubs the part around the mouth; it is slower and less sure, but needs no corner.
        search_force: The hardest push while looking for the hole.
        seat_force: The push that drives the part in.
        corner: Where a corner of the hole lies, as an angle from its x axis; 15° off will do.
        play: How far a seated part may shift sideways.
        lead_in: For a press fit, such as a connector: a depth that the part reaches freely, with
            2 mm to spare. `search_force` takes it there. Only when walls hold it does `seat_force`
            follow, until the part stops although it is rocked. At 3 mm past `depth`, the part has
            `slipped`.
    """
    fit = Fit(arm, hole, held_part(gripper))
    refuse_upside_down(hole, "hole")
    refuse_forces(arm, search_force, seat_force)
    if fit.height < _HOVER - _DROP:
        await fit.withdraw(_HOVER)
    if strategy == "tilt":
        dip = corner_first.Dip(gripper.state.width, corner, _TILT, _SKEW)
        surface = await corner_first.enter(fit, dip, _HOVER, search_force)
    else:
        surface = await _rub_in_a_spiral(fit, search_force)
    if lead_in is None:
        await fit.seat(surface, depth, seat_force)
        reached = await check_seated(fit, surface, depth, corner, play, search_force, seat_force)
    else:
        await fit.seat(surface, lead_in, search_force)
        await check_walls(fit, corner, play, search_force)
        try:
            reached = await fit.press_home(surface, depth, seat_force)
        except Failure as failure:
            if failure.reason == "slipped":
                # At another attempt, the fingers could land on the rim and pass for the part.
                gripper.part = None
            raise
    held_part(gripper)
    return reached


async def _rub_in_a_spiral(fit: Fit, force: float) -> float:
    """Search outwards, rocking the part, until it sinks. Returns the height of the surface."""
    await fit.touch_down(Pose((0, 0, _HOVER)))
    surface, elapsed = fit.height, 0.0
    if surface < -_DOUBT:
        surface = await _feel_beside_the_hole(fit)
    fit.count_from(surface)
    while fit.height > surface - _DROP:
        if hypot(*fit.force[:2]) > _CAUGHT * force:
            raise Failure("jammed", "the part has caught on the rim, and does not sink")
        # Archimedes' spiral at a steady speed: the area swept grows in step with time.
        radius = sqrt(_SPIRAL_PITCH * _SPIRAL_SPEED * elapsed * 2 / tau)
        if radius > _SPIRAL_RADIUS:
            raise Failure("no_hole", f"no hole within {_SPIRAL_RADIUS * 1e3:g} mm")
        phase = tau * elapsed / _WOBBLE_PERIOD
        rock = (
            min(elapsed, 1.0) * _WOBBLE * np.array((cos(phase), sin(phase), sin(phase / 2.7) / 2))
        )
        spot = radius * heading(tau * radius / _SPIRAL_PITCH)
        fit.rub(Pose(spot).rotated(rock), _RUB_DOWN * force, _RUB_STIFFNESS)
        elapsed += await fit.tick()
    return surface - _ASKEW


async def _feel_beside_the_hole(fit: Fit) -> float:
    """For a part that went straight in, or sits higher in the hand than it did. Goes back in."""
    await fit.withdraw(_HOVER)
    await fit.touch_down(Pose((_SPIRAL_RADIUS, 0, _HOVER)))
    surface = fit.height
    await fit.touch_down(Pose((0, 0, _HOVER)))
    return surface
