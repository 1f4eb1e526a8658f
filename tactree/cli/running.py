"""What the commands share that run in front of a person: what follows the run, and its ending."""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from tactree.cli.output import say

if TYPE_CHECKING:
    from tactree.cells.cell import Cell
    from tactree.runs.result import Result
    from tactree.runs.run import Observer
    from tactree.runs.task import Task


def carry_out(
    task: Task, seed: int, time_limit: float | None, observers: list[Observer], folder: Path
) -> tuple[Result, Path | None]:
    """Run a task, on hardware too, to a result however it ends. The folder, if it was filled."""
    from tactree.cli.spool import spooled
    from tactree.core.errors import Abort
    from tactree.runs.hardware import is_hardware
    from tactree.runs.interrupts import abort_for
    from tactree.runs.result import Result

    observers = [*observers, *task.keepers(folder, partial(say, colour="red", error=True))]
    with spooled(is_hardware(task.cell)):
        try:
            run = task.start(seed, time_limit=time_limit, observers=observers, hardware=True)
        except Abort as abort:
            return Result.unstarted(seed, abort), None
        except KeyboardInterrupt as interrupt:
            return Result.unstarted(seed, abort_for(interrupt)), None
        try:
            run.finish()
        except KeyboardInterrupt:
            if not run.done:
                raise
    return run.result, folder


def pictures(cell: Cell, folder: Path, *, view: bool, video: Path | None) -> list[Observer]:
    from tactree.runs.hardware import is_hardware

    if (view or video) and not cell.simulated:
        real = "is a real robot, and " if is_hardware(cell) else ""
        raise typer.BadParameter(
            f"the cell {cell.name} {real}has no scene to show; choose one with backend: sim",
            param_hint="--view" if view else "--video",
        )
    observers: list[Observer] = []
    if view:
        from tactree.runs.viewer import Viewer

        observers.append(Viewer())
    if video:
        from tactree.runs.film import Film

        observers.append(Film(video, folder))
    return observers


def terminal(*, display: bool, step: bool, breaks: list[str]) -> list[Observer]:
    from tactree.cli.display import Lines, choose_display
    from tactree.cli.operator import TerminalOperator
    from tactree.cli.prompt import TerminalPrompt
    from tactree.runs.stepping import Stepper

    if not (step or breaks):
        shown = choose_display() if display else None
        return [TerminalOperator(shown), *filter(None, [shown])]
    lines = Lines() if display else None  # The live tree would draw over the prompt.
    stepper = Stepper(TerminalPrompt(lines), stepping=step, breaks=breaks)
    return [stepper, TerminalOperator(lines, stepper.is_paused), *filter(None, [lines])]
