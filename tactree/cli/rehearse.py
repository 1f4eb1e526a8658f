"""`tactree rehearse`"""

from tactree.cli import options, running
from tactree.cli.output import Exit, stdout_reserved
from tactree.cli.run_summary import conclude
from tactree.cli.task_choice import load_task


def command(
    tree: options.Tree,
    cell: options.Cell = None,
    seed: options.Seed = 0,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    mocks: options.Mocks = None,
    answers: options.Answers = None,
    stop_after: options.StopAfter = None,
    step: options.Step = False,
    breaks: options.Breaks = None,
    speed: options.Speed = None,
    out: options.Out = None,
    time_limit: options.TimeLimit = None,
    view: options.View = False,
    video: options.Video = None,
    json: options.Json = False,
) -> Exit:
    """Run a tree through the real driver, against a simulated FR3."""
    from tactree.runs.folder import new_folder
    from tactree.runs.rehearsal import rehearse

    limit = options.parse_time_limit(time_limit)
    with stdout_reserved(json):
        task = rehearse(
            load_task(tree, cell, settings, values, skills, mocks, speed, answers, stop_after)
        )
        with new_folder(task.name, out) as folder:
            observers = running.pictures(task.cell, folder, view=view, video=video)
            observers += running.terminal(display=not json, step=step, breaks=breaks or [])
            result, saved = running.carry_out(task, seed, limit, observers, folder)
    return conclude(task, result, saved, video=video, json=json)
