"""The terminal's side of trials on a real robot, for any command that runs several."""

import itertools
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import typer

from tactree.cli.confirmation import ask, confirm_motion, has_keyboard
from tactree.cli.output import say
from tactree.cli.spool import spooled
from tactree.core.errors import Abort
from tactree.runs.hardware import is_hardware
from tactree.runs.task import Task, load
from tactree.runs.trials import Batch


def choose_reset(
    task: Task, reset: str | None, trials: int, jobs: int | None, skills: Iterable[str]
) -> tuple[Task | Callable[[], None] | None, str]:
    """What comes between two trials, and the words for it in the confirmation."""
    cell = task.cell
    if not is_hardware(cell):
        if reset is not None:
            cause = f"the cell {cell.name} is not real, and starts afresh for each trial"
            raise typer.BadParameter(f"{cause}; leave it out", param_hint="--reset")
        return None, ""
    if jobs not in (None, 1):
        cause = "a real robot runs one trial at a time"
        raise typer.BadParameter(f"{cause}; leave it out", param_hint="--jobs")
    if reset is not None:
        given = task.origin.settings if task.origin else {}
        settings = {name: text for name, text in given.items() if name.startswith("cell.")}
        tree = load(reset, cell.path, settings=settings, skills=skills, speed=cell.rig.limits.pace)
        return tree, f", with {reset} between them"
    if trials > 1 and not has_keyboard():
        cause = "there is no terminal to ask in between trials"
        raise typer.BadParameter(f"{cause}; give a tree that resets the cell", param_hint="--reset")
    return _ask_for_reset, ""


def _ask_for_reset() -> None:
    question = "Put the cell back and stand clear. Enter starts the next trial, q stops."
    while (answer := ask(question)) not in ("", "y", "yes"):
        if answer in (None, "q", "quit", "n", "no"):
            raise Abort("stopped", "stopped between two trials")


def confirm_trials(task: Task, reset: object, what: str, *, yes: bool, resuming: bool) -> None:
    """As `confirm_motion`, for the task and what `choose_reset` gave."""
    if resuming and is_hardware(task.cell):
        _confirm_put_back()
    frames = {*task.tree.frames, *(reset.tree.frames if isinstance(reset, Task) else ())}
    confirm_motion(task.cell, what, yes=yes, frames=frames)


def _confirm_put_back() -> None:
    """Nobody knows how the cell was left, so neither `--yes` nor a reset tree may answer this."""
    cause = "the real cell is as the interruption left it"
    if not has_keyboard():
        cure = "resume in a terminal, once somebody has put it back"
        raise typer.BadParameter(f"{cause}; {cure}", param_hint="--resume")
    if ask("Is the cell back as a trial begins, with nothing stuck? [y/N]") not in ("y", "yes"):
        raise typer.BadParameter(f"{cause}; put it back first", param_hint="--resume")


@contextmanager
def progress(trials: int, done: int, *, shown: bool) -> Iterator[Callable[[Batch], None]]:
    """A function that says how each trial went."""
    numbers = itertools.count(done + 1)

    def tell(batch: Batch) -> None:
        for result in batch.results if shown else ():
            outcome = result.status + (f": {result.reason}" if result.reason else "")
            figures = f"{result.seconds:.2f} s, peak force {result.peak_force:.1f} N"
            say(f"Trial {next(numbers)} of {trials}: {outcome} ({figures})", error=True)

    with spooled():
        yield tell
