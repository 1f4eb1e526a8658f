"""Workers as processes of this machine."""

import gc
import os
import signal
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection, wait
from typing import cast

from tactree.core.collector import collector_paused
from tactree.hal.worker import Line, Worker
from tactree.runs.workers.desk import Desk
from tactree.runs.workers.parcels import Needs, Parcel

_FOR_TRIALS = ("tactree.runs.trials", "tactree.runs.stopwatch", "tactree.hal.sim.simulated")
_EARLY: list[Worker] = []
"""Started by `head_start`, and not hired yet."""


def cores(most: int | None = None) -> int:
    """Those that this process may use, which in a container are fewer than there are."""
    from joblib import cpu_count

    return int(min(most or cpu_count(), cpu_count()))


@contextmanager
def head_start(jobs: int | None, trials: int) -> Iterator[Callable[[], None]]:
    """Let workers import the simulator while this process reads its task, which takes as long.

    Yields a function that ends those not yet hired, as leaving does.
    """

    def call_off() -> None:
        while _EARLY:
            _end(_EARLY.pop())

    try:
        if (count := min(jobs or cores(), trials)) > 1:
            _EARLY.extend(Worker("a worker", _serve, *_FOR_TRIALS) for _ in range(count))
        yield call_off
    finally:
        call_off()


class Processes:
    """Each has one thread for its libraries, is deaf to Ctrl-C, and dies with this process."""

    def __init__(self, jobs: int | None) -> None:
        self.size = jobs or cores()
        self._hired: set[Worker] = set()

    def hire(self) -> Worker:
        self._hired.add(worker := _EARLY.pop() if _EARLY else Worker("a worker", _serve))
        return worker

    def send(self, worker: Worker, parcel: Parcel, needs: Needs, item: object) -> None:
        with suppress(ConnectionError):  # `receive` will tell.
            worker.connection.send((parcel, item))

    def answering(self, workers: Sequence[Worker]) -> Worker:
        by_line = {worker.connection: worker for worker in workers}
        return by_line[cast(Connection, wait(by_line)[0])]

    def receive(self, worker: Worker) -> bytes | None:
        try:
            return worker.connection.recv_bytes()
        except (EOFError, OSError):
            self.dismiss(worker)
            return None

    def dismiss(self, worker: Worker) -> None:
        self._hired.discard(worker)
        _end(worker)

    def close(self) -> None:
        for worker in list(self._hired):
            self.dismiss(worker)


def _end(worker: Worker) -> None:
    """With whatever it has started, which would outlive it."""
    with suppress(ProcessLookupError):
        os.killpg(worker.process.pid, signal.SIGKILL)
    worker.close()


def _serve(line: Line, *modules: str) -> None:
    with collector_paused():
        for module in modules:
            import_module(module)
        gc.freeze()
    desk = Desk(lambda path: path, {})
    line.ready()
    while True:
        line.connection.send_bytes(desk.answer(*line.connection.recv()))
