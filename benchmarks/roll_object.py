"""How often a learned policy rolls the object, beside fixed motions and its own numb self.

python benchmarks/roll_object.py [TRIALS] [FOLDER]

Each row is scored on seeds that no training, no search and no other row has met. The models are
kept in FOLDER, if one is given. Their failures go to the standard error.
"""

import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import count, product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import numpy as np
from scipy.stats import binomtest

import tactree
from tactree.core.quantities import Array
from tactree.learning.policy.improvement import FIRST_SPREAD
from tactree.learning.policy.training import Recipe, learn
from tactree.learning.tasks.rolling import RollObject
from tactree.perception.policy.model import load_policy

FIRST_SEED = 200_000
RECIPE = Recipe(discount=0.2, rounds=36)
"""The manual's. A step earns its own progress, so a longer view only adds the model's errors."""
TRAVELS, SQUEEZES, SEARCH_SEEDS = (0.0125, 0.014, 0.0155), (0.4, 0.7, 1.0), range(10)
"""m, and shares of the first press. The best pair on these seeds is the fixed motion."""
ROLLING, SQUEEZING = 10, 12
"""Steps over which a fixed motion does each."""

Act = Callable[[int, Array], Array]
"""From the number of the step, and the observation."""


class Trial(NamedTuple):
    won: bool
    """Tree and judge agree on a success."""
    claimed: bool
    """The tree says so."""
    metrics: dict[str, Any]


def row(name: str, groups: list[list[Trial]], cpu: str = "") -> None:
    wins = [sum(each.won for each in group) for group in groups]
    metrics = [each.metrics for group in groups for each in group]
    errors = [each["part.roll_error"] for each in metrics if "part.roll_error" in each]
    low, high = binomtest(sum(wins), len(metrics)).proportion_ci(method="wilson")
    cells = (
        name,
        ", ".join(map(str, wins)),
        f"{sum(wins) / len(metrics):.1%} ({low:.1%} to {high:.1%})",
        sum(each.claimed and not each.won for group in groups for each in group),
        len(metrics) - len(errors),
        f"{np.degrees(np.median(errors)):.1f}°",
        cpu,
    )
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def play(act: Act, seeds: Iterable[int]) -> list[Trial]:
    trials = []
    with RollObject() as env:
        for seed in seeds:
            (observation, info), steps = env.reset(options={"trial": seed}), count()
            while not info:
                observation, *_, info = env.step(act(next(steps), observation))
            trials.append(Trial(info["is_success"], not info["reason"], info["metrics"]))
    return trials


def numb(model: Path) -> Act:
    """The pads seem to feel what they did at the start."""
    network, _ = load_policy(model)
    return lambda _, seen: network.act(np.array((*seen[:2], 1, -1), np.float32))


def fixed(travel: float, squeeze: float) -> Act:
    sideways, harder = RollObject().declaration.actions
    rates = np.array((travel / sideways.step / ROLLING, squeeze / harder.step / SQUEEZING))
    return lambda step, _: rates * (step < np.array((ROLLING, SQUEEZING)))


def main(trials: int, folder: Path) -> None:
    firsts = count(FIRST_SEED, trials)

    def fresh() -> range:
        return range(first := next(firsts), first + trials)

    measures = "Rate | False successes | Dropped | Median error | Training, CPU"
    print(f"| Policy | Rolled, of {trials} | {measures} |")
    print(f"{'|---' * 7}|")
    groups, costs, models = [], [], [folder / f"seed{seed}.onnx" for seed in range(3)]
    for seed, model in enumerate(models):
        began = time.process_time()
        with RollObject() as env:
            learn(env, model, replace(RECIPE, seed=seed))
        costs.append(time.process_time() - began)
        task = tactree.load("roll_object", settings={"model": model})
        results = task.evaluate(trials, seed=next(firsts), jobs=1).results
        groups.append([Trial(each.succeeded, not each.reason, each.metrics) for each in results])
        for lost in (each for each in results if not each.succeeded):
            print(model.name, lost.seed, lost.reason, f"goal met: {lost.goal_met}", file=sys.stderr)
    row("Learned", groups, f"{max(costs):.0f} s")

    travel, squeeze = max(
        product(TRAVELS, SQUEEZES),
        key=lambda pair: sum(each.won for each in play(fixed(*pair), SEARCH_SEEDS)),
    )
    best = f"The best fixed motion: {travel * 1e3:g} mm, {squeeze:.0%} more press"
    row(best, [play(fixed(travel, squeeze), fresh())])
    row("The first learned one, with its pads frozen", [play(numb(models[0]), fresh())])
    rng = np.random.default_rng(0)
    row("Untrained", [play(lambda *_: rng.normal(0, FIRST_SPREAD, 2), fresh())])
    row("Doing nothing", [play(lambda *_: np.zeros(2), fresh())])


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        trials = int(sys.argv[1]) if sys.argv[1:] else 100
        main(trials, Path(sys.argv[2] if sys.argv[2:] else scratch))
