"""Refusing to vouch for a hold that something has upset."""

from typing import Annotated

import numpy as np

from tactree.core.errors import Failure
from tactree.core.quantities import Array, Force, Length, Positive, Range
from tactree.hal.arm import ArmView
from tactree.hal.hand import HandView
from tactree.hal.touch import Fingertips
from tactree.perception.borne_weight import is_lighter, load_of
from tactree.perception.disturbance import GRIPPER_PADS, PadLoad, Tightening
from tactree.skills.model import skill, tick

_WALL_SHARE = 0.4
"""Of what one finger has borne, that the wall behind the part may take over."""
_SUDDEN, _FAINT = 0.74, 0.65
"""A part that grows heavier falls from one finger too soon to be weighed. It leaves under this
share of the highest load, which counts only above so many N."""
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
    heaviest: Positive[Force] | None = None,
    tightening: Annotated[float, Range(min=1)] | None = None,
) -> None:
    """Fail as soon as a part in the air may have slid, although the fingers still have it.

    That is when something pushes it across the tool's axis, when a fifth of its weight leaves the
    pads, or when a hand's finger is shoved about. It never succeeds, so put it in a monitor's
    `watch`, from when the fingers have closed until before the part meets anything.

    Args:
        push: The most that may act across the tool's axis, besides weight and inertia.
        play: With a hand: how far a finger may stray sideways. Along the tool's axis it may go
            half as far again, and in depth twice as far.
        heaviest: The most weight that the pads are known to catch before the part slides.
        tightening: For a grip that follows the load: the factor by which the grip for each N of
            weight may rise. It rises when the part turns slippery, and slides meanwhile.
    """
    _refuse_loose_pads(hand, fingertips)
    load, start = PadLoad(_pads(hand), arm.state.velocity), _tips(hand)
    grip, most, alone = Tightening(), 0.0, fingertips.fingers == 1
    while True:
        period, state = await tick(), arm.state
        load.update(fingertips.state.samples, state.pose.rotation, state.velocity, period)
        if load.sideways > push:
            raise Failure("disturbed", f"something pushes the part with {load.sideways:.1f} N")
        most = max(most, load.weight if alone else load.heaviest)
        sudden = alone and most > _FAINT and load.weight < _SUDDEN * most
        if sudden or is_lighter(load.weight, (1 - alone * _WALL_SHARE) * load.heaviest):
            borne = f"{load.weight:.1f} N of the part's {most:.1f} N"
            raise Failure("slipped", f"the pads bear only {borne}, so it has fallen or landed")
        if heaviest and load.weight > heaviest:
            raise Failure("slipped", f"the pads bear {load.weight:.1f} N, over {heaviest:g} N")
        if tightening and grip.update(fingertips.state.samples, load, period) > tightening:
            rise = f"the grip has had to rise {tightening:g} times more than the weight"
            raise Failure("slipped", f"{rise}, so the part has turned slippery")
        if (way := _strayed(_tips(hand) - start, fingertips.fingers)) > play:
            raise Failure("disturbed", f"a finger has been moved by {way * 1e3:.1f} mm")


@skill(fails=["disturbed"])
async def keep_in_step(hand: HandView, *, play: Positive[Length] = 0.0007) -> None:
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
