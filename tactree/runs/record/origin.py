"""Keeping what a tree was loaded from, so that a record needs none of the original files."""

import math
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from types import ModuleType
from typing import Any

import yaml

from tactree.cells.files import find_cell, read_layers
from tactree.core.document import Items, Node, Scalar, as_list, as_table, as_text, read_yaml
from tactree.core.problems import Problems
from tactree.runs.record.model import Origin
from tactree.runs.result import jsonable
from tactree.skills.registry import Source
from tactree.trees.plan import Tree
from tactree.trees.sources import find_tree


def capture(
    tree: Tree,
    *,
    settings: Mapping[str, str] | None = None,
    skills: Iterable[Source] = (),
) -> Origin:
    """Read the tree's files again. Call this as it is loaded, before anyone can edit them."""
    tree_files = _linked(Path(tree.root.place.file), "include")
    cell_files = _linked(tree.cell.path, "extends") if tree.cell.path else []
    return Origin(
        sources={str(path): _text(path) for path in (*tree_files, *cell_files)},
        tree_files=tuple(map(str, tree_files)),
        cell_files=tuple(map(str, cell_files)),
        resolved_cell=_as_yaml(read_layers(cell_files[0], Problems())) if cell_files else None,
        settings=dict(settings or {}),
        skills=tuple(map(_name, skills)),
    )


def _linked(first: Path, key: str) -> list[Path]:
    """A file and all that it names under `key`, depth first. A tree built in Python has none."""
    found: dict[Path, Path] = {}

    def visit(path: Path) -> None:
        if found.setdefault(path.resolve(), path) is path:
            links = as_table(read_yaml(path), "this file").entries.get(key)
            for link in as_list(links) if links else ():
                name, place = as_text(link, key), link.place
                is_tree = key == "include"
                visit(find_tree(name, path.parent, place) if is_tree else find_cell(name, place))

    if os.path.isfile(first):
        visit(first)
    return list(found.values())


def _text(path: Path) -> str:
    data = path.read_bytes()
    return data.decode(yaml.reader.Reader(data).encoding).removeprefix("\ufeff")


def _name(source: Source) -> str:
    if isinstance(source, str | Path):
        return str(source)
    return source.__name__ if isinstance(source, ModuleType) else source.place.file


def _as_yaml(root: Node) -> str:
    def events(node: Node) -> Iterator[yaml.Event]:
        if isinstance(node, Scalar):
            text = "null" if node.is_null else node.text
            yield yaml.ScalarEvent(None, None, (not node.quoted, True), text)
        elif isinstance(node, Items):
            yield yaml.SequenceStartEvent(None, None, True)
            for item in node.items:
                yield from events(item)
            yield yaml.SequenceEndEvent()
        else:
            yield yaml.MappingStartEvent(None, None, True)
            for key, value in node.entries.items():
                yield yaml.ScalarEvent(None, None, (True, True), key)
                yield from events(value)
            yield yaml.MappingEndEvent()

    stream = [yaml.StreamStartEvent(), yaml.DocumentStartEvent(), *events(root)]
    stream += [yaml.DocumentEndEvent(), yaml.StreamEndEvent()]
    return str(yaml.emit(stream, allow_unicode=True, width=math.inf))


def inputs_of(tree: Tree) -> dict[str, Any]:
    """The value of each input of the tree and of its cell, by the name that `--set` gives it."""
    of_cell = {f"cell.{name}": value for name, value in tree.cell.inputs.items()}
    return dict(jsonable({**tree.inputs, **of_cell}))
