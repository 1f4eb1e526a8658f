"""A dynamic movement primitive: a spring towards a goal, and a forcing term that shapes the way.

With time in units of the motion's duration, the phase is s = exp(−α t), and each coordinate obeys

    ÿ = ω² (g − (g − y₀) s + f(s) − y) − 2 ω ẏ,    f(s) = s Σ ψᵢ(s) wᵢ / Σ ψᵢ(s).

The forcing term is not scaled by g − y₀, so a path may end where it began. The coordinates are the
position and the four parts of a continuous quaternion, so one phase drives both, and a turn may be
of any size. The spring is linear, so a roll-out is one convolution with its impulse response.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from tactree.core.quantities import Array

MOST_BASIS, MOST_SAMPLES = 200, 12_001
"""Functions, and instants: two minutes at 100 Hz."""
_DECAY = 3.0
"""α. A twentieth of the phase is left at the end."""
_SPRING = 25.0
"""ω, in radians per duration."""
_PINNED = 1e4
"""How many times a miss at the end counts in a fit."""


@dataclass(frozen=True, eq=False)
class Primitive:
    start: Array
    """x, y and z; and then w, x, y and z, if it has an orientation."""
    goal: Array
    weights: Array
    """(basis functions, coordinates)"""

    @classmethod
    def imitating(cls, path: Array, size: int) -> Self:
        """The one with `size` basis functions whose roll-out is nearest to a path, even in time.

        Fitting the roll-out, and not the acceleration, takes no derivative of a noisy recording.
        """
        start, goal = path[0], path[-1]
        phase, basis = _basis(len(path), size)
        responses = _response(np.column_stack((1 - phase, basis)))
        wanted = path - start - responses[:, :1] * (goal - start)
        responses[-1] *= _PINNED
        wanted[-1] *= _PINNED
        return cls(start, goal, np.linalg.lstsq(responses[:, 1:], wanted, rcond=1e-12)[0])

    def roll_out(self, samples: int) -> Array:
        """A row for each of so many instants, from rest at the start to the end."""
        phase, basis = _basis(samples, len(self.weights))
        pull = np.outer(1 - phase, self.goal - self.start) + basis @ self.weights
        path: Array = self.start + _response(pull)
        if path.shape[1] > 3:
            path[:, 3:] /= np.linalg.norm(path[:, 3:], axis=1, keepdims=True)
        return path


def _basis(samples: int, size: int) -> tuple[Array, Array]:
    """The phase, and what each weight adds to the forcing term. The bells are even in time."""
    times = np.linspace(0, 1, samples)
    squares = np.square(times[:, np.newaxis] * (size - 1) - np.arange(size))
    bells = np.exp(-np.minimum(squares / 2, 50))  # Underflow is slow.
    phase = np.exp(-_DECAY * times)
    return phase, bells * (phase / bells.sum(axis=1))[:, np.newaxis]


def _response(pull: Array) -> Array:
    """Where a critically damped spring takes a mass from rest at zero, for each column."""
    steps = np.arange(samples := len(pull))
    pole = np.exp(-_SPRING / (samples - 1))
    impulse = (1 - pole) ** 2 * steps * pole ** (steps - 1)
    size = 2 << (samples - 1).bit_length()
    spectrum = np.fft.rfft(pull, size, axis=0) * np.fft.rfft(impulse, size)[:, np.newaxis]
    return np.fft.irfft(spectrum, size, axis=0)[:samples]
