"""Demonstrations in, a motion model out: each phase is aligned, and each of its poses fitted."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Literal

import numpy as np

from tactree.learning.motion.agreement import refuse_odd_ones
from tactree.learning.motion.alignment import aligned
from tactree.learning.motion.demonstrations import Demonstration, by_pose, mean_object
from tactree.learning.motion.regression import imitate, regress
from tactree.perception.motion_model import MotionModel, Phase

Aligned = dict[str, list[list[Demonstration]]]
"""By phase, and then by the object's pose."""


@dataclass(frozen=True)
class Recipe:
    components: int | None = None
    """By default it is chosen for each path."""
    align: bool = True
    seed: int = 0
    """For the start of K-means."""
    kind: Literal["gmr", "dmp"] = "gmr"


def learn(demonstrations: Sequence[Demonstration], recipe: Recipe) -> MotionModel:
    return fit(align(demonstrations, recipe), recipe)


def align(demonstrations: Sequence[Demonstration], recipe: Recipe) -> Aligned:
    phases: dict[str, list[Demonstration]] = {}
    for each in demonstrations:
        phases.setdefault(each.phase, []).append(each)
    posed = {name: by_pose(shown) for name, shown in phases.items()}
    for groups in posed.values():
        for group in groups:
            refuse_odd_ones(group)
    return {name: aligned(groups, recipe.align) for name, groups in posed.items()}


def fit(shown: Aligned, recipe: Recipe) -> MotionModel:
    phases, fits, primitives = {}, {}, recipe.kind == "dmp"
    for name, groups in shown.items():
        results = [
            imitate(group, recipe.components)
            if primitives
            else regress(group, recipe.components, recipe.seed)
            for group in groups
        ]
        first = groups[0][0]
        objects = None if first.object is None else np.array(list(map(mean_object, groups)))
        coupling = np.zeros((1, 6)) if primitives else None
        phases[name] = Phase(tuple(path for path, _ in results), first.times, objects, coupling)
        fits[name] = [asdict(quality) for _, quality in results]
    sources = {each.source for groups in shown.values() for group in groups for each in group}
    training = {**asdict(recipe), "sources": sorted(sources - {""}), "fits": fits}
    return MotionModel(phases, {"method": recipe.kind, "training": training})
