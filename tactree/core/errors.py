"""The three ways in which things go wrong: bad input, a failure, an abort."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

PROTECTIVE_STOP = "protective_stop"
"""The failure by the robot's own reflex. Only a handler that names this reason catches it."""


@dataclass(frozen=True, order=True)
class Place:
    """A spot in a user's file, or an option of the command. Lines and columns count from one."""

    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        if self.file.startswith("--"):
            return self.file
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True)
class Problem:
    """One mistake in a user's input. The message gives the cause and the cure."""

    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


class InputError(Exception):
    """The input is wrong, and nothing has moved."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


class Setback(Exception):
    """What a failure and an abort share: a short reason for programs, a sentence for people."""

    place: Place | None = None
    """Where the node stands in its file. The tree fills this in, and `node` too."""
    node: str | None = None

    def __init__(self, reason: str, message: str = "") -> None:
        super().__init__(reason, message)
        self.reason = reason
        self.message = message

    def __str__(self) -> str:
        return f"{self.reason}: {self.message}" if self.message else self.reason


class Failure(Setback):
    """A skill could not do its job. The tree decides what happens next."""

    unfinished: object = None
    """What the skill had made by then, if that is worth saving with the run."""


class Abort(Setback):
    """The run cannot go on. Every skill stops, the robot holds, and nothing moves again."""


def suggest(word: str, valid: Iterable[str], lead: str = "choose from") -> str:
    """The cure for an unknown name: the nearest valid one, or else a list of them."""
    names = sorted(valid)
    # Comparing is slow, so among very many names only the alphabetical neighbours are tried.
    spot = bisect(names, word)
    nearby = names if len(names) <= 100 else names[max(spot - 5, 0) : spot + 5]
    if close := get_close_matches(word.lower(), nearby, n=1):
        return f'did you mean "{close[0]}"?'
    if not names:
        return "there are none"
    shown = (name if len(name) <= 60 else f"{name[:57]}..." for name in names[:12])
    return f"{lead} " + ", ".join(shown) + (", ..." if len(names) > 12 else "")
