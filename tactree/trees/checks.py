"""The flow of each kind of node, and the mistakes that only a whole node shows."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import reduce
from operator import or_
from typing import Any

from tactree.core.errors import PROTECTIVE_STOP, Place, suggest
from tactree.core.kinds import Nothing
from tactree.core.problems import Problems, quoted
from tactree.trees import plan
from tactree.trees.flow import (
    NEVER,
    UNDECLARED,
    UNKNOWN,
    Claim,
    Flow,
    any_of,
    aside,
    common,
    either_way,
    in_order,
)


@dataclass
class Parts:
    """The flows of what stands inside one node."""

    start: list[Flow] = field(default_factory=list)
    """Its values and tests."""
    blocks: dict[str, list[Flow]] = field(default_factory=dict)
    """A flow for each node in a list, by the list's field in `plan`."""
    handlers: dict[str, tuple[Place, Flow]] = field(default_factory=dict)
    each_round: int = 0
    """The variables that a loop writes."""

    def steps(self, name: str) -> Flow:
        return in_order(*self.blocks.get(name, ()))


def flow_of(node: plan.Node, parts: Parts, problems: Problems) -> Flow:
    return in_order(*parts.start, _own_flow(node, parts, problems))


def with_cleanup(body: Flow, steps: Sequence[Flow]) -> Flow:
    """`finally` starts however the body ends, and its own failure shows only after a success."""
    if not steps:
        return body
    cleanup = in_order(*steps)
    surely = body.success & body.halted & common(body.failures.values())
    whole = in_order(body, cleanup).failing(plan.CLEANUP_TIMEOUT, surely)
    anyhow = cleanup.failing(plan.CLEANUP_TIMEOUT).after(surely)
    return replace(
        whole,
        reads=[*body.reads, *anyhow.reads],
        unwinding=either_way(body.unwinding, anyhow.failures, anyhow.unwinding),
        halted=body.halted & (surely | cleanup.halted),
        result=body.result,
    )


def _own_flow(node: plan.Node, parts: Parts, problems: Problems) -> Flow:
    branches = parts.blocks.get("body", [])
    match node:
        case plan.Fallback():
            return _fallback(branches)
        case plan.Parallel():
            _check_claims(branches, f"another branch of this {node.name}", problems)
            written = reduce(or_, (branch.success for branch in branches), 0)
            return replace(any_of(*branches), success=written, result=Nothing())
        case plan.Race():
            _check_claims(branches, f"another branch of this {node.name}", problems)
            return any_of(*branches).halting()
        case plan.Priority(choices=choices):
            whole = any_of(*parts.blocks.get("choices", ())).halting()
            always = any(choice.when is None or _known(choice.when) for choice in choices)
            return whole.failing(plan.NO_BRANCH, NEVER if always else 0)
        case plan.If():
            return any_of(parts.steps("then"), parts.steps("otherwise"))
        case plan.Wait():
            return Flow(halted=0)
        case plan.Fail(reason=reason):
            return Flow(success=NEVER, failures={reason: 0})
        case plan.Group():
            return _wrapping(node, parts.steps("body"), parts, problems)
    return Flow()


def _wrapping(node: plan.Group, body: Flow, parts: Parts, problems: Problems) -> Flow:
    match node:
        case plan.Invert():
            rest, failed = body.catching(_ordinary(body) - plan.NEVER_INVERTED)
            rest = replace(rest, success=failed, result=Nothing())
            return rest.failing(plan.INVERTED, body.success)
        case plan.Optional():
            rest, failed = body.catching(_ordinary(body))
            return any_of(rest, Flow(success=failed))
        case plan.Timeout():
            return body.failing(plan.TIMEOUT, body.halted)
        case plan.Monitor():
            watchers = parts.blocks.get("watch", [])
            _check_claims([*watchers, body], f"a watcher of this {node.name}", problems)
            return any_of(
                body, *(replace(aside(flow), halted=NEVER).halting() for flow in watchers)
            )
        case plan.Retry():
            _, recoveries = _handled(body, parts, "recover", problems)
            between = Flow(success=NEVER, halted=common(body.failures.values()))
            return any_of(body, between, *map(aside, recoveries))
        case plan.Try():
            rest, handlers = _handled(body, parts, "except", problems)
            return with_cleanup(any_of(rest, *handlers), parts.blocks.get("cleanup", ()))
        case plan.Repeat(times=times, test=test):
            if _known(test):
                return aside(_loop(body, at_least_once=True))
            return _loop(body, at_least_once=bool(_known(times)))
        case plan.ForEach(lists=lists):
            known = [len(items) for items in map(_known, lists.values()) if items is not None]
            loop = _loop(body.after(parts.each_round), at_least_once=any(known))
            if len(set(known)) > 1:
                lengths = " and ".join(map(str, known))
                problems.add(node.place, f"these lists have {lengths} items; make them equal")
            return loop.failing(plan.UNEQUAL_LISTS) if len(lists) > 1 else loop
    return body


def _known(value: object) -> Any:
    return value.value if isinstance(value, plan.Constant) else None


def _ordinary(flow: Flow) -> set[str]:
    """The reasons that need not be named to be caught. Those that are unknown may not be such."""
    return flow.failures.keys() - {PROTECTIVE_STOP, UNKNOWN}


def _loop(body: Flow, *, at_least_once: bool) -> Flow:
    success = body.success if at_least_once else 0
    return replace(body, success=success, halted=body.halted & body.success)


def _fallback(branches: Sequence[Flow]) -> Flow:
    written, tried = 0, []
    for branch in branches[:-1]:
        rest, written = branch.after(written).catching(_ordinary(branch))
        tried.append(rest)
    return any_of(*tried, *(last.after(written) for last in branches[-1:]))


def _handled(body: Flow, parts: Parts, key: str, problems: Problems) -> tuple[Flow, list[Flow]]:
    """The body without the failures that are handled, and each handler from the body's start."""
    rest, flows = body, []
    for reason, (place, handler) in parts.handlers.items():
        if reason not in (plan.ELSE, *body.failures) and UNKNOWN not in body.failures:
            problems.add(place, _unreachable(reason, body.failures.keys() - {UNDECLARED}, key))
        others = _ordinary(body) - parts.handlers.keys()
        rest, written = rest.catching(others if reason == plan.ELSE else {reason})
        flows.append(handler.after(written))
    return rest, flows


def _unreachable(reason: str, possible: Iterable[str], key: str) -> str:
    cure = suggest(reason, possible) if possible else f'remove it from "{key}"'
    if not cure.startswith("did"):
        cure += ", or add it to the skill's fails=[...]"
    return f'nothing under "do" can fail with {quoted(reason)}; {cure}'


def _check_claims(branches: Sequence[Flow], rival: str, problems: Problems) -> None:
    owners: Mapping[str, Claim] = {}
    for branch in branches:
        for device in branch.claims.keys() & owners.keys():
            first, second = owners[device], branch.claims[device]
            problems.add(
                second.place,
                f'{second.node} claims "{device}", and so does {first.node} on line '
                f"{first.place.line}, in {rival}; an actuator has one owner at a time, so run them "
                "one after the other",
            )
        owners = {**branch.claims, **owners}
