"""Many trials, spread over the machine's cores.

A trial depends on its seed and settings alone, so neither the number of workers nor their order
shows in the results. A worker reads the tree for itself, which also imports the user's skills.
"""

import dataclasses
import math
import os
import resource
import signal
import sys
import uuid
import warnings
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import cache, lru_cache, partial
from multiprocessing import resource_tracker
from typing import NamedTuple

import joblib

from tactree.core.chance import Dice
from tactree.core.errors import Abort, InputError
from tactree.runs.backends import open_robot
from tactree.runs.evaluation import Evaluation
from tactree.runs.mocks import Mock
from tactree.runs.result import Result
from tactree.runs.run import Run
from tactree.runs.stopwatch import Stopwatch
from tactree.runs.turns import Turns
from tactree.trees.plan import Tree

BATCH = 8
"""The most trials that a worker is sent at once. More would leave cores idle at the end."""
_VARIANTS = 4
"""How many trees with settings of their own a worker keeps."""
_BYTES_PER_RSS_UNIT = 1 if sys.platform == "darwin" else 1024

Reload = Callable[[Mapping[str, str]], Tree]


class Terms(NamedTuple):
    """What every trial is run with."""

    time_limit: float | None
    mocks: Mapping[str, Mock]


class Trial(NamedTuple):
    seed: int
    settings: tuple[tuple[str, str], ...] = ()
    """Names and texts, as `--set` takes them, over those that the tree was loaded with."""


class Batch(NamedTuple):
    results: list[Result]
    cpu_seconds: float
    peak_memory: int
    trials: Sequence[Trial] = ()
    """What a worker was asked for, in the order of the results."""


class Workers:
    """The one way in which simulated trials reach the cores. They stay up between two `run`s.

    Args:
        tree: What to run.
        reload: Gives the same tree in another process, or with a trial's settings.
        jobs: How many workers; by default, one for each core. A single one is this process.
        terms: The same for each trial.
    """

    def __init__(self, tree: Tree, reload: Reload, jobs: int | None, terms: Terms) -> None:
        self._tree, self._reload, self._terms = tree, reload, terms
        self._jobs = jobs or joblib.cpu_count()
        # joblib reuses workers that began alike, but the user's skills may have changed since.
        self._start = reload, os.getcwd(), uuid.uuid4()

    def run(self, trials: Sequence[Trial]) -> Generator[Batch, None, None]:
        """Batches of results, as they come in. Closing the generator early stops the workers."""
        jobs = min(self._jobs, len(trials))
        if jobs <= 1:
            bench = _Bench(self._tree, self._reload)
            for trial in trials:
                yield bench.run([trial], self._terms)
            return

        size = min(BATCH, math.ceil(len(trials) / (4 * jobs)))
        with joblib.parallel_config("loky", inner_max_num_threads=1):
            workers = joblib.Parallel(
                jobs,
                return_as="generator_unordered",
                batch_size=1,
                initializer=_start_worker,
                initargs=self._start,
                idle_worker_timeout=30,
            )
        tasks = (
            joblib.delayed(_work)(trials[start : start + size], self._terms)
            for start in range(0, len(trials), size)
        )
        with warnings.catch_warnings(), ExitStack() as running:
            warnings.filterwarnings("ignore", module="joblib")  # It warns of tasks that it drops.
            running.enter_context(workers)
            with _ctrl_c_blocked():
                batches = running.enter_context(closing(workers(tasks)))
            yield from batches


@contextmanager
def _ctrl_c_blocked() -> Iterator[None]:
    """A process started in here never hears Ctrl-C. Its parent does, and ends it."""
    resource_tracker.ensure_running()  # Now, because starting it can unblock the signal.
    before = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)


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
    for seed in seeds:
        batch = measured(filter(None, map(turns.take, [partial(trial, seed)])))
        if batch.results:
            yield batch
        if turns.stopped:
            return


def measured(arriving: Iterable[Result]) -> Batch:
    """The results, with what it cost to get them."""
    with Stopwatch() as cpu:
        results = [dataclasses.replace(result, events=()) for result in arriving]
    resident = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * _BYTES_PER_RSS_UNIT
    return Batch(results, cpu.seconds, resident)


class _Bench:
    """Where one process runs its trials."""

    def __init__(self, tree: Tree, reload: Reload) -> None:
        self._variant = lru_cache(_VARIANTS)(lambda given: reload(dict(given)) if given else tree)
        # Import the back end and load its compiled code, without running any skill.
        with open_robot(tree.cell, Dice(0)) as robot:
            robot.step()

    def run(self, trials: Sequence[Trial], terms: Terms) -> Batch:
        return measured(self._result(trial, terms) for trial in trials)._replace(trials=trials)

    def _result(self, trial: Trial, terms: Terms) -> Result:
        try:
            tree = self._variant(trial.settings)
        except InputError as error:
            return Result.unstarted(trial.seed, Abort("bad_settings", str(error)))
        return Run(tree, trial.seed, time_limit=terms.time_limit, mocks=terms.mocks).finish()


_reload: Reload
"""In a worker: how to get the tree."""


def _start_worker(reload: Reload, folder: str, _evaluation: uuid.UUID) -> None:
    global _reload
    _reload = reload
    os.chdir(folder)


@cache
def _worker_bench() -> _Bench:
    """Set up by the first batch, from where an error reaches the parent as itself."""
    return _Bench(_reload({}), _reload)


def _work(trials: Sequence[Trial], terms: Terms) -> Batch:
    return _worker_bench().run(trials, terms)
