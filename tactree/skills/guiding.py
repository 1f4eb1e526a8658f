"""Letting a person lead the arm by hand.

The tool stays on a short spring whose far end is dragged along, as a box is over a floor. Unlike a
limp arm, it stays where it is left, and the servo's limits on speed and workspace still bind it.
"""

from collections.abc import Callable

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array, Duration, Positive
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.skills.asking import CONFIRMATION, nobody_answers
from tactree.skills.model import skill
from tactree.skills.waiting import operator, tick

_STIFFNESS = (2000.0, 30.0)
"""N/m and N·m/rad."""
_DRAG, _TURN_DRAG = 4.0, 0.5
"""N and N·m that it takes to move the tool: more than a well-described load is ever off by."""
_SLACK, _TURN_SLACK = _DRAG / _STIFFNESS[0], _TURN_DRAG / _STIFFNESS[1]
_TRIAL_TICKS = 50
_LED = 0.01, 0.1
"""m and rad from the start, beyond which the arm has been led and not merely touched."""
_AT_REST = 0.001, 0.01
"""m and rad within which a tool that rests stays."""


@skill(fails=["sagging", "no_operator"])
async def hand_guide(
    arm: Arm,
    *,
    message: str = "Lead the arm by hand, then let go of it",
    rest: Positive[Duration] | None = None,
) -> Pose:
    """Let the operator lead the arm until they confirm, and return the tool's pose.

    It first makes sure, for half a second, that the arm stays up by itself.

    Args:
        message: What the operator is asked to do.
        rest: Also end once the arm has been led and has then stood still for this long. A hand may
            still be on it then. With this, nobody needs to be at the terminal.
    """
    await soften(arm)
    person, stillness = operator(), _Stillness(arm.state.pose)
    with person.asking(message, CONFIRMATION) as asked:

        def finished() -> bool:
            person.put(asked)
            if rest is None and asked.unattended:
                raise nobody_answers(message)
            rested = rest is not None and stillness.after(arm.state.pose) > rest - TICK / 2
            return rested or asked.answer is not None

        return await follow_hand(arm, finished)


class _Stillness:
    """Goes by the pose, since a slow drift hides in the noise of a speed."""

    def __init__(self, start: Pose) -> None:
        self._spot, self._reach, self._ticks = start, _LED, 0

    def after(self, pose: Pose) -> float:
        """s for which the tool has rested since it was led, given one more tick's pose."""
        distance, angle = self._reach
        if pose.distance_to(self._spot) > distance or pose.angle_to(self._spot) > angle:
            self._spot, self._reach, self._ticks = pose, _AT_REST, 0
        elif self._reach is _AT_REST:
            self._ticks += 1
        return self._ticks * TICK


async def soften(arm: Arm) -> None:
    """Try the soft spring at a fixed point. An arm that sags on it would sink once it is free."""
    anchor = arm.state.pose
    arm.track(anchor, stiffness=_STIFFNESS)
    for _ in range(_TRIAL_TICKS):
        await tick()
    pose = arm.state.pose
    if pose.distance_to(anchor) > _SLACK or pose.angle_to(anchor) > _TURN_SLACK:
        cure = 'keep your hands off it until asked, and check its "payload"'
        raise Failure("sagging", f"{arm.name} would not stay up by itself; {cure}")


async def follow_hand(arm: Arm, finished: Callable[[], bool]) -> Pose:
    """Give way until `finished`, which is asked once a tick. Returns the tool's pose then."""
    anchor = arm.state.pose
    while not finished():
        pose = arm.state.pose
        shift, turn = pose.position - anchor.position, anchor.turn_to(pose)
        anchor = anchor.shifted(_beyond(shift, _SLACK)).rotated(_beyond(turn, _TURN_SLACK))
        arm.track(anchor, stiffness=_STIFFNESS)
        await tick()
    return arm.state.pose


def _beyond(stretch: Array, slack: float) -> Array:
    return stretch * (1 - slack / max(norm(stretch), slack))
