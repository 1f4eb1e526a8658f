"""The messages of one file of a record, all at once or a stretch at a time."""

from __future__ import annotations

import json
import math
import os
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

from mcap import records
from mcap.stream_reader import StreamReader

from tactree.core.errors import InputError, Place
from tactree.core.formats import check_format
from tactree.core.problems import mistake
from tactree.runs.record.file import METADATA, NOTES
from tactree.runs.record.model import FORMAT, Table
from tactree.runs.record.schemas import pack_batch, unpack_batches

_MAGIC = b"\x89MCAP0\r\n"
_LARGEST_CHUNK = 2**28
"""Bytes. A length beyond this is damage, and is not worth the memory."""
_BY_TICK = ("/events", "/pauses", "/operator")


@dataclass
class Contents:
    format: str | None = None
    schemas: dict[str, bytes] = field(default_factory=dict)
    messages: dict[str, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    complete: bool = False
    """Whether it ends as it should: with its file's end, or where the next stretch begins."""
    damaged: bool = False
    """Whether its file goes on past something that cannot be read."""
    parts: int = 1
    skipped: int = 0
    """The ticks in its file's earlier stretches."""

    @property
    def first_tick(self) -> int:
        return int(self.notes("/run")[0]["first_tick"]) + self.skipped

    @property
    def last_tick(self) -> int:
        """The one that saw the last row."""
        return self.first_tick + len(self.table("/clock")) - 1

    def join(self, more: Contents) -> bool:
        """Add the next part, unless ticks are missing before it."""
        if more.first_tick != self.last_tick:
            return False
        for topic, messages in more.messages.items():
            self.messages[topic] += messages if topic in NOTES else messages[1:]
        self.complete, self.damaged, self.parts = more.complete, more.damaged, self.parts + 1
        return True

    def cut(self) -> Contents:
        """End this stretch. The next begins as a part does: with the last row, and its notes."""
        last = self.last_tick
        rest = Contents(self.format, self.schemas, skipped=self.skipped + last - self.first_tick)
        rest.messages["/run"] = self.messages["/run"]
        for topic in _BY_TICK:
            notes = self.messages[topic]
            while notes and json.loads(notes[-1])["tick"] >= last:
                rest.messages[topic].insert(0, notes.pop())
        for topic in self.schemas:
            if topic == "/clock" or topic.startswith("/devices/"):
                rows = self._last_rows(topic)
                rest.messages[topic] = [pack_batch(len(rows), rows.tobytes())]
        self.complete = True
        return rest

    def notes(self, topic: str) -> list[Any]:
        return [json.loads(message) for message in self.messages[topic]]

    def table(self, topic: str, messages: slice = slice(None)) -> Table:
        return unpack_batches(self.schemas[topic].decode(), self.messages[topic][messages])

    def _last_rows(self, topic: str) -> Table:
        """Those of the last tick. A picture that the tick before has read is not needed again."""
        newest, (device, _, table) = slice(-1, None), topic.rpartition("/")
        rows, count = self.table(topic, newest), int(table in ("clock", "state", "target"))
        if table in ("samples", "taxels"):
            state = self.table(f"{device}/state", newest)[-1]
            sizes = ("samples",) if table == "samples" else ("samples", "fingers", "taxels")
            count = math.prod(int(state[size]) for size in sizes)
        return rows[len(rows) - count :]


def scan(path: Path, stretch: float = math.inf) -> Iterator[Contents]:
    """In stretches of about so many bytes. Raises `InputError` if the file is no record."""
    try:
        with path.open("rb") as stream:
            if not _MAGIC.startswith(stream.read(len(_MAGIC))):
                raise refusal(path, "this is not an MCAP file")
            size = os.fstat(stream.fileno()).st_size  # Now, since a run may still be adding to it.
            for contents in _stretches(path, _entries(stream), stretch):
                contents.damaged = not contents.complete and _goes_on(stream, size)
                yield contents
    except OSError as error:
        raise refusal(path, f"cannot read a record here ({error.strerror})") from None


def refusal(
    path: Path, cause: str, cure: str = 'give the folder that "tactree run" saved'
) -> InputError:
    return mistake(Place(str(path)), f"{cause}; {cure}")


def _stretches(path: Path, entries: Iterator[object], stretch: float) -> Iterator[Contents]:
    contents, schemas, size = Contents(), {0: b""}, 0
    topics: dict[int, str] = {}
    for entry in entries:
        match entry:
            case records.Message() if contents.format is None:
                raise refusal(path, "this MCAP file was not written by tactree")
            case records.Message() if topic := topics.get(entry.channel_id):
                # The clock leads each batch of ticks, and the result goes with the last of them.
                if topic == "/clock" and size > stretch and _may_end(contents):
                    rest = contents.cut()
                    yield contents
                    contents, size = rest, 0
                contents.messages[topic].append(entry.data)
                size += len(entry.data)
            case records.Schema():
                schemas[entry.id] = entry.data
            case records.Channel() if entry.schema_id in schemas:
                topics[entry.id] = entry.topic
                contents.schemas[entry.topic] = schemas[entry.schema_id]
            case records.Message() | records.Channel():  # It refers to something that is missing.
                break
            case records.Metadata() if entry.name == METADATA:
                contents.format = entry.metadata.get("format", "")
                check_format(contents.format, FORMAT, Place(str(path)), "record")
            case None:
                contents.complete = True
    if not contents.messages:
        raise refusal(path, "this file ends before any run begins", "copy it again, or run again")
    yield contents


def _goes_on(stream: BinaryIO, size: int) -> bool:
    """After reading has stopped. A damaged length leads to the end, but a finished file shows."""
    if stream.tell() < size:
        return True
    stream.seek(size - len(_MAGIC))
    return stream.read(len(_MAGIC)) == _MAGIC


def _may_end(contents: Contents) -> bool:
    return bool(contents.messages["/clock"]) and not contents.messages["/result"]


def _entries(stream: BinaryIO) -> Iterator[object]:
    """From the front, since a file that breaks off has no index. None follows a proper end."""
    reader = StreamReader(
        stream, skip_magic=True, validate_crcs=True, record_size_limit=_LARGEST_CHUNK
    )
    try:
        yield from reader.records
    except OSError:
        raise
    except Exception:  # Damage shows as an error of mcap, of struct or of the decompressor.
        return
    yield None
