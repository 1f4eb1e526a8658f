"""Reading the call of a skill or a subtree: its ports, its devices and what it can fail with."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from tactree.core.annotations import Key, kind_of
from tactree.core.document import Node, Scalar, Table, as_text, is_null, wrong
from tactree.core.errors import PROTECTIVE_STOP, InputError, Place
from tactree.core.inputs import Input
from tactree.core.kinds import Anything, Flag, Kind, without_null
from tactree.core.problems import Problems
from tactree.core.values import read_term
from tactree.hal.arm import Arm
from tactree.hal.device import Device
from tactree.hal.gripper import Gripper
from tactree.skills.model import UNAVAILABLE, Skill
from tactree.skills.results import TO_FAIL, fits, is_answer
from tactree.skills.signature import RESERVED
from tactree.trees import plan
from tactree.trees.flow import UNDECLARED, Claim, Flow, in_order
from tactree.trees.variables import Variables, as_value


@dataclass(frozen=True)
class Step:
    """A node as it is written: a word, and what follows it."""

    word: str
    place: Place
    given: Node
    """Without the keys that every node takes."""
    name: str
    store: Scalar | None = None
    watched: bool = False
    """Whether it stands directly under a monitor's `watch`."""

    @property
    def unheeded(self) -> bool:
        """Whether nothing would notice a result of false."""
        return self.watched or not self.store

    @property
    def common(self) -> dict[str, Any]:
        """The fields that every node in `plan` has."""
        store = self.store and self.store.text
        return {"name": self.name, "place": self.place, "store": store, "given": self.given}

    def keys(self, example: str) -> Table:
        """What follows the word, as a mapping. What it lacks is reported at the word."""
        if isinstance(self.given, Table):
            return replace(self.given, place=self.place)
        if not is_null(self.given):
            raise wrong(self.given, self.word, example)
        return Table(self.place)


@dataclass(frozen=True)
class Callee:
    """A subtree, as its callers see it."""

    routine: plan.Routine
    inputs: Mapping[str, Input | None]
    """None for one whose declaration could not be read."""
    flow: Flow
    size: int
    height: int


def check_one_of(table: Table, group: Sequence[str], word: str, problems: Problems) -> None:
    """`null` counts as no value. A key with nothing after it is a mistake of its own."""
    nodes = {key: table.entries[key] for key in group if key in table.entries}
    blank = [key for key, node in nodes.items() if isinstance(node, Scalar) and not node.text]
    given = [key for key, node in nodes.items() if not is_null(node)] or blank
    if len(given) != 1:
        options = " and ".join(f'"{key}"' for key in group)
        cure = "remove one" if given else "add one"
        problems.add(table.place, f"{word} needs exactly one of {options}; {cure}")


@lru_cache(maxsize=256)
def _kinds_of(skill: Skill[..., Any]) -> tuple[Mapping[str, Key], Kind]:
    """Of its ports and its result."""
    ports = {name: Key(kind_of(p.annotation), p.required) for name, p in skill.ports.items()}
    return ports, kind_of(skill.result)


class Calls:
    def __init__(
        self, devices: Mapping[str, type[Device]] | None, variables: Variables, problems: Problems
    ) -> None:
        """`devices` are the cell's, or None if the cell could not be read."""
        self._devices, self._variables, self._problems = devices, variables, problems

    def skill(self, step: Step, skill: Skill[..., Any]) -> tuple[plan.Call, Flow]:
        keys, result = _kinds_of(skill)
        needs = [need.name for need in skill.devices]
        table, ports = self._ports(step, keys, needs)
        if table.entries.keys() <= {*keys, *needs}:
            for group in skill.one_of:
                check_one_of(table, group, step.word, self._problems)
        devices = self._bind(skill, table)
        reasons = [*skill.fails, UNDECLARED, *([UNAVAILABLE] if needs else [])]
        if any(need.claims and issubclass(need.kind, Arm | Gripper) for need in skill.devices):
            reasons.append(PROTECTIVE_STOP)
        bound = zip(skill.devices, devices, strict=False)
        flow = replace(
            self._variables.take_reads(),
            failures=dict.fromkeys(reasons, 0),
            claims={name: Claim(step.word, step.place) for n, name in bound if n.claims and name},
            result=result,
        )
        if step.unheeded and not skill.is_condition:
            skill = self._unheeded(step, skill)
        node = plan.Call(**step.common, skill=skill, devices=devices, ports=ports)
        return node, flow if skill.is_condition else replace(flow, halted=0)

    def subtree(self, step: Step, callee: Callee) -> tuple[plan.Subtree, Flow]:
        keys = {
            name: Key(known.kind, known.default is None) if known else Key(Anything(), False)
            for name, known in callee.inputs.items()
        }
        table, inputs = self._ports(step, keys)
        defaults = {
            name: as_value(known.default)
            for name, known in callee.inputs.items()
            if known and known.default and name not in table.entries
        }
        inside = Flow(  # Its variables are its own, so it writes none of the caller's.
            success=min(callee.flow.success, 0),
            failures={reason: min(bits, 0) for reason, bits in callee.flow.failures.items()},
            halted=min(callee.flow.halted, 0),
            claims=dict.fromkeys(callee.flow.claims, Claim(step.word, step.place)),
            result=callee.flow.result,
            unwinding=dict.fromkeys(callee.flow.unwinding, 0),
        )
        if step.unheeded and isinstance(without_null(inside.result), Flag):
            cause = f"{step.word} is a subtree, so it succeeds even if it returns false"
            self._refuse_unheeded(step, cause, 'end it with an "if" whose step is "fail"')
        node = plan.Subtree(**step.common, routine=callee.routine, inputs=defaults | inputs)
        return node, in_order(self._variables.take_reads(), inside)

    def _unheeded(self, step: Step, action: Skill[..., Any]) -> Skill[..., Any]:
        """An action that returns False has succeeded, so an answer must not be thrown away."""
        if is_answer(action.result):
            cause = f'{action.name} is an "async def", so it succeeds even if it returns False'
            self._refuse_unheeded(step, cause, TO_FAIL)
        may_return_anything = fits(object(), action.result)
        return action.unheeded() if may_return_anything else action

    def _refuse_unheeded(self, step: Step, cause: str, cure: str) -> None:
        if step.watched:
            self._problems.add(step.place, f"{cause}, and would guard nothing; {cure}")
        else:
            self._problems.add(step.place, f'{cause}; keep its answer with "as:", or {cure}')

    def _ports(
        self, step: Step, keys: Mapping[str, Key], needs: Sequence[str] = ()
    ) -> tuple[Table, dict[str, plan.Value]]:
        required = [name for name, key in keys.items() if key.required]
        first = next(iter([*required, *keys]), None)
        table = step.keys(f"its ports by name, as in {{{first}: ...}}" if first else "no value")
        with self._problems:
            table.check_keys(step.word, [*keys, *needs, *RESERVED], required, noun="port")
        values = {}
        for name, node in table.entries.items():
            if name in keys:
                with self._problems:
                    values[name] = as_value(read_term(keys[name].kind, node, name, self._variables))
        return table, values

    def _bind(self, skill: Skill[..., Any], table: Table) -> tuple[str | None, ...]:
        choices = {n.name: table.entries[n.name] for n in skill.devices if n.name in table.entries}
        try:
            chosen = {name: as_text(node, name) for name, node in choices.items()}
            return () if self._devices is None else skill.bind(self._devices, chosen)
        except InputError as error:
            self._problems.note(error)
        except ValueError as error:
            self._problems.add(next(iter(choices.values()), table).place, str(error))
        return ()
