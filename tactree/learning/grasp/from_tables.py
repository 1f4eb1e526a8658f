"""Training a grasp model on users' tables."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core.errors import Place
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.table import key_of
from tactree.core.table_files import csv_files, read_table
from tactree.learning.grasp.methods import Examples, table_methods
from tactree.learning.grasp.tables import GROUP, LABEL, Sheet, channels_of, fingers_of
from tactree.learning.grasp.training import train
from tactree.learning.readings import Units

MAX_GRASPS, MAX_READINGS = 50_000, 5_000_000
"""To learn from. Validation then takes some minutes."""
_SILENT = 0.25
"""The share of the faintest grasp that held, below which a hand is taken to feel nothing."""


def learn(
    paths: Sequence[Path],
    out: Path,
    *,
    label: str = LABEL,
    group: str = GROUP,
    patterns: Sequence[str] = (),
    seed: int = 0,
    jobs: int = 1,
) -> dict[str, Any]:
    examples, channels, found = read_examples(paths, label, group, patterns)
    notes = {"source": "tables", "label": label, "grouped_by": group, **found}
    methods = table_methods(fingers_of(channels), seed, jobs)
    faintest = min(np.abs(examples.grasps[~examples.slipped]).max(axis=1), default=0)
    inputs = {"channels": channels, "silence": _SILENT * float(faintest)}
    return train(examples, methods, out, inputs, notes, Place(str(paths[0])))


def read_examples(
    paths: Sequence[Path], label: str = LABEL, group: str = GROUP, patterns: Sequence[str] = ()
) -> tuple[Examples, list[str], dict[str, Any]]:
    """Also the channels, and notes for the model. Raises the mistakes of all the files together."""
    if key_of(label) == key_of(group):
        raise mistake(Place("--group"), f"{quoted(group)} is the label; name the objects' column")
    sheets, objects, channels, problems = dict[str, Sheet](), list[str](), list[str](), Problems()
    units: Units = {}
    for path in csv_files(paths):
        with problems:
            table = read_table(path)
            table.flags(label)
            names, own = table.texts(group), channels_of(table, patterns, label, group)
            if odd := set(own) ^ set(channels := channels or own):
                cause = f"only one of this and the first file has the column {quoted(min(odd))}"
                raise mistake(table.place(), f"{cause}; name the shared ones with --channels")
            sheet = Sheet.of(table, label, channels, units)
            if (twin := sheets.setdefault(sheet.digest, sheet)) is not sheet:
                cause = f"this has the same readings as {twin.file}"
                raise mistake(Place(table.file), f"{cause}; leave one out")
            objects += map(key_of, names)
        if len(objects) > MAX_GRASPS or len(objects) * len(channels) > MAX_READINGS:
            cause = f"this makes over {MAX_GRASPS:,} grasps or {MAX_READINGS:,} readings"
            raise mistake(Place(str(path)), f"{cause}; give fewer files or channels")
    problems.raise_any()
    examples = Examples(
        np.concatenate([sheet.readings for sheet in sheets.values()]),
        np.concatenate([sheet.slipped for sheet in sheets.values()]),
        np.unique(objects, return_inverse=True)[1],
        np.repeat(range(len(sheets)), [len(sheet.slipped) for sheet in sheets.values()]),
    )
    return examples, channels, {"digests": list(sheets), "units": units}
