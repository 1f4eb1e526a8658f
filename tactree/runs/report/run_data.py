"""What the page of a run shows, from its record."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np

from tactree.core.errors import Place
from tactree.hal.device import TICK
from tactree.runs.record.model import Record
from tactree.runs.record.parts import part_name
from tactree.runs.report.plots import Plots
from tactree.runs.report.story import Incident, Story, tell
from tactree.runs.report.surfaces import surfaces
from tactree.runs.result import jsonable

_CATCHERS = ("fallback", "retry", "try", "optional", "invert")


def gather(stretches: Iterable[Record]) -> tuple[Record, Plots]:
    """The stretches as one record, with its plots in place of its devices, which are bulky."""
    plots, pieces = Plots(), []
    for piece in stretches:
        plots.add(piece)
        pieces.append(replace(piece, arms={}, grippers={}, fingertips={}, devices={}))
    first, last = pieces[0], pieces[-1]
    return replace(
        last,
        part=first.part,
        parts=last.part - first.part + 1,
        first_tick=first.first_tick,
        running=first.running,
        events=tuple(event for piece in pieces for event in piece.events),
        dialogue=tuple(remark for piece in pieces for remark in piece.dialogue),
        time=np.concatenate([first.time, *(piece.time[1:] for piece in pieces[1:])]),
    ), plots


def run_data(record: Record, plots: Plots) -> dict[str, Any]:
    zero = float(record.time[0]) if len(record.time) else 0.0
    story = tell(record, zero)
    last = max([zero, *record.time[-1:], *(event.time for event in record.events[-1:])])
    origin = record.origin
    about = {
        "tree": record.tree,
        "cell": record.cell,
        "backend": record.backend,
        "seed": record.seed,
        "started": record.started,
        "complete": record.complete,
        "duration": round(last - zero, 6),
        "stretch": stretch(record),
        "result": record.result,
        "dialogue": [
            {"time": round(remark.time - zero, 6), "text": str(remark)}
            for _, remark in record.dialogue
        ],
        "inputs": record.inputs,
        "settings": origin.settings,
        "mocked": list(origin.mocks),
        "drawn": record.drawn,
        "versions": record.versions,
        "sources": {name: origin.sources[name] for name in _files(record)},
        "nodes": [
            {**vars(node), "place": _place(node.place), "spans": list(map(list, spans))}
            for node in record.outline
            for spans in [story.spans[node.id]]
        ],
        "incidents": [_incident(record, incident) for incident in story.incidents],
        "fatal": _fatal(record, story),
        "logs": [{"time": round(time - zero, 6), "text": text} for time, text in _said(record)],
    }
    return {**jsonable(about), **plots.to_json(record.time - zero), "surfaces": surfaces(record)}


def stretch(record: Record) -> dict[str, Any]:
    """Which parts of a long run these are, how far in they begin, and which comes next."""
    after = record.part + record.parts
    return {
        "first": record.part,
        "last": after - 1,
        "skipped": round(record.first_tick * TICK, 6),
        "next": part_name(after) if record.continued else None,
    }


def _said(record: Record) -> list[tuple[float, str]]:
    """What `log` nodes wrote, and the dialogue with the operator."""
    lines = [(event.time, event.text) for event in record.events if event.text is not None]
    remarks = [(remark.time, str(remark)) for _, remark in record.dialogue]
    return sorted([*remarks, *lines], key=lambda line: round(line[0], 6))


def _files(record: Record) -> list[str]:
    return sorted({node.place.file for node in record.outline} & record.sources.keys())


def _place(place: Place | None) -> dict[str, Any] | None:
    return {**vars(place), "text": str(place)} if place else None


def _incident(record: Record, incident: Incident) -> dict[str, Any]:
    parent = record.outline[incident.last].parent
    above = None if parent is None else record.outline[parent]
    return {
        **vars(incident.failure),
        "place": _place(incident.failure.place),
        "time": incident.time,
        "id": incident.first,
        "caught_by": above.name if above and above.kind in _CATCHERS else None,
    }


def _fatal(record: Record, story: Story) -> int | None:
    """Which incident the tree failed with."""
    if not record.result or record.result["status"] != "failure":
        return None
    ending = record.result["reason"], record.result["message"], record.result["place"]
    alike = [
        (incident.last == 0, index)
        for index, incident in enumerate(story.incidents)
        for failure in [incident.failure]
        if (failure.reason, failure.message, jsonable(failure.place)) == ending
    ]
    return max(alike)[1] if alike else None
