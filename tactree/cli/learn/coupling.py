"""`tactree learn coupling`"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from tactree.cli import options
from tactree.cli.learn.training import progress_shown
from tactree.cli.output import Exit, print_json, say, stdout_reserved
from tactree.cli.trial_progress import noting_stop
from tactree.core.errors import Abort, InputError

if TYPE_CHECKING:
    from tactree.learning.motion.coupling import Training, Trial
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
    from tactree.cli.task_choice import load_task
    from tactree.cli.turns import choose_reset, confirm_trials
    from tactree.core.files import claim
    from tactree.learning.motion.coupling import ROUND, Recipe, Training
    from tactree.runs.hardware import is_hardware

    if tree.endswith(".npz"):
        cure = f"give a tree that plays it, such as scrape, and --set {name}={tree}"
        raise typer.BadParameter(f"this is a model; {cure}", param_hint="TREE")
    with stdout_reserved(json):
        task = load_task(
            tree, cell, settings, values=values, skills=skills, mocks=None, speed=speed
        )
        trials = rollouts // ROUND * ROUND
        between, plan = choose_reset(task, reset, trials, None, skills or ())
        trial = _in_turn(task, name, between)
        training = Training(_model_of(task, name), trial, Recipe(rollouts, stages, seed))
        claim(out)
        for suffix in (".curves.csv", ".curves.svg"):
            claim(out.with_suffix(suffix))
        what = f"run {trials} trials of {tree}{plan}, trying new corrections in each"
        confirm_trials(task, between, what, yes=yes, resuming=False)
        with noting_stop() as ending, progress_shown(shown=not json) as report:
            try:
                for done, scores in enumerate(training.rounds(), start=1):
                    _save(training, out)
                    report("coupling", done * ROUND, trials, scores)
            except InputError as error:
                if is_hardware(task.cell):  # It has moved, so this is no bad input.
                    raise Abort("not_learned", str(error)) from None
                raise
    status = ending.status
    if ending.stopped:
        say(f"Aborted: {ending.stopped.message}", colour="red", error=True)
    if not out.exists():
        return _nothing(status, tree, json)
    if failures := training.failures:
        cause = f"{len(failures)} of the last {ROUND} roll-outs failed: {failures[-1].message}"
        say(cause, colour="yellow", error=True)
    phases = training.model.phases.items()
    weights = {key: phase.coupling.tolist() for key, phase in phases if phase.coupling is not None}
    if json:
        summary = {"model": str(out), "weights": weights, "curves": training.curves}
        print_json({"status": status.name.lower(), **summary})
        return status
    for phase, rows in weights.items():
        for row in rows:
            say(f"{phase}: " + "  ".join(f"{weight:.1f}" for weight in row) + " per s, on x to rz")
    step = "Check it with tactree eval" if status is Exit.SUCCESS else "Go on from it"
    say(f"Saved {out} after {len(training.curves) * ROUND} roll-outs. {step}: --set {name}={out}")
    return status


def _in_turn(task: Task, name: str, between: Task | Callable[[], None] | None) -> Trial:
    """Runs the tree with a model as its input `name`, and never again after a mishap."""
    from tactree.runs.task import Task
    from tactree.runs.turns import Turns

    def put_back() -> object:
        return between.run(hardware=True) if isinstance(between, Task) else between and between()

    turns = Turns(put_back)

    def trial(model: Path, seed: int, observer: Observer) -> Result:
        variant = replace(task, tree=task.reload({name: str(model)}))
        result = turns.take(lambda: variant.run(seed, observers=[observer], hardware=True))
        if turns.stopped:
            raise turns.stopped
        assert result is not None
        return result

    return trial


def _save(training: Training, out: Path) -> None:
    from tactree.learning.curves import write_curves

    try:
        if training.curves[-1]["finished"]:
            training.model.save(out)
        write_curves(out, training.curves)
    except InputError as error:
        raise Abort("not_saved", str(error)) from None


def _model_of(task: Task, name: str) -> Path:
    if isinstance(model := task.tree.inputs.get(name), Path):
        return model
    cure = f'declare "{name}: {{type: Path, default: ...}}" and play "model: ${name}"'
    raise typer.BadParameter(f"no such input names a file; {cure}", param_hint="--input")


def _nothing(status: Exit, tree: str, json: bool) -> Exit:
    """No round had a roll-out that came to its end."""
    cure = "" if status is Exit.INTERRUPTED else f'; see why it fails with "tactree run {tree}"'
    say(f"No model was saved{cure}", colour="red", error=True)
    status = status or Exit.FAILURE
    if json:
        print_json({"status": status.name.lower()})
    return status
