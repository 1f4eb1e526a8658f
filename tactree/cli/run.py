"""`tactree run`"""

from __future__ import annotations

from collections import Counter
from functools import partial
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tactree.cli import options
from tactree.cli.output import UNDERSTATED, Exit, print_json, say, say_mocked, stdout_reserved

if TYPE_CHECKING:
    from tactree.cells.cell import Cell
    from tactree.core.kinds import Kind
    from tactree.runs.result import Result
    from tactree.runs.run import Observer
    from tactree.runs.task import Task
    from tactree.trees.plan import Tree

EARLIER_SHOWN = 5
RETURNED_SHOWN = 300
"""Characters"""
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
    from tactree.runs.interrupts import unwinding_on_sigterm
    from tactree.runs.record.parts import MEGABYTE
    from tactree.runs.scripted_operator import refuse_real_answers

    limit = options.parse_time_limit(time_limit)
    with stdout_reserved(json), unwinding_on_sigterm():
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


def load_task(
    tree: str,
    cell: str | None,
    settings: list[str] | None,
    values: list[Path] | None,
    skills: list[str] | None,
    mocks: list[str] | None,
    speed: str | None,
    answers: list[str] | None = None,
    stop_after: str | None = None,
    resume: Path | None = None,
) -> Task:
    from tactree.runs.backends import blindness
    from tactree.runs.task import load

    texts, scripts = options.parse_settings(settings), options.parse_mocks(mocks)
    share = options.parse_speed(speed)
    task = load(
        tree,
        cell=cell,
        settings=texts,
        values=values,
        skills=skills or (),
        mocks=scripts,
        speed=share,
        answers=answers or (),
        stop_after=options.parse_stop_after(stop_after),
        resume=resume,
    )
    if cause := blindness(task.cell):
        say(f"Going without the cameras: {cause}", colour="yellow", error=True)
    if task.resumption:
        _say_progress(task.tree, resume, ended=task.resumption.progress.ended)
    return task


def _say_progress(tree: Tree, earlier: Path | None, *, ended: bool) -> None:
    from tactree.runs.resuming import progress_inputs

    shown = (f"{it} {tree.declared[it].kind.show(tree.inputs[it])}" for it in progress_inputs(tree))
    say(f"Going on from {earlier}, with {', '.join(shown)}", error=True)
    if not ended:
        cause = "That run was cut off, and its last change may be missing"
        say(f"{cause}; compare this with the cell", colour="yellow", error=True)


def conclude(
    task: Task, result: Result, saved: Path | None, *, video: Path | None, json: bool
) -> Exit:
    if json:
        print_json(task.report(result, saved))
    else:
        _explain(result)
        if result.returned is not None:
            say(f"  returned: {_spelt(result.returned, task.tree.root.result)}")
        kept = f"Saved in {saved}"
        if video and saved:
            from tactree.runs.film import noted_film

            kept += f", and the film as {video}" if noted_film(saved) else ""
        stand_in = "a simulator of " if task.cell.backend == "rehearsal" else ""
        where = f"on {stand_in}the cell {task.cell.name}"
        say(f"Ran {where}. {kept}" if saved else f"Nothing ran {where}")
    return _exit_status(result)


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


def _explain(result: Result) -> None:
    for line in (result.traceback or "").splitlines():
        say(line, error=True)
    say()
    bound = "at least " if result.peak_force_understated else ""
    peak = f"peak force {bound}{result.peak_force:.1f} N"
    figures = f"{result.seconds:.2f} s, {peak}, seed {result.seed}"
    if result.succeeded:
        judged = "; the goal is met" if result.goal_met else ""
        say(f"Success{judged} ({figures})", colour="green")
    elif result.false_success:
        say(f"The tree reports success, but the goal is not met ({figures})", colour="red")
    else:
        outcome = "Aborted" if result.status == "aborted" else "Failure"
        say(f"{outcome}: {result.reason} ({figures})", colour="red")
        account = (result.place, result.node, result.message)
        say("  " + ": ".join(str(part) for part in account if part))
        _recall(result)
    if result.peak_force_understated:
        say(f"  {UNDERSTATED}", colour="yellow")
    for sentence in result.unmet:
        say(f"  judge: {sentence}")
    for fault, place, time in result.faults:
        when = " never fired" if time is None else f", at {time:.2f} s"
        say(f"  fault: {fault}{when} ({place})")
    say_mocked(result.mocks)


def _spelt(value: object, kind: Kind) -> str:
    """A single value with its unit, and anything larger as `--json` has it."""
    if not isinstance(value, list | dict):
        return kind.show(value)
    text = dumps(value, ensure_ascii=False)
    return text if len(text) <= RETURNED_SHOWN else f"{text[:RETURNED_SHOWN]}… (all is in --json)"


def _recall(result: Result) -> None:
    """The last failure is often only the echo of one that a fallback or a retry passed over."""
    failures = result.earlier_failures
    times = Counter((one.place, one.node, one.reason) for one in failures)
    messages = {(one.place, one.node, one.reason): one.message for one in failures}
    if len(times) > EARLIER_SHOWN:
        say(f"  earlier: {len(times) - EARLIER_SHOWN:,} more, which the report shows")
    for key, number in list(times.items())[-EARLIER_SHOWN:]:
        account = ": ".join(str(part) for part in (*key, messages[key]) if part)
        say(f"  earlier: {account}" + (f" ({number:,} times)" if number > 1 else ""))


def _exit_status(result: Result) -> Exit:
    if result.status == "aborted":
        return Exit.INTERRUPTED if result.reason == "interrupted" else Exit.ABORTED
    return Exit.SUCCESS if result.succeeded else Exit.FAILURE
