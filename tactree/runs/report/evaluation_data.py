"""What the page of an evaluation shows, from the files that `tactree eval` leaves."""

from pathlib import Path
from typing import Any

import numpy as np

from tactree.runs.evaluation_files import read_evaluation
from tactree.runs.report.influence import influences
from tactree.runs.result import jsonable

HISTOGRAM_BINS = 24


def evaluation_data(folder: Path) -> dict[str, Any]:
    summary, trials = read_evaluation(folder, _trial)
    return {
        **jsonable(summary),
        "spreads": {name: _spread(trials, name) for name in ("seconds", "peak_force") if trials},
        "influences": jsonable(influences((each["drawn"], each["succeeded"]) for each in trials)),
    }


def _trial(result: dict[str, Any]) -> dict[str, Any]:
    return {
        "seed": int(result["seed"]),
        "succeeded": result["status"] == "success" and result["goal_met"] is not False,
        "seconds": float(result["seconds"]),
        "peak_force": float(result["peak_force"] or 0.0),  # Null, if the physics diverged.
        "drawn": {name: float(value) for name, value in result["drawn"].items()},
    }


def _spread(trials: list[dict[str, Any]], name: str) -> dict[str, Any]:
    """A histogram, with successes and failures apart, and the trial at the far end."""
    values = np.array([trial[name] for trial in trials])
    succeeded = np.array([trial["succeeded"] for trial in trials])
    edges = np.histogram_bin_edges(values.round(6), HISTOGRAM_BINS)
    return {
        "edges": edges.tolist(),
        "successes": np.histogram(values.round(6)[succeeded], edges)[0].tolist(),
        "failures": np.histogram(values.round(6)[~succeeded], edges)[0].tolist(),
        "median": float(np.median(values)),
        "p95": float(np.percentile(values, 95)),
        "highest": float(values.max()),
        "highest_seed": trials[values.argmax()]["seed"],
    }
