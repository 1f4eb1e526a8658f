"""What the commands of `tactree learn` share."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tactree.cli.output import Exit, print_json, say
from tactree.runs.interrupts import abort_for

if TYPE_CHECKING:
    from tactree.learning.stages import Progress

CellInstead = Annotated[
    str | None,
    typer.Option("--cell", metavar="CELL", help="Learn from this simulated cell instead."),
]


def interrupted(interrupt: KeyboardInterrupt, checkpoints: Iterable[Path], *, json: bool) -> Exit:
    """Tell whether a training can go on from where it was stopped."""
    saved = next((str(path) for path in checkpoints if path.exists()), None)
    cure = "run the same command to resume" if saved else "no round had ended"
    say(f"Interrupted; {cure}", colour="red", error=True)
    if json:
        print_json({"status": "interrupted", "checkpoint": saved})
    return Exit.after_abort(abort_for(interrupt).reason)


def conclude(
    about: dict[str, Any],
    out: Path,
    describe: Callable[[dict[str, Any]], None],
    *,
    by: str,
    json: bool,
) -> Exit:
    """Tell of a classifier that has been saved. `by` is the score that should beat the baseline."""
    scores = about["training"]["validation"]
    if json:
        print_json({"status": "success", "model": str(out), **about, **scores})
    else:
        describe(about)
        if scores[by] <= scores["baseline"][by]:
            say("This is no better than the baseline, so do not rely on it.", colour="yellow")
        say(f"Saved {out}")
    return Exit.SUCCESS


def require_extra(command: str, *modules: str) -> None:
    from tactree.core import extras
    from tactree.core.errors import Place
    from tactree.core.problems import mistake

    if lack := extras.lack("learn", "this command", *modules):
        raise mistake(Place(f"tactree {command}"), lack)


@contextmanager
def progress_shown(*, shown: bool) -> Iterator[Progress]:
    """A line of scores for each round, over a bar if standard error is a terminal."""
    from rich import progress
    from rich.console import Console

    console = Console(stderr=True, quiet=not shown, markup=False, highlight=False, soft_wrap=True)
    bar = progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        refresh_per_second=1,
        speed_estimate_period=3600,
        disable=not (shown and console.is_terminal),
    )
    rows: dict[str, progress.TaskID] = {}

    def report(stage: str, done: int, total: int, scores: Mapping[str, float]) -> None:
        if stage not in rows:
            rows[stage] = bar.add_task(stage, total=total, completed=done)
        bar.update(rows[stage], completed=done)
        if scores:
            listed = "  ".join(f"{name} {score:.3g}" for name, score in scores.items())
            console.print(f"{stage} {done}/{total}  {listed}")
        elif done:
            console.print(f"Resuming: {stage} has done {done} of {total}")

    with bar:
        yield report
