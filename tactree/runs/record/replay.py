"""Feeding a record's states through a tree, to find the first tick at which it decides otherwise.

Past that tick the recorded states answer commands that were not given, so nothing is compared.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, zip_longest
from os.path import isdir
from pathlib import Path
from typing import Any, Literal

import numpy as np

from tactree.core.errors import Abort, Place
from tactree.core.problems import mistake
from tactree.hal.operator import Remark
from tactree.runs.record.devices import KINDS
from tactree.runs.record.dialogue import RecordedOperator
from tactree.runs.record.differences import (
    Difference,
    Side,
    alike,
    contrast,
    event_side,
    gist,
    other_field,
)
from tactree.runs.record.mocks import unpack_mocks
from tactree.runs.record.model import Record, RecordedEvent
from tactree.runs.record.outline import Outline
from tactree.runs.record.parts import find_parts
from tactree.runs.record.playback import Playback
from tactree.runs.record.reading import loss_after, read_after, read_onward
from tactree.runs.record.reloading import reload_tree
from tactree.runs.record.schemas import layout
from tactree.runs.result import jsonable
from tactree.skills.registry import Source
from tactree.trees.instance import Event, Instance, Status
from tactree.trees.nodes.base import Node
from tactree.trees.plan import Tree


@dataclass(frozen=True)
class Replay:
    ticks: int
    """How many agree."""
    difference: Difference | None
    complete: bool
    """Whether the record reaches the end of the run."""
    error: str | None = None
    """What aborted the replay, if the tree itself did."""

    @property
    def same(self) -> bool:
        return self.difference is None

    def __bool__(self) -> bool:
        return self.same

    def to_json(self) -> dict[str, Any]:
        return {"same": self.same, **jsonable(self)}


def replay(
    record: Record | Path | str,
    tree: Path | str | None = None,
    *,
    settings: Mapping[str, str] | None = None,
    skills: Iterable[Source] = (),
) -> Replay:
    """Replay a record, or the run in a folder. Raises `InputError` if it cannot begin.

    So it does if all agrees as far as the record can be read, but the run is known to have gone on.

    Args:
        tree: A file to use in place of the recorded tree.
        settings: Inputs as `--set` takes them, over those of the run.
        skills: The only code of the user's that is run. A record's own list is never followed.
    """
    if isinstance(record, Record):
        later = read_after(record)
    else:
        later = read_onward(find_parts(Path(record))[0] if isdir(record) else Path(record))
        record = next(later)
    if record.first_tick:
        cause = f"this is part {record.part}, and a replay begins where the run began"
        cure = "give a folder that still has the parts before it"
        raise mistake(Place(str(record.path)), f"{cause}; {cure}")
    replayer = _Replayer(record, later, reload_tree(record, tree, settings or {}, skills))
    outcome = replayer.run()
    if outcome.same and (loss := loss_after(last := replayer.record)):
        cause = f"{loss}, so the rest cannot be compared (up to there, all ticks agree)"
        raise mistake(Place(str(last.path)), f"{cause}; copy it again, or repeat the run")
    if outcome.same and not (outcome.ticks or outcome.complete):
        cause = "this record breaks off before its first tick, so there is nothing to compare"
        raise mistake(Place(str(record.path)), f"{cause}; copy it again, or repeat the run")
    return outcome


class _Replayer:
    """Reads the `later` stretches of a record as it comes to them."""

    def __init__(self, record: Record, later: Iterator[Record], tree: Tree) -> None:
        self._tick, self._later = 0, later
        self._robot = Playback(record, tree.cell.rig)
        names = {name for call in tree.calls() for name in call.names}  # An edit may lose some.
        scripts = {
            name: one for name, one in unpack_mocks(record.origin.mocks).items() if name in names
        }
        self._instance = Instance(
            tree, self._robot, self._hear, scripts=scripts, pause=self._paused
        )
        self._outline = Outline(self._instance)
        self._heard: list[RecordedEvent] = []
        self._recorded_places: dict[Place | None, Place] = {}
        """Where each node that has started stood in the recorded tree."""
        self._error: Abort | None = None
        self._operator = RecordedOperator(self._robot.operator)
        self._expect(record)

    def _expect(self, record: Record) -> None:
        self.record = record
        """The stretch that the replay has come to."""
        self._events: dict[int, list[RecordedEvent]] = {}
        for event in record.events:
            self._events.setdefault(event.tick, []).append(event)
        self._remarks: dict[int, list[Remark]] = {}
        for tick, remark in record.dialogue:
            self._remarks.setdefault(tick, []).append(remark)
        self._targets = [
            (name, KINDS[channel.kind], channel.tables["target"])
            for name, channel in record.devices.items()
            if "target" in channel.tables
        ]

    def run(self) -> Replay:
        try:
            ticks, difference = self._compare()
        finally:
            self._instance.abort()
        error = str(self._error) if self._error else None
        complete = any(it.result is not None for it in chain([self.record], self._later))
        return Replay(ticks, difference, complete, error)

    def _compare(self) -> tuple[int, Difference | None]:
        robot = self._robot
        while robot.row < robot.last_row or self._read_on():
            if robot.row == robot.last_row:
                continue
            self._tick_tree()
            if difference := self._other_event():
                return self._tick, difference
            robot.step()
            if difference := self._other_target():
                return self._tick, difference
            self._tick += 1
        record, last = self.record, self._tick
        if record.result is None or record.ticks == last or record.ended_by == "caller":
            return last, None  # There was no further tick, or none that is known to be whole.
        self._tick_tree()
        if robot.abort and self._instance.root.status is Status.RUNNING:
            try:
                robot.step()
            except Abort:
                self._instance.abort()
        difference = self._other_event() or self._other_abort(record.result)
        difference = difference or self._other_result(record.result)
        return last + (difference is None), difference

    def _read_on(self) -> bool:
        if (stretch := next(self._later, None)) is not None:
            self._robot.load(stretch)
            self._expect(stretch)
        return stretch is not None

    def _tick_tree(self) -> None:
        self._heard.clear()
        self._operator.cue(self._remarks.get(self._tick, ()))
        try:
            self._instance.tick()
        except Abort as abort:
            self._error = abort

    def _hear(self, event: Event) -> None:
        self._heard.append(self._outline.label(event, self._tick))

    def _paused(self, node: Node) -> bool:
        return (self._tick, node.name) in self.record.pauses

    def _other_event(self) -> Difference | None:
        for then, now in zip_longest(self._events.get(self._tick, ()), self._heard):
            if then is None or now is None or gist(then) != gist(now):
                return self._difference("event", event_side(then), event_side(now))
            self._recorded_places[now.place] = then.place
        sides = self._operator.other_remark()
        return sides and self._difference("event", *sides)

    def _other_abort(self, result: Mapping[str, Any]) -> Difference | None:
        """Every abort halts the same nodes, so the events alone do not tell two of them apart."""
        if (error := self._error) is None or error.reason == result["reason"]:
            return None
        then = Side(f"aborted with {result['reason']}", result["node"])
        now = Side(f"aborted with {error.reason}", error.node, error.place)
        return self._difference("event", then, now)

    def _other_result(self, result: Mapping[str, Any]) -> Difference | None:
        values = result["returned"], jsonable(self._instance.result)
        if alike(*values):
            return None
        then, now = (Side(f"returns {json.dumps(value)}") for value in values)
        return self._difference("result", then, now)

    def _other_target(self) -> Difference | None:
        for name, kind, recorded in self._targets:
            device, then = self._robot.devices[name], recorded[self._robot.row]
            data = kind.take(device)[list(kind.tables).index("target")]
            if data == then.tobytes() or not device.available:
                continue
            now = np.frombuffer(data, layout(kind.tables["target"]))[0]
            if field := other_field(then, now):
                node, place = self._commander(name)
                sides = contrast(kind, field, then, now)
                was = Side(f"{name} {sides[0]}", node, self._recorded_places.get(place))
                will = Side(f"{name} {sides[1]}", node, place)
                return self._difference("target", was, will, name)
        return None

    def _commander(self, device: str) -> tuple[str | None, Place | None]:
        """The leaf that owns the device, or else the last to end in this tick."""
        for actuator, node in self._instance.root.run.owners.items():
            if actuator.name == device:
                return node.name, node.source.place
        actions = [one for one in self._heard if self._outline.nodes[one.id].kind == "action"]
        return (actions[-1].node, actions[-1].place) if actions else (None, None)

    def _difference(
        self,
        kind: Literal["event", "target", "result"],
        then: Side,
        now: Side,
        device: str | None = None,
    ) -> Difference:
        time = round(float(self.record.time[self._tick - self.record.first_tick]), 6)
        return Difference(self._tick, time, kind, then, now, device)
