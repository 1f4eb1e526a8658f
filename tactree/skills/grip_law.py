"""How hard to grip, from what a pad feels and whether it is about to slip.

The grip is the felt shear times a gain, which stands for the margin over the friction:

    on an alarm    gain = MARGIN × press / shear, since the pad is then near its limit
    otherwise      gain shrinks by RELAXING a second, until the next alarm

So the grip follows the load at once, as a person's does, and alarms only have to find the
friction. Without that feed-forward the gain is the grip itself, which is the law of Veiga et al.
"""

from math import exp, hypot, inf

import numpy as np

from tactree.core.quantities import Array
from tactree.perception.friction import FrictionGauge

MARGIN = 1.3
"""Over the grip at which an alarm comes."""
RELAXING = 0.04
"""1/s"""
LIGHTEST = 0.4
"""N. Under a lighter grip, the simulated taxels' noise hides whether they slide."""
_SMOOTHING = 0.03
"""s over which what the pad feels is averaged."""
_LETTING_OFF = 0.15
"""s over which the grip follows a load that falls. One that rises is followed at once."""
_GAINS = (0.5, 8.0)
"""Friction of 2.6 down to 0.16, with the margin. Outside that, the pad feels only noise."""
_FAINT = 0.05
"""N of shear."""
_DOUBTING = 0.4
"""1/s at which alarms wear down the friction that was proven, in case it has changed."""
_CALMING = 0.06
"""s in which the gain falls back, after an alarm, to what the proven friction needs."""
_NOISE, _LEAD, _MOST_LEAD = 0.06, 3.5, 0.25
"""A shear that is more than so many N above its average is taken to go on rising. It counts by
this factor, which makes up for the average's lag and the drive's, up to this share."""


class GripLaw:
    """For one finger, or for fingers that one drive moves together."""

    def __init__(
        self,
        force: float,
        *,
        most: float,
        least: float = LIGHTEST,
        margin: float = MARGIN,
        feed_forward: bool = True,
        gain: float | None = None,
    ) -> None:
        """`force` is the present grip. Unless a `gain` is given, that grip suits the first load."""
        self.force, self.least, self.most = force, min(least, most), most
        self._margin, self._feed_forward = margin, feed_forward
        self.gain, self._felt, self._load = gain, np.zeros(0), 0.0

    def update(self, samples: Array, alarm: bool, period: float) -> float:
        """The grip to ask for, given (samples, pads, taxels, 3) from the last `period`."""
        totals = samples.sum(axis=2).mean(axis=0)
        if not self._felt.size:
            self._felt = totals
        self._felt = self._felt + (totals - self._felt) * min(period / _SMOOTHING, 1.0)
        press, shear = press_and_shear(self._felt)
        relaxed = exp(-RELAXING * period)
        if self._feed_forward:
            falling = self._load + (shear - self._load) * period / _LETTING_OFF
            self._load = max(self._coming_load(totals, shear), falling)
            gain = self.force / shear if self.gain is None else self.gain * relaxed
            gain = self._checked(gain, samples, alarm, period)
            if alarm:
                gain = max(gain, self._margin * press / shear)
            self.gain = min(max(gain, _GAINS[0]), _GAINS[1])
            force = self.gain * self._load
        else:
            force = self.force * relaxed
        if alarm:
            force = max(force, self._margin * press)
        self.force = min(max(min(force, self._ceiling()), self.least), self.most)
        return self.force

    def scale(self, factor: float) -> None:
        """Change the grip by a factor, and its margin with it."""
        self.force *= factor
        if self.gain is not None:
            self.gain *= factor

    def _coming_load(self, totals: Array, shear: float) -> float:
        return shear

    def _checked(self, gain: float, samples: Array, alarm: bool, period: float) -> float:
        return gain

    def _ceiling(self) -> float:
        return inf


class PinchLaw(GripLaw):
    """For a gripper, whose two pads feel the whole load and nothing else.

    It anticipates a load that rises. And since an alarm that comes early leaves too high a gain,
    it keeps no more than its margin over the most friction that the pads have proven.
    """

    friction = 0.0
    _gauge: FrictionGauge | None = None

    @property
    def shear(self) -> float:
        """N on a pad, as of the last update."""
        return press_and_shear(self._felt)[1]

    @property
    def borne(self) -> float:
        """Shear over press, lately."""
        return self._gauge.borne if self._gauge else 0.0

    def tighten(self) -> None:
        """Take the proven friction to be all that there is, and keep the margin over it."""
        self.gain = max(self.gain or 0.0, self._margin / self.friction)

    def _coming_load(self, totals: Array, shear: float) -> float:
        rise = max(press_and_shear(totals)[1] - shear - _NOISE, 0.0)
        return shear + min(_LEAD * rise, _MOST_LEAD * shear)

    def _checked(self, gain: float, samples: Array, alarm: bool, period: float) -> float:
        self._gauge = self._gauge or FrictionGauge()
        doubted = self.friction * exp(-_DOUBTING * period * alarm)
        self.friction = max(doubted, self._gauge.update(samples, period))
        return gain - max(gain - self._margin / self.friction, 0.0) * period / _CALMING


def press_and_shear(totals: Array) -> tuple[float, float]:
    """On a pad, in the mean of all, from (pads, 3)."""
    pads = totals.tolist()
    press, shear = -sum(z for *_, z in pads), sum(hypot(x, y) for x, y, _ in pads)
    return press / len(pads), max(shear / len(pads), _FAINT)
