"""`tactree eval`"""

from __future__ import annotations

import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

import typer

from tactree.cli import options
from tactree.cli.output import (
    UNDERSTATED,
    Exit,
    count,
    print_json,
    say,
    say_mocked,
    stdout_reserved,
)

if TYPE_CHECKING:
    from tactree.runs.evaluation import Evaluation
    from tactree.runs.trials import Batch

SEEDS_SHOWN = 10


def command(
    tree: options.Tree,
    trials: Annotated[
        int, typer.Option("-n", "--trials", min=1, metavar="N", help="How many trials.")
    ] = 100,
    seed: Annotated[
        int, typer.Option(min=0, metavar="FIRST", help="The first trial's seed; the rest count up.")
    ] = 0,
    jobs: Annotated[
        int | None,
        typer.Option("--jobs", "-j", min=1, metavar="J", help="Workers. By default, one a core."),
    ] = None,
    min_success: Annotated[
        float | None,
        typer.Option(
            parser=options.parse_rate, metavar="RATE", help="Exit with 1 below this, as in 0.995."
        ),
    ] = None,
    cell: options.Cell = None,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    mocks: options.Mocks = None,
    answers: options.Answers = None,
    stop_after: options.StopAfter = None,
    speed: options.Speed = None,
    reset: options.Reset = None,
    yes: options.Yes = False,
    out: options.Out = None,
    time_limit: options.TimeLimit = None,
    json: options.Json = False,
) -> Exit:
    """Run a tree on many seeds, and count how often it works."""
    from concurrent.futures import BrokenExecutor

    from tactree.cli import turns
    from tactree.cli.confirmation import confirm_motion
    from tactree.cli.operator import TerminalOperator
    from tactree.cli.run import load_task
    from tactree.cli.spool import spooled
    from tactree.runs.folder import new_folder, write_json, write_json_lines
    from tactree.runs.hardware import is_hardware
    from tactree.runs.interrupts import Terminated, unwinding_on_sigterm
    from tactree.runs.scripted_operator import refuse_real_answers
    from tactree.runs.task import Task
    from tactree.runs.trials import total

    limit = options.parse_time_limit(time_limit)
    again = ["tactree", "run", tree]
    again += _repeated("--cell", [cell]) + _repeated("--set", settings)
    again += _repeated("--values", [str(file) for file in values or ()])
    again += _repeated("--skills", skills) + _repeated("--time-limit", [time_limit])
    again += _repeated("--mock", mocks) + _repeated("--speed", [speed])
    again += _repeated("--answer", answers) + _repeated("--stop-after", [stop_after])
    batches: list[Batch] = []
    cut_short, stopped = None, None
    with stdout_reserved(json), unwinding_on_sigterm():
        task = load_task(tree, cell, settings, values, skills, mocks, speed, answers, stop_after)
        refuse_real_answers(task.cell)
        real = is_hardware(task.cell)
        between, plan = turns.choose_reset(task, reset, trials, jobs, skills or ())
        with new_folder(f"{task.name}-eval", out) as folder:
            frames = {
                *task.tree.frames,
                *(between.tree.frames if isinstance(between, Task) else ()),
            }
            what = f"run {count(trials, 'trial')} of {tree}{plan}"
            confirm_motion(task.cell, what, yes=yes, frames=frames)
            progress = turns.progress if real else _progress
            try:
                with spooled(real), progress(trials, batches, shown=not json) as collect:
                    stopped = task.evaluate(
                        trials,
                        seed=seed,
                        jobs=jobs,
                        time_limit=limit,
                        progress=collect,
                        hardware=True,
                        reset=between,
                        records=folder,
                        observers=[TerminalOperator(None)],
                    ).stopped
                cut_short = Exit.ABORTED if stopped else None
            except KeyboardInterrupt as interrupt:
                cut_short = Exit.ABORTED if isinstance(interrupt, Terminated) else Exit.INTERRUPTED
            except BrokenExecutor:
                cut_short = Exit.ABORTED
                say("A worker crashed or ran out of memory; try again with --jobs 1", error=True)
            evaluation = total(batches)
            report = {**evaluation.to_json(), "complete": cut_short is None, **task.to_json()}
            report["stopped"] = stopped and {"reason": stopped.reason, "message": stopped.message}
            report |= {"folder": str(folder), "run_command": None if real else shlex.join(again)}
            report["settings"] = dict(task.origin.settings) if task.origin else {}
            write_json(folder / "evaluation.json", report)
            write_json_lines(folder / "trials.jsonl", (r.to_json() for r in evaluation.results))

    too_few = min_success is not None and evaluation.rate < min_success
    if json:
        print_json(report)
    else:
        if cut_short:
            say(f"Stopped after {evaluation.trials:,} of {count(trials, 'trial')}", colour="red")
        if stopped:
            say(f"  {stopped}")
        if evaluation.trials:
            look = shlex.join(["tactree", "report", f"{folder}/trial-"])
            _summarise(evaluation, "on the robot" if real else "simulated")
            _list_failures(evaluation, look if real else f"{report['run_command']} --seed ")
        say_mocked(report["mocks"])
        if too_few:
            say(f"That is below --min-success {min_success:g}", colour="red")
        say(f"Saved in {folder}")
    return cut_short or (Exit.FAILURE if too_few else Exit.SUCCESS)


def _repeated(flag: str, values: list[str] | list[str | None] | None) -> list[str]:
    return [word for value in values or () if value for word in (flag, value)]


@contextmanager
def _progress(
    trials: int, batches: list[Batch], *, shown: bool
) -> Iterator[Callable[[Batch], None]]:
    """A function that adds to `batches`, and to a bar if standard error is a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True)
    bar = progress.Progress(
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TextColumn("trials, {task.fields[failed]} failed"),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not (shown and console.is_terminal),
    )
    row, failed = bar.add_task("", total=trials, failed=0), 0

    def collect(batch: Batch) -> None:
        nonlocal failed
        batches.append(batch)
        failed += sum(not result.succeeded for result in batch.results)
        bar.update(row, advance=len(batch.results), failed=failed)

    with bar:
        yield collect


def _summarise(evaluation: Evaluation, where: str) -> None:
    from tactree.cells.judge import show_metric

    low, high = evaluation.interval
    say(
        f"{evaluation.successes:,} of {count(evaluation.trials, 'trial')} succeeded: "
        f"{evaluation.rate:.2%} (95% interval {low:.2%} to {high:.2%})",
        colour="green" if evaluation.rate == 1 else "yellow",
    )
    judged = evaluation.results[0].goal_met is not None
    rows = {
        "false successes": str(evaluation.false_successes) if judged else "unknown: no judge",
        "median time": f"{evaluation.median_seconds:.2f} s",
        "peak force": f"{evaluation.peak_force:.1f} N",
        **{
            f"median {name}": show_metric(name, value) for name, value in evaluation.metrics.items()
        },
        "speed": f"{evaluation.sim_seconds:,.1f} s {where}, {evaluation.cpu_seconds:,.2f} s CPU",
        "memory": f"{evaluation.peak_memory / 1e6:.0f} MB in the largest worker",
    }
    width = max(map(len, rows))
    for name, value in rows.items():
        say(f"  {name:{width}}  {value}")
    if any(result.peak_force_understated for result in evaluation.results):
        say(f"  {UNDERSTATED}", colour="yellow")
    for each in evaluation.faults:
        share = f"{each.fired:,} of {count(evaluation.trials, 'trial')}"
        say(f"  fault: {each.fault} fired in {share} ({each.place})")


def _list_failures(evaluation: Evaluation, command: str) -> None:
    """`command` shows one trial, once its seed is added."""
    for group in evaluation.failures:
        at = f" at {group.node}" if group.node else ""
        place = f" ({group.place})" if group.place else ""
        seeds = ", ".join(map(str, group.seeds[:SEEDS_SHOWN]))
        say()
        say(f"{group.count:,} × {group.reason}{at}{place}", colour="red")
        if group.message:
            say(f"  {group.message}")
        say(f"  seeds {seeds}" + (", ..." if group.count > SEEDS_SHOWN else ""))
        say(f"  {command}{group.seeds[0]}")
    say()
