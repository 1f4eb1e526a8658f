"""The top of a running tree: where a tick enters, and where an abort ends everything."""

from collections.abc import Iterator
from contextlib import suppress

from py_trees import decorators
from py_trees.behaviour import Behaviour
from py_trees.common import Status

from tactree.core.errors import Abort, Failure
from tactree.trees import plan
from tactree.trees.nodes.base import Node, Steps
from tactree.trees.nodes.halting import Branch
from tactree.trees.nodes.scope import Scope


@decorators.Decorator.register
class Root(Node):
    """Runs once. After it has ended or been aborted, a tick does nothing."""

    def __init__(self, routine: plan.Routine, scope: Scope, body: Node) -> None:
        super().__init__(plan.Node(name=routine.name, place=routine.place), scope, [body])
        self.failure: Failure | None = None
        self.result: object = None
        self.aborted = False
        self._ticking = False
        self._returns = routine.returns
        self._branch: Branch | None = Branch.of(self)

    def behave(self) -> Steps:
        yield from self.nodes[0].steps()
        self.result = None if self._returns is None else self._returns(self.context)

    def tick_once(self) -> None:
        if self._branch is None:
            return
        try:
            try:
                self._ticking = True
                self.run.ticks += 1
                if not self._branch.step():
                    self._branch = None
            finally:
                self._ticking = False
        except Failure as failure:
            self._branch, self.failure = None, failure
        except BaseException:
            self.abort()
            raise

    def tick(self) -> Iterator[Behaviour]:
        self.tick_once()
        yield from self.visited()

    def stop(self, new_status: Status = Status.INVALID) -> None:
        self.abort()

    def abort(self) -> None:
        """Stop every leaf, innermost first, and hold the robot. No `finally` block runs.

        The suspended steps are dropped, never resumed, so nothing can start again.
        """
        if self._ticking:  # From a listener, say: the tick has to unwind first.
            raise Abort("stopped", "the run was stopped")
        if self._branch is None:
            return
        self._branch, self.aborted = None, True
        running = [node for node in self.visited() if node.status is Status.RUNNING]
        try:
            for node in running:
                with suppress(Abort):  # The run is ending already, for an earlier reason.
                    node.release()
        finally:
            self.run.robot.hold()
        for node in running:
            node.enter("halt")
