"""Telling a button's click from everything else that makes a pressing force fall.

Springs and dampers push back the harder, the deeper and the faster they are pressed. So a *drop*
is a force below one that was borne earlier, at less depth and at no more speed. That rules out
the rebound from an impact and from bottoming out. What was borne is a running median, which no
spike raises, while a single sample can show the drop.

Stick-slip makes drops too, but one after another and each from much the same force. A *click* is
a drop that stands out from any before it, and after which the force climbs well past its peak.
"""

from bisect import bisect_left
from dataclasses import dataclass
from statistics import median

import numpy as np

_BORNE = 0.014
"""s over which the median is taken. An impact's spike fills less than half of it."""
_MEMORY = 1.0
"""s. A force that takes longer to fall is relaxing, not snapping."""
_DEEPER = 1e-5
"""m. More than a rigid surface gives."""
_AS_FAST = 1e-4
"""m/s by which two speeds may differ and count as the same."""
_LEAST_FALL, _SIGMAS = 0.3, 6.0
"""N, and multiples of the sensor's noise. A fall must pass both."""
_LIGHTEST = 1.0
"""N. Below this, the hand's own inertia makes drops."""
_STANDS_OUT = 2.0
"""A click falls this many times as far as any drop before it."""
_FIRM = 1.25
"""The multiple of a drop's peak that shows that it does not come again."""


@dataclass
class Drop:
    peak: float
    """N, borne before it."""
    low: float
    """N, at its lowest."""
    depth: float
    """m, where it was first seen."""
    time: float
    """s, at its lowest."""

    @property
    def fall(self) -> float:
        return self.peak - self.low


class ClickDetector:
    """Takes every sample of one press, in order."""

    def __init__(self, share: float, noise: float) -> None:
        """A click loses at least `share` of the force. `noise` is one sample's deviation, in N."""
        self.drops: list[Drop] = []
        self.borne = 0.0
        """N. The force of a moment ago, without its spikes."""
        self._share, self._least = share, max(_LEAST_FALL, _SIGMAS * noise)
        self._falling = False
        self._recent: list[tuple[float, float, float, float]] = []
        self._past = np.empty((0, 4))
        """Rows of time, depth, speed and the force borne, since the last drop ended."""

    def update(self, time: float, depth: float, speed: float, force: float) -> None:
        """Depth, speed and force are along the press, and positive into the button."""
        self._remember(time, depth, speed, force)
        times, depths, speeds, borne = self._past.T
        peak = borne[(depths <= depth - _DEEPER) & (speeds <= speed + _AS_FAST)].max(initial=0.0)
        # Drops of half the size are noted too, so that the largest of a series is seen as such.
        if peak > _LIGHTEST and peak - force > max(self._least, self._share / 2 * peak):
            if not self._falling:
                self.drops.append(Drop(float(peak), force, depth, time))
                self._falling = True
            elif peak - force > (drop := self.drops[-1]).fall:
                drop.peak, drop.low, drop.time = float(peak), force, time
        if self._falling:
            drop = self.drops[-1]
            if times[-1] > drop.time and self.borne - drop.low > max(self._least, drop.fall / 2):
                self._falling, self._past = False, self._past[-1:]

    @property
    def candidate(self) -> Drop | None:
        """The last drop, if it is a click unless more like it follow."""
        if not self.drops:
            return None
        *earlier, last = self.drops
        alone = all(last.fall >= _STANDS_OUT * drop.fall for drop in earlier)
        return last if alone and last.fall >= self._share * last.peak else None

    @property
    def click(self) -> Drop | None:
        drop = self.candidate
        firm = drop and not self._falling and self.borne >= _FIRM * drop.peak + self._least
        return drop if firm else None

    def _remember(self, time: float, depth: float, speed: float, force: float) -> None:
        self._recent = [each for each in self._recent if each[0] > time - _BORNE + 1e-6]
        self._recent.append((time, depth, speed, force))
        self.borne = median(each[3] for each in self._recent)
        middle = self._recent[len(self._recent) // 2]
        first = bisect_left(self._past[:, 0], time - _MEMORY)
        self._past = np.vstack((self._past[first:], (*middle[:3], self.borne)))
