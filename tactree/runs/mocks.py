"""Reading scripted outcomes, such as `fail:jammed,success`, against the tree that they are for."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from types import NoneType
from typing import Any, TypeAlias

from tactree.core.annotations import kind_of
from tactree.core.document import parse_yaml
from tactree.core.errors import PROTECTIVE_STOP, InputError, Place, suggest
from tactree.core.problems import Problems, each, mistake, quoted
from tactree.core.quantities import Duration, NonNegative
from tactree.core.terms import Scope
from tactree.core.values import read_value
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.skills.model import UNAVAILABLE, Skill
from tactree.skills.scripted import Outcome
from tactree.trees import plan

Script: TypeAlias = str | Outcome | Sequence[str | Outcome]
"""`success`, `success:VALUE` or `fail:REASON`, each with an optional `@TIME`; or several."""


@dataclass(frozen=True)
class Mock:
    """What stands in for a skill: an outcome for each start, of which the last repeats."""

    outcomes: tuple[Outcome, ...]
    text: str
    """The same as `--mock` takes it."""


def read_mocks(tree: plan.Tree, scripts: Mapping[str, Script]) -> dict[str, Mock]:
    """By a node's label or a skill's name. Raises one `InputError` with every problem."""
    skills: dict[str, list[Skill[..., Any]]] = {}
    for call in tree.calls() if scripts else ():
        for name in call.names:
            skills.setdefault(name, []).append(call.skill)
    problems, mocks = Problems(), {}
    for name, script in scripts.items():
        place = Place(f"--mock {name}")
        if name not in skills:
            problems.add(place, f"the tree calls no skill {quoted(name)}; {suggest(name, skills)}")
        for skill in dict.fromkeys(skills.get(name, ())):  # Several may share a label.
            with problems:
                mocks[name] = _Reader(skill, tree, place).mock(script)
    problems.raise_any()
    return mocks


def refuse_real_motion(tree: plan.Tree, mocks: Mapping[str, Mock]) -> None:
    """A real robot may not move on the word of a skill that never ran."""
    moving = {
        call.skill.name: None
        for call in tree.calls()
        if any(need.claims for need in call.skill.devices) and not mocks.keys() & set(call.names)
    }
    if mocks and moving:
        cause = f"{', '.join(moving)} would move a real robot on made-up outcomes"
        raise mistake(Place("--mock"), f"{cause}; mock them too, or use a simulated cell")


def _split(text: str) -> list[str]:
    """At each comma that is outside brackets."""
    depths = accumulate((letter in "[{") - (letter in "]}") for letter in text)
    cuts = [index for index, depth in enumerate(depths) if text[index] == "," and not depth]
    ends = zip([-1, *cuts], [*cuts, len(text)], strict=True)
    return [text[before + 1 : after].strip() for before, after in ends]


class _Reader:
    def __init__(self, skill: Skill[..., Any], tree: plan.Tree, place: Place) -> None:
        self._skill, self._place, self._result = skill, place, kind_of(skill.result)
        self._scope = Scope(dict(tree.cell.variables))

    def mock(self, script: Script) -> Mock:
        parts: list[str | Outcome] = []
        for part in [script] if isinstance(script, str | Outcome) else script:
            parts += [part] if isinstance(part, Outcome) else _split(str(part))
        if not parts:
            raise mistake(self._place, "this has no outcome; give success or fail:REASON")
        outcomes = each(self._outcome, parts)
        pairs = zip(parts, outcomes, strict=True)
        words = [part if isinstance(part, str) else self._show(one) for part, one in pairs]
        return Mock(tuple(outcomes), ",".join(words))

    def _outcome(self, part: str | Outcome) -> Outcome:
        outcome, skill = self._parse(part) if isinstance(part, str) else part, self._skill
        if skill.is_condition and outcome.ticks:
            raise mistake(self._place, f"{skill.name} is a condition, and takes no time; remove it")
        if outcome.reason is not None:
            return replace(outcome, reason=self._reason(outcome.reason))
        if outcome.result is None:
            return outcome
        self._require_result()
        try:
            return replace(outcome, result=self._result.admit(outcome.result))
        except ValueError as error:
            raise mistake(self._place, f"the result {error}") from None

    def _parse(self, text: str) -> Outcome:
        ending, timed, time = text.partition("@")
        word, _, detail = (piece.strip() for piece in ending.partition(":"))
        ticks = round(self._value(NonNegative[Duration], time, "the time") / TICK) if timed else 0
        if word == "fail":
            return Outcome(detail, ticks=ticks)
        if word != "success":
            cure = "write success, success:VALUE or fail:REASON, with commas between"
            raise mistake(self._place, f"{quoted(text)} is not an outcome; {cure}")
        if detail:
            self._require_result()
        result = self._value(self._result, detail, "the result") if detail else None
        return Outcome(result=result, ticks=ticks)

    def _reason(self, reason: str) -> str:
        skill = self._skill
        if not reason and (skill.is_condition or len(skill.fails) == 1):
            return skill.fails[0]
        valid = [*skill.fails, *([UNAVAILABLE] if skill.devices else [])]
        if any(need.claims and issubclass(need.kind, Arm) for need in skill.devices):
            valid.append(PROTECTIVE_STOP)
        if reason in valid:
            return reason
        cause = f"declares no reason {quoted(reason)}" if reason else "needs fail:REASON"
        cure = suggest(reason, valid) if valid else "give it one with @skill(fails=[...])"
        raise mistake(self._place, f"{skill.name} {cause}; {cure}")

    def _require_result(self) -> None:
        if self._skill.is_condition or self._skill.result is NoneType:
            raise mistake(self._place, f"{self._skill.name} has no result; write success or fail")

    def _value(self, annotation: Any, text: str, what: str) -> Any:
        try:
            return read_value(annotation, parse_yaml(text, self._place.file), what, self._scope)
        except InputError as error:
            raise InputError(*(replace(one, place=self._place) for one in error.problems)) from None

    def _show(self, outcome: Outcome) -> str:
        text = f"fail:{outcome.reason}" if outcome.reason else "success"
        if outcome.result is not None and not outcome.reason:
            text += f":{self._result.show(outcome.result)}"
        return text + (f"@{outcome.ticks * TICK:g} s" if outcome.ticks else "")
