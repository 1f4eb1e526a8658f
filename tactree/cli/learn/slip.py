"""`tactree learn slip`"""

from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tactree.cli import cell_options, options
from tactree.cli.learn.training import CellInstead, conclude
from tactree.cli.output import Exit, count, say, stdout_reserved
from tactree.cli.score_summary import say_scores

TRIALS = 200


def command(
    out: Annotated[
        Path, typer.Option("--out", metavar="MODEL", help="A new file, such as slip.onnx.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(metavar="[FILES]...", help="CSV logs, or folders of them."),
    ] = None,
    label: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="1 while the part slips.  [default: slip]"),
    ] = None,
    channels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATTERN", help="The sensor's columns, as in 's?_txl*'. May be repeated."
        ),
    ] = None,
    group: Annotated[
        str | None,
        typer.Option(
            metavar="COLUMN", help="What validation keeps whole.  [default: object, trial or file]"
        ),
    ] = None,
    rate: options.Frequency = None,
    tare: Annotated[
        bool, typer.Option("--tare", help="Count each channel from its trial's first sample.")
    ] = False,
    cell: CellInstead = None,
    settings: cell_options.Settings = None,
    trials: Annotated[
        int | None,
        typer.Option(
            "--trials",
            "-n",
            min=2,
            max=2000,
            metavar="N",
            help=f"In the cell.  [default: {TRIALS}]",
        ),
    ] = None,
    horizon: Annotated[
        str | None, typer.Option(metavar="TIME", help="How far to look ahead, as in 20ms.")
    ] = None,
    features: Literal["single", "delta", "window"] = "window",
    classifier: Literal["forest", "svm"] = "forest",
    seed: Annotated[
        int, typer.Option(min=0, max=10**5, metavar="N", help="For the trials and the forest.")
    ] = 0,
    jobs: options.Jobs = None,
    cluster: options.Cluster = None,
    json: options.Json = False,
) -> Exit:
    """Learn to predict slip, from logs of your own sensor or from a simulated cell."""
    from dataclasses import replace

    from tactree.core.files import claim
    from tactree.core.quantities import Duration, Range

    if bool(files) == bool(cell):
        raise typer.BadParameter("give either FILES or --cell, as in --cell slippery_object")
    if cell:
        options.refuse_without(
            "FILES", label=label, channels=channels, group=group, rate=rate, tare=tare
        )
    else:
        options.refuse_without("--cell", set=settings, trials=trials, cluster=cluster)
    if files and not channels:
        cure = "name the sensor's columns, in quotes, as in --channels 's?_txl*'"
        raise typer.BadParameter(cure, param_hint="--channels")
    ahead = None
    if horizon is not None:
        kind = Annotated[Duration, Range(min=0, max=2)]
        ahead = options.parse_quantity(kind, "0 s" if horizon == "0" else horizon, "--horizon")
    hertz = options.parse_frequency(rate)
    claim(out)

    from tactree.learning.classifiers import Forest, LinearSvm
    from tactree.learning.slip.training import Recipe
    from tactree.runs.workers.local import cores

    def adapted(usual: Recipe) -> Recipe:
        horizon = usual.horizon if ahead is None else ahead
        if classifier == "svm":
            return Recipe(horizon, features, LinearSvm(), tare)
        assert isinstance(usual.classifier, Forest)
        forest = replace(usual.classifier, seed=seed, jobs=cores(jobs))
        return Recipe(horizon, features, forest, tare, usual.threshold)

    with stdout_reserved(json):
        if cell:
            from tactree.learning.slip import collecting, from_cell

            texts = cell_options.parse_settings(settings)
            recipe, trials = adapted(collecting.RECIPE), trials or TRIALS
            say(f"Simulating {trials} trials, then training and validating", error=True)
            about = from_cell.learn(
                cell, texts, recipe, out, trials=trials, seed=seed, jobs=jobs, cluster=cluster
            )
        else:
            from tactree.learning.slip import from_logs, logs

            patterns = options.parse_names(channels)
            columns = logs.Columns(label or "slip", patterns, group, hertz)
            about = from_logs.learn(files or (), columns, adapted(Recipe()), out)
    return conclude(about, out, _describe, by="f1", json=json)


def _describe(about: dict[str, Any]) -> None:
    from tactree.learning.slip.examples import samples_ahead

    training, rate = about["training"], about["rate"]
    ahead = samples_ahead(about["horizon"], rate)
    say(f"{count(len(about['channels']), 'channel')} at {rate:.4g} Hz, from {training['source']}")
    say(f"Looking {count(ahead, 'sample')} ahead, which is {ahead / rate * 1e3:.3g} ms")
    kept_whole = f"{training['groups']} groups, by {training['grouped_by']}"
    say(f"{count(training['frames'], 'frame')} in {kept_whole}; each is scored while left out")
    say_scores({**training["validation"], "onsets": training["onsets"]})
