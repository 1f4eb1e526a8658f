"""Making contact, keeping it, and watching it."""

from collections import deque
from collections.abc import Iterator
from itertools import chain, repeat
from typing import Any, NoReturn

import numpy as np

from tactree.controllers.gains import FORCE_RATE
from tactree.controllers.trajectories import Stretch, s_curve
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, frame_along, frozen, norm
from tactree.core.quantities import (
    Array,
    Direction,
    Duration,
    Force,
    Length,
    NonNegative,
    Positive,
    Speed,
    Torque,
)
from tactree.hal.arm import Arm, ArmState, ArmView
from tactree.hal.device import TICK
from tactree.perception.grip_load import hand_inertia, whole_load
from tactree.skills.model import skill, tick
from tactree.skills.paths import fence, limit_met
from tactree.skills.striking import Approach, Ramp, lead_for

_APPROACH = 0.02
"""m/s"""
_GENTLY = 0.3
"""m/s². A held kilogram then pulls on the tool with well under any force that counts as contact."""
_CATCH_UP = 30
"""Ticks for the arm to finish a travel after its target has."""
_LEFT_BEHIND = 0.02
"""m. An arm this far behind its target is not going to follow it."""
_STILL, _PATIENCE = 0.003, 1.0
"""m/s below which the tool's inertia is out of the wrench, and s to wait for that."""
RESIDUE = 2.5
"""N. The most that a sensor's bias, or friction in the joints, leaves on an arm that holds."""
_NO_FORCE = frozen(np.zeros(3))
_GLANCE = 0.03
"""s"""
_SHORT = 0.002
"""m. An arm that ends further than this from its target was stopped by something."""
_PRESSED = 0.9
"""The share of a force that counts as having reached it."""
_STALLED = 1.0
"""s without motion and without the force, after which neither will come."""


def refuse_over_limit(arm: ArmView, force: float) -> None:
    """Fail before moving, if the cell would never let the arm push this hard."""
    if force > arm.limits.force:
        raise Failure("over_limit", f"{force:g} N is over the cell's limit, {arm.limits.force:g} N")


@skill
async def tare(arm: Arm, *, duration: Positive[Duration] = 0.1) -> None:
    """Stand still, and from then on count the mean wrench as zero. Do this in free space.

    The weight of a held part is carried from then on, until the gripper lets go of it.

    Args:
        duration: How long to average the wrench for.
    """
    arm.hold()
    arm.tare(await wrench_at_rest(arm, duration))
    await wrench_at_rest(arm, _GLANCE)  # Relieved of a part's weight, the tool rises a little.


def _force(arm: ArmView, along: Direction | None = None, **_: Any) -> float:
    state = arm.state
    return state.load if along is None else abs(float(state.wrench.force @ unit(along)))


def _torque(
    arm: ArmView, axis: Direction | None = None, about: Pose | None = None, **_: Any
) -> float:
    torque = (arm.state.wrench if about is None else arm.state.wrench.at(about)).torque
    return norm(torque) if axis is None else abs(float(torque @ unit(axis)))


@skill(reason="force_exceeded", reading=lambda arm, **ports: f"{_force(arm, **ports):.1f} N")
def force_below(arm: ArmView, *, limit: Positive[Force], along: Direction | None = None) -> bool:
    """Whether the force on the tool is below a limit.

    Args:
        limit: The size of the force.
        along: Only the force along this line counts, either way. By default, all of it does.
    """
    return _force(arm, along) < limit


@skill(reason="torque_exceeded", reading=lambda arm, **ports: f"{_torque(arm, **ports):.3g} N·m")
def torque_below(
    arm: ArmView,
    *,
    limit: Positive[Torque],
    axis: Direction | None = None,
    about: Pose | None = None,
) -> bool:
    """Whether the torque on the tool is below a limit.

    Args:
        limit: The size of the torque.
        axis: Only the torque about this direction counts, either way. By default, all of it does.
        about: The frame about whose origin it is taken. By default, the tool.
    """
    return _torque(arm, axis, about) < limit


@skill(fails=["overloaded"])
async def detect_overload(arm: ArmView, *, damage: Positive[Force] = 40.0) -> NoReturn:
    """Fail as soon as a force may have done damage, whatever else the tree would make of it.

    It never succeeds, so put it in a monitor's `watch`, outside any `retry`. Unlike `force_below`
    it takes the mean over 20 ms, counts what the hand's inertia absorbs, and no `tare` affects it.

    Args:
        damage: The force that does. The sensor's error is allowed for, so 2.5 N less fails too.
    """
    most, before, zero = damage - RESIDUE, _NO_FORCE, None
    states = deque[ArmState](maxlen=3)
    while True:
        states.append(arm.state)
        if arm.zero is not zero:
            zero, hidden = arm.zero, norm(arm.zero[:3]) + arm.carried
        # What a light load adds to the mean is not worth the time that it takes to work out.
        light = arm.state.load + hidden < most / 4
        force = _NO_FORCE if light else _blow(arm)
        if not light and norm(felt := (force + before) / 2) > most / 2:
            mean = max(norm(felt), norm(felt + hand_inertia(states[0], arm.state)))
            if mean > most:
                cause = f"the tool bore {mean:.0f} N, and {damage:g} N damages"
                raise Failure("overloaded", cause)
        before = force
        await tick()


def _blow(arm: ArmView) -> Array:
    """The force on the wrist, or that on the part if it is more: a surface bears its weight too."""
    on_wrist = whole_load(arm).force
    on_part: Array = on_wrist + np.array((0, 0, arm.carried))
    return on_part if on_part[2] > -on_wrist[2] else on_wrist


@skill(fails=["no_contact", "unreachable", "blocked", "over_limit"], checks=[refuse_over_limit])
async def guarded_move(
    arm: Arm,
    *,
    direction: Direction,
    travel: Positive[Length],
    speed: Positive[Speed] | None = None,
    force: Positive[Force] = 5.0,
) -> Pose:
    """Advance until something pushes back, and return the tool's pose there.

    Args:
        direction: Which way.
        travel: How far to go at most.
        speed: How fast. By default 20 mm/s, or less where a rigid surface would then be struck
            with more than the cell's force limit, as near full stretch.
        force: The push that counts as contact. A held part's weight does not count.
    """
    refuse_over_limit(arm, force)
    await _clear_the_senses(arm, force)
    start, along = arm.state.pose, unit(direction)
    top = min(speed or _APPROACH, arm.limits.speed)
    way = (travel * s_curve([Stretch(travel, top, _GENTLY)], TICK * arm.limits.pace)).tolist()
    keep_out = fence(arm, start.shifted(along * travel))
    for distance in chain(way if speed else _slowed(arm, along, way), repeat(travel, _CATCH_UP)):
        keep_out(distance)
        arm.track(start.shifted(along * distance))
        await tick()
        state = arm.state
        if state.wrench.force.dot(along) <= -force:
            return state.pose
        moved = (state.position - start.position).dot(along)
        if distance - moved > _LEFT_BEHIND + top * _CATCH_UP * TICK:
            break
    if moved < travel - _SHORT:
        raise Failure("unreachable", f"the arm could only go {moved * 1e3:.0f} mm{limit_met(arm)}")
    raise Failure("no_contact", f"nothing within {travel * 1e3:.0f} mm")


def _slowed(arm: ArmView, along: Direction, way: list[float]) -> Iterator[float]:
    """These distances, one a tick, but trailing behind them wherever they are not harmless."""
    distance, speeds = 0.0, Approach(arm, along, _APPROACH)
    for planned in chain(way, repeat(way[-1])):
        yield (distance := min(planned, distance + speeds.at(distance) * TICK))
        if distance == way[-1]:
            return


@skill(fails=["no_contact", "unreachable", "blocked", "over_limit"], checks=[refuse_over_limit])
async def press(
    arm: Arm,
    *,
    direction: Direction,
    force: Positive[Force],
    duration: NonNegative[Duration] = 0.5,
    travel: Positive[Length] = 0.02,
) -> Pose:
    """Push with a set force for a while, and return the tool's pose at the end.

    Across a gap, or where the surface gives way, it advances at 14 mm/s, or less where a rigid
    surface would then be struck with more than the cell's force limit.

    Args:
        direction: Which way.
        force: How hard. A held part's weight does not count.
        duration: How long, counting only the time for which the force is there.
        travel: How far the tool may advance in all.
    """
    refuse_over_limit(arm, force)
    await _clear_the_senses(arm, force)
    start, along = arm.state.pose, unit(direction)
    frame = frame_along(along, start.position)
    keep_out, speeds = fence(arm, start.shifted(along * travel)), Approach(arm, along, _APPROACH)
    pressed = stalled = moved = 0.0
    ramp, felt = Ramp(), -arm.state.wrench.force.dot(along)
    while True:
        lead = lead_for(speeds.at(moved) * arm.limits.pace)
        arm.track(start, frame=frame, force_axes="z", wrench=(0, 0, -ramp.push(force, felt, lead)))
        passed, state = await tick(), arm.state
        felt = -state.wrench.force.dot(along)
        if felt >= _PRESSED * force:
            pressed, stalled = pressed + passed, 0.0
            if pressed >= duration:
                return state.pose
        elif norm(state.velocity) < 1e-4:
            stalled += passed
        keep_out(moved := (state.position - start.position).dot(along))
        if moved > travel:
            raise Failure("no_contact", f"nothing bore {force:g} N within {travel * 1e3:.0f} mm")
        if stalled > _STALLED + 2 * force / (lead * FORCE_RATE):  # The force takes time to rise.
            cause = f"the arm feels {felt:.1f} N, and can go no further{limit_met(arm)}"
            raise Failure("unreachable", cause)


async def weigh_if_heavy(arm: Arm) -> None:
    """Tare if the tool is pulled down by a part, whose weight could otherwise pass for contact."""
    if _feels_weight(arm):
        arm.hold()
        await wrench_at_rest(arm, _GLANCE)
        if _feels_weight(arm):
            await tare(arm)


def _feels_weight(arm: Arm) -> bool:
    holding = arm.gripper is not None and arm.gripper.state.holding
    return holding and arm.state.wrench.force[2] < -RESIDUE


async def _clear_the_senses(arm: Arm, force: float) -> None:
    """See to it that nothing but contact can come to `force`."""
    await weigh_if_heavy(arm)
    if force / 2 < arm.state.wrench.magnitude < RESIDUE:
        await tare(arm)


async def wrench_at_rest(arm: Arm, duration: float) -> Array:
    """The mean over a stretch of time in which the tool does not move."""
    readings: list[Array] = []
    still, waited = 0.0, 0.0
    while still < duration:
        passed = await tick()
        waited += passed
        if norm(arm.state.velocity) > _STILL and waited < _PATIENCE:
            readings, still = [], 0.0
        else:
            readings.append(arm.state.wrench.vector)
            still += passed
    return frozen(np.mean(readings, axis=0))


def unit(direction: Direction) -> Direction:
    vector = np.asarray(direction, dtype=float)
    return frozen(vector / norm(vector))
