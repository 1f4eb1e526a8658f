"""Finding a cell's file, and laying it over those that it `extends`."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from tactree.core.document import (
    Items,
    Node,
    Scalar,
    Table,
    as_table,
    as_text,
    is_null,
    parse_yaml,
    read_yaml,
)
from tactree.core.errors import Place, suggest
from tactree.core.inputs import DECLARATION_KEYS
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.shipped import unrivalled

LIBRARY = Path(__file__).parent / "library"
MAX_LAYERS = 20
_RIVALS = {"rpy": "quaternion", "quaternion": "rpy"}
"""Two ways to say one thing, so that either replaces the other."""
_LIMITS = {"damage", "gentle"}
"""The goals that only bound the force, which a tree meets by doing nothing."""


def shipped_cells() -> dict[str, Path]:
    return {path.stem: path for path in sorted(LIBRARY.glob("*.yaml"))}


def is_shipped(file: str | Path) -> bool:
    return Path(file).resolve().is_relative_to(LIBRARY.resolve())


def find_cell(name: str | Path, named_at: Place | None = None) -> Path:
    """A shipped cell by its name, or else a file, relative to the one that names it."""
    shipped, folder = shipped_cells(), Path(named_at.file).parent if named_at else Path()
    if isinstance(name, str) and name in shipped:
        return unrivalled(shipped[name], folder, named_at, foreign=("do", "subtrees"))
    path = folder / name
    if not os.path.isfile(path):
        cure = "check the path" if path.suffix else suggest(str(name), shipped)
        raise mistake(named_at or Place(str(name)), f"there is no cell {quoted(str(name))}; {cure}")
    return path


def read_layers(path: Path, problems: Problems, content: bytes | None = None) -> Table:
    """The file merged with all that it extends. Every value keeps its own place."""
    top = read_yaml(path, problems) if content is None else parse_yaml(content, str(path), problems)
    seen, layers = [path.resolve()], [as_table(top, "a cell")]
    while link := layers[-1].entries.get("extends"):
        path = find_cell(as_text(link, "extends"), link.place)
        if path.resolve() in seen:
            circle = " extends ".join(each.name for each in [*seen, path])
            raise mistake(link.place, f"this goes in a circle ({circle}); remove one extends")
        if len(layers) == MAX_LAYERS:
            raise mistake(link.place, f"more than {MAX_LAYERS} cells extend one another; join some")
        seen.append(path.resolve())
        layers.append(as_table(read_yaml(path, problems), "a cell"))
    cell = layers[-1]
    for layer in reversed(layers[:-1]):
        cell = _merged(_as_declarations(cell), _as_declarations(layer), problems)
    _check_inputs_are_read(cell, layers, problems)
    return cell.without("extends", *(key for key, node in cell.entries.items() if is_null(node)))


def _check_inputs_are_read(cell: Table, layers: list[Table], problems: Problems) -> None:
    """A misspelt override declares a new input. A read counts even if a later layer replaced it."""
    inputs = cell.entries.get("inputs")
    if not isinstance(inputs, Table):
        return
    read = {name for layer in layers for name in _names_in(layer.without("description", "inputs"))}
    for name in filter(str.isidentifier, inputs.entries.keys() - read):
        cure = suggest(name, read & inputs.entries.keys())
        if not cure.startswith("did"):
            cure = f"use it as ${name}, or remove it"
        problems.add(inputs.key_places[name], f"nothing reads the input {quoted(name)}; {cure}")


def _names_in(node: Node) -> Iterator[str]:
    if isinstance(node, Scalar):
        yield from re.findall(r"\$\{?(\w+)", node.text)
    else:
        for child in node.items if isinstance(node, Items) else node.entries.values():
            yield from _names_in(child)


def _merged(base: Table, top: Table, problems: Problems) -> Table:
    """Mappings merge key by key, `null` removes a key, and anything else replaces the old."""
    _check_parent_is_restated(base, top, problems)
    _check_goals_remain(base, top, problems)
    entries = base.without(*(_RIVALS[key] for key in top.entries if key in _RIVALS)).entries
    for key, node in top.entries.items():
        below = entries.get(key)
        if isinstance(below, Table) and isinstance(node, Table):
            entries[key] = _merged(below, node, problems)
        elif below and isinstance(node, Scalar) and node.is_null and node.text:
            del entries[key]
        elif not (isinstance(below, Table) and is_null(node)):  # An empty section changes nothing.
            entries[key] = node
    return Table(top.place, entries, base.key_places | top.key_places)


def _check_parent_is_restated(base: Table, top: Table, problems: Problems) -> None:
    """Whoever writes a position must see what it is measured from."""
    parent, position = base.entries.get("parent"), top.entries.get("position")
    is_given = isinstance(position, Items | Scalar) and not is_null(position)
    if parent and is_given and "parent" not in top.entries:
        kept = f'"parent: {parent.text}"' if isinstance(parent, Scalar) else 'that "parent"'
        cause = f"this position would be relative to the parent given at {parent.place}"
        cure = f'add {kept} to keep that, or "parent: null" to measure it from the origin'
        problems.add(top.key_places["position"], f"{cause}; {cure}")


def _check_goals_remain(base: Table, top: Table, problems: Problems) -> None:
    for key in top.entries.keys() & base.entries.keys() & {"all", "any"}:
        if _only_limits(top.entries[key]) and not _only_limits(base.entries[key]):
            cause = "this list replaces the inherited goals by limits, which doing nothing meets"
            cure = f'write "goal: {{damage: 25 N}}", with "{key}: null" only to drop the others'
            problems.add(top.key_places[key], f"{cause}; {cure}")


def _only_limits(node: Node) -> bool:
    goals = node.items if isinstance(node, Items) else []
    return bool(goals) and all(isinstance(it, Table) and {*it.entries} <= _LIMITS for it in goals)


def _as_declarations(cell: Table) -> Table:
    """Spell `x: 1 mm` as `x: {default: 1 mm}`, so that a new default keeps the type and bounds."""
    inputs = cell.entries.get("inputs")
    if not isinstance(inputs, Table):
        return cell

    def declared(node: Node) -> Node:
        if is_null(node) or (isinstance(node, Table) and node.entries.keys() & DECLARATION_KEYS):
            return node
        return Table(node.place, {"default": node}, {"default": node.place})

    entries = {name: declared(node) for name, node in inputs.entries.items()}
    inputs = Table(inputs.place, entries, inputs.key_places)
    return Table(cell.place, cell.entries | {"inputs": inputs}, cell.key_places)
