"""How well materials are told apart: simulated ones by the arm, and synthetic slides from files.

python benchmarks/materials.py sort [TRIALS]      the shipped model, in the tree
python benchmarks/materials.py fresh [TOUCHES]    another 49 materials, learned and scored
python benchmarks/materials.py synthetic          stand-ins for a BioTac's logs
"""

import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np
from synthetic_slides import write_slides

import tactree
from tactree.cells.loading import load_cell
from tactree.learning.material.collecting import FIRST_SEED, collect
from tactree.learning.material.testing import score
from tactree.learning.material.training import learn
from tactree.runs.evaluation import wilson_interval

SEED = 100_000
SORTING_SEED = 700_000
TIP = 0.005
"""m. The radii of the probe's tip and a ridge's crest, together."""


def rate(successes: int, trials: int) -> str:
    low, high = wilson_interval(successes, trials)
    return f"{successes} of {trials}, {successes / trials:.1%} ({low:.1%} to {high:.1%})"


def true_roughness(height: float, pitch: float) -> float:
    across = np.linspace(-pitch / 2, pitch / 2, 999)
    return (height - across**2 / (2 * TIP)).clip(0).std()


def sort(trials: int = 490) -> None:
    task, outcomes, errors = tactree.load("sort_by_touch"), Counter(), []
    for seed in range(SORTING_SEED, SORTING_SEED + trials):
        result = task.run(seed)
        felt = result.variables.get("material")
        outcomes["sorted" if result.succeeded else result.reason or "misnamed"] += 1
        outcomes["touched again"] += any(event.node == "log" for event in result.events)
        if felt:
            names = ("stiffness", "friction", "ridge_height", "ridge_pitch")
            stiffness, friction, *ridges = (result.drawn[f"sample.{name}"] for name in names)
            truth = (stiffness, friction, true_roughness(*ridges), ridges[1])
            estimates = [felt[name] for name in ("stiffness", "friction", "roughness", "grain")]
            errors.append(np.abs(np.divide(estimates, truth) - 1))
    print(f"sorted: {rate(outcomes['sorted'], trials)}; {dict(outcomes)}")
    print("errors of stiffness, friction, roughness and grain, at the median and 95th percentile:")
    print(np.quantile(errors, (0.5, 0.95), axis=0).round(3))
    task = tactree.load("sort_by_touch", settings={"cell.stranger": "true"})
    strangers = task.evaluate(trials // 2, seed=SORTING_SEED, jobs=1)
    refused = sum(result.reason == "unknown_material" for result in strangers.results)
    print(f"strangers refused: {rate(refused, strangers.trials)}")


def fresh(touches: int = 5) -> None:
    cell = load_cell("materials", {"catalogue": str(SEED)})
    with tempfile.TemporaryDirectory() as scratch:
        collect(cell, Path(scratch, "train"), 12, FIRST_SEED, jobs=1)
        collect(cell, Path(scratch, "test"), touches, SEED, jobs=1)
        _learn_and_score("another 49", Path(scratch))


def synthetic() -> None:
    cases = {
        "20 classes, 20 slides each": (20, 20, {}),
        "100 classes, 4 slides each": (100, 4, {}),
        "20 classes, 12 slides each, at 3 speeds": (20, 12, {"speeds": (0.6, 1, 1.6)}),
        "the same, with classes that overlap": (20, 12, {"speeds": (0.6, 1, 1.6), "scatter": 0.09}),
    }
    for name, (classes, each, options) in cases.items():
        with tempfile.TemporaryDirectory() as scratch:
            write_slides(Path(scratch, "train"), classes, each, FIRST_SEED, **options)
            write_slides(Path(scratch, "test"), classes, 300 // classes, SEED, **options)
            _learn_and_score(name, Path(scratch))


def _learn_and_score(name: str, folder: Path) -> None:
    began = time.process_time()
    learn([folder / "train"]).save(folder / "model.npz")
    seconds, scores = time.process_time() - began, score(folder / "model.npz", [folder / "test"])
    named = rate(round(scores["accuracy"] * scores["samples"]), scores["samples"])
    print(f"{name}: {named}; {scores['refused']:.1%} refused; learned in {seconds:.1f} s of CPU")


if __name__ == "__main__":
    {"sort": sort, "fresh": fresh, "synthetic": synthetic}[sys.argv[1]](*map(int, sys.argv[2:]))
