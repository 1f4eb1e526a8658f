"""Tactile fingertips, as skills see them on every back end."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from tactree.core.errors import Abort
from tactree.core.geometry import frozen
from tactree.core.quantities import Array
from tactree.hal.device import Device


@dataclass(frozen=True, eq=False)
class PadLayout:
    """Where a pad's taxels are, and how often they are read.

    A pad's frame has its origin at the pad's tip, and z pointing out of it, at the part.
    """

    positions: Array
    """(taxels, 3), in m."""
    rate: float
    """Samples a second."""

    @property
    def curvature(self) -> float:
        """1/m, of the dome that the taxels lie on. A flat pad has none."""
        sags = -np.sum(self.positions[:, :2] ** 2, axis=1, keepdims=True) / 2
        return float(np.linalg.lstsq(sags, self.positions[:, 2])[0].item())


@dataclass(frozen=True, eq=False)
class TouchState:
    time: float
    samples: Array
    """(samples, fingers, taxels, 3): all since the last state, the oldest first.

    Each is the force in N that the part applies to a taxel, in its pad's axes. So a press is −z.
    """

    @property
    def forces(self) -> Array:
        """(fingers, taxels, 3): the latest sample."""
        latest: Array = self.samples[-1]
        return latest


class Fingertips(Device):
    """One pad on each of any number of fingers. All have the same layout.

    In a tick that brings no sample, `state` stays the same object.
    """

    state: TouchState

    def __init__(self, name: str, fingers: int, layout: PadLayout) -> None:
        super().__init__(name)
        self.fingers, self.layout = fingers, layout

    def deliver(self, time: float, samples: ArrayLike) -> None:
        """For drivers: make these the state. Samples of the wrong shape lose the device."""
        felt, shape = frozen(samples), (self.fingers, len(self.layout.positions), 3)
        if felt.shape[1:] != shape or not len(felt):
            cause = f"{self.name} sent samples of the shape {felt.shape}"
            raise Abort("device_lost", f"{cause}; its layout asks for one or more of {shape}")
        self.state = TouchState(time, felt)
