"""What the commands that run many trials share: a bar, and what becomes of an interruption."""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import typer

from tactree.cli.output import Exit, count, say
from tactree.core.errors import Abort

if TYPE_CHECKING:
    from tactree.runs.sitting import Sitting
    from tactree.runs.trials import Batch


class Bar(NamedTuple):
    advance: Callable[[int], None]
    """By so many trials."""
    add: Callable[[Batch], None]
    """The same, and counts the failures."""
    print: Callable[[str], None]
    """A line above it."""


@contextmanager
def trial_bar(trials: int, done: int = 0, *, shown: bool = True) -> Iterator[Bar]:
    """On standard error, if that is a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, highlight=False)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("{task.description}"),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not (shown and console.is_terminal),
    )
    row, failed = bar.add_task("trials", total=trials, completed=done), 0

    def add(batch: Batch) -> None:
        nonlocal failed
        failed += sum(not result.succeeded for result in batch.results)
        words = f"trials, {failed} {'of the new ones ' if done else ''}failed"
        bar.update(row, advance=len(batch.results), description=words)

    with bar:
        yield Bar(partial(bar.advance, row), add, console.print)


@dataclass
class Ending:
    stopped: Abort | None = None

    @property
    def status(self) -> Exit:
        return Exit.after_abort(self.stopped.reason) if self.stopped else Exit.SUCCESS


@contextmanager
def noting_stop() -> Iterator[Ending]:
    """Leave the block quietly on Ctrl-C, a signal or an `Abort`, such as a crashed worker's."""
    from tactree.runs.interrupts import abort_for

    ending = Ending()
    try:
        yield ending
    except KeyboardInterrupt as interrupt:
        ending.stopped = abort_for(interrupt)
    except Abort as abort:
        ending.stopped = abort


def resume_command(context: typer.Context, folder: Path) -> str:
    """The command that is running, with `--resume`. A real robot must ask again, so no `--yes`."""
    words = context.command_path.split()
    for parameter in context.command.params:
        name = str(parameter.name)
        source, given = context.get_parameter_source(name), context.params[name]
        if source and source.name == "COMMANDLINE" and name not in ("out", "resume", "yes"):
            flag = parameter.opts[:1] if parameter.param_type_name == "option" else []
            for value in given if isinstance(given, list | tuple) else [given]:
                words += flag if value is True else [*flag, str(value)]
    return shlex.join([*words, "--resume", str(folder)])


def resume_hint(command: str) -> Callable[[], None]:
    """A function that says, once, how to resume. A kill would leave no time for that."""
    return cache(lambda: say(f"If this is cut short, resume with: {command}", error=True))


def attend(sitting: Sitting, hint: Callable[[], None], *, shown: bool) -> Ending:
    """Run the missing trials, and show how they go. `hint` is called as each batch is saved."""
    from tactree.cli import turns
    from tactree.runs.hardware import is_hardware

    trials, done = len(sitting.seeds), sitting.resumed
    if done:
        say(f"Resuming, with {count(done, 'trial')} done", error=True)
    with noting_stop() as ending, ExitStack() as display:
        if is_hardware(sitting.task.cell):
            show = display.enter_context(turns.progress(trials, done, shown=shown))
        else:
            show = display.enter_context(trial_bar(trials, done, shown=shown)).add

        def progress(batch: Batch) -> None:
            hint()
            show(batch)

        sitting.run(progress)
    return ending


def say_unfinished(stopped: Abort, cure: str) -> None:
    say(f"Unfinished: {stopped.message}", colour="red", error=True)
    say(cure, colour="yellow", error=True)
