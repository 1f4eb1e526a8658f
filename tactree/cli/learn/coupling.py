"""`tactree learn coupling`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tactree.cli import options
from tactree.cli.learn.training import interrupted, progress_shown
from tactree.cli.output import Exit, print_json, say, stdout_reserved

if TYPE_CHECKING:
    from tactree.runs.result import Result
    from tactree.runs.run import Observer
    from tactree.runs.task import Task


def command(
    tree: options.Tree,
    out: Annotated[
        Path, typer.Option("--out", metavar="MODEL", help="A new file, such as scrape.npz.")
    ],
    name: Annotated[
        str, typer.Option("--input", metavar="NAME", help="The tree's input that names the model.")
    ] = "model",
    rollouts: Annotated[
        int, typer.Option(min=10, max=100_000, metavar="N", help="At most; they come in tens.")
    ] = 150,
    stages: Annotated[
        int, typer.Option(min=1, max=10, metavar="N", help="Sets of weights along each phase.")
    ] = 1,
    seed: Annotated[
        int, typer.Option(min=0, metavar="N", help="For the search and its trials.")
    ] = 0,
    cell: options.Cell = None,
    settings: options.Settings = None,
    values: options.Values = None,
    skills: options.Skills = None,
    speed: options.Speed = None,
    reset: options.Reset = None,
    yes: options.Yes = False,
    json: options.Json = False,
) -> Exit:
    """Learn how touch should correct a primitive, by running a tree that plays it."""
    from dataclasses import replace

    from tactree.cli.confirmation import confirm_motion
    from tactree.cli.task_choice import load_task
    from tactree.cli.turns import choose_reset
    from tactree.core.errors import Abort, InputError
    from tactree.core.files import claim
    from tactree.learning.curves import write_curves
    from tactree.learning.motion.coupling import ROUND, Recipe, Training
    from tactree.runs.task import Task
    from tactree.runs.turns import Turns

    def trial(model: Path, seed: int, observer: "Observer") -> "Result":
        variant = replace(task, tree=task.reload({name: str(model)}))
        result = turns.take(lambda: variant.run(seed, observers=[observer], hardware=True))
        if turns.stopped or result is None:
            raise turns.stopped or Abort("stopped", "no trial began")
        return result

    def put_back() -> object:
        return between.run(hardware=True) if isinstance(between, Task) else between and between()

    if tree.endswith(".npz"):
        cure = f"give a tree that plays it, such as scrape, and --set {name}={tree}"
        raise typer.BadParameter(f"this is a model; {cure}", param_hint="TREE")
    with stdout_reserved(json):
        task = load_task(
            tree, cell, settings, values=values, skills=skills, mocks=None, speed=speed
        )
        training = Training(_model_of(task, name), trial, Recipe(rollouts, stages, seed))
        for path in (out, out.with_suffix(".curves.csv"), out.with_suffix(".curves.svg")):
            claim(path)
        between, plan = choose_reset(task, reset, rollouts, None, skills or ())
        frames = {*task.tree.frames, *(between.tree.frames if isinstance(between, Task) else ())}
        what = f"run {rollouts} trials of {tree}{plan}, trying new corrections in each"
        confirm_motion(task.cell, what, yes=yes, frames=frames)
        turns, ending, saved = Turns(put_back), Exit.SUCCESS, False
        try:
            with progress_shown(shown=not json) as report:
                for done, scores in enumerate(training.rounds(), start=1):
                    try:
                        if scores["finished"]:
                            training.model.save(out)
                            saved = True
                        write_curves(out, training.curves)
                    except InputError as error:  # The robot has moved, so this is no bad input.
                        raise Abort("not_saved", str(error)) from None
                    report("coupling", done * ROUND, rollouts // ROUND * ROUND, scores)
        except KeyboardInterrupt:
            ending = Exit.INTERRUPTED
        except Abort as abort:
            ending = Exit.ABORTED
            say(f"Aborted: {abort.message}", colour="red", error=True)
    if not saved:
        return interrupted(json) if ending is Exit.INTERRUPTED else _nothing(ending, tree, json)
    if failures := training.failures:
        cause = f"{len(failures)} of the last {ROUND} roll-outs failed: {failures[-1].message}"
        say(cause, colour="yellow", error=True)
    phases = training.model.phases.items()
    weights = {key: phase.coupling.tolist() for key, phase in phases if phase.coupling is not None}
    if json:
        summary = {"model": str(out), "weights": weights, "curves": training.curves}
        print_json({"status": ending.name.lower(), **summary})
        return ending
    for phase, rows in weights.items():
        for row in rows:
            say(f"{phase}: " + "  ".join(f"{weight:.1f}" for weight in row) + " per s, on x to rz")
    step = "Check it with tactree eval" if ending is Exit.SUCCESS else "Go on from it"
    say(f"Saved {out} after {len(training.curves) * ROUND} roll-outs. {step}: --set {name}={out}")
    return ending


def _model_of(task: "Task", name: str) -> Path:
    if isinstance(model := task.tree.inputs.get(name), Path):
        return model
    cure = f'declare "{name}: {{type: Path, default: ...}}" and play "model: ${name}"'
    raise typer.BadParameter(f"no such input names a file; {cure}", param_hint="--input")


def _nothing(ending: Exit, tree: str, json: bool) -> Exit:
    """No round had a roll-out that came to its end."""
    ending = Exit.FAILURE if ending is Exit.SUCCESS else ending
    say(f'No model was saved; see why it fails with "tactree run {tree}"', colour="red", error=True)
    if json:
        print_json({"status": ending.name.lower()})
    return ending
