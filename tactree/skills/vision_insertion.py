"""Putting a held part into a hole that only the cameras know the place of."""

from collections import deque
from math import hypot, radians, tau
from pathlib import Path
from typing import Annotated

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, cross, norm
from tactree.core.quantities import Angle, Duration, Force, Length, Positive, Range
from tactree.hal.arm import Arm
from tactree.hal.camera import Camera
from tactree.hal.device import TICK
from tactree.hal.gripper import GripperView
from tactree.perception.hole_sight import HoleSight
from tactree.skills import corner_first
from tactree.skills.bad_models import refusing_bad_model
from tactree.skills.fitting import Fit, refuse_forces
from tactree.skills.grasping import held_part
from tactree.skills.model import UNAVAILABLE, background, skill, tick
from tactree.skills.policy_insertion import follow
from tactree.skills.seat_check import check_seated

_LOOKOUT = 0.009
"""m above the mouth. Low enough to see precisely, and high enough to see under the part."""
_HIGHEST = -0.004
"""m from the start, which is over the mouth. A part of an unfamiliar size seems to be far lower
than it is, and climbing to suit that would take the hole out of sight and out of reach."""
_SPEEDS = np.array((0.05, 0.05, 0.035, radians(40)))
"""Along x, y and z and in yaw. Down, it is slow enough for a misjudged height to do no damage."""
_NEAR = 0.004
"""m. From further off a height is easily misjudged, so the part comes no lower until then."""
_LINED_UP, _LEVEL = 0.0008, 0.002
"""m, sideways and in height. Touch takes over from three times as far."""
_LOOKS = 4
"""How many of the newest sightings are averaged."""
_PATIENCE = 3.0
"""s"""
_BUMP = 8.0
"""N"""
_TILT = radians(11)
"""Deep enough for the walls to turn an unfamiliar shape, whose yaw the cameras may miss by 10°."""
_HOVER = 0.006
"""m of the low corner over the mouth, when the cameras have measured its height."""

_FAILS = ["jammed", "no_hole", "no_contact", "dropped", "not_holding", "unknown_part", "bad_model"]


@skill(
    fails=[*_FAILS, "slipped", "unreachable", "blocked", "over_limit"],
    checks=[refuse_forces],
    prepares=[HoleSight],
)
async def vision_force_insert(
    arm: Arm,
    gripper: GripperView,
    left: Camera | None,
    right: Camera | None,
    *,
    depth: Positive[Length],
    hole: Pose | None = None,
    model: Path | None = None,
    reach: Positive[Length] = 0.03,
    search_force: Positive[Force] = 10.0,
    seat_force: Positive[Force] = 12.0,
    righting: Annotated[Duration, Range(min=0.1)] = corner_first.RIGHTING,
    corner: Angle = tau / 8,
    play: Positive[Length] = 0.005,
) -> Length:
    """Find the hole below the held part by sight, and seat the part by feel. Returns the depth.

    It starts with the part upright, 5 to 20 mm above the hole and up to 15 mm and 10° off.
    Unless the grip bears clearly more in the end than the push took, the part has `slipped`.

    Args:
        depth: How deep the part must go at least. Depth is counted cautiously, so for a blind hole
            give 2 mm less than it has.
        hole: Its frame, of which only the z axis counts. Without it the hole is taken to lean as
            the part does, which after a move is by a degree or so, and seating takes longer.
        model: One from `tactree learn insertion`. By default, the shipped one.
        reach: How far from its start the part may go after what the cameras see.
        search_force: The hardest push while feeling for the hole's corner.
        seat_force: The push that drives the part in.
        righting: How long the tilted part takes to come upright in the hole's mouth.
        corner: Where a corner of the part lies, as an angle from its x axis; 15° off will do.
        play: How far a seated part may shift sideways.
    """
    if left is None or right is None:
        raise Failure(
            UNAVAILABLE, 'it needs the cameras "left" and "right", and one is absent or lost'
        )
    tool_T_part = held_part(gripper)
    refuse_forces(arm, search_force, seat_force)
    with refusing_bad_model():
        sight = await background(HoleSight, model)
    if mismatch := sight.mismatch((left.state, right.state)):
        raise Failure("bad_model", f'{mismatch}; make your own with "tactree learn insertion"')
    try:
        if sight.policy:
            bounds = {"depth": depth, "reach": reach, "push": seat_force, "play": play}
            fit, surface = await follow(sight.policy, arm, gripper, (left, right), **bounds)
        else:
            start = arm.state.pose @ tool_T_part
            if hole is not None:
                start = start.rotated(cross(start.axis("z"), hole.axis("z")))
            seen = await _line_up(arm, tool_T_part, start, sight, (left, right), reach)
            fit = Fit(arm, seen, tool_T_part)
            dip = corner_first.Dip(gripper.state.width, corner, _TILT)
            surface = await corner_first.enter(fit, dip, _HOVER, search_force, righting)
        await fit.seat(surface, depth, seat_force)
        reached = await check_seated(fit, surface, depth, corner, play, search_force, seat_force)
    except Failure:
        if gripper.state.holding:
            raise
    if not gripper.state.holding:
        raise Failure("dropped", "the part has left the fingers")
    return reached


async def _line_up(
    arm: Arm,
    tool_T_part: Pose,
    start: Pose,
    sight: HoleSight,
    cameras: tuple[Camera, Camera],
    reach: float,
) -> Pose:
    """Steer the part to just above the hole, and return where that seems to be.

    The cameras see the hole from where the part really is. So the result is off by just as much
    as the part's believed place in the hand is, and the two errors cancel.
    """
    (left, right), pace = cameras, arm.limits.pace
    before = arm.state.wrench.force
    part_T_tool, base_T_start = tool_T_part.inverse(), start.inverse()
    sightings: deque[tuple[float, ...]] = deque(maxlen=_LOOKS)
    aim, seen, began = np.zeros(4), -1, arm.state.time
    while arm.state.time - began < _PATIENCE / pace:
        if left.frames == seen:
            await tick()
        else:
            seen, frame = left.frames, left.state
            part_T_hole = await background(sight.locate, frame.colour, right.state.colour)
            # The frame is late, so it counts from where the part was when it was taken.
            hole = base_T_start @ frame.pose @ frame.mount.inverse() @ tool_T_part @ part_T_hole
            sightings.append((hole.x, hole.y, min(hole.z, _HIGHEST), hole.yaw))
        x, y, z, yaw = np.mean(sightings, axis=0).tolist()
        if hypot(x, y) > reach or -z > reach + _LOOKOUT:
            raise Failure("no_hole", f"the cameras see no hole within {reach * 1e3:g} mm")
        if norm(arm.state.wrench.force - before) > _BUMP:
            raise Failure("blocked", "the part met something on its way to the hole")
        part = base_T_start @ arm.state.pose @ tool_T_part
        aside = hypot(x - part.x, y - part.y)
        over = aside < _LINED_UP and abs(part.z - z - _LOOKOUT) < _LEVEL
        if len(sightings) == _LOOKS and over:
            return start @ Pose((x, y, z)).rotated((0, 0, yaw))
        height = z + _LOOKOUT if aside < _NEAR else max(z + _LOOKOUT, aim[2])
        step = np.array((x, y, height, yaw)) - aim
        haste = abs(step / _SPEEDS).max() / TICK
        aim += step / max(haste / pace, 1.0)
        arm.track(start @ Pose(aim[:3]).rotated((0, 0, aim[3])) @ part_T_tool)
    raise Failure("no_hole", f"the cameras did not settle on a hole within {_PATIENCE:g} s")
