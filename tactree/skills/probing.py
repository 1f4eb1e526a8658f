"""Mapping a surface by touch, and reading the map."""

from dataclasses import dataclass
from importlib import import_module
from itertools import product
from math import atan2, pi
from typing import Annotated

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, frame_along
from tactree.core.quantities import (
    Array,
    Direction,
    Force,
    Length,
    NonNegative,
    Positive,
    Range,
    Speed,
)
from tactree.hal.arm import Arm
from tactree.perception.surface.ball import Contact
from tactree.perception.surface.model import Surface
from tactree.skills.contact import refuse_over_limit
from tactree.skills.model import background, skill
from tactree.skills.paths import where
from tactree.skills.touching import RAISE_TOP, Descent, touch, travel

Touches = Annotated[int, Range(min=1, max=400)]
Approach = Annotated[Speed, Range(above=0, max=0.03)]
"""Any faster, a rigid surface would be struck with a force that damages."""
_FINEST = 0.0003
"""m. About what a touch is good to, so a flat surface is not mapped any closer."""
_SMALLEST = 0.005
"""m along each side of a box."""
_LOOKOUT = 0.1
"""m above the box from which the first touch feels its way, in case the top is too low."""
_HEADROOM = 0.002
"""m that the top of the box must leave over every contact."""


def load_scipy() -> None:
    import_module("tactree.perception.surface.exploring")


@skill(
    fails=["inaccurate", "no_contact", "bad_area", "unreachable", "blocked", "over_limit"],
    checks=[refuse_over_limit],
    prepares=[load_scipy],
)
async def probe_surface(
    arm: Arm,
    *,
    corner: Pose,
    opposite: Pose,
    accuracy: Annotated[Length, Range(min=_FINEST)] | None = None,
    correlation: Annotated[float, Range(above=0, max=0.9999)] = 0.99,
    gap: Positive[Length] | None = None,
    tip_radius: NonNegative[Length] = 0.0,
    most: Touches = 150,
    touches: Touches | None = None,
    speed: Approach = 0.018,
    force: Annotated[Force, Range(min=2)] = 6.0,
) -> Surface:
    """Touch a surface from above where that tells most, until its shape is known, and return it.

    The tool points down, and moves sideways only at or above the top of the box.
    A feature that is narrower than the map's `gap` may lie between the touches, and be missing.

    Args:
        corner: One corner of a box, along the base's axes, whose top is clear of everything.
        opposite: The corner across from it. A touch that gets to the bottom has found nothing.
        accuracy: Stop once the height's error, as a root mean square, is within this.
        correlation: With no `accuracy`, stop at this correlation with the true heights.
        gap: The narrowest bump or pit that must not be missed. By default, about a quarter of the
            area's side. A tenth of its diagonal is the least, and takes about 180 touches.
        tip_radius: Of a ball that ends at the tool point. Each touch then feels the slope too.
        most: Fail if this many touches do not get there.
        touches: Make just this many, however accurate the result.
        speed: Near the surface. Where the map rules out a contact, twice this, up to 35 mm/s.
        force: How hard a touch presses.
    """
    from tactree.perception.surface.exploring import Explorer

    refuse_over_limit(arm, force)
    low, high = np.sort((corner.position, opposite.position), axis=0)
    _check_box(arm, low, high)
    explorer = Explorer(low, high, gap)
    if gap is not None and gap < explorer.least_gap:
        cause = f"touches in this box leave gaps of {explorer.least_gap * 1e3:.1f} mm at the least"
        raise Failure("bad_area", f'{cause}; raise "gap", or probe a smaller box')
    await rise_to(arm, high[2])
    lookout = np.clip(arm.state.pose.z, high[2], high[2] + _LOOKOUT)

    def plan(last: Descent | None, contact: Contact | None) -> Descent | None:
        if last and contact:
            _check_headroom(contact, high[2])
            explorer.found(last.above.position[:2], contact.touch)
        elif last:
            explorer.missed(last.above.position[:2])
        if explorer.empty or explorer.touches == touches:
            return None
        if touches is None and explorer.reached(accuracy, correlation, _FINEST):
            return None
        if touches is None and explorer.touches == most:
            so_far, cure = explorer.surface(tip_radius), 'raise "most", or ask for less'
            failure = Failure("inaccurate", f"{so_far or 'nothing was found'}; {cure}")
            failure.unfinished = so_far
            raise failure
        place = explorer.next_place()
        if last is None:
            return Descent(upright(arm, (*place, lookout)), low[2], speed, force)
        above = upright(arm, (*place, high[2]))
        return Descent(above, low[2], speed, force, explorer.ceiling(place))

    descent = await background(plan, None, None)
    while descent is not None:
        descent = await background(plan, descent, await touch(arm, descent, tip_radius))
    if (surface := explorer.surface(tip_radius)) is None:
        raise Failure("no_contact", f"{explorer.touches} touches found nothing in the box")
    return surface


@dataclass(frozen=True)
class SurfacePoint:
    height: Length
    normal: Direction
    uncertainty: Length
    """The standard deviation of the height."""
    pose: Pose
    """On the surface, with z along the normal."""


@skill(fails=["off_surface"], prepares=[load_scipy])
async def surface_at(*, surface: Surface, x: Length, y: Length) -> SurfacePoint:
    """Read a map: its `height`, `normal`, `uncertainty` and `pose` at one place. Nothing moves.

    Args:
        surface: From `probe_surface`.
        x: In the base's frame.
        y: Likewise.
    """

    def read() -> SurfacePoint:
        refuse_off_surface(surface, np.array([(x, y)]))
        height, normal = float(surface.height((x, y))), surface.normal((x, y))
        pose = frame_along(normal, np.array((x, y, height)))
        return SurfacePoint(height, normal, float(surface.uncertainty((x, y))), pose)

    return await background(read)


def refuse_off_surface(surface: Surface, places: Array) -> None:
    for x, y in places[~surface.covers(places)][:1] * 1e3:
        raise Failure("off_surface", f"the map has no surface at ({x:.0f}, {y:.0f}) mm")


def upright(arm: Arm, position: tuple[float, ...]) -> Pose:
    """The tool pointing down at a position, turned as it is at home."""
    x, y, _ = arm.model.forward(arm.model.home).axis("x")
    return Pose(position, rpy=(pi, 0, atan2(y, x)))


async def rise_to(arm: Arm, top: float) -> None:
    """Straight up, if the tool is lower, so that the way across meets nothing."""
    if (pose := arm.state.pose).z < top:
        await travel(arm, pose.shifted((0, 0, top - pose.z)))


def _check_box(arm: Arm, low: Array, high: Array) -> None:
    if (high - low).min() < _SMALLEST:
        size = "{:.0f} × {:.0f} × {:.0f} mm".format(*(high - low) * 1e3)
        raise Failure("bad_area", f"the box is {size}; give corners that differ in x, y and z")
    nearest = np.clip(0, low, high)  # A side may come closer to the arm's foot than its corners.
    for position in product(*zip(low, nearest, high, strict=True)):
        pose = upright(arm, position)
        allowed = arm.limits.workspace.contains(pose.position)
        if not allowed or arm.model.inverse(pose, arm.model.home) is None:
            raise Failure("unreachable", f"the box is out of reach at {where(pose)}")


def _check_headroom(contact: Contact, top: float) -> None:
    if contact.touch is not None and (height := contact.touch[2]) > top - _HEADROOM:
        cause = f"the surface rises to {height * 1e3:.0f} mm, and the box to {top * 1e3:.0f} mm"
        raise Failure("bad_area", f"{cause}; {RAISE_TOP}")
