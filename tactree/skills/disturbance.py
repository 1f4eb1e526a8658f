"""Refusing to vouch for a hold that something has upset."""

from statistics import fmean
from typing import NoReturn

import numpy as np

from tactree.core.errors import Failure
from tactree.core.quantities import Array, Force, Length, Positive
from tactree.hal.arm import ArmView
from tactree.hal.hand import HandView
from tactree.hal.touch import Fingertips
from tactree.perception.disturbance import GRIPPER_PADS, Jostle, PadLoad
from tactree.perception.slide import Fall, Skid, noise_of
from tactree.skills.model import skill, tick

_WALL_SHARE = 0.15
"""Of what one finger bears, that the wall behind the part may take over at once."""
_LEEWAY = (1.0, 1.5, 2.0)
"""Times the play, along a finger's axes. Fingers sag unequally, and trade depth to balance."""


def refuse_loose_pads(hand: HandView | None, fingertips: Fingertips) -> None:
    if fingertips.fingers != len(pads_of(hand)):
        counts = f"{fingertips.fingers} pads, and there are {len(pads_of(hand))} fingers"
        raise Failure("unavailable", f"{fingertips.name} has {counts}")


def pads_of(hand: HandView | None) -> Array:
    return GRIPPER_PADS if hand is None else np.array([each.rotation for each in hand.model.mounts])


@skill(fails=["disturbed", "slipped"], checks=[refuse_loose_pads])
async def detect_disturbance(
    arm: ArmView,
    hand: HandView | None,
    fingertips: Fingertips,
    *,
    push: Positive[Force] = 1.2,
    jostle: Positive[Force] = 1.4,
    fall: Positive[Length] = 0.0015,
) -> NoReturn:
    """Fail as soon as something pushes the part or a finger, or the part falls in the fingers.

    It never succeeds, so put it in a monitor's `watch`, from the first touch until before the part
    meets anything.

    Args:
        push: The most that may act on the part across the tool's axis, besides weight and inertia.
        jostle: With a hand: the most that may push a finger across its pad.
        fall: How far the part may fall, as reckoned from the weight that the pads miss.
    """
    refuse_loose_pads(hand, fingertips)
    load, fingers = PadLoad(pads_of(hand), arm.state.velocity), Jostle()
    fallen = Fall(_WALL_SHARE if fingertips.fingers == 1 else 0.0)
    while True:
        period, state, samples = await tick(), arm.state, fingertips.state.samples
        load.update(samples, state.pose.rotation, state.velocity, period)
        if load.sideways > push:
            raise Failure("disturbed", f"something pushes the part with {load.sideways:.1f} N")
        if hand is not None and (force := fingers.update(samples, hand.efforts, period)) > jostle:
            raise Failure("disturbed", f"something pushes a finger with {force:.1f} N")
        fallen.update(load.instant, load.field.instant, noise_of(samples), period)
        if fallen.distance > fall:
            borne = f"{load.instant:.1f} N of the part's {fallen.weight:.1f} N"
            raise Failure("slipped", f"the pads bear only {borne}, so it has fallen or landed")


@skill(fails=["slipped"])
async def detect_slide(
    fingertips: Fingertips, *, most: Positive[Length] = 0.0015, growing: bool = True
) -> NoReturn:
    """Fail as soon as a part in the air has slid too far, even if the grip has caught it again.

    The distance is reckoned from the part's inertia, while a pad's friction is used up. This never
    succeeds, so put it in a monitor's `watch`, once the part hangs in the fingers.

    Args:
        most: The reckoned slide. The true one may be several times as long.
        growing: Whether the load may grow. If not, slower slides can be told.
    """
    skids = [Skid(growing) for _ in range(fingertips.fingers)]
    while True:
        period, samples = await tick(), fingertips.state.samples
        # Each pad moves only its share of the part's mass.
        slid = fmean(skid.update(samples[:, pad], period) for pad, skid in enumerate(skids))
        if slid > most:
            raise Failure("slipped", f"the part seems to have slid by {slid * 1e3:.1f} mm or more")


@skill(fails=["disturbed"])
async def keep_in_step(hand: HandView, *, play: Positive[Length] = 0.0007) -> NoReturn:
    """Fail as soon as fingers that should all move alike have not, as when one is jostled.

    Nothing moves. This never succeeds, so put it in a monitor's `watch`.

    Args:
        play: How far the fingers' ways may differ sideways. Along the tool's axis they may differ
            by half as much again, and in depth by twice as much.
    """
    start, fingers = hand.state.tips, len(hand.model.mounts)
    while True:
        await tick()
        ways = (hand.state.tips - start).reshape(-1, 3)[:fingers]
        if ((apart := np.ptp(ways, axis=0)) / _LEEWAY).max() > play:
            raise Failure("disturbed", f"a finger is {apart.max() * 1e3:.1f} mm out of step")
