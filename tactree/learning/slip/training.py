"""Training a slip model, and measuring it on objects or trials that it has not seen."""

from collections.abc import Mapping, Sequence
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import Place
from tactree.core.files import claim
from tactree.core.problems import mistake
from tactree.learning.classifiers import Classifier, Forest, LinearSvm, save_classifier
from tactree.learning.scoring import Scores
from tactree.learning.slip.examples import CLASSES, Examples, Recording, count_onsets, make_examples
from tactree.learning.validation import Indices, deal_folds, held_out
from tactree.perception.slip import KIND
from tactree.perception.slip_features import Features, Kind
from tactree.perception.slip_sensor import Sensor

_HERE = Place("tactree learn slip")


@dataclass(frozen=True)
class Recipe:
    horizon: float = 0.02
    """s."""
    features: Kind = "window"
    classifier: Forest | LinearSvm = field(default_factory=Forest)
    tare: bool = False
    threshold: float = 0.5

    def examples(self, recordings: Sequence[Recording], sensor: Sensor) -> Examples:
        return make_examples(recordings, Features(sensor, self.features, self.tare), self.horizon)

    def describe(self, sensor: Sensor) -> dict[str, Any]:
        """For a model's file."""
        return {
            "kind": KIND,
            **Features(sensor, self.features, self.tare).describe(),
            "horizon": self.horizon,
            "threshold": self.threshold,
            "classifier": self.classifier.NAME,
        }


def held_out_risks(examples: Examples, classifier: Classifier) -> NDArray[Any]:
    """Each row's risk, by a classifier that saw nothing of that row's group."""
    rows, labels = examples.rows, examples.labels

    def answer(known: Indices, unseen: Indices) -> NDArray[Any]:
        if labels[known].all() or not labels[known].any():
            return np.full(len(unseen), float(labels[known][0]))
        pupil = copy(classifier)
        pupil.fit(rows[known], labels[known])
        return pupil.risks(rows[unseen])

    return held_out(deal_folds(examples.groups, labels), answer)


def validate(examples: Examples, recipe: Recipe) -> Scores:
    risks = held_out_risks(examples, recipe.classifier)
    return Scores.of(examples.labels, risks >= recipe.threshold, CLASSES)


def train(
    recordings: Sequence[Recording],
    sensor: Sensor,
    recipe: Recipe,
    out: Path,
    notes: Mapping[str, Any] | None = None,
    *,
    validated: bool = True,
) -> dict[str, Any]:
    """Write a model to the new file `out`, and give its description. `notes` go into that."""
    claim(out)
    examples = recipe.examples(recordings, sensor)
    groups = len(np.unique(examples.groups))
    _require_both_classes(examples)
    if validated and groups < 2:
        cause = "a model is tested on objects or trials that it has not seen, and this is only one"
        cure = "give logs of another, or name a column of trials with --group"
        raise mistake(_HERE, f"{cause}; {cure}")
    classifier = copy(recipe.classifier)
    training = {**(notes or {}), "frames": len(examples.labels), "groups": groups}
    training["onsets"] = count_onsets(recordings)
    if validated:
        training["validation"] = validate(examples, recipe).summary()
    classifier.fit(examples.rows, examples.labels)
    about = {**recipe.describe(sensor), "training": training}
    save_classifier(out, classifier, examples.rows.shape[1], about)
    return about


def _require_both_classes(examples: Examples) -> None:
    if not examples.labels.any():
        raise mistake(_HERE, "nothing slips in these recordings; add some in which the part does")
    if examples.labels.all():
        cure = "add recordings of a secure hold, or shorten the horizon"
        raise mistake(_HERE, f"every frame is a slip or about to be one; {cure}")
