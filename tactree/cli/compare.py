"""`tactree compare`"""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import nullcontext
from dataclasses import astuple, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tactree.cli import options
from tactree.cli.output import Exit, print_json, say, stdout_reserved
from tactree.cli.task_choice import TaskChoice
from tactree.cli.trial_progress import (
    attend,
    noting_stop,
    resume_command,
    resume_hint,
    say_unfinished,
)
from tactree.core.errors import Abort, Place

if TYPE_CHECKING:
    from tactree.runs.contrast import Side
    from tactree.runs.runner import Runner
    from tactree.runs.task import Task

_EITHER = "A tree, or the folder of a finished evaluation."
_SET, _VALUES = "As --set, for this side alone.", "As --values, for this side alone."


def command(
    context: typer.Context,
    a: Annotated[str, typer.Argument(metavar="A", help=_EITHER)],
    b: Annotated[str, typer.Argument(metavar="B", help=_EITHER)],
    trials: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--trials",
            min=2,
            max=options.MOST_TRIALS,
            metavar="N",
            help="How many seeds.  [default: a folder's, or 200]",
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(min=0, metavar="FIRST", help="The first seed.  [default: a folder's, or 0]"),
    ] = None,
    set_a: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help=_SET)] = None,
    set_b: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help=_SET)] = None,
    values_a: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=_VALUES)] = None,
    values_b: Annotated[list[Path] | None, typer.Option(metavar="FILE", help=_VALUES)] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    cell: options.Cell = None,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    mocks: options.Mocks = None,
    answers: options.Answers = None,
    stop_after: options.StopAfter = None,
    speed: options.Speed = None,
    out: options.Out = None,
    resume: options.ResumeTrials = None,
    time_limit: options.TimeLimit = None,
    json: options.Json = False,
) -> Exit:
    """Tell on the same seeds whether tree B is really better than tree A."""
    from tactree.cli.contrast_summary import say_contrast
    from tactree.runs.comparing import Match
    from tactree.runs.evaluation_files import COMPARISON_FILE, FORMAT, JOURNAL_FILE
    from tactree.runs.folder import write_json
    from tactree.runs.runner import Runner
    from tactree.runs.sitting import Aim, claim_folder

    limit = options.parse_time_limit(time_limit)
    both = TaskChoice(
        "", cell, settings, values, skills, mocks, speed, answers, stop_after, time_limit
    )
    choices = {"a": _own(both, a, set_a, values_a), "b": _own(both, b, set_b, values_b)}
    with stdout_reserved(json):
        first = _side(choices["a"], set_a or values_a)
        second = _side(choices["b"], set_b or values_b)
        aim = Aim(seed, trials)
        for name in choices:
            aim = aim.or_saved(resume and resume / name)
        match = Match(first, second, n=aim.trials, seed=aim.seed)
        if not match.tasks and (resume or any(astuple(both))):
            raise typer.BadParameter("both sides have been run; leave out the options for a run")
        kept = claim_folder("compare", out, resume, f"[ab]/{JOURNAL_FILE}")
        with kept if match.tasks or out else nullcontext() as folder, noting_stop() as ending:
            about = {"format": FORMAT, "folder": folder and str(folder)}
            again = folder and resume_command(context, folder)
            hint = resume_hint(str(again))

            def evaluate(name: str, task: Task, seeds: range) -> Side:
                assert folder
                runner = Runner(task, jobs, cluster, limit)
                return _evaluate(runner, seeds, folder / name, choices[name], hint, shown=not json)

            contrast = match.play(evaluate)
            report = {**about, "complete": True, **contrast.to_json()}
            saved = folder and write_json(folder / COMPARISON_FILE, report)

    if stopped := ending.stopped:
        say_unfinished(stopped, f"Resume with: {again}")
        why = {"reason": stopped.reason, "message": stopped.message}
        report = {**about, "complete": False, "stopped": why, "resume_command": again}
    if json:
        print_json(report)
    elif not stopped:
        say_contrast(contrast)
        if saved:
            say(f"Saved in {folder}")
    return ending.status


def _own(
    both: TaskChoice, tree: str, settings: list[str] | None, values: list[Path] | None
) -> TaskChoice:
    """A side's own settings go before the shared ones, and so do its files of values."""
    merged = {**options.parse_settings(both.settings), **options.parse_settings(settings)}
    assignments = [f"{name}={text}" for name, text in merged.items()]
    files = [*(both.values or ()), *(values or ())]
    return replace(both, tree=tree, settings=assignments, values=files)


def _side(choice: TaskChoice, own_inputs: object) -> Task | Side:
    from tactree.core.problems import mistake
    from tactree.runs.comparing import read_side
    from tactree.runs.evaluation_files import JOURNAL_FILE, SUMMARY_FILE
    from tactree.trees.sources import shipped_trees

    folder = Path(choice.tree)
    if not any(os.path.exists(folder / name) for name in (SUMMARY_FILE, JOURNAL_FILE)):
        if os.path.isdir(folder) and choice.tree not in shipped_trees():
            cure = "give a tree, or a folder that tactree eval saved in"
            raise mistake(Place(choice.tree), f"this folder holds no evaluation; {cure}")
        return choice.load()
    if own_inputs:
        raise typer.BadParameter(f"{folder} has been run already, so its inputs cannot be set")
    return read_side(folder)


def _evaluate(
    runner: Runner,
    seeds: range,
    folder: Path,
    choice: TaskChoice,
    hint: Callable[[], None],
    *,
    shown: bool,
) -> Side:
    from tactree.runs.comparing import read_side
    from tactree.runs.evaluation_files import COMPARISON_FILE, JOURNAL_FILE
    from tactree.runs.sitting import open_sitting

    def note_new_trials() -> None:
        folder.with_name(COMPARISON_FILE).unlink(missing_ok=True)  # It is out of date now.
        hint()

    resume = folder if (folder / JOURNAL_FILE).exists() else None
    with open_sitting(runner, seeds, folder, resume) as sitting:
        stopped = attend(sitting, note_new_trials, shown=shown).stopped
        summary = sitting.save(sitting.evaluation(stopped), run_command=choice.run_command)
    if stopped:
        raise stopped
    if not summary["saved"]:
        raise Abort("unsaved", f"cannot save in {folder}; make room to resume")
    return read_side(folder)
