"""Training a slip model on trials in a simulated cell."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tactree.cells.loading import load_cell
from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.learning.slip.collecting import collect, layout_of
from tactree.learning.slip.training import Recipe, train
from tactree.perception.slip_sensor import Sensor

FIRST_SEED = 10**9
"""Far from the seeds of evaluations, whose objects are therefore never trained on."""
SPACING = 10_000
"""Between the first trials of two seeds: more than a training may have."""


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
    layout, first_seed = layout_of(cell), FIRST_SEED + seed * SPACING
    if not (recordings := collect(cell, trials, first_seed, jobs, cluster)):
        raise mistake(
            Place(name), "no trial got hold of a part; check the cell, or run more trials"
        )
    notes = {
        "source": "simulation",
        "cell": Path(name).name,
        "settings": dict(settings),
        "trials": trials,
        "first_seed": first_seed,
        "grouped_by": "object",
    }
    return train(recordings, Sensor.of_pad(layout.positions, layout.rate), recipe, out, notes)
