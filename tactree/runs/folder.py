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
from tactree.core.files import replace_content, try_folder
from tactree.core.problems import mistake, printable

RUNS = Path("runs")
CLAIM = ".running"
"""Marks a folder as taken before there is a result in it, against a second run at the same time."""


@contextmanager
def new_folder(name: str, chosen: Path | None = None) -> Iterator[Path]:
    """The `chosen` folder, which must be new or empty, or else a dated one under `runs/`.

    Folders that were made here and then stay empty, say after bad input, are removed again.
    """
    wanted = chosen or RUNS
    made = [path for path in (wanted, *wanted.parents) if not os.path.lexists(path)]
    try:
        if (folder := chosen) is None:
            made.insert(0, folder := _dated(name))
        try_folder(folder)
        if any(folder.iterdir()):
            raise FileExistsError
        (folder / CLAIM).touch(exist_ok=False)
    except OSError as error:
        taken = isinstance(error, FileExistsError)
        cause = "this is already in use" if taken else f"cannot write here ({error.strerror})"
        cure = ("" if taken else "make room, or ") + "give --out a new or empty folder"
        raise mistake(Place(str(wanted)), f"{cause}; {cure}") from None
    try:
        yield folder
    finally:
        (folder / CLAIM).unlink(missing_ok=True)
        with suppress(OSError):
            for path in made:
                path.rmdir()


def write_json(path: Path, content: dict[str, Any]) -> bool:
    """Whether it could be saved."""
    return _save(path, json_bytes(content))


def json_bytes(content: dict[str, Any]) -> bytes:
    return (json.dumps(content, indent=2, allow_nan=False) + "\n").encode()


def warn_unsaved(path: Path, error: OSError) -> None:
    """A full disk only gets a warning, since the outcome must still reach the user."""
    logging.getLogger(__name__).warning(printable(f"{path}: not saved ({error.strerror})"))


def write_json_lines(path: Path, records: Iterable[dict[str, Any]]) -> bool:
    return _save(path, (json.dumps(each, allow_nan=False).encode() + b"\n" for each in records))


def _save(path: Path, content: bytes | Iterable[bytes]) -> bool:
    try:
        replace_content(path, content)
    except OSError as error:
        warn_unsaved(path, error)
        return False
    return True


def _dated(name: str) -> Path:
    RUNS.mkdir(exist_ok=True)
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{name}"
    numbers = itertools.count(2)
    folder = RUNS / stem
    while True:
        try:
            folder.mkdir(parents=True)  # Another run may just have removed an empty runs/.
        except FileExistsError:
            folder = RUNS / f"{stem}-{next(numbers)}"
        else:
            return folder
