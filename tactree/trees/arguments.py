"""Following known values, from `set` and from calls of subtrees, to the ports that they reach.

A subtree is read once for all its callers, and a variable may change, so what becomes of either is
left to the run. This pass computes those values early, wherever nothing else goes into them.
"""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from enum import Flag, auto
from functools import cached_property
from typing import Any, NoReturn, cast

from tactree.core.errors import Abort, Failure
from tactree.core.problems import Problems
from tactree.core.terms import Context, NotKnownYet
from tactree.hal.device import Device
from tactree.hal.rig import Rig
from tactree.skills.model import Skill
from tactree.trees import plan
from tactree.trees.knowledge import Fact, Knowledge

MAX_COMPUTED = 100_000
"""Values, so that no tree makes the check slow. The rest are checked when their nodes start."""

_OPEN = object()
"""Stands for a value that only the run can tell."""


def check_arguments(
    root: plan.Routine, rig: Rig | None, problems: Problems
) -> tuple[plan.Preparation, ...]:
    """Returns what it has learnt of the calls that a run must prepare for."""
    preview = _Preview(rig, problems)
    preview.routine(root, Knowledge())
    return tuple(preview.preparations)


class _Ends(Flag):
    """How a node could end."""

    WELL = auto()
    BADLY = auto()
    ANYHOW = WELL | BADLY


class _Preview:
    """Visits the nodes that a run could reach, given the constants."""

    def __init__(self, rig: Rig | None, problems: Problems) -> None:
        self._rig, self._problems = rig, problems
        self._computed = 0
        self.preparations: list[plan.Preparation] = []
        self._whole = not problems.failed
        """Otherwise the plan lacks nodes, which might have written any variable."""

    @cached_property
    def _devices(self) -> Mapping[str, Device]:
        return self._rig.new_devices() if self._rig else {}

    def routine(self, routine: plan.Routine, known: Knowledge) -> _Ends:
        throughout = known.branch()
        throughout.forget(*routine.body)
        ends = self._block(routine.body, known)
        if _Ends.WELL in ends:
            self._compute(routine.returns, known)
        return ends | (self._block(routine.cleanup, throughout) & _Ends.BADLY)

    def _block(self, block: plan.Block, known: Knowledge) -> _Ends:
        ends = _Ends.WELL
        for node in block:
            if _Ends.WELL in ends:
                ends = ends & _Ends.BADLY | self._node(node, known)
        return ends

    def _node(self, node: plan.Node, known: Knowledge) -> _Ends:
        """Leaves in `known` what holds once the node has succeeded."""
        facts: dict[str, Fact] = {}
        match node:
            case plan.Set():
                ends, facts = _Ends.WELL, self._facts(node, node.values, known)
            case plan.Call():
                ends = _Ends.ANYHOW
                self._call(node, known)
            case plan.Subtree():
                ends = self.routine(node.routine, Knowledge(self._facts(node, node.inputs, known)))
            case plan.Optional():
                ends = _Ends.WELL
                if _Ends.BADLY in self._block(node.body, known.branch()) and node.store:
                    facts = {node.store: Fact(None, node.store, node, certain=False)}
            case _:
                ends = self._control(node, known)
        if node.blocks:
            known.drop_doubts()
        known.forget(node)
        known.learn(facts if self._whole else {})
        return ends

    def _control(self, node: plan.Node, known: Knowledge) -> _Ends:
        if isinstance(node, plan.Sequence):
            return self._block(node.body, known.branch())
        if isinstance(node, plan.If):
            choices = plan.Choice(node.test, node.then), plan.Choice(None, node.otherwise)
            return self._choose(choices, known)
        known.forget(node)  # Its parts may run again, or after any of the others.
        together = isinstance(node, plan.Parallel | plan.Race)
        if together or isinstance(node, plan.Monitor):
            known = known.shared_within(node)
        if isinstance(node, plan.Monitor | plan.Repeat | plan.Wait):
            known.drop_doubts()
        match node:
            case plan.Fallback():
                return self._fall_back(node.body, known)
            case plan.Priority():
                return self._choose(node.choices, known) | _Ends.BADLY
            case plan.Repeat() if not self._compute(node.times or node.test, known):
                return _Ends.WELL
        for value in _values(node) if self._computed < MAX_COMPUTED else ():
            self._compute(value, known)
        for block in node.blocks:
            for steps in [(branch,) for branch in block] if together else [block]:
                self._block(steps, known.branch())
                known.drop_doubts()
        if isinstance(node, plan.Succeed | plan.Log):
            return _Ends.WELL
        return _Ends.BADLY if isinstance(node, plan.Fail) else _Ends.ANYHOW

    def _fall_back(self, branches: plan.Block, known: Knowledge) -> _Ends:
        ends = _Ends.BADLY
        for node in branches:
            if _Ends.BADLY in ends:
                ends = ends & _Ends.WELL | self._node(node, known.branch())
                known.drop_doubts()
        return ends

    def _choose(self, choices: tuple[plan.Choice, ...], known: Knowledge) -> _Ends:
        ends = _Ends(0)
        known.drop_doubts()
        for choice in choices:
            holds = True if choice.when is None else self._compute(choice.when, known)
            if holds:
                ends |= self._block(choice.body, known.branch())
                if holds is not _OPEN:
                    break
        return ends

    def _call(self, call: plan.Call, known: Knowledge) -> None:
        skill, given = call.skill, self._facts(call, call.ports, known, doubts=True)
        for group in skill.one_of:
            facts = [given.get(name) for name in group if name in call.ports]
            if all(fact and fact.value is None for fact in facts):
                cause = f"{skill.name} needs one of {' and '.join(group)}; got null"
                for fact in filter(None, facts):
                    if fact.source is not call:
                        self._problems.add(*fact.blame(call.place, cause))
        certain = {name: fact.value for name, fact in given.items() if fact.certain}
        if skill.checks and len(call.devices) == len(skill.devices) and self._whole:
            self._rate(call, certain)
        if skill.prepares:
            self.preparations.append((call, certain))
        if skill.is_condition:
            known.drop_doubts()

    def _rate(self, call: plan.Call, ports: Mapping[str, Any]) -> None:
        skill = call.skill
        values = {
            name: port.default for name, port in skill.ports.items() if name not in call.ports
        }
        for need, name in zip(skill.devices, call.devices, strict=True):
            values[need.name] = name and self._devices[name]
        try:
            skill.check({**values, **ports})
        except Failure as failure:
            said = f"{skill.name} would fail with {failure}"
            has_cure = failure.reason == "bad_model" or "; " in failure.message
            cure = "" if has_cure else "; change that value, or use another cell"
            self._problems.add(call.place, said + cure)

    def _facts(
        self,
        node: plan.Node,
        values: Mapping[str, plan.Value],
        known: Knowledge,
        *,
        doubts: bool = False,
    ) -> dict[str, Fact]:
        """Those of a node's values that are known. With `doubts`, also those that may be so."""
        facts = {}
        for name, given in values.items() if self._computed < MAX_COMPUTED else ():
            value = self._compute(given, known)
            source = known.last_read or Fact(value, name, node)
            if value is not _OPEN and (doubts or source.certain):
                facts[name] = replace(source, value=value)
        return facts

    def _compute(self, value: plan.Test | None, known: Knowledge) -> Any:
        if isinstance(value, plan.Call):
            self._call(value, known)
        elif value is not None:
            self._computed += 1
            known.last_read = None
            try:
                return value(Context(cast("dict[str, Any]", known), _no_tool_yet))
            except NotKnownYet:
                pass
            except Abort as abort:
                self._report(abort, known.last_read)
        return _OPEN

    def _report(self, abort: Abort, fact: Fact | None) -> None:
        if fact and abort.place:
            self._problems.add(*fact.blame(abort.place, abort.message))


def _values(node: plan.Node) -> Iterator[plan.Test]:
    for part in vars(node).values():
        for each in part.values() if isinstance(part, Mapping) else [part]:
            if isinstance(each, plan.Call) or (callable(each) and not isinstance(each, Skill)):
                yield each


def _no_tool_yet() -> NoReturn:
    raise NotKnownYet
