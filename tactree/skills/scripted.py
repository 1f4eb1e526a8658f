"""Scripted outcomes that stand in for a skill, so that a tree's logic can be tested alone."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

from tactree.core.errors import Failure
from tactree.skills.model import Skill, tick


@dataclass(frozen=True)
class Outcome:
    """How one start of a scripted skill ends."""

    reason: str | None = None
    """Why it fails. With none it succeeds."""
    result: Any = None
    ticks: int = 0
    """How long an action runs first."""


def scripted(skill: Skill[..., Any], outcomes: Sequence[Outcome]) -> Skill[..., Any]:
    """A skill like this one that commands nothing, and ends as each outcome says in turn.

    The last outcome repeats. The result keeps count, so make a new one for each run.
    """
    if not outcomes:
        raise ValueError(f"the script for {skill.name} needs at least one outcome")
    script = chain(outcomes, repeat(outcomes[-1]))

    def condition(*devices: Any, **ports: Any) -> bool:
        reason = next(script).reason
        if reason not in (None, skill.reason):
            raise Failure(reason, "as scripted")
        return reason is None

    async def action(*devices: Any, **ports: Any) -> Any:
        outcome = next(script)
        for _ in range(outcome.ticks):
            await tick()
        if outcome.reason is not None:
            raise Failure(outcome.reason, "as scripted")
        return outcome.result

    stand_in = copy.copy(skill)
    stand_in.function = condition if skill.is_condition else action
    stand_in.reading = None
    if not skill.is_condition:
        stand_in.result = Any
    return stand_in
