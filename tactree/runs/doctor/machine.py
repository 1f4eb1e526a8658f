"""What this computer must have: libraries, and a kernel that keeps time."""

import os
import platform
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from tactree.cells.cell import Cell
from tactree.core import extras
from tactree.core.chance import Dice
from tactree.core.errors import Abort, InputError
from tactree.hal.rig import Rig
from tactree.runs import backends
from tactree.runs.bindings import users
from tactree.runs.doctor.finding import Finding
from tactree.runs.doctor.probes import ask, imported

REAL_TIME_FLAG = Path("/sys/kernel/realtime")
"""libfranka goes by this file."""
_SYSTEM_CURE = "it is installed but does not load: see the system packages in docs/installing.md"


def bindings(rig: Rig) -> Iterator[Finding]:
    for (name, extra), specs in users(rig).items():
        try:
            ask(name, imported, name)
            yield Finding(name, "ok", metadata.version(name))
        except Abort as abort:
            cure = _SYSTEM_CURE if find_spec(name) else extras.cure(extra)
            needed = not all(spec.optional for spec in specs.values())
            yield Finding.of(name, False, abort.message, cure, fatal=needed)


def real_time(required: bool) -> Iterator[Finding]:
    preempts = REAL_TIME_FLAG.exists() and REAL_TIME_FLAG.read_text().strip() == "1"
    found = f"{platform.release()} is {'a' if preempts else 'not a'} real-time kernel"
    cure = "boot a PREEMPT_RT kernel, such as linux-image-rt-amd64 on Debian"
    yield Finding.of("kernel", preempts, found, cure, fatal=required)

    with ThreadPoolExecutor(1) as scratch:  # A priority belongs to a thread, and ends with it.
        allowed = scratch.submit(_take_priority).result()
    found = f"this user {'may' if allowed else 'may not'} take real-time priority"
    cure = 'add "YOUR_NAME - rtprio 99" to /etc/security/limits.conf, and log in again'
    yield Finding.of("priority", allowed, found, cure, fatal=required)


def simulation(cell: Cell) -> Iterator[Finding]:
    from tactree.hal.sim.rendering import NoOpenGL, Renderer

    try:
        robot = backends.simulator(backends.open_robot(cell, Dice(0)))
    except (InputError, Abort) as error:
        yield Finding("MuJoCo", "failed", str(error), "mend that, and ask again")
        return
    with robot:
        yield Finding("MuJoCo", "ok", f"{metadata.version('mujoco')} has built the cell")
        try:
            Renderer(robot.world.model, 16, 16).close()
            yield Finding("OpenGL", "ok", "draws without a window")
        except NoOpenGL as error:
            found, _, cure = str(error).rpartition("; ")
            found += "; cameras and films need it"
            yield Finding.of("OpenGL", False, found, cure, fatal=bool(cell.cameras))


def _take_priority() -> bool:
    """Ask for what libfranka asks for."""
    top = os.sched_param(os.sched_get_priority_max(os.SCHED_FIFO))
    try:
        os.sched_setscheduler(0, os.SCHED_FIFO, top)
    except OSError:
        return False
    return True
