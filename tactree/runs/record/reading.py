"""Reading a record, whole or as far as it goes."""

import json
from collections import defaultdict
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, BinaryIO, TypeVar

from mcap import records
from mcap.stream_reader import StreamReader

from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake, quoted
from tactree.hal.operator import Remark
from tactree.runs.record import fingertips, model
from tactree.runs.record.devices import arm_trace, gripper_trace
from tactree.runs.record.file import METADATA
from tactree.runs.record.model import FILE_NAME, FORMAT, Channel, Record, Table
from tactree.runs.record.schemas import unpack_batches

_MAGIC = b"\x89MCAP0\r\n"
_LARGEST_CHUNK = 2**28
"""Bytes. A length beyond this is damage, and is not worth the memory."""
_T = TypeVar("_T")


def read_record(source: Path | str) -> Record:
    """Read a run's folder or its file. Raises `InputError` if there is no record to be had.

    A record that breaks off is read up to there, and is not `complete`.
    """
    path = Path(source)
    try:
        path = path / FILE_NAME if path.is_dir() else path
        with path.open("rb") as stream:
            is_mcap = _MAGIC.startswith(stream.read(len(_MAGIC)))
            contents = _scan(stream)
    except OSError as error:
        raise _refusal(path, f"cannot read a record here ({error.strerror})") from None
    if not is_mcap:
        raise _refusal(path, "this is not an MCAP file")
    if contents.format is None and contents.messages:
        raise _refusal(path, "this MCAP file was not written by tactree")
    if contents.format not in (None, *map(str, range(1, FORMAT + 1))):
        cause = (
            f"this record has format {quoted(str(contents.format))}, which is newer than {FORMAT}"
        )
        raise _refusal(path, cause, "upgrade tactree")
    if not contents.messages:
        raise _refusal(path, "this file ends before any run begins", "copy it again, or run again")
    try:
        return _assemble(path, contents)
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        cause = f"this record is damaged ({type(error).__name__}: {error})"
        raise _refusal(path, cause, "copy it again, or run again") from None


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
        ticks=int(result.pop("ticks")) if result else len(time) - 1,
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
