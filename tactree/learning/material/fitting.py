"""From features to the rules of a material model."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from tactree.core.quantities import Array
from tactree.learning.material.calibration import HeldOut
from tactree.learning.material.discriminant import Discriminant
from tactree.learning.material.envelopes import fit_envelopes, refused_when_left_out
from tactree.learning.material.selection import Choice, choose, joined, with_offsets
from tactree.learning.scoring import Scores
from tactree.learning.validation import Indices
from tactree.perception.material_features import PROPERTIES
from tactree.perception.material_model import Rule

_PENALTIES = {"svm": (0.003, 0.1), "lda": (None,)}


def fit_rules(
    features: Mapping[str, Array],
    labels: Indices,
    classes: list[str],
    classifier: str,
    *,
    untared: bool,
) -> tuple[tuple[str, ...], dict[str, Any], dict[str, Any]]:
    """The families in use; the rules, as `MaterialModel` names them; and what validation found."""
    choices = {"rule": (main := choose(features, labels, offsets=untared))}
    if untared and (risky := with_offsets(features, labels, main)):
        choices["with_offsets"] = risky
    # Each rule's families are the last of these.
    families = choices.get("with_offsets", main).families
    width, held = joined(features, families).shape[1], {}
    rules: dict[str, Any] = {}
    for name, choice in choices.items():
        rule, held[name] = _fit(joined(features, choice.families), labels, choice, classifier)
        rules[name] = _widened(rule, width)
    sharper, refused = held.get("with_offsets"), held["rule"].refused
    if PROPERTIES in features:
        rules["by_properties"] = fit_envelopes(features[PROPERTIES], labels)
        refused = refused_when_left_out(features[PROPERTIES], labels)
    found = {
        "penalty": held["rule"].penalty,
        "features": width,
        **{key: getattr(main, key) for key in ("share", "shrinkage", "dimensions")},
        "validation": Scores.of(
            labels, held["rule"].answers, tuple(classes), averaged=True
        ).summary(),
        "accuracy_with_offsets": sharper and float(np.mean(sharper.answers == labels)),
        "refused": refused,
    }
    return families, rules, found


def _fit(rows: Array, labels: Indices, choice: Choice, classifier: str) -> tuple[Rule, HeldOut]:
    tried = (HeldOut(rows, labels, choice, penalty) for penalty in _PENALTIES[classifier])
    held = min(tried, key=lambda each: each.loss)
    discriminant = Discriminant(rows, labels, choice.share)
    rule = discriminant.rule(choice.shrinkage, choice.dimensions, held.penalty)
    return replace(rule, planes=rule.planes * held.sharpness, radii=held.radii), held


def _widened(rule: Rule, width: int) -> Rule:
    """The same rule, for rows that begin with other features."""
    places = np.zeros(width - len(rule.mean), int)
    parts = {name: getattr(rule, name) for name in ("low", "high", "mean", "projection")}
    return replace(rule, **{name: np.insert(part, places, 0, 0) for name, part in parts.items()})
