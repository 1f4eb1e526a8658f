"""Asking the operator."""

import math

from tactree.core.errors import Failure
from tactree.core.problems import quoted
from tactree.core.quantities import Duration, Positive
from tactree.hal.device import TICK
from tactree.skills.model import skill, tick
from tactree.skills.waiting import operator

CONFIRMATION = ("ok",)


def nobody_answers(question: str) -> Failure:
    cure = "run it in a terminal, or script the answer with --answer"
    return Failure("no_operator", f"nobody is there to answer {quoted(question)}; {cure}")


def _tell_apart(choices: tuple[str, ...]) -> None:
    typed = {choice.strip().casefold() for choice in choices} - {""}
    if not choices or len(typed) < len(choices):
        cure = "give one or more words that differ by more than their case"
        raise Failure("bad_choices", f"an operator cannot choose among these choices; {cure}")


@skill(fails=["no_operator", "timeout", "bad_choices"], checks=[_tell_apart])
async def ask(
    *,
    question: str,
    choices: tuple[str, ...] = CONFIRMATION,
    timeout: Positive[Duration] | None = None,
) -> str:
    """Put a question to the operator, and return their choice. The rest of the tree runs on.

    Args:
        question: What to ask. `$names` are filled in.
        choices: The answers to choose from.
        timeout: How long to wait. By default, for as long as it takes.
    """
    _tell_apart(choices)
    person, left = operator(), math.inf if timeout is None else timeout
    with person.asking(question, choices) as asked:
        while left > TICK / 2:
            person.put(asked)
            if asked.answer is not None:
                return asked.answer
            if asked.unattended:
                raise nobody_answers(question)
            left -= await tick()
    raise Failure("timeout", f"no answer to {quoted(question)} within {timeout:g} s")
