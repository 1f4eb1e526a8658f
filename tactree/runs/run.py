"""One run of a tree on a cell: the loop, and how it ends."""

from __future__ import annotations

import math
import traceback
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, nullcontext
from types import TracebackType
from typing import Self

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from tactree.core.chance import Dice
from tactree.core.errors import PROTECTIVE_STOP, Abort, Setback
from tactree.core.geometry import norm
from tactree.hal.arm import ArmView, protective_stop
from tactree.hal.device import TICK, Robot
from tactree.hal.operator import Operator
from tactree.runs import backends, interrupts
from tactree.runs.hardware import is_hardware, require_consent, require_taught
from tactree.runs.mocks import Mock, refuse_real_motion
from tactree.runs.preparing import prepare_skills
from tactree.runs.result import Injection, Result, jsonable
from tactree.runs.scripted_operator import ScriptedAnswers, ScriptedStop, refuse_real_answers
from tactree.trees.instance import Instance
from tactree.trees.nodes.base import Node
from tactree.trees.plan import Tree

TIME_LIMIT = 600.0
"""s on the robot's clock after which a run is aborted, if neither caller nor tree gives a limit."""
_STILL, _STILL_TURN = 0.01, 0.1
"""m/s and rad/s, below which a tool that holds has come to rest."""
_BRAKING_TICKS = 100
"""The longest wait for that. From the speed limit an arm needs about a third of it."""
_RUNNING = Status.RUNNING


class Observer:
    """Follows a run: a display, a film, a record. Override what you need."""

    def begin(self, run: Run) -> None:
        """The robot is open and nothing has moved. Raise `InputError` to call the run off."""

    def tick(self, run: Run) -> None:
        """A tick has passed. Raise `Abort` to stop the run."""

    def end(self, run: Run) -> None:
        """The robot holds, and `run.result` is there. Called if and only if `begin` returned."""


class Run:
    """A tree on a freshly opened robot. `step` it a tick at a time, or let it `finish`.

    However it ends, every skill is stopped, the robot comes to rest, and the judge has its say.
    A `robot` that is open already is used in place of the cell's, and stays open. A real robot
    is opened only with `hardware=True`, and raises `Abort` here if it is not ready.
    """

    def __init__(
        self,
        tree: Tree,
        seed: int = 0,
        *,
        time_limit: float | None = None,
        observers: Iterable[Observer] = (),
        mocks: Mapping[str, Mock] | None = None,
        robot: Robot | None = None,
        hardware: bool = False,
    ) -> None:
        if time_limit is None:
            time_limit = _default_time_limit(tree)
        if not time_limit > 0:
            raise ValueError(f"time_limit must be above zero; got {time_limit}")
        require_consent(tree.cell, hardware or robot is not None)
        refuse_real_answers(tree.cell)
        if robot is None:
            require_taught(tree.cell, tree.frames)
        self.tree, self.cell = tree, tree.cell
        self.dice = Dice(seed)
        self.mocks = mocks or {}
        prepare_skills(tree, self.mocks)
        self._time_limit = time_limit
        self._observers = tuple(observers)
        self._injections: list[Injection] = []
        if self.cell.faults and self.cell.simulated:
            from tactree.runs.faults import Saboteur

            saboteur = Saboteur(self.cell.faults)
            self._observers, self._injections = (saboteur, *self._observers), saboteur.injections
        self._stop: Abort | None = None
        self._stop_wanted = False
        self._result: Result | None = None
        with ExitStack() as opened:
            self._own = own = opened.enter_context(ExitStack())
            self.robot = robot or own.enter_context(backends.open_robot(self.cell, self.dice))
            if self.robot.real_time:
                refuse_real_motion(tree, self.mocks)
            scripts = {name: mock.outcomes for name, mock in self.mocks.items()}
            self.operator = self._seat_operator(opened)
            self.instance = Instance(tree, self.robot, scripts=scripts)
            stop = self.cell.operator.stop
            self._scripted_stop = stop and ScriptedStop(stop, self.instance, self.dice)
            self.started = self.robot.time
            # Half a tick short, so that rounding in the clock cannot add a tick.
            self._deadline = self.started + time_limit - TICK / 2
            try:
                for observer in self._observers:
                    observer.begin(self)
                    opened.callback(observer.end, self)
            except BaseException:
                self._result = self._summary(Abort("not_started", "an observer could not begin"), 0)
                raise
            self._opened = opened.pop_all()

    @property
    def root(self) -> Behaviour:
        """The tree's py_trees root."""
        return self.instance.root

    @property
    def activity(self) -> str:
        """The name of the leaf that is running."""
        return (self.root.tip() or self.root).name

    @property
    def done(self) -> bool:
        return self._result is not None

    @property
    def stopping(self) -> Abort | None:
        """What `stop` was given, if it has been called."""
        return self._stop

    @property
    def result(self) -> Result:
        if self._result is None:
            raise RuntimeError("the run has not ended; call finish() first")
        return self._result

    def step(self) -> bool:
        """Tick the tree and let the robot act on it. Returns whether the run goes on."""
        if self._result is not None:
            return False
        try:
            if self._stop_wanted or (self._scripted_stop and self._scripted_stop.due()):
                self.operator.request_stop()
            if self._stop is None and self.instance.tick() is not _RUNNING:
                stopped = (
                    Abort("stopped", "the root was stopped") if self.instance.aborted else None
                )
                setback: Setback | None = stopped or self.instance.failure
            elif self._stop is not None:  # Also one that came during the tick: send no more.
                setback = self._stop
            else:
                robot = self.robot
                robot.step()
                for observer in self._observers:
                    observer.tick(self)
                if robot.time >= self._deadline:
                    self.stop(Abort("time_limit", f"still running after {self._time_limit:g} s"))
                return True
        except Exception as error:
            setback = _as_abort(error)
        except BaseException as interrupt:
            self._end(self._stop or interrupts.abort_for(interrupt))
            raise
        self._end(setback)
        return False

    def finish(self) -> Result:
        """Run to the end.

        Ctrl-C, SIGTERM and SIGHUP abort the run, and take their usual course once the robot holds.
        `result` is there even then. SIGUSR1 calls `request_stop`.
        """
        step = self.step
        with (
            interrupts.deferred(self.stop),
            interrupts.hearing_polite_stop(self.request_stop),
            self,
        ):
            while step():
                pass
        return self.result

    def stop(self, abort: Abort | None = None) -> None:
        """Have the next `step` abort the run. Any thread may call this."""
        self._stop = self._stop or abort or Abort("stopped", "stopped by the caller")

    def request_stop(self) -> None:
        """Make `$stop_requested` true from the next tick on. Any thread may call this."""
        self._stop_wanted = True

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        """Abort the run if it is still going."""
        self.stop(interrupts.abort_for(error) if isinstance(error, KeyboardInterrupt) else None)
        self.step()

    def _seat_operator(self, opened: ExitStack) -> Operator:
        """One for this run alone. A robot that stays open lends its attendants, and keeps them."""
        robot, script = self.robot, self.cell.operator
        usual, robot.operator = robot.operator, Operator(lambda: robot.time)
        opened.callback(setattr, robot, "operator", usual)
        delay = self.dice.draw("operator.delay", script.delay)
        scripted = ScriptedAnswers(robot, script.answers, delay)
        robot.operator.attendants += [*usual.attendants, scripted]
        return robot.operator

    def _end(self, setback: Setback | None) -> None:
        seconds = self.robot.time - self.started
        with self._opened:
            try:
                if isinstance(setback, Abort):
                    if isinstance(leaf := self.root.tip(), Node) and leaf.status is _RUNNING:
                        leaf.blame(setback)
                    self.instance.abort()
            finally:
                self.robot.hold()
                try:
                    # A real robot is handed back first: what follows may take its time.
                    with (
                        self._own if self.robot.real_time else nullcontext(),
                        self.robot.concluding(well=self._or_still_stopped(setback) is None),
                    ):
                        self._brake()
                except Exception as error:
                    setback = setback or _as_abort(error)
                finally:
                    self._result = self._summary(self._or_still_stopped(setback), seconds)

    @property
    def _arms(self) -> list[ArmView]:
        return [device for device in self.robot.devices.values() if isinstance(device, ArmView)]

    @property
    def _met_reflex(self) -> bool:
        reasons = self.instance.root.run.reasons
        return any(arm.stopped for arm in self._arms) or PROTECTIVE_STOP in reasons

    def _or_still_stopped(self, setback: Setback | None) -> Setback | None:
        """Nothing hides a protective stop, not even one that no skill has run into."""
        if isinstance(setback, Abort) or (setback and setback.reason == PROTECTIVE_STOP):
            return setback
        return next((protective_stop(arm) for arm in self._arms if arm.stopped), setback)

    def _brake(self) -> None:
        """Send the hold, and wait for rest: an arm that is still moving may yet hit something."""
        arms = self._arms
        for _ in range(_BRAKING_TICKS):
            # Twice running, since an arm that overshoots is also still as it turns back.
            was_still = all(map(_is_still, arms))
            self.robot.step()
            if was_still and all(map(_is_still, arms)):
                return

    def _summary(self, setback: Setback | None, seconds: float) -> Result:
        kept = *self.instance.variables.values(), self.instance.result
        verdict = backends.verdict(self.cell, self.robot, kept, self.instance.variables)
        aborted = isinstance(setback, Abort)
        cause = setback.__cause__ if setback and aborted else None
        return Result(
            seed=self.dice.seed,
            status="aborted" if aborted else "failure" if setback else "success",
            reason=setback.reason if setback else None,
            message=setback.message if setback else None,
            node=setback.node if setback else None,
            place=setback.place if setback else None,
            traceback="".join(traceback.format_exception(cause)) if cause else None,
            goal_met=None if verdict is None else verdict.met,
            unmet=() if verdict is None else verdict.unmet,
            metrics={} if verdict is None else dict(verdict.metrics),
            seconds=round(seconds, 6),
            peak_force=float(self.robot.peak_force),
            peak_force_understated=self.cell.backend == "franka" and self._met_reflex,
            drawn=dict(self.dice.drawn),
            variables=jsonable(self.instance.variables),
            returned=jsonable(self.instance.result),
            mocks={name: mock.text for name, mock in self.mocks.items()},
            faults=tuple(self._injections),
            events=tuple(self.instance.events),
            events_dropped=self.instance.events.dropped,
            dialogue=tuple(self.operator.dialogue),
        )


def _default_time_limit(tree: Tree) -> float:
    """A simulation always has one: unwatched, it would fill a disk or hang an evaluation."""
    stated, stop = tree.time_limit, tree.cell.operator.stop
    if stated is not None and (stated < math.inf or is_hardware(tree.cell)):
        return stated
    return TIME_LIMIT + (stop.at.high if stop and tree.heeds_stop else 0.0)


def _as_abort(error: Exception) -> Abort:
    if isinstance(error, Abort):
        return error
    abort = Abort("error", f"{type(error).__name__}: {error}")
    abort.__cause__ = error
    return abort


def _is_still(arm: ArmView) -> bool:
    speed, turn_speed = norm(arm.state.velocity), norm(arm.state.angular_velocity)
    return not arm.available or (speed < _STILL and turn_speed < _STILL_TURN)
