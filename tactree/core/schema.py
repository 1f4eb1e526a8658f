"""JSON Schema for values: what `values` would read for each kind, as far as a schema can say.

A schema sees no variables and converts no units, so it errs on the side of accepting.
"""

import ast
import inspect
from collections.abc import Callable, Iterable, Mapping
from enum import EnumType
from functools import cache
from itertools import pairwise
from typing import Any, TypeAlias

from tactree.core import kinds, units
from tactree.core.annotations import Key, keys_of
from tactree.core.geometry import Pose
from tactree.core.inputs import DECLARATION_KEYS, TYPES
from tactree.core.kinds import Kind
from tactree.core.values import FLAGS, POSE_KEYS, QUATERNION_KEYS

Schema: TypeAlias = dict[str, Any]

NULL: Schema = {"type": "null"}
TEXT: Schema = {"type": ["string", "number", "boolean"]}
VARIABLE: Schema = {"type": "string", "pattern": r"\$"}
"""Anything with a `$name` in it."""
NAME: Schema = {"type": "string", "pattern": r"^[^\s$.0-9-][^\s$.-]*$"}

_COMPOUND_UNITS = ("mm/s", "m/s", "deg/s", "rad/s", "N/m", "N·m")
_POSE_DOCS = {
    "position": "x, y and z. Zero if left out.",
    "rpy": "Roll, pitch and yaw, about the fixed axes x, y and z as in URDF.",
    "quaternion": "The orientation, instead of rpy.",
    "parent": "The pose that this one is relative to.",
}


def any_of(*options: Schema) -> Schema:
    return {"anyOf": list(options)}


def described(schema: Schema, text: str) -> Schema:
    """With the text that an editor shows on hover. Whatever stands beside a `$ref` is ignored."""
    if not text:
        return schema
    return {"description": text} | ({"allOf": [schema]} if "$ref" in schema else schema)


def mapping(properties: Mapping[str, Schema], required: Iterable[str] = ()) -> Schema:
    """A mapping with these keys and no others."""
    schema = {"type": "object", "properties": dict(properties), "additionalProperties": False}
    return schema | ({"required": names} if (names := list(required)) else {})


def mapping_of(item: Schema) -> Schema:
    return {"type": "object", "additionalProperties": item}


def list_of(item: Schema, count: int | None = None) -> Schema:
    length = {} if count is None else {"minItems": count, "maxItems": count}
    return {"type": "array", "items": item, **length}


class Definitions(dict[str, Schema]):
    """The parts of one schema that are used more than once, or by themselves."""

    def refer(self, name: str, make: Callable[[], Schema]) -> Schema:
        name = name.encode("ascii", "backslashreplace").decode().replace("\\", "_")
        if name not in self:
            self[name] = {}
            self[name] = make()
        return {"$ref": f"#/definitions/{name}"}

    def document(self, title: str, root: Schema) -> Schema:
        """Draft 7 is the newest that every YAML editor reads."""
        draft = "http://json-schema.org/draft-07/schema#"
        return {"$schema": draft, "title": title, **root, "definitions": dict(self)}


class Values:
    """Schemas of kinds. If `partial`, a mapping may leave out any key, or remove it by `null`."""

    def __init__(self, definitions: Definitions, *, partial: bool = False) -> None:
        self._definitions, self._partial = definitions, partial
        self._classes: dict[type, str] = {}

    def of(self, kind: Kind) -> Schema:
        match kind:
            case kinds.Anything():
                return {}
            case kinds.Nothing():
                return NULL
            case kinds.Either(options):
                return any_of(*map(self.of, options))
            case kinds.Number():
                return self._number(kind)
            case kinds.Text(()) | kinds.File():
                return TEXT
            case kinds.Flag():
                expression = {"type": "string", "pattern": r"\W"}
                return any_of({"type": "boolean"}, {"enum": list(FLAGS)}, expression)
            case kinds.Heading():
                return self._define("direction", self._direction)
            case kinds.Record(python):
                unique = f"{python.__name__}-{len(self._classes)}"
                name = self._classes.setdefault(python, unique)
                return self._define(name, lambda: any_of(*self._record(python), VARIABLE))
        return any_of(*self._spellings(kind), VARIABLE)

    def key(self, kind: Kind, doc: str = "") -> Schema:
        """The schema of a key's value, described by its documentation and its kind."""
        return described(self.of(kind), f"{doc}\n\nTakes {kind.wanted}.".strip())

    def mapping(self, properties: Mapping[str, Schema], required: Iterable[str] = ()) -> Schema:
        if self._partial:
            return mapping({name: self.entry(schema) for name, schema in properties.items()})
        return mapping(properties, required)

    def entry(self, schema: Schema) -> Schema:
        """A value in a mapping."""
        if not self._partial:
            return schema
        return described(any_of(schema, NULL), schema.get("description", ""))

    def pose(self, **more: Schema) -> Schema:
        """A pose that is written out."""
        keys = {name: self.key(key.kind, _POSE_DOCS[name]) for name, key in POSE_KEYS.items()}
        keys["quaternion"] = described(self._keys(QUATERNION_KEYS, {}), _POSE_DOCS["quaternion"])
        once = {} if self._partial else {"not": {"required": ["rpy", "quaternion"]}}
        return self.mapping(keys | more) | once

    def inputs(self) -> Schema:
        """The `inputs:` of a tree, a subtree or a cell."""
        wrapped = {"type": "string", "pattern": rf"^(list|Between)\[\s*({'|'.join(TYPES)})\s*\]$"}
        keys = {
            "type": described(any_of({"enum": list(TYPES)}, wrapped), "Else the default's."),
            "default": described({}, "Without one, whoever uses the file must give a value."),
            "min": described(TEXT, "The least that it may be."),
            "max": described(TEXT, "The most that it may be."),
            "choices": described(list_of(TEXT), "The only values that it may have."),
            "description": TEXT,
        }
        declared = {"type": "object", **any_of(*({"required": [key]} for key in DECLARATION_KEYS))}
        one = any_of(self.mapping({key: keys[key] for key in DECLARATION_KEYS}), {"not": declared})
        schema = any_of(mapping_of(one) | {"propertyNames": NAME}, NULL)
        return described(schema, "Values by name: a default, or {type, default, min, max}.")

    def _define(self, name: str, make: Callable[[], Schema]) -> Schema:
        return self._definitions.refer(("partial-" if self._partial else "") + name, make)

    def _spellings(self, kind: Kind) -> list[Schema]:
        match kind:
            case kinds.Text(choices):
                return [{"enum": list(choices)}]
            case kinds.Vector(item, count):
                return [list_of(self.of(item), count)]
            case kinds.ListOf(item):
                return [list_of(self.of(item))]
            case kinds.Row(items):
                return [list_of({}, len(items)) | {"items": list(map(self.of, items))}]
            case kinds.MapOf(item):
                return [mapping_of(self.entry(self.of(item)))]
            case kinds.Spread(item):
                between = described(list_of(self.of(item), 2), "Drawn anew for each seed.")
                return [self.of(item), mapping({"between": between}, ["between"])]
        return []

    def _number(self, kind: kinds.Number) -> Schema:
        name = "quantity" + "_".join(map(str, vars(kind.dimension).values()))
        written = self._definitions.refer(name, lambda: _quantity(kind))
        if kind.dimension != units.PLAIN:
            return written
        bare: Schema = {"type": "integer" if kind.python is int else "number"}
        for bounds in kind.ranges:
            limits = {"minimum": bounds.min, "exclusiveMinimum": bounds.above}
            limits["maximum"] = bounds.max
            bare |= {word: limit for word, limit in limits.items() if limit is not None}
        return any_of(bare | ({"enum": list(kind.choices)} if kind.choices else {}), written)

    def _direction(self) -> Schema:
        axis = {"type": "string", "pattern": r"^[-+−]?\s*[xyzXYZ]$", "examples": ["-z", "z"]}
        frame = any_of({"enum": ["base", "tool"]}, self.of(kinds.POSE))
        keys = {"axis": self.of(kinds.Heading()), "frame": described(frame, "Whose axis it is.")}
        vector = list_of(self.of(kinds.Number()), 3)
        return any_of(axis, vector, self.mapping(keys, ["axis"]), VARIABLE)

    def _record(self, python: type) -> list[Schema]:
        if python is Pose:
            return [self.pose()]
        if isinstance(python, EnumType):
            names = [spelling for name in python.__members__ for spelling in (name.lower(), name)]
            return [{"enum": list(dict.fromkeys(names))}]
        if (keys := keys_of(python)) is None:
            return []
        summary = (inspect.getdoc(python) or "").partition("\n\n")[0]
        return [described(self._keys(keys, field_docs(python)), summary)]

    def _keys(self, keys: Mapping[str, Key], docs: Mapping[str, str]) -> Schema:
        properties = {name: self.key(key.kind, docs.get(name, "")) for name, key in keys.items()}
        return self.mapping(properties, [name for name, key in keys.items() if key.required])


def field_docs(python: type) -> dict[str, str]:
    """The string under each field of a class and its bases, which only the source has."""
    docs = {}
    for owner in reversed(python.__mro__):
        for pair in pairwise(_class_bodies(inspect.getmodule(owner)).get(owner.__name__, ())):
            match pair:
                case ast.AnnAssign(ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    docs[name] = " ".join(text.split())
    return docs


@cache
def _class_bodies(module: Any) -> dict[str, list[ast.stmt]]:
    """Asked for each class's source, `inspect` would parse the whole module every time."""
    try:
        nodes = ast.walk(ast.parse(inspect.getsource(module)))
    except (OSError, TypeError):  # It is built in, or was not defined in a file.
        return {}
    return {node.name: node.body for node in nodes if isinstance(node, ast.ClassDef)}


def _quantity(kind: kinds.Number) -> Schema:
    """Text with a digit or a `$name`, unless it is one number with a unit of something else."""
    names = [*units.COMMON, *_COMPOUND_UNITS]
    others = "|".join(name for name in names if units.parse_unit(name).dimension != kind.dimension)
    or_none = "" if kind.dimension == units.PLAIN else "?"
    return {
        "type": "string",
        "pattern": rf"^(?![-+]?{units.NUMBER}\s*(?:{others}){or_none}$)[\s\S]*[0-9$]",
        "errorMessage": f"Write {kinds.Number(kind.dimension).wanted}.",
    }
