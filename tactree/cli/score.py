"""`tactree score`"""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Annotated, Any

import typer

from tactree.cli import options
from tactree.cli.output import Exit, count, print_json, say

SCORERS = {
    "grasp": "tactree.learning.grasp.from_tables",
    "material": "tactree.learning.material.testing",
    "slip": "tactree.learning.slip.from_logs",
}
"""For each kind of model, the module whose `score(model, data, *, label, rate)` tests it."""
FEW_ONSETS = 20
_ROOMY, _CLASSES_ACROSS = 6, 25
"""The most classes whose names head the columns, and the most columns side by side."""

Rate = Annotated[
    str | None,
    typer.Option("--rate", metavar="RATE", help="Of logs with no time column, as in 60Hz."),
]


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
    rate: Rate = None,
    trials: Annotated[
        int | None,
        typer.Option(min=1, max=10_000, metavar="N", help="Episodes of a policy. [default: 100]"),
    ] = None,
    json: options.Json = False,
) -> Exit:
    """Test a model on labelled recordings or fresh episodes, beside the trivial baseline."""
    from tactree.cli.learn import policy
    from tactree.cli.learn.training import refuse_options
    from tactree.core.errors import Place
    from tactree.core.problems import mistake
    from tactree.perception.models import open_model

    kind = open_model(model).kind
    if kind == "policy":
        refuse_options("recordings", label=label, rate=rate)
        return policy.score(model, data, trials or 100, json=json)
    refuse_options("a policy", trials=trials)
    if kind not in SCORERS:
        cause = f"only {', '.join(SCORERS)} models are scored on recordings, and this is none"
        raise mistake(Place(str(model)), f'{cause}; try it in a tree with "tactree eval"')
    scores = import_module(SCORERS[kind]).score(model, data, label=label, rate=parse_rate(rate))
    if json:
        print_json({"status": "success", "model": str(model), "kind": kind, **scores})
        return Exit.SUCCESS
    say(f"{model} on {count(scores['samples'], 'sample')}")
    say_scores(scores)
    if seen := scores.get("trained_on"):
        cause = f"The model was trained on {count(len(seen), 'file')} of these"
        say(f"{cause}, so this overstates how it does on new ones.", colour="yellow")
    return Exit.SUCCESS


def parse_rate(text: str | None) -> float | None:
    from tactree.core.quantities import Frequency, Range

    kind = Annotated[Frequency, Range(min=1, max=100_000)]
    return None if text is None else options.parse_quantity(kind, text, "--rate", bare="Hz")


def say_scores(scores: Mapping[str, Any]) -> None:
    """Print a `Scores.summary`."""
    say()
    say(f"{'':19}{'model':>7}{'baseline':>10}  (the best constant answer)")
    for name, words in ("f1", "F1"), ("balanced_accuracy", "balanced accuracy"), ("accuracy",) * 2:
        say(f"{words:19}{scores[name]:7.3f}{scores['baseline'][name]:10.3f}")
    classes = scores["classes"]
    (_say_confusion if len(classes) <= _ROOMY else _say_large_confusion)(
        classes, scores["confusion"]
    )
    if "refused" in scores:
        say()
        say(f"In a tree, {scores['refused']:.1%} of these would fail with unknown_material.")
    if strangers := scores.get("strangers"):
        say(f"Not in the model, and so not in the scores above: {', '.join(strangers)}")
        say(f"{scores['strangers_refused']:.1%} of those would fail with unknown_material.")
    say()
    if scores.get("onsets") == 0:
        say("Slip never begins here, so these figures do not show whether it is predicted.")
    elif scores.get("onsets", FEW_ONSETS) < FEW_ONSETS:
        say(f"Slip begins only {count(scores['onsets'], 'time')} here, so these figures are rough.")


def _say_confusion(classes: list[str], confusion: list[list[int]]) -> None:
    corner = "true \\ answered"
    side, width = max(map(len, [corner, *classes])), max(map(len, [*classes, "9,999,999"]))
    say()
    say(f"{corner:{side}}" + "".join(f" {name:>{width}}" for name in classes))
    for name, row in zip(classes, confusion, strict=True):
        say(f"{name:{side}}" + "".join(f" {number:{width},}" for number in row))


def _say_large_confusion(classes: list[str], confusion: list[list[int]]) -> None:
    """Columns go by number, in blocks. A block leaves out the rows that are empty in it."""
    corner = "true \\ answered"
    names = [f"{number:3} {name}" for number, name in enumerate(classes, 1)]
    side = max(map(len, [corner, *names]))
    width = len(str(max(len(classes), *map(max, confusion)))) + 1
    for first in range(0, len(classes), _CLASSES_ACROSS):
        block = range(len(classes))[first : first + _CLASSES_ACROSS]
        say()
        say(f"{corner:{side}}" + "".join(f"{column + 1:{width}}" for column in block))
        for name, row in zip(names, confusion, strict=True):
            if any(row[column] for column in block):
                say(f"{name:{side}}" + "".join(f"{row[each] or '.':>{width}}" for each in block))
