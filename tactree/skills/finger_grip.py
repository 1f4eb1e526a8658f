"""One finger's share of a grip. It knows its own pad and its own joints, and nothing else.

Fingers that each pushed with a force of their own choosing would drive the part towards the
weakest. So a finger is a spring whose force halves with every few millimetres that it advances:

    press ∝ exp(−advance / GIVE)

Pushed back by the others, it pushes harder, until all balance. That is how they communicate
through the part, and it works alike under a light grip and a hard one.
"""

from math import exp

import numpy as np

from tactree.core.geometry import norm
from tactree.core.quantities import Array
from tactree.hal.device import TICK
from tactree.hal.hand import RESTING_STIFFNESS, Finger
from tactree.perception.friction import FrictionGauge
from tactree.perception.slip import SlipPredictor
from tactree.skills.grip_law import GripLaw

GIVE = 0.003
"""m"""
TOUCH = 0.15
"""N. Five times the noise of a simulated pad's sum over one tick."""
_CENTRING, _CENTRING_REACH = 0.1, 0.002
"""1/s and m. A finger that has wandered edges back, or many alarms would walk the part away."""
_MARGIN, _CEILING = 1.3, 1.45
"""Over the grip at an alarm, and at most over the grip that the proven friction needs."""
_FIRST_GAIN = 1.0
"""The grip for each N of shear, until an alarm tells more of the friction."""
_WARY = 0.55
"""The share of a model's threshold at which a finger acts. The ceiling makes a mistake cheap."""
_PLAUSIBLE = 0.8
"""The share of the proven friction that a pad must use, for its alarm to be believed."""
_INSISTING, _DOUBT = 5, 0.95
"""After so many alarms in a row, each one leaves this share of the proven friction."""
_PRESSING_ON = 1.05
"""A slip that lasts as long has outrun the margin, so each further tick adds this factor."""
_SPENT, _FIRM = 0.9, 2.5
"""A pad that uses this share of its proven friction may be creeping, which sets off no alarm.
Under a press of less than so many N, noise would fake that."""
_UNWINDING = 0.02
"""The share of its sideways force that a finger lets go of in each tick. Two fingers could
otherwise brace against each other, take that shear for a load, and so press ever harder."""
_STEADYING = 40.0
"""N/m across the press, for each N of it. A part twists out from between softer fingers."""
_TRIM_GAIN, _MOST_TRIM = 0.25, 2.0
"""The share of its error that the force makes up each tick, and the most in all, in N."""
_DRIVE_SHARE = 0.4
"""How much of a new force the pad is expected to feel one tick later."""


def press_of(samples: Array) -> float:
    """The mean force into one pad, from (samples, taxels, 3)."""
    return -float(samples[..., 2].sum()) / len(samples)


def shear_of(samples: Array) -> float:
    """The size of the mean force along one pad."""
    return norm(samples[..., :2].sum(axis=(0, 1))) / len(samples)


class Presser:
    """Makes a pad feel a force, whoever else pushes on its finger."""

    def __init__(self, finger: Finger, felt: float, most: float) -> None:
        self._finger, self._most = finger, most
        self._expected, self._trim = felt, 0.0

    def press(self, force: float, felt: float) -> None:
        finger, force = self._finger, min(force, self._most)
        # In the air nothing answers, and the trim would wind up.
        trim = self._trim + _TRIM_GAIN * (self._expected - felt) * (felt > TOUCH / 2)
        self._trim = min(max(trim, -_MOST_TRIM), _MOST_TRIM, self._most - force)
        self._expected += _DRIVE_SHARE * (force - self._expected)
        effort = finger.effort
        effort[0] *= 1 - _UNWINDING
        effort[2] = force + self._trim
        across = RESTING_STIFFNESS + _STEADYING * force
        stiffness = np.array((across, across, force / GIVE))
        finger.exert(effort, np.minimum(stiffness, finger.model.max_stiffness))


class FingerGrip:
    """A slip predictor and a grip law, for one finger that already touches the part.

    Each false alarm tightens the grip, and those of five fingers would add up to crush the part.
    So a finger remembers the most friction that its pad has proven, and doubts an alarm while it
    uses much less. An alarm that lasts prevails, since a part may turn slippery.
    """

    def __init__(
        self, finger: Finger, predictor: SlipPredictor, samples: Array, most: float, follow: bool
    ) -> None:
        """Start from the grip in `samples`. With `follow`, the grip also follows the load."""
        self.felt = press_of(samples)
        """N on its pad."""
        self.strained = 0.0
        """s for which it has slipped at its limit, less those for which it has not."""
        gain = None if shear_of(samples) > TOUCH else _FIRST_GAIN
        self._law = GripLaw(self.felt, most=most, margin=_MARGIN, feed_forward=follow, gain=gain)
        self._finger, self._presser = finger, Presser(finger, self.felt, most)
        self._predictor, self._alarms, self._slipped = predictor, 0, 0
        self._gauge, self._friction = FrictionGauge(), 0.0
        self._home = self._depth = float(finger.position[2])

    def step(self, samples: Array) -> None:
        """Take this pad's (samples, taxels, 3) since the last tick, and command the finger."""
        law, self.felt = self._law, press_of(samples)
        slipping = self._slipping(samples)
        advance, self._slipped = self._advance(), self._slipped + 1 if slipping else 0
        # A finger whose part is slipping follows it with no less force.
        law.scale(exp(-(min(advance, 0.0) if slipping else advance) / GIVE))
        if self._slipped > _INSISTING:
            law.scale(_PRESSING_ON)
        if law.gain is not None:
            law.gain = self._bounded(law.gain)
        force = law.update(samples[:, None], slipping, TICK)
        self.strained = max(self.strained + (TICK if slipping and force >= law.most else -TICK), 0)
        # At the law's floor or ceiling the finger is no spring, so this stops it being shoved back.
        force *= exp(max(self._home - self._depth, 0.0) / GIVE)
        self._presser.press(force, self.felt)

    def _bounded(self, gain: float) -> float:
        """Neither much more than the proven friction needs, nor so little that it is used up."""
        usable = _SPENT * self._friction
        if self.felt > _FIRM and self._gauge.borne > usable:
            gain = max(gain, 1 / usable)
        return min(gain, _CEILING / self._friction)

    def _advance(self) -> float:
        """m since the last step, with the pull towards home."""
        before, self._depth = self._depth, float(self._finger.position[2])
        astray = min(max(self._depth - self._home, -_CENTRING_REACH), _CENTRING_REACH)
        return self._depth - before + _CENTRING * TICK * astray

    def _slipping(self, samples: Array) -> bool:
        self._predictor.update(samples)
        self._alarms = self._alarms + 1 if self._predictor.alarm else 0
        kept = self._friction * (_DOUBT if self._alarms > _INSISTING else 1.0)
        self._friction = max(kept, self._gauge.update(samples[:, None], TICK))
        wary = self._predictor.risk >= _WARY * self._predictor.model.threshold
        return wary and shear_of(samples) >= _PLAUSIBLE * self._friction * self.felt
