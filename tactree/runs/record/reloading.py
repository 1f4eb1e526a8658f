"""The tree to replay: the recorded one from the record's own texts, or an edited one."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path

from tactree.cells.cell import Cell
from tactree.cells.loading import CellReader
from tactree.cells.signals import unscripted
from tactree.core.document import Node, Scalar, Table, as_table, parse_yaml
from tactree.core.errors import Place
from tactree.core.problems import Problems, mistake
from tactree.runs.hardware import slowed
from tactree.runs.record.model import Origin, Record
from tactree.runs.record.origin import inputs_of
from tactree.runs.rehearsal import on_simulator
from tactree.runs.resuming import with_progress
from tactree.skills.registry import Source, load_skills
from tactree.trees.loading import read_tree
from tactree.trees.plan import Tree
from tactree.trees.sources import Sources, find_tree

_CELL = "cell."
_SIMULATION_ONLY = ("objects", "faults", "operator", "goal")
"""A replay has no use for these, and they may name files that are gone."""


def reload_tree(
    record: Record, edited: Path | str | None, settings: Mapping[str, str], skills: Iterable[Source]
) -> Tree:
    """Always on the recorded cell, with `settings` laid over the recorded ones."""
    origin, here, problems = record.origin, Place(str(record.path)), Problems()
    if origin.resolved_cell is None or not (edited or origin.tree_files):
        raise mistake(here, "this tree or its cell was built in Python; record one from files")
    sources_of_skills = list(skills)
    known = load_skills(sources_of_skills)
    chosen = {**origin.settings, **settings}
    cell = _cell(origin, {k.removeprefix(_CELL): v for k, v in chosen.items() if _of_cell(k)})
    if record.backend == "rehearsal":
        cell = on_simulator(cell)
    with problems:
        path = find_tree(edited) if edited else Path(origin.tree_files[0])
        sources = Sources(path, problems) if edited else _RecordedSources(origin, problems)
        declared = sources.main.entries.get("inputs")
        inputs = declared.entries if isinstance(declared, Table) else {}
        own = {
            k: v for k, v in chosen.items() if not _of_cell(k) and (k in inputs or k in settings)
        }
        tree = read_tree(path.stem, sources, cell, own, known, problems)
    if problems.failed and origin.skills and not sources_of_skills:
        cure = "a replay runs no code unless you name it, so add --skills if you trust it"
        problems.add(here, f"the run had skills from {', '.join(origin.skills)}; {cure}")
    problems.raise_any()
    assert tree is not None
    tree = with_progress(tree, {k: v for k, v in origin.progress.items() if k not in settings})
    if not edited and not settings:
        _require_recorded_inputs(tree, record)
    return tree


def _of_cell(setting: str) -> bool:
    return setting.startswith(_CELL)


def _cell(origin: Origin, settings: Mapping[str, str]) -> Cell:
    problems, path = Problems(), Path(origin.cell_files[0])
    with problems:
        table = as_table(parse_yaml(origin.resolved_cell or "", f"{path} (merged)"), "a cell")
        cell = CellReader(_for_replay(table), problems).read(path, settings)
    problems.raise_any()
    return slowed(cell, origin.speed)


def _for_replay(cell: Table) -> Table:
    """Of the objects only surfaces stay, since frames come from them."""
    kept, objects = unscripted(cell).without(*_SIMULATION_ONLY), cell.entries.get("objects")
    if not isinstance(objects, Table):
        return kept
    surfaces: dict[str, Node] = {
        name: node.without("on")
        for name, node in objects.entries.items()
        if isinstance(node, Table) and isinstance(kind := node.entries.get("type"), Scalar)
        if kind.text == "surface"
    }
    return replace(kept, entries=kept.entries | {"objects": replace(objects, entries=surfaces)})


def _require_recorded_inputs(tree: Tree, record: Record) -> None:
    for name, value in inputs_of(tree).items():
        if (recorded := record.inputs.get(name)) != value:
            cause = f"{name} was {recorded} in the run, but the recorded files give {value}"
            raise mistake(Place(str(record.path)), f"{cause}; give its value with --set")


class _RecordedSources(Sources):
    """Opens no file. Every value keeps the place that it had in the run."""

    def __init__(self, origin: Origin, problems: Problems) -> None:
        self.subtrees, self.complete, self._problems = {}, True, problems
        tables = [
            as_table(parse_yaml(origin.sources[name], name, problems), "a tree")
            for name in origin.tree_files
        ]
        self.main = tables[0]
        for table in tables:
            if subtrees := table.entries.get("subtrees"):
                self.collect(as_table(subtrees, "subtrees"))
