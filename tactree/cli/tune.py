"""`tactree tune`"""

from __future__ import annotations

import math
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from tactree.cli import options
from tactree.cli.output import Exit, count, print_json, say, stdout_reserved
from tactree.cli.trial_progress import noting_stop, say_unfinished, trial_bar
from tactree.runs.amounts import read_share

if TYPE_CHECKING:
    from tactree.learning.tuning.space import Space
    from tactree.learning.tuning.trade import Trade
    from tactree.learning.tuning.verdict import Verdict
    from tactree.runs.journal import Journal

MOST_TRIALS = 100_000
_HEADER = "round  failures  median time  peak force    cost    KL"
_ROW = (
    "{round:5}  {failures:8}  {median_seconds:9.2f} s  {peak_force:8.1f} N  {cost:6.3f}  {kl:4.2f}"
)


def _weight(text: str) -> float:
    if not 0 <= (weight := read_share(str(text))) <= 1e6:
        raise typer.BadParameter(f'write a number from 0 to a million; got "{text}"')
    return weight


def _weight_option(of: str) -> typer.models.OptionInfo:
    option: typer.models.OptionInfo = typer.Option(
        parser=_weight, metavar="WEIGHT", help=f"The cost of {of}."
    )
    return option


def command(
    tree: options.Tree,
    out: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE", help="A new file for the values.  [default: TREE.values.yaml]"
        ),
    ] = None,
    success: Annotated[float, _weight_option("a failed trial")] = 10.0,
    time: Annotated[float, _weight_option("taking as long as the start does")] = 1.0,
    force: Annotated[float, _weight_option("a peak force as high as the start's")] = 0.05,
    max_force: Annotated[
        str | None, typer.Option(metavar="FORCE", help="A trial over this has failed, as in 25N.")
    ] = None,
    max_loss: Annotated[
        float,
        typer.Option(
            parser=options.parse_rate, metavar="RATE", help="The most success to give up."
        ),
    ] = 0.005,
    only: Annotated[
        list[str] | None,
        typer.Option(metavar="NAMES", help="Tune these inputs alone, as in speed,grip."),
    ] = None,
    across: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=A,B", help="Suit all these alike, as in cell.shape=square,round."
        ),
    ] = None,
    trials: Annotated[
        int,
        typer.Option("-n", "--trials", min=100, max=MOST_TRIALS, metavar="N", help="To search."),
    ] = 600,
    check: Annotated[
        int,
        typer.Option(min=20, max=MOST_TRIALS, metavar="N", help="Fresh seeds to check it on."),
    ] = 500,
    kl: Annotated[
        float, typer.Option(metavar="NATS", help="The most that the search may change in a round.")
    ] = 2.0,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="Chooses the search's draws and its trials.")
    ] = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    cell: options.Cell = None,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    time_limit: options.TimeLimit = None,
    json: options.Json = False,
) -> Exit:
    """Search in simulation for better values of the inputs that have a min and a max."""
    from tactree.cli.task_choice import load_task
    from tactree.core.files import claim, write_whole
    from tactree.learning.tuning.tuner import Recipe, Tuner
    from tactree.runs.journal import open_journal
    from tactree.runs.runner import Runner

    if not 0.01 <= kl <= 5:
        raise typer.BadParameter(f"write a bound from 0.01 to 5; got {kl}", param_hint="--kl")
    trade = _trade(success, time, force, max_force, max_loss)
    limit = options.parse_time_limit(time_limit)
    names, cases = options.parse_names(only), options.parse_across(across)
    recipe = Recipe(trade, names, cases, trials, check, kl, seed)
    search = {
        "-n": trials,
        "--check": check,
        "--seed": seed,
        "--kl": kl,
        "--max-loss": max_loss,
        "--success": success,
        "--time": time,
        "--force": force,
        "--max-force": max_force,
        "--only": ",".join(names),
        "--across": " ".join(across or ()),
    }
    with stdout_reserved(json), noting_stop() as ending:
        task = load_task(tree, cell, settings, values, skills, None, None)
        tuner, out = Tuner(task, recipe), out or Path(f"{task.name}.values.yaml")
        claim(out)
        unfinished = out.with_name(f"{out.name}.journal")
        with open_journal(unfinished, Runner(task, jobs, cluster, limit), search=search) as journal:
            _refuse_another_search(journal, search)
            if task.cell.goal is None:
                unjudged = "has no goal, so a success is only the tree's own word"
                say(f"The cell {task.cell.name} {unjudged}", colour="yellow", error=True)
            if journal.resumed:
                say(f"Resuming, with {count(journal.resumed, 'trial')} done", error=True)
            with _progress(trials + 2 * check) as (advance, report):
                verdict = tuner.run(journal, advance, report)
            if verdict.objection is None:
                claim(out)
                write_whole(out, verdict.values_file(task, recipe.across).encode())
            unfinished.unlink(missing_ok=True)
    if stopped := ending.stopped:
        say_unfinished(stopped, "Repeat the command to resume")
        if json:
            status = "interrupted" if ending.status is Exit.INTERRUPTED else "aborted"
            print_json({"status": status, "reason": stopped.reason, "message": stopped.message})
        return ending.status

    saved = None if verdict.objection else str(out)
    if json:
        costs = {"resumed": journal.resumed, "cpu_seconds": journal.cpu_seconds}
        outcome = {"status": "tuned" if saved else "no_better", "file": saved}
        print_json({**outcome, **verdict.to_json(), **costs, **task.to_json()})
    else:
        _summarise(tuner.space, verdict)
        if saved:
            say(f"Recommended. Use them with {shlex.join(['--values', saved])}", colour="green")
        else:
            say(f"Keep the starting values: {verdict.objection}", colour="yellow")
    return Exit.SUCCESS if saved else Exit.FAILURE


def _refuse_another_search(journal: Journal, search: dict[str, Any]) -> None:
    """It would ask for other trials, and in the end delete those that the journal has."""
    from tactree.core.errors import Place
    from tactree.core.problems import mistake
    from tactree.runs.journal import AFRESH

    began = journal.notes["search"]
    if other := [
        f"no {flag}" if value in (None, "") else f"{flag} {value}"
        for flag, value in began.items()
        if value != search[flag]
    ]:
        cause = f"this tuning began with {', '.join(other)}"
        raise mistake(Place(str(journal.path)), f"{cause}; go back to that to resume, or {AFRESH}")


def _trade(
    success: float, time: float, force: float, max_force: str | None, max_loss: float
) -> Trade:
    from tactree.core.quantities import Force, Positive
    from tactree.learning.tuning.trade import Trade

    if not success:
        raise typer.BadParameter("a failure must cost something", param_hint="--success")
    most = max_force and options.parse_quantity(Positive[Force], max_force, "--max-force")
    return Trade(success, time, force, most or math.inf, max_loss)


@contextmanager
def _progress(
    trials: int,
) -> Iterator[tuple[Callable[[int], None], Callable[[Mapping[str, float]], None]]]:
    """A line for each round on standard error, over a bar if that is a terminal."""
    with trial_bar(trials) as bar:
        bar.print(_HEADER)
        yield bar.advance, lambda scores: bar.print(_ROW.format_map(scores))


def _summarise(space: Space, verdict: Verdict) -> None:
    from tactree.runs.comparison import Summary

    check = verdict.check
    sides = Summary.of(check.before), Summary.of(check.after)
    rows = [
        ("", "start", "winner"),
        *(
            (it.name, it.kind.show(it.start), verdict.winner.get(it.name, "the same"))
            for it in space.knobs
        ),
        ("", "", ""),
        (f"successes on {len(check.before):,} fresh seeds", *(f"{it.successes:,}" for it in sides)),
        ("false successes", *(f"{it.false_successes:,}" for it in sides)),
        ("median time", *(f"{it.median_seconds:.2f} s" for it in sides)),
        ("median peak force", *(f"{it.median_peak_force:.1f} N" for it in sides)),
        ("highest peak force", *(f"{it.peak_force:.1f} N" for it in sides)),
    ]
    width = max(len(row[0]) for row in rows)
    for name, start, winner in rows:
        say(f"  {name:{width}}  {start:>10}  {winner:>10}".rstrip())
    low, high = (100 * end for end in check.success.interval)
    say(f"The change in success lies between {low:+.1f} and {high:+.1f} points (95% interval).")
