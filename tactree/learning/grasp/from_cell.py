"""Training a grasp model on trials in a simulated cell."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from tactree.cells.loading import load_cell
from tactree.core.errors import Place
from tactree.learning.grasp.collecting import Trial, collect, layout_of
from tactree.learning.grasp.methods import Examples, contact_methods
from tactree.learning.grasp.training import train
from tactree.learning.provenance import first_trial, notes_on


def learn(
    name: str,
    settings: Mapping[str, str],
    out: Path,
    *,
    grasps: int,
    grip: float,
    height: float,
    seed: int,
    jobs: int | None,
    cluster: str | None = None,
) -> dict[str, Any]:
    cell, first_seed = load_cell(name, settings), first_trial(seed)
    trials = collect(cell, grasps, first_seed, grip=grip, height=height, jobs=jobs, cluster=cluster)
    notes = notes_on(name, settings, seed, height=height)
    inputs = {"taxels": layout_of(cell).positions.tolist(), "grip": grip}
    return train(examples_of(trials), contact_methods(), out, inputs, notes, Place(name))


def examples_of(trials: Sequence[Trial]) -> Examples:
    contacts = [trial.contacts.round(6) for trial in trials]
    return Examples.of_contacts(contacts, [trial.slipped for trial in trials])
