"""The judgement of a goal over a group: every member's fate, and the count that the tree gives."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from tactree.cells.goals import Each, Goal
from tactree.cells.groups import members
from tactree.hal.sim.scene import Scene

_TEXTS = ("that", "counted_in", "signal")
"""The keys of goals whose text names no object."""


def for_member(goal: Any, index: int, objects: Collection[str]) -> Any:
    """A goal, or a piece of one, with each group's name replaced by that of its member `index`."""
    if isinstance(goal, str):
        name, slash, inner = goal.partition("/")
        return f"{name}.{index}{slash}{inner}" if members(name, objects) else goal
    if isinstance(goal, tuple):
        return tuple(for_member(piece, index, objects) for piece in goal)
    if is_dataclass(goal) and not isinstance(goal, type | Each):
        keys = (key.name for key in fields(goal) if key.name not in _TEXTS)
        return replace(goal, **{k: for_member(getattr(goal, k), index, objects) for k in keys})
    return goal


def within(goal: Goal, objects: Collection[str]) -> Iterator[Goal]:
    """A goal and all that are nested in it, with that of an `each` once for every member."""
    yield goal
    inner = [*goal.all, *goal.any, *([goal.whenever.holds] if goal.whenever else [])]
    if goal.each and goal.each.goal:
        count = len(members(goal.each.of, objects))
        inner += [for_member(goal.each.goal, index, objects) for index in range(count)]
    for nested in inner:
        yield from within(nested, objects)


def faults_of_each(
    each: Each, scene: Scene, variables: Mapping[str, object], judge: Callable[[Goal], list[str]]
) -> list[str]:
    chosen = [
        index
        for index, name in enumerate(members(each.of, scene.objects))
        if _is(each.that, name, scene)
    ]
    goals = [for_member(each.goal, index, scene.objects) for index in chosen if each.goal]
    faults = [fault for goal in goals for fault in judge(goal)]
    if each.counted_in is not None:
        truth = f"{len(chosen)} of {each.of} are {each.that}"
        if each.counted_in not in variables:
            faults.append(f"{truth}, and the tree has no ${each.counted_in}")
        elif (count := variables[each.counted_in]) != len(chosen):
            faults.append(f"{truth}, but ${each.counted_in} is {count}")
    return faults


def _is(kind: str, name: str, scene: Scene) -> bool:
    if name in scene.absent:
        return kind == "absent"
    return kind in ("present", "oversize" if name in scene.oversize else "good")
