"""From a record's events to when each node ran, and where each failure arose and ended."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

from tactree.runs.record.model import Record, RecordedEvent, RecordedFailure


class Span(NamedTuple):
    """One start of a node. Times count from the start of the run."""

    start: float
    end: float | None
    outcome: str
    """`success`, `failure`, `halt`, or `running` if no event ended it."""
    order: int
    """Tells which of two spans of the same tick began first."""
    incident: int | None = None
    """Its failure, as an index into `Story.incidents`."""


@dataclass
class Incident:
    """One failure, however many nodes passed it on."""

    failure: RecordedFailure
    time: float
    first: int
    """The id of the first node to fail with it."""
    last: int
    """And of the last."""


@dataclass
class Story:
    spans: dict[int, list[Span]] = field(default_factory=lambda: defaultdict(list))
    """By node id."""
    incidents: list[Incident] = field(default_factory=list)


def tell(record: Record, zero: float) -> Story:
    story = Story()
    # By node id: the failures that reached it from below since it started, and their incidents.
    received: dict[int | None, dict[RecordedFailure, int]] = defaultdict(dict)

    def trace(event: RecordedEvent, failure: RecordedFailure, time: float) -> int:
        index = received[event.id].get(failure, len(story.incidents))
        if index == len(story.incidents):
            story.incidents.append(Incident(failure, time, event.id, event.id))
        story.incidents[index].last = event.id
        received[record.outline[event.id].parent][failure] = index
        return index

    for order, number in enumerate(record.running):
        story.spans[number].append(Span(0.0, None, "running", order))
    for order, event in enumerate(record.events, start=len(record.running)):
        spans, time = story.spans[event.id], round(event.time - zero, 6)
        if event.event == "start" or not spans or spans[-1].end is not None:
            spans.append(Span(time, None, "running", order))
            received[event.id].clear()
        if event.event != "start":
            incident = trace(event, event.failure, time) if event.failure else None
            spans[-1] = spans[-1]._replace(end=time, outcome=event.event, incident=incident)
    return story
