"""What a monitor does with each node under its `watch`, and the nodes that would not guard there.

A test is repeated in every tick. Anything else is run once, and its success goes unnoticed.
"""

import dis
import inspect
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from tactree.core.problems import Problems
from tactree.skills.model import UNAVAILABLE
from tactree.trees import plan
from tactree.trees.flow import Flow

_WRAPPERS = (plan.Sequence, plan.Fallback, plan.Invert, plan.Optional, plan.If, plan.Subtree)
_VERDICTS = (plan.Succeed, plan.Fail)
_UNORDERED = (plan.Fallback, plan.Parallel, plan.Race)
_AWAITS = ("GET_AWAITABLE", "GET_ANEXT")
_LOOP = '"repeat: {while: true, do: [...]}"'


def is_test(node: plan.Node) -> bool:
    """Whether it takes no time and leaves no trace, so that each tick can repeat it."""
    return _made_of(node, *_WRAPPERS, *_VERDICTS)


def has_condition(node: plan.Node) -> bool:
    return any(isinstance(it, plan.Call) and it.skill.is_condition for it in node.walk())


def check_watcher(watcher: plan.Node, flow: Flow, problems: Problems) -> None:
    if is_test(watcher):
        if flow.failures.keys() <= {UNAVAILABLE}:
            cure = 'a monitor stops on a failure, so give it a condition or a "fail"'
            problems.add(watcher.place, f"this cannot fail, and would guard nothing; {cure}")
    elif looks := list(_single_looks([watcher])):
        for test in looks:
            cause = 'a watcher with an action, a "log" or a "set" in it runs once'
            cure = f'list it under "watch" by itself, or alone in a {_LOOP}'
            problems.add(test.place, f"{cause}, so this test would guard for one tick; {cure}")
    elif isinstance(watcher, plan.Call) and _may_be_a_glance(watcher):
        cause = f"{watcher.name} is run once, and would guard for one tick"
        cure = f'make it a condition, with a plain "def" and "-> bool", or put it in a {_LOOP}'
        problems.add(watcher.place, f"{cause}; {cure}")
    elif muffled := next(filter(_is_muffled, watcher.walk()), None):
        cause = "this throws the failure of a guard away, so that it guards nothing"
        problems.add(muffled.place, f'{cause}; leave out "optional"')
    elif stuck := next(_behind_endless(watcher), None):
        cause = f"{stuck[0].name} never succeeds, so this would never begin"
        cure = 'list both under "watch", or put them in a "parallel"'
        problems.add(stuck[1].place, f"{cause}; {cure}")
    elif _may_end([watcher]):
        cause = "this watcher can succeed, which stops nothing, and from then on it guards nothing"
        cure = f'end it with "fail", put it in a {_LOOP}, or use "race" or "parallel"'
        problems.add(watcher.place, f"{cause}; {cure}")


def _single_looks(nodes: Iterable[plan.Node]) -> Iterator[plan.Node]:
    """The tests that no loop and no inner monitor repeats."""
    for node in nodes:
        if _made_of(node, *_WRAPPERS, *_VERDICTS, plan.Log, plan.Set):
            if has_condition(node) or {plan.If, plan.Fail} <= set(map(type, node.walk())):
                yield node
        elif isinstance(node, plan.Monitor):
            yield from _single_looks(node.body)
        elif not isinstance(node, plan.Repeat) or any(map(_is_endless, node.body)):
            yield from _single_looks(chain(*node.blocks))


def _is_muffled(node: plan.Node) -> bool:
    return isinstance(node, plan.Optional) and all(
        _is_endless(step) or (is_test(step) and has_condition(step)) for step in node.body
    )


def _behind_endless(watcher: plan.Node) -> Iterator[tuple[plan.Node, plan.Node]]:
    """Each step that never succeeds, with the one that waits for it to."""
    for node in watcher.walk():
        for block in () if isinstance(node, _UNORDERED) else node.blocks:
            if not (isinstance(node, plan.Monitor) and block is node.watch):
                yield from (pair for pair in pairwise(block) if _is_endless(pair[0]))


def _is_endless(node: plan.Node) -> bool:
    match node:
        case plan.Call():
            return node.skill.endless
        case plan.Sequence(body=body) | plan.Parallel(body=body):
            return any(map(_is_endless, body))
        case plan.Repeat():
            return node.test == plan.Constant(True) and node.times is None
        case plan.Subtree():
            return any(map(_is_endless, node.routine.body))
    return False


def _may_be_a_glance(call: plan.Call) -> bool:
    """An action that never awaits; or a py_trees behaviour, which may count on being ticked on."""
    function = call.skill.function
    awaits = any(step.opname in _AWAITS for step in dis.get_instructions(function))
    return not awaits or not inspect.iscoroutinefunction(inspect.unwrap(function))


def _may_end(block: Iterable[plan.Node]) -> bool:
    """Whether it can succeed without any action having done so. Actions are trusted to go on."""
    return all(map(_may_pass, block))


def _may_pass(node: plan.Node) -> bool:
    match node:
        case plan.Call():
            return node.skill.is_condition
        case plan.Fail():
            return False
        case plan.Repeat():
            return node.test != plan.Constant(True)
        case plan.Wait():
            return node.until != plan.Constant(False)
        case plan.Invert():
            return any(isinstance(part, plan.Call) for part in node.walk())
        case plan.Optional():
            return True
        case plan.Fallback():
            return any(map(_may_pass, node.body))
        case plan.Try():  # To do without a device is a choice.
            caught = [block for reason, block in node.handlers.items() if reason != UNAVAILABLE]
            return any(map(_may_end, (node.body, *caught)))
        case plan.If(test=test) if not isinstance(test, plan.Call):  # A switch may leave it out.
            return any(_may_end(block) for block in node.blocks if block)
        case plan.If() | plan.Priority():
            return any(map(_may_end, node.blocks))
        case plan.Group(body=body) | plan.Subtree(routine=plan.Routine(body=body)):
            return _may_end(body)
    return True


def _made_of(whole: plan.Node, *kinds: type[plan.Node]) -> bool:
    """Conditions may be among them too."""
    return all(
        node.skill.is_condition if isinstance(node, plan.Call) else type(node) in kinds
        for node in whole.walk()
    )
