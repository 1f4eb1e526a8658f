"""`tactree learn material`"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

import typer

from tactree.cli import cell_options, options
from tactree.cli.output import Exit, count, print_json, say, stdout_reserved
from tactree.cli.score_summary import say_scores

if TYPE_CHECKING:
    from tactree.perception.material_model import MaterialModel

TOUCHES = 12
_SEEDS = 10**6
"""Between the first trials of two values of --seed."""


def command(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="In it, a folder of CSV files for each material.")
    ],
    out: Annotated[
        Path, typer.Option("--out", metavar="MODEL", help="A new file, such as materials.npz.")
    ],
    channels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN",
            help="The columns to use, as in 'e*'. May be repeated.  [default: all that vary]",
        ),
    ] = None,
    classifier: Literal["svm", "lda"] = "svm",
    cell: Annotated[
        str | None,
        typer.Option("--cell", metavar="CELL", help="First record this simulated cell, into DIR."),
    ] = None,
    settings: cell_options.Settings = None,
    touches: Annotated[
        int | None,
        typer.Option(
            "--touches",
            "-n",
            min=3,
            max=200,
            metavar="N",
            help=f"Of each material in the cell.  [default: {TOUCHES}]",
        ),
    ] = None,
    seed: Annotated[int, typer.Option(min=0, max=10**5, metavar="N", help="For the cell.")] = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> Exit:
    """Learn to tell materials apart, from recordings of any sensor or from a simulated cell."""
    from tactree.core.files import claim

    if not cell:
        options.refuse_without("--cell", set=settings, touches=touches, cluster=cluster)
    claim(out)
    patterns = options.parse_names(channels)
    with stdout_reserved(json):
        if cell:
            _record(cell, settings, folder, touches or TOUCHES, seed, jobs, cluster)
        from tactree.learning.material.training import learn

        source = f"the simulated cell {Path(cell).stem}" if cell else "recordings"
        model = learn([folder], channels=patterns, classifier=classifier, source=source)
        model.save(out)
    if json:
        training = {key: value for key, value in model.training.items() if key != "digests"}
        about = {"channels": model.layout.channels, "movements": list(model.layout.frames)}
        about |= {"families": model.families}
        scores = training.pop("validation")
        print_json({"status": "success", "model": str(out), **about, **training, **scores})
    else:
        _report(model, out)
    return Exit.SUCCESS


def _record(
    cell: str,
    settings: list[str] | None,
    folder: Path,
    touches: int,
    seed: int,
    jobs: int | None,
    cluster: str | None,
) -> None:
    from tactree.cells.loading import load_cell
    from tactree.learning.material.collecting import FIRST_SEED, collect

    loaded = load_cell(cell, cell_options.parse_settings(settings))
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        cure = "name a new folder, or leave out --cell to learn from this one"
        raise typer.BadParameter(f"{folder} is occupied; {cure}", param_hint="DIR")
    say(f"Touching each material {touches} times, then training and validating", error=True)
    collect(loaded, folder, touches, FIRST_SEED + seed * _SEEDS, jobs, cluster)


def _report(model: "MaterialModel", out: Path) -> None:
    layout, training = model.layout, model.training
    scores = training["validation"]
    say(f"{count(scores['samples'], 'recording')} of {len(model.classes)} materials")
    say(f"{count(len(layout.channels), 'channel')}; movements: {', '.join(layout.frames)}")
    if training["ignored"]:
        say(f"Left out, as text, constants or counters: {', '.join(training['ignored'])}")
    if training["copies"]:
        say(f"Left out, as copies: {count(training['copies'], 'recording')}")
    say(f"Features: {', '.join(model.families)}")
    say("Each recording is scored while left out. The same folds chose the features.")
    say_scores({**scores, "refused": training["refused"]})
    if accuracy := training["accuracy_with_offsets"]:
        say(f"With the channels' offsets too, the accuracy is {accuracy:.3f}. They may only tell")
        say("when a recording was made, so they count only while they are as in training.")
    if scores["accuracy"] <= 2 * scores["baseline"]["accuracy"] and scores["accuracy"] < 0.7:
        say("This is little better than the baseline, so do not rely on it.", colour="yellow")
    say(f"Saved {out}")
