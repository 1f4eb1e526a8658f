"""Nodes that may halt a running child. Each says when; `halting` does the rest."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

from py_trees import common, composites, decorators

from tactree.core.errors import Failure
from tactree.skills.execution import refuted
from tactree.trees import plan
from tactree.trees.nodes.base import Node, Steps
from tactree.trees.nodes.halting import Branch, Ending, supervised
from tactree.trees.nodes.leaves import Condition, Test
from tactree.trees.nodes.scope import Scope

Check: TypeAlias = Callable[[], object]


class Preempting(Node):
    def behave(self) -> Steps:
        branches: list[Branch] = []
        return supervised(self.direct(branches), branches)

    def direct(self, branches: list[Branch]) -> Steps:
        """Step the children. Those in `branches` that still run at the end are halted."""
        raise NotImplementedError


@composites.Parallel.register
class Parallel(Preempting):
    policy = common.ParallelPolicy.SuccessOnAll()
    """For py_trees' display."""

    def direct(self, branches: list[Branch]) -> Steps:
        branches += map(Branch.of, self.nodes)
        while True:
            branches[:] = [branch for branch in branches if branch.step()]
            if not branches:
                return
            yield


@composites.Parallel.register
class Race(Preempting):
    policy = common.ParallelPolicy.SuccessOnOne()

    def direct(self, branches: list[Branch]) -> Steps:
        branches += map(Branch.of, self.nodes)
        while branches:
            for branch in branches:
                if not branch.step():
                    return branch.result
            yield


@decorators.Decorator.register
class Timeout(Preempting):
    def __init__(self, source: plan.Timeout, scope: Scope, body: Node) -> None:
        super().__init__(source, scope, [body])
        self._after = source.after

    def direct(self, branches: list[Branch]) -> Steps:
        seconds = self._after(self.context)
        robot, deadline = self.run.robot, self.run.deadline(seconds)
        branches.append(body := Branch.of(self.nodes[0]))
        while robot.time < deadline:
            if not body.step():
                return body.result
            yield
        raise Failure(plan.TIMEOUT, f"{self.nodes[0].name} did not end within {seconds:g} s")


class Monitor(Preempting):
    def __init__(
        self, source: plan.Monitor, scope: Scope, watch: Sequence[tuple[Node, bool]], body: Node
    ) -> None:
        """Each entry of `watch` comes with whether it is a test, to repeat every tick."""
        super().__init__(source, scope, [*(node for node, _ in watch), body])
        self._watch = watch

    def direct(self, branches: list[Branch]) -> Steps:
        branches.append(body := Branch.of(self.nodes[-1]))
        checks: list[Check] = []
        for node, is_test in self._watch:
            if isinstance(node, Condition):
                checks.append(partial(_ask, node))
            elif is_test:
                checks.append(partial(_run_through, node))
            else:
                branches.append(watcher := Branch.of(node))
                checks.append(watcher.step)

        def step() -> bool:
            for check in checks:
                check()
            return body.step()

        yield step
        return body.result


class Priority(Preempting):
    def __init__(
        self, source: plan.Priority, scope: Scope, choices: Sequence[tuple[Test, Node]]
    ) -> None:
        super().__init__(source, scope, (node for _, node in choices))
        self._choices = choices

    def direct(self, branches: list[Branch]) -> Steps:
        chosen = self._choose()
        while True:
            branches[:] = [branch := Branch.of(current := chosen)]
            while chosen is current:
                if not branch.step():
                    return branch.result
                yield
                chosen = self._choose()
            halted_at = self.run.ticks
            yield from Ending().halt(branches)
            if self.run.ticks != halted_at:  # The world has moved on during the clean-up.
                chosen = self._choose()

    def _choose(self) -> Node:
        for when, node in self._choices:
            if when():
                return node
        raise Failure(plan.NO_BRANCH, 'no "when" holds; add a last branch with "when: true"')


def _ask(condition: Condition) -> None:
    try:
        if not condition.test():
            raise condition.blame(refuted(condition.skill, condition.devices, condition.ports()))
    except Failure as failure:
        _report(condition, failure)
        raise


def _run_through(test: Node) -> None:
    try:
        next(test.steps(), None)
    except Failure as failure:
        _report(test, failure)
        raise


def _report(test: Node, failure: Failure) -> None:
    """A test that repeats every tick leaves events only when it fails."""
    test.quiet = False
    test.enter("start")
    test.enter("failure", failure)
    test.quiet = True
