"""The folder that a run or an evaluation leaves behind. None is ever written twice."""

import itertools
import json
import logging
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path
from typing import Any

from tactree.core.errors import Place
from tactree.core.problems import mistake, printable

RUNS = Path("runs")
_CLAIM = ".running"
"""Marks a folder as taken before there is a result in it, against a second run at the same time."""


@contextmanager
def new_folder(name: str, chosen: Path | None = None) -> Iterator[Path]:
    """The `chosen` folder, which must be new or empty, or else a dated one under `runs/`.

    A folder that was made here and then stays empty, say after bad input, is removed again.
    """
    existed = chosen is not None and chosen.exists()
    try:
        folder = _dated(name) if chosen is None else chosen
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise FileExistsError
        (folder / _CLAIM).touch(exist_ok=False)
    except OSError as error:
        taken = isinstance(error, FileExistsError)
        cause = "this is already in use" if taken else f"cannot write here ({error.strerror})"
        cure = "give --out a new or empty folder"
        raise mistake(Place(str(chosen or RUNS)), f"{cause}; {cure}") from None
    try:
        yield folder
    finally:
        (folder / _CLAIM).unlink(missing_ok=True)
        if not existed:
            with suppress(OSError):
                folder.rmdir()


def write_json(path: Path, content: dict[str, Any]) -> None:
    _save(path, [json.dumps(content, indent=2, allow_nan=False)])


def replace_json(path: Path, content: dict[str, Any]) -> None:
    """Whenever the process dies or the power fails, the file is whole: the old, or the new.

    On `OSError` the old is removed too, since it is out of date.
    """
    draft = path.with_suffix(".new")
    try:
        with draft.open("w", encoding="utf-8") as file:
            file.write(json.dumps(content, indent=2, allow_nan=False) + "\n")
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    except OSError:
        for each in (path, draft):
            with suppress(OSError):
                each.unlink()
        raise


def warn_unsaved(path: Path, error: OSError) -> None:
    """A full disk only gets a warning, since the outcome must still reach the user."""
    logging.getLogger(__name__).warning(printable(f"{path}: not saved ({error.strerror})"))


def write_json_lines(path: Path, records: Iterable[dict[str, Any]]) -> None:
    _save(path, (json.dumps(record, allow_nan=False) for record in records))


def _save(path: Path, lines: Iterable[str]) -> None:
    try:
        with path.open("w", encoding="utf-8") as file:
            file.writelines(line + "\n" for line in lines)
    except OSError as error:
        with suppress(OSError):
            path.unlink()
        warn_unsaved(path, error)


def _dated(name: str) -> Path:
    RUNS.mkdir(exist_ok=True)
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{name}"
    numbers = itertools.count(2)
    folder = RUNS / stem
    while True:
        try:
            folder.mkdir()
        except FileExistsError:
            folder = RUNS / f"{stem}-{next(numbers)}"
        else:
            return folder
