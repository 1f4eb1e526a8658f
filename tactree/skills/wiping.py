"""Sliding along a mapped surface at a set force."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated

import numpy as np

from tactree.controllers.trajectories import Stretch, s_curve
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, frame_along, norm
from tactree.core.quantities import Array, Force, Range, Speed
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.perception.surface.model import Surface
from tactree.skills.contact import refuse_over_limit
from tactree.skills.model import background, skill, tick
from tactree.skills.motion import Guard
from tactree.skills.paths import where
from tactree.skills.probing import load_scipy, refuse_off_surface, rise_to, upright
from tactree.skills.touching import Descent, descend, leave, travel

_STEP = 0.001
"""m between the places at which the map is read."""
_STEEPEST = np.radians(50)
"""On a steeper slope the side of an upright tool would rub."""
_APPROACH, _TOUCH = 0.02, 4.0
"""m/s and N of the first touch."""
_ACCELERATION = 0.1
"""m/s²"""
_BUILD_UP = 30
"""Ticks for the force to build up before the tool slides."""
_TRIM_RATE = 7.0
"""1/s at which the push makes up for an error in the map's slope."""
_SMOOTHED = 10
"""Ticks. A hard tip rattles as it slides, so the force is judged by its mean over these."""
_OBSTACLE = 10.0
"""N beyond twice the set force that stop the wipe."""
_AIRBORNE, _FAINT = 0.5, 0.2
"""s for which the force may stay under this share of the set one."""


@dataclass(frozen=True)
class Wipe:
    force: Force
    """The mean along the normal."""
    force_error: Force
    """The root mean square of its difference from the set force, in means over 0.1 s."""


@skill(
    fails=["off_surface", "too_steep", "no_contact", "unreachable", "blocked", "over_limit"],
    checks=[refuse_over_limit],
    prepares=[load_scipy],
)
async def follow_surface(
    arm: Arm,
    *,
    surface: Surface,
    through: tuple[Pose, ...] = (),
    force: Annotated[Force, Range(min=1)] = 5.0,
    speed: Annotated[Speed, Range(above=0, max=0.05)] = 0.02,
) -> Wipe:
    """Touch down on a mapped surface, wipe along it at a set force, and rise again.

    The tool points down throughout. The result has the mean `force` and the `force_error`.

    Args:
        surface: From `probe_surface`.
        through: Places to join by straight lines, as seen from above. Their z is ignored. By
            default, the middle half of the area along y.
        force: Along the normal.
        speed: Along the surface.
    """
    refuse_over_limit(arm, force)
    points, normals = await background(_plan, surface, through, speed, TICK * arm.limits.pace)
    top, down = surface.high[2], upright(arm, (0, 0, 0))
    await rise_to(arm, top)
    await travel(arm, above := down.shifted((*points[0, :2], top)))
    guard = Guard(arm, 2 * force + _OBSTACLE)
    if await descend(arm, Descent(above, surface.low[2], _APPROACH, _TOUCH)) is None:
        raise Failure("no_contact", f"the surface is no longer under {where(above)}")

    felt: list[float] = []
    trim = airborne = 0.0
    for point, normal in zip(points, normals, strict=True):
        # The map may be off in height, which must not pull the tool sideways on a slope.
        aim = down.shifted(point + (0, 0, normal @ (arm.state.position - point) / normal[2]))
        frame = frame_along(normal, aim.position)
        arm.track(aim, frame=frame, force_axes="z", wrench=(0, 0, force + trim))
        passed = await tick()
        guard()
        felt.append(arm.state.wrench.force @ normal)
        trim = np.clip(trim + _TRIM_RATE * passed * (force - felt[-1]), -force, force)
        airborne = airborne + passed if felt[-1] < _FAINT * force else 0.0
        if airborne > _AIRBORNE:
            raise Failure("no_contact", f"the tool lost the surface at {where(arm.state.pose)}")
    await leave(arm, normals[-1], top)
    errors = np.convolve(felt, np.ones(_SMOOTHED) / _SMOOTHED, "valid")[_BUILD_UP - _SMOOTHED :]
    errors -= force
    return Wipe(force + float(errors.mean()), float(np.sqrt(np.square(errors).mean())))


def _plan(
    surface: Surface, through: tuple[Pose, ...], speed: float, period: float
) -> tuple[Array, Array]:
    """The tool point and the surface's normal at each tick. The tool stops at each bend."""
    middle, reach = (surface.low + surface.high) / 2, (surface.high - surface.low) * (0, 0.25, 0)
    stops = [pose.position for pose in through] or [middle - reach, middle + reach]
    refuse_off_surface(surface, np.array(stops)[:, :2])
    legs = [_leg(surface, a[:2], b[:2], speed, period) for a, b in pairwise([stops[0], *stops])]
    ticks = np.pad(np.concatenate(legs), ((_BUILD_UP, 0), (0, 0)), "edge")
    return ticks[:, :3], ticks[:, 3:] / np.linalg.norm(ticks[:, 3:], axis=1, keepdims=True)


def _leg(surface: Surface, start: Array, end: Array, speed: float, period: float) -> Array:
    places = np.linspace(start, end, int(norm(end - start) / _STEP) + 2)
    refuse_off_surface(surface, places)
    normals = surface.normal(places)
    if (slope := np.arccos(normals[:, 2].min())) > _STEEPEST:
        x, y = places[normals[:, 2].argmin()] * 1e3
        cause = f"the surface slopes by {np.degrees(slope):.0f}° at ({x:.0f}, {y:.0f}) mm"
        raise Failure("too_steep", f"{cause}; keep to {np.degrees(_STEEPEST):.0f}° or less")
    points = np.column_stack((places, surface.height(places)))
    points += surface.tip_radius * (normals - (0, 0, 1))
    way = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    covered = way[-1] * s_curve([Stretch(way[-1], speed, _ACCELERATION)], period)
    return np.column_stack([np.interp(covered, way, each) for each in (*points.T, *normals.T)])
