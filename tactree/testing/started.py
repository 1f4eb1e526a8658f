"""One start of a skill, which a test steps and halts."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from tactree.core.errors import Abort, Failure
from tactree.skills.execution import Execution

if TYPE_CHECKING:
    from tactree.testing.bench import Bench

_Status: TypeAlias = Literal["running", "success", "failure", "halted"]


class Started:
    """An action that takes a step whenever its bench does. It has taken none yet."""

    def __init__(self, execution: Execution, bench: "Bench[Any]") -> None:
        self._status: _Status = "running"
        self._failure: Failure | None = None
        self.overlooked: Failure | None = None
        """For the bench: its failure, until the test has read how it ended."""
        self.claims = execution.claims
        self.name = execution.skill.name
        self._execution, self._bench = execution, bench

    @property
    def running(self) -> bool:
        return self._status == "running"

    @property
    def status(self) -> _Status:
        self.overlooked = None
        return self._status

    @property
    def failure(self) -> Failure | None:
        self.overlooked = None
        return self._failure

    @property
    def result(self) -> Any:
        """What the skill returned. Raises its `Failure`, if it failed."""
        if self.failure is not None:
            raise self.failure
        if self.status != "success":
            raise RuntimeError(f"{self.name} is {self.status}, and has no result")
        return self._execution.result

    def step(self, ticks: int = 1) -> bool:
        """Let so many ticks pass, or fewer if the skill ends. Returns whether it still runs."""
        for _ in range(ticks):
            if self.running:
                self._bench.advance(unless_ended=self)
        return self.running

    def step_until(self, condition: Callable[[], object]) -> bool:
        """Step until the condition holds or the skill ends. Returns whether it still runs."""
        bench, start = self._bench, self._bench.time
        while self.running and not condition():
            if bench.time - start > bench.time_limit - 1e-9:
                bench.halt()
                cause = f"{self.name} was still running after {bench.time_limit:g} s"
                raise Abort("time_limit", f"{cause}; if it needs longer, raise robot.time_limit")
            self.step()
        return self.running

    def finish(self) -> Any:
        """Run to the end, and return the `result`."""
        self.step_until(lambda: False)
        return self.result

    def halt(self) -> None:
        """Stop the skill as a tree would: its `finally` clauses run, and its actuators hold."""
        if self.running:
            self._status = "halted"
            try:
                self._execution.stop()
            finally:
                self._bench.log.note(self._bench.time)

    def take_turn(self) -> None:
        """For the bench: the skill's share of a tick."""
        try:
            if not self._execution.step():
                self._status = "success"
        except Failure as failure:
            self._status = "failure"
            self._failure = self.overlooked = failure
