"""Making one run's nodes from a plan."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from tactree.core.errors import suggest
from tactree.skills.model import Skill
from tactree.skills.scripted import Outcome, scripted
from tactree.trees import plan, watchers
from tactree.trees.nodes import flow, leaves, loops, preempting, recovery
from tactree.trees.nodes.base import Node
from tactree.trees.nodes.root import Root
from tactree.trees.nodes.scope import Scope

_TAKE_CHILDREN: dict[type[plan.Node], type[Node]] = {
    plan.Sequence: flow.Sequence,
    plan.Fallback: flow.Fallback,
    plan.Parallel: preempting.Parallel,
    plan.Race: preempting.Race,
}


class Builder:
    def __init__(self, scripts: Mapping[str, Sequence[Outcome]]) -> None:
        self._scripts = scripts
        self._stand_ins: dict[tuple[str, str], Skill[..., Any]] = {}
        self._names: set[str] = set()

    def root(self, routine: plan.Routine, scope: Scope) -> Root:
        root = Root(routine, scope, self._routine(routine, scope))
        for name in self._scripts.keys() - self._names:
            raise ValueError(f'the tree calls no skill "{name}"; {suggest(name, self._names)}')
        return root

    def _node(self, source: plan.Node, scope: Scope) -> Node:
        block = partial(self._block, source, scope)
        match source:
            case plan.Call():
                kind = leaves.Condition if source.skill.is_condition else leaves.Action
                return kind(source, scope, self._skill(source))
            case plan.Sequence() | plan.Fallback() | plan.Parallel() | plan.Race():
                children = [self._node(child, scope) for child in source.body]
                return _TAKE_CHILDREN[type(source)](source, scope, children)
            case plan.Invert():
                return flow.Invert(source, scope, [block(source.body)])
            case plan.Optional():
                return flow.Optional(source, scope, [block(source.body)])
            case plan.If():
                test, then = self._test(source.test, scope), block(source.then, "then")
                otherwise = block(source.otherwise, "else") if source.otherwise else None
                return flow.If(source, scope, test, then, otherwise)
            case plan.Subtree():
                inner = replace(scope, variables={}, caught=None)
                return flow.Subtree(source, scope, self._routine(source.routine, inner))
            case plan.Repeat():
                during = None if source.test is None else self._test(source.test, scope)
                return loops.Repeat(source, scope, during, block(source.body))
            case plan.ForEach():
                return loops.ForEach(source, scope, block(source.body))
            case plan.Retry():
                recover = self._handlers(source, scope, source.recover, "recover")
                return loops.Retry(source, scope, block(source.body), recover)
            case plan.Try():
                handlers = self._handlers(source, scope, source.handlers, "except")
                cleanup = block(source.cleanup, "finally") if source.cleanup else None
                return recovery.Try(source, scope, block(source.body), handlers, cleanup)
            case plan.Timeout():
                return preempting.Timeout(source, scope, block(source.body))
            case plan.Monitor():
                watch = [self._watched(node, scope) for node in source.watch]
                return preempting.Monitor(source, scope, watch, block(source.body))
            case plan.Priority():
                choices = [(self._test(one.when, scope), block(one.body)) for one in source.choices]
                return preempting.Priority(source, scope, choices)
            case plan.Wait(duration=duration) if duration is not None:
                return leaves.Delay(source, scope, duration)
            case plan.Wait():
                return leaves.WaitUntil(source, scope, self._test(source.until, scope))
            case plan.Set() | plan.Log() | plan.Succeed() | plan.Fail():
                return leaves.Instant(source, scope)
        raise TypeError(f"{type(source).__name__} is not a node that a tree can run")

    def _block(self, owner: plan.Node, scope: Scope, body: plan.Block, key: str = "do") -> Node:
        """A list as one node. The file has no such node, so it leaves no events."""
        if len(body) == 1:
            return self._node(body[0], scope)
        node = self._node(plan.Sequence(name=key, place=owner.place, body=body), scope)
        node.quiet = True
        return node

    def _routine(self, routine: plan.Routine, scope: Scope) -> Node:
        whole = plan.Try(
            name="try", place=routine.place, body=routine.body, cleanup=routine.cleanup
        )
        if not routine.cleanup:
            return self._block(whole, scope, routine.body)
        node = self._node(whole, scope)
        node.quiet = True
        return node

    def _handlers(
        self, owner: plan.Node, scope: Scope, handlers: plan.Handlers, key: str
    ) -> recovery.Handlers:
        caught: dict[str, Any] = {}
        inner = replace(scope, caught=caught)
        blocks = {
            reason: self._block(owner, inner, body, f"{key} {reason}") if body else None
            for reason, body in handlers.items()
        }
        return recovery.Handlers(blocks, caught)

    def _watched(self, source: plan.Node, scope: Scope) -> tuple[Node, bool]:
        is_test = watchers.is_test(source)
        return self._node(source, replace(scope, quiet=True) if is_test else scope), is_test

    def _test(self, test: plan.Test | None, scope: Scope) -> leaves.Test:
        if isinstance(test, plan.Call):
            return leaves.Condition(test, scope, self._skill(test)).test
        return partial(test or plan.Constant(True), scope.context())

    def _skill(self, call: plan.Call) -> Skill[..., Any]:
        """The skill, or the script under the node's label or else under the skill's name."""
        self._names |= {call.name, call.skill.name}
        name = call.name if call.name in self._scripts else call.skill.name
        if name not in self._scripts:
            return call.skill
        key = name, call.skill.name
        if key not in self._stand_ins:
            self._stand_ins[key] = scripted(call.skill, self._scripts[name])
        return self._stand_ins[key]
