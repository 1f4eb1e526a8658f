"""How a task's trials are run: by workers in simulation, and in turn on a real robot."""

from collections.abc import Callable, Generator, Iterable, Sequence
from contextlib import closing
from pathlib import Path

from tactree.core.errors import Abort, InputError
from tactree.runs.hardware import is_hardware
from tactree.runs.result import Result
from tactree.runs.run import Observer
from tactree.runs.task import Task
from tactree.runs.trials import Batch, Terms, Trial, Workers, run_in_turn
from tactree.runs.turns import Turns


class Runner:
    """The arguments are those of `Task.evaluate`. The caller sees to consent on hardware."""

    def __init__(
        self,
        task: Task,
        jobs: int | None = None,
        cluster: str | None = None,
        time_limit: float | None = None,
        *,
        reset: Task | Callable[[], object] | None = None,
        observers: Iterable[Observer] = (),
    ) -> None:
        self.task, self.time_limit = task, time_limit
        self._reset, self._observers = reset, tuple(observers)
        self._workers: Workers | None = None
        if cluster is not None or not is_hardware(task.cell):
            terms = Terms(time_limit, task.mocks)
            self._workers = Workers(task.tree, task.reload, jobs, terms, cluster)

    def run(
        self, trials: Sequence[Trial], records: Path | None = None
    ) -> Generator[Batch, None, None]:
        """Batches as they come in. On hardware, the first mishap raises `Abort` after its trial.

        Args:
            records: On hardware, the folder in which each trial and each reset is recorded.
        """
        if self._workers is None:
            return self._in_turn([trial.seed for trial in trials], records)
        return self._workers.run(trials)

    def close(self) -> None:
        """End the workers."""
        if self._workers is not None:
            self._workers.close()

    def _in_turn(self, seeds: Sequence[int], records: Path | None) -> Generator[Batch, None, None]:
        def run(task: Task, kind: str, seed: int) -> Result:
            out, limit = records and record_of(records, seed, kind), self.time_limit
            try:
                return task.run(
                    seed, time_limit=limit, observers=self._observers, out=out, hardware=True
                )
            except InputError as error:  # Such as a full disk.
                if seed == seeds[0]:
                    raise
                raise Abort("not_started", str(error)) from None  # The robot has moved by now.

        def put_back() -> object:
            if isinstance(self._reset, Task):
                return run(self._reset, "reset", next(upcoming))
            return self._reset and self._reset()

        upcoming, turns = iter(seeds[1:]), Turns(put_back)
        with closing(run_in_turn(lambda seed: run(self.task, "trial", seed), seeds, turns)) as done:
            for batch in done:
                yield batch._replace(trials=[Trial(result.seed) for result in batch.results])
        if turns.stopped:
            raise Abort(turns.stopped.reason, turns.stopped.message)


def record_of(records: Path, seed: int, kind: str = "trial") -> Path:
    return records / f"{kind}-{seed}"
