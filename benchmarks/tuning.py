"""What `tactree tune assemble` gains over the values chosen by hand, beside random search.

python benchmarks/tuning.py FOLDER [SEEDS]

FOLDER keeps every trial, so that an interrupted benchmark goes on where it was.
"""

import sys
import time
from pathlib import Path
from statistics import fmean

import numpy as np

import tactree
from tactree.learning.tuning.tuner import Recipe, Tuner
from tactree.runs.comparison import Summary
from tactree.runs.journal import open_journal
from tactree.runs.runner import Runner
from tactree.runs.trials import Trial

START = Path(__file__).with_name("assemble_by_hand.yaml")
FIRST_SEED = 100_000
FINALISTS = 10
CHECK = 20
"""The least. The winner is scored on far more seeds here anyway."""
RIVAL_SEEDS = 200
"""Enough for a median time."""
HEADER = """\
| Values | Successes | 95% interval | False successes | Median time | Cut | Highest force |
|---|---|---|---|---|---|---|"""


def random_search(tuner: Tuner, journal, trade) -> tuple:
    """As many trials as REPS has: four fifths on uniform draws, the rest on the best of those."""
    recipe, space = tuner.recipe, tuner.space
    rng, first = np.random.default_rng(recipe.seed), 1_000_000 * (recipe.seed + 1)

    def costs(candidates, seeds):
        outcomes = journal.outcomes([Trial(seed, each) for each in candidates for seed in seeds])
        return np.reshape([trade.cost(it) for it in outcomes], (len(candidates), -1)).mean(axis=1)

    drawn = [space.settings(at) for at in rng.random((recipe.trials * 4 // 5, len(space.knobs)))]
    best = [drawn[n] for n in costs(drawn, [first]).argsort()[:FINALISTS]]
    again = range(first + 1, first + 1 + (recipe.trials - len(drawn)) // FINALISTS)
    return best[costs(best, again).argmin()]


def row(name: str, start, outcomes) -> str:
    it = Summary.of(outcomes)
    cut = 1 - it.median_seconds / Summary.of(start[: len(outcomes)]).median_seconds
    return (
        f"| {name} | {it.successes} of {it.trials} | {it.interval[0]:.1%} to {it.interval[1]:.1%} "
        f"| {it.false_successes} | {it.median_seconds:.2f} s | {cut:.1%} | {it.peak_force:.0f} N |"
    )


def main(folder: Path, count: int = 1000) -> None:
    folder.mkdir(exist_ok=True)
    task, spent = tactree.load("assemble", values=START), []
    with open_journal(folder / "trials.jsonl", Runner(task)) as journal:

        def scored(settings=(), count=count):
            return journal.outcomes([Trial(FIRST_SEED + n, settings) for n in range(count)])

        start = scored()
        print(HEADER, row("By hand", start, start), sep="\n", flush=True)
        for seed in range(3):
            tuner, began = Tuner(task, Recipe(seed=seed, check=CHECK)), time.monotonic()
            verdict = tuner.run(journal)
            print(verdict.winner, file=sys.stderr, flush=True)
            spent.append(time.monotonic() - began)
            print(
                row(f"REPS, seed {seed}", start, scored(tuple(verdict.winner.items()))), flush=True
            )
            rival = random_search(tuner, journal, verdict.trade)
            print(
                row(f"Random search, seed {seed}", start, scored(rival, min(count, RIVAL_SEEDS))),
                flush=True,
            )
    if not journal.resumed:
        print(f"\nA search took {fmean(spent):.0f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]), *map(int, sys.argv[2:]))
