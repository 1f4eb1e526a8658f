"""`tactree learn grasp`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from tactree.cli import cell_options, options
from tactree.cli.learn.training import CellInstead, conclude
from tactree.cli.output import Exit, count, say, stdout_reserved
from tactree.cli.score_summary import say_scores

GRASPS = 200


def command(
    out: Annotated[
        Path, typer.Option("--out", metavar="MODEL", help="A new file, such as grasp.onnx.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILES]...", help="CSV with a row for each grasp, or folders."),
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="1 if the lift failed.  [default: slipped]"),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="What validation keeps whole.  [default: object]"),
    ] = None,
    channels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN", help="The taxels' columns. May be repeated.  [default: the rest]"
        ),
    ] = None,
    cell: CellInstead = None,
    settings: cell_options.Settings = None,
    trials: Annotated[
        int | None,
        typer.Option(
            "--trials",
            "-n",
            min=10,
            max=2000,
            metavar="N",
            help=f"Grasps in the cell.  [default: {GRASPS}]",
        ),
    ] = None,
    grip: Annotated[
        str | None, typer.Option(metavar="FORCE", help="In the cell.  [default: 20N]")
    ] = None,
    height: Annotated[
        str | None,
        typer.Option(metavar="LENGTH", help="Of the grip above the underside.  [default: 35mm]"),
    ] = None,
    seed: Annotated[
        int, typer.Option(min=0, max=10**5, metavar="N", help="For the trials and the trees.")
    ] = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> Exit:
    """Learn which grasps hold, from a table of taxel readings or from a simulated cell."""
    from tactree.core.files import claim
    from tactree.core.quantities import Force, Positive
    from tactree.runs.workers.local import cores
    from tactree.skills.blind_grasping import GRIP, HEIGHT, Height

    if bool(files) == bool(cell):
        raise typer.BadParameter("give either FILES or --cell, as in --cell unknown_object")
    if cell:
        options.refuse_without("FILES", label=label, group=group, channels=channels)
    else:
        options.refuse_without(
            "--cell", set=settings, trials=trials, grip=grip, height=height, cluster=cluster
        )
    force = options.parse_quantity(Positive[Force], grip, "--grip") if grip else GRIP
    above = options.parse_quantity(Height, height, "--height") if height else HEIGHT
    claim(out)
    with stdout_reserved(json):
        if cell:
            from tactree.learning.grasp import from_cell

            texts, grasps = cell_options.parse_settings(settings), trials or GRASPS
            say(f"Simulating {grasps} grasps, then training and validating", error=True)
            about = from_cell.learn(
                cell,
                texts,
                out,
                grasps=grasps,
                grip=force,
                height=above,
                seed=seed,
                jobs=jobs,
                cluster=cluster,
            )
        else:
            from tactree.learning.grasp import from_tables, tables

            about = from_tables.learn(
                files or (),
                out,
                label=label or tables.LABEL,
                group=group or tables.GROUP,
                patterns=options.parse_names(channels),
                seed=seed,
                jobs=cores(jobs),
            )
    return conclude(about, out, _describe, by="accuracy", json=json)


def _describe(about: dict[str, Any]) -> None:
    from tactree.learning.grasp.tables import outline

    training, channels = about["training"], about["channels"]
    grasps = f"{count(training['grasps'], 'grasp')} from {training['source']}"
    say(f"{grasps}, of which {training['slipped']:,} slipped")
    if channels:
        say(f"{count(len(channels), 'channel')}: {', '.join(outline(channels))}")
    say(f"{training['groups']} groups, by {training['grouped_by']}; each is scored while left out")
    say()
    splits = training["candidates"][about["method"]]
    say(f"{'balanced accuracy':19}" + "".join(f"{'new ' + across:>13}" for across in splits))
    for name, scores in training["candidates"].items():
        chosen = "  chosen" if name == about["method"] else ""
        say(f"{name:19}" + "".join(f"{score:13.3f}" for score in scores.values()) + chosen)
    say_scores(training["validation"])
