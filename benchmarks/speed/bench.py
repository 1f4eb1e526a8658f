"""How a call and a process are timed."""

import gc
import json
import os
import shlex
import subprocess
import sys
import time
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import median
from tempfile import TemporaryFile
from timeit import Timer

import tactree

PACKAGE = Path(tactree.__file__).parent
ROUND = 0.1
"""s that a round of calls lasts at least."""
_CACHE_SETTINGS = ("PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "NUMBA_CACHE_DIR")
"""A user has none of these set."""


def cpu_seconds(work: Callable[[], object], rounds: int = 5) -> float:
    """For one call in the median round, after a warm-up, with the garbage collector on."""
    timer = Timer(work, setup=gc.enable, timer=time.process_time)
    work()
    calls = 1
    while (first := timer.timeit(calls)) < ROUND:
        calls *= 4
    return median([first, *timer.repeat(rounds - 1, calls)]) / calls


def cpu_seconds_once(work: Callable[[], object]) -> float:
    """For work that is slow, or that cannot be done twice."""
    return Timer(work, setup=gc.enable, timer=time.process_time).timeit(1)


@dataclass(frozen=True)
class Process:
    """One that has ended. Its times are in seconds."""

    wall: float
    first_line: float
    """Until it had printed a line."""
    cpu: float
    """With the children that it waited for."""
    output: str

    @property
    def json(self) -> dict:
        return json.loads(self.output)


@dataclass(frozen=True)
class Bench:
    seed: int
    folder: Path
    """Empty at first. Every process starts in it."""
    robosuite: Path | None
    """Its virtual environment."""

    def tactree(
        self, line: str, *, exits: Collection[int] = (0,), typed: str = "", **environment: object
    ) -> Process:
        """The command with these arguments."""
        command = [sys.executable, "-m", "tactree", *shlex.split(line)]
        return self.process(command, exits=exits, typed=typed, **environment)

    def process(
        self,
        command: Sequence[object],
        *,
        exits: Collection[int] = (0,),
        typed: str = "",
        **environment: object,
    ) -> Process:
        """Raises `RuntimeError` if it crashes, or if its exit status is not among `exits`."""
        words = list(map(str, command))
        variables = {name: it for name, it in os.environ.items() if name not in _CACHE_SETTINGS}
        variables |= {"PYTHONUNBUFFERED": "1", "PYTHONPATH": str(PACKAGE.parent)}
        variables |= {name: str(value) for name, value in environment.items()}
        with TemporaryFile("w+") as keys, TemporaryFile("w+") as errors:
            keys.write(typed)
            keys.seek(0)
            streams = {"stdin": keys, "stdout": subprocess.PIPE, "stderr": errors}
            began, spent = time.perf_counter(), _spent_by_children()
            with subprocess.Popen(
                words, cwd=self.folder, env=variables, text=True, **streams
            ) as it:
                output, first_line = it.stdout.readline(), time.perf_counter() - began
                output += it.stdout.read()
            wall = time.perf_counter() - began
            errors.seek(0)
            complaints = errors.read()
        if it.returncode not in exits or (it.returncode and "Traceback" in complaints):
            said = output[-1000:] + complaints[-2000:]
            raise RuntimeError(f"{shlex.join(words)} exited with {it.returncode}:\n{said}")
        return Process(wall, first_line, _spent_by_children() - spent, output)


def warm(run: Callable[[], Process]) -> Process:
    """Runs it a second time if the first time had to compile something."""

    def caches() -> dict[Path, int]:
        return {path: path.stat().st_mtime_ns for path in PACKAGE.rglob("__pycache__")}

    before, process = caches(), run()
    return process if caches() == before else run()


def _spent_by_children() -> float:
    times = os.times()
    return times.children_user + times.children_system
