"""From Python's annotations to kinds, and the fields that a kind of value has."""

import dataclasses
import inspect
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Union, get_args, get_origin, get_type_hints

import numpy as np

from tactree.core import kinds
from tactree.core.chance import Between
from tactree.core.kinds import Kind
from tactree.core.quantities import Components, Dimension, Range, Rows, UnitVector

_SIMPLE: dict[type, Kind] = {
    NoneType: kinds.Nothing(),
    bool: kinds.Flag(),
    int: kinds.Number(python=int),
    float: kinds.Number(python=float),
    str: kinds.Text(),
    Path: kinds.File(),
    np.ndarray: kinds.Vector(kinds.Number(), None),
}


def kind_of(annotation: Any) -> Kind:
    """The kind that an annotation stands for. A kind stands for itself."""
    if isinstance(annotation, Kind):
        return annotation
    origin, arguments = get_origin(annotation) or annotation, get_args(annotation)
    if origin is Annotated:
        kind = kind_of(arguments[0])
        for mark in arguments[1:]:
            kind = marked(kind, mark)
        return kind
    if origin is Literal:
        if all(isinstance(choice, str) for choice in arguments):
            return kinds.Text(arguments)
        if all(type(choice) is int for choice in arguments):
            return kinds.Number(python=int, choices=arguments)
        return kinds.Anything()
    if origin is Union or origin is UnionType:
        return kinds.Either(tuple(map(kind_of, arguments)))
    if origin is tuple and arguments and arguments[-1] is not ...:
        return kinds.Row(tuple(map(kind_of, arguments)))
    if origin in (tuple, list, Sequence):
        item = kind_of(arguments[0] if arguments else Any)
        return kinds.ListOf(item, list if origin is list else tuple)
    if origin in (dict, Mapping):
        return kinds.MapOf(kind_of(arguments[1] if arguments else Any))
    if origin is Between:
        return kinds.Spread(kind_of(arguments[0] if arguments else float))
    if origin is None:
        return kinds.Nothing()
    if origin in (Any, object, inspect.Parameter.empty) or not isinstance(origin, type):
        return kinds.Anything()
    return _SIMPLE.get(origin) or kinds.Record(origin)


def marked(kind: Kind, mark: object) -> Kind:
    """The kind with one more piece of `Annotated` metadata applied to its numbers."""
    match mark, kind:
        case _, kinds.Either(options):
            return kinds.Either(tuple(marked(option, mark) for option in options))
        case _, kinds.Nothing():
            return kind
        case Components(dimension, count), _:
            return kinds.Vector(kinds.Number(dimension), count)
        case UnitVector(), _:
            return kinds.Heading()
        case Rows(), _:
            return kinds.ListOf(kind)
        case Dimension(), kinds.Number():
            return replace(kind, dimension=mark)
        case Range(), kinds.Number():
            return replace(kind, ranges=(*kind.ranges, mark))
        case _, kinds.Vector() | kinds.ListOf() | kinds.Spread():
            changes: dict[str, Any] = {"item": marked(kind.item, mark)}
            return replace(kind, **changes)
    return kind


class Key(NamedTuple):
    """A key of the mapping from which a class is built."""

    kind: Kind
    required: bool


@cache
def keys_of(python: type) -> dict[str, Key] | None:
    """The keys that build a dataclass or a named tuple. Files cannot build other classes.

    Nor can they build one that says `MEASURED = True`, whose values only a skill can give.
    """
    has_fields = dataclasses.is_dataclass(python) or hasattr(python, "_fields")
    if not has_fields or getattr(python, "MEASURED", False):
        return None
    hints = _hints(python)
    return {
        name: Key(kind_of(hints.get(name, Any)), parameter.default is parameter.empty)
        for name, parameter in inspect.signature(python).parameters.items()
    }


def fields_of(kind: Kind) -> Mapping[str, Kind]:
    """What `$x.field` can read. Lists and vectors also take an index, as in `$x.0`."""
    match kind:
        case kinds.Namespace(fields):
            return fields
        case kinds.Vector(item, 3):
            return dict.fromkeys("xyz", item)
        case kinds.Row(items):
            return {str(index): item for index, item in enumerate(items)}
        case kinds.ListOf():
            return {"count": kinds.Number(python=int)}
        case kinds.Spread(item):
            return {"low": item, "high": item}
        case kinds.Record(python):
            return _attributes(python)
    return {}


@cache
def _attributes(python: type) -> dict[str, Kind]:
    hints = _hints(python)
    for name, member in inspect.getmembers(python):
        if isinstance(member, property | cached_property):
            getter = member.fget if isinstance(member, property) else member.func
            hints[name] = _hints(getter).get("return", Any)
    return {name: kind_of(hint) for name, hint in hints.items() if not name.startswith("_")}


def _hints(owner: Any) -> dict[str, Any]:
    try:
        return get_type_hints(owner, include_extras=True)
    except NameError:  # A type that is imported for type checkers alone.
        return dict.fromkeys(inspect.get_annotations(owner), Any)
