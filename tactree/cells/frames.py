"""A cell's `frames`: poses, lists of poses and grids, which may stand on one another."""

import itertools
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter

import numpy as np

from tactree.cells.cell import Frame
from tactree.cells.files import is_shipped
from tactree.core.document import Items, Node, Scalar, Table
from tactree.core.geometry import Pose
from tactree.core.problems import Problems, mistake
from tactree.core.quantities import Length, Positive
from tactree.core.terms import Scope, frames_term
from tactree.core.values import POSE_KEYS, read_value

MAX_POSES = 10_000
"""In all the frames of a cell together."""


@dataclass(frozen=True)
class Grid:
    """Poses in rows along a frame's own x, y and z. The first is the frame itself."""

    count: tuple[Positive[int], ...]
    pitch: tuple[Length, ...]

    def __post_init__(self) -> None:
        if not 1 <= len(self.count) == len(self.pitch) <= 3:
            raise ValueError("count and pitch need one entry each for x, x and y, or x, y and z")

    def poses(self, origin: Pose) -> tuple[Pose, ...]:
        """x changes fastest."""
        steps = origin.rotation[:, : len(self.pitch)] * self.pitch
        indices = itertools.product(*map(range, reversed(self.count)))
        return tuple(origin.shifted(steps @ np.array(index[::-1])) for index in indices)


def read_frames(table: Table, scope: Scope, problems: Problems) -> dict[str, Frame]:
    """Read the frames, parents first, and put `$frames` into the scope.

    A frame with a mistake is left at the origin, so that its users are still checked.
    """
    unread = (Pose(),) * MAX_POSES
    term = scope.names["frames"] = frames_term(
        {name: unread if _is_list(node) else unread[0] for name, node in table.entries.items()}
    )
    frames: dict[str, Frame] = term.value
    room = MAX_POSES
    for name in _parents_first(table, problems):
        with problems:
            frame = frames[name] = _read_frame(table.entries[name], name, scope, room)
            room -= 1 if isinstance(frame, Pose) else len(frame)
    return frames


def untaught_frames(table: Table) -> dict[str, str]:
    """Each frame that only a shipped cell places, with the one to teach: itself or an ancestor."""
    untaught: dict[str, str] = {}
    for name in _parents_first(table, Problems()):
        node = table.entries[name]
        position = node.entries.get("position", node) if isinstance(node, Table) else node
        roots = [untaught[parent] for parent in frames_named_in(node) if parent in untaught]
        if is_shipped(position.place.file):
            untaught[name] = name
        elif roots:
            untaught[name] = roots[0]
    return untaught


def _is_list(node: Node) -> bool:
    if isinstance(node, Items):  # Three bare numbers are a pose written wrongly.
        return any(not isinstance(item, Scalar) or "$" in item.text for item in node.items)
    return isinstance(node, Table) and "grid" in node.entries


def _read_frame(node: Node, name: str, scope: Scope, room: int) -> Frame:
    if not isinstance(node, Table):
        frame: Frame = read_value(tuple[Pose, ...] if _is_list(node) else Pose, node, name, scope)
        return frame
    problems, origin, grid = Problems(), Pose(), None
    with problems:
        node.check_keys(name, [*POSE_KEYS, "grid"])
    placing = node.without(*(node.entries.keys() - POSE_KEYS.keys()))
    if placing.entries or not node.entries:
        with problems:
            origin = read_value(Pose, placing, name, scope)
    if "grid" in node.entries:
        with problems:
            grid = read_value(Grid, node.entries["grid"], "grid", scope)
    problems.raise_any()
    if grid and math.prod(grid.count) > room:
        message = f"a cell holds at most {MAX_POSES:,} poses; lower this count"
        raise mistake(node.entries["grid"].place, message)
    return grid.poses(origin) if grid else origin


def _parents_first(table: Table, problems: Problems) -> list[str]:
    parents = {
        name: [parent for parent in frames_named_in(node) if parent in table.entries]
        for name, node in table.entries.items()
    }
    try:
        return list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        circle = error.args[1][::-1]
        cause = f"these frames go in a circle ({' on '.join(circle)})"
        problems.add(table.key_places[circle[0]], f"{cause}; give one a position of its own")
        return list(parents)


def frames_named_in(node: Node) -> Iterator[str]:
    if isinstance(node, Scalar):
        yield from re.findall(r"\$\{?frames\.(\w+)", node.text)
    else:
        for child in node.items if isinstance(node, Items) else node.entries.values():
            yield from frames_named_in(child)
