"""Memory and files of an endless loop that is recorded for an hour of simulated time.

python benchmarks/endless.py [MINUTES]
"""

import resource
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import tactree
from tactree.runs.record.parts import find_parts

TREE = """
cell: peg_in_hole
time_limit: none
do:
  - repeat:
      while: not $stop_requested
      do:
        - move_to: {pose: {position: [0.4 m, 0 m, 0.31 m], rpy: [180 deg, 0 deg, 0 deg]}}
        - repeat: {times: 10, do: [optional: [ask: {question: Is anybody there}]]}
        - move_to: {pose: {position: [0.4 m, 0 m, 0.30 m], rpy: [180 deg, 0 deg, 0 deg]}}
"""
"""Busy on purpose: each round has some fifty events, ten of them failures, and ten questions."""
READINGS = 6


def peak_memory() -> str:
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3:.0f} MB"


class Gauge(tactree.Observer):
    def __init__(self, period: float) -> None:
        self._period = self._due = period

    def tick(self, run: tactree.Run) -> None:
        if run.robot.time >= self._due:
            self._due += self._period
            events = run.instance.events.total
            print(
                f"{run.robot.time / 60:4.0f} min  {events:9,} events  {peak_memory()}", flush=True
            )


def main(minutes: float = 60) -> None:
    with TemporaryDirectory() as scratch:
        (tree := Path(scratch, "endless.yaml")).write_text(TREE)
        folder, seconds = Path(scratch, "run"), 60 * minutes
        task = tactree.load(tree, stop_after=seconds)
        result = task.run(observers=[Gauge(seconds / READINGS)], out=folder)
        assert result.status == "success", result.message
        sizes = ", ".join(f"{part.stat().st_size / 1e6:.0f}" for part in find_parts(folder))
        print(f"{peak_memory()} once the result is saved; parts of {sizes} MB")
        outcome = tactree.replay(folder)
        print(f"replay: {outcome.ticks:,} ticks, same: {outcome.same}; {peak_memory()}")


if __name__ == "__main__":
    main(*map(float, sys.argv[1:]))
