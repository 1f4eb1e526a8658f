"""Many trials, spread over the machine's cores or a cluster's.

A trial depends on its seed and settings alone, so neither the number of workers nor their order
shows in the results.
"""

import dataclasses
import math
import resource
import sys
from collections import defaultdict
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import closing
from functools import partial
from typing import NamedTuple, Self

from tactree.cells.cell import Cell
from tactree.core.chance import Dice
from tactree.core.collector import tidy_if_due
from tactree.core.errors import Abort, InputError
from tactree.core.problems import mistake
from tactree.runs.backends import open_robot
from tactree.runs.evaluation import Evaluation
from tactree.runs.hardware import is_hardware
from tactree.runs.mocks import Mock
from tactree.runs.preparing import prepare_skills
from tactree.runs.result import Result
from tactree.runs.run import Run
from tactree.runs.turns import Turns
from tactree.runs.workers.pool import Pool
from tactree.trees.plan import Tree

BATCH = 8
"""The most trials that a worker is sent at once. The last batches shrink to single trials."""
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024
_WARM: set[str] = set()
"""The back ends that this process has opened before."""

Reload = Callable[[Mapping[str, str]], Tree]
Settings = tuple[tuple[str, str], ...]


class Terms(NamedTuple):
    """What every trial is run with."""

    time_limit: float | None
    mocks: Mapping[str, Mock]


class Trial(NamedTuple):
    seed: int
    settings: Settings = ()
    """Names and texts, as `--set` takes them, over those that the tree was loaded with."""


class Batch(NamedTuple):
    results: list[Result]
    cpu_seconds: float
    peak_memory: int
    trials: Sequence[Trial] = ()
    """What a worker was asked for, in the order of the results."""


class Workers:
    """Runs simulated trials. Its workers stay up between two `run`s, until it is closed.

    Args:
        tree: What to run.
        reload: Gives the same tree with a trial's settings.
        jobs: How many workers; by default, one for each core. A single local one is this process.
        terms: The same for each trial.
        cluster: The address of a Ray cluster to run them on, instead of this machine.
    """

    def __init__(
        self, tree: Tree, reload: Reload, jobs: int | None, terms: Terms, cluster: str | None = None
    ) -> None:
        refuse_real_robot(tree.cell, cluster)
        self._reload, self._plain = reload, _Bench(tree, terms)
        self._pool = Pool(jobs, cluster)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._pool.close()

    def run(self, trials: Sequence[Trial]) -> Generator[Batch, None, None]:
        """Batches of results, as they come in. Closing the generator early stops the trials."""
        with closing(self._pool.run(self._calls(trials))) as answers:
            yield from (batch for _, batch in answers)

    def _calls(self, trials: Sequence[Trial]) -> Iterator[tuple["_Bench", list[int]]]:
        seeds_by_settings, left = defaultdict(list), len(trials)
        for trial in trials:
            seeds_by_settings[trial.settings].append(trial.seed)
        for settings, seeds in seeds_by_settings.items():
            bench, start = self._bench(settings), 0
            while start < len(seeds):
                workers = self._pool.size
                size = min(BATCH, math.ceil(left / (8 * workers))) if workers > 1 else 1
                yield bench, (lot := seeds[start : start + size])
                start, left = start + len(lot), left - len(lot)

    def _bench(self, settings: Settings) -> "_Bench":
        if not settings:
            return self._plain
        try:
            tree: Tree | InputError = self._reload(dict(settings))
        except InputError as error:
            tree = error
        return dataclasses.replace(self._plain, tree=tree, settings=settings)


def refuse_real_robot(cell: Cell, cluster: str | None) -> None:
    if cluster is not None and is_hardware(cell):
        cause = f"the cell {cell.name} is a real robot, and a cluster only simulates"
        raise mistake(cell.place, f"{cause}; leave out --cluster, or give another --cell")


def total(batches: Sequence[Batch]) -> Evaluation:
    results = (result for batch in batches for result in batch.results)
    return Evaluation(
        results=tuple(sorted(results, key=lambda result: result.seed)),
        cpu_seconds=sum(batch.cpu_seconds for batch in batches),
        peak_memory=max((batch.peak_memory for batch in batches), default=0),
    )


def run_in_turn(
    trial: Callable[[int], Result], seeds: Sequence[int], turns: Turns
) -> Generator[Batch, None, None]:
    """A batch for each trial on a real robot, until `turns` has stopped."""

    def taken(seed: int) -> Iterator[Result]:
        if (result := turns.take(partial(trial, seed))) is not None:
            yield result

    for seed in seeds:
        batch = measured(taken(seed))
        if batch.results:
            yield batch
        if turns.stopped:
            return


def measured(arriving: Iterable[Result]) -> Batch:
    """The results, with what it cost to get them."""
    from tactree.runs.stopwatch import Stopwatch  # Only where trials run: it imports Numba.

    with Stopwatch() as cpu:
        results = [dataclasses.replace(result, events=()) for result in arriving]
        tidy_if_due()
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_RSS_UNIT
    return Batch(results, cpu.seconds, resident)


@dataclasses.dataclass(frozen=True, eq=False)
class _Bench:
    """What a worker is sent: the tree as it was loaded, which no later edit can change."""

    tree: Tree | InputError
    terms: Terms
    settings: Settings = ()

    def __call__(self, seeds: list[int]) -> Batch:
        if isinstance(self.tree, Tree) and (cell := self.tree.cell).backend not in _WARM:
            # Load the models, the back end and its compiled code outside the measured time.
            prepare_skills(self.tree, self.terms.mocks)
            with open_robot(cell, Dice(0)) as robot:
                robot.step()
            _WARM.add(cell.backend)
        trials = [Trial(seed, self.settings) for seed in seeds]
        return measured(map(self._result, seeds))._replace(trials=trials)

    def _result(self, seed: int) -> Result:
        if isinstance(self.tree, InputError):
            return Result.unstarted(seed, Abort("bad_settings", str(self.tree)))
        limit, mocks = self.terms
        return Run(self.tree, seed, time_limit=limit, mocks=mocks).finish()
