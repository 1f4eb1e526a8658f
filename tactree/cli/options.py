"""The arguments and options that several commands share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from tactree.core.errors import InputError
from tactree.runs import amounts

Tree = Annotated[
    str, typer.Argument(metavar="TREE", help="A tree's file, or the name of a shipped one.")
]
Cell = Annotated[
    str | None,
    typer.Option(
        "--cell",
        metavar="CELL",
        help="A cell's file, or the name of a shipped one. By default, the one the tree names.",
    ),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="Set an input, as in grip=50N or cell.clearance=0.2mm. May be repeated.",
    ),
]
Values = Annotated[
    list[Path] | None,
    typer.Option(
        "--values",
        metavar="FILE",
        help="Set inputs from a file, such as tune writes. --set and later files go before it.",
    ),
]
Skills = Annotated[
    list[str] | None,
    typer.Option(
        "--skills",
        metavar="FILE",
        help="A Python file or module with skills of your own. May be repeated.",
    ),
]
Mocks = Annotated[
    list[str] | None,
    typer.Option(
        "--mock",
        metavar="SKILL=OUTCOMES",
        help="Replace a skill or a labelled node by an outcome for each start, as in "
        "force_insert=fail:jammed,success. May be repeated.",
    ),
]
Out = Annotated[
    Path | None,
    typer.Option(
        "--out",
        metavar="DIR",
        help="A new or empty folder for the results. By default, a new one under runs/.",
    ),
]
TimeLimit = Annotated[
    str | None,
    typer.Option(
        "--time-limit",
        metavar="TIME",
        help="Abort a run after this long on the robot's clock, as in 30s; or none."
        "  [default: the tree's time_limit, or 10min]",
    ),
]
Answers = Annotated[
    list[str] | None,
    typer.Option(
        "--answer",
        metavar="CHOICE",
        help="Answer the tree's next question, in simulation. May be repeated.",
    ),
]
StopAfter = Annotated[
    str | None,
    typer.Option(
        "--stop-after", metavar="TIME", help="Make $stop_requested true after this long, as in 8h."
    ),
]
Yes = Annotated[
    bool, typer.Option("--yes", "-y", help="Let a real robot move without asking first.")
]
Speed = Annotated[
    str | None,
    typer.Option("--speed", metavar="SHARE", help="Slow the arms down, as in 0.25 or 25%."),
]
Reset = Annotated[
    str | None,
    typer.Option(
        "--reset",
        metavar="TREE",
        help="On hardware, puts the cell back between trials. By default, you are asked to.",
    ),
]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, metavar="J", help="Workers. By default, one a core."),
]
Cluster = Annotated[
    str | None,
    typer.Option("--cluster", metavar="ADDRESS", help="Run on this Ray cluster, as in HOST:PORT."),
]
ResumeTrials = Annotated[
    Path | None,
    typer.Option(
        "--resume",
        metavar="DIR",
        help="Keep the trials in this folder, from the same command, and run only the rest. "
        "-n and --seed are then as before, unless given.",
    ),
]
Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Chooses all that varies in a simulated cell.")
]
Step = Annotated[bool, typer.Option("--step", help="Pause before each skill.")]
Breaks = Annotated[
    list[str] | None,
    typer.Option("--break", metavar="NODE", help="Pause before this node. May be repeated."),
]
View = Annotated[bool, typer.Option("--view", help="Watch in MuJoCo's viewer, in real time.")]
Video = Annotated[Path | None, typer.Option(metavar="FILE", help="Save a film, such as run.mp4.")]
Frequency = Annotated[
    str | None,
    typer.Option("--rate", metavar="RATE", help="Of logs with no time column, as in 60Hz."),
]
MOST_TRIALS = 10_000_000
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]


def parse_settings(assignments: Iterable[str] | None) -> dict[str, str]:
    return _assignments(assignments, "--set", "NAME=VALUE, as in grip=50N")


def parse_across(assignments: Iterable[str] | None) -> dict[str, list[str]]:
    lists = _assignments(assignments, "--across", "NAME=VALUES, as in cell.shape=square,round")
    cases = {name: [text.strip() for text in texts.split(",")] for name, texts in lists.items()}
    for name, texts in cases.items():
        if not all(texts):
            raise typer.BadParameter(f"{name} has an empty value", param_hint="--across")
    return cases


def parse_mocks(assignments: Iterable[str] | None) -> dict[str, str]:
    return _assignments(assignments, "--mock", "SKILL=OUTCOMES, as in pick=fail:blocked,success")


def _assignments(assignments: Iterable[str] | None, option: str, form: str) -> dict[str, str]:
    settings: dict[str, str] = {}
    for assignment in assignments or ():
        name, equals, value = (part.strip() for part in assignment.partition("="))
        if not (name and equals):
            raise typer.BadParameter(f'write {form}; got "{assignment}"', param_hint=option)
        if settings.setdefault(name, value) != value:
            raise typer.BadParameter(f"{name} is set twice; keep one", param_hint=option)
    return settings


def parse_speed(text: str | None) -> float:
    with _as_bad_parameter():
        return 1.0 if text is None else amounts.read_speed(text)


def parse_quantity(kind: object, text: str, option: str, *, bare: str = "") -> float:
    with _as_bad_parameter():
        return amounts.read_quantity(kind, text, option, bare=bare)


def parse_time_limit(text: str | None) -> float | None:
    with _as_bad_parameter():
        return amounts.read_time_limit(text)


def parse_stop_after(text: str | None) -> float | None:
    with _as_bad_parameter():
        return amounts.read_stop_after(text)


@contextmanager
def _as_bad_parameter() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        problem = error.problems[0]
        raise typer.BadParameter(problem.message, param_hint=problem.place.file) from None


def parse_rate(text: str | float) -> float:
    """A rate, as 0.995 or as 99.5%."""
    if not 0 <= (share := amounts.read_share(str(text))) <= 1:
        raise typer.BadParameter(f'write a rate from 0 to 1, or from 0% to 100%; got "{text}"')
    return share


def parse_frequency(text: str | None) -> float | None:
    from tactree.core import quantities

    kind = Annotated[quantities.Frequency, quantities.Range(min=1, max=100_000)]
    return None if text is None else parse_quantity(kind, text, "--rate", bare="Hz")


def parse_names(given: Iterable[str] | None) -> list[str]:
    """Of an option that may be repeated, or list several with commas."""
    return [name.strip() for each in given or () for name in each.split(",")]


def refuse_without(other: str, **given: object) -> None:
    """Refuse any of these options that was given, since `other` was not."""
    for name, value in given.items():
        if value:
            raise typer.BadParameter(f"this goes only with {other}", param_hint=f"--{name}")
