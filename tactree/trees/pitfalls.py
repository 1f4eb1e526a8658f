"""Nodes that would run, but hardly as their author means."""

from tactree.core.problems import Problems
from tactree.trees import plan
from tactree.trees.checks import Parts
from tactree.trees.flow import Flow
from tactree.trees.watchers import check_watcher, has_condition, is_test


def refuse_pitfalls(node: plan.Node, parts: Parts, problems: Problems) -> None:
    """For a node whose parts could all be read."""
    match node:
        case plan.Monitor():
            for watcher, flow in zip(node.watch, parts.blocks["watch"], strict=True):
                check_watcher(watcher, flow, problems)
        case plan.Parallel() | plan.Race() if not all(map(is_test, node.body)):
            for branch in filter(has_condition, filter(is_test, node.body)):
                cause = "this branch is tested once, and then has ended"
                cure = 'to guard the others use "monitor", and to wait for it "wait: {until: ...}"'
                problems.add(branch.place, f"{cause}; {cure}")
        case plan.Fallback():
            for branch, flow in zip(node.body[:-1], parts.blocks["body"], strict=False):
                _check_alternative(branch, flow, problems)
        case plan.Priority() if any(choice.when is None for choice in node.choices[:-1]):
            cause = 'a branch without "when" always holds, so those after it would never run'
            problems.add(node.place, f"{cause}; put it last")
        case plan.Optional(store=str(), body=[*_, plan.Call() as last]) if last.skill.is_condition:
            cause = f"${node.store} would be true or null, and never false"
            problems.add(node.place, f'{cause}; use "if" with "set" in both of its branches')


def _check_alternative(branch: plan.Node, flow: Flow, problems: Problems) -> None:
    if isinstance(branch, plan.If) and not branch.otherwise and not _ends_in_fail(branch.then):
        cause = 'an "if" succeeds when its test does not hold, which ends this fallback'
        problems.add(branch.place, f'{cause}; say which you mean, with "else: fail" or "succeed"')
    elif not flow.failures and not isinstance(branch, plan.Succeed):
        cause = "this cannot fail, so the fallback's later branches would never run"
        problems.add(branch.place, f'{cause}; put steps that belong together in a "sequence"')


def _ends_in_fail(block: plan.Block) -> bool:
    return bool(block) and isinstance(block[-1], plan.Fail)
