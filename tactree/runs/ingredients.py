"""The files that a task's trials depend on."""

import dataclasses
import inspect
import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Literal, TypeAlias

from tactree.core.document import Node
from tactree.hal.sim.objects import Imported
from tactree.runs.references import MODELS, PACKAGE, assets_of, code_of, files_named_in
from tactree.runs.task import Task
from tactree.skills.model import Skill

Part: TypeAlias = Literal["tree", "cell", "skills", "models", "data"]


def files_of(task: Task) -> dict[Part, list[Path]]:
    """`data` are the other files that ports and skills name. Shipped skills do not count.

    A file whose name a skill or the run computes cannot be known.
    """
    tree, origin = task.tree, task.origin
    skills = {call.skill for call in tree.calls()}
    defaults = [
        parameter.default
        for skill in skills
        for parameter in inspect.signature(skill.function).parameters.values()
    ]
    texts = [Path(it) for it in tree.inputs.values() if isinstance(it, str) and it.endswith(MODELS)]
    scenes = [thing.mjcf for thing in task.cell.objects.values() if isinstance(thing, Imported)]
    code = sorted(filter(os.path.isfile, {file for skill in skills for file in _code(skill)}))
    named = {*_paths_in([tree.root, tree.inputs, tree.preparations, defaults, texts])}
    others = sorted(named.union(*map(files_named_in, code)) - {*code})
    found: dict[Part, Iterable[Path]] = {
        "tree": map(Path, origin.tree_files if origin else ()),
        "cell": [
            *map(Path, origin.cell_files if origin else ()),
            *_paths_in(task.cell),
            *(file for scene in scenes for files in assets_of(scene) for file in files),
        ],
        "skills": code,
        "models": [path for path in others if path.suffix in MODELS],
        "data": [path for path in others if path.suffix not in MODELS],
    }
    return {part: list(filter(os.path.isfile, dict.fromkeys(found[part]))) for part in found}


def _paths_in(value: object) -> Iterator[Path]:
    pending, seen = [value], set()
    while pending:
        if id(value := pending.pop()) in seen or isinstance(value, Node | type):
            continue
        seen.add(id(value))
        if isinstance(value, Path):
            yield value
        elif isinstance(value, Mapping):
            pending += value.values()
        elif isinstance(value, list | tuple):
            pending += value
        elif dataclasses.is_dataclass(value):
            pending += [getattr(value, field.name, None) for field in dataclasses.fields(value)]


def _code(skill: Skill[..., object]) -> set[Path]:
    """A user's file, and the user's modules that it imports."""
    first = Path(skill.place.file).resolve()
    if first.is_relative_to(PACKAGE):
        return set()
    return {first, *code_of(skill.__module__).values()}
