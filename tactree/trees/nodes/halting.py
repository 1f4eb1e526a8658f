"""The one way in which nodes pre-empt their children.

Halting takes two passes within one tick. First `Halt` is thrown into every running branch: leaves
stop, innermost first, and a node with clean-up to do yields without starting it. Only then are the
branches stepped again, so no `finally` block starts before every leaf has stopped. The halting node
keeps stepping them, once a tick, until each has ended by raising `Halt` in its turn.
"""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from tactree.core.errors import PROTECTIVE_STOP, Failure
from tactree.trees.nodes.base import Halt, Node, Steps
from tactree.trees.nodes.scope import Run


class Branch:
    """Steps that a node drives by hand, so that it can run several or halt them."""

    __slots__ = ("_busy", "_run", "_stepped", "_steps", "result", "running")

    def __init__(self, run: Run, steps: Steps) -> None:
        self._run, self._steps, self._stepped = run, steps, -1
        self._busy: Callable[[], bool] | None = None
        self.running = True
        self.result: Any = None

    @staticmethod
    def of(node: Node) -> "Branch":
        return Branch(node.run, node.steps())

    def step(self) -> bool:
        """Take this tick's step, and say whether more will follow. Raises the branch's failure."""
        if self.running and self._stepped != self._run.ticks:
            self._stepped = self._run.ticks
            try:
                busy = self._busy or next(self._steps)
                while busy:
                    try:
                        if busy():
                            break
                        resume = self._steps.__next__
                    except BaseException as error:  # It is the node's own, as if it had called.
                        resume = partial(self._steps.throw, error)
                    busy = resume()
                self._busy = busy
            except (StopIteration, Failure, Halt) as end:
                self._finish(end)
        return self.running

    def halt(self) -> None:
        """Stop the leaves. If there is clean-up to do, the branch is still running afterwards."""
        if self.running:
            self._stepped = -1
            try:
                self._busy = self._steps.throw(Halt())
            except Halt as end:
                self._finish(end)

    def _finish(self, end: StopIteration | Failure | Halt) -> None:
        self.running = False
        if isinstance(end, StopIteration):
            self.result = end.value
        elif failure := end if isinstance(end, Failure) else end.failure:
            raise failure


class Ending:
    """A node's way out: why it is leaving, and the wait for the clean-up under it."""

    def __init__(self) -> None:
        self.halted = False
        self._first_pass = False
        self._failure: Failure | None = None

    def note(self, cause: Failure | Halt) -> None:
        """The first failure wins, except that nothing may hide a protective stop."""
        protective = self._failure is not None and self._failure.reason == PROTECTIVE_STOP
        if isinstance(cause, Halt) and not self.halted:
            # A halted node has no outcome; only what goes wrong from here on is passed up.
            self.halted, self._failure = True, self._failure if protective else None
        self._first_pass |= isinstance(cause, Halt) and cause.first_pass
        failure = cause.failure if isinstance(cause, Halt) else cause
        if failure is None or protective:
            return
        if self._failure is None or failure.reason == PROTECTIVE_STOP:
            self._failure = failure

    def halt(self, branches: list[Branch]) -> Steps:
        """Halt the branches, and then `await_all` of them."""
        for branch in branches:
            try:
                branch.halt()
            except Failure as failure:
                self.note(failure)
        yield from self.await_all(branches)

    def await_all(self, branches: list[Branch]) -> Steps:
        """Step the branches to their ends, halted or not. Then raise what was noted, if any."""
        while _any_running(branches):
            if not self._first_pass:
                for branch in branches:
                    try:
                        branch.step()
                    except Failure as failure:
                        self.note(failure)
                if not _any_running(branches):
                    break
            try:
                yield
                self._first_pass = False
            except Halt as halt:
                self.note(halt)
        if self.halted:
            raise Halt(self._failure, self._first_pass)
        if self._failure is not None:
            raise self._failure


def supervised(logic: Steps, branches: list[Branch]) -> Steps:
    """Run `logic`, which steps the `branches`. However it ends, halt those that it leaves."""
    ending, result = Ending(), None
    try:
        result = yield from logic
    except (Failure, Halt) as cause:
        ending.note(cause)
    yield from ending.halt(branches)
    return result


def _any_running(branches: Iterable[Branch]) -> bool:
    return any(branch.running for branch in branches)
