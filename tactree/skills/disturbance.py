"""Refusing to vouch for a hold that something has upset."""

import numpy as np

from tactree.core.errors import Failure
from tactree.core.quantities import Array, Force, Length, Positive
from tactree.hal.arm import ArmView
from tactree.hal.hand import HandView
from tactree.hal.touch import Fingertips
from tactree.perception.borne_weight import is_lighter, load_of
from tactree.perception.disturbance import GRIPPER_PADS, PadLoad
from tactree.skills.model import skill, tick

_WALL_SHARE = 0.4
"""Of what one finger has borne, that the wall behind the part may take over."""
_LEEWAY = (1.0, 1.5, 2.0)
"""Times the play, along a finger's axes. Fingers sag unequally, and trade depth to balance."""


def _refuse_loose_pads(hand: HandView | None, fingertips: Fingertips) -> None:
    if fingertips.fingers != len(_pads(hand)):
        counts = f"{fingertips.fingers} pads, and there are {len(_pads(hand))} fingers"
        raise Failure("unavailable", f"{fingertips.name} has {counts}")


def _pads(hand: HandView | None) -> Array:
    return GRIPPER_PADS if hand is None else np.array([each.rotation for each in hand.model.mounts])


@skill(fails=["disturbed", "slipped"], checks=[_refuse_loose_pads])
async def detect_disturbance(
    arm: ArmView,
    hand: HandView | None,
    fingertips: Fingertips,
    *,
    push: Positive[Force] = 1.2,
    play: Positive[Length] = 0.003,
) -> None:
    """Fail as soon as a part in the air may have slid, although the fingers still have it.

    That is when something pushes it across the tool's axis, when a fifth of its weight leaves the
    pads, or when a hand's finger is shoved about. It never succeeds, so put it in a monitor's
    `watch`, from when the fingers have closed until before the part meets anything.

    Args:
        push: The most that may act across the tool's axis, besides weight and inertia.
        play: With a hand: how far a finger may stray sideways. Along the tool's axis it may go
            half as far again, and in depth twice as far.
    """
    _refuse_loose_pads(hand, fingertips)
    load, start = PadLoad(_pads(hand), arm.state.velocity), _tips(hand)
    kept = 1.0 if fingertips.fingers > 1 else 1 - _WALL_SHARE
    while True:
        period, state = await tick(), arm.state
        load.update(fingertips.state.samples, state.pose.rotation, state.velocity, period)
        if load.sideways > push:
            raise Failure("disturbed", f"something pushes the part with {load.sideways:.1f} N")
        if is_lighter(load.weight, kept * load.heaviest):
            borne = f"{load.weight:.1f} N of the part's {load.heaviest:.1f} N"
            raise Failure("slipped", f"the pads bear only {borne}, so it has fallen or landed")
        if (way := _strayed(_tips(hand) - start, fingertips.fingers)) > play:
            raise Failure("disturbed", f"a finger has been moved by {way * 1e3:.1f} mm")


@skill(reason="not_holding")
def bears_weight(fingertips: Fingertips, *, least: Positive[Force] = 0.2) -> bool:
    """Whether something hangs on the pads of a tool that points down, and is not just touched.

    Args:
        least: The load along the fingers, on all pads together.
    """
    return abs(load_of(fingertips.state.samples)) >= least


def _tips(hand: HandView | None) -> Array:
    """A gripper's two fingers cannot stray."""
    return np.zeros(6) if hand is None else hand.state.tips


def _strayed(shifts: Array, fingers: int) -> float:
    """Several fingers sag together under a part's weight. One alone reaches after its wall."""
    sideways, along, depth = (shifts.reshape(-1, 3)[:fingers] / _LEEWAY).T.tolist()
    ways = [*sideways, *depth, max(along) - min(along)] if fingers > 1 else sideways + along
    return float(max(map(abs, ways)))
