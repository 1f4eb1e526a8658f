"""How often `carry` delivers, beside simpler ways to grip, and against the model's horizon.

python benchmarks/carry.py [TRIALS] [MODEL ...]

Each MODEL, from `tactree learn slip --cell slippery_object --horizon TIME`, is tried with and
without the feed-forward of the load. A horizon of 0 is detection without prediction.
"""

import sys
from pathlib import Path

import numpy as np
from assembly import FIRST_SEED

import tactree
from tactree.perception.slip import SlipModel

SLIP, CRUSH = 0.002, 2.5
HEADER = """\
| Grip | Delivered | 95% interval | False | Slid 2 mm | Crushed | Median slip | Grip over least |
|---|---|---|---|---|---|---|---|"""


def row(case: str, trials: int, mocks=None, **settings) -> str:
    evaluation = tactree.load("carry", settings=settings, mocks=mocks).evaluate(
        trials, seed=FIRST_SEED
    )
    figures, results = evaluation.to_json(), evaluation.results
    slips, crushes = (
        np.array([result.metrics.get(f"part.{name}", 0.0) for result in results])
        for name in ("slip", "crush_ratio")
    )
    (low, high), ratio = figures["interval"], figures["metrics"].get("part.grip_ratio", np.nan)
    return (
        f"| {case} | {evaluation.successes} of {trials} | {low:.1%} to {high:.1%} "
        f"| {figures['false_successes']} "
        f"| {(slips >= SLIP).sum()} | {(crushes > CRUSH).sum()} | {np.median(slips) * 1e3:.1f} mm "
        f"| {ratio:.2f} |"
    )


def fixed(force: str, trials: int) -> str:
    idle = dict.fromkeys(("stabilize_grip", "detect_crush"), "success@60s")
    return row(f"Fixed, {force}", trials, idle, least=force, limit=force)


def by_horizon(model: Path, trials: int, feed_forward: bool) -> str:
    law = "" if feed_forward else ", alarms alone"
    case = f"Horizon {SlipModel.load(model).horizon * 1e3:.0f} ms{law}"
    return row(case, trials, model=model.resolve(), feed_forward=str(feed_forward).lower())


def main(trials: int, models: list[Path]) -> None:
    print(HEADER)
    print(row("`carry`", trials), flush=True)
    for force in ("3 N", "25 N"):
        print(fixed(force, trials), flush=True)
    for model in models:
        for feed_forward in (True, False):
            print(by_horizon(model, trials, feed_forward), flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200, [Path(name) for name in sys.argv[2:]])
