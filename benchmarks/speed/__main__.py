"""Times every command and the Python API, beside their peers. Run it on a quiet machine.

The tables go to standard output, and the progress to standard error. The exit status is 1 if a
command has no timing, or if anything that is timed goes wrong. A missed target or a missing peer
only shows in its row.
"""

import argparse
import os
import platform
import sys
import time
import traceback
from importlib import import_module
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed.bench import Bench
from benchmarks.speed.tables import section

SECTIONS = ("starting", "simulation", "commands", "training", "api", "numerics", "devices")
ROBOSUITE = "python -m venv DIR && DIR/bin/pip install robosuite==1.5.2 mujoco==3.3.7"
PRIMITIVES = (
    "pip install cython pytransform3d setuptools, "
    "then pip install --no-build-isolation movement_primitives"
)


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--seed", type=int, default=100_000, help="for the trials and the inputs")
    parser.add_argument("--robosuite", type=Path, metavar="DIR", help=f"made by: {ROBOSUITE}")
    parser.add_argument(
        "--peers", type=Path, metavar="DIR", help=f"more packages to import, as from: {PRIMITIVES}"
    )
    options = parser.parse_args()
    if unknown := set(options.sections) - set(SECTIONS):
        parser.error(f"there is no section {', '.join(unknown)}; there are {', '.join(SECTIONS)}")
    if options.robosuite and not (options.robosuite / "bin" / "python").exists():
        parser.error(f"{options.robosuite} has no bin/python; make it by: {ROBOSUITE}")
    return options


def main() -> int:
    options, began, broken = read_options(), time.perf_counter(), []
    os.environ["OMP_NUM_THREADS"] = "1"  # As `tactree` has it, and before NumPy is imported.
    if options.peers:
        sys.path.append(str(options.peers))

    from benchmarks.speed.cases import untimed
    from benchmarks.speed.commands import CASES as COMMANDS
    from benchmarks.speed.training import CASES as TRAININGS

    if lacking := untimed([*COMMANDS, *TRAININGS]):
        sys.exit(f"These commands have no timing: {', '.join(lacking)}")
    load = os.getloadavg()[0]
    for name in options.sections or SECTIONS:
        module = import_module(f"benchmarks.speed.{name}")
        with TemporaryDirectory() as folder:
            bench, rows = Bench(options.seed, Path(folder), options.robosuite), []
            try:
                for row in module.rows(bench):
                    rows.append(row)
                    print(f"{time.perf_counter() - began:4.0f} s", *row.values(), file=sys.stderr)
            except Exception:
                traceback.print_exc()
                broken.append(name)
        print(section(module.__doc__, rows), flush=True)
    print(
        f"Seed {options.seed:,}, Python {platform.python_version()}, {os.cpu_count()} cores with "
        f"a load of {load:.1f} at the start. Measured in {time.perf_counter() - began:.0f} s."
    )
    if broken:
        print(f"These sections broke off: {', '.join(broken)}", file=sys.stderr)
    return 1 if broken else 0


if __name__ == "__main__":
    sys.exit(main())
