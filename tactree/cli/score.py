"""`tactree score`"""

from importlib import import_module
from pathlib import Path
from typing import Annotated

import typer

from tactree.cli import options
from tactree.cli.learn import policy
from tactree.cli.output import Exit, count, print_json, say
from tactree.cli.score_summary import say_scores
from tactree.core.errors import Place
from tactree.core.problems import mistake

SCORERS = {
    "grasp": "tactree.learning.grasp.testing",
    "material": "tactree.learning.material.testing",
    "slip": "tactree.learning.slip.from_logs",
}
"""For each kind of model, the module whose `score(model, data, *, label, rate)` tests it."""


def command(
    model: Annotated[Path, typer.Argument(metavar="MODEL", help="A file from tactree learn.")],
    data: Annotated[
        list[Path],
        typer.Argument(
            metavar="DATA...", help="CSV files, or folders of them. For a policy, an environment."
        ),
    ],
    label: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="The true answers. By default, as in training."),
    ] = None,
    rate: options.Frequency = None,
    trials: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, metavar="N", help="Episodes of a policy. [default: 100]"),
    ] = None,
    json: options.Json = False,
) -> Exit:
    """Test a model on labelled recordings or fresh episodes, beside the trivial baseline."""
    from tactree.perception.models import open_model

    kind = open_model(model).kind
    if not kind:
        cause = "this is no tactree model, so nothing says what it expects"
        cure = 'train one with "tactree learn", or give a policy to tactree.declare_policy first'
        raise mistake(Place(str(model)), f"{cause}; {cure}")
    if kind == "policy":
        options.refuse_without("recordings", label=label, rate=rate)
        return policy.score(model, data, trials or 100, json=json)
    options.refuse_without("a policy", trials=trials)
    if kind not in SCORERS:
        cause = f"only {', '.join(SCORERS)} models are scored on recordings, and this is none"
        raise mistake(Place(str(model)), f'{cause}; try it in a tree with "tactree eval"')
    hertz = options.parse_frequency(rate)
    scores = import_module(SCORERS[kind]).score(model, data, label=label, rate=hertz)
    if json:
        print_json({"status": "success", "model": str(model), "kind": kind, **scores})
        return Exit.SUCCESS
    say(f"{model} on {count(scores['samples'], 'sample')}")
    say_scores(scores)
    if seen := scores.get("trained_on"):
        cause = f"The model was trained on {count(len(seen), 'file')} of these"
        say(f"{cause}, so this overstates how it does on new ones.", colour="yellow")
    return Exit.SUCCESS
