"""Scoring a material model on a folder of recordings for each material."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core.errors import Place, suggest
from tactree.core.problems import mistake, quoted
from tactree.core.table import key_of
from tactree.learning.material.recordings import class_files, examples
from tactree.learning.scoring import Scores
from tactree.perception.material_model import load_material
from tactree.perception.models import open_model


def score(
    model: Path, data: Sequence[Path], *, label: str | None = None, rate: float | None = None
) -> dict[str, Any]:
    """Each recording gets its likeliest name. Those that the skill would refuse are also counted.

    A folder whose name the model does not know holds strangers, which ought to be refused.
    """
    if label or rate:
        cause = "a material's name is its folder's, and the rate is in the files"
        raise mistake(Place(str(model)), f"{cause}; leave out --label and --rate")
    known, files = load_material(model), class_files(data)
    numbers = {key_of(name): number for number, name in enumerate(known.classes)}
    if not numbers.keys() & map(key_of, files):
        name = next(iter(files))
        cause = f"no folder here is named for a material of the model, as {quoted(name)} is not"
        raise mistake(Place(str(data[0])), f"{cause}; {suggest(name, known.classes)}")
    rows, truths, digests = [], [], []
    units = dict(known.training.get("units", {}))
    for material, touch, file, digest in examples(files, known.layout, units):
        rows.append(known.row(touch))
        truths.append(numbers.get(key_of(material), -1))
        digests.append((file, digest))
    truth, answers = np.array(truths), known.answer(np.array(rows))
    familiar, refused = truth >= 0, answers.strangeness > 1
    names = tuple(known.classes)
    return {
        **Scores.of(truth[familiar], answers.classes[familiar], names, averaged=True).summary(),
        "mean_confidence": float(answers.confidence[familiar].mean()),
        "refused": float(refused[familiar].mean()),
        "strangers": [name for name in files if key_of(name) not in numbers],
        "strangers_refused": None if familiar.all() else float(refused[~familiar].mean()),
        "trained_on": open_model(model).trained_on(digests),
    }
