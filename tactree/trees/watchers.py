"""What a monitor does with each node under its `watch`: test it in every tick, or run it once."""

from collections.abc import Iterator

from tactree.core.problems import Problems
from tactree.trees import plan

_WRAPPERS = (plan.Sequence, plan.Fallback, plan.Invert, plan.Optional, plan.If, plan.Subtree)
_VERDICTS = (plan.Succeed, plan.Fail)


def is_test(watcher: plan.Node) -> bool:
    """Whether it takes no time and leaves no trace, so that each tick can repeat it."""
    return _made_of(watcher, *_WRAPPERS, *_VERDICTS)


def refuse_single_looks(watch: plan.Block, problems: Problems) -> None:
    """A watcher that is run once and ends with a test seems to guard, but looks only once."""
    for watcher in watch:
        for test in () if is_test(watcher) else _last_tests((watcher,)):
            cause = "a watcher that also acts, waits, logs or sets runs once"
            cure = 'put it in "repeat: {while: true, do: [...]}", or under "watch" by itself'
            problems.add(test.place, f"{cause}, so this test would guard for one tick; {cure}")


def _last_tests(block: plan.Block) -> Iterator[plan.Node]:
    """Those that can fail after the last step that takes time."""
    for node in reversed(block):
        if not _made_of(node, *_WRAPPERS, *_VERDICTS, plan.Log, plan.Set):
            for inner in node.blocks if isinstance(node, _WRAPPERS) else ():
                yield from _last_tests(inner)
            return
        kinds = {type(part) for part in node.walk()}
        if plan.Call in kinds or {plan.If, plan.Fail} <= kinds:
            yield node


def _made_of(whole: plan.Node, *kinds: type[plan.Node]) -> bool:
    """Conditions may be among them too."""
    return all(
        node.skill.is_condition if isinstance(node, plan.Call) else type(node) in kinds
        for node in whole.walk()
    )
