"""Ctrl-C, SIGTERM and SIGHUP, put off for the few microseconds that it takes to stop safely."""

import inspect
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import FrameType

from tactree.core.errors import Abort

_ENDINGS = [signal.SIGTERM, signal.SIGHUP]


class Terminated(KeyboardInterrupt):
    """SIGTERM or SIGHUP, for a program that wants to unwind from it as it does from Ctrl-C."""

    def __init__(self, number: int = signal.SIGTERM) -> None:
        super().__init__(number)
        self.signal = signal.Signals(number)


def abort_for(interrupt: BaseException) -> Abort:
    if isinstance(interrupt, Terminated):
        return Abort("terminated", f"stopped by {interrupt.signal.name}")
    return Abort("interrupted", "stopped by Ctrl-C")


@contextmanager
def unwinding_on_sigterm() -> Iterator[None]:
    """Make SIGTERM and SIGHUP raise `Terminated`, where they would end the process on the spot."""

    def terminate(number: int, frame: FrameType | None) -> None:
        raise Terminated(number)

    with _handling(_ENDINGS, terminate):
        yield


@contextmanager
def deferred(stop: Callable[[Abort], None]) -> Iterator[None]:
    """Call `stop` on any of the three, and pass the signal on only once the block has ended.

    An exception at an arbitrary line could leave the tree or the back end half updated. So one is
    raised only inside a skill, which may be blocked or spinning, or for a second signal.
    """
    received: list[int] = []
    outer_skills = _coroutines_under(inspect.currentframe())

    def defer(number: int, frame: FrameType | None) -> None:
        if number == signal.SIGHUP and received:
            return  # A closing terminal may send two, and neither means haste.
        interrupt = Terminated(number) if number in _ENDINGS else KeyboardInterrupt()
        received.append(number)
        stop(abort_for(interrupt))
        if len(received) > 1 or _coroutines_under(frame) > outer_skills:
            raise interrupt

    try:
        with _handling([signal.SIGINT, *_ENDINGS], defer):
            yield
    except KeyboardInterrupt:
        if not received:
            raise
    if received:
        signal.raise_signal(received[0])


class _Kept:
    """A handler that only notes its signal."""

    heard = False

    def __call__(self, number: int, frame: FrameType | None) -> None:
        self.heard = True


def keeping_polite_stop() -> AbstractContextManager[None]:
    """Keep SIGUSR1 for the next run, where between runs it would end the process on the spot."""
    return _handling([signal.SIGUSR1], _Kept())


@contextmanager
def hearing_polite_stop(request: Callable[[], None]) -> Iterator[None]:
    """Call `request` on SIGUSR1, and at once if one has been kept."""
    before = signal.getsignal(signal.SIGUSR1)
    with _handling([signal.SIGUSR1], lambda number, frame: request()):
        if isinstance(before, _Kept) and before.heard:
            before.heard = False
            request()
        yield


@contextmanager
def _handling(
    numbers: list[signal.Signals], handler: Callable[[int, FrameType | None], None]
) -> Iterator[None]:
    """Only the main thread hears signals, and one that is being ignored stays so."""
    heard = numbers if threading.current_thread() is threading.main_thread() else []
    before = {
        number: signal.signal(number, handler)
        for number in heard
        if signal.getsignal(number) not in (signal.SIG_IGN, None)
    }
    try:
        yield
    finally:
        for number, previous in before.items():
            signal.signal(number, previous)


def _coroutines_under(frame: FrameType | None) -> int:
    count = 0
    while frame is not None:
        count += bool(frame.f_code.co_flags & inspect.CO_COROUTINE)
        frame = frame.f_back
    return count
