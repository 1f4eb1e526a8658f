"""Printing to a file on a full disk, which must not stop a robot in mid-motion."""

import io
import os
import stat
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from typing import Any, TextIO


@contextmanager
def lenient_printing() -> Iterator[dict[str, OSError]]:
    """In here, what a file cannot take is dropped. Yields why, under `output` and `error`."""
    losses: dict[str, OSError] = {}
    with (
        _lenient(sys.stdout, "output", losses) as output,
        _lenient(sys.stderr, "error", losses) as error,
        redirect_stdout(output),
        redirect_stderr(error),
    ):
        yield losses


@contextmanager
def _lenient(stream: TextIO, name: str, losses: dict[str, OSError]) -> Iterator[TextIO]:
    if not _is_file(stream):  # A terminal or a pipe that breaks means that nobody is watching.
        yield stream
        return

    class File(io.FileIO):
        def write(self, data: Any) -> int:
            try:
                return super().write(data)
            except OSError as error:
                losses[name] = error
                return len(data)

    stream.flush()
    buffer = io.BufferedWriter(File(stream.fileno(), "w", closefd=False))
    text = io.TextIOWrapper(buffer, stream.encoding, stream.errors, line_buffering=True)
    try:
        yield text
    finally:
        text.flush()  # It stays open, since a log handler may have kept it.


def _is_file(stream: TextIO) -> bool:
    try:
        return stat.S_ISREG(os.fstat(stream.fileno()).st_mode)
    except (OSError, AttributeError):  # It has been replaced, or closed.
        return False
