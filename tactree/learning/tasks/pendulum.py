"""Pendulum swing-up with control noise, from the state or from pictures."""

from collections import deque
from math import cos, pi, radians, remainder, sin, tau
from typing import Any

import gymnasium
import numpy as np
from gymnasium.spaces import Box
from numpy.typing import NDArray

GRAVITY_TORQUE, INERTIA, FRICTION = 9.81, 1.0, 0.05
"""N·m, kg·m² and N·m·s: a kilogram at the end of a metre of rod."""
MAX_TORQUE, TORQUE_NOISE = 4.0, 0.8
"""N·m. The motor can hold the rod 24° from the vertical, so it has to swing to and fro."""
PERIOD, STEPS, _SUBSTEPS = 0.1, 80, 10
START = 0.3
"""rad and rad/s. An episode starts up to so far from hanging still."""
UPRIGHT, STAY = radians(15), 30
"""Success is to be this near the top at each of so many last steps."""
PIXELS, PIXEL_NOISE = 16, 5.0
"""The side of a picture, and the noise on its 255 grey levels."""
_PEAK, _PEAK_WIDTH = 3.0, 0.25
"""A reward at the top, which halves over so many radians. A square alone is too flat there."""


class Pendulum(gymnasium.Env[NDArray[Any], NDArray[np.float32]]):
    """It observes the sine and cosine of the angle from the top, and the speed."""

    def __init__(self) -> None:
        self.action_space = Box(-MAX_TORQUE, MAX_TORQUE, (1,))
        self.observation_space = Box(-np.inf, np.inf, (3,))
        self.angle, self.speed = pi, 0.0
        self._steps = self._steps_up = 0

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[NDArray[Any], dict[str, Any]]:
        super().reset(seed=seed)
        self.angle, self.speed = self.np_random.uniform(-START, START, 2) + (pi, 0)
        self._steps = self._steps_up = 0
        return self._observe(), {}

    def step(
        self, action: NDArray[np.float32]
    ) -> tuple[NDArray[Any], float, bool, bool, dict[str, Any]]:
        torque = min(max(float(action[0]), -MAX_TORQUE), MAX_TORQUE)
        noisy, tick = self.np_random.normal(torque, TORQUE_NOISE), PERIOD / _SUBSTEPS
        for _ in range(_SUBSTEPS):
            total = noisy + GRAVITY_TORQUE * sin(self.angle) - FRICTION * self.speed
            self.speed += tick * total / INERTIA
            self.angle = remainder(self.angle + tick * self.speed, tau)
        self._steps += 1
        self._steps_up = self._steps_up + 1 if abs(self.angle) < UPRIGHT else 0
        peak = _PEAK * 0.5 ** (abs(self.angle) / _PEAK_WIDTH)
        reward = peak - self.angle**2 - 0.05 * self.speed**2
        over = self._steps >= STEPS
        info = {"is_success": self._steps_up >= STAY} if over else {}
        return self._observe(), float(reward), False, over, info

    def _observe(self) -> NDArray[Any]:
        return np.array([sin(self.angle), cos(self.angle), self.speed], np.float32)


class PendulumPictures(Pendulum):
    """It observes nothing but the last two pictures, grey and noisy."""

    def __init__(self) -> None:
        super().__init__()
        self.observation_space = Box(0, 255, (2, PIXELS, PIXELS), np.uint8)
        self._pictures: deque[NDArray[np.uint8]] = deque(maxlen=2)
        across = np.linspace(-1.2, 1.2, PIXELS)
        self._x, self._y = np.meshgrid(across, -across)

    def _observe(self) -> NDArray[Any]:
        for _ in range(1 if self._steps else 2):
            self._pictures.append(self._picture())
        return np.array(self._pictures)

    def _picture(self) -> NDArray[np.uint8]:
        x, y = sin(self.angle), cos(self.angle)
        along = np.clip(self._x * x + self._y * y, 0, 1)
        off_rod = np.hypot(self._x - along * x, self._y - along * y)
        grey = self.np_random.normal(30 + 200 * np.exp(-((off_rod / 0.2) ** 2)), PIXEL_NOISE)
        return np.asarray(grey.clip(0, 255), np.uint8)
