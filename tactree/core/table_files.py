"""Finding and reading CSV files. Arrow splits the cells, which stay text until asked for."""

import codecs
import os
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv as arrow_csv

from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake
from tactree.core.table import Table
from tactree.core.table_cells import Cells, NumberReader
from tactree.core.table_layout import Layout, find_layout, lines_of, rows_of

CSV_FILES = "[!.~]*.[cCtT][sS][vV]"
_COMPANIONS = ("~$", "._")
"""How Excel's lock on a file begins, and macOS's notes on one."""
MAX_BYTES = 500_000_000
_BLOCK = 1 << 23
"""Bytes that Arrow takes at a time. No row may be longer."""


def csv_files(paths: Iterable[Path]) -> list[Path]:
    """A folder stands for the CSV files in it, by name. No file comes twice."""
    found: dict[str, Path] = {}
    for path in without_companions(paths):
        files = sorted(path.glob(CSV_FILES)) if os.path.isdir(path) else [path]
        if not files:
            raise mistake(Place(str(path)), "this folder has no CSV file; check the path")
        for file in files:
            found.setdefault(os.path.realpath(file), file)
    return list(found.values())


def without_companions(paths: Iterable[Path]) -> list[Path]:
    """A shell's `*.csv` takes them in. Given alone they stay, and are refused as what they are."""
    given = list(paths)
    return [path for path in given if not path.name.startswith(_COMPANIONS)] or given


def read_table(path: Path) -> Table:
    """A table with one row at least, or `InputError`."""
    file, data = str(path), _contents(path)
    layout = find_layout(data, file)
    columns = _without_empty_rows(_split(data, layout, file))
    if not len(columns[0]):
        raise mistake(Place(file, layout.line), "no data follows this header; check the file")
    table = Table(file, data, layout, columns, NumberReader(columns, layout.delimiter))
    if {"\n", "\r"} & set(columns[-1][-1].as_py()) and data.count(b'"') % 2:
        raise mistake(table.place(len(table) - 1), "a quote in this row is never closed; close it")
    return table


def _contents(path: Path) -> bytes:
    here = Place(str(path))
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1) if path.stat().st_size <= MAX_BYTES else None
        if data is None or len(data) > MAX_BYTES:
            raise mistake(here, f"the file is larger than {MAX_BYTES:,} bytes; split it up")
        data.decode()
    except OSError as error:
        raise mistake(here, f"cannot read this file ({error.strerror}); check the path") from None
    except UnicodeDecodeError as error:
        here = Place(str(path), error.object.count(b"\n", 0, error.start) + 1)
        raise mistake(here, 'this is not UTF-8 text; save the file as "CSV UTF-8"') from None
    return data.removeprefix(codecs.BOM_UTF8)


def _split(data: bytes, layout: Layout, file: str) -> list[Cells]:
    def skip_if_empty(row: Any) -> str:
        return "error" if row.text.replace(layout.delimiter, "").strip() else "skip"

    names = [str(index) for index in range(len(layout.headings))]
    start = sum(len(line.encode()) for line in islice(lines_of(data), layout.skipped))
    try:
        table = arrow_csv.read_csv(
            pa.BufferReader(pa.py_buffer(data).slice(start) if start < len(data) else b"\n"),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=_BLOCK),
            arrow_csv.ParseOptions(
                delimiter=layout.delimiter,
                newlines_in_values=True,
                invalid_row_handler=skip_if_empty,
            ),
            arrow_csv.ConvertOptions(
                check_utf8=False, column_types=dict.fromkeys(names, pa.string())
            ),
        )
    except pa.ArrowInvalid:
        raise _misshapen(data, layout, file) from None
    return list(table.columns)


def _misshapen(data: bytes, layout: Layout, file: str) -> InputError:
    width = len(layout.headings)
    for row in rows_of(data, layout.delimiter, file, layout.skipped):
        if len(row.cells) != width:
            cause = f"the header has {width} cells and this row has {len(row.cells)}"
            return mistake(Place(file, row.line), f"{cause}; correct it, or delete the row")
    return mistake(Place(file, layout.line), "this is no CSV table; save it as one")


def _without_empty_rows(columns: list[Cells]) -> list[Cells]:
    empty: Any = True
    for cells in columns:
        empty = pc.and_(empty, pc.equal(pc.utf8_trim_whitespace(cells), ""))
        if not pc.any(empty).as_py():
            return columns
    return [cells.filter(pc.invert(empty)) for cells in columns]
