"""`tactree learn insertion`"""

import shlex
from pathlib import Path
from typing import Annotated, Literal

import typer

from tactree.cli import cell_options, options
from tactree.cli.learn.training import interrupted, progress_shown, require_extra
from tactree.cli.output import Exit, print_json, say, stdout_reserved


def command(
    cell: cell_options.Cell,
    out: Annotated[
        Path, typer.Option("--out", metavar="MODEL", help="A new file, such as peg.onnx.")
    ],
    settings: cell_options.Settings = None,
    method: Annotated[
        Literal["default", "paper"], typer.Option(help="Ours, or the paper's own recipe.")
    ] = "default",
    backbone: Annotated[
        Literal["small", "resnet50"], typer.Option(help="The network. resnet50 wants a GPU.")
    ] = "small",
    seed: Annotated[
        int, typer.Option(min=0, max=2**32 - 1, metavar="N", help="For pictures and weights.")
    ] = 0,
    rounds: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="Of the encoder's training. [default: 20]"),
    ] = None,
    pairs: Annotated[
        int | None,
        typer.Option(min=2, max=100_000, metavar="N", help="Pairs of pictures in each round."),
    ] = None,
    steps: Annotated[
        int | None,
        typer.Option(min=1, max=10**8, metavar="N", help="Of PPO, with --method paper."),
    ] = None,
    starts: Annotated[
        Literal["widening", "published"] | None,
        typer.Option(help="With --method paper: PPO's starts. [default: widening]"),
    ] = None,
    encoder: Annotated[
        Path | None,
        typer.Option(metavar="MODEL", help="With --method paper: train a policy on this encoder."),
    ] = None,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> Exit:
    """Learn to find a cell's hole by sight, in simulation. Run it again to resume."""
    from dataclasses import replace

    from tactree.cells.loading import load_cell
    from tactree.learning.insertion.setting import Setting

    texts = cell_options.parse_settings(settings)
    setting = Setting.of(load_cell(cell, texts))
    if out.suffix != ".onnx":
        raise typer.BadParameter(f'name a file like peg.onnx; got "{out}"', param_hint="--out")
    for option, value in {"--steps": steps, "--starts": starts, "--encoder": encoder}.items():
        if value and method != "paper":
            raise typer.BadParameter("only --method paper trains a policy", param_hint=option)
    if encoder and (rounds or pairs or backbone != "small"):
        cause = "it is trained already; leave out --rounds, --pairs and --backbone"
        raise typer.BadParameter(cause, param_hint="--encoder")
    require_extra("learn", "torch", "onnxscript", "gymnasium", "stable_baselines3")

    from tactree.learning.insertion.curriculum import Course
    from tactree.learning.insertion.encoder_training import PAPER, Schedule
    from tactree.learning.insertion.recipe import Recipe, checkpoints_of, course_of, learn

    usual = PAPER if method == "paper" else Schedule()
    schedule = replace(usual, rounds=rounds or usual.rounds, pairs=pairs or usual.pairs)
    course = Course(starts=starts or Course.starts) if method == "paper" else None
    if course and steps:
        course = course_of(course, steps)
    # Models get passed around, so their command names files without their folders.
    words = ["tactree", "learn", "insertion", "--cell", Path(cell).name, "--out", out.name]
    for name, text in texts.items():
        words += ("--set", f"cell.{name}={Path(text).name if Path(text).is_absolute() else text}")
    words += ("--method", method, "--seed", str(seed))
    if encoder:
        words += ("--encoder", encoder.name)
    else:
        words += ("--backbone", backbone)
        words += ("--rounds", str(schedule.rounds), "--pairs", str(schedule.pairs))
    words += ("--steps", str(steps)) if steps else ()
    words += ("--starts", course.starts) if course else ()
    try:
        with stdout_reserved(json), progress_shown(shown=not json) as progress:
            about, fault = learn(
                setting,
                Recipe(method, backbone, schedule, seed, course, encoder),
                out,
                command=shlex.join(words),
                jobs=jobs,
                cluster=cluster,
                progress=progress,
            )
    except KeyboardInterrupt as interrupt:
        return interrupted(interrupt, checkpoints_of(out), json=json)
    curves = out.with_suffix(".policy.svg" if "policy" in about else ".curves.svg")
    if json:
        status = {"status": "failure", "message": fault} if fault else {"status": "success"}
        print_json({**status, "model": str(out), "curves": str(curves), **about})
    elif fault:
        say(f"This model will not work: {fault}", colour="red", error=True)
        say(f"It is kept as {out} all the same; its curves are in {curves}", error=True)
    else:
        say(f"Saved {out}, trained on synthetic pictures; its curves are in {curves}")
        say(f'Give it to vision_force_insert as "model: {out}", and try it with tactree eval')
    return Exit.FAILURE if fault else Exit.SUCCESS
