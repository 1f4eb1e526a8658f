"""A sensor's channels in users' tables, which must all be in the units that a model learns."""

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from tactree.core.problems import mistake, quoted
from tactree.core.quantities import Array
from tactree.core.table import Table, key_of

Units: TypeAlias = dict[str, str]
"""By channel, for those whose unit some header has stated. A model keeps them in `training`."""

LARGEST = 1e15
"""No sensor reads more, and squares of this still fit the classifiers' 32 bits."""
SLOWEST = 2
"""Hz. Touch is sampled faster, so a lower rate suggests milliseconds that were read as seconds."""
_STRONGEST = 1000.0
"""N. Where newtons are expected and the header is silent, more than this is raw counts."""


def read_readings(table: Table, channels: Sequence[str], units: Units) -> Array:
    """(rows, channels). Units that are new go into `units`, and others must agree with it."""
    readings = table.matrix(channels)
    for name, sizes in zip(channels, np.abs(readings).T, strict=True):
        own, row = table.unit(name), int(sizes.argmax())
        if sizes[row] > LARGEST:
            raise table.mistake(row, name, "is too large for a reading; correct it")
        if own and key_of(known := units.setdefault(key_of(name), own)) != key_of(own):
            cause = f"column {quoted(name)} is in {own}, and the training data is in {known}"
            raise mistake(table.place(name=name), f"{cause}; convert it, or train a model on it")
        if not own and units.get(key_of(name)) == "N" and sizes[row] > _STRONGEST:
            cause = "looks like raw counts, and the training data is in N"
            raise table.mistake(row, name, f'{cause}; convert it, or write "{name} [N]" if it is')
    return readings
