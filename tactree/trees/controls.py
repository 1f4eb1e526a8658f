"""Reading the language's own nodes, key by key, as `grammar` lays them out."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import replace
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from tactree.core import kinds
from tactree.core.document import Node, Scalar, Table, as_list, as_table, as_text, is_null, wrong
from tactree.core.errors import InputError, Place
from tactree.core.expressions import read_template
from tactree.core.problems import mistake, quoted
from tactree.core.terms import Term
from tactree.core.values import read_term
from tactree.skills.signature import RESERVED
from tactree.trees import plan
from tactree.trees.calls import Step, check_one_of
from tactree.trees.checks import Parts, flow_of
from tactree.trees.flow import UNDECLARED, UNKNOWN, UNREADABLE, Flow, in_order
from tactree.trees.grammar import CHOICE_KEYS, Form, Part, Slot
from tactree.trees.pitfalls import refuse_pitfalls
from tactree.trees.variables import as_value, written_in

if TYPE_CHECKING:
    from tactree.trees.steps import Steps

_STAND_INS: dict[object, Any] = {
    **dict.fromkeys((Slot.STEPS, Slot.BRANCHES, Slot.CHOICES), ()),
    **dict.fromkeys((Slot.HANDLERS, Slot.LISTS, Slot.ASSIGNMENTS), MappingProxyType({})),
    Slot.REASON: UNKNOWN,
}
"""For a key that is missing or unreadable, so that the rest of its node is still checked."""


class Control:
    """One node while it is being read."""

    def __init__(self, steps: Steps, step: Step, form: Form) -> None:
        self._steps, self._step, self._form = steps, step, form
        self._variables, self._problems = steps.variables, steps.problems
        self._parts = Parts()
        self._fields: dict[str, Any] = {}
        self._loop_variables: list[str] = []
        self._own_loop: set[str] = set()

    def read(self) -> tuple[plan.Node, Flow]:
        known_before = len(self._problems.found)
        table, intact = self._keys(), True
        for key, part in self._form.parts.items():
            try:
                if key in table.entries:
                    self._fields[part.field] = self._part(part, key, table.entries[key])
                elif part.required:
                    raise InputError()
            except InputError as error:
                self._problems.note(error)
                self._fields[part.field] = _STAND_INS.get(part.holds, plan.Constant(None))
                intact &= not isinstance(part.holds, Slot) or part.holds is Slot.TEST
            self._parts.start.append(self._variables.take_reads())
        for name in self._loop_variables:
            self._variables.release(name)
        self._variables.looping -= self._own_loop
        if not intact:
            self._parts.blocks.setdefault("body", []).append(UNREADABLE)
        node = self._form.node(**self._step.common, **self._fields)
        flow = flow_of(node, self._parts, self._problems)
        if len(self._problems.found) == known_before and UNKNOWN not in flow.failures:
            refuse_pitfalls(node, self._parts, self._problems)
        return node, flow

    def _keys(self) -> Table:
        step, form = self._step, self._form
        is_short = not (isinstance(step.given, Table) or is_null(step.given))
        if form.short and (is_short or form.node is plan.Set):
            return Table(step.place, {form.short: step.given})
        table = step.keys(f"the keys {', '.join(form.parts)}" if form.parts else "no value")
        required = [key for key, part in form.parts.items() if part.required]
        strays = table.without(*form.parts)
        self._variables.doubtful.update(written_in(strays))
        if form.short == "do" and strays.entries.keys() & self._steps.words:
            raise mistake(step.place, f'{step.word} takes a list; start each step with "- "')
        with self._problems:
            table.check_keys(step.word, [*form.parts, *RESERVED], required)
            if form.one_of:
                check_one_of(table, form.one_of, step.word, self._problems)
        return table

    def _part(self, part: Part, key: str, node: Node) -> Any:
        match part.holds:
            case Slot.STEPS | Slot.BRANCHES:
                if part.holds is Slot.BRANCHES and not as_list(node):
                    raise mistake(node.place, f"{self._step.word} has an empty list; add a node")
                return self._block(part.field, node)
            case Slot.TEST:
                test, flow = self._steps.test(node, key)
                self._parts.start.append(flow)
                return test
            case Slot.HANDLERS:
                return self._handlers(node)
            case Slot.CHOICES:
                if not as_list(node):
                    raise wrong(node, self._step.word, part.holds.value)
                return self._choices(as_list(node))
            case Slot.LISTS:
                return self._lists(node)
            case Slot.ASSIGNMENTS:
                return self._assignments(node)
            case Slot.COUNTER:
                return self._loop_variable(as_text(node, key), kinds.Number(), node.place)
            case Slot.REASON:
                return _reason(as_text(node, key), node.place)
            case Slot.TEXT:
                if not isinstance(node, Scalar):
                    raise wrong(node, self._step.word, 'text (in quotes, if it has ": " in it)')
                return as_value(read_template(node, self._variables))
            case kind:
                return as_value(read_term(kind, node, key, self._variables))

    def _block(self, field: str, node: Node) -> plan.Block:
        guard = self._fields.get("test") or self._fields.get("times")
        with self._variables.ruled_out(_is_known(guard, field == "otherwise")):
            block, self._parts.blocks[field] = self._steps.block(node, watched=field == "watch")
        return block

    def _choices(self, nodes: list[Node]) -> tuple[plan.Choice, ...]:
        choices, decided = [], False
        for node in nodes:
            with self._variables.ruled_out(decided):
                choices.append(self._choice(node))
            decided |= _is_known(choices[-1].when, True)
        return tuple(choices)

    def _handlers(self, node: Node) -> plan.Handlers:
        table = node
        if not isinstance(table, Table):
            table = Table(node.place, {plan.ELSE: node}, {plan.ELSE: node.place})
        handlers = {}
        reasons = self._parts.steps("body").failures.keys() - {UNDECLARED}
        with self._variables.handling(() if UNKNOWN in reasons else tuple(sorted(reasons))):
            for reason, steps in table.entries.items():
                handlers[reason], flows = self._steps.block(steps)
                self._parts.handlers[reason] = table.key_places[reason], in_order(*flows)
        return handlers

    def _choice(self, node: Node) -> plan.Choice:
        body: plan.Block = ()
        when, given, flows = None, None, [UNREADABLE]
        with self._problems:
            if not isinstance(node, Table):
                raise wrong(node, "a branch of priority", '"when" and "do"')
            with self._problems:
                node.check_keys("a branch of priority", CHOICE_KEYS, ["do"])
            self._variables.doubtful.update(written_in(node.without(*CHOICE_KEYS)))
            if given := node.entries.get("when"):
                when, flow = self._steps.test(given, "when")
                self._parts.start.append(flow)
            if "do" in node.entries:
                with self._variables.ruled_out(_is_known(when, False)):
                    body, flows = self._steps.block(node.entries["do"])
        self._parts.blocks.setdefault("choices", []).append(in_order(*flows))
        return plan.Choice(when, body, given)

    def _lists(self, node: Node) -> dict[str, plan.Value]:
        if not (isinstance(node, Table) and node.entries):
            raise wrong(node, "in", "a name for each list, as in {pocket: $frames.pockets}")
        terms = self._terms(node, lambda name: kinds.Anything())
        for name, term in list(terms.items()):
            kind = kinds.without_null(term.kind)
            with self._problems:
                if not isinstance(kind, kinds.ListOf | kinds.Vector | kinds.Anything):
                    del terms[name]
                    self._variables.doubtful.add(name)
                    raise wrong(node.entries[name], name, f"a list to walk, not {kind}")
                self._loop_variable(name, getattr(kind, "item", kind), node.key_places[name])
        return {name: as_value(term) for name, term in terms.items()}

    def _loop_variable(self, name: str, kind: kinds.Kind, place: Place) -> str:
        if name in self._variables.looping:
            raise mistake(place, f"${name} belongs to a loop that is still going; use another name")
        self._variables.looping.add(name)
        self._own_loop.add(name)
        is_new = self._variables.kind(name) is None
        self._parts.each_round |= self._variables.write(name, kind, place)
        self._loop_variables += [name] if is_new else []
        return name

    def _assignments(self, node: Node) -> dict[str, plan.Value]:
        table = as_table(node, "set")
        if not table.entries:
            cure = 'write "set: {x: 1}", with a variable not called "name" or "as"'
            raise mistake(self._step.place, f"this sets nothing; {cure}")
        terms = self._terms(table, lambda name: self._variables.kind(name) or kinds.Anything())
        flow = self._variables.take_reads()
        for name, term in terms.items():
            kind = kinds.Anything() if term.kind == kinds.Nothing() else term.kind
            with self._problems:
                written = self._variables.write(name, kind, table.key_places[name])
                flow = replace(flow, success=flow.success | written)
        self._variables.assigned |= table.key_places
        self._parts.start.append(flow)
        return {name: as_value(term) for name, term in terms.items()}

    def _terms(self, table: Table, kind: Callable[[str], kinds.Kind]) -> dict[str, Term]:
        """The values that could be read. The variables of the others become doubtful."""
        terms = {}
        for name, node in table.entries.items():
            with self._problems:
                if isinstance(node, Scalar) and not (node.text or node.quoted):
                    raise wrong(node, name, "a value")
                terms[name] = read_term(kind(name), node, name, self._variables)
        self._variables.doubtful.update(table.entries.keys() - terms.keys())
        return terms


def _is_known(test: object, to_hold: bool) -> bool:
    return isinstance(test, plan.Constant) and bool(test.value) == to_hold


def _reason(text: str, place: Place) -> str:
    if "$" in text:
        cure = 'give one word; to pass a failure on, leave it uncaught and use "finally"'
        raise mistake(place, f"a reason cannot be computed, as {quoted(text)} is; {cure}")
    if text == plan.ELSE or not re.fullmatch(r"\w[\w.-]*", text):
        cure = 'give one word, such as "jammed", and put the sentence under "message"'
        raise mistake(place, f"{quoted(text)} cannot be a reason; {cure}")
    return text
