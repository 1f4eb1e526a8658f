"""Which simulated trials a model is trained on, and what its file says of them."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

FIRST_SEED = 10**9
"""Far from the seeds of evaluations, whose objects are therefore never trained on."""
_SPACING = 10_000
"""Between the first trials of two seeds: more than a training may have."""


def first_trial(seed: int) -> int:
    return FIRST_SEED + seed * _SPACING


def notes_on(cell: str, settings: Mapping[str, str], seed: int, **further: Any) -> dict[str, Any]:
    return {
        "source": "simulation",
        "cell": Path(cell).name,
        "settings": dict(settings),
        **further,
        "first_seed": first_trial(seed),
        "grouped_by": "object",
    }


def any_trial(random: np.random.Generator) -> int:
    """A trial's seed for an episode or a picture, likewise far from those of evaluations."""
    return int(random.integers(2**40, 2**62))
