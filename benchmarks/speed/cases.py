"""Timing commands as whole processes."""

import shutil
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import typer

from benchmarks.speed.bench import Bench, Process, warm
from benchmarks.speed.tables import Row, duration, under
from tactree.cli import app


@dataclass(frozen=True)
class Case:
    line: str
    """The arguments, in which `SEED` stands for the seed. Earlier cases' files are still there."""
    given: str = ""
    makes: Mapping[str, Callable[[Path, int], object]] = field(default_factory=dict)
    """What writes each of its inputs, from a path and the seed."""
    limit: float | None = None
    exits: Collection[int] = (0,)
    typed: str = ""


def timed(bench: Bench, cases: Iterable[Case]) -> Iterator[Row]:
    """Goes on past a command that exits wrongly, and raises at the end."""
    errors = []
    for case in cases:
        try:
            process = warm(partial(_run, bench, case, set(bench.folder.iterdir())))
        except RuntimeError as error:
            errors.append(error)
            continue
        yield {
            "What": f"`{case.line.replace(' --seed SEED', '')}`",
            "Input": case.given,
            "Wall clock": duration(process.wall),
            "CPU": duration(process.cpu),
            **under(case.limit, process.wall),
        }
    if errors:
        raise ExceptionGroup("some commands exited wrongly", errors)


def untimed(cases: Collection[Case]) -> list[str]:
    """The commands that no case runs."""
    commands = _commands(typer.main.get_command(app))
    lines = [f"{case.line} " for case in cases]
    return [it.strip() for it in commands if not any(line.startswith(it) for line in lines)]


def _run(bench: Bench, case: Case, earlier: set[Path]) -> Process:
    for path in set(bench.folder.iterdir()) - earlier:  # From a first try, which had to compile.
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    for name, make in case.makes.items():
        make(bench.folder / name, bench.seed)
    line = case.line.replace("SEED", str(bench.seed))
    return bench.tactree(line, exits=case.exits, typed=case.typed)


def _commands(command: object, words: str = "") -> Iterator[str]:
    if not hasattr(command, "commands"):
        yield words
    for name, each in getattr(command, "commands", {}).items():
        yield from _commands(each, f"{words}{name} ")
