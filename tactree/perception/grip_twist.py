"""Whether fingers that turn something are sliding round it, going by the torque alone.

A part that has met its stop inside a slipping grip feels like one that turns stiffly, except in
two ways: the torque rose in a step and then stayed level, or it is all that the grip can bear.
"""

from math import radians

import numpy as np

_PLAY = radians(10)
"""A step this early is backlash being taken up."""
_SPAN = radians(3)
"""The angle over which the torque is averaged, and within which a step is over."""
_STEP, _LEAST_STEP = 1.5, 0.05
"""A step multiplies the torque by at least this, and adds at least this many N·m."""
_LEVEL = 0.2
"""The share by which a level torque may wander."""
_FRICTION, _PAD = 0.6, 0.017
"""A little under rubber's coefficient, and m across a pad, by whose edges a flat part is turned."""


def bearable_torque(grip: float, width: float) -> float:
    """N·m that two fingers can be trusted with, about a line through a part between them."""
    return _FRICTION * grip * max(width, _PAD)


class Twist:
    """Takes the angle and the resisting torque of a turn, both positive, while it goes on."""

    def __init__(self) -> None:
        self._spans: dict[int, list[float]] = {}

    def update(self, angle: float, torque: float) -> None:
        self._spans.setdefault(int(angle / _SPAN), []).append(torque)

    def slipping_since(self, bearable: float) -> float | None:
        """The angle from which the fingers seem to have gone on alone."""
        spans = sorted(self._spans)
        levels = [float(np.median(self._spans[span])) for span in spans]
        if len(levels) < 3:
            return None
        now = levels[first := len(levels) - 2]  # In the last span the hand is slowing down.
        while first and abs(levels[first - 1] - now) < _LEVEL * now:
            first -= 1
        since, before = spans[first] * _SPAN, levels[max(first - 2, 0)]
        stepped = since > _PLAY and now > max(_STEP * before, before + _LEAST_STEP)
        return since if now > bearable or (stepped and first < len(levels) - 2) else None
