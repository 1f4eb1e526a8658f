"""Sharing out calls among workers, of which any may die.

A worker has one call at a time. So it is known which call died with it, and only that one is made
again: none is lost, and none is answered twice.
"""

import weakref
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import chain, islice
from typing import Any, Protocol, Self, TypeVar

from tactree.core.errors import Abort
from tactree.runs.workers.desk import KEPT, outcome_of
from tactree.runs.workers.local import Processes
from tactree.runs.workers.parcels import Needs, Parcel, pack

_TRIES = 3
"""A call that is the death of so many workers is taken to be the cause."""

_Seeds = TypeVar("_Seeds", int, list[int])
_T = TypeVar("_T")


class WorkerCrash(Abort, BrokenExecutor):
    """Workers die of the work itself, so replacing them does not help."""


class Crew(Protocol):
    """Where workers come from. A new one's first answer says no more than that it is ready."""

    size: int

    def hire(self) -> Any: ...
    def send(self, worker: Any, parcel: Parcel, needs: Needs, item: object) -> None: ...
    def answering(self, workers: Sequence[Any]) -> Any:
        """Wait for one that has answered or died."""

    def receive(self, worker: Any) -> bytes | None:
        """None if it has died."""

    def dismiss(self, worker: Any) -> None: ...
    def close(self) -> None:
        """Dismiss them all."""


@dataclass
class _Call:
    number: int
    function: Callable[[Any], Any]
    seeds: int | list[int]
    deaths: int = 0


class Pool:
    """Workers that start when they are first needed, and stay until it is closed.

    Args:
        jobs: How many. By default, one for each core. A single local one is this process.
        cluster: The address of a Ray cluster to run them on, instead of this machine.
    """

    def __init__(self, jobs: int | None = None, cluster: str | None = None) -> None:
        self._jobs, self._cluster = jobs, cluster
        self._pack = lru_cache(KEPT)(pack)
        self._idle: list[object] = []
        self._busy: dict[object, _Call | None] = {}
        """One that is still starting has no call."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._idle.clear()
        self._busy.clear()
        if vars(self).pop("_crew", None):
            self._close_crew()

    @property
    def size(self) -> int:
        """Raises `InputError` if the cluster cannot be used."""
        return self._crew.size

    def map(self, function: Callable[[int], _T], seeds: Iterable[int]) -> Iterator[_T]:
        """As the built-in one: in the order of the seeds."""
        early, due = {}, 0
        for number, value in self.run((function, seed) for seed in seeds):
            early[number] = value
            while due in early:
                yield early.pop(due)
                due += 1

    def run(
        self, calls: Iterable[tuple[Callable[[_Seeds], _T], _Seeds]]
    ) -> Generator[tuple[int, _T], None, None]:
        """Each call's number and what it returned, as they come in.

        What a function raises is raised here. Closing the generator stops what is under way.
        """
        coming = (_Call(number, *call) for number, call in enumerate(calls))
        first = list(islice(coming, 2))
        if self._cluster is None and min(len(first), self.size) < 2:
            yield from ((call.number, call.function(call.seeds)) for call in chain(first, coming))
            return
        try:
            yield from self._share_out(chain(first, coming))
        finally:
            for worker in [worker for worker, call in self._busy.items() if call]:
                del self._busy[worker]
                self._crew.dismiss(worker)

    def _share_out(self, coming: Iterator[_Call]) -> Iterator[tuple[int, Any]]:
        crew, busy, false_starts = self._crew, self._busy, 0
        waiting = deque(islice(coming, crew.size))
        self._hand_out(waiting)
        while waiting or any(busy.values()):
            waiting += islice(coming, max(crew.size - len(waiting), 0))
            worker = crew.answering(list(busy))
            answer, call = crew.receive(worker), busy.pop(worker)
            if answer is not None:
                self._idle.append(worker)
                false_starts = 0
            elif call:
                waiting.appendleft(_once_more(call))
            elif (false_starts := false_starts + 1) == _TRIES * crew.size:
                raise WorkerCrash("worker_crashed", "every worker dies as it starts")
            self._hand_out(waiting)  # First, so that nobody waits for the caller.
            if call and answer is not None:
                yield call.number, outcome_of(answer)

    def _hand_out(self, waiting: deque[_Call]) -> None:
        crew, busy = self._crew, self._busy
        while waiting and self._idle:
            call, worker = waiting.popleft(), self._idle.pop()
            busy[worker] = call
            crew.send(worker, *self._pack(call.function), call.seeds)
        wanted = len(waiting) + sum(map(bool, busy.values()))
        while len(busy) < min(wanted, crew.size):
            busy[crew.hire()] = None

    @cached_property
    def _crew(self) -> Crew:
        crew: Crew
        if self._cluster is None:
            crew = Processes(self._jobs)
        else:
            from tactree.runs.workers.cluster import Actors

            crew = Actors(self._cluster, self._jobs)
        self._close_crew = weakref.finalize(self, crew.close)
        return crew


def _once_more(call: _Call) -> _Call:
    call.deaths += 1
    if call.deaths == _TRIES:
        seeds = call.seeds if isinstance(call.seeds, list) else [call.seeds]
        cause = f"{_TRIES} workers in turn crashed or ran out of memory"
        raise WorkerCrash("worker_crashed", f"{cause} on seed {' or '.join(map(str, seeds))}")
    return call
