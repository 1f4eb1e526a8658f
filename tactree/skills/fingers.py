"""Holding a part in a hand whose fingers each act alone."""

from math import exp
from pathlib import Path
from typing import Annotated, NoReturn

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import norm
from tactree.core.quantities import Array, Force, Positive, Range
from tactree.hal.arm import ArmView
from tactree.hal.device import TICK
from tactree.hal.hand import RESTING_STIFFNESS, Hand
from tactree.hal.touch import Fingertips
from tactree.perception.borne_weight import BorneWeight
from tactree.perception.slip import SlipPredictor
from tactree.skills.bad_models import refusing_bad_model
from tactree.skills.finger_grip import GIVE, TOUCH, FingerGrip, Presser, press_of
from tactree.skills.grip_law import LIGHTEST
from tactree.skills.grip_reflex import OVERWHELMED, refuse_model
from tactree.skills.model import skill, tick

_SEEKING = 0.35
"""N behind a finger that closes on air, which moves it at some 40 mm/s."""
_RECOIL, _BRAKING = 0.0003, (100.0, 100.0, 2000.0)
"""m and N/m. A finger that meets the part stops short, and gives way across its pad."""
_FIRMING, _SETTLING = 0.06, 0.1
"""s in which a touch grows e-fold towards the grip, and for which that must then be felt."""
_PATIENCE = 3.0
"""s. A finger crosses its whole stroke in two."""
_ARRIVED = 0.001
"""m"""
_GONE = 0.1
"""s for which no pad feels anything, when the part has been lost."""
_CLOSING_IN = 0.004
"""m by which the fingers advance, in the mean, as a part escapes. A pad gives by less."""


def _refuse_force(hand: Hand, force: float) -> None:
    if force > (most := hand.model.max_force):
        raise Failure("over_limit", f"a finger of {hand.name} gives {most:g} N, not {force:g}")


def _refuse_limit(hand: Hand, limit: float) -> None:
    _refuse_force(hand, limit)


def refuse_other_pads(hand: Hand, fingertips: Fingertips) -> None:
    if fingertips.fingers != len(hand.fingers):
        counts = f"{len(hand.fingers)} fingers, and {fingertips.name} has {fingertips.fingers} pads"
        raise Failure("unavailable", f"{hand.name} has {counts}")


@skill(fails=["missed_grasp", "over_limit"], checks=[_refuse_force, refuse_other_pads])
async def close_fingers(
    hand: Hand, fingertips: Fingertips, *, force: Positive[Force] = LIGHTEST
) -> None:
    """Close each finger until its pad feels the part, and keep pressing.

    Args:
        force: What each finger presses with, once all of them touch.
    """
    _refuse_force(hand, force)
    refuse_other_pads(hand, fingertips)
    await _meet(hand, fingertips)
    most = hand.model.max_force
    pressers = [Presser(finger, 0.0, most) for finger in hand.fingers]
    start = depths_of(hand)
    grip, settled = min(_SEEKING, force), 0.0
    while settled < _SETTLING:
        advances = depths_of(hand) - start
        forces = np.minimum(grip * np.exp((advances.mean() - advances) / GIVE), most)
        for pad, presser in enumerate(pressers):
            presser.press(forces[pad], press_of(fingertips.state.samples[:, pad]))
        period = await tick()
        grip = min(grip * exp(period / _FIRMING), force)
        settled += period * (grip == force)


def depths_of(hand: Hand) -> Array:
    return np.array([finger.position[2] for finger in hand.fingers])


async def _meet(hand: Hand, fingertips: Fingertips) -> None:
    """Each finger stops at its first touch, so as not to push the part along the others' pads."""
    seeking, waited = dict(enumerate(hand.fingers)), 0.0
    for finger in hand.fingers:
        finger.track((0, 0, 0), stiffness=(RESTING_STIFFNESS, RESTING_STIFFNESS, 0), force=_SEEKING)
    while seeking:
        if waited > _PATIENCE:
            names = " and ".join(finger.name for finger in seeking.values())
            raise Failure("missed_grasp", f"{names} met nothing")
        waited += await tick()
        for pad, finger in tuple(seeking.items()):
            if press_of(fingertips.state.samples[:, pad]) > TOUCH:
                seeking.pop(pad).track(finger.position - (0, 0, _RECOIL), stiffness=_BRAKING)


@skill(checks=[refuse_other_pads])
async def tighten_fingers(
    hand: Hand, fingertips: Fingertips, *, by: Annotated[float, Range(min=1)]
) -> None:
    """Press harder with every finger, as before a part is left with nothing to watch it.

    Args:
        by: The factor. No finger goes beyond the force that it has.
    """
    refuse_other_pads(hand, fingertips)
    starts = [press_of(fingertips.state.samples[:, pad]) for pad in range(fingertips.fingers)]
    most = hand.model.max_force
    pressers = [Presser(*each, most) for each in zip(hand.fingers, starts, strict=True)]
    for _ in range(round(_SETTLING / TICK)):
        for pad, presser in enumerate(pressers):
            presser.press(by * max(starts[pad], TOUCH), press_of(fingertips.state.samples[:, pad]))
        await tick()


@skill(fails=["blocked"])
async def open_fingers(hand: Hand) -> None:
    """Bring every finger back to where it rests, letting go of any part."""
    for finger in hand.fingers:
        finger.track((0, 0, 0))
    waited = 0.0
    while far := [finger for finger in hand.fingers if norm(finger.position) > _ARRIVED]:
        if waited > _PATIENCE:
            raise Failure("blocked", f"{far[0].name} does not open")
        waited += await tick()


@skill(
    fails=["dropped", "slipped", "bad_model", "over_limit"],
    checks=[_refuse_limit, refuse_other_pads, refuse_model],
)
async def hold_with_fingers(
    arm: ArmView,
    hand: Hand,
    fingertips: Fingertips,
    *,
    limit: Positive[Force] = 30.0,
    follow_load: bool = True,
    model: Path | None = None,
) -> NoReturn:
    """Keep a part from slipping, with each finger acting on its own pad alone.

    A finger presses harder when it predicts slip, and otherwise relaxes slowly. This never
    succeeds, so put it in a monitor's `watch`, after `close_fingers`.

    Args:
        limit: The most that any finger presses with. If that is too little, this fails.
        follow_load: Whether a finger also presses harder as the shear on its pad grows.
        model: One from `tactree learn slip`. By default, the shipped one.
    """
    _refuse_limit(hand, limit)
    refuse_other_pads(hand, fingertips)
    grips = []
    for pad, finger in enumerate(hand.fingers):
        with refusing_bad_model():
            predictor = SlipPredictor(fingertips.layout, model, fingertips.name)
        samples = fingertips.state.samples[:, pad]
        grips.append(FingerGrip(finger, predictor, samples, limit, follow_load))
    empty, start, seen, weight = 0.0, depths_of(hand), None, BorneWeight()
    while empty < _GONE:
        if fingertips.state is not seen:
            seen = fingertips.state
            for pad, grip in enumerate(grips):
                grip.step(seen.samples[:, pad])
        period = await tick()
        _notice_loss(hand, start)
        if any(grip.strained > OVERWHELMED for grip in grips):
            raise Failure("slipped", f"the part slips at the fingers' limit of {limit:g} N")
        motion = arm.state.pose.z, norm(arm.state.velocity)
        # One finger shares the weight with a wall, in no fixed ratio.
        if len(grips) > 1 and weight.has_left(fingertips.state.samples, *motion, period):
            raise Failure("slipped", "the part's weight has left the fingers, with the hand still")
        empty = 0.0 if any(grip.felt > TOUCH for grip in grips) else empty + period
    raise Failure("dropped", "no finger feels the part")


def _notice_loss(hand: Hand, start: Array) -> None:
    """This only ends the skill. No finger's force depends on it."""
    depths = depths_of(hand)
    if depths.max() > hand.model.upper[2] - _ARRIVED:
        raise Failure("dropped", f"{hand.fingers[depths.argmax()].name} has reached its end stop")
    if len(depths) > 1 and (closed := (depths - start).mean()) > _CLOSING_IN:
        raise Failure("dropped", f"the fingers have closed in by {closed * 1e3:.0f} mm")
