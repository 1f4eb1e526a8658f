"""What watching for slip and regrasping gain, on a long bar and on a peg that is knocked askew.

python benchmarks/regrasp.py [TRIALS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from assembly import FIRST_SEED, HEADER, row

import tactree
from tactree.runs.run import Observer

UNWATCHED = {"detect_slip": "success"}
"""A watcher that has succeeded watches no more, so nothing ever calls for `regrasp`."""
KNOCKED = """
extends: peg_in_hole
faults:
  - shove: peg
    force: {between: [50 N, 62 N]}    # less leaves the peg where it is, and more throws it out
    direction: x
    duration: 10 ms
    when: place
    at: {between: [0.1 s, 0.6 s]}
"""
FALL = 0.02
"""m"""


class Drop(Observer):
    """Whether the bar slid out of the fingers, or they opened with its middle still in the air."""

    happened = False

    def tick(self, run):
        gripper = run.robot.devices["gripper"]
        if not gripper.state.holding:
            self.happened |= gripper.part is not None or run.robot.world.pose("bar").z > FALL


def bar(trials: int) -> None:
    print(row("Bar", tactree.load("carry_bar").evaluate(trials, seed=FIRST_SEED, jobs=1)))


def knocked_peg(trials: int) -> None:
    with TemporaryDirectory() as folder:
        (cell := Path(folder, "knocked.yaml")).write_text(KNOCKED, encoding="utf-8")
        for case, mocks in (("Knocked peg", None), ("Knocked peg, unwatched", UNWATCHED)):
            task = tactree.load("assemble", cell, mocks=mocks)
            print(row(case, task.evaluate(trials, seed=FIRST_SEED, jobs=1)), flush=True)


def unwatched_bar(trials: int) -> None:
    task, delivered, dropped = tactree.load("carry_bar", mocks=UNWATCHED), 0, 0
    for seed in range(FIRST_SEED, FIRST_SEED + trials):
        result = task.run(seed, observers=[drop := Drop()])
        delivered += result.status == "success" and result.goal_met
        dropped += drop.happened
    print(f"\nUnwatched, {delivered} of {trials} bars were delivered, and {dropped} dropped.")


def main(trials: int = 200) -> None:
    print(HEADER)
    bar(trials)
    knocked_peg(trials // 5)
    unwatched_bar(trials)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
