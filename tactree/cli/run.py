"""`tactree run`"""

from __future__ import annotations

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tactree.cli import options
from tactree.cli.output import Exit, say, stdout_reserved
from tactree.cli.run_summary import conclude
from tactree.cli.task_choice import load_task

if TYPE_CHECKING:
    from tactree.cells.cell import Cell
    from tactree.runs.result import Result
    from tactree.runs.run import Observer
    from tactree.runs.task import Task

Seed = Annotated[
    int, typer.Option(min=0, metavar="N", help="Chooses all that varies in a simulated cell.")
]
Step = Annotated[bool, typer.Option("--step", help="Pause before each skill.")]
Breaks = Annotated[
    list[str] | None,
    typer.Option("--break", metavar="NODE", help="Pause before this node. May be repeated."),
]
PartSize = Annotated[
    int,
    typer.Option(min=1, metavar="MB", help="Go on in a new file when the record is this large."),
]
KeepParts = Annotated[
    int | None,
    typer.Option(min=1, metavar="N", help="Delete all but the newest N files of the record."),
]
Resume = Annotated[
    Path | None,
    typer.Option(metavar="RUN", help="Go on from this run, with its progress, settings and seed."),
]
View = Annotated[bool, typer.Option("--view", help="Watch in MuJoCo's viewer, in real time.")]
Video = Annotated[Path | None, typer.Option(metavar="FILE", help="Save a film, such as run.mp4.")]


def command(
    tree: options.Tree,
    cell: options.Cell = None,
    seed: Seed = 0,
    resume: Resume = None,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    mocks: options.Mocks = None,
    answers: options.Answers = None,
    stop_after: options.StopAfter = None,
    step: Step = False,
    breaks: Breaks = None,
    speed: options.Speed = None,
    yes: options.Yes = False,
    out: options.Out = None,
    time_limit: options.TimeLimit = None,
    part_size: PartSize = 250,
    keep_parts: KeepParts = None,
    view: View = False,
    video: Video = None,
    json: options.Json = False,
) -> Exit:
    """Run a tree once."""
    from tactree.cli.confirmation import confirm_motion
    from tactree.runs.folder import new_folder
    from tactree.runs.record.parts import MEGABYTE
    from tactree.runs.scripted_operator import refuse_real_answers

    limit = options.parse_time_limit(time_limit)
    with stdout_reserved(json):
        task = load_task(
            tree, cell, settings, values, skills, mocks, speed, answers, stop_after, resume
        )
        task = task.rotating(part_size * MEGABYTE, keep=keep_parts)
        refuse_real_answers(task.cell)
        with new_folder(task.name, out) as folder:
            observers = pictures(task.cell, folder, view=view, video=video)
            observers += terminal(display=not json, step=step, breaks=breaks or [])
            confirm_motion(task.cell, f"run the tree {tree}", yes=yes, frames=task.tree.frames)
            result, saved = carry_out(task, seed, limit, observers, folder)
    return conclude(task, result, saved, video=video, json=json)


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
