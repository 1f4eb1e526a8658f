"""Many insertion environments in step with each other, shared out among processes."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tactree.hal.worker import Worker
from tactree.learning.insertion.environment import Floats, InsertionEnv, Observation
from tactree.learning.insertion.setting import Setting
from tactree.runs.workers.desk import outcome_of
from tactree.runs.workers.local import Processes
from tactree.runs.workers.parcels import pack
from tactree.runs.workers.pool import WorkerCrash


class Order(NamedTuple):
    action: Floats | None
    """Without one, a new episode begins at once."""
    options: dict[str, Any]
    """Of the next episode, should one begin."""
    seed: int | None = None


class Answer(NamedTuple):
    observation: Observation
    """After the end of an episode, the first of the next."""
    reward: float = 0.0
    outcome: Mapping[str, Any] | None = None
    """Of the episode that has just ended."""


class Crowd:
    """The number of `jobs` changes no answer. With one, all happens in this process.

    Each step is a message, and an episode lives in its worker, so these stay on this machine.
    """

    def __init__(self, setting: Setting, jobs: int) -> None:
        self._own, self._crew = _Share(setting), Processes(jobs)
        self._share = pack(self._own.obey)
        self._workers = [self._crew.hire() for _ in range(jobs if jobs > 1 else 0)]
        for worker in self._workers:
            self._answer_of(worker)

    def obey(self, orders: Sequence[Order]) -> list[Answer]:
        """The first order goes to the first environment, and so on."""
        if not (jobs := len(self._workers)):
            return self._own.obey(orders)
        for first, worker in enumerate(self._workers):
            self._crew.send(worker, *self._share, orders[first::jobs])
        shares = [outcome_of(self._answer_of(worker)) for worker in self._workers]
        return [shares[number % jobs][number // jobs] for number in range(len(orders))]

    def close(self) -> None:
        self._crew.close()

    def _answer_of(self, worker: Worker) -> bytes:
        if (answer := self._crew.receive(worker)) is None:
            raise WorkerCrash("worker_crashed", "a worker has died; repeat the command to resume")
        return answer


class _Share:
    def __init__(self, setting: Setting) -> None:
        self._setting = setting
        self._environments: list[InsertionEnv] = []

    def obey(self, orders: Sequence[Order]) -> list[Answer]:
        self._environments += (
            InsertionEnv(self._setting) for _ in orders[len(self._environments) :]
        )
        return list(map(_obey, self._environments, orders))


def _obey(environment: InsertionEnv, order: Order) -> Answer:
    reward, outcome = 0.0, None
    if order.action is not None:
        observation, reward, over, cut_off, outcome = environment.step(order.action)
        if not (over or cut_off):
            return Answer(observation, reward)
    return Answer(environment.reset(seed=order.seed, options=order.options)[0], reward, outcome)
