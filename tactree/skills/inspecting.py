"""Finding out by touch which of many places have a part standing in them."""

from collections.abc import Sequence

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Length, NonNegative, Positive
from tactree.hal.arm import Arm
from tactree.hal.gripper import Gripper
from tactree.skills.grasping import APPROACH_FAILS, FINGERTIP, come_down_on, refuse_upside_down
from tactree.skills.model import skill
from tactree.skills.motion import move_to
from tactree.skills.paths import where
from tactree.skills.striking import harmless_speed

_LIFT = 0.025
"""m above the clearance at which a round starts and ends."""
_TOUCH_SPEED, _GENTLY = 0.012, 0.3
"""m/s and m/s², so that neither the blow nor the hand's inertia amounts to much."""
_TOUCH = 4.0
"""N that count as contact."""
_CORNER = 0.001
"""m below the clearance at which the fingers may set off for the next place."""
_BEYOND = 0.002
"""m past the lowest top, in which the arm's spring builds up that force."""


def _refuse_tolerance(height: float, tolerance: float, clearance: float) -> None:
    if height <= 2 * tolerance:
        cause = f"the bare place could pass for a part that is {height * 1e3:g} mm high"
        raise Failure("over_limit", f'{cause}; make "tolerance" less than half of that')
    if clearance <= tolerance + _CORNER:
        cause = f"the fingers would sweep off a part that is {tolerance * 1e3:g} mm too high"
        raise Failure("over_limit", f'{cause}; raise "clearance", or lower "tolerance"')


@skill(fails=APPROACH_FAILS, checks=[_refuse_tolerance])
async def find_parts(
    arm: Arm,
    gripper: Gripper,
    *,
    at: tuple[Pose, ...],
    height: Positive[Length],
    tolerance: Positive[Length] = 0.003,
    clearance: Positive[Length] = 0.006,
) -> tuple[bool, ...]:
    """Feel for a part's top at each place, with closed fingers. Returns whether each has one.

    A touch at another height, or a push from the side, is `blocked`: neither a part nor a gap.

    Args:
        at: The places, z up.
        height: How far above its place a part's top lies.
        tolerance: How much higher or lower it may lie: under half of `height`.
        clearance: How far above `height` the fingers travel. They strike anything higher at speed.
    """
    return await _go_round(arm, gripper, at, len(at), height, tolerance, clearance)


@skill(fails=["missing_part", *APPROACH_FAILS], checks=[_refuse_tolerance])
async def check_parts(
    arm: Arm,
    gripper: Gripper,
    *,
    at: tuple[Pose, ...],
    count: NonNegative[int],
    height: Positive[Length],
    tolerance: Positive[Length] = 0.003,
    clearance: Positive[Length] = 0.006,
) -> None:
    """Feel for parts as `find_parts` does, until there are enough. Fail if there are not.

    Args:
        at: The places, z up.
        count: How many of them must have a part.
        height: How far above its place a part's top lies.
        tolerance: How much higher or lower it may lie: under half of `height`.
        clearance: How far above `height` the fingers travel. They strike anything higher at speed.
    """
    found = await _go_round(arm, gripper, at, count, height, tolerance, clearance)
    if sum(found) < count:
        gaps = ", ".join(str(index) for index, there in enumerate(found) if not there) or "none"
        raise Failure("missing_part", f"{sum(found)} of {count} parts are there; empty: {gaps}")


async def _go_round(
    arm: Arm,
    gripper: Gripper,
    places: Sequence[Pose],
    enough: int,
    height: float,
    tolerance: float,
    clearance: float,
) -> tuple[bool, ...]:
    _refuse_tolerance(height, tolerance, clearance)
    if not places or not enough:
        return ()
    for place in places:
        refuse_upside_down(place, "at")
    hover = height + clearance + FINGERTIP
    over = await come_down_on(arm, gripper, places[0], height=hover, width=0.0, lift=_LIFT)
    place_T_tool = places[0].inverse() @ over
    found = [await _feel(arm, over, clearance, height, tolerance)]
    for place in places[1:]:
        if sum(found) == enough:
            break
        last, over = over, place @ place_T_tool
        await move_to(arm, pose=over, via=(last,), blend=_CORNER)
        found.append(await _feel(arm, over, clearance, height, tolerance))
    await move_to(arm, pose=over @ Pose((0, 0, -_LIFT)))
    return tuple(found)


async def _feel(arm: Arm, over: Pose, top: float, height: float, tolerance: float) -> bool:
    """Whether something bears the fingers `top` below where they start from."""
    down, before = over.axis("z"), arm.state.wrench.force
    speed = min(_TOUCH_SPEED, harmless_speed(arm, arm.state.joints, down))
    lowest = over.shifted((top + tolerance + _BEYOND) * down)
    try:
        await move_to(arm, pose=lowest, speed=speed, acceleration=_GENTLY, force=_TOUCH)
    except Failure as failure:
        force = arm.state.wrench.force - before
        push, off = -force.dot(down), top - (arm.state.position - over.position).dot(down)
        if failure.reason != "blocked" or push < max(norm(force + push * down), _TOUCH / 2):
            raise
        if abs(off + height) <= tolerance:
            return False
        if abs(off) > tolerance:
            cause = f"a top lies {off * 1e3:+.1f} mm off its height, at {where(arm.state.pose)}"
            raise Failure("blocked", cause) from None
        return True
    return False
