"""Watching the force across an axis, where far more is allowed along it."""

from typing import NoReturn

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import norm
from tactree.core.quantities import Direction, Force, Positive
from tactree.hal.arm import ArmView
from tactree.skills.contact import unit
from tactree.skills.model import skill, tick


@skill(fails=["overloaded"])
async def detect_side_load(arm: ArmView, *, axis: Direction, limit: Positive[Force]) -> NoReturn:
    """Fail as soon as the tool is pushed across an axis, as that of a lock or a socket.

    It never succeeds, so put it in a monitor's `watch`, outside any `retry`. The wrist does not
    feel a push on the hand that a firm grip passes straight on to a fixed part.

    Args:
        axis: The force along this does not count.
        limit: The most across it, as a mean over 20 ms.
    """
    along = unit(axis)
    across, before = np.eye(3) - np.outer(along, along), arm.state.wrench.force
    while True:
        force = arm.state.wrench.force
        if (load := norm(across.dot(force + before)) / 2) > limit:
            raise Failure("overloaded", f"the tool bore {load:.1f} N sideways, over {limit:g} N")
        before = force
        await tick()
