"""How much friction there must be between pads and a part, judging by the shear that they bear.

No set of taxels can bear more shear than friction allows, so its ratio of shear to press is a
lower bound on the friction. It is the friction itself once that set slides. The sets here are every
second taxel and the rest. On the simulated pads the first are stiff, and slide early.
"""

from math import hypot

import numpy as np

from tactree.core.quantities import Array

_SMOOTHING = 0.08
"""s"""
_DOUBT = 0.01
"""N a pad: the shear that noise alone may seem to put on half of its taxels."""
_SLIGHTEST = 1e-3


class FrictionGauge:
    def __init__(self) -> None:
        self._time, self._forces = 0.0, np.zeros(1)
        self.borne = 0.0
        """Shear over press on all taxels together. Pads slide when this reaches the friction."""

    def update(self, samples: Array, period: float) -> float:
        """The bound as of now, given (samples, pads, taxels, 3) from the last `period`."""
        self._time += period
        change = samples.mean(axis=0) - self._forces
        self._forces = forces = self._forces + change * period / min(self._time, _SMOOTHING)
        if self._time < _SMOOTHING:
            return _SLIGHTEST
        self.borne = _ratio(forces)
        return max(_ratio(forces[:, 0::2]), _ratio(forces[:, 1::2]), _SLIGHTEST)


def _ratio(forces: Array) -> float:
    pads = forces.sum(axis=1).tolist()
    shear, press = sum(hypot(x, y) - _DOUBT for x, y, _ in pads), -sum(z for *_, z in pads)
    return float(shear / max(press, _DOUBT))
