"""The one reader of users' CSV files. Every error names the file, the line and the column.

Columns are found by name, in any order and letter case. A name may carry a unit, as in `x [mm]`,
or `x_mm`, and numbers come back in SI. Only the columns that are asked for need to make sense.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice, pairwise
from unicodedata import normalize

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from tactree.core import units
from tactree.core.errors import InputError, Place, suggest
from tactree.core.problems import mistake, quoted
from tactree.core.quantities import Array, Dimension
from tactree.core.table_cells import BadCell, Cells, NumberReader, first
from tactree.core.table_layout import NUMERIC, Layout, rows_of

TIME_NAMES = ("time", "timestamp", "time_stamp", "stamp", "t")
MAX_PARTS = 10_000
_SECONDS = Dimension(second=1)
_LATEST = 1e11
"""s. No Unix time is later, so a larger stamp is in some smaller unit."""
_FASTEST = 200e3
"""Hz, past audio's 192 kHz. Stamps with no unit that come faster are in some larger unit."""
_SUFFIXED = re.compile(
    r"(?P<stem>.+?)[_/]+"
    r"(?:(?P<time>[muμn]?s|(?:n|nano)?sec)|[cmuμ]?m|m?rad|deg|°|[mk]?n|m?nm|nmm)"
)
"""A key that ends with a unit. Those that are also words, such as `min` and `in`, do not count."""
_LARGEST = 1e30
"""Loggers write more than this for "no reading". Powers of it still fit a float."""
_YES = r"^(true|yes|\+?1([.,]0+)?(e\+0+)?)$"
_NO = r"^(false|no|[-+]?0([.,]0+)?(e\+0+)?)$"


def key_of(name: str) -> str:
    """What all spellings of a name or a label share: `Grip force` is `grip_force`."""
    return re.sub(r"[\s-]", "_", normalize("NFKC", name).casefold())


@dataclass(frozen=True, eq=False)
class Table:
    """Made by `table_files.read_table`. Its methods raise `InputError`."""

    file: str
    _data: bytes
    _layout: Layout
    _columns: Sequence[Cells]
    _reader: NumberReader
    _first_row: int = 0

    def __len__(self) -> int:
        return len(self._columns[0])

    def __contains__(self, name: str) -> bool:
        return key_of(name) in self._indices

    @property
    def names(self) -> list[str]:
        """As the file spells them, without their units."""
        return [heading.name for heading in self._layout.headings if heading.name]

    def find(self, *names: str) -> str | None:
        """The first of these that the table has."""
        return next((name for name in names if name in self), None)

    def spelling(self, name: str) -> str:
        """The name of the column that `name` finds: `x` may find `X_mm`."""
        return self._layout.headings[self._index(name)].name

    def others(self, names: Iterable[str]) -> list[str]:
        """The names of the columns that none of these finds."""
        found = {index for name in names for index in self._indices.get(key_of(name), ())}
        headings = enumerate(self._layout.headings)
        return [name for index, (name, _) in headings if name and index not in found]

    def matching(self, pattern: str) -> list[str]:
        """The names that fit a pattern such as `s?_txl*`, in the file's order."""
        wanted = pattern.casefold() if "[" in pattern else key_of(pattern)
        return [name for name in self.names if fnmatchcase(key_of(name), wanted)]

    def unit(self, name: str) -> str:
        """That of `numbers`: SI if the header's can be converted, or else its own, or none."""
        if unit := self._unit(name, None):
            return units.si_unit(unit.dimension) or "%"
        return self._unit_text(name)

    def refuse_misnamed_time(self) -> None:
        """Call this before assuming a rate for a table that has no time column."""
        for name in self.others(()):
            if "time" in key_of(name) or self.unit(name) == "s":
                cure = 'rename it to "time", or give --rate if it is none'
                raise self.refusal(name, f"may be the time, and no column is called that; {cure}")

    def has_numbers(self, name: str) -> bool:
        """Whether any cell is one. In such a column the others are mistakes, and not remarks."""
        cells = self._columns[self._index(name)]
        return first(pc.match_substring_regex(cells, rf"^\s*{NUMERIC}\s*$")) >= 0

    def is_blank(self, name: str) -> bool:
        """Whether the column is missing, or every cell of it is empty."""
        if name not in self:
            return True
        cells = pc.utf8_trim_whitespace(self._columns[self._index(name)])
        return first(pc.not_equal(cells, "")) < 0

    def numbers(self, name: str, dimension: Dimension | None = None) -> Array:
        """With no `dimension`, any unit will do, and one such as `counts` is left as it is."""
        unit = self._unit(name, dimension)
        try:
            numbers = self._reader.read(self._columns[self._index(name)])
        except BadCell as bad:
            raise self.mistake(bad.row, name, bad.complaint) from None
        if (sizes := np.abs(numbers)).max() > _LARGEST:
            raise self.mistake(
                int(sizes.argmax()), name, "is too large; correct it, or delete the row"
            )
        if unit:
            numbers *= float(unit.scale.numerator)
            numbers /= float(unit.scale.denominator)
        return numbers

    def matrix(self, names: Iterable[str], dimension: Dimension | None = None) -> Array:
        """(rows, names)."""
        return np.column_stack([self.numbers(name, dimension) for name in names])

    def texts(self, name: str) -> NDArray[np.object_]:
        """Those with one `key_of`, such as `Cup` and `cup`, are all spelled like the first."""
        cells = pc.utf8_trim_whitespace(self._columns[self._index(name)])
        if (row := first(pc.equal(cells, ""))) >= 0:
            raise self.mistake(row, name, "needs a value; fill it in, or delete the row")
        spellings, firsts = pc.unique(cells), dict[str, str]()
        texts = [firsts.setdefault(key_of(text), text) for text in spellings.to_pylist()]
        return np.asarray(np.array(texts, dtype=object)[np.array(pc.index_in(cells, spellings))])

    def flags(self, name: str) -> NDArray[np.bool_]:
        """From 1 and 0, true and false, or yes and no."""
        words = pc.utf8_lower(pc.utf8_trim_whitespace(self._columns[self._index(name)]))
        yes, no = (pc.match_substring_regex(words, pattern) for pattern in (_YES, _NO))
        if (row := first(pc.invert(pc.or_(yes, no)))) >= 0:
            raise self.mistake(row, name, "is neither yes nor no; write 1 or 0")
        return np.array(yes)

    def times(self, name: str | None = None) -> Array:
        """Seconds since the first row, from numbers or ISO dates. They never run backwards."""
        name = name or self.find(*TIME_NAMES) or TIME_NAMES[0]
        times = self._dates(name)
        if times is None:
            times = self.numbers(name, _SECONDS)
            if abs(times[0]) > _LATEST:
                cure = f'give the unit in the header, as in "{name} [ns]"'
                raise self.mistake(0, name, f"is too large for seconds; {cure}")
            if not self.unit(name) and 0 < (span := times[-1] - times[0]) < len(times) / _FASTEST:
                cause = f"has no unit, and as seconds {len(times):,} rows would last {span:.2g} s"
                cure = f'write "{name} [day]" for Excel dates, or "{name} [s]" if that is so'
                raise self.refusal(name, f"{cause}; {cure}")
        if len(backwards := np.flatnonzero(np.diff(times) < 0)):
            cure = "sort the rows, or give each recording a file of its own"
            raise self.mistake(backwards[0] + 1, name, f"is earlier than the row before; {cure}")
        return np.asarray(times - times[0])

    def split(self, name: str) -> list[Table]:
        """The runs of rows that have the same text in a column."""
        texts = self.texts(name)
        edges = [0, *(np.flatnonzero(texts[1:] != texts[:-1]) + 1).tolist(), len(self)]
        if len(edges) - 1 > MAX_PARTS:
            cause = f"column {quoted(name)} changes over {MAX_PARTS:,} times"
            raise mistake(self.place(name=name), f"{cause}; keep each recording's rows together")
        return [
            replace(
                self,
                _columns=[cells[start:end] for cells in self._columns],
                _first_row=self._first_row + start,
            )
            for start, end in pairwise(edges)
        ]

    def place(self, row: int | None = None, name: str | None = None) -> Place:
        """Of a row, or else of the header. Columns are counted in cells. Slow, so for errors."""
        column = 1 if name is None else self._index(name) + 1
        if row is None:
            return Place(self.file, self._layout.line, column)
        rows = rows_of(self._data, self._layout.delimiter, self.file, self._layout.skipped)
        return Place(self.file, next(islice(rows, self._first_row + row, None)).line, column)

    def mistake(self, row: int, name: str, complaint: str) -> InputError:
        """An error that quotes a cell, and goes on with `complaint`."""
        text = self._columns[self._index(name)][row].as_py().strip()
        cell = quoted(text) if text else "the empty cell"
        column = quoted(self.spelling(name))
        return mistake(self.place(row, name), f"{cell} in column {column} {complaint}")

    def refusal(self, name: str, complaint: str) -> InputError:
        """An error that names a whole column, and goes on with `complaint`."""
        return mistake(self.place(name=name), f"column {quoted(self.spelling(name))} {complaint}")

    @cached_property
    def _indices(self) -> dict[str, list[int]]:
        """By key. `x_mm` is also found as `x`, unless another column is called that."""
        whole, stems = dict[str, list[int]](), dict[str, list[int]]()
        for index, (name, _) in enumerate(self._layout.headings):
            whole.setdefault(key := key_of(name), []).append(index)
            found = _SUFFIXED.fullmatch(key)
            if found and bool(found["time"]) == (found["stem"] in TIME_NAMES):  # `t_n` is no time.
                stems.setdefault(found["stem"], []).append(index)
        return stems | whole

    def _index(self, name: str) -> int:
        if name not in self:
            cure = suggest(name, self.names, lead="add it, or give that name to one of")
            raise mistake(self.place(), f"there is no column {quoted(name)}; {cure}")
        index, *twins = self._indices[key_of(name)]
        if twins:
            here = Place(self.file, self._layout.line, twins[0] + 1)
            raise mistake(here, f"two columns are called {quoted(name)}; rename one")
        return index

    def _unit_text(self, name: str) -> str:
        spelled, unit = self._layout.headings[self._index(name)]
        ending, unit = key_of(spelled).removeprefix(key_of(name)).lstrip("_/"), unit.strip("-")
        if ending and unit and ending != key_of(unit):
            cause = f"ends with one unit and is marked with another, {quoted(unit)}"
            raise self.refusal(name, f"{cause}; take the ending off")
        return unit or ending

    def _unit(self, name: str, dimension: Dimension | None) -> units.Unit | None:
        if not (text := self._unit_text(name)):
            return None
        # A header in capitals says MM or Mm, and means no megametres.
        twins = [
            unit
            for known, unit in units.COMMON.items()
            if known.casefold() == text.casefold() and dimension in (None, unit.dimension)
        ]
        try:
            unit = twins[0] if twins else units.parse_unit(text)
        except ValueError as error:
            if dimension is None:
                return None
            raise mistake(self.place(name=name), str(error)) from None
        if dimension not in (None, unit.dimension):
            cause = f"needs {units.describe(dimension or unit.dimension)}"
            found = f"{quoted(text)} is the unit of {units.describe(unit.dimension)}"
            raise self.refusal(name, f"{cause}, but {found}; correct the header")
        return unit

    def _dates(self, name: str) -> Array | None:
        cells = self._columns[self._index(name)]
        if ":" in cells[0].as_py():
            for zone in None, "UTC":
                with suppress(pa.ArrowInvalid):
                    stamps = pc.cast(pc.utf8_trim_whitespace(cells), pa.timestamp("ns", zone))
                    nanoseconds = np.array(pc.cast(stamps, pa.int64()))
                    return np.asarray((nanoseconds - nanoseconds[0]) / 1e9)
            cure = "write every row's time in seconds, or like 2024-05-17 09:30:00.250"
            raise self.mistake(0, name, f"begins a column that is not all ISO times; {cure}")
        return None
