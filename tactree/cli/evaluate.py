"""`tactree eval`"""

from __future__ import annotations

from typing import TYPE_CHECKING, Annotated, Any

import typer

from tactree.cli import options
from tactree.cli.output import Exit, count, print_json, say, say_mocked, stdout_reserved
from tactree.cli.task_choice import TaskChoice
from tactree.cli.trial_progress import attend, resume_command, resume_hint

if TYPE_CHECKING:
    from tactree.runs.evaluation import Evaluation
    from tactree.runs.sitting import Sitting

TRIALS = 100
"""By default."""


def command(
    context: typer.Context,
    tree: options.Tree,
    trials: Annotated[
        int | None,
        typer.Option(
            "-n",
            "--trials",
            min=1,
            max=options.MOST_TRIALS,
            metavar="N",
            help=f"How many trials.  [default: {TRIALS}]",
        ),
    ] = None,
    seed: Annotated[
        int | None,
        typer.Option(
            min=0, metavar="FIRST", help="The first trial's seed; the rest count up.  [default: 0]"
        ),
    ] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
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
    resume: options.ResumeTrials = None,
    time_limit: options.TimeLimit = None,
    json: options.Json = False,
) -> Exit:
    """Run a tree on many seeds, and count how often it works."""
    from tactree.runs.workers.local import head_start

    call_off = context.with_resource(head_start(jobs if cluster is None else 1, trials or TRIALS))

    from tactree.cli import turns
    from tactree.cli.operator import TerminalOperator
    from tactree.runs.hardware import is_hardware
    from tactree.runs.runner import Runner
    from tactree.runs.sitting import Aim, open_sitting
    from tactree.runs.trials import refuse_real_robot

    aim = Aim(seed, trials, min_success).or_saved(resume)
    seed, trials = aim.seed or 0, aim.trials or TRIALS
    limit = options.parse_time_limit(time_limit)
    choice = TaskChoice(
        tree, cell, settings, values, skills, mocks, speed, answers, stop_after, time_limit
    )
    with stdout_reserved(json):
        task = choice.load()
        if is_hardware(task.cell):
            call_off()
        refuse_real_robot(task.cell, cluster)
        between, plan = turns.choose_reset(task, reset, trials, jobs, skills or ())
        observers = [TerminalOperator(None)]
        runner = Runner(task, jobs, cluster, limit, reset=between, observers=observers)
        with open_sitting(runner, range(seed, seed + trials), out, resume, min_success) as sitting:
            if left := trials - sitting.resumed:
                what = f"run {count(left, 'trial')} of {tree}{plan}"
                turns.confirm_trials(task, between, what, yes=yes, resuming=resume is not None)
            again = resume_command(context, sitting.folder)
            ending = attend(sitting, resume_hint(again), shown=not json)
            evaluation = sitting.evaluation(ending.stopped)
            summary = sitting.save(
                evaluation,
                run_command=None if is_hardware(task.cell) else choice.run_command,
                resume_command=again,
            )
    if json:
        print_json(summary)
    else:
        _explain(sitting, evaluation, summary)
    return ending.status or (Exit.FAILURE if summary["passed"] is False else Exit.SUCCESS)


def _explain(sitting: Sitting, evaluation: Evaluation, summary: dict[str, Any]) -> None:
    from tactree.cli.evaluation_summary import say_evaluation

    if stopped := evaluation.stopped:
        say(
            f"Stopped after {evaluation.trials:,} of {count(summary['asked'], 'trial')}",
            colour="red",
        )
        say(f"  {stopped}")
    if evaluation.trials:
        say_evaluation(evaluation, sitting.folder, summary["run_command"])
    say_mocked(summary["mocks"])
    if summary["passed"] is False:
        cause = "An unfinished evaluation does not meet" if stopped else "That is below"
        say(f"{cause} --min-success {summary['min_success']}", colour="red")
    if summary["saved"]:
        say(f"Saved in {sitting.folder}")
    else:
        say(f"Only the journal is saved in {sitting.folder}; make room for the rest", colour="red")
    if stopped or not summary["saved"]:
        say(f"Resume with: {summary['resume_command']}", colour="yellow")
