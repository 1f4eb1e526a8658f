"""Workers as processes of this machine."""

from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import cast

from tactree.hal.worker import Line, Worker
from tactree.runs.workers.desk import Desk
from tactree.runs.workers.parcels import Needs, Parcel


def cores(most: int | None = None) -> int:
    """Those that this process may use, which in a container are fewer than there are."""
    from joblib import cpu_count

    return int(min(most or cpu_count(), cpu_count()))


class Processes:
    """Each has one thread for its libraries, is deaf to Ctrl-C, and dies with this process."""

    def __init__(self, jobs: int | None) -> None:
        self.size = jobs or cores()
        self._hired: set[Worker] = set()

    def hire(self) -> Worker:
        self._hired.add(worker := Worker("a worker", _serve))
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
        worker.process.kill()
        worker.close()

    def close(self) -> None:
        for worker in list(self._hired):
            self.dismiss(worker)


def _serve(line: Line) -> None:
    desk = Desk(lambda path: path, {})
    line.ready()
    while True:
        line.connection.send_bytes(desk.answer(*line.connection.recv()))
