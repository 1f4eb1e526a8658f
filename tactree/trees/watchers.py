"""What a monitor does with each node under its `watch`: test it in every tick, or run it once."""

from collections.abc import Iterable, Iterator
from itertools import chain

from tactree.core.problems import Problems
from tactree.trees import plan

_WRAPPERS = (plan.Sequence, plan.Fallback, plan.Invert, plan.Optional, plan.If, plan.Subtree)
_VERDICTS = (plan.Succeed, plan.Fail)


def is_test(watcher: plan.Node) -> bool:
    """Whether it takes no time and leaves no trace, so that each tick can repeat it."""
    return _made_of(watcher, *_WRAPPERS, *_VERDICTS)


def refuse_single_looks(watch: plan.Block, problems: Problems) -> None:
    """A test inside a watcher that is run once seems to guard, but looks only once."""
    for test in _single_looks(watcher for watcher in watch if not is_test(watcher)):
        cause = "a watcher that also acts, waits, logs or sets runs once"
        cure = 'list it under "watch" by itself, or alone in a "repeat: {while: true}"'
        problems.add(test.place, f"{cause}, so this test would guard for one tick; {cure}")


def _single_looks(nodes: Iterable[plan.Node]) -> Iterator[plan.Node]:
    for node in nodes:
        if _made_of(node, *_WRAPPERS, *_VERDICTS, plan.Log, plan.Set):
            kinds = {type(part) for part in node.walk()}
            if plan.Call in kinds or {plan.If, plan.Fail} <= kinds:
                yield node
        elif isinstance(node, plan.Monitor):
            yield from _single_looks(node.body)
        elif not isinstance(node, plan.Repeat):
            yield from _single_looks(chain(*node.blocks))


def _made_of(whole: plan.Node, *kinds: type[plan.Node]) -> bool:
    """Conditions may be among them too."""
    return all(
        node.skill.is_condition if isinstance(node, plan.Call) else type(node) in kinds
        for node in whole.walk()
    )
