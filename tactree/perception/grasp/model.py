"""A learned judge of grasps. It runs without scikit-learn."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from tactree.core.quantities import Array
from tactree.hal.touch import Fingertips
from tactree.perception.grasp.views import ContactKernel, Grasps, View, from_description
from tactree.perception.models import SHIPPED, Model, load_model
from tactree.perception.slip import POSITION_TOLERANCE

KIND = "grasp"
THRESHOLD = 0.5
"""The risk from which a grasp is expected to fail."""
_BATCH = 1000
"""Grasps at a time, since a kernel makes a row as long as its examples for each."""


@dataclass(frozen=True)
class GraspModel:
    file: Model
    view: View
    channels: tuple[str, ...]
    """The columns of a table that it reads. A model of contacts has none."""
    taxels: Array
    """(taxels, 3), in m: the pads that a model of contacts knows."""
    grip: float
    """N. The grip that a model of contacts knows."""
    silence: float
    """A table's row with no reading larger than this is an empty hand, or a dead sensor."""

    @staticmethod
    def load(path: Path | None = None) -> GraspModel:
        """By default the shipped one, which knows the simulated pads. Raises `InputError`."""
        return load_model(path or SHIPPED / "grasp.onnx", KIND).understood(_read)

    def risks(self, grasps: Grasps) -> Array:
        """From 0 to 1. They rank grasps, and are no calibrated chances."""
        batches = (grasps[start : start + _BATCH] for start in range(0, len(grasps), _BATCH))
        rows = (self.view.rows(batch).astype(np.float32) for batch in batches)
        risks = np.concatenate([self.file.run("risk", features=each)[:, 0] for each in rows])
        if self.channels:  # No example is like these, so the classifier's answer would be chance.
            risks[np.abs(grasps).max(axis=1) <= self.silence] = 1
        return risks

    def check_pads(self, pads: Fingertips) -> None:
        """Raises `InputError` unless the model was trained on pads like these."""
        cure, taxels = 'make one with "tactree learn grasp --cell"', pads.layout.positions
        if not isinstance(self.view, ContactKernel):
            raise self.file.refusal(f"this model reads rows of a table, not {pads.name}; {cure}")
        alike = pads.fingers == 2 and taxels.shape == self.taxels.shape
        if not (alike and np.allclose(taxels, self.taxels, atol=POSITION_TOLERANCE)):
            cause = f"this model was trained on other pads than {pads.name}"
            raise self.file.refusal(f"{cause}; {cure}")


def _read(file: Model) -> GraspModel:
    about = file.about
    view, channels = from_description(about["view"]), tuple(map(str, about["channels"]))
    taxels, grip = np.array(about["taxels"]), float(about["grip"])
    model = GraspModel(file, view, channels, taxels, grip, float(about.get("silence", 0)))
    # This also does the work that the first grasp would otherwise wait for.
    model.risks([np.ones(len(channels) or (1, 6))])
    return model
