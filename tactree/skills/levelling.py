"""Feeling whether a domed pad stands square on a flat face."""

import math

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import norm
from tactree.core.quantities import Angle, Positive
from tactree.hal.touch import Fingertips
from tactree.skills.finger_grip import TOUCH
from tactree.skills.model import skill, tick

_TICKS = 5
_FAINT = 0.03
"""N. A taxel with less is only noise, which would draw the centre towards the pad's middle."""
_FELT = 0.65
"""The least share of a tilt that shows in the centre of pressure, on the simulated pads."""


@skill(fails=["no_contact", "askew"])
async def check_square(fingertips: Fingertips, *, within: Positive[Angle]) -> None:
    """Check that the first pad presses squarely on a flat face. Nothing moves, for 50 ms.

    A tilted face touches the dome off its middle.

    Args:
        within: The tilt. The pads' error is allowed for, so one that is a fifth less may fail too.
    """
    lately = []
    for _ in range(_TICKS):
        await tick()
        lately.append(-fingertips.state.samples[:, 0, :, 2].mean(axis=0))
    layout, presses = fingertips.layout, np.mean(lately, axis=0)
    presses *= presses > _FAINT
    if presses.sum() < TOUCH:
        raise Failure("no_contact", "the pad feels nothing")
    centre = np.average(layout.positions[:, :2], axis=0, weights=presses)
    if (tilt := layout.curvature * norm(centre) / _FELT) > within:
        raise Failure("askew", f"the face may be tilted by {math.degrees(tilt):.1f}°")
