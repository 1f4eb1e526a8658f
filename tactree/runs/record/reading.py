"""Reading a record, whole or as far as it goes."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from mcap import records
from mcap.stream_reader import StreamReader

from tactree.core.errors import InputError, Place
from tactree.core.formats import check_format
from tactree.core.problems import mistake
from tactree.hal.operator import Remark
from tactree.runs.record import fingertips, model
from tactree.runs.record.devices import arm_trace, gripper_trace
from tactree.runs.record.file import METADATA, NOTES
from tactree.runs.record.model import FORMAT, Channel, Record, Table
from tactree.runs.record.parts import MEGABYTE, find_parts, part_name
from tactree.runs.record.schemas import unpack_batches

_MAGIC = b"\x89MCAP0\r\n"
_LARGEST_CHUNK = 2**28
"""Bytes. A length beyond this is damage, and is not worth the memory."""
LARGEST_RECORD = 2000 * MEGABYTE
"""Of parts that are read as one. In memory they take about three times as much."""
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, RecursionError)
_T = TypeVar("_T")


def read_record(source: Path | str) -> Record:
    """Read all the parts in a run's folder, or one file. Raises `InputError` if there is none.

    A record that breaks off is read up to there, and is not `complete`.
    """
    path = Path(source)
    try:
        parts = find_parts(path) if path.is_dir() else [path]
        size = sum(part.stat().st_size for part in parts) if len(parts) > 1 else 0
    except OSError as error:
        raise _refusal(path, f"cannot read a record here ({error.strerror})") from None
    if size > LARGEST_RECORD:
        cause = f"the {len(parts):,} parts of this record come to {size / MEGABYTE:,.0f} MB"
        raise _refusal(path, cause, "read its files one at a time")
    return read_parts(parts)


def read_parts(paths: Iterable[Path]) -> Record:
    """As one record, up to the first part that is unreadable or does not follow on."""
    first, *later = paths
    contents = _read(first)
    try:
        for path in later:
            if (more := _read_if_sound(path)) is None or not contents.join(more):
                contents.complete = False
                break
        return _assemble(first, contents)
    except _DAMAGE as error:
        cause = f"this record is damaged ({type(error).__name__}: {error})"
        raise _refusal(first, cause, "copy it again, or run again") from None


def read_next(record: Record) -> Record | None:
    """The part that follows on, if there is one."""
    if record.result is None:
        with suppress(InputError):
            more = read_record(record.path.with_name(part_name(record.part + record.parts)))
            if (more.started, more.first_tick) == (record.started, record.ticks):
                return more
    return None


def _read_if_sound(path: Path) -> _Contents | None:
    try:
        return _read(path)
    except InputError:  # A kill may leave a part that has only just been opened.
        return None


def _read(path: Path) -> _Contents:
    try:
        with path.open("rb") as stream:
            is_mcap = _MAGIC.startswith(stream.read(len(_MAGIC)))
            contents = _scan(stream)
    except OSError as error:
        raise _refusal(path, f"cannot read a record here ({error.strerror})") from None
    if not is_mcap:
        raise _refusal(path, "this is not an MCAP file")
    if contents.format is None and contents.messages:
        raise _refusal(path, "this MCAP file was not written by tactree")
    if contents.format is not None:
        check_format(contents.format, FORMAT, Place(str(path)), "record")
    if not contents.messages:
        raise _refusal(path, "this file ends before any run begins", "copy it again, or run again")
    return contents


def _refusal(
    path: Path, cause: str, cure: str = 'give the folder that "tactree run" saved'
) -> InputError:
    return mistake(Place(str(path)), f"{cause}; {cure}")


@dataclass
class _Contents:
    format: str | None = None
    schemas: dict[str, bytes] = field(default_factory=dict)
    messages: dict[str, list[bytes]] = field(default_factory=lambda: defaultdict(list))
    complete: bool = False
    parts: int = 1

    @property
    def last_tick(self) -> int:
        """The one that saw the last row."""
        return int(self.notes("/run")[0].get("first_tick", 0)) + len(self.table("/clock")) - 1

    def join(self, more: _Contents) -> bool:
        """Add the next part, unless ticks are missing before it."""
        if more.notes("/run")[0].get("first_tick") != self.last_tick:
            return False
        for topic, messages in more.messages.items():
            self.messages[topic] += messages if topic in NOTES else messages[1:]
        self.complete, self.parts = more.complete, self.parts + 1
        return True

    def notes(self, topic: str) -> list[Any]:
        return [json.loads(message) for message in self.messages[topic]]

    def table(self, topic: str) -> Table:
        return unpack_batches(self.schemas[topic].decode(), self.messages[topic])


def _scan(stream: BinaryIO) -> _Contents:
    """Gather the messages from the front, since a file that breaks off has no index."""
    contents, schemas = _Contents(), {0: b""}
    topics: dict[int, str] = {}
    reader = StreamReader(
        stream, skip_magic=True, validate_crcs=True, record_size_limit=_LARGEST_CHUNK
    )
    try:
        for entry in reader.records:
            match entry:
                case records.Message():
                    contents.messages[topics[entry.channel_id]].append(entry.data)
                    if contents.format is None:
                        break
                case records.Schema():
                    schemas[entry.id] = entry.data
                case records.Channel():
                    topics[entry.id] = entry.topic
                    contents.schemas[entry.topic] = schemas[entry.schema_id]
                case records.Metadata() if entry.name == METADATA:
                    contents.format = entry.metadata["format"]
    except OSError:
        raise
    except Exception:  # Damage shows as an error of mcap, of struct or of the decompressor.
        return contents
    contents.complete = True
    return contents


def _assemble(path: Path, contents: _Contents) -> Record:
    head, result = contents.notes("/run")[0], next(iter(contents.notes("/result")), None)
    time = contents.table("/clock")["time"]
    devices = {name: _channel(contents, name, kind) for name, kind in head["devices"].items()}
    for name, channel in devices.items():
        if len(channel.tables["state"]) != len(time):
            raise ValueError(f"{name} lacks some ticks")
    origin = {key: tuple(v) if isinstance(v, list) else v for key, v in head["origin"].items()}
    return _build(
        Record,
        head,
        path=path,
        format=int(contents.format or 0),
        origin=_build(model.Origin, origin),
        outline=tuple(_build(model.OutlineNode, node) for node in head["outline"]),
        events=tuple(map(_event, contents.notes("/events"))),
        pauses=frozenset((note["tick"], note["node"]) for note in contents.notes("/pauses")),
        dialogue=tuple(
            (note["tick"], Remark(note["time"], note["kind"], note["text"]))
            for note in contents.notes("/operator")
        ),
        time=time,
        arms={n: arm_trace(time, c.tables) for n, c in devices.items() if c.kind == "arm"},
        grippers={
            n: gripper_trace(time, c.tables) for n, c in devices.items() if c.kind == "gripper"
        },
        fingertips={
            n: fingertips.trace(time, c.tables)
            for n, c in devices.items()
            if c.kind == "fingertips"
        },
        devices=devices,
        ticks=int(result.pop("ticks")) if result else contents.last_tick,
        parts=contents.parts,
        running=tuple(head.get("running", ())),
        continued=contents.complete and result is None,
        ended_by=result.pop("ended_by", "tree") if result else None,
        result=result,
        complete=contents.complete and result is not None,
    )


def _channel(contents: _Contents, name: str, kind: str) -> Channel:
    prefix = f"/devices/{name}/"
    topics = [topic for topic in contents.schemas if topic.startswith(prefix)]
    return Channel(kind, {topic.removeprefix(prefix): contents.table(topic) for topic in topics})


def _event(note: dict[str, Any]) -> model.RecordedEvent:
    failure = note["failure"] and _build(model.RecordedFailure, note["failure"])
    return _build(model.RecordedEvent, note, failure=failure)


def _build(kind: type[_T], note: dict[str, Any], **given: object) -> _T:
    """A dataclass from JSON. Fields that a later version has added are left out."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    values = {name: value for name, value in note.items() if name in known}
    if values.get("place"):
        values["place"] = Place(**values["place"])
    return kind(**values | given)
