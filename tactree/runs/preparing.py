"""What skills do before a run, since it would take too long within a tick."""

from collections.abc import Container
from dataclasses import replace
from pathlib import Path

from tactree.core.problems import Problems
from tactree.trees.plan import Tree


def prepare_skills(tree: Tree, mocked: Container[str]) -> None:
    """Raises one `InputError` with every problem. A call that can never start is left out."""
    problems, absent = Problems(), tree.cell.absent
    for call, known in tree.preparations:
        needs = zip(call.skill.devices, call.devices, strict=True)
        present = all(need.optional or name not in absent for need, name in needs)
        if present and not any(name in mocked for name in call.names):
            with problems:
                call.skill.prepare(known)
    problems.raise_any()


def open_given_files(tree: Tree) -> None:
    """Prepare just the calls that name a file, since no other can be the user's mistake."""
    given = (it for it in tree.preparations if any(isinstance(v, Path) for v in it[1].values()))
    prepare_skills(replace(tree, preparations=tuple(given)), ())
