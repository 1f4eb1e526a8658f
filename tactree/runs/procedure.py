"""Running one coroutine on a cell's arm, as teaching and calibration do.

It runs as the only skill of a tree, so it is stopped, braked and watched over like any other.
"""

import json
import math
from collections.abc import Awaitable, Callable, Iterable
from typing import TypeVar

from tactree.cells.cell import Cell
from tactree.core.document import as_table, parse_yaml
from tactree.core.errors import Abort, Failure, suggest
from tactree.core.problems import Problems, mistake, quoted
from tactree.hal.arm import Arm
from tactree.hal.rig import Limb
from tactree.runs.run import Observer, Run
from tactree.skills.model import Skill
from tactree.trees.loading import read_tree
from tactree.trees.sources import Sources

_T = TypeVar("_T")


def choose_limb(cell: Cell, name: str | None) -> Limb:
    """The arm of this name, or else the cell's only one."""
    limbs = {limb.name: limb for limb in cell.rig.limbs}
    if name is None and len(limbs) == 1:
        return cell.rig.limbs[0]
    if name is None or name not in limbs:
        cause = f"there is no arm {quoted(name)}" if name else "say which arm with --arm"
        raise mistake(cell.place, f"{cause}; {suggest(name or '', limbs)}")
    return limbs[name]


def choose_pair(cell: Cell, name: str | None, leader: str) -> tuple[Limb, Limb]:
    """The follower, which by default is the only other arm, and the leader."""
    leading = choose_limb(cell, leader)
    others = [limb.name for limb in cell.rig.limbs if limb is not leading]
    limb = choose_limb(cell, others[0] if name is None and len(others) == 1 else name)
    if limb is leading:
        cause = f"{leader} cannot lead itself; a pair needs two arms"
        raise mistake(cell.place, cause)
    return limb, leading


def perform(
    cell: Cell,
    limb: Limb,
    act: Callable[[Arm], Awaitable[_T]],
    *,
    partner: Limb | None = None,
    observers: Iterable[Observer] = (),
    seed: int = 0,
    time_limit: float = math.inf,
    hardware: bool = False,
) -> _T:
    """Return what `act` does, once the robot is at rest and closed; or raise what stopped it.

    A `partner` is a second arm that `act` commands, and whose protective stop ends it too.
    """
    results: list[_T] = []

    async def procedure(arm: Arm, partner: Arm) -> None:
        results.append(await act(arm))

    arms = json.dumps({"arm": limb.name, "partner": (partner or limb).name})
    problems, sources = Problems(), _OneStep(f"procedure: {arms}")
    tree = read_tree("procedure", sources, cell, {}, {"procedure": Skill(procedure)}, problems)
    problems.raise_any()
    assert tree is not None
    result = Run(tree, seed, time_limit=time_limit, observers=observers, hardware=hardware).finish()
    if result.status != "success":
        kind = Abort if result.status == "aborted" else Failure
        raise kind(result.reason or result.status, result.message or "")
    return results[0]


class _OneStep(Sources):
    def __init__(self, step: str) -> None:
        self.subtrees, self.complete = {}, True
        self.main = as_table(parse_yaml(f"do: [{step}]", "procedure"), "a tree")
