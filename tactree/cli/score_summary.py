"""A classifier's scores in words."""

from collections.abc import Mapping
from typing import Any

from tactree.cli.output import count, say

FEW_ONSETS = 20
_MEASURES = {"f1": "F1", "balanced_accuracy": "balanced accuracy", "accuracy": "accuracy"}
_ROOMY, _CLASSES_ACROSS = 6, 25
"""The most classes whose names head the columns, and the most columns side by side."""


def say_scores(scores: Mapping[str, Any]) -> None:
    """Print a `Scores.summary`."""
    say()
    say(f"{'':19}{'model':>7}{'baseline':>10}  (the best constant answer)")
    for name, words in _MEASURES.items():
        say(f"{words:19}{scores[name]:7.3f}{scores['baseline'][name]:10.3f}")
    classes = scores["classes"]
    say_table = _say_confusion if len(classes) <= _ROOMY else _say_large_confusion
    say_table(classes, scores["confusion"])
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
