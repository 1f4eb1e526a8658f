"""Training a slip model on users' logs, and scoring one on them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tactree.core.errors import Place
from tactree.core.fields import from_fields
from tactree.core.problems import mistake, quoted
from tactree.core.table import TIME_NAMES, Table
from tactree.learning.readings import Units
from tactree.learning.scoring import Scores
from tactree.learning.slip.examples import CLASSES, count_onsets, make_examples
from tactree.learning.slip.logs import Columns, Log, channels_of, common_sensor, read_log, read_logs
from tactree.perception.slip import SlipModel

if TYPE_CHECKING:
    from tactree.learning.slip.training import Recipe

_OF_SIMULATED_PADS = Columns("slip", ["taxel*_[xyz]"])
"""How logs are read for a model that was trained on none."""


def learn(paths: Sequence[Path], columns: Columns, recipe: Recipe, out: Path) -> dict[str, Any]:
    from tactree.learning.slip.training import train  # Scoring does without scikit-learn.

    units: Units = {}
    logs = read_logs(paths, columns, partial(read_log, units=units))
    notes = {
        "source": "logs",
        "columns": vars(columns),
        "units": units,
        "grouped_by": logs[0].grouped_by,
        "digests": [log.digest for log in logs],
    }
    recordings = [recording for log in logs for recording in log.recordings]
    return train(recordings, common_sensor(logs), recipe, out, notes)


def score(
    path: Path, data: Sequence[Path], *, label: str | None = None, rate: float | None = None
) -> dict[str, Any]:
    """`trained_on` lists the files that the model has seen, on which a score says little."""
    model = SlipModel.load(path)
    stored = model.file.training.get("columns")
    columns = from_fields(Columns, stored) if stored else _OF_SIMULATED_PADS
    logs = read_logs(
        data, replace(columns, label=label or columns.label), partial(_read, model, rate)
    )
    recordings = [recording for log in logs for recording in log.recordings]
    examples = make_examples(recordings, model.features, model.horizon)
    if not len(examples.labels):
        cause = "the recordings are shorter than the model's horizon; give longer ones"
        raise mistake(Place(logs[0].file), cause)
    alarms = model.risks(examples.rows)[:, 0] >= model.threshold
    return {
        **Scores.of(examples.labels, alarms, CLASSES).summary(),
        "horizon": model.horizon,
        "onsets": count_onsets(recordings),
        "trained_on": model.file.trained_on((log.file, log.digest) for log in logs),
    }


def _read(model: SlipModel, rate: float | None, table: Table, trained: Columns) -> Log:
    """Training's `rate` serves only a log without times, and its `group` only one that has it."""
    file, known, found = table.file, model.sensor.channels, set(channels_of(table, trained))
    if missing := [name for name in known if name not in found]:
        raise model.refusal(model.sensor.layout, f"{file} has no column {quoted(missing[0])}")
    if extra := found.difference(known):
        raise model.refusal(model.sensor.layout, f"{file} also has {quoted(min(extra))}")
    rate = rate or (None if table.find(*TIME_NAMES) else trained.rate)
    group = trained.group and table.find(trained.group)
    log = read_log(table, replace(trained, rate=rate, group=group), model.units)
    model.check_rate(log.sensor.rate, file)
    return log
