"""Users' tables of grasps: a row for each, with the taxels' readings and what came of the lift."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import suggest
from tactree.core.formats import digest
from tactree.core.problems import mistake, quoted
from tactree.core.quantities import Array
from tactree.core.table import TIME_NAMES, Table, key_of
from tactree.learning.readings import Units, read_readings

LABEL, GROUP = "slipped", "object"
CLASSES = ("held", "slipped")
_NOT_TAXELS = {LABEL, GROUP, "trial", "id", "index", "grasp", "unnamed:_0"}
_NUMBER = re.compile(r"[0-9]+(?=[^0-9]*$)")


@dataclass(frozen=True, eq=False)
class Sheet:
    file: str
    readings: Array
    slipped: NDArray[np.bool_]

    @classmethod
    def of(cls, table: Table, label: str, channels: Sequence[str], units: Units) -> "Sheet":
        slipped, readings = table.flags(label), read_readings(table, channels, units)
        return cls(table.file, readings, slipped)

    @property
    def digest(self) -> str:
        """Of the readings, so that a copy under another name is still known."""
        return digest(self.readings.tobytes())


def channels_of(table: Table, patterns: Sequence[str], label: str, group: str) -> list[str]:
    """In an order of their own. Without patterns, all with numbers that are not for bookkeeping."""
    names = set[str]() if patterns else set(map(key_of, table.others(TIME_NAMES))) - _NOT_TAXELS
    names = set(filter(table.has_numbers, names))
    for pattern in patterns:
        if not (found := table.matching(pattern)):
            cure = suggest(pattern, table.names)
            raise mistake(table.place(), f"no column matches {quoted(pattern)}; {cure}")
        names.update(map(key_of, found))
    if not (names := names - {key_of(label), key_of(group)}):
        raise mistake(table.place(), "there is no column of readings; add one for each taxel")
    return sorted(names)


def fingers_of(channels: Sequence[str]) -> NDArray[np.intp]:
    """Channels whose names differ only in their last number are one finger's."""
    return np.unique([_NUMBER.sub("", name) for name in channels], return_inverse=True)[1]


def outline(channels: Sequence[str]) -> list[str]:
    """Each finger in brief, so that a column which is no taxel stands out."""
    fingers = Counter(_NUMBER.sub("*", name) for name in channels)
    return [f"{finger} ({size})" if "*" in finger else finger for finger, size in fingers.items()]
