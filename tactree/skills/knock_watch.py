"""Keeping an eye on a part after the fingers have let go of it."""

from typing import NoReturn

from tactree.core.errors import Failure
from tactree.core.geometry import norm
from tactree.core.quantities import Length, Positive
from tactree.hal.arm import ArmView
from tactree.hal.camera import Camera, CameraState
from tactree.perception.stillness import Snapshot
from tactree.skills.model import background, skill, tick

_CLOCK_ERROR = 0.01
"""s by which a frame's time, and so the camera's place on a moving arm, may be off."""


@skill(fails=["knocked"])
async def detect_knock(
    arm: ArmView,
    left: Camera | None,
    right: Camera | None,
    *,
    within: Positive[Length] = 0.06,
    play: Positive[Length] = 0.002,
) -> NoReturn:
    """Fail as soon as depth shows that anything has moved near where the tool was at first.

    Put it in the `watch` of a monitor under which the hand lets go of a part and backs away. It
    looks through one camera on the tool: `left`, or else `right`, or the cell's only one. With
    none it sees nothing. It never succeeds.

    Args:
        within: How far from the tool point things must stay still.
        play: How far they may move all the same.
    """
    camera = next((each for each in (left, right) if each and each.arm is arm), None)
    while camera is None:
        await tick()
    middle, seen = arm.state.position, camera.frames
    first = last = await background(Snapshot, camera.state, middle, within)
    while True:
        while camera.frames == seen:
            await tick()
        seen, now = camera.frames, await background(Snapshot, camera.state, middle, within)
        # The first picture shows a slow drift, and the last what has come into view since.
        if await background(now.differs, (first, last), play + _blur(last.frame, now.frame)):
            raise Failure("knocked", f"{camera.name} sees that something by the part has moved")
        last = now


def _blur(last: CameraState, frame: CameraState) -> float:
    """m by which the camera may have been elsewhere than it is believed."""
    passed = max(frame.time - last.time, _CLOCK_ERROR)
    return norm(frame.pose.position - last.pose.position) * _CLOCK_ERROR / passed
