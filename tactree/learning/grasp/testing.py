"""Scoring a grasp model on users' tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core.errors import Place
from tactree.core.problems import Problems, mistake
from tactree.core.table_files import csv_files, read_table
from tactree.learning.grasp.tables import CLASSES, LABEL, Sheet
from tactree.learning.scoring import Scores
from tactree.perception.grasp.model import THRESHOLD, GraspModel


def score(
    path: Path, data: Sequence[Path], *, label: str | None = None, rate: float | None = None
) -> dict[str, Any]:
    """Each grasp is judged alone. `trained_on` lists the files that the model has seen."""
    model, sheets, problems = GraspModel.load(path), [], Problems()
    if rate is not None:
        raise mistake(Place("--rate"), "a table of grasps has no rate; leave this out")
    if not model.channels:
        cure = 'try it with "tactree eval blind_grasp --set model=MODEL"'
        cause = "this model judges contacts, which a table does not hold"
        raise model.file.refusal(f"{cause}; {cure}")
    label = label or model.file.training.get("label", LABEL)
    units = dict(model.file.training.get("units", {}))
    for file in csv_files(data):
        with problems:
            sheets.append(Sheet.of(read_table(file), label, model.channels, units))
    problems.raise_any()
    risks = model.risks(np.concatenate([sheet.readings for sheet in sheets]))
    slipped = np.concatenate([sheet.slipped for sheet in sheets])
    return {
        **Scores.of(slipped, risks >= THRESHOLD, CLASSES).summary(),
        "method": model.file.about.get("method"),
        "trained_on": model.file.trained_on((each.file, each.digest) for each in sheets),
    }
