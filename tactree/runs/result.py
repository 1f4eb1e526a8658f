"""How a run ended, in a form that JSON can hold."""

import dataclasses
import math
from collections.abc import Mapping, Set
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

from tactree.core.errors import Abort, Failure, Place
from tactree.core.geometry import Pose, Wrench
from tactree.hal.operator import Remark
from tactree.trees.instance import Event

Status: TypeAlias = Literal["success", "failure", "aborted"]

RESULT_FILE = "result.json"
_DEEPEST = 32
"""Levels of a variable that are kept."""


class Injection(NamedTuple):
    """What became of one of the cell's faults."""

    fault: str
    """Its kind and its victim, as in `shove peg`."""
    place: Place
    time: float | None
    """When it fired, on the robot's clock, or None if it never did."""


@dataclass(frozen=True, kw_only=True)
class Result:
    """One finished run. Numbers are in SI units."""

    seed: int
    status: Status
    """How the tree ended. Only `succeeded` also asks the judge."""
    reason: str | None
    """Why it failed or was aborted, as a short name."""
    message: str | None
    """The same, as a sentence."""
    node: str | None
    place: Place | None
    traceback: str | None
    """Python's account of the exception, if one aborted the run."""
    goal_met: bool | None
    """None in a cell that has no judge."""
    unmet: tuple[str, ...]
    """What the judge missed, a sentence each."""
    metrics: Mapping[str, float]
    """The judge's own measures."""
    seconds: float
    """On the robot's clock."""
    peak_force: float
    peak_force_understated: bool = False
    """Whether a real reflex tripped. The blow that trips one is too brief for a 20 ms mean."""
    drawn: Mapping[str, float]
    """Every quantity that the seed chose."""
    variables: Mapping[str, Any]
    """The tree's variables at the end, as `jsonable` gives them."""
    returned: Any
    """The value of the tree's `returns`, likewise."""
    events: tuple[Event, ...]
    events_dropped: int = 0
    """How many of a long run's first events are left out. Its record has them all."""
    dialogue: tuple[Remark, ...] = ()
    """The questions to the operator, their answers, and the request for a polite stop."""
    mocks: Mapping[str, str] = dataclasses.field(default_factory=dict)
    """The scripted outcomes that stood in for skills, as `--mock` takes them."""
    faults: tuple[Injection, ...] = ()
    """Each fault of a simulated cell."""

    @classmethod
    def unstarted(cls, seed: int, abort: Abort) -> "Result":
        """Of a run whose robot could not be opened."""
        nothing: dict[str, Any] = {
            **dict.fromkeys(("node", "place", "traceback", "goal_met", "returned")),
            **dict.fromkeys(("unmet", "events"), ()),
            **dict.fromkeys(("seconds", "peak_force"), 0.0),
            **{name: {} for name in ("metrics", "drawn", "variables")},
        }
        reason, message = abort.reason, abort.message
        return cls(seed=seed, status="aborted", reason=reason, message=message, **nothing)

    @property
    def earlier_failures(self) -> list[Failure]:
        """Each that arose before the one that ended the run, and that the tree went on from."""
        arisen = {event.failure: None for event in self.events if event.failure}
        failures = list(arisen)
        for index in reversed(range(len(failures))):
            if (failures[index].place, failures[index].reason) == (self.place, self.reason):
                return failures[:index]
        return failures

    @property
    def succeeded(self) -> bool:
        """Whether the tree succeeded and the judge, if there is one, agrees."""
        return self.status == "success" and self.goal_met is not False

    def __bool__(self) -> bool:
        """So that `if task.run():` means what it seems to."""
        return self.succeeded

    @property
    def false_success(self) -> bool:
        """Whether the tree claims a success that the judge rejects."""
        return self.status == "success" and self.goal_met is False

    def to_json(self) -> dict[str, Any]:
        fields = {**vars(self), "events": [_event(event) for event in self.events]}
        return {name: jsonable(value) for name, value in fields.items()}


def _event(event: Event) -> dict[str, object]:
    fields = {"time": round(event.time, 6), "node": event.node, "event": event.event}
    extras = {"place": event.place, "reason": event.failure and event.failure.reason}
    extras["text"] = event.text
    return fields | {name: value for name, value in extras.items() if value is not None}


def jsonable(value: object, within: tuple[int, ...] = ()) -> Any:
    """A copy made of what JSON has. NaN and infinity become null; the unknown becomes its text."""
    inside = (*within, id(value))

    def each(fields: Mapping[Any, object]) -> dict[str, Any]:
        return {str(name): jsonable(field, inside) for name, field in fields.items()}

    match value:
        case np.ndarray() | np.generic() if len(within) <= _DEEPEST:
            return jsonable(value.tolist(), inside)
        case None | bool() | int() | str():
            return value
        case float():
            return value if math.isfinite(value) else None
        case _ if id(value) in within or len(within) > _DEEPEST:
            return "..."
        case Pose():
            quaternion = dict(zip("wxyz", value.quaternion, strict=True))
            return each({"position": value.position, "rpy": value.rpy, "quaternion": quaternion})
        case Wrench():
            return each({"force": value.force, "torque": value.torque, "point": value.point})
        case Mapping():
            return each(value)
        case tuple() if hasattr(value, "_asdict"):
            return each(value._asdict())
        case list() | tuple():
            return [jsonable(item, inside) for item in value]
        case Set():
            return [jsonable(item, inside) for item in sorted(value, key=str)]
        case Place():
            return str(value)
        case _ if dataclasses.is_dataclass(value) and not isinstance(value, type):
            return each({f.name: getattr(value, f.name) for f in dataclasses.fields(value)})
        case _:
            return str(value)
