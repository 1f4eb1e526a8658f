"""How fast to go towards something rigid, so that the blow stays within the cell's force limit."""

import math
from collections import deque

from tactree.controllers.gains import FORCE_RATE, STIFFNESS
from tactree.core.quantities import Array, Direction
from tactree.hal.arm import ArmView
from tactree.hal.effective_mass import effective_mass

_BLOW = 62.0
"""N over 20 ms for each kg·m/s that a rigid surface stops, with the rebound and the spring."""
_LOOK = 0.003
"""m of travel, in which the arm's effective mass changes by a few percent at most."""
_SEEKING = 0.7
"""Of a harmless speed. A force axis drags the arm against its damper, and that pull strikes too."""
_BLOW_TICKS = 4
"""A force that has not lasted so long may be a blow, which is not to be added to."""


def harmless_speeds(arm: ArmView, joints: Array, along: Direction) -> Array:
    """At which the arm strikes a rigid surface within the cell's force limit, row by row."""
    return arm.limits.force / (_BLOW * effective_mass(arm.model, joints, along))


def harmless_speed(arm: ArmView, joints: Array, along: Direction) -> float:
    """The least of those, for one or several postures and directions."""
    return float(harmless_speeds(arm, joints, along).min())


def lead_for(speed: float) -> float:
    """The most newtons that may be missing, since a force axis advances in proportion to them."""
    return _SEEKING * speed * STIFFNESS[0] / FORCE_RATE


class Approach:
    """The speed, up to `top`, at which to go on along a line."""

    def __init__(self, arm: ArmView, along: Direction, top: float) -> None:
        self._arm, self._along, self._top, self._looked = arm, along, top, -math.inf

    def at(self, distance: float) -> float:
        if distance >= self._looked + _LOOK:
            harmless = harmless_speed(self._arm, self._arm.state.joints, self._along)
            self._speed, self._looked = min(harmless, self._top), distance
        return self._speed


class Ramp:
    """Brings a push up to its force, keeping only a `lead` ahead of what is borne."""

    def __init__(self) -> None:
        self._lately = deque[float](maxlen=_BLOW_TICKS)

    def push(self, force: float, felt: float, lead: float) -> float:
        """What to ask of the servo in this tick."""
        self._lately.append(felt)
        return min(min(self._lately) + lead, force)
