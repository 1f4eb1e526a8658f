"""The two things that a skill can await, and the ledger that catches a forgotten `await`."""

import inspect
import threading
import types
import warnings
from collections.abc import Awaitable, Callable, Coroutine, Generator
from typing import Any, ParamSpec, TypeVar

from tactree.core.errors import Abort
from tactree.hal.device import Robot
from tactree.hal.operator import Operator

NEXT_TICK = object()
"""What a skill yields to its driver. Anything else came from another event loop."""
_MOST_CALLS = 64
"""Calls that may await their start at one time. More mean a loop that would never yield."""

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Ledger:
    """What one running skill has asked for and has yet to await."""

    __slots__ = ("calls", "dropped", "robot", "tick_due")

    def __init__(self, robot: Robot) -> None:
        self.robot = robot
        self.tick_due = False
        self.calls: list[Coroutine[Any, Any, Any]] = []
        self.dropped: list[str] = []
        """The names of the coroutines that Python has found abandoned."""

    def settle(self) -> None:
        """Raise `Abort` if anything was called and not awaited."""
        forgotten = _unstarted(self.calls)
        names = [getattr(call, "__name__", "") for call in forgotten] + ["tick"] * self.tick_due
        names += self.dropped
        self.calls, self.dropped, self.tick_due = [], [], False
        for call in forgotten:
            call.close()
        if names:
            raise forgotten_await(names[0])


class _Stepping(threading.local):
    ledger: Ledger | None = None


stepping = _Stepping()
"""Holds the ledger of the skill that this thread is stepping right now."""


def _note_abandoned(call: Coroutine[Any, Any, Any]) -> None:
    if stepping.ledger is None:
        _warn_of_abandoned(call)
    else:
        stepping.ledger.dropped.append(getattr(call, "__name__", ""))


# CPython calls this hook of `warnings` as it discards a coroutine that never started. The warning
# itself would not do: it is shown once a line, and any filter can silence it.
_warn_of_abandoned = vars(warnings)["_warn_unawaited_coroutine"]
vars(warnings)["_warn_unawaited_coroutine"] = _note_abandoned


def forgotten_await(name: str) -> Abort:
    return Abort("missing_await", f'{name}() was called but not awaited; write "await {name}(...)"')


def tick() -> Awaitable[float]:
    """Wait for the next tick, and return the seconds that passed on the robot's clock."""
    ledger = stepping.ledger
    if ledger is None:
        raise RuntimeError("tick() works only inside an action that tactree runs")
    if ledger.tick_due:
        ledger.settle()
    ledger.tick_due = True
    return _next_tick(ledger)


@types.coroutine
def _next_tick(ledger: Ledger) -> Generator[object, float, float]:
    ledger.tick_due = False
    return (yield NEXT_TICK)


def operator() -> Operator:
    """The person at the robot that the running skill is on."""
    if stepping.ledger is None:
        raise RuntimeError("only an action that tactree runs can ask the operator")
    return stepping.ledger.robot.operator


def expect_await(call: Coroutine[Any, Any, Any]) -> None:
    """Note that the running skill must await `call` before it next yields or ends."""
    if (ledger := stepping.ledger) is not None:
        ledger.calls = [*_unstarted(ledger.calls), call]
        if len(ledger.calls) > _MOST_CALLS:
            ledger.settle()


def background(
    work: Callable[_P, _R], /, *args: _P.args, **kwargs: _P.kwargs
) -> Coroutine[Any, Any, _R]:
    """Keep slow or blocking work off the tick, and return its result or raise its error.

    On a real robot it runs in a thread while the tree ticks on; if the skill is halted, the thread
    runs to its end and its result is dropped. So `work` must not command a device. In lock-step it
    takes exactly one tick however slow it is, and a run stays a pure function of its seed.
    """
    call = _in_background(lambda: work(*args, **kwargs))
    call.__name__ = "background"  # type: ignore[attr-defined]
    expect_await(call)
    return call


async def _in_background(work: Callable[[], _R]) -> _R:
    from concurrent.futures import Future

    future: Future[_R] = Future()

    def fulfil() -> None:
        try:
            future.set_result(work())
        except (Exception, SystemExit) as error:
            future.set_exception(error)

    if stepping.ledger is not None and stepping.ledger.robot.real_time:
        # A daemon, so that work which blocks for ever cannot keep an aborted run alive.
        threading.Thread(target=fulfil, name="tactree-background", daemon=True).start()
    else:
        fulfil()
    await tick()
    while not future.done():
        await tick()
    return future.result()


def _unstarted(calls: list[Coroutine[Any, Any, Any]]) -> list[Coroutine[Any, Any, Any]]:
    return [call for call in calls if inspect.getcoroutinestate(call) == inspect.CORO_CREATED]
