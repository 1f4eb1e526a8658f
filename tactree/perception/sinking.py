"""Telling from the wrist alone how much of a tool's way down its part has shared.

The tool sinks just the same whether a part goes into its hole, or is stuck and slides up between
plain pads. But pads slide only under the greatest load that they can bear, and they bear as much
sideways as along the part. So the load is noted for each bit of the way, and afterwards the part
is leaned on a wall. Way that was made under clearly less than the pads then bear was no slide.

That needs no coefficient of friction, and holds even if oil has come meanwhile.
"""

from collections import deque
from math import hypot

from tactree.hal.arm import ArmState
from tactree.perception.grip_load import RUBBING_RADIUS

_MARGIN, _DOUBT = 1.4, 1.0
"""A factor and N. A grip at rest bears more than one that slides, and the wrench has errors."""
_CHATTER = 4
"""Ticks. A sliding part sticks and jumps, so the way counts under the greatest load among these."""


def pad_load(state: ArmState) -> float:
    """N of shear on the pads, with their twist counted as the shear that is as hard to bear."""
    loads = state.wrench.vector.reshape(2, 3).dot(state.pose.rotation)
    return hypot(loads.item(0), loads.item(2), loads.item(4) / RUBBING_RADIUS)


class Sinking:
    """The way down from a height, and the loads under which it was made."""

    def __init__(self, height: float) -> None:
        self._lowest = height
        self._loads: deque[float] = deque(maxlen=_CHATTER)
        self._steps: list[tuple[float, float]] = []

    def note(self, height: float, load: float) -> None:
        """Call this once a tick."""
        self._loads.append(load)
        if height < self._lowest:
            self._steps.append((_MARGIN * max(self._loads) + _DOUBT, self._lowest - height))
            self._lowest = height

    def doubtful(self, borne: float) -> float:
        """How much of the way may have been a slide, between pads that bear this load."""
        return sum(way for proof, way in self._steps if proof > borne)

    def proof(self, spare: float) -> float:
        """The load that the pads must bear, for no more than `spare` to be doubtful."""
        for proof, way in sorted(self._steps, reverse=True):
            if (spare := spare - way) < 0:
                return proof
        return 0.0
