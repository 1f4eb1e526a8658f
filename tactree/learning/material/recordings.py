"""Reading a folder of recordings for each material, whatever the sensor."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

import numpy as np

from tactree.core.errors import Place
from tactree.core.formats import digest
from tactree.core.problems import mistake, quoted
from tactree.core.quantities import Array
from tactree.core.table import TIME_NAMES, Table, key_of
from tactree.core.table_files import csv_files, read_table, without_companions
from tactree.learning.readings import SLOWEST, Units, read_readings
from tactree.perception.material_features import SHORTEST, Layout, Touch
from tactree.perception.material_properties import CHANNELS

MAX_CLASSES, MAX_FILES, MAX_CHANNELS = 300, 20_000, 256
MOVEMENT_NAMES, TRIAL_NAMES = ("movement", "phase"), ("trial", "recording")
WHOLE = "touch"
"""The one movement of a recording that names none."""
_GLANCES = 24
"""So many files, spread over all classes, decide the layout."""
_FLOOR = 0.01
"""The share of a channel's usual step from sample to sample below which nothing counts."""
_LONGEST_FRAME = 1024


class Example(NamedTuple):
    material: str
    touch: Touch
    file: str
    digest: str
    """Of the signals, so that a copy is known under any name."""


def class_files(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """By class. A path is a folder of classes, one class's folder, or a file in such a one."""
    found: dict[str, list[Path]] = {}
    spellings: dict[str, str] = {}
    for path in without_companions(paths):
        if not os.path.exists(path):
            raise mistake(Place(str(path)), "there is no such folder; check the path")
        folders = [each for each in path.glob("[!._]*") if each.is_dir()]
        for file in csv_files(folders or [path]):
            name = normalize("NFC", Path(os.path.abspath(file)).parent.name)
            found.setdefault(spellings.setdefault(key_of(name), name), []).append(file)
        if len(found) > MAX_CLASSES or sum(map(len, found.values())) > MAX_FILES:
            cause = f"here are over {MAX_CLASSES} materials or {MAX_FILES:,} files"
            raise mistake(Place(str(path)), f"{cause}; use fewer")
    return {name: sorted(found[name], key=_natural) for name in sorted(found, key=_natural)}


def survey(files: Sequence[Path], patterns: Sequence[str]) -> tuple[Layout, list[str]]:
    """The layout that suits these files, and the columns that it leaves out."""
    picks = np.unique(np.linspace(0, len(files) - 1, _GLANCES).astype(int))
    tables = [_trials(read_table(files[index]))[0] for index in picks]
    first = tables[0]
    names = first.others((*TIME_NAMES, *MOVEMENT_NAMES))
    if len(channels := _channels(tables, names, patterns)) > MAX_CHANNELS:
        cause = f"there are over {MAX_CHANNELS} channels"
        raise mistake(first.place(), f"{cause}; choose some with --channels")
    ignored = [name for name in names if name not in channels]
    if set(map(key_of, channels)) == set(CHANNELS):  # The arm's own, in any order and case.
        channels = list(CHANNELS)
    column = first.find(*MOVEMENT_NAMES)
    movements = list(dict.fromkeys(first.texts(column))) if column else [WHOLE]
    touches = [_touch(table, channels, movements, {}) for table in tables]
    frames = {}
    for name in movements:
        usual = np.median([len(touch.movements[name]) for touch in touches])
        frames[name] = int(np.clip(usual // 2, SHORTEST, _LONGEST_FRAME))
    steps = [
        np.diff(each, axis=0).std(axis=0) for one in touches for each in one.movements.values()
    ]
    floors = _FLOOR * np.mean(steps, axis=0)
    rates = [touch.rate for touch in touches if touch.rate]
    rate = float(np.median(rates)) if rates else None
    layout = Layout(channels, frames, np.where(floors > 0, floors, 1).tolist(), rate)
    return layout, ignored


def examples(files: dict[str, list[Path]], layout: Layout, units: Units) -> Iterator[Example]:
    """One at a time, since hours of vibration do not fit in memory."""
    for material, paths in files.items():
        for path in paths:
            for table in _trials(read_table(path)):
                touch = _touch(table, layout.channels, list(layout.frames), units)
                if touch.rate and layout.rate and not 0.1 < touch.rate / layout.rate < 10:
                    rates = f"{touch.rate:.4g} Hz, and the others at {layout.rate:.4g} Hz"
                    raise mistake(table.place(), f"this is sampled at {rates}; check the unit")
                signals = (each.tobytes() for each in touch.movements.values())
                yield Example(material, touch, table.file, digest(*signals))


def _natural(name: object) -> list[str | int]:
    """So that touch2 comes before touch10."""
    parts = re.split(r"([0-9]+)", str(name))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _trials(table: Table) -> list[Table]:
    column = table.find(*TRIAL_NAMES)
    return table.split(column) if column else [table]


def _channels(tables: Sequence[Table], names: list[str], patterns: Sequence[str]) -> list[str]:
    first = tables[0]
    for pattern in patterns:
        if not first.matching(pattern):
            raise mistake(first.place(), f"no column fits {quoted(pattern)}; check --channels")
    chosen = list(dict.fromkeys(name for each in patterns for name in first.matching(each)))
    if not (channels := chosen or [name for name in names if _is_signal(tables, name)]):
        cause = "no column holds numbers that vary"
        raise mistake(first.place(), f"{cause}; give each channel a column, and each sample a row")
    return channels


def _is_signal(tables: Sequence[Table], name: str) -> bool:
    """Text is not; nor is a constant or a counter, which would give the class away."""
    for table in tables:
        if name in table and table.has_numbers(name):
            steps = np.diff(table.numbers(name))
            if steps.any() and (steps.min() < 0 or np.mean(steps > 0) < 0.9):
                return True
    return False


def _touch(table: Table, channels: list[str], movements: list[str], units: Units) -> Touch:
    signals = read_readings(table, channels, units)
    parts: dict[str, Array] = {WHOLE: signals}
    if movements != [WHOLE]:
        labels = table.texts(table.find(*MOVEMENT_NAMES) or MOVEMENT_NAMES[0])
        spelled = {key_of(label): label for label in set(labels)}
        parts = {name: signals[labels == spelled.get(key_of(name))] for name in movements}
    for name, part in parts.items():
        if len(part) < SHORTEST:
            cause = f"the movement {quoted(name)} has {len(part)} rows here, and needs {SHORTEST}"
            raise mistake(table.place(), f"{cause}; record it again, or remove the file")
    return Touch(parts, _rate(table))


def _rate(table: Table) -> float | None:
    """A pause between two movements does not count. Stamps may repeat, or come in bursts."""
    if not (name := table.find(*TIME_NAMES)) or not (steps := np.diff(table.times())).any():
        return None
    rate = float(1 / steps[steps <= 20 * np.median(steps[steps > 0])].mean())
    if rate < SLOWEST and not table.unit(name):
        cause = f"has no unit, and as seconds makes a rate of {rate:.3g} Hz"
        raise table.refusal(name, f'{cause}; write "{name} [ms]", or "{name} [s]" if that is so')
    return rate
