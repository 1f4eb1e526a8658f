"""Users' logs of a tactile sensor, as recordings to learn from or to be scored on."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from pathlib import Path

import numpy as np

from tactree.core.errors import Place, suggest
from tactree.core.formats import digest
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.quantities import Array
from tactree.core.table import TIME_NAMES, Table, key_of
from tactree.core.table_files import csv_files, read_table
from tactree.learning.readings import SLOWEST, Units, read_readings
from tactree.learning.slip.examples import Recording
from tactree.perception.slip import RATE_TOLERANCE
from tactree.perception.slip_sensor import Sensor

GAP = 5
"""A pause of more than so many samples ends a recording. No feature or label reaches across it."""
RATES = (SLOWEST, 100_000)
"""Hz. Outside these, the time column is surely in another unit than it says."""
MAX_READINGS = 50_000_000
"""Rows times channels, over all the logs. Their features may then take a few GB."""


@dataclass(frozen=True)
class Columns:
    """How to read a log."""

    label: str
    channels: Sequence[str]
    """Names or patterns."""
    group: str | None = None
    """By default `object`, or else `trial`, or else each file is a group."""
    rate: float | None = None
    """Hz. If it is given, no time column is read."""


@dataclass(frozen=True)
class Log:
    file: str
    sensor: Sensor
    recordings: list[Recording]
    grouped_by: str

    @property
    def digest(self) -> str:
        """Of the readings, so that a copy under another name is still known."""
        readings = (each.samples.astype(np.float32).tobytes() for each in self.recordings)
        return digest(*readings)


def read_logs(
    paths: Sequence[Path], columns: Columns, read: Callable[[Table, Columns], Log] | None = None
) -> list[Log]:
    """Raises the mistakes of all the files together."""
    logs, readings, problems = [], 0, Problems()
    read = read or partial(read_log, units={})
    for path in csv_files(paths):
        with problems:
            logs.append(log := read(read_table(path), columns))
            readings += sum(recording.samples.size for recording in log.recordings)
        if readings > MAX_READINGS:
            cause = f"with this file the logs have over {MAX_READINGS:,} readings"
            raise mistake(Place(str(path)), f"{cause}; give fewer files or channels")
    problems.raise_any()
    return logs


def read_log(table: Table, columns: Columns, units: Units) -> Log:
    group, channels = columns.group or table.find("object", "trial"), channels_of(table, columns)
    if group and key_of(group) == key_of(columns.label):
        cure = "give --group a column of objects or trials, or leave it out"
        raise mistake(table.place(), f"{quoted(group)} is the label, so it cannot group; {cure}")
    for pattern in columns.channels:
        if not set(channels).intersection(map(key_of, table.matching(pattern))):
            cure = suggest(pattern, set(table.names) - set(table.matching(pattern)))
            raise mistake(table.place(), f"no sensor's column matches {quoted(pattern)}; {cure}")
    recordings, steps, rest = [], [], read_readings(table, channels, units)
    for trial in _trials(table, group):
        (samples, rest), slipping = np.split(rest, [len(trial)]), trial.flags(columns.label)
        name = key_of(trial.texts(group)[0]) if group else table.file
        between = np.ones(len(trial) - 1) if columns.rate else _steps(trial)
        usual = np.median(between[between > 0]) if between.any() else 0
        steps.append(between[between <= GAP * usual])
        edges = [0, *np.flatnonzero(between > GAP * usual) + 1, len(trial)]
        recordings += [Recording(samples[a:b], slipping[a:b], name) for a, b in pairwise(edges)]
    rate = columns.rate or _rate(table, np.concatenate(steps))
    return Log(table.file, Sensor(tuple(channels), rate), recordings, group or "file")


def channels_of(table: Table, columns: Columns) -> list[str]:
    """Ordered by the numbers in their names, so that a file's own order does not matter.

    No pattern takes in the label, the time or the group, which would give the answer away.
    """
    names = {key_of(name) for pattern in columns.channels for name in table.matching(pattern)}
    others = columns.label, columns.group, table.find(*TIME_NAMES), "object", "trial"
    names &= set(map(key_of, table.others(filter(None, others))))
    return sorted(names, key=lambda name: (list(map(float, re.findall("[0-9]+", name))), name))


def common_sensor(logs: Sequence[Log]) -> Sensor:
    """Raises `InputError` unless these are different recordings of one kind of sensor."""
    first, seen = logs[0], dict[str, str]()
    rate = float(np.median([log.sensor.rate for log in logs]))
    for log in logs:
        here, cure = Place(log.file), "train a model for each sensor"
        if odd := set(log.sensor.channels) ^ set(first.sensor.channels):
            cause = f"this has another layout than {first.file}: only one has {quoted(min(odd))}"
            raise mistake(here, f"{cause}; {cure}")
        if abs(log.sensor.rate / rate - 1) > RATE_TOLERANCE:
            cause = f"its rate is {log.sensor.rate:.4g} Hz, and the logs' median is {rate:.4g} Hz"
            raise mistake(here, f"{cause}; {cure}")
        if log.grouped_by != first.grouped_by:
            cause = f"this is grouped by {log.grouped_by}, and {first.file} by {first.grouped_by}"
            raise mistake(here, f"{cause}; give all the same column, and name it with --group")
        if (twin := seen.setdefault(log.digest, log.file)) != log.file:
            raise mistake(here, f"this has the same readings as {twin}; leave one out")
    return Sensor(first.sensor.channels, rate)


def _trials(table: Table, group: str | None) -> Iterator[Table]:
    for part in table.split(group) if group else [table]:
        yield from part.split("trial") if "trial" in part else [part]


def _steps(trial: Table) -> Array:
    if trial.find(*TIME_NAMES) is None:
        cause = 'there is no column "time"; add one, or give the rate, as in --rate 60Hz'
        raise mistake(trial.place(), cause)
    return np.diff(trial.times())


def _rate(table: Table, steps: Array) -> float:
    if not steps.any():
        cause = "time never advances within a trial; log more than one moment, or give --rate"
        raise mistake(table.place(), cause)
    rate = float(1 / steps.mean())
    if not RATES[0] <= rate <= RATES[1]:
        cure = 'give the unit in the header, as in "time [ms]", or give --rate'
        raise mistake(table.place(), f"the times make a rate of {rate:.3g} Hz; {cure}")
    return rate
