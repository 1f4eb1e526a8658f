"""What every node does: start, run, end exactly once, and say so.

A node's `behave` is a generator that yields once a tick. It runs a child by `yield from`, returns
its result, and fails by raising `Failure`. So a tick resumes only the running path, however large
the tree, and a counter or a timer is a local variable that cannot outlive its start.

`yield busy` stands for `while busy(): yield`. The `Branch` that drives the node makes those
calls, so meanwhile not even the running path is resumed.
"""

from __future__ import annotations

from collections.abc import Generator, Iterable, Iterator
from typing import Any, Literal, TypeAlias

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from tactree.core.errors import Abort, Failure, Setback
from tactree.trees import plan
from tactree.trees.nodes.scope import Event, Scope

Steps: TypeAlias = Generator[Any, None, Any]
"""Each yields nothing, or a call to repeat."""

_STATUSES = {
    "start": Status.RUNNING,
    "success": Status.SUCCESS,
    "failure": Status.FAILURE,
    "halt": Status.INVALID,
}


class Halt(BaseException):
    """Thrown into a running node to pre-empt it. See `halting`."""

    def __init__(self, failure: Failure | None = None, first_pass: bool = True) -> None:
        self.first_pass = first_pass
        """Whether other leaves may have yet to stop, so that no clean-up may start."""
        self.failure = failure
        """On the way out, what went wrong in the clean-up."""


class Node(Behaviour):
    """A py_trees behaviour, for its display and visitors, that obeys this library's rules."""

    def __init__(self, source: plan.Node, scope: Scope, children: Iterable[Node] = ()) -> None:
        super().__init__(source.name)
        self.source = source
        self.scope = scope
        self.run = scope.run
        self.context = scope.context()
        self.quiet = scope.quiet
        self.text: str | None = None
        self.nodes = list(children)
        """`children`, under their own type."""
        self.children = [*self.nodes]
        self._changed = -1
        for child in self.nodes:
            child.parent = self

    @property
    def pausable(self) -> bool:
        """Whether this is a step of the file, other than a test that repeats every tick."""
        return self.parent is not None and not self.quiet

    def behave(self) -> Steps:
        raise NotImplementedError

    def steps(self) -> Steps:
        """One start of this node, to its end."""
        self._forget()
        if (pause := self.run.pause) is not None and self.pausable:
            while pause(self):
                yield
        self.enter("start")
        try:
            result = yield from self.behave()
        except Failure as failure:
            self.enter("failure", self.blame(failure))
            raise
        except Halt:
            self.enter("halt")
            raise
        except Abort as abort:
            self.blame(abort)
            raise
        except Exception as error:
            message = f"{self.name} raised {type(error).__name__}: {error}"
            raise self.blame(Abort("error", message)) from error
        if self.source.store is not None:
            self.scope.variables[self.source.store] = result
        self.enter("success")
        return result

    def enter(
        self, event: Literal["start", "success", "failure", "halt"], failure: Failure | None = None
    ) -> None:
        self.status, self._changed = _STATUSES[event], self.run.ticks
        self.feedback_message = "" if failure is None else str(failure)
        if not self.quiet:
            text = self.text if event == "success" else None
            now, place = self.run.robot.time, self.source.place
            self.run.tell(Event(now, self.name, event, place, failure, text))

    def blame(self, setback: Setback) -> Any:
        """Give a setback this node's place, unless it has one from further in."""
        if setback.place is None:
            setback.place, setback.node = self.source.place, self.name
        return setback

    def release(self) -> None:
        """Let go of whatever a start has taken. An abort calls this on each running node."""

    def visited(self) -> Iterator[Node]:
        """The nodes that the last tick reached, children first."""
        for child in self.nodes:
            if child.status is Status.RUNNING or child._changed == self.run.ticks:
                yield from child.visited()
        yield self

    def tip(self) -> Behaviour | None:
        reached = [child for child in self.nodes if child.status is not Status.INVALID]
        if self.status is Status.INVALID or not reached:
            return super().tip()
        running = [child for child in reached if child.status is Status.RUNNING]
        return (running or reached)[-1].tip()

    def update(self) -> Status:
        raise RuntimeError(f"{self.name} cannot be ticked alone; tick the tree's root")

    def stop(self, new_status: Status = Status.INVALID) -> None:
        raise RuntimeError(f"{self.name} cannot be stopped alone; stop the tree's root")

    def _forget(self) -> None:
        """Clear what the last start left on display."""
        if self._changed >= 0:
            self.status, self.feedback_message, self._changed = Status.INVALID, "", -1
            for child in self.nodes:
                child._forget()
