"""Starting.

From the start of the process until `tactree run assemble` prints its first line, which it does
after the first tick. The first time, nothing is cached: no kernel, no shader, and no bytecode, not
even that of Python's own library. A read-only package keeps its kernels in the user's cache, and
here it has no bytecode of its own.
"""

import shutil
from collections.abc import Iterator
from statistics import median

from benchmarks.speed.bench import PACKAGE, Bench, warm
from benchmarks.speed.tables import Row, timing

WHAT, WARM, FIRST = "To the first tick", 2.0, 15.0


def rows(bench: Bench) -> Iterator[Row]:
    def run(**environment: object):
        return bench.tactree(f"run assemble --seed {bench.seed}", **environment)

    seconds = median(bench.tactree("--help").wall for _ in range(7))
    yield timing("`tactree --help`", "", seconds, 0.3)
    yield timing(WHAT, "warm", median(warm(run).first_line for _ in range(3)), WARM)

    empty = ("PYTHONPYCACHEPREFIX", "NUMBA_CACHE_DIR", "XDG_CACHE_HOME")
    cold = run(**{name: bench.folder / name for name in empty})
    yield timing(WHAT, "the first time", cold.first_line, FIRST)

    # A file in place of each cache's folder stops root too, which permissions would not.
    copy = bench.folder / "site-packages" / "tactree"
    shutil.copytree(PACKAGE, copy, ignore=shutil.ignore_patterns("__pycache__"))
    for module in copy.rglob("__init__.py"):
        (module.parent / "__pycache__").touch()
    for given, limit in ("the first time", FIRST), ("warm", WARM):
        locked = run(PYTHONPATH=copy.parent, XDG_CACHE_HOME=bench.folder / "cache")
        yield timing(WHAT, f"{given}, from a read-only package", locked.first_line, limit)
