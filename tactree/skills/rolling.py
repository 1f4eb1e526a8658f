"""Telling from a hand's own sensors how far a round part has rolled between its fingers."""

import math
from dataclasses import dataclass

import numpy as np

from tactree.core.errors import Failure
from tactree.core.quantities import Angle, Force, Length, Positive
from tactree.hal.hand import Hand
from tactree.hal.touch import Fingertips
from tactree.perception.borne_weight import is_lighter, load_of
from tactree.skills.finger_grip import TOUCH, press_of
from tactree.skills.model import skill

_SUNK = 0.0006
"""m by which a part lies in a pad. Fitted on the simulated pads, as what best explains the roll."""
_EDGE = 0.8
"""rad from a pad's middle to its edge. Any further closing is a squeeze, and no roll."""


@dataclass(frozen=True)
class Hold:
    radius: Length
    """How far the fingertips are from the hand's axis, in the mean."""
    sideways: Length
    """Where the fingers are across their pads, in the mean."""
    weight: Force
    """What the pads bear along the fingers."""


def hold_of(hand: Hand, fingertips: Fingertips, reason: str) -> Hold:
    samples = fingertips.state.samples
    if not any(press_of(samples[:, pad]) > TOUCH for pad in range(fingertips.fingers)):
        raise Failure(reason, "no finger feels a part")
    sideways, _, depth = np.mean([finger.position for finger in hand.fingers], axis=0).tolist()
    opened = float(np.mean([math.hypot(mount.x, mount.y) for mount in hand.model.mounts]))
    return Hold(opened - depth, sideways, abs(load_of(samples)))


def _roll(before: Hold, after: Hold) -> float:
    """The part's middle goes round a domed pad on an arc, so the fingers close as they travel.

    An arc through the angle φ gains tan(φ/2) in depth for each unit sideways, and is φ / sin φ
    times as long as its way sideways. Without slip, that length is the roll times the radius.
    """
    sideways, closed = after.sideways - before.sideways, max(before.radius - after.radius, 0)
    arc = min(2 * math.atan2(closed, abs(sideways)), _EDGE)
    return sideways / float(np.sinc(arc / math.pi)) / (before.radius + _SUNK)


@skill(fails=["not_holding"])
async def feel_hold(hand: Hand, fingertips: Fingertips) -> Hold:
    """Note how the fingers hold a round part in the air, for `check_roll`. Nothing moves."""
    return hold_of(hand, fingertips, "not_holding")


@skill(fails=["dropped", "slipped", "off_goal"])
async def check_roll(
    hand: Hand, fingertips: Fingertips, *, since: Hold, by: Angle, within: Positive[Angle]
) -> Angle:
    """Check that a round part still hangs in the fingers and has rolled as wanted, and say how far.

    The roll follows from the fingers' travel and the part's radius. So a tilt goes unnoticed, and
    so does a slide that leaves the weight on the pads. Nothing moves.

    Args:
        since: From `feel_hold`, before the roll.
        by: About the hand's axis, positive as the fingers travel along their x.
        within: How far the roll may be off.
    """
    now = hold_of(hand, fingertips, "dropped")
    if is_lighter(now.weight, since.weight):
        borne = f"{now.weight:.1f} N of the part's {since.weight:.1f} N"
        raise Failure("slipped", f"the fingers bear only {borne}, so it has slid or landed")
    rolled = _roll(since, now)
    if abs(rolled - by) > within:
        got, wanted, most = map(math.degrees, (rolled, by, within))
        raise Failure("off_goal", f"the part has rolled by {got:.1f}°, not {wanted:g}° ± {most:g}°")
    return rolled
