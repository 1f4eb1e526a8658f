"""Predicting slip from touch. Numba is loaded only to predict, not to check a model."""

from __future__ import annotations

import math
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import InputError
from tactree.core.quantities import Array
from tactree.hal.touch import PadLayout
from tactree.perception.models import SHIPPED, Model, load_model
from tactree.perception.slip_sensor import Sensor

if TYPE_CHECKING:
    from tactree.perception.slip_features import Features

KIND = "slip"
RATE_TOLERANCE = 0.05
"""The share by which a sensor's rate may differ from the model's. Real clocks wander."""
POSITION_TOLERANCE = 1e-4
"""m."""


@dataclass(frozen=True)
class SlipModel:
    file: Model
    sensor: Sensor
    horizon: float
    """s. The model says whether the part slips now or within this time."""
    threshold: float
    """The risk from which it says yes."""

    @classmethod
    def load(cls, path: Path | None = None) -> SlipModel:
        """By default the shipped one, which knows the simulated pads. Raises `InputError`."""
        return load_model(path or SHIPPED / "slip.onnx", KIND).understood(cls._of)

    @classmethod
    def _of(cls, file: Model) -> SlipModel:
        file.require_outputs("risk")
        horizon, threshold = float(file.about["horizon"]), float(file.about["threshold"])
        return cls(file, Sensor.from_description(file.about), horizon, threshold)

    @cached_property
    def features(self) -> Features:
        """Compiled and tried, so that no tick has to wait for that. Raises `InputError`."""
        from tactree.perception.slip_features import Features

        about = self.file.about
        with suppress(Exception):  # ONNX Runtime's errors share no narrower base.
            features = Features(self.sensor, about["features"], about["tare"])
            self.risks(features.probe())
            if math.isclose(features.describe()["probe"], about["probe"], rel_tol=1e-4):
                return features
        cause = "this model was trained on features that this version of tactree does not compute"
        raise self.file.refusal(f"{cause}; train it anew")

    @property
    def units(self) -> dict[str, str]:
        """Of those channels for which they are known."""
        if self.sensor.positions is not None:
            return dict.fromkeys(self.sensor.channels, "N")
        return dict(self.file.training.get("units", {}))

    def risks(self, rows: NDArray[np.float32]) -> NDArray[np.float32]:
        """(rows, 1), from 0 to 1."""
        risks: NDArray[np.float32] = self.file.run("risk", features=rows)
        return risks

    def check_rate(self, rate: float, source: str) -> None:
        known = self.sensor.rate
        if abs(rate / known - 1) > RATE_TOLERANCE:
            raise self.refusal(f"a rate of {known:.4g} Hz", f"{source} has {rate:.4g} Hz")

    def check_pad(self, layout: PadLayout, source: str) -> None:
        """Raises `InputError` unless the model was trained on pads like these."""
        sensor, taxels = self.sensor, len(layout.positions)
        if len(sensor.channels) != 3 * taxels:
            found = f"{source} has {3 * taxels} ({taxels} taxels) on each pad"
            raise self.refusal(sensor.layout, found)
        if foreign := set(self.units.values()) - {"N"}:
            raise self.refusal(f"readings in {min(foreign)}", f"{source} gives N")
        if sensor.positions is not None:
            gaps = np.linalg.norm(sensor.positions - layout.positions, axis=1)
            if gaps.max() > POSITION_TOLERANCE:
                found = f"taxel {gaps.argmax() + 1} of {source} is {gaps.max() * 1e3:.1f} mm off it"
                raise self.refusal("another layout", found)
        self.check_rate(layout.rate, source)

    def refusal(self, known: str, found: str) -> InputError:
        cure = 'train a model for this sensor with "tactree learn slip"'
        cause = f"this model was trained on {known}, but {found}"
        return self.file.refusal(f"{cause}; {cure}")


class SlipPredictor:
    """Watches one pad. It keeps that pad's last samples, and shares them with nothing."""

    def __init__(self, layout: PadLayout, model: Path | None = None, name: str = "the pad") -> None:
        """Raises `InputError`, with the device's `name`, for a model of another sensor."""
        self.model = SlipModel.load(model)
        self.model.check_pad(layout, name)
        features = self.model.features
        self._history = np.empty((0, len(features.sensor.channels)))
        self._span, self._stride = features.span, features.stride
        self._zero, self._memory = np.zeros(0), features.blank_memory()
        self.risk = 0.0
        """From 0 to 1, as of the last sample. It ranks moments, and is no calibrated chance."""

    @property
    def alarm(self) -> bool:
        return self.risk >= self.model.threshold

    def update(self, samples: Array) -> float:
        """Take (samples, taxels, 3), all since the last call and the oldest first. Gives `risk`."""
        if not len(samples):
            return self.risk
        features, fresh = self.model.features, samples.reshape(len(samples), -1)
        if not len(self._history):
            self._zero = features.zero(fresh)
        history = np.concatenate((self._history, fresh))
        # A late tick brings several frames. As in training, the memory must pass through each.
        frames = max(len(fresh) // self._stride, 1)
        ends = np.arange(len(history) - 1 - (frames - 1) * self._stride, len(history), self._stride)
        rows = features.at(history, ends, self._zero, self._memory)
        self._history, self.risk = history[-self._span :], self.model.risks(rows[-1:]).item()
        return self.risk
