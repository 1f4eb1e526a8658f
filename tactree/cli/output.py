"""What the commands print, and how they exit."""

import json
import os
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, redirect_stdout
from enum import IntEnum

import typer

from tactree.core.problems import printable
from tactree.core.streams import lenient_printing

UNDERSTATED = "after a reflex the true peak force is unknown, and may be several times higher"
_MOVING = ("run", "rehearse", "eval", "compare", "teach", "calibrate", "learn coupling")
"""Their status says what the robot did, and a script that saw another might do it again."""


class Exit(IntEnum):
    SUCCESS = 0
    FAILURE = 1
    BAD_INPUT = 2
    ABORTED = 3
    INTERRUPTED = 130

    @classmethod
    def after_abort(cls, reason: str | None) -> "Exit":
        return cls.INTERRUPTED if reason == "interrupted" else cls.ABORTED


def say(line: str = "", *, colour: str | None = None, error: bool = False) -> None:
    """Print one line as text, whatever control characters a user's file put into it."""
    typer.secho(printable(line), fg=colour, err=error)


def say_mocked(mocks: Mapping[str, str]) -> None:
    for name, outcomes in mocks.items():
        say(f"Mocked: {name} did not run, and was scripted as {outcomes}", colour="yellow")


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def print_json(content: Mapping[str, object]) -> None:
    typer.echo(json.dumps(content, allow_nan=False))


def despite_full_disk(command: Callable[[Sequence[str]], int], arguments: Sequence[str]) -> int:
    """Carry out a command to its end, and say afterwards if some of its output is missing."""
    with lenient_printing() as losses:
        status = command(arguments)
        sys.stdout.flush()
        if (error := losses.get("output")) is None:
            return status
        say(f"tactree: the output is cut short ({error.strerror}); make room", error=True)
        moving = " ".join(arguments).startswith(_MOVING)
        return status or (Exit.SUCCESS if moving else Exit.BAD_INPUT)


@contextmanager
def stdout_reserved(reserved: bool) -> Iterator[None]:
    """Send whatever skills, C libraries and workers print to standard error, to keep JSON clean."""
    if not reserved:
        yield
        return
    sys.stdout.flush()
    original = os.dup(1)
    os.dup2(2, 1)
    try:
        with redirect_stdout(sys.stderr):
            yield
    finally:
        sys.stdout.flush()
        os.dup2(original, 1)
        os.close(original)
