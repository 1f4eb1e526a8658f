"""A process of its own for a device, so that nothing in the tree's holds it up; or for trials."""

from __future__ import annotations

import ctypes
import os
import select
import signal
import socket
import subprocess
import sys
from collections.abc import Callable, Iterable
from multiprocessing.connection import Connection
from typing import Any

from tactree.core.errors import Abort

_START = 120.0
"""s. A worker's first start ever compiles the servo."""
_GOODBYE = 3.0
"""s that a worker has to end by itself."""
_PR_SET_PDEATHSIG = 1
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class Worker:
    """Runs `serve(line, *arguments)` in a new interpreter, which inherits the descriptors `fds`.

    `serve` calls `line.ready()` once it is serving, and returns when `line.hung_up`. If it raises
    `Abort`, so does `check` here. The worker has a session of its own, so Ctrl-C reaches only the
    tree, which can then still tell it to hold.
    """

    def __init__(
        self, name: str, serve: Callable[..., None], *arguments: Any, fds: Iterable[int] = ()
    ) -> None:
        self.name = name
        ours, theirs = socket.socketpair()
        with theirs:
            self.process = self._launch(theirs.fileno(), fds)
        self.connection = Connection(ours.detach())
        self.connection.send((serve, arguments))
        self._end: Abort | None = None

    def fileno(self) -> int:
        """Turns readable when there is something for `check` to raise."""
        return self.connection.fileno()

    def wait_until_ready(self) -> Any:
        """Returns what the worker gave to `line.ready`."""
        if not self.connection.poll(_START):
            raise Abort("device_lost", f"{self.name} did not start within {_START:.0f} s")
        return self._receive()

    def check(self, within: float = 0.0) -> None:
        """Raise `Abort` if the worker has given up or died, or does so `within` some seconds."""
        if self._end or select.select([self], [], [], within)[0]:
            self._receive()

    def close(self) -> None:
        self.connection.close()
        try:
            self.process.wait(_GOODBYE)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()

    def _launch(self, line: int, fds: Iterable[int]) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [sys.executable, "-P", "-m", __name__, str(line)],
            pass_fds=[line, *fds],
            stdin=subprocess.DEVNULL,
            stdout=2,
            env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(sys.path)},
            start_new_session=True,
        )

    def _receive(self) -> Any:
        if self._end is None:
            try:
                message = self.connection.recv()
            except (EOFError, ConnectionError):
                message = Abort("driver_died", f"the driver process of {self.name} has died")
            if not isinstance(message, Abort):
                return message
            self._end = message
        raise self._end


class Line:
    """A worker's end of its connection to the tree."""

    def __init__(self, fd: int) -> None:
        self.connection = Connection(fd)
        self._parent = os.getppid()

    def ready(self, findings: object = None) -> None:
        self.connection.send(findings)

    @property
    def hung_up(self) -> bool:
        """Whether the tree has closed the device, or died."""
        return os.getppid() != self._parent or bool(select.select([self.connection], [], [], 0)[0])

    @staticmethod
    def die_with_tree(at_once: bool) -> None:
        """Have the kernel kill this process when the tree's dies, even inside a blocking call."""
        if sys.platform == "linux":
            ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL if at_once else 0)


def work(fd: int) -> None:
    """A worker's whole life, given its end of the line."""
    line = Line(fd)
    line.die_with_tree(at_once=True)
    try:
        serve, arguments = line.connection.recv()
        try:
            serve(line, *arguments)
        except Abort as abort:
            line.connection.send(abort)
    except (EOFError, ConnectionError):
        pass  # The tree has gone, and there is nobody left to tell.


if __name__ == "__main__":
    work(int(sys.argv[1]))
