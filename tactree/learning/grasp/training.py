"""Choosing a method by how it does on objects that it has not seen, and saving its model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.learning.classifiers import save_classifier
from tactree.learning.grasp.methods import Examples, Method
from tactree.learning.grasp.tables import CLASSES
from tactree.learning.scoring import Scores
from tactree.learning.validation import Indices, deal_folds, held_out
from tactree.perception.grasp.model import KIND, THRESHOLD
from tactree.perception.grasp.views import describe

_FEWEST = 3
"""Grasps of each outcome."""
_TIE = 0.01
"""Balanced accuracies that differ by less are alike, and the method that is listed first wins."""


def train(
    examples: Examples,
    methods: Mapping[str, Method],
    out: Path,
    inputs: Mapping[str, Any],
    notes: Mapping[str, Any],
    source: Place,
) -> dict[str, Any]:
    """Returns the model's description, without its arrays.

    With several files, each is also left out in turn. Files are mostly of different days, and a
    method that cannot bear a sensor's drift between them is of little use tomorrow.
    """
    _refuse_few(examples, source)
    splits = {"objects": examples.objects}
    if examples.files.any():
        splits["files"] = examples.files
    scores = {
        name: {across: validate(method, examples, groups) for across, groups in splits.items()}
        for name, method in methods.items()
    }
    merits = {
        name: np.mean([each.balanced_accuracy for each in scores[name].values()]) for name in scores
    }
    best = next(name for name in merits if merits[name] > max(merits.values()) - _TIE)
    training = {
        **notes,
        "grasps": len(examples.slipped),
        "slipped": int(examples.slipped.sum()),
        "groups": len(np.unique(examples.objects)),
        "candidates": {
            name: {across: each.balanced_accuracy for across, each in scores[name].items()}
            for name in scores
        },
        "validation": scores[best]["objects"].summary(),
    }
    about = {"kind": KIND, "method": best, "channels": [], "taxels": [], "grip": 0.0, **inputs}
    about["training"], fitted = training, methods[best](examples)
    width = fitted.view.rows(examples.grasps[:1]).shape[1]
    save_classifier(out, fitted.classifier, width, {**about, "view": describe(fitted.view)})
    return about


def validate(method: Method, examples: Examples, groups: Indices) -> Scores:
    """Each grasp is judged by a model that has seen nothing of its group."""

    def answer(known: Indices, unseen: Indices) -> Array:
        if len(outcomes := np.unique(examples.slipped[known])) == 1:
            return np.full(len(unseen), float(outcomes[0]))
        return method(examples[known]).risks(examples.grasps[unseen])

    risks = held_out(deal_folds(groups, examples.slipped), answer)
    return Scores.of(examples.slipped, risks >= THRESHOLD, CLASSES)


def _refuse_few(examples: Examples, source: Place) -> None:
    for outcome, count in zip(CLASSES, np.bincount(examples.slipped, minlength=2), strict=True):
        if count < _FEWEST:
            cause = f"of {len(examples.slipped)} grasps, {count} {outcome}"
            raise mistake(source, f"{cause}; learning needs at least {_FEWEST} of each outcome")
    if len(np.unique(examples.objects)) < 2:
        cure = "give grasps of several, and name their column with --group"
        raise mistake(source, f"all grasps are of one object, so none can be left out; {cure}")
