"""Writing a record as parts of bounded size, each of which is a whole record of its stretch.

A part ends on a row, and the next begins with that row again, as a message of its own. So a tick
is never split, and a reader joins two parts by leaving out the first message of each table.
"""

from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from tactree.runs.record.file import Frame, Note, RecordFile
from tactree.runs.record.model import RecordedEvent
from tactree.runs.record.parts import Rotation, part_name

_NOTE_SIZE = 300
"""Bytes that an event takes, roughly."""


class RotatingFile:
    """Any method may raise `OSError`.

    Args:
        head: What `/run` says in every part.
        first: The row of the start.
    """

    def __init__(
        self, folder: Path, head: Mapping[str, Any], first: Frame, rotation: Rotation
    ) -> None:
        self._folder, self._head, self._rotation = folder, head, rotation
        self._ticks = 0
        self._running: set[int] = set()
        self._number = 1
        self._file = self._open(1, first)

    def write(self, entries: Sequence[Frame | Note]) -> None:
        room, start = self._rotation.part_size - self._file.size, 0
        for end, entry in enumerate(entries, start=1):
            if isinstance(entry, Note):
                room -= _NOTE_SIZE
                if isinstance(entry.content, RecordedEvent):
                    self._running ^= {entry.content.id}
                continue
            self._ticks += 1
            room -= entry.size
            if room <= 0:
                self._file.write(entries[start:end])
                self._rotate(entry)
                room, start = self._rotation.part_size - self._file.size, end
        if start < len(entries):
            self._file.write(entries[start:])

    def finish(self, ending: Sequence[Frame | Note]) -> None:
        """Write these into the part that is open, and wait until all is on the disk."""
        self._file.write(ending)
        self._file.finish()

    def close(self) -> None:
        self._file.close()

    def _rotate(self, row: Frame) -> None:
        full, self._file = self._file, self._open(self._number + 1, row)
        self._number += 1
        with closing(full):
            full.finish()
        if (keep := self._rotation.keep) is not None and self._number > keep:
            (self._folder / part_name(self._number - keep)).unlink(missing_ok=True)

    def _open(self, number: int, row: Frame) -> RecordFile:
        path = self._folder / part_name(number)
        stretch = {"part": number, "first_tick": self._ticks, "running": sorted(self._running)}
        file = RecordFile(path, self._head["devices"])
        try:
            file.write([Note("/run", row.time, {**self._head, **stretch}), row])
        except OSError:
            with suppress(OSError):
                file.close()
            path.unlink()
            raise
        return file
