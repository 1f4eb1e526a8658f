"""How often a learned policy levels the platform, through the autoencoder and from raw taxels.

python benchmarks/level_platform.py [TRIALS]

Each model is scored by the shipped tree, on seeds that no training and no other row has met.
"""

import sys
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from assembly import FIRST_SEED
from scipy.stats import binomtest

import tactree
from tactree.core.quantities import Array
from tactree.hal.touch_spec import FingertipsSpec
from tactree.learning.policy.training import Recipe, learn
from tactree.learning.tasks.platform import LevelPlatform

RECIPE = Recipe(discount=0.5, centres=30)
"""Few centres make a wide kernel, which reaches the large tilts that are seldom seen."""
INPUTS = {"Autoencoder": 3, "Raw input": 0}
SEEDS = 0, 1, 2
TAXELS = FingertipsSpec(taxels=19).layout.positions[:, :2]
GAIN = 250.0
"""1/m. A whole step once the centre of pressure is 4 mm from the pad's tip."""


def to_the_centre_of_pressure(observation: Array) -> Array:
    """What an engineer who knows the pad would write."""
    presses = observation.reshape(-1, len(TAXELS))[-3:].mean(axis=0)
    return GAIN * presses @ TAXELS / presses.sum()


def row(name: str, wins: list[int], tilts: list[float], cpu: str = "") -> None:
    low, high = binomtest(sum(wins), len(tilts)).proportion_ci(method="wilson")
    rate = f"{sum(wins) / len(tilts):.1%} ({low:.1%} to {high:.1%})"
    tilt = f"{np.degrees(np.median(tilts)):.2f}°"
    print(f"| {name} | {', '.join(map(str, wins))} | {rate} | {tilt} | {cpu} |", flush=True)


def unlearned(name: str, act: Callable[[Array], Array], first: int, trials: int) -> None:
    wins, tilts = 0, []
    with LevelPlatform() as env:
        for seed in range(first, first + trials):
            observation, info = env.reset(options={"trial": seed})
            while not info:
                observation, *_, info = env.step(act(observation))
            wins += info["is_success"]
            tilts.append(info["metrics"]["platform/top.angle"])
    row(name, [wins], tilts)


def main(trials: int = 100) -> None:
    firsts = count(FIRST_SEED, trials)
    print(f"| Policy | Level, of {trials} | Rate | Median tilt | Training, CPU |\n{'|---' * 5}|")
    for name, latent in INPUTS.items():
        wins, tilts, costs = [], [], []
        for seed in SEEDS:
            with TemporaryDirectory() as folder, LevelPlatform() as env:
                model, began = Path(folder, "policy.onnx"), time.process_time()
                learn(env, model, replace(RECIPE, latent=latent, seed=seed))
                costs.append(time.process_time() - began)
                task = tactree.load("level_platform", settings={"model": model})
                results = task.evaluate(trials, seed=next(firsts), jobs=1).results
            wins.append(sum(result.succeeded for result in results))
            tilts += [result.metrics["platform/top.angle"] for result in results]
        rollouts = RECIPE.rounds * RECIPE.rollouts
        row(f"{name}, {rollouts} roll-outs", wins, tilts, f"{max(costs):.0f} s")
    unlearned("Doing nothing", lambda _: np.zeros(2), next(firsts), trials)
    unlearned("Following the centre of pressure", to_the_centre_of_pressure, next(firsts), trials)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
