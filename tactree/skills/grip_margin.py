"""How hard fingers grip a round part, over the least that would hold it: its margin."""

from collections import deque
from dataclasses import dataclass
from math import exp
from typing import Annotated, NoReturn

import numpy as np

from tactree.core.errors import Failure
from tactree.core.quantities import Array, Force, Positive, Range
from tactree.hal.device import TICK
from tactree.hal.hand import Hand
from tactree.hal.touch import Fingertips
from tactree.perception.borne_weight import load_of
from tactree.perception.contact_friction import friction_of
from tactree.skills.finger_grip import GIVE, TOUCH, Presser, press_of
from tactree.skills.fingers import depths_of, refuse_other_pads
from tactree.skills.grip_law import LIGHTEST
from tactree.skills.model import skill, tick
from tactree.skills.rolling import hold_of

_LOOK, _LOOKS = 10, 4
"""Ticks over which the taxels are averaged for the friction, and how often that is done."""
_GLIDING, _WEIGHING = 0.06, 5
"""s in which the grip nears what is wanted, and ticks over which the load is averaged."""
_SURE = 0.73
"""The felt margin was at least this share of the true one, in 544 rolls on the simulated pads."""
_SLIDING = 1.15
"""A sliding part leaves a true margin of 1, which may be felt as so much."""
_RELAXED = 1.05
"""How much harder `hold_with_fingers` has usually gripped, earlier in a lift."""


@dataclass(frozen=True)
class FeltGrip:
    friction: float
    weight: Force
    first: Force
    """What all pads together pressed with, before the grip was set."""


class _Pads:
    """The mean of what the taxels have felt in the last few ticks."""

    def __init__(self, fingertips: Fingertips, ticks: int) -> None:
        self._fingertips, self._past = fingertips, deque[Array](maxlen=ticks)

    def feel(self) -> Array:
        self._past.append(self._fingertips.state.samples)
        return np.concatenate(self._past)


def _squeeze_of(samples: Array) -> float:
    """N on all pads together, towards the part's axis. Off a pad's middle that is partly its x."""
    across, _, into = samples.sum(axis=2).mean(axis=0).T
    return float(np.hypot(across, into).sum())


def _refuse_crush(friction: float, press: float, weight: float, most: float) -> None:
    if (margin := friction * press / max(weight, TOUCH) / _SURE) > most:
        grip = f"{press:.1f} N in all, which may be {margin:.1f} times what the part needs"
        raise Failure("crushed", f"the fingers have pressed with {grip}, over {most:g}")


@skill(fails=["not_holding"], checks=[refuse_other_pads])
async def set_grip(
    hand: Hand, fingertips: Fingertips, *, margin: Annotated[float, Range(min=1.3)] = 1.7
) -> FeltGrip:
    """Feel the friction of a ball or an upright cylinder that hangs in the fingers, and suit it.

    This takes 0.4 s, and the fingers then keep their press.

    Args:
        margin: The grip, over the least that holds.
    """
    refuse_other_pads(hand, fingertips)
    radius = hold_of(hand, fingertips, "not_holding").radius
    start, count, most = depths_of(hand), fingertips.fingers, hand.model.max_force
    first = press_of(fingertips.state.samples)
    grip, friction = first / count, 0.0
    pressers = [Presser(finger, grip, most) for finger in hand.fingers]
    looking, weighing = _Pads(fingertips, _LOOK), _Pads(fingertips, _WEIGHING)
    for ticks in range(1, _LOOK * _LOOKS + 1):
        seen, weight = looking.feel(), abs(load_of(weighing.feel()))
        if ticks % _LOOK == 0:  # More taxels slide as the grip eases, so the answer improves.
            friction = max(friction, friction_of(seen.mean(axis=0), fingertips.layout, radius))
        if friction:
            wanted = min(max(margin * weight / friction / count, LIGHTEST), most)
            grip += (wanted - grip) * TICK / _GLIDING
        advances = depths_of(hand) - start
        for pad, presser in enumerate(pressers):
            force = grip * exp((advances.mean() - advances[pad]) / GIVE)
            presser.press(force, press_of(fingertips.state.samples[:, pad]))
        await tick()
    if weight < TOUCH or not friction:
        raise Failure("not_holding", "no weight hangs in the fingers; lift the part first")
    return FeltGrip(friction, weight, first)


@skill(fails=["crushed", "slipped"])
async def limit_grip(fingertips: Fingertips, *, grip: FeltGrip, most: Positive[float]) -> NoReturn:
    """Fail as soon as the fingers may be gripping harder than allowed, or too lightly to hold.

    Nothing moves. This never succeeds, so put it in a monitor's `watch`.

    Args:
        grip: From `set_grip`.
        most: The grip, over the least that holds. The pads' error is allowed for, so one that is
            27% lighter may fail too.
    """
    weighing = _Pads(fingertips, _WEIGHING)
    while True:
        lately = weighing.feel()
        weight = max(abs(load_of(lately)), grip.weight)
        _refuse_crush(grip.friction, _squeeze_of(fingertips.state.samples), weight, most)
        if grip.friction * (press := _squeeze_of(lately)) < _SLIDING * weight:
            raise Failure("slipped", f"a grip of {press:.1f} N is too light for {weight:.1f} N")
        await tick()


@skill(fails=["crushed"])
async def check_first_grip(
    fingertips: Fingertips, *, grip: FeltGrip, most: Positive[float]
) -> None:
    """Check that the grip before `set_grip` was not too hard for what the part weighs now.

    Args:
        grip: From `set_grip`.
        most: As for `limit_grip`.
    """
    weight = max(abs(load_of(fingertips.state.samples)), grip.weight)
    _refuse_crush(grip.friction, _RELAXED * grip.first, weight, most)
