"""Training a slip model on trials in a simulated cell."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tactree.cells.loading import load_cell
from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.learning.provenance import first_trial, notes_on
from tactree.learning.slip.collecting import collect, layout_of
from tactree.learning.slip.training import Recipe, train
from tactree.perception.slip_sensor import Sensor


def learn(
    name: str,
    settings: Mapping[str, str],
    recipe: Recipe,
    out: Path,
    *,
    trials: int,
    seed: int,
    jobs: int | None,
    cluster: str | None = None,
) -> dict[str, Any]:
    cell = load_cell(name, settings)
    layout = layout_of(cell)
    if not (recordings := collect(cell, trials, first_trial(seed), jobs, cluster)):
        raise mistake(
            Place(name), "no trial got hold of a part; check the cell, or run more trials"
        )
    notes = notes_on(name, settings, seed, trials=trials)
    return train(recordings, Sensor.of_pad(layout.positions, layout.rate), recipe, out, notes)
