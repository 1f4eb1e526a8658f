"""Nodes that run one child at a time, and never pre-empt it."""

from collections.abc import Mapping
from typing import Any

from py_trees import composites, decorators

from tactree.core.errors import PROTECTIVE_STOP, Failure
from tactree.trees import plan
from tactree.trees.nodes.base import Node, Steps
from tactree.trees.nodes.leaves import Test
from tactree.trees.nodes.scope import Scope


@composites.Sequence.register
class Sequence(Node):
    memory = True
    """For py_trees' display: a child that has succeeded is not ticked again."""

    def behave(self) -> Steps:
        result = None
        for child in self.nodes:
            result = yield from child.steps()
        return result


@composites.Selector.register
class Fallback(Node):
    memory = True

    def behave(self) -> Steps:
        for child in self.nodes[:-1]:
            try:
                return (yield from child.steps())
            except Failure as failure:
                _let_reflex_pass(failure)
        return (yield from self.nodes[-1].steps())


@decorators.Decorator.register
class Invert(Node):
    def behave(self) -> Steps:
        try:
            yield from self.nodes[0].steps()
        except Failure as failure:
            if failure.reason in plan.NEVER_INVERTED:
                raise
        else:
            raise Failure(plan.INVERTED, f"{self.nodes[0].name} succeeded, and was meant to fail")


@decorators.Decorator.register
class Optional(Node):
    def behave(self) -> Steps:
        try:
            return (yield from self.nodes[0].steps())
        except Failure as failure:
            _let_reflex_pass(failure)


class If(Node):
    def __init__(
        self, source: plan.If, scope: Scope, test: Test, then: Node, otherwise: Node | None
    ) -> None:
        super().__init__(source, scope, filter(None, (then, otherwise)))
        self._test, self._then, self._otherwise = test, then, otherwise

    def behave(self) -> Steps:
        chosen = self._then if self._test() else self._otherwise
        return None if chosen is None else (yield from chosen.steps())


@decorators.Decorator.register
class Subtree(Node):
    """The call of a subtree, which starts each time with its inputs and no other variable."""

    def __init__(self, source: plan.Subtree, scope: Scope, body: Node) -> None:
        super().__init__(source, scope, [body])
        self._inputs: Mapping[str, plan.Value] = source.inputs
        self._returns = source.routine.returns

    def behave(self) -> Steps:
        body = self.nodes[0]
        inputs: dict[str, Any] = {name: value(self.context) for name, value in self._inputs.items()}
        body.scope.variables.clear()
        body.scope.variables.update(inputs)
        yield from body.steps()
        return None if self._returns is None else self._returns(body.context)


def _let_reflex_pass(failure: Failure) -> None:
    if failure.reason == PROTECTIVE_STOP:
        raise failure
