"""Naming a material from a touch. Running this needs only NumPy."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tactree.core.quantities import Array
from tactree.perception.material_features import Layout, Touch
from tactree.perception.models import SHIPPED, Model, load_model, save_arrays

KIND = "material"
_LENIENCE = 1.5
"""Where two rules may refuse a touch, one is eased, or their false alarms would add up."""
_CERTAIN = 50.0
"""Log odds beyond which nothing changes."""


class Answers(NamedTuple):
    """Each has an entry for each touch."""

    classes: NDArray[np.intp]
    confidence: Array
    """The chance that the class is right, given that it is one of the model's."""
    strangeness: Array
    """The distance from that class's centre. Above 1, the material counts as unknown."""


@dataclass(frozen=True, eq=False)
class Rule:
    """Features are projected, and there a plane divides each pair of classes."""

    low: Array
    high: Array
    """Features are kept within these, so that one wild value outvotes no others."""
    mean: Array
    projection: Array
    planes: Array
    """(pairs, dimensions + 1), in the order of `np.triu_indices`. Above zero, the first wins."""
    centres: Array
    radii: Array

    def project(self, rows: Array) -> Array:
        return np.asarray((np.clip(rows, self.low, self.high) - self.mean) @ self.projection)

    def margins(self, points: Array) -> Array:
        """(points, classes, classes): the log odds of one class against another."""
        count = len(self.centres)
        margins = np.zeros((len(points), count, count))
        margins[:, *np.triu_indices(count, 1)] = points @ self.planes[:, :-1].T + self.planes[:, -1]
        return margins - margins.transpose(0, 2, 1)

    def answer(self, rows: Array) -> Answers:
        points = self.project(rows)
        odds = np.concatenate([log_chances(self.margins(point[None])) for point in points])
        best = odds.argmax(axis=1)
        return Answers(best, np.exp(odds.max(axis=1)), self.strangeness(rows, best))

    def strangeness(self, rows: Array, classes: NDArray[np.intp]) -> Array:
        distances = np.linalg.norm(self.project(rows) - self.centres[classes], axis=1)
        return np.asarray(distances / self.radii[classes])


def log_chances(margins: Array) -> Array:
    """Of each class, from the odds of each pair: pᵢ ∝ 1 / Σⱼ (pⱼ / pᵢ)."""
    worst = margins.min(axis=2, keepdims=True)
    logs = worst[..., 0] - np.log(np.exp((worst - margins).clip(-_CERTAIN)).sum(axis=2))
    return np.asarray(logs - np.logaddexp.reduce(logs, axis=1, keepdims=True))


@dataclass(frozen=True, eq=False)
class Envelopes:
    """For each class, an ellipsoid of physical properties that holds nearly all its touches."""

    centres: Array
    reaches: Array

    def strangeness(self, rows: Array, classes: NDArray[np.intp]) -> Array:
        """The properties are the last features of a row."""
        offsets = rows[:, -self.centres.shape[1] :] - self.centres[classes]
        return np.asarray(np.linalg.norm(offsets / self.reaches[classes], axis=1))


_PARTS = {"rule": Rule, "with_offsets": Rule, "by_properties": Envelopes}


@dataclass(frozen=True, eq=False)
class MaterialModel:
    classes: list[str]
    layout: Layout
    families: list[str]
    """The features that it uses."""
    rule: Rule
    training: Mapping[str, Any]
    with_offsets: Rule | None = None
    """For raw counts: a rule that did better than `rule` by using their offsets too."""
    by_properties: Envelopes | None = None
    """For the arm's recordings: what to tell strangers by.

    `rule` heeds only what parts the known materials, and overlooks other differences.
    """

    def row(self, touch: Touch) -> Array:
        features = self.layout.features(touch)
        return np.concatenate([features[family] for family in self.families])

    def answer(self, rows: Array) -> Answers:
        answers = self._name(rows)
        if self.by_properties is None:
            return answers
        physical = self.by_properties.strangeness(rows, answers.classes)
        return answers._replace(strangeness=np.maximum(physical, answers.strangeness / _LENIENCE))

    def _name(self, rows: Array) -> Answers:
        """Offsets have a say only while they are as in training, and name a plausible class."""
        steady = self.rule.answer(rows)
        if self.with_offsets is None:
            return steady
        sharp = self.with_offsets.answer(rows)
        trusted = (sharp.strangeness <= 1) & (self.rule.strangeness(rows, sharp.classes) <= 1)
        return Answers(*(np.where(trusted, *pair) for pair in zip(sharp, steady, strict=True)))

    def save(self, path: Path) -> None:
        about = {"kind": KIND, "classes": self.classes, "families": self.families}
        rules = {name: rule for name in _PARTS if (rule := getattr(self, name))}
        arrays = {f"{name}/{k}": v for name, rule in rules.items() for k, v in vars(rule).items()}
        save_arrays(
            path, {**about, "layout": asdict(self.layout), "training": self.training}, arrays
        )


def load_material(path: Path | None) -> MaterialModel:
    """By default, the shipped one. Raises `InputError` for a file that is no whole model."""
    return load_model(path or SHIPPED / "materials.npz", KIND).understood(_read)


def _read(file: Model) -> MaterialModel:
    about, arrays = file.about, file.arrays
    rules = {
        name: part(*(arrays[f"{name}/{each.name}"] for each in fields(part)))
        for name, part in _PARTS.items()
        if f"{name}/centres" in arrays
    }
    classes, layout, families = about["classes"], Layout(**about["layout"]), about["families"]
    model = MaterialModel(classes, layout, families, training=file.training, **rules)
    model.answer(model.rule.mean[None])  # Arrays that do not fit must not wait for a touch.
    if len(classes) != len(model.rule.centres):
        raise ValueError("the classes do not fit the rule")
    return model
