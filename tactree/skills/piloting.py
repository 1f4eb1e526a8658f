"""The loop of observing, deciding and acting that both runs a policy and trains one."""

import types
from collections.abc import Callable, Coroutine, Generator
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import Failure
from tactree.core.quantities import Array
from tactree.hal.device import TICK
from tactree.perception.policy.body import Body
from tactree.perception.policy.declaration import Declaration
from tactree.perception.policy.observing import Observer
from tactree.skills.acting import Actor
from tactree.skills.finger_grip import TOUCH, press_of
from tactree.skills.model import tick
from tactree.skills.motion import Guard

Decide: TypeAlias = Callable[[NDArray[np.float32]], Coroutine[Any, Any, Array]]
_GONE = 10
"""Ticks for which no pad feels anything, when contact has been lost."""
_LATE = 5
"""Ticks by which an action may miss the end of its period."""
_STALLING = 0.9
"""Of the cell's force limit. The target would run on from there, and a freed arm rush after it."""


@types.coroutine
def _with_each_tick(
    duty: Callable[[], None], work: Coroutine[Any, Any, None]
) -> Generator[Any, Any, None]:
    """Await `work`, and do `duty` first in every tick, also while a slow model is thinking."""
    try:
        awaited = work.send(None)
        while True:
            passed = yield awaited
            duty()
            awaited = work.send(passed)
    except StopIteration:
        return
    finally:
        work.close()


class Pilot:
    """Making one reads no state, and fails with `bad_model` unless the declaration fits."""

    def __init__(self, declaration: Declaration, body: Body) -> None:
        self._body, self._period = body, declaration.period
        self.actor = Actor(declaration, body)
        self.observer = Observer(declaration, body, self.actor)
        self._waited = self._due = self._untouched = 0

    async def fly(
        self, decide: Decide, duration: float, speed: float | None, force: float, may_let_go: bool
    ) -> None:
        """Each period starts with an observation. Its action starts as soon as it is there."""
        arm, _, gripper, _ = self._body
        self._guard = arm and Guard(arm, min(force, _STALLING * arm.limits.force))
        self._must_hold = gripper if gripper and gripper.state.holding and not may_let_go else None
        self._must_touch = not may_let_go and self._touching(2 * TOUCH)
        self.actor.begin(speed)
        self.observer.begin()
        await _with_each_tick(self._tick, self._steer(decide, duration))

    async def _steer(self, decide: Decide, duration: float) -> None:
        for _ in range(max(round(duration / self._period), 1)):
            self._waited, self._due = 0, self.actor.ticks
            self._due = self.actor.act(await decide(self.observer.observe()))
            while self._waited < self._due:
                await tick()

    def _tick(self) -> None:
        self._waited += 1
        if self._waited > self._due + _LATE:
            cause = f"the policy gave no action within {(self._waited - 1) * TICK * 1e3:.0f} ms"
            raise Failure("too_slow", f"{cause}; use a smaller model, or a longer period")
        if self._guard:
            self._guard()
        if self._must_hold and not self._must_hold.state.holding:
            raise Failure("dropped", "the part has left the fingers")
        if self._must_touch:
            self._untouched = 0 if self._touching(TOUCH) else self._untouched + 1
            if self._untouched >= _GONE:
                raise Failure("dropped", "no pad feels anything any more")
        self.observer.tick()
        self.actor.tick()

    def _touching(self, least: float) -> bool:
        if (pads := self._body.any_fingertips) is None:
            return False
        return any(press_of(pads.state.samples[:, pad]) > least for pad in range(pads.fingers))
