"""The MCAP file of a record, written a whole chunk at a time so that any prefix can be read."""

import dataclasses
import json
import os
from collections.abc import Mapping, Sequence
from operator import attrgetter
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from mcap.writer import CompressionType, IndexType, Writer

from tactree.runs.record import schemas
from tactree.runs.record.devices import KINDS
from tactree.runs.record.model import FORMAT, Table

METADATA = "tactree"
_CLOCK = "float64 time"
_MOST_BULK = 2**25
"""Bytes of rows in one chunk."""
_PLOT_EVERY = 4
"""Ticks. Single messages are dear, and the full rate is in the tables."""

NOTES: dict[str, dict[str, Any]] = {
    "/run": {"tree": "string", "cell": "string", "seed": "integer", "started": "string"},
    "/events": {"tick": "integer", "id": "integer", "node": "string", "event": "string"},
    "/pauses": {"tick": "integer", "node": "string"},
    "/operator": {"tick": "integer", "kind": "string", "text": "string"},
    "/result": {"ticks": "integer", "status": "string", "seconds": "number"},
}
"""The channels in JSON, with the fields that every message has."""


class Frame(NamedTuple):
    """One row of the record."""

    time: float
    taken: list[bytes]
    """From `Kind.take`: each table's rows, device after device."""
    size: int
    """Their bytes, in all."""


class Note(NamedTuple):
    """A message in JSON. Dataclasses become objects."""

    topic: str
    time: float
    content: object


class RecordFile:
    """A new file. Any method may raise `OSError`.

    Args:
        kinds: The kind of each device, by its name.
    """

    def __init__(self, path: Path, kinds: Mapping[str, str]) -> None:
        self._stream = path.open("xb")
        self._kinds = {name: KINDS[kind] for name, kind in kinds.items()}
        # Only `flush` ends a chunk, so that each has the same ticks of every channel.
        # Compression would save a quarter of these noisy numbers, at half as much time again.
        indexes = IndexType.CHUNK | IndexType.MESSAGE | IndexType.METADATA
        self._writer = Writer(self._stream, 2**62, CompressionType.NONE, indexes)
        self._writer.start()
        self._writer.add_metadata(METADATA, {"format": str(FORMAT)})
        self._channels: dict[str, int] = {}
        self._layouts: dict[str, np.dtype[Any]] = {}
        for topic, fields in NOTES.items():
            properties = {name: {"type": kind} for name, kind in fields.items()}
            schema = json.dumps({"type": "object", "properties": properties})
            self._add(topic, f"tactree.{topic[1:].title()}", schema, "jsonschema", "json")
        self._add_table("/clock", "tactree/Clock", _CLOCK)
        for name, kind in self._kinds.items():
            prefix = f"tactree/{kinds[name].title()}"
            for table, row in kind.tables.items():
                self._add_table(f"/devices/{name}/{table}", prefix + table.title(), row)
            if kind.plot:
                self._add(f"/plot/{name}", f"{prefix}Plot", kind.plot[0])

    @property
    def size(self) -> int:
        """Bytes so far."""
        return self._stream.tell()

    def write(self, entries: Sequence[Frame | Note]) -> None:
        """Hand these to the operating system, where they outlive the process."""
        for topic, time, content in (entry for entry in entries if isinstance(entry, Note)):
            self._put(topic, time, _JSON.encode(content).encode())
        if frames := [entry for entry in entries if isinstance(entry, Frame)]:
            self._write_chunks(frames)
        self._writer.flush()  # type: ignore[no-untyped-call]

    def finish(self) -> None:
        """Add the index, and wait until all is on the disk."""
        self._writer.finish()  # type: ignore[no-untyped-call]
        self._stream.flush()
        os.fsync(self._stream.fileno())

    def close(self) -> None:
        self._stream.close()

    def _write_chunks(self, frames: list[Frame]) -> None:
        """Pictures and taxels could make one chunk larger than a reader accepts."""
        if len(frames) == 1 or sum(map(_size, frames)) < _MOST_BULK:
            self._write_frames(frames)
            return
        self._write_chunks(frames[: len(frames) // 2])
        self._writer.flush()  # type: ignore[no-untyped-call]
        self._write_chunks(frames[len(frames) // 2 :])

    def _write_frames(self, frames: list[Frame]) -> None:
        times, taken, _ = zip(*frames, strict=True)
        columns = map(b"".join, zip(*taken, strict=True))
        self._put_table("/clock", times[0], np.array(times, "<f8").tobytes())
        for name, kind in self._kinds.items():
            tables = {
                table: self._put_table(f"/devices/{name}/{table}", times[0], next(columns))
                for table in kind.tables
            }
            if kind.plot:
                plotted = kind.plot[1](tables)[::_PLOT_EVERY]
                for time, numbers in zip(times[::_PLOT_EVERY], plotted, strict=True):
                    self._put(f"/plot/{name}", time, numbers.tobytes())

    def _add(
        self, topic: str, name: str, schema: str, language: str = "ros1msg", encoding: str = "ros1"
    ) -> None:
        number = self._writer.register_schema(name, language, schema.encode())
        self._channels[topic] = self._writer.register_channel(topic, encoding, number)

    def _add_table(self, topic: str, name: str, row: str) -> None:
        self._layouts[topic] = schemas.layout(row)
        self._add(topic, name, schemas.batch_definition(name, row))

    def _put(self, topic: str, time: float, data: bytes) -> None:
        stamp = schemas.nanoseconds(time)
        self._writer.add_message(self._channels[topic], stamp, data, stamp)

    def _put_table(self, topic: str, time: float, data: bytes) -> Table:
        rows = np.frombuffer(data, self._layouts[topic])
        self._put(topic, time, schemas.pack_batch(len(rows), data))
        return rows


def _fields(value: object) -> object:
    return vars(value) if dataclasses.is_dataclass(value) else str(value)


_JSON = json.JSONEncoder(default=_fields, allow_nan=False)
_size = attrgetter("size")
