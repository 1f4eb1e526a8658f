"""How often `tactree compare` names a better side, on synthetic trials whose truth is known.

python benchmarks/comparing.py [REPEATS]
"""

import sys

import numpy as np

from tactree.runs.comparison import Outcome
from tactree.runs.contrast import Contrast, Side

CASES = [
    # Seeds, the rates of A and B, and B's time as a share of A's.
    (200, 0.7, 0.7, 1.0),
    (200, 0.95, 0.95, 1.0),
    (200, 0.9, 0.95, 0.97),
    (200, 0.9, 0.99, 0.95),
    (1000, 0.98, 0.995, 0.98),
]
SPREAD = 0.2
"""Of the logarithm of a trial's time."""


def side(rng: np.random.Generator, seeds: int, rate: float, time: float) -> Side:
    """Each side has luck of its own, so pairing gains nothing here."""
    wins, times = rng.random(seeds) < rate, time * rng.lognormal(0, SPREAD, seeds)
    rows = enumerate(zip(wins.tolist(), times.tolist(), strict=True))
    return Side({}, [Outcome(seed, won, False, seconds, 0.0) for seed, (won, seconds) in rows])


def main(repeats: int = 1000) -> None:
    rng = np.random.default_rng(100_000)
    print("| Seeds | A | B | Names a side for success | B's time | Names a side for time |")
    for seeds, a, b, time in CASES:
        named = np.zeros(2)
        for _ in range(repeats):
            contrast = Contrast(side(rng, seeds, a, 1.0), side(rng, seeds, b, time))
            named += [bool(contrast.success.better), bool(contrast.seconds.better)]
        success, seconds = named / repeats
        print(
            f"| {seeds:,} | {a:.1%} | {b:.1%} | {success:.1%} | {time - 1:+.0%} | {seconds:.1%} |"
        )


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
