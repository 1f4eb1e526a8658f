"""Whether memory stays flat: over many trials, and over a long recorded run. It needs Linux.

python benchmarks/endless.py trials [N] [--cameras]
python benchmarks/endless.py run [MINUTES]

Each command runs as a user's would, and is watched from outside.
"""

import argparse
import os
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import chdir, suppress
from pathlib import Path
from statistics import linear_regression
from tempfile import TemporaryDirectory

LOOP = """
cell: unjudged.yaml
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
BRIEF = "cell: peg_in_hole\ndo: [{}]"
"""Every trial builds its scene, and is a false success, whose seed the summary keeps."""
LOOK = """
from tactree import Camera, skill, tick

@skill
async def look(left: Camera, right: Camera) -> float:
    for _ in range(8):
        await tick()
    return float(left.state.colour.mean() + right.state.depth.mean())
"""
SETTLED = 0.25
"""The share of the work after which the slope is fitted. Caches and bounded lists fill before."""
PERIOD = 0.5


def family(pid: int) -> Iterator[int]:
    yield pid
    for children in Path(f"/proc/{pid}/task").glob("*/children"):
        for child in children.read_text().split():
            yield from family(int(child))


def resident(pid: int) -> float:
    """MB."""
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGESIZE") / 1e6


def watch(line: str, done: Callable[[], float] | None = None, unit: str = "") -> None:
    """Print a command's peak, and each process's memory against the work `done`, in `unit`."""
    process = subprocess.Popen(
        [sys.executable, "-m", "tactree", *line.split()], stdout=subprocess.DEVNULL
    )
    readings, most = defaultdict(list), 0.0
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        with suppress(OSError):  # A process or a file may have gone, or not be there yet.
            most = done() if done else 0.0
            for pid in family(process.pid):
                readings[pid].append((most, resident(pid)))
        time.sleep(PERIOD)
    _, status, usage = ended
    print(
        f"{line}: peak {usage.ru_maxrss * 1024 / 1e6:.0f} MB, {usage.ru_utime:.0f} s of CPU",
        flush=True,
    )
    for pid, series in readings.items():
        if len(steady := [it for it in series if SETTLED * most < it[0] < most]) > 2:
            slope = linear_regression(*zip(*steady, strict=True)).slope
            ends = (f"{memory:.1f} MB at {work:.2f}" for work, memory in (steady[0], steady[-1]))
            who = "parent" if pid == process.pid else "child"
            print(f"  {who}: {', '.join(ends)}; {slope:+.2f} MB per {unit}", flush=True)
    assert status == 0, f"{line} failed"


def trials(count: int, cameras: bool) -> None:
    Path("look.py").write_text(LOOK)
    Path("brief.yaml").write_text(BRIEF.format("look" if cameras else "wait: 20 ms"))
    journal, seen = Path("e/journal.jsonl"), {"bytes": 0, "lines": 0}

    def thousands() -> float:
        with journal.open("rb") as file:
            file.seek(seen["bytes"])
            seen["lines"] += file.read().count(b"\n")
            seen["bytes"] = file.tell()
        return seen["lines"] / 1000

    chosen = "--skills look.py" if cameras else "--set cell.cameras=false"
    watch(f"eval brief.yaml {chosen} -n {count} --jobs 2 --out e", thousands, "1,000 trials")
    watch("report e")


def run(minutes: int) -> None:
    def gigabytes() -> float:
        return sum(part.stat().st_size for part in Path("r").glob("*.mcap")) / 1e9

    Path("unjudged.yaml").write_text("extends: peg_in_hole\ngoal: null")
    Path("loop.yaml").write_text(LOOP)
    watch(f"run loop.yaml --stop-after {minutes}min --out r", gigabytes, "GB of record")
    print(f"  the record has {gigabytes():.2f} GB")
    watch("replay r")
    watch("report r --no-film")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["trials", "run"])
    parser.add_argument("amount", type=int, nargs="?")
    parser.add_argument("--cameras", action="store_true")
    given = parser.parse_args()
    with TemporaryDirectory() as scratch, chdir(scratch):
        if given.what == "run":
            run(given.amount or 60)
        else:
            trials(given.amount or 10_000, given.cameras)
