"""From a tree's file to its plan, or to every mistake in it."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tactree.cells.cell import Cell
from tactree.cells.files import find_cell, shipped_cells
from tactree.cells.loading import load_cell
from tactree.core.collector import collector_paused
from tactree.core.document import Scalar, as_text
from tactree.core.errors import InputError, Place, suggest
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.quantities import Duration, Positive
from tactree.core.values import read_value
from tactree.skills.model import Skill
from tactree.skills.registry import load_skills
from tactree.trees.arguments import check_arguments
from tactree.trees.extent import TooLarge
from tactree.trees.grammar import FORMS
from tactree.trees.plan import Tree
from tactree.trees.routines import Routines
from tactree.trees.sources import Sources, find_tree

DEFAULT_CELL = "fake"
NO_LIMIT = "none"
_CELL_PREFIX = "cell."


@collector_paused()
def load_tree(
    tree: str | Path,
    *,
    cell: Cell | str | Path | None = None,
    settings: Mapping[str, str] | None = None,
    skills: Mapping[str, Skill[..., Any]] | None = None,
) -> Tree:
    """Read and check a tree. Raises one `InputError` with every problem, in file order.

    Args:
        tree: A file, or the name of a shipped tree.
        cell: Where it is to run, instead of the cell that the file names.
        settings: The text of each `--set`, by `input` or `cell.input`.
        skills: By name. By default, the shipped and the installed ones.
    """
    problems, settings = Problems(), settings or {}
    skills = load_skills() if skills is None else skills
    for name in skills.keys() & FORMS.keys():
        problems.add(skills[name].place, f'"{name}" is a node of the language; rename the skill')
    of_tree = {key: text for key, text in settings.items() if not key.startswith(_CELL_PREFIX)}
    of_cell = {key.removeprefix(_CELL_PREFIX): settings[key] for key in settings.keys() - of_tree}
    with problems:
        path = find_tree(tree)
        sources, room = Sources(path, problems), None
        with problems:
            room = _cell(cell, sources, of_cell)
        if checked := read_tree(path.stem, sources, room, of_tree, skills, problems):
            return checked
    raise InputError(*sorted(problems.found))


def read_tree(
    name: str,
    sources: Sources,
    cell: Cell | None,
    settings: Mapping[str, str],
    skills: Mapping[str, Skill[..., Any]],
    problems: Problems,
) -> Tree | None:
    """The tree in files that are open already, unless it or anything before it has a problem."""
    routines = Routines(sources, cell, skills, problems)
    try:
        root, inputs = routines.main(name, settings)
        # Before the subtrees that nothing calls.
        frames, heeds_stop = tuple(sorted(routines.usage.frames)), routines.usage.stop
        subtrees = routines.subtrees()
    except TooLarge as error:
        raise InputError(error.problem) from None
    preparations = check_arguments(root, cell.rig if cell else None, problems)
    time_limit = None
    stated = sources.main.entries.get("time_limit")
    if isinstance(stated, Scalar) and stated.text == NO_LIMIT:
        time_limit = math.inf
    elif stated:
        with problems:
            time_limit = read_value(Positive[Duration], stated, "time_limit")
    if cell is None or problems.failed:
        return None
    tree = Tree(
        root=root,
        cell=cell,
        inputs=inputs,
        declared=routines.declared,
        subtrees=subtrees,
        frames=frames,
        preparations=preparations,
        time_limit=time_limit,
        heeds_stop=heeds_stop,
    )
    _check_cues(tree, problems)
    return None if problems.failed else tree


def _check_cues(tree: Tree, problems: Problems) -> None:
    """The nodes that the cell's faults and its scripted stop wait for."""
    cell, stop = tree.cell, tree.cell.operator.stop
    cues = [(fault.when, place) for fault, place in cell.faults if cell.backend == "sim"]
    if stop and tree.heeds_stop:
        cues.append((stop.when, Place(f"{cell.place.file}: operator.stop")))
    if not cues:
        return
    names = {tree.name, *(name for node in tree.walk() for name in node.names)}
    for name, place in cues:
        if name is not None and name not in names:
            problems.add(place, f"the tree has no node {quoted(name)}; {suggest(name, names)}")


def _cell(cell: Cell | str | Path | None, sources: Sources, settings: Mapping[str, str]) -> Cell:
    if isinstance(cell, Cell):
        for name in settings:
            cure = "give the cell's file or name instead"
            raise mistake(Place(f"--set cell.{name}"), f"this cell is built already; {cure}")
        return cell
    if cell is None and (named := sources.main.entries.get("cell")):
        cell = find_cell(as_text(named, "cell"), named.place)
    return load_cell(cell or shipped_cells()[DEFAULT_CELL], settings)
