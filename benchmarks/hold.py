"""How often `hold` succeeds with 2 to 5 fingers, beside a fixed grip and on boxes.

python benchmarks/hold.py [TRIALS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from assembly import FIRST_SEED

import tactree

FIXED_GRIP = """
cell: hand
inputs: {force: 5 N}
do:
  - close_fingers: {force: $force}
  - move_by: {offset: [0 mm, 0 mm, 1.5 mm], speed: 2.5 mm/s}
  - move_by: {offset: [0 mm, 0 mm, 4 mm], speed: 6 mm/s}
  - move_by: {offset: [0 mm, 0 mm, 20 mm], speed: 25 mm/s}
  - wait: {for: 1 s}
"""
FIXED_FORCES = ("2 N", "4 N", "8 N")
HEADER = """\
| Case | Successes | 95% interval | False | Slid or dropped | Crushed | Median grip over the least |
|---|---|---|---|---|---|---|"""


def row(case: str, evaluation) -> str:
    figures = evaluation.to_json()
    low, high = figures["interval"]
    verdicts = [" ".join(result.unmet) for result in evaluation.results]
    slid, crushed = (sum(word in each for each in verdicts) for word in ("slid", "crushed"))
    ratio = figures["metrics"]["part.grip_ratio"]
    return (
        f"| {case} | {figures['successes']} of {figures['trials']} | {low:.1%} to {high:.1%} "
        f"| {figures['false_successes']} | {slid} | {crushed} | {ratio:.2f} |"
    )


def main(trials: int = 200) -> None:
    def report(case: str, tree, count: int, **settings) -> None:
        evaluation = tactree.load(tree, settings=settings).evaluate(count, seed=FIRST_SEED, jobs=1)
        print(row(case, evaluation), flush=True)

    print(HEADER)
    for fingers in "2345":
        report(f"{fingers} fingers", "hold", trials, **{"cell.fingers": fingers})
    for fingers in "2345":
        boxes = {"cell.fingers": fingers, "cell.shape": "box", "cell.layout": "square"}
        report(f"{fingers} fingers, boxes", "hold", trials // 4, **boxes)
    report("3 fingers, 50 g", "hold", trials // 4, **{"cell.mass": "50 g"})
    with TemporaryDirectory() as folder:
        (tree := Path(folder, "fixed.yaml")).write_text(FIXED_GRIP, encoding="utf-8")
        for force in FIXED_FORCES:
            report(f"3 fingers, a fixed {force} each", tree, trials // 4, force=force)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
