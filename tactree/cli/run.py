"""`tactree run`"""

from pathlib import Path
from typing import Annotated

import typer

from tactree.cli import options, running
from tactree.cli.output import Exit, stdout_reserved
from tactree.cli.run_summary import conclude
from tactree.cli.task_choice import load_task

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


def command(
    tree: options.Tree,
    cell: options.Cell = None,
    seed: options.Seed = 0,
    resume: Resume = None,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    mocks: options.Mocks = None,
    answers: options.Answers = None,
    stop_after: options.StopAfter = None,
    step: options.Step = False,
    breaks: options.Breaks = None,
    speed: options.Speed = None,
    yes: options.Yes = False,
    out: options.Out = None,
    time_limit: options.TimeLimit = None,
    part_size: PartSize = 250,
    keep_parts: KeepParts = None,
    view: options.View = False,
    video: options.Video = None,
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
            observers = running.pictures(task.cell, folder, view=view, video=video)
            observers += running.terminal(display=not json, step=step, breaks=breaks or [])
            confirm_motion(task.cell, f"run the tree {tree}", yes=yes, frames=task.tree.frames)
            result, saved = running.carry_out(task, seed, limit, observers, folder)
    return conclude(task, result, saved, video=video, json=json)
