"""Where the table stands in a CSV file: its delimiter, its header, and the lines of its rows."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from statistics import mode
from typing import NamedTuple

from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake
from tactree.core.units import COMMON

MAX_COLUMNS = 10_000
_DELIMITERS = "\t;,|"
_SURVEYED = 200
"""Rows. A title and its notes must end within the first half of these."""
_RAW_UNITS = ("counts", "V", "mV")
"""Those of a sensor's channels, which are taken as they are."""
NUMERIC = r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?"
"""A number, whatever its marks may mean."""
_NUMBER = re.compile(NUMERIC)
_WITH_UNIT = re.compile(r"(.+)[\[(]([^\[(]*)[\])]", re.DOTALL)


class Row(NamedTuple):
    line: int
    last_line: int
    """Later than `line` if a quoted cell has line breaks."""
    cells: list[str]


class Heading(NamedTuple):
    name: str
    unit: str


@dataclass(frozen=True)
class Layout:
    delimiter: str
    headings: tuple[Heading, ...]
    line: int
    """The header's."""
    skipped: int
    """The lines before the data."""


def lines_of(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8", newline="")


def rows_of(data: bytes, delimiter: str, file: str, skipped: int = 0) -> Iterator[Row]:
    """Those that are not empty. This is slow: it serves to find the header, and to place errors."""
    reader, line = csv.reader(islice(lines_of(data), skipped, None), delimiter=delimiter), skipped
    try:
        for cells in reader:
            row = Row(line + 1, skipped + reader.line_num, [cell.strip() for cell in cells])
            line = row.last_line
            if any(row.cells):
                yield row
    except csv.Error:
        cause = "a cell that starts here is too long; look for a quote that is never closed"
        raise mistake(Place(file, line + 1), cause) from None


def find_layout(data: bytes, file: str) -> Layout:
    """The delimiter is the one that yields the most numbers. The header is as wide as the data."""
    head = list(islice(lines_of(data), _SURVEYED))
    if any(line.count(each) >= MAX_COLUMNS for line in head for each in _DELIMITERS):
        raise mistake(Place(file), f"there are over {MAX_COLUMNS:,} columns; leave some out")
    sample = "".join(head[-20:]).encode()
    delimiter = max(_DELIMITERS, key=lambda each: _promise(sample, each))
    rows = list(islice(rows_of(data, delimiter, file), _SURVEYED))
    if not rows:
        raise mistake(Place(file), "the file is empty; it needs a header and rows of data")
    header, below = _header(rows, file)
    headings = [_heading(cell) for cell in header.cells]
    end = header.last_line
    if below and _gives_units(below):
        units = (cell.strip("[]()-") for cell in below.cells)
        headings = [
            Heading(name, unit or own) for (name, own), unit in zip(headings, units, strict=False)
        ]
        end = below.last_line
    return Layout(delimiter, tuple(headings), header.line, end)


def _promise(sample: bytes, delimiter: str) -> tuple[int, int]:
    try:
        rows = [row.cells for row in rows_of(sample, delimiter, "") if len(row.cells) > 1]
    except InputError:
        rows = []
    return sum(map(_numbers, rows)), len(rows)


def _header(rows: list[Row], file: str) -> tuple[Row, Row | None]:
    """And the row below it."""
    width = mode(len(row.cells) for row in rows[len(rows) // 2 :])
    full = [row for row in rows if len(row.cells) == width and 2 * row.cells.count("") < width + 1]
    for row, below in zip(full, [*full[1:], None], strict=False):
        if _numbers(row.cells) == width - row.cells.count(""):
            break
        if _names_columns(row) and (not below or _numbers(below.cells) or _gives_units(below)):
            return row, below
    cause = f"no header names the {width} columns of this row"
    cure = "put a line of names above it, with one for each cell"
    raise mistake(Place(file, (full or rows)[0].line), f"{cause}; {cure}")


def _numbers(cells: list[str]) -> int:
    return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)


def _names_columns(row: Row) -> bool:
    """A header has no numbers, unless they count channels."""
    numbers = [cell for cell in row.cells if _NUMBER.fullmatch(cell)]
    return any(numbers == [str(first + n) for n in range(len(numbers))] for first in (0, 1))


def _gives_units(row: Row) -> bool:
    cells = [cell.strip("[]()") for cell in row.cells if cell.strip("[]()-")]
    known = sum(cell in COMMON or cell in _RAW_UNITS for cell in cells)
    return not cells or (2 * known > len(cells) and not _numbers(cells))


def _heading(cell: str) -> Heading:
    """NumPy starts its header with `# `."""
    text = cell.lstrip("#").strip()
    found = _WITH_UNIT.fullmatch(text)
    return Heading(found[1].strip(), found[2].strip()) if found else Heading(text, "")
