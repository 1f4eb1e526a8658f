"""Values as they stand in a checked file: known already, or computed while the tree runs."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter, itemgetter
from typing import Any, TypeAlias

from tactree.core import kinds
from tactree.core.annotations import fields_of
from tactree.core.errors import Abort, Place, suggest
from tactree.core.geometry import Pose
from tactree.core.kinds import Kind
from tactree.core.problems import mistake, printable, quoted

_MISHAPS = (ValueError, ArithmeticError, LookupError, TypeError, AttributeError, OSError)
"""What a wrong value can cause. The last three need one whose type its skill left open."""


class NotKnownYet(Exception):
    """A value that is computed ahead depends on something that only the run can tell."""


def _not_known_yet() -> bool:
    raise NotKnownYet


@dataclass(slots=True)
class Context:
    """What a value may depend on while a tree runs."""

    variables: dict[str, Any]
    tool_pose: Callable[[], Pose] = Pose
    """Asked only for a direction in the tool's frame."""
    stop_requested: Callable[[], bool] = _not_known_yet


@dataclass(frozen=True, slots=True, eq=False)
class Constant:
    kind: Kind
    value: Any

    def __call__(self, context: Context) -> Any:
        return self.value


@dataclass(frozen=True, slots=True, eq=False)
class Computed:
    kind: Kind
    compute: Callable[[Context], Any]

    def __call__(self, context: Context) -> Any:
        return self.compute(context)


Term: TypeAlias = Constant | Computed


class Scope:
    """The `$names` that a value may use."""

    def __init__(self, names: Mapping[str, Term] | None = None) -> None:
        self.names = dict(names or {})

    def read(self, name: str, place: Place) -> Term:
        if name not in self.names:
            raise mistake(place, f"there is no ${name} here; {suggest(name, self.names)}")
        return self.names[name]

    def kind(self, name: str) -> Kind | None:
        """Of a variable that is kept apart from `names`, if there is one. This is no read of it."""
        return None

    def mention(self, name: str, fields: list[str]) -> None:
        """Is told of each `$name.field` that a value uses."""

    def tool_pose(self, place: Place) -> Term:
        raise mistake(place, "the tool has no pose before the run; give this in base axes")


def frames_term(frames: Mapping[str, Any], owner: str = "the cell") -> Constant:
    """`$frames`, from poses and lists of poses."""
    fields = {
        name: kinds.POSE if isinstance(frame, Pose) else kinds.ListOf(kinds.POSE)
        for name, frame in frames.items()
    }
    return Constant(kinds.Namespace(fields, f"{owner} has no frame"), dict(frames))


def variable(name: str, kind: Kind, place: Place) -> Computed:
    def read(context: Context) -> Any:
        try:
            return context.variables[name]
        except KeyError:
            raise _bad_value(place, f"${name} has no value yet") from None

    return Computed(kind, read)


def derive(kind: Kind, function: Callable[..., Any], *terms: Term, place: Place, what: str) -> Term:
    """`function` of the terms' values, now if they are all known and else whenever it is asked.

    What it raises is a mistake in the file now, and an abort later. `what` starts that message.
    """
    known = [term.value for term in terms if isinstance(term, Constant)]
    if len(known) == len(terms):
        try:
            return Constant(kind, function(*known))
        except _MISHAPS as error:
            raise mistake(place, f"{what} {_in_words(error, known)}") from None
    sources = [term.compute if isinstance(term, Computed) else term for term in terms]

    def compute(context: Context) -> Any:
        values = [source(context) for source in sources]
        try:
            return function(*values)
        except _MISHAPS as error:
            raise _bad_value(place, f"{what} {_in_words(error, values)}") from error

    return Computed(kind, compute)


def deferred(term: Term) -> Computed:
    """The same value, but nothing that is made from it is computed before it is asked for."""
    return term if isinstance(term, Computed) else Computed(term.kind, term)


def _in_words(error: Exception, values: list[Any]) -> str:
    match error:
        case TypeError() | AttributeError() if any(value is None for value in values):
            return 'got null; test for it first, as in "$x != null and ..."'
        case TypeError() | AttributeError():
            shown = " and ".join(quoted(str(value)) for value in values)
            return f"got {shown}; give another kind of value"
        case KeyError():
            return "there is no such entry; check its name"
        case OverflowError():
            return "got a number that is too large; give a smaller one"
    return str(error)


def field(term: Term, name: str, path: str, place: Place) -> Term:
    """`path.name`, where `term` is the value of `path`."""
    owner = kinds.without_null(term.kind)
    fields = fields_of(owner)
    kind: Kind | None = fields.get(name)
    get: Callable[[Any], Any] = attrgetter(name)
    match owner:
        case kinds.Vector() | kinds.ListOf() if name.isdecimal():
            kind, get = owner.item, lambda items: _item(items, int(name))
        case kinds.Vector():
            get = lambda vector: vector.item("xyz".index(name))  # noqa: E731
        case kinds.Row():
            get = lambda row: row[int(name)]  # noqa: E731
        case kinds.ListOf():
            get = len
        case kinds.MapOf(item):
            kind, get = item, itemgetter(name)
        case kinds.Namespace():
            get = lambda value: _member(value, name)  # noqa: E731
        case kinds.Anything() if not name.startswith("_"):
            kind, get = owner, lambda value: _member(value, name)
    if kind is None:
        lacks = getattr(owner, "owner", "") or f"{path} is {owner} and has no field"
        raise mistake(place, f"{lacks} {quoted(name)}; {suggest(name, fields)}")
    return derive(kind, get, term, place=place, what=f"{path}.{name} cannot be read:")


def _item(items: Any, index: int) -> Any:
    if index >= len(items):
        raise IndexError(f"there are {len(items)} items, and the first is number 0")
    return items[index]


def _member(value: Any, name: str) -> Any:
    return value[name] if isinstance(value, Mapping) else getattr(value, name)


def _bad_value(place: Place, message: str) -> Abort:
    abort = Abort("bad_value", printable(message))
    abort.place = place
    return abort
