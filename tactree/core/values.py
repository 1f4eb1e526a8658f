"""The one reader of values, for ports, inputs and cells alike. The wanted type leads the way."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from enum import Enum
from os.path import expanduser
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core import kinds
from tactree.core.annotations import Key, keys_of, kind_of
from tactree.core.chance import Between
from tactree.core.document import Items, Node, Scalar, Table, as_list, is_null, wrong
from tactree.core.errors import InputError, suggest
from tactree.core.expressions import REFERENCE, read_expression, read_template
from tactree.core.geometry import Pose
from tactree.core.kinds import Kind
from tactree.core.problems import Problems, each, mistake, quoted
from tactree.core.terms import Constant, Scope, Term, derive

MAX_VALUE_DEPTH = 16
"""Lists and mappings in one value. The deepest tree leaves room on Python's stack for no more."""

POSE_KEYS = {
    "position": Key(kinds.POSITION, False),
    "rpy": Key(kinds.ANGLES, False),
    "quaternion": Key(kinds.Row((kinds.Number(),) * 4), False),
    "parent": Key(kinds.POSE, False),
}
QUATERNION_KEYS = dict.fromkeys("wxyz", Key(kinds.Number(), True))
FLAGS = {"true": True, "yes": True, "on": True, "false": False, "no": False, "off": False}
_AXIS = re.compile(r"([-+−]?)\s*([xyz])", re.IGNORECASE)
_EXPRESSION = re.compile(r"[-+−(\s]*(\$[^$]|\.?\d)|not[\s(]+\$")
_CALL = re.compile(r"(?:not\s|[-+−(\s])*[^\W\d][\w.]*\([^)]*\$[^\W\d]")


def read_term(annotation: Any, node: Node, what: str, scope: Scope) -> Term:
    """Read `node` as the annotation (or kind) demands. `what` names the value in messages.

    Raises `InputError` with every mistake inside the node.
    """
    if _height(node) > MAX_VALUE_DEPTH:
        raise _too_deep(node, what)
    return _Reader(scope).read(kind_of(annotation), node, what)


def read_value(annotation: Any, node: Node, what: str, scope: Scope | None = None) -> Any:
    """Like `read_term`, for a value that must be known before anything runs."""
    term = read_term(annotation, node, what, scope or Scope())
    if not isinstance(term, Constant):
        raise mistake(node.place, f"{what} must be known before the run; give a fixed value")
    return term.value


def read_keys(keys: Mapping[str, Key], table: Table, what: str, scope: Scope) -> dict[str, Term]:
    """Read each entry of a mapping as its key demands, and refuse unknown and missing keys."""
    problems, terms = Problems(), {}
    with problems:
        table.check_keys(what, keys, [name for name, key in keys.items() if key.required])
    for name, node in table.entries.items():
        if name in keys:
            with problems:
                terms[name] = read_term(keys[name].kind, node, name, scope)
    problems.raise_any()
    return terms


class _Reader:
    def __init__(self, scope: Scope) -> None:
        self._scope = scope

    def read(self, kind: Kind, node: Node, what: str) -> Term:
        if isinstance(kind, kinds.Either):
            return self._either(kind, node, what)
        if isinstance(node, Scalar):
            term = self._scalar(kind, node)
        elif isinstance(node, Items):
            term = self._list(kind, node, what)
        else:
            term = self._table(kind, node, what)
        return self._conform(term, kind, node, what)

    def _conform(self, term: Term, kind: Kind, node: Node, what: str) -> Term:
        if isinstance(kind, kinds.Anything):
            return term
        if kind.accepts(term.kind):
            return derive(kind, kind.admit, term, place=node.place, what=what)
        if isinstance(node, Scalar) and "$" in node.text:
            raise mistake(node.place, f"{what} needs {kind}, but {node.text} is {term.kind}")
        raise wrong(node, what, kind.wanted)

    def _scalar(self, kind: Kind, node: Scalar) -> Term:
        """The scalar's own value, where `kind` decides only how a bare word is taken."""
        text = node.text
        if node.is_null:
            return Constant(kinds.Nothing(), None)
        if re.fullmatch(REFERENCE, text):
            return read_expression(node, self._scope)
        if isinstance(kind, kinds.File) and not text.startswith("$"):
            return Constant(kind, Path(node.place.file).parent / expanduser(text))
        if isinstance(kind, kinds.Text | kinds.File):
            return read_template(node, self._scope)
        if isinstance(kind, kinds.Record) and issubclass(kind.python, Enum):
            members = {name.lower(): member for name, member in kind.python.__members__.items()}
            if text.lower() not in members:
                raise mistake(node.place, f"{quoted(text)} is not {kind}; {suggest(text, members)}")
            return Constant(kind, members[text.lower()])
        if isinstance(kind, kinds.Flag) and text.lower() in FLAGS:
            return Constant(kind, FLAGS[text.lower()])
        axis = _AXIS.fullmatch(text)
        if axis and isinstance(
            kind, kinds.Heading if not axis[1] else kinds.Heading | kinds.Anything
        ):
            vector = np.zeros(3)
            vector["xyz".index(axis[2].lower())] = 1 if axis[1] in "+" else -1
            return Constant(kinds.Heading(), kinds.Heading().admit(vector))
        is_formula = _EXPRESSION.match(text) or text.lower() in ("true", "false")
        if is_formula or (isinstance(kind, kinds.Flag) and not text.isidentifier()):
            return read_expression(node, self._scope)
        if isinstance(kind, kinds.Anything) and not node.quoted and _CALL.match(text):
            cure = "use operators, or quote it if you mean the text"
            raise mistake(node.place, f"{quoted(text)} would be text: there are no calls; {cure}")
        return read_template(node, self._scope)

    def _list(self, kind: Kind, node: Items, what: str) -> Term:
        item_kinds: Sequence[Kind]
        match kind:
            case kinds.Anything():
                return self._any_list(node, what)
            case kinds.Row(items) if len(items) == len(node.items):
                item_kinds = items
            case kinds.Vector(item, count) if count in (None, len(node.items)):
                item_kinds = [item] * len(node.items)
            case kinds.ListOf(item):
                item_kinds = [item] * len(node.items)
            case _:
                raise wrong(node, what, kind.wanted)
        pairs = zip(item_kinds, node.items, strict=True)
        terms = each(lambda pair: self.read(pair[0], pair[1], what), pairs)
        return derive(kind, lambda *items: items, *terms, place=node.place, what=what)

    def _any_list(self, node: Items, what: str) -> Term:
        """A list whose first item gives the kind of all. Numbers make a vector."""
        terms = each(lambda item: self.read(kinds.Anything(), item, what), node.items)
        first = widened(terms[0].kind) if terms else kinds.Anything()
        for term, item in zip(terms, node.items, strict=True):
            if not first.accepts(term.kind):
                raise wrong(item, f"each item of {what}", f"to be like the first, {first}")
        kind: Kind = kinds.ListOf(first)
        if _nesting(kind) > MAX_VALUE_DEPTH:
            raise _too_deep(node, what)
        if isinstance(first, kinds.Number):
            kind = kinds.Vector(first, len(terms))
        return derive(kind, lambda *items: kind.admit(items), *terms, place=node.place, what=what)

    def _table(self, kind: Kind, node: Table, what: str) -> Term:
        match kind:
            case kinds.Anything():
                return self.read(self._guess(node, what), node, what)
            case kinds.Heading():
                return self._direction(node, what)
            case kinds.Spread(item):
                keys = {"between": Key(kinds.Row((item, item)), True)}
                ends = read_keys(keys, node, what, self._scope)
                return _built(kind, lambda between: Between(*between), ends, node, what)
            case kinds.MapOf(item):
                keys = dict.fromkeys(node.entries, Key(item, True))
                return _built(kind, dict, read_keys(keys, node, what, self._scope), node, what)
            case kinds.Record(python) if python is Pose:
                return self._pose(node, what)
            case kinds.Record(python) if (fields := keys_of(python)) is not None:
                return _built(kind, python, read_keys(fields, node, what, self._scope), node, what)
        raise wrong(node, what, kind.wanted)

    def _guess(self, node: Table, what: str) -> Kind:
        if node.entries.keys() & POSE_KEYS.keys():
            return kinds.POSE
        if "axis" in node.entries:
            return kinds.Heading()
        if "between" in node.entries and (ends := as_list(node.entries["between"])):
            low = widened(self.read(kinds.Anything(), ends[0], what).kind)
            if not isinstance(low, kinds.Number):
                raise wrong(ends[0], "between", "numbers or quantities")
            return kinds.Spread(low)
        raise wrong(node, what, "a pose, a direction, a list or a single value")

    def _pose(self, node: Table, what: str) -> Term:
        problems, terms = Problems(), {}
        with problems:
            terms = read_keys(POSE_KEYS, node.without("quaternion"), what, self._scope)
        if quaternion := node.entries.get("quaternion"):
            with problems:
                terms["quaternion"] = self._quaternion(quaternion)
            if "rpy" in node.entries:
                problems.add(quaternion.place, f"{what} has both rpy and quaternion; remove one")
        if not node.entries:
            problems.note(wrong(node, what, kinds.POSE.wanted))
        problems.raise_any()
        return _built(kinds.POSE, _placed, terms, node, what)

    def _quaternion(self, node: Node) -> Term:
        if not isinstance(node, Table):  # In a list, w could be first or last.
            raise wrong(node, "quaternion", "its parts by name, as in {w: 1, x: 0, y: 0, z: 0}")
        parts = read_keys(QUATERNION_KEYS, node, "quaternion", self._scope)
        return _built(POSE_KEYS["quaternion"].kind, _unit_quaternion, parts, node, "quaternion")

    def _direction(self, node: Table, what: str) -> Term:
        node.check_keys(what, ("axis", "frame"), ["axis"])
        axis = self.read(kinds.Heading(), node.entries["axis"], "axis")
        match node.entries.get("frame"):
            case None | Scalar(text="base"):
                return axis
            case Scalar(place, "tool"):
                frame = self._scope.tool_pose(place)
            case Scalar(text=text) as word if not text.startswith("$"):
                raise wrong(word, "frame", "base, tool or a pose such as $frames.hole")
            case pose:
                frame = self.read(kinds.POSE, pose, "frame")
        parts = {"axis": axis, "frame": frame}
        return _built(axis.kind, lambda axis, frame: frame.rotation @ axis, parts, node, what)

    def _either(self, kind: kinds.Either, node: Node, what: str) -> Term:
        options = kind.present
        if is_null(node) and options != kind.options:
            if isinstance(node, Scalar) and not node.text:
                raise wrong(node, what, kind.wanted)
            return Constant(kind, None)
        if isinstance(node, Table) and len(options) > 1:
            return self.read(_choose(options, node, what), node, what)
        if isinstance(node, Items):
            lists = [o for o in options if isinstance(o, kinds.Vector | kinds.ListOf | kinds.Row)]
            return self.read((lists or options)[0], node, what)
        if isinstance(node, Table):
            return self.read(options[0], node, what)
        for option in sorted(options, key=lambda option: isinstance(option, kinds.Text)):
            if isinstance(option, kinds.Text) or option.accepts(self._scalar(option, node).kind):
                term = self._scalar(option, node)
                may_be_null = isinstance(term.kind, kinds.Either | kinds.Nothing)
                return self._conform(term, kind if may_be_null else option, node, what)
        return self._conform(self._scalar(options[0], node), kind, node, what)


def widened(kind: Kind) -> Kind:
    """The kind without its bounds, for a variable that merely starts out with such a value."""
    match kind:
        case kinds.Number(dimension):
            return kinds.Number(dimension)
        case kinds.Text():
            return kinds.Text()
    return kind


def _height(node: Node) -> int:
    if isinstance(node, Scalar):
        return 0
    inner = node.items if isinstance(node, Items) else node.entries.values()
    return 1 + max(map(_height, inner), default=0)


def _nesting(kind: Kind) -> int:
    """Lists in lists, which variables can build up beyond what any one value spells out."""
    if isinstance(kind, kinds.Either):
        return max(map(_nesting, kind.options))
    return 1 + _nesting(kind.item) if isinstance(kind, kinds.ListOf) else 0


def _too_deep(node: Node, what: str) -> InputError:
    return mistake(node.place, f"{what} is nested more than {MAX_VALUE_DEPTH} deep; flatten it")


def _choose(options: Collection[Kind], node: Table, what: str) -> Kind:
    """Which of several kinds a mapping is: by its `type`, else by the keys that it has."""
    keys = {
        option: POSE_KEYS if option == kinds.POSE else keys_of(option.python) or {}
        for option in options
        if isinstance(option, kinds.Record)
    }
    by_type = {
        choice: option
        for option, fields in keys.items()
        if "type" in fields and isinstance(tag := fields["type"].kind, kinds.Text)
        for choice in tag.choices
    }
    if by_type and (given := node.entries.get("type")):
        text = given.text if isinstance(given, Scalar) else ""
        if text not in by_type:
            cure = suggest(text, by_type)
            raise mistake(given.place, f"{what} has the unknown type {quoted(text)}; {cure}")
        return by_type[text]
    untyped = [option for option in options if option not in by_type.values()]
    for option in untyped:
        fields = keys.get(option, {}) if isinstance(option, kinds.Record) else {}
        required = {name for name, key in fields.items() if key.required}
        if required <= node.entries.keys() and fields.keys() & node.entries.keys():
            return option
    if by_type:
        raise mistake(node.place, f'{what} needs "type"; {suggest("", by_type)}')
    mappings = kinds.Heading | kinds.Spread | kinds.MapOf
    return next((option for option in untyped if isinstance(option, mappings)), untyped[0])


def _built(
    kind: Kind, build: Callable[..., Any], parts: Mapping[str, Term], node: Node, what: str
) -> Term:
    def call(*values: Any) -> Any:
        return build(**dict(zip(parts, values, strict=True)))

    return derive(kind, call, *parts.values(), place=node.place, what=f"{what}:")


def _placed(parent: Pose | None = None, **parts: Any) -> Pose:
    return Pose(**parts) if parent is None else parent @ Pose(**parts)


def _unit_quaternion(w: float, x: float, y: float, z: float) -> tuple[float, ...]:
    length = float(np.linalg.norm((w, x, y, z)))
    if abs(length - 1) > 0.02:  # Wide enough for two decimals, and narrow enough for a typo.
        raise ValueError(f"its length is {length:.3g}, not 1; check the four numbers")
    return w, x, y, z
