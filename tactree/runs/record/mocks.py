"""Scripted outcomes as JSON and back. No class is ever named, so reading them runs no code."""

import dataclasses
from collections.abc import Mapping, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from tactree.core.fields import from_fields
from tactree.core.geometry import Pose, Wrench, frozen
from tactree.runs.result import jsonable
from tactree.skills.scripted import Outcome


def pack_mocks(mocks: Mapping[str, Sequence[Outcome]]) -> dict[str, Any]:
    return {
        name: [{**vars(outcome), "result": _pack(outcome.result)} for outcome in script]
        for name, script in mocks.items()
    }


def unpack_mocks(packed: Mapping[str, Any]) -> dict[str, list[Outcome]]:
    return {
        name: [from_fields(Outcome, one, result=_unpack(one["result"])) for one in script]
        for name, script in packed.items()
    }


def _pack(value: object) -> Any:
    match value:
        case Pose():
            return {"pose": value.matrix.tolist()}
        case Wrench():
            return {"wrench": value.vector.tolist(), "point": jsonable(value.point)}
        case np.ndarray():
            return {"array": jsonable(value)}
        case Mapping():
            return {"mapping": {str(key): _pack(item) for key, item in value.items()}}
        case tuple() if hasattr(value, "_asdict"):
            return {"fields": _pack(value._asdict())}
        case list() | tuple():
            return [_pack(item) for item in value]
        case _ if dataclasses.is_dataclass(value):
            names = [field.name for field in dataclasses.fields(value)]
            return {"fields": _pack({name: getattr(value, name) for name in names})}
        case SimpleNamespace():
            return {"fields": _pack(vars(value))}
    return jsonable(value)


def _unpack(packed: Any) -> Any:
    match packed:
        case {"pose": matrix}:
            return Pose.from_matrix(frozen(matrix))
        case {"wrench": vector, "point": point}:
            return Wrench.from_vector(frozen(vector), frozen(point))
        case {"array": numbers}:
            return frozen(numbers)
        case {"mapping": items}:
            return {key: _unpack(item) for key, item in items.items()}
        case {"fields": fields}:
            return SimpleNamespace(**_unpack(fields))
        case list():
            return [_unpack(item) for item in packed]
    return packed
