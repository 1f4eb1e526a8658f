"""Taking hold of parts and putting them somewhere.

A part's frame is the middle of its underside, with z up.
"""

from collections.abc import Callable
from math import pi
from typing import Annotated

import numpy as np

from tactree.controllers.gains import STIFFNESS
from tactree.controllers.trajectories import ACCELERATION
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array, Force, Length, NonNegative, Positive, Range, Speed
from tactree.hal.arm import Arm
from tactree.hal.gripper import Gripper, GripperView
from tactree.perception.grip_load import note_bias
from tactree.skills.contact import guarded_move, refuse_over_limit, wrench_at_rest
from tactree.skills.lifting import LOST, TWISTED, Lift, twist
from tactree.skills.model import skill, tick
from tactree.skills.motion import SPEED, Briskness, move_to
from tactree.skills.paths import plan_line
from tactree.skills.striking import harmless_speed

_WIDTH_TOLERANCE = 0.002
"""m"""
_PATIENCE = 5.0
"""s. The Franka Hand crosses its whole stroke in under one."""
_DESCENT_SPEED, _BUMP = 0.04, 8.0
"""m/s at most on the way down, and the N that show that fingers or palm have landed."""
_KNOCK, _ASIDE = 4.0, 0.003
"""N and m. Fingers that close in free air disturb the hand by far less."""
_FIXED = 8.0
"""N with which a part that resists a finger shows that it will not move."""
SQUARE, _SQUARING = 0.05, 2.0
"""N·m under which the hand has turned to suit such a part, and s to wait for that."""
_YIELDING = (STIFFNESS[0], 500.0, *STIFFNESS[2:])
"""In the tool's axes: soft along the line on which the fingers close."""
_PAST = 0.7
"""Of the turn that the hand is off by. With all of it, the hand swings on past square."""
_HEAD_START = 3
"""Ticks for the hand to turn before the fingers close, which may be only 2 mm from the part."""
FINGERTIP = 0.0085
"""m beyond the tool point, where the fingers end."""
_LOWEST_GRIP = 0.01
"""m above a part's underside, so that the fingertips clear what it stands on."""
_OVERTRAVEL = 0.01
"""m below where a surface is believed to be, that `place` still looks for it."""
_WEIGHING = 0.1
"""s at rest, with the hand empty and then with the part."""
APPROACH_FAILS = ("already_holding", "unreachable", "blocked", "over_limit")
"""The reasons for which `come_down_on` fails."""
_FROM_ABOVE = (Pose(rpy=(pi, 0, 0)), Pose(rpy=(pi, 0, pi)))
"""The two ways in which a symmetric hand can come down on a part."""


def refuse_grip(gripper: GripperView, force: float) -> None:
    low, high = gripper.model.min_force, gripper.model.max_force
    if not low <= force <= high:
        raise Failure(
            "over_limit", f"{gripper.name} grips with {low:g} to {high:g} N, not {force:g}"
        )


def _refuse_opening(gripper: GripperView, width: float | None) -> None:
    widest = gripper.model.max_width
    if width is not None and width > widest:
        raise Failure("over_limit", f"{gripper.name} opens no further than {widest * 1e3:.0f} mm")


def _refuse_touch(arm: Arm, at: Pose | None, force: float) -> None:
    if at is not None:
        refuse_over_limit(arm, force)


@skill(fails=["blocked", "over_limit"], checks=[_refuse_opening])
async def open_gripper(gripper: Gripper, *, width: NonNegative[Length] | None = None) -> None:
    """Move the fingers to a width, letting go of any part.

    Args:
        width: The gap between the fingers. By default, the widest.
    """
    goal = _start_opening(gripper, width)
    await _finish_opening(gripper, goal)


@skill(fails=["missed_grasp", "blocked", "over_limit"], checks=[refuse_grip])
async def close_gripper(
    gripper: Gripper, *, force: Positive[Force] = 40.0, reach: Length | None = None
) -> Length:
    """Close the fingers on a part and keep squeezing. Returns the part's width.

    The arm does not give way, so a part that is off centre is dragged with up to the grip.
    For one that cannot move, use `pick` or `grip_in_place`. Once a heavy part is up, `tare`:
    until then the tool sinks by 2 mm a kilogram whenever a skill ends.

    Args:
        force: The grip. The Franka Hand gives 30 to 70 N.
        reach: How far the part's underside lies beyond the tool point, for `place` to go by.
    """
    refuse_grip(gripper, force)
    gripper.grasp(force)
    await _finish(gripper)
    if not gripper.state.holding:
        raise Failure("missed_grasp", "the fingers closed on nothing")
    if reach is not None:
        gripper.part = Pose((0, 0, reach), rpy=(pi, 0, 0))
    return gripper.state.width


@skill(reason="not_holding")
def holding(gripper: GripperView) -> bool:
    """Whether the fingers are squeezing a part."""
    return gripper.state.holding


@skill(
    fails=["missed_grasp", "dropped", "too_heavy", *APPROACH_FAILS],
    checks=[refuse_grip, _refuse_opening],
)
async def pick(
    arm: Arm,
    gripper: Gripper,
    *,
    at: Pose,
    force: Positive[Force] = 40.0,
    height: Annotated[Length, Range(min=_LOWEST_GRIP)] = 0.035,
    width: Positive[Length] | None = None,
    lift: Positive[Length] = 0.05,
    speed: Positive[Speed] = SPEED,
    acceleration: Briskness = ACCELERATION,
    heaviest: Positive[Force] | None = None,
) -> Length:
    """Come down on a part, grip it across its y axis and lift it. Returns its width.

    It may weigh up to 2 kg, and up to about half of the cell's force limit.
    Once it is up, the arm carries that weight, and leaves it out of the wrench.
    `missed_grasp` means that nothing was there: the fingers came down and closed undisturbed.
    A collision or a stuck part is `blocked`, or `dropped` if the fingers slide right off it.
    If they slide up it with under 5 N, as in oil, and stay on it, it may pass for a light part.
    A long part that is gripped off its centre may tip, and leave one end down: `regrasp` it.
    A part in a socket draws the hand into line with it, from up to 5° off, and comes out slowly.

    Args:
        at: Where the part stands: the middle of its underside, z up.
        force: The grip. The Franka Hand gives 30 to 70 N.
        height: How far above its underside to grip it. The palm is 37 mm above that.
        width: How far to open the fingers first. By default, all the way.
        lift: How far above the grip the approach starts, and the part ends.
        speed: The top speed on the way there.
        acceleration: The most on the way there.
        heaviest: Weigh the part too, and fail above this, as for a wrong one or two in a tangle.
            A wrist sensor is good to about 0.1 N. Over 20 mm from its centre a part may tip,
            so that fails too.
    """
    refuse_grip(gripper, force)
    grip = await come_down_on(
        arm,
        gripper,
        at,
        height=height,
        width=width,
        lift=lift,
        speed=speed,
        acceleration=acceleration,
    )
    await _square_up(arm, grip)
    empty = await _weigh_empty(arm) if heaviest else None
    if guided := await _close_on_part(arm, gripper, force, grip):
        gave = grip.inverse() @ arm.state.pose
        found = grip @ Pose((0, gave.y, 0), rpy=(0, 0, gave.rpy[2]))
        at, grip = found @ grip.inverse() @ at, found
    note_grasp(arm, gripper, at, grip)
    lifting = Lift(arm, grip.shifted(lift * at.axis("z")), speed)
    await lifting.rise(guided=guided)
    if heaviest and empty is not None:
        await _refuse_weight(arm, empty, heaviest)
        _refuse_tipping(lifting)
    if gripper.state.holding:
        await lifting.take_weight()
    if not gripper.state.holding:
        raise Failure("dropped", LOST)
    return gripper.state.width


@skill(
    fails=["not_holding", "unknown_part", "no_contact", "unreachable", "blocked", "over_limit"],
    one_of=[("at", "above")],
    checks=[_refuse_touch],
)
async def place(
    arm: Arm,
    gripper: GripperView,
    *,
    at: Pose | None = None,
    above: Pose | None = None,
    by: NonNegative[Length] = 0.01,
    force: Positive[Force] = 4.0,
    speed: Positive[Speed] = SPEED,
    acceleration: Briskness = ACCELERATION,
) -> Pose:
    """Bring the held part somewhere, still gripping it, and return its pose there.

    Args:
        at: Set the part down here, by touch. The frame is for its underside, z up.
        above: Or hold it over this frame.
        by: How far above either it stops first.
        force: The push that counts as having set it down.
        speed: The top speed on the way there.
        acceleration: The most on the way there.
    """
    tool_T_part, spot = held_part(gripper), at or above
    assert spot is not None
    refuse_upside_down(spot, "at" if at else "above")
    over = spot @ Pose((0, 0, by)) @ tool_T_part.inverse()
    await move_to(arm, pose=over, speed=speed, acceleration=acceleration)
    if at is not None:
        await guarded_move(arm, direction=-at.axis("z"), travel=by + _OVERTRAVEL, force=force)
    held_part(gripper)
    return arm.state.pose @ tool_T_part


async def come_down_on(
    arm: Arm,
    gripper: Gripper,
    at: Pose,
    *,
    height: float,
    width: float | None = None,
    lift: float = 0.05,
    speed: float = SPEED,
    acceleration: float = ACCELERATION,
) -> Pose:
    """Bring the open fingers round the part that stands `at`. Returns the pose aimed for."""
    if gripper.state.holding:
        raise Failure("already_holding", "opening the fingers would drop the part that they hold")
    refuse_upside_down(at, "at")
    grips = [at @ Pose((0, 0, height)) @ way for way in _FROM_ABOVE]
    grip = min(grips, key=arm.state.pose.angle_to)
    above = grip.shifted(lift * at.axis("z"))
    plan_line(arm, above, speed)

    opening = _start_opening(gripper, width)
    await move_to(arm, pose=above, speed=speed, acceleration=acceleration)
    await _finish_opening(gripper, opening)
    note_bias(arm)
    await descend(arm, grip, speed)
    return grip


async def descend(arm: Arm, grip: Pose, speed: float = SPEED) -> None:
    """Bring the open fingers to `grip`, so slowly that landing on something does no harm."""
    here = arm.state.joints
    postures = np.vstack((here, arm.model.follow(grip.matrix[None], here)))
    harmless = harmless_speed(arm, postures, grip.axis("z"))
    await move_to(arm, pose=grip, speed=min(speed, _DESCENT_SPEED, harmless), force=_BUMP)


async def _square_up(arm: Arm, grip: Pose) -> None:
    """Aim past the grip, to take out the turn that friction in the joints has left the hand with.

    Pads that close half a degree askew wedge a wide part between their opposite ends, and stay so.
    It then swings on those two points.
    """
    arm.track(grip.rotated(_PAST * arm.state.pose.turn_to(grip)))
    for _ in range(_HEAD_START):
        await tick()


async def _close_on_part(arm: Arm, gripper: Gripper, force: float, grip: Pose) -> bool:
    """Returns whether the hand gave way to the part. A real Franka Hand cannot stop instead.

    Fingers that were knocked while they closed on nothing do not show that nothing is there.
    """
    before, knock, off, yielding = arm.state.wrench.force, 0.0, 0.0, False

    def watch() -> None:
        nonlocal knock, off, yielding
        felt = arm.state.wrench.force - before
        knock, off = max(knock, norm(felt)), max(off, norm(arm.state.position - grip.position))
        if abs(felt.dot(grip.axis("y"))) > _FIXED or twist(arm) > TWISTED:
            yielding = True
            arm.track(grip, frame=grip, stiffness=_YIELDING, force_axes="rz")

    gripper.grasp(force)
    await _finish(gripper, watch)
    if gripper.state.holding:
        waited = 0.0
        while yielding and twist(arm) > SQUARE and waited < _SQUARING:
            waited += await tick()
        return yielding
    if knock > _KNOCK or off > _ASIDE:
        met = f"met {knock:.0f} N and was {off * 1e3:.0f} mm off"
        raise Failure("blocked", f"the hand {met} as the fingers closed")
    raise Failure("missed_grasp", "the fingers closed on nothing")


async def _weigh_empty(arm: Arm) -> Array:
    empty = await wrench_at_rest(arm, _WEIGHING)
    note_bias(arm)  # The hand was still braking when that was last done.
    return empty


async def _refuse_weight(arm: Arm, empty: Array, heaviest: float) -> None:
    weight = (empty - await wrench_at_rest(arm, _WEIGHING)).item(2)
    if weight > heaviest:
        raise Failure("too_heavy", f"the part weighs {weight:.2f} N, over {heaviest:g} N")


def _refuse_tipping(lifting: Lift) -> None:
    if lifting.off_centre:
        cause = f"the part twists the pads with {lifting.tipping:.2f} Nm, so one end may be down"
        raise Failure("too_heavy", f"{cause}; it cannot be weighed so far from its centre")


def note_grasp(arm: Arm, gripper: Gripper, at: Pose, grip: Pose) -> None:
    """Remember where the part that has just been gripped sits in the hand, and where it stood."""
    # The fingers have centred the part between them, whichever way the arm missed its pose.
    believed = arm.state.pose.inverse() @ at
    upright = grip.inverse() @ at
    gripper.part = Pose((upright.x, upright.y, believed.z), rotation=upright.rotation)
    gripper.source = at


def held_part(gripper: GripperView) -> Pose:
    """The held part's frame in the tool's. Fails if there is none, or nobody said where it is."""
    if not gripper.state.holding:
        raise Failure("not_holding", "there is no part between the fingers")
    if gripper.part is None:
        cause = "nothing says where the part sits in the fingers, or it has slid there"
        cure = 'take it with pick, or give close_gripper its "reach"'
        raise Failure("unknown_part", f"{cause}; {cure}")
    return gripper.part


def refuse_upside_down(frame: Pose, port: str) -> None:
    """A tool's pose given for a part's frame would send the arm in from below."""
    if frame.axis("z")[2] < -0.5:
        raise Failure(
            "unreachable", f'the z axis of "{port}" points down; it must point up and out'
        )


def _start_opening(gripper: Gripper, width: float | None) -> float:
    _refuse_opening(gripper, width)
    goal = gripper.model.max_width if width is None else width
    gripper.move(goal)
    gripper.source = None
    return goal


async def _finish_opening(gripper: Gripper, width: float) -> None:
    await _finish(gripper)
    if abs(gripper.state.width - width) > _WIDTH_TOLERANCE:
        stopped = f"{gripper.state.width * 1e3:.0f} mm, not {width * 1e3:.0f} mm"
        raise Failure("blocked", f"the fingers stopped at {stopped}")


async def _finish(gripper: Gripper, watch: Callable[[], None] = lambda: None) -> None:
    waited = 0.0
    while gripper.busy:
        if waited > _PATIENCE:
            raise Failure("blocked", f"the fingers did not come to rest within {_PATIENCE:g} s")
        waited += await tick()
        watch()
