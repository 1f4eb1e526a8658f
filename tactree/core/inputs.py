"""The `inputs:` of trees, subtrees and cells, and their `--set` overrides."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, get_origin

from tactree.core import kinds, quantities
from tactree.core.annotations import kind_of, marked
from tactree.core.document import Node, Scalar, Table, as_table, as_text, is_null, parse_yaml, wrong
from tactree.core.errors import Place, suggest
from tactree.core.geometry import Pose, Wrench
from tactree.core.kinds import Kind
from tactree.core.problems import Problems, each, mistake, quoted
from tactree.core.terms import Constant, Scope, Term
from tactree.core.values import FLAGS, read_term, read_value, widened

TYPES = {
    name: kind_of(alias)
    for name, alias in vars(quantities).items()
    if get_origin(alias) is Annotated and not alias.__parameters__
} | {python.__name__: kind_of(python) for python in (Pose, Wrench, Path, int, float, bool, str)}
"""What `type:` may say. Each also goes inside `list[...]`, and a quantity in `Between[...]`."""
DECLARATION_KEYS = ("type", "default", "min", "max", "choices", "description")
BUILT_IN = ("frames", "postures", "failure", "stop_requested")
"""The variables that tactree itself provides."""


@dataclass(frozen=True)
class Input:
    name: str
    place: Place
    kind: Kind
    default: Term | None
    """None if whoever uses the file must give a value."""
    description: str = ""


def check_name(name: str, place: Place) -> str:
    """Refuse what could not be read back as `$name`."""
    if name in BUILT_IN:
        raise mistake(place, f"${name} is built in; choose another name")
    if not name.isidentifier():
        cure = "leave out the $" if name.startswith("$") else "use letters, digits and _"
        raise mistake(place, f"{quoted(name)} cannot name a variable; {cure}")
    return name


def read_inputs(node: Node | None, scope: Scope | None = None) -> dict[str, Input]:
    """The declarations under an `inputs:` key, which may be absent."""
    table = as_table(node, "inputs") if node else Table(Place(""))
    inputs = each(lambda name: read_input(table, name, scope or Scope()), table.entries)
    return {declared.name: declared for declared in inputs}


def read_input(table: Table, name: str, scope: Scope) -> Input:
    node, place = table.entries[name], table.key_places[name]
    check_name(name, place)
    given = {"default": node}
    if isinstance(node, Table) and node.entries.keys() & DECLARATION_KEYS:
        node.check_keys(f"the input {name}", DECLARATION_KEYS)
        given = node.entries
    kind = _bounded(_declared_kind(name, place, given, scope), given, scope)
    if "default" in given and is_null(given["default"]):
        kind = kinds.Either((kind, kinds.Nothing()))
    default = read_term(kind, given["default"], name, scope) if "default" in given else None
    description = as_text(given["description"], "description") if "description" in given else ""
    return Input(name, place, kind, default, description)


def settle(
    inputs: Mapping[str, Input],
    settings: Mapping[str, str],
    scope: Scope | None = None,
    prefix: str = "",
    of_cell: Collection[str] = (),
) -> dict[str, Constant]:
    """Each input's value: its setting, or else its default.

    `settings` maps names to the text after `--set name=`. Messages put `prefix` before a name.
    `of_cell` names the inputs of a tree's cell, which a setting may have been meant for.
    """
    problems, values = Problems(), {}
    for name in settings.keys() - inputs.keys():
        cure = suggest(prefix + name, [prefix + known for known in inputs])
        if name.startswith(prefix) and name.removeprefix(prefix) in inputs:
            cure = f"here it is just {quoted(name.removeprefix(prefix))}"
        if name in of_cell:
            cure = f'did you mean "cell.{name}"?'
        problems.add(Place(f"--set {prefix}{name}"), f"there is no input {quoted(name)}; {cure}")
    for name, declared in inputs.items():
        with problems:
            values[name] = _settled(declared, settings.get(name), scope, prefix + name)
    problems.raise_any()
    return values


def _settled(declared: Input, setting: str | None, scope: Scope | None, label: str) -> Constant:
    kind, source = declared.kind, f"--set {label}"
    if setting is not None:
        is_text = isinstance(kind, kinds.Text | kinds.File)
        node = Scalar(Place(source), setting, True) if is_text else parse_yaml(setting, source)
        return Constant(kind, read_value(kind, node, declared.name, scope))
    if isinstance(declared.default, Constant):
        return Constant(kind, declared.default.value)
    raise mistake(
        declared.place, f"{declared.name} has no value; give a fixed default, or {source}=..."
    )


def _declared_kind(name: str, place: Place, given: Mapping[str, Node], scope: Scope) -> Kind:
    if "type" in given:
        return _named_kind(as_text(given["type"], "type"), given["type"].place)
    if "default" not in given or is_null(given["default"]):
        raise mistake(place, f'{name} needs a default or a type, as in "{name}: {{type: Length}}"')
    default = given["default"]
    if isinstance(default, Scalar) and not default.quoted and default.text in TYPES:
        cure = f'write "{name}: {{type: {default.text}}}", or quote it'
        raise mistake(default.place, f"this default is the name of a type; {cure}")
    kind = widened(read_term(kinds.Anything(), default, name, scope).kind)
    is_bare = isinstance(default, Scalar) and not default.quoted and "choices" not in given
    if is_bare and kind == kinds.Text() and (word := as_text(default, name)).lower() in FLAGS:
        cure = f"write {str(FLAGS[word.lower()]).lower()}, or quote it if you mean the text"
        raise mistake(default.place, f"the default {word} would make {name} text; {cure}")
    return kind


def _named_kind(text: str, place: Place) -> Kind:
    wrapped = re.fullmatch(r"(list|Between)\[\s*(\w+)\s*\]", text)
    name = wrapped[2] if wrapped else text
    if name not in TYPES:
        raise mistake(place, f"there is no type {quoted(name)}; {suggest(name, TYPES)}")
    if wrapped and wrapped[1] == "Between" and not isinstance(TYPES[name], kinds.Number):
        raise mistake(place, f"{name} has no order; put a quantity such as Length in Between[...]")
    if wrapped:
        return kinds.ListOf(TYPES[name]) if wrapped[1] == "list" else kinds.Spread(TYPES[name])
    return TYPES[name]


def _bounded(kind: Kind, given: Mapping[str, Node], scope: Scope) -> Kind:
    number = getattr(kind, "item", kind)
    for bound in ("min", "max"):
        if bound in given:
            if not isinstance(number, kinds.Number):
                raise mistake(given[bound].place, f"{kind} has no {bound}; remove it")
            value = read_value(getattr(kind, "item", kind), given[bound], bound, scope)
            kind = marked(kind, quantities.Range(**{bound: value}))
    if "choices" in given:
        if not isinstance(kind, kinds.Number | kinds.Text):
            raise mistake(given["choices"].place, f"{kind} has no choices; remove them")
        choices = read_value(kinds.ListOf(kind), given["choices"], "choices", scope)
        if not choices:
            raise wrong(given["choices"], "choices", "at least one value")
        kind = replace(kind, choices=choices)
    return kind
