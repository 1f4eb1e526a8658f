"""Running two tasks on the same seeds, or reading evaluations that have been run."""

import math
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.runs.comparison import Outcome
from tactree.runs.contrast import Contrast, Side
from tactree.runs.evaluation_files import read_evaluation
from tactree.runs.hardware import is_hardware
from tactree.runs.task import Task

TRIALS = 200
"""By default. That shows a rise from 90% to 99%."""


def compare(
    a: Task | str | Path,
    b: Task | str | Path,
    n: int | None = None,
    *,
    seed: int | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    time_limit: float | str | None = None,
) -> Contrast:
    """Tell on paired seeds whether one is better. Raises `InputError` if they cannot be compared.

    Args:
        a: A task, or the folder of a finished evaluation. So is `b`.
        n: How many seeds, from `seed` up. By default those of a folder, or else 200 from 0.
        jobs: As for `Task.evaluate`, and so are `cluster` and `time_limit`.
    """
    with TemporaryDirectory() as scratch:

        def evaluate(name: str, task: Task, seeds: range) -> Side:
            out = Path(scratch, name)
            terms: dict[str, Any] = {"jobs": jobs, "cluster": cluster, "time_limit": time_limit}
            task.evaluate(len(seeds), seed=seeds.start, out=out, **terms)
            about, outcomes = read_side(out)
            return Side({**about, "folder": None}, outcomes)

        sides = (it if isinstance(it, Task) else read_side(Path(it)) for it in (a, b))
        return Match(*sides, n=n, seed=seed).play(evaluate)


class Match:
    """Two sides that can be compared, before any trial has been run. Raises `InputError` if not."""

    def __init__(self, a: Task | Side, b: Task | Side, *, n: int | None, seed: int | None) -> None:
        self._sides = {"a": a, "b": b}
        self.tasks = [side for side in (a, b) if isinstance(side, Task)]
        if self.tasks:
            _refuse_unfair(a, b)
        known = [_seeds(side) for side in (a, b) if isinstance(side, Side)]
        shared = (
            range(max(it.start for it in known), min(it.stop for it in known)) if known else None
        )
        first = seed if seed is not None else shared.start if shared else 0
        usual = TRIALS if shared is None else shared.stop - first
        self.seeds = range(first, first + (usual if n is None else n))
        covered = all(it.start <= first and self.seeds.stop <= it.stop for it in known)
        if len(self.seeds) < 2 or not covered:
            cause = "this needs the same seeds on both sides, two at least"
            if shared is None:
                raise mistake(Place("-n"), f"{cause}; raise -n")
            spans = " and ".join(f"{it.start} to {it.stop - 1}" for it in known)
            cure = "leave out -n and --seed"
            if len(shared) < 2:
                cure = "evaluate again, with one --seed and a larger -n"
            place = Place("-n" if n is not None and first in shared else "--seed")
            raise mistake(place, f"{cause}, and there are trials of the seeds {spans}; {cure}")

    def play(self, evaluate: Callable[[str, Task, range], Side]) -> Contrast:
        """`evaluate` is given `a` or `b`, and a task whose trials are still to be run."""
        sides = [
            evaluate(name, side, self.seeds) if isinstance(side, Task) else side
            for name, side in self._sides.items()
        ]
        chosen = ([it for it in side.outcomes if it.seed in self.seeds] for side in sides)
        return Contrast(*(Side(side.about, kept) for side, kept in zip(sides, chosen, strict=True)))


def read_side(folder: Path) -> Side:
    about, outcomes = read_evaluation(folder, _outcome)
    if not about["complete"]:
        cause = "this evaluation is unfinished, and the trials that it lacks may be the hard ones"
        raise mistake(Place(str(folder)), f"{cause}; finish it with --resume")
    return Side({**about, "folder": str(folder)}, outcomes)


def _outcome(trial: dict[str, Any]) -> Outcome:
    claimed, rejected = trial["status"] == "success", trial["goal_met"] is False
    force = math.nan if trial["peak_force"] is None else float(trial["peak_force"])
    seed, seconds = int(trial["seed"]), float(trial["seconds"])
    return Outcome(seed, claimed and not rejected, claimed and rejected, seconds, force)


def _seeds(side: Side) -> range:
    return range(side.about["seed"], side.about["seed"] + len(side.outcomes))


def _refuse_unfair(a: Task | Side, b: Task | Side) -> None:
    for task in (side for side in (a, b) if isinstance(side, Task)):
        if is_hardware(task.cell):
            cause = f"the cell {task.cell.name} is a real robot, where no seed repeats a trial"
            cure = "run tactree eval on each tree, and compare the two folders"
            raise mistake(task.cell.place, f"{cause}; {cure}")
    cells = [it.cell.name if isinstance(it, Task) else it.about["cell"] for it in (a, b)]
    if cells[0] != cells[1]:
        cause = f"A is on the cell {cells[0]} and B on {cells[1]}, so their seeds do not pair"
        raise mistake(Place("--cell"), f"{cause}; name one cell for both")
