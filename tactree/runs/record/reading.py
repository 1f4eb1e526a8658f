"""Reading a record, whole or as far as it goes."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from tactree.core.errors import InputError, Place
from tactree.core.fields import from_fields
from tactree.hal.operator import Remark
from tactree.runs.record import fingertips, model
from tactree.runs.record.devices import arm_trace, gripper_trace
from tactree.runs.record.model import Channel, Record
from tactree.runs.record.parts import MEGABYTE, find_parts, part_name
from tactree.runs.record.scanning import Contents, refusal, scan
from tactree.runs.result import RESULT_FILE

STRETCH = 4 * MEGABYTE
"""That is read at a time by those who need no more. It is 15 s of one arm."""
LARGEST_RECORD = 2000 * MEGABYTE
"""Of parts that are read as one. In memory they take about three times as much."""
_DAMAGE = (LookupError, TypeError, ValueError, AttributeError, RecursionError)
_T = TypeVar("_T")
_place = lru_cache(4096)(Place)
"""A long run's events are many, and their places few."""


def read_record(source: Path | str) -> Record:
    """Read all the parts in a run's folder, or one file. Raises `InputError` if there is none.

    A record that breaks off is read up to there, and is not `complete`.
    """
    path = Path(source)
    try:
        parts = find_parts(path) if path.is_dir() else [path]
        size = sum(part.stat().st_size for part in parts) if len(parts) > 1 else 0
    except OSError as error:
        raise refusal(path, f"cannot read a record here ({error.strerror})") from None
    if size > LARGEST_RECORD:
        cause = f"the {len(parts):,} parts of this record come to {size / MEGABYTE:,.0f} MB"
        raise refusal(path, cause, "read its files one at a time")
    first, *later = parts
    (contents,) = scan(first)
    with _unless_damaged(first):
        for part in later:
            if (more := _scan_if_sound(part)) is None or not contents.join(more):
                contents.complete = False
                break
        return _assemble(first, contents)


def read_stretches(path: Path) -> Iterator[Record]:
    """One file, as if it were many small parts. Only the first has its `running` right."""
    with _unless_damaged(path):
        for contents in scan(path, STRETCH):
            yield _assemble(path, contents)


def read_onward(path: Path) -> Iterator[Record]:
    """The stretches of a file, and of the parts after it."""
    for stretch in read_stretches(path):
        yield stretch
    yield from read_after(stretch)


def read_after(record: Record) -> Iterator[Record]:
    """The stretches of the later parts, up to the first that is unreadable or out of step."""
    with suppress(InputError):  # A kill may leave a part that has only just been opened.
        while record.result is None:
            path = record.path.with_name(part_name(record.part + record.parts))
            for more in read_stretches(path):
                if (more.started, more.first_tick) != (record.started, record.ticks):
                    return
                yield (record := more)


def loss_after(last: Record) -> str | None:
    """What shows that the run went on, where its record gives out with the stretch `last`.

    None if the record reaches the run's end, or if nothing tells it from that of a killed run.
    """
    if last.result is not None:
        return None
    end, folder = f"tick {last.ticks:,}", last.path.parent
    if last.damaged:
        return f"the record is damaged after {end}"
    following = folder / part_name(last.part + last.parts)
    if last.continued and not following.exists():
        return f"the record goes on after {end} in {following.name}, which is missing"
    if last.path in (parts := find_parts(folder)):
        read = {part_name(number) for number in range(1, last.part + last.parts)}
        later = (path for path in parts if path.name not in read)
        if any(map(_begins, later)):
            return f"the record has a gap after {end}"
        if (folder / RESULT_FILE).exists():
            return f"the record breaks off at {end}, though {RESULT_FILE} shows that the run ended"
    return None


def _begins(path: Path) -> bool:
    with suppress(InputError):
        return any(read_stretches(path))
    return False


def _scan_if_sound(path: Path) -> Contents | None:
    try:
        return next(scan(path))
    except InputError:
        return None


@contextmanager
def _unless_damaged(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = f"this record is damaged ({type(error).__name__}: {error})"
        raise refusal(path, cause, "copy it again, or run again") from None


def _assemble(path: Path, contents: Contents) -> Record:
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
        first_tick=contents.first_tick,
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
        running=tuple(head["running"]),
        continued=contents.complete and result is None,
        ended_by=result.pop("ended_by") if result else None,
        result=result,
        complete=contents.complete and result is not None,
        damaged=contents.damaged,
    )


def _channel(contents: Contents, name: str, kind: str) -> Channel:
    prefix = f"/devices/{name}/"
    topics = [topic for topic in contents.schemas if topic.startswith(prefix)]
    return Channel(kind, {topic.removeprefix(prefix): contents.table(topic) for topic in topics})


def _event(note: dict[str, Any]) -> model.RecordedEvent:
    failure = note["failure"] and _build(model.RecordedFailure, note["failure"])
    return _build(model.RecordedEvent, note, failure=failure)


def _build(kind: type[_T], note: dict[str, Any], **given: object) -> _T:
    if place := note.get("place"):
        given["place"] = _place(**place)
    return from_fields(kind, note, **given)
