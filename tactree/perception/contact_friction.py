"""The friction between domed pads and a part, from the taxels that slide.

Under any real load some taxels slide while the rest hold, and there shear over press is the
friction itself. But both must be taken about the contact's own normal, which leans by up to 20°
from the pad's. `friction.FrictionGauge` needs no shape, and gives only a lower bound.
"""

import numpy as np

from tactree.core.quantities import Array
from tactree.hal.touch import PadLayout

_SLIDING = 0.12
"""The share of the press that is taken to lie on sliding taxels. Less is too noisy."""
_FAINT = 0.025
"""N. The direction of a lesser force on a taxel is noise, even in the mean of 0.1 s."""
_TIP = 0.004
"""m. The radius of a taxel's tip."""
_SHAPES = (1, 1), (1, 0), (0, 0)
"""Whether the part is curved along a pad's x and y: a ball, a cylinder and a box."""
_LOOK = 20
"""Ticks over which the taxels are averaged."""


class FrictionLooks:
    """`friction_of` a grip that goes on, ten times a second."""

    def __init__(self, layout: PadLayout) -> None:
        self._layout, self._seen = layout, list[Array]()

    def update(self, samples: Array, radius: float) -> float:
        """Given a tick's (samples, pads, taxels, 3). Zero between the looks."""
        self._seen.append(samples)
        if len(self._seen) < _LOOK:
            return 0.0
        seen, self._seen = np.concatenate(self._seen), []
        return friction_of(seen.mean(axis=0), self._layout, radius)


def friction_of(forces: Array, layout: PadLayout, radius: float) -> float:
    """From steady (pads, taxels, 3) on a ball, a box or a cylinder along y. Zero if none is felt.

    A wrong shape tilts some normals away from their forces, so the least answer is the true one.
    """
    places, presses = layout.positions[:, :2], np.maximum(-forces[..., 2], 1e-9)
    middles = (presses @ places / presses.sum(axis=1, keepdims=True))[:, None]
    dome = layout.curvature
    return min(
        _steepest(forces, dome * middles - (places - middles) * curved / (radius + _TIP))
        for curved in _SHAPES
    )


def _steepest(forces: Array, slopes: Array) -> float:
    """Shear over press, on the taxels where it is greatest. `slopes` are the normals' x and y."""
    normals = np.dstack((slopes, np.ones(slopes.shape[:2])))
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    presses = -np.sum(forces * normals, axis=2)
    shears = np.linalg.norm(forces + presses[..., None] * normals, axis=2)
    if not (felt := presses > _FAINT).any():
        return 0.0
    order = np.argsort(-shears[felt] / presses[felt])
    press, shear = (np.cumsum([0, *each[felt][order]]) for each in (presses, shears))
    sliding = _SLIDING * press[-1]
    return float(np.interp(sliding, press, shear) / sliding)
