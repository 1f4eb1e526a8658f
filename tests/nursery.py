"""Forks workers from a process that has already imported MuJoCo and Numba.

Each test still gets new processes and a new world, without seconds of imports. The tests that run
`tactree` in a process of its own, and one of `tactree rehearse`, start the driver as a user does.
"""

import fcntl
import gc
import os
import select
import signal
import subprocess
import sys
import traceback
from contextlib import suppress
from multiprocessing.reduction import recv_handle, send_handle

from tactree.hal.worker import Worker, work


class Nursery(Worker):
    def __init__(self):
        super().__init__("the nursery", _serve)
        self.wait_until_ready()

    def fork(self, fds):
        """Start a worker that has the descriptors under the same numbers. The first is its line."""
        self.connection.send(fds)
        for fd in fds:
            send_handle(self.connection, fd, self.process.pid)
        return Fork(self._receive())


class Fork:
    """As much of `Popen` as a worker uses, for a process that is another's child."""

    def __init__(self, pid):
        self.pid = pid
        self._fd = os.pidfd_open(pid)

    def __del__(self):
        os.close(self._fd)

    def kill(self):
        with suppress(ProcessLookupError):
            signal.pidfd_send_signal(self._fd, signal.SIGKILL)

    def wait(self, timeout=None):
        if not select.select([self._fd], [], [], timeout)[0]:
            raise subprocess.TimeoutExpired(str(self.pid), timeout)


def _serve(line):
    # Neither libfranka nor franky-sim, since no worker loads both.
    import tactree.hal.rehearsal.physics
    import tactree.hal.rehearsal.simulator

    # Numba does most of its importing when the first kernel is called.
    model = tactree.load_cell("peg_in_hole").rig.limbs[0].model
    model.forward(model.home)
    gc.freeze()
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Linux then reaps the forks.
    line.ready()
    while True:
        numbers = line.connection.recv()
        fds = [recv_handle(line.connection) for _ in numbers]
        if not (pid := os.fork()):
            line.connection.close()
            _live(fds, numbers)
        for fd in fds:
            os.close(fd)
        line.connection.send(pid)


def _live(fds, numbers):
    try:
        os.setsid()
        spares = [fcntl.fcntl(fd, fcntl.F_DUPFD, max(numbers) + 1) for fd in fds]
        for fd in fds:
            os.close(fd)
        for spare, number in zip(spares, numbers, strict=True):
            os.dup2(spare, number)
            os.close(spare)
        work(numbers[0])
    except Exception:
        traceback.print_exc()
    finally:
        sys.stderr.flush()
        os._exit(0)
