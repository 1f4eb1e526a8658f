"""Pressing a button until it clicks."""

from typing import Annotated

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import norm
from tactree.core.quantities import Array, Direction, Force, Length, Positive, Range, Speed
from tactree.hal.arm import STIFFNESS, Arm
from tactree.hal.device import TICK
from tactree.perception.click import ClickDetector, Drop
from tactree.skills.contact import RESIDUE, refuse_over_limit, unit, weigh_if_heavy, wrench_at_rest
from tactree.skills.model import skill, tick
from tactree.skills.paths import fence

_SETTLE, _LISTEN = 0.03, 0.1
"""s at rest, and then s over which the sensor's bias and noise are measured."""
_GENTLY = 0.05
"""m/s²"""
_TOUCH = 0.5
"""N. Less is no contact."""
_FREE_FALL = 0.001
"""m. A plunger that snaps ahead of the finger is caught up with in less."""
_LEFT_BEHIND = 0.01
"""m by which the arm may trail its target, beyond what the force stretches its spring by."""
_FRICTION, _ASIDE = 1.0, 1.0
"""A button pushes sideways with at most this share of the press. The hand's inertia adds under so
many N."""
_HARDEST = 0.95
"""Of the cell's force limit, which the servo approaches but never reaches."""


@skill(
    fails=["no_click", "no_contact", "disturbed", "unreachable", "blocked", "over_limit"],
    checks=[refuse_over_limit],
)
async def press_until_click(
    arm: Arm,
    *,
    direction: Direction,
    travel: Positive[Length] = 0.02,
    force: Positive[Force] = 25.0,
    speed: Annotated[Speed, Range(above=0, max=0.005)] = 0.003,
    drop: Annotated[float, Range(above=0, max=0.9)] = 0.2,
    overtravel: Positive[Length] = 0.004,
) -> Force:
    """Press a button through its click, and return the force at which it clicked.

    It ends with the button down, once that bears a quarter more than the force of the click.

    Args:
        direction: Which way.
        travel: How far the tool may advance in all.
        force: The hardest to press.
        speed: How fast. Any faster, and a light button's click is lost in the first impact.
        drop: The least share of the force that the click takes away.
        overtravel: How far the button may go on after its click.
    """
    refuse_over_limit(arm, force)
    along, force = unit(direction), min(force, _HARDEST * arm.limits.force)
    zero, noise = await _listen(arm, along)
    unloaded = arm.state.wrench.force
    start, detector = arm.state.pose, ClickDetector(drop, noise)
    speed, rate, aimed, touched = min(speed, arm.limits.speed) * arm.limits.pace, 0.0, 0.0, None
    keep_out, depth = fence(arm, start.shifted(along * travel)), 0.0
    while True:
        keep_out(depth)
        arm.track(start.shifted(along * aimed))
        rate = min(rate + _GENTLY * TICK, speed)
        aimed += rate * TICK
        await tick()
        for state in arm.state.samples:
            depth = float((state.position - start.position) @ along)
            felt = float(-state.wrench.force @ along) - zero
            detector.update(state.time, depth, float(state.velocity @ along), felt)
        _refuse_shove(arm.state.wrench.force - unloaded, along, noise)
        if click := detector.click:
            return click.peak
        if min(detector.borne, felt) > _TOUCH + 3 * noise:
            touched = depth
        if (last := detector.candidate) and touched is not None:
            _refuse_giving_way(last, depth - touched, depth - last.depth > overtravel)
        if detector.borne >= force:
            if last and last.peak < force:
                return last.peak
            raise _no_click(detector, f"up to {force:.3g} N")
        if depth >= travel:
            within = f"within {travel * 1e3:.0f} mm"
            if touched is None:
                raise Failure("no_contact", f"nothing {within}")
            raise _no_click(detector, within)
        if aimed - depth > _LEFT_BEHIND + force / STIFFNESS[0]:
            raise Failure("unreachable", f"the arm could only go {depth * 1e3:.0f} mm")


async def _listen(arm: Arm, along: Array) -> tuple[float, float]:
    """The force that the sensor reads against the press with no contact, and its noise."""
    await weigh_if_heavy(arm)
    arm.hold()
    await wrench_at_rest(arm, _SETTLE)
    readings, waited = list[float](), 0.0
    while waited < _LISTEN:
        waited += await tick()
        readings += [float(-state.wrench.force @ along) for state in arm.state.samples]
    zero = float(np.mean(readings))
    return zero if abs(zero) < RESIDUE else 0.0, float(np.std(np.diff(readings)) / np.sqrt(2))


def _refuse_shove(force: Array, along: Array, noise: float) -> None:
    """A push from the side rocks the hand, and the press then drops as if at a click."""
    press = -force.dot(along)
    if (aside := norm(force + press * along)) > _FRICTION * abs(press) + _ASIDE + 4 * noise:
        raise Failure("disturbed", f"something pushes the tool sideways with {aside:.1f} N")


def _refuse_giving_way(drop: Drop, untouched: float, too_far: bool) -> None:
    if untouched > _FREE_FALL:
        raise Failure("no_click", f"the tool slipped off, or something broke, at {drop.peak:.1f} N")
    if too_far:
        cure = 'if the button goes that far after its click, raise "overtravel"'
        raise Failure("no_click", f"something gave way at {drop.peak:.1f} N and slid on; {cure}")


def _no_click(detector: ClickDetector, extent: str) -> Failure:
    if not detector.drops:
        return Failure("no_click", f"the force never dropped, {extent}")
    most = max(detector.drops, key=lambda drop: drop.fall)
    fell = f"by {most.fall:.1f} N from {most.peak:.1f} N"
    if (count := len(detector.drops)) > 1:
        fell = f"{count} times, as in stick-slip, and at most {fell}"
    return Failure("no_click", f"nothing clicked {extent}; the force dropped {fell}")
