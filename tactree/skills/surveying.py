"""Photographing a calibration target from several sides."""

from math import radians

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.camera import Camera
from tactree.perception.hand_eye import View
from tactree.perception.target import find_target
from tactree.skills.model import background, tick
from tactree.skills.motion import move_to
from tactree.skills.paths import plan_line

TILT, _ROLL = radians(15), radians(20)
"""Each way across the line of sight, and about it."""
_SHIFT = 0.03
"""m each way across the line of sight. Only these moves can tell the target's true size."""
_FARTHEST = 0.45
"""m from a camera on the tool to its target."""
SWEEP = 0.2
"""m. The tool point stays about this near to where it began."""
_SPEED, _CONTACT = 0.08, 10.0
_SETTLING = 0.3
"""s at rest before a picture counts."""
_MOVES = (
    *[((x, y, 0), (0, 0)) for x, y in ((1, 0), (0, 1), (-1, 0), (0, -1))],
    *[((x, y, x * y), (0, 0)) for x, y in ((0.7, -0.7), (0.7, 0.7), (-0.7, 0.7), (-0.7, -0.7))],
    *[((0, 0, x * y), (x, y)) for x, y in ((1, 1), (-1, -1), (-1, 1), (1, -1))],
)
"""Turns and shifts along the camera's axes, as shares of the most."""


async def survey(arm: Arm, camera: Camera, square: float) -> list[View]:
    """Turn the tool about the target, and end where it began. Returns the views that show it."""
    if (first := await _look(arm, camera, square)) is None:
        cure = "put it in the middle of the picture, about 300 mm away, and light it evenly"
        raise Failure("no_target", f"{camera.name} does not see the target; {cure}")
    start, eye, seen = first.tool, camera.state.pose, first.sighting.camera_T_target
    if camera.arm and (distance := seen.distance_to(Pose())) > _FARTHEST:
        cure = f"bring it within {_FARTHEST * 1e3:.0f} mm"
        raise Failure("no_target", f"the target is {distance * 1e3:.0f} mm away; {cure}")
    pivot = (eye @ seen if camera.arm else start).position
    poses = [_moved(start, eye, pivot, *move) for move in _MOVES]
    for pose in poses:  # Fail now, if at all, and not with the tool at an angle.
        if pose.distance_to(start) > SWEEP:
            cure = "bring the target nearer to the tool"
            raise Failure("unreachable", f"the tool would stray by over {SWEEP:g} m; {cure}")
        plan_line(arm, pose, _SPEED)
        await tick()
    views = [first]
    for pose in (*poses, start):
        await move_to(arm, pose=pose, speed=_SPEED, force=_CONTACT)
        views += filter(None, [await _look(arm, camera, square)])
    return views


def _moved(
    start: Pose, eye: Pose, pivot: Array, turn: tuple[float, ...], shift: tuple[float, ...]
) -> Pose:
    turned = start.rotated(eye.rotation @ np.multiply(turn, (TILT, TILT, _ROLL)), pivot)
    return turned.shifted(eye.rotation[:, :2] @ np.multiply(shift, _SHIFT))


async def _look(arm: Arm, camera: Camera, square: float) -> View | None:
    waited = 0.0
    while waited < _SETTLING:
        waited += await tick()
    frames = camera.frames + 2  # The next frame may have been taken already.
    while camera.frames < frames:
        await tick()
    tool, frame = arm.state.pose, camera.state
    sighting = await background(lambda: find_target(frame.colour, frame.intrinsics, square))
    return View(tool, sighting) if sighting else None
