"""Feed damaged and invented files to every reader, and run whatever is taken.

python -m benchmarks.fuzz [--cases N] [--seed FIRST] [TARGET ...]

Each fault is printed with its seed, and its files are kept. The exit status is then 1.
"""

import argparse
import faulthandler
import os
import resource
import shutil
import sys
import time
import traceback
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

MEMORY = 4 << 30
"""Bytes. A case that asks for more fails, in place of the machine."""


def campaign(target: str, seeds: range) -> int:
    """Print a row of the table, and give the number of faults."""
    from tests.fuzzing.judging import Hang, is_taken

    taken = faults = 0
    slowest = 0.0
    with TemporaryDirectory() as name, chdir(name):
        for seed in seeds:
            started = time.process_time()
            try:
                taken += is_taken(target, seed, Path(name))
            except (Exception, Hang):
                faults += 1
                kept = shutil.copytree(name, mkdtemp(prefix="fuzz-"), dirs_exist_ok=True)
                print(f"{target} --seed {seed}, kept in {kept}", file=sys.stderr)
                traceback.print_exc(limit=-3)
            slowest = max(slowest, time.process_time() - started)
    counts = len(seeds), len(seeds) - taken - faults, taken, faults
    print(f"| `{target}` | {' | '.join(f'{n:,}' for n in counts)} | {slowest:.1f} s |", flush=True)
    return faults


def main() -> int:
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    import mujoco

    from tests.fuzzing.targets import TARGETS

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help=", ".join(TARGETS))
    parser.add_argument("--cases", type=int, default=1000, help="for each target")
    parser.add_argument("--seed", type=int, default=100_000)
    arguments = parser.parse_args()
    if unknown := set(arguments.targets) - TARGETS.keys():
        parser.error(f"there is no target {min(unknown)}")
    faulthandler.enable()
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    mujoco.set_mju_user_warning(lambda complaint: None)
    seeds = range(arguments.seed, arguments.seed + arguments.cases)
    print("| Target | Cases | Refused | Taken | Faults | Slowest |\n|---|---|---|---|---|---|")
    return int(sum(campaign(target, seeds) for target in arguments.targets or TARGETS) > 0)


if __name__ == "__main__":
    sys.exit(main())
