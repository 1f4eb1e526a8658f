"""Driving one skill, a step a tick. Trees and tests both run skills through this module."""

import inspect
import reprlib
import traceback
from collections.abc import Awaitable, Container, Coroutine, Mapping, Sequence
from typing import Any

from tactree.core.annotations import kind_of
from tactree.core.errors import Abort, Failure, Setback
from tactree.hal.arm import Arm, protective_stop
from tactree.hal.device import Actuator, Device, Robot
from tactree.hal.gripper import Gripper
from tactree.skills.dropped_calls import dropped_call
from tactree.skills.model import UNAVAILABLE, Skill
from tactree.skills.results import TO_FAIL, describe, fits, is_answer
from tactree.skills.signature import is_shipped
from tactree.skills.waiting import NEXT_TICK, Ledger, forgotten_await, stepping

PATIENCE = 120.0
"""s that `perform` waits for a skill."""


class Execution:
    """One start of an action, from its first step until it ends or is stopped.

    However it ends, the actuators that it claims are told to hold, once.
    """

    __slots__ = (
        "_arms",
        "_borrowed",
        "_carriers",
        "_coroutine",
        "_devices",
        "_grippers",
        "_ledger",
        "_robot",
        "_then",
        "claims",
        "result",
        "skill",
    )

    def __init__(
        self,
        skill: Skill[..., Any],
        devices: Sequence[Device | None],
        ports: Mapping[str, Any],
        robot: Robot,
    ) -> None:
        """`devices` answer `skill.devices`, in order. Nothing runs before the first `step`."""
        if (abort := dropped_call(skill.function)) is not None:
            raise abort()
        devices = _present(skill, devices)
        self.skill = skill
        self.result: Any = None
        self.claims = {
            device: None
            for need, device in zip(skill.devices, devices, strict=True)
            if need.claims and isinstance(device, Actuator)
        }.keys()
        self._devices = [device for device in devices if device is not None]
        self._borrowed = _borrowed(devices, self.claims) if skill.borrows else None
        self._arms = [device for device in self.claims if isinstance(device, Arm)]
        self._grippers = {it: it.target.number for it in self.claims if isinstance(it, Gripper)}
        self._carriers = [
            arm
            for gripper in self._grippers
            for arm in robot.devices.values()
            if isinstance(arm, Arm) and arm.gripper is gripper and arm not in self.claims
        ]
        self._robot = robot
        self._ledger = Ledger(robot)
        self._then: float | None = None
        self._coroutine: Coroutine[object, Any, Any] | None = skill.function(*devices, **ports)

    def step(self) -> bool:
        """Run the skill up to its next `await tick()`, and say whether it is still running.

        Raises the skill's `Failure`, or `Abort` for any other error in it.
        """
        coroutine, ledger, now, then = self._coroutine, self._ledger, self._robot.time, self._then
        if coroutine is None:
            return False
        self._then = now
        targets = self._borrowed and _targets(self._borrowed)
        outer, stepping.ledger = stepping.ledger, ledger
        try:
            for device in self._devices:
                if not device.available:
                    raise _unavailable(device)
            for arm in self._carriers:
                if arm.stopped:
                    raise protective_stop(arm)
            if then is None:  # A first step may ask for a reset; its targets go nowhere yet.
                awaited = coroutine.send(None)
            for arm in self._arms:
                if arm.stopped and not arm.resetting:
                    raise protective_stop(arm)
            if then is not None:
                awaited = coroutine.send(now - then)
            if awaited is not NEXT_TICK:
                raise _foreign_await(self.skill)
            if ledger.tick_due or ledger.calls or ledger.dropped:
                ledger.settle()
            return True
        except StopIteration as end:
            cut_short = [it for it, old in self._grippers.items() if _pending(it, old)]
            self.stop()
            self.result = end.value
        except BaseException as error:
            self.stop()
            ledger.settle()
            if isinstance(error, Setback | KeyboardInterrupt):
                raise
            raise _crash(self.skill, error) from error
        finally:
            stepping.ledger = outer
            if targets and (commanded := _commanded(targets)):
                self.stop()
                raise _trespass(self.skill, commanded)
        ledger.settle()
        _check_result(self.skill, self.result)
        if cut_short and not is_shipped(self.skill.function):  # `run_policy` stops on time.
            raise _unfinished(self.skill, cut_short[0])
        return False

    def stop(self) -> None:
        """Stop the skill where it stands. Its own `finally` clauses run, but cannot await."""
        coroutine, self._coroutine = self._coroutine, None
        if coroutine is None:
            return
        targets = self._borrowed and _targets(self._borrowed)
        outer, stepping.ledger = stepping.ledger, Ledger(self._robot)
        try:
            coroutine.close()
        except Failure:
            pass  # Whatever stopped the skill came first, and the first failure wins.
        except (Exception, SystemExit) as error:
            raise _crash(self.skill, error) from error
        finally:
            stepping.ledger = outer
            for actuator in self.claims:
                actuator.hold()
            if targets and (commanded := _commanded(targets)):
                raise _trespass(self.skill, commanded)


def holds(
    condition: Skill[..., Any], devices: Sequence[Device | None], ports: Mapping[str, Any]
) -> bool:
    """Ask a condition. Raises `Failure` if it cannot tell, and `Abort` for an error in it."""
    for device in devices:
        if device is not None and not device.available:
            devices = _present(condition, devices)
    targets = condition.borrows and _targets(_borrowed(devices))
    try:
        answer = condition.function(*devices, **ports)
    except (Setback, KeyboardInterrupt):
        raise
    except BaseException as error:
        raise _crash(condition, error) from error
    finally:
        if targets and (commanded := _commanded(targets)):
            raise _trespass(condition, commanded)
    if answer is True or answer is False:
        return answer
    _check_result(condition, answer)
    return bool(answer)


def refuted(
    condition: Skill[..., Any], devices: Sequence[Device | None], ports: Mapping[str, Any]
) -> Failure:
    """The failure of a condition that does not hold, with the values that it was asked about."""
    values = [
        f"{name} {kind_of(port.annotation).show(value)}"
        for name, port in condition.ports.items()
        if (value := ports.get(name, port.default)) is not None
        and not (isinstance(value, tuple) and not value)
    ]
    detail = f" ({condition.summary.rstrip('.')})" if condition.summary else ""
    detail = f": {', '.join(values)}" if values else detail
    if condition.reading:
        try:
            detail += f"; measured {condition.reading(*_present(condition, devices), **ports)}"
        except Exception as error:
            raise _crash(condition, error) from error
    return Failure(condition.reason, f"{condition.name} does not hold{detail}")


def perform(robot: Robot, skill: Skill[..., Any], /, **ports: Any) -> Any:
    """Run one skill to its end, with no tree, and return its result. Ports are in SI units.

    Raises the skill's `Failure`, or `Abort`; also after `PATIENCE` seconds on the robot's clock.
    """
    skill.check_choices(ports)
    names = skill.bind({name: type(device) for name, device in robot.devices.items()})
    devices = [None if name is None else robot.devices[name] for name in names]
    if skill.is_condition:
        return holds(skill, devices, ports)
    execution, deadline = Execution(skill, devices, ports, robot), robot.time + PATIENCE
    try:
        while execution.step():
            if robot.time > deadline:
                raise Abort("time_limit", f"{skill.name} was still running after {PATIENCE:g} s")
            robot.step()
    finally:
        execution.stop()
    return execution.result


def _borrowed(devices: Sequence[Device | None], claims: Container[Actuator] = ()) -> list[Actuator]:
    """A view is the actuator itself, so nothing but its type keeps a skill from commanding it."""
    return [device for device in devices if isinstance(device, Actuator) and device not in claims]


def _targets(actuators: list[Actuator]) -> list[tuple[Actuator, object]]:
    return [(actuator, getattr(actuator, "target", None)) for actuator in actuators]


def _commanded(targets: list[tuple[Actuator, object]]) -> list[Actuator]:
    """Those that have another target by now. Each is told to hold."""
    commanded = []
    for actuator, target in targets:
        if getattr(actuator, "target", None) is not target:
            actuator.hold()
            commanded.append(actuator)
    return commanded


def _trespass(skill: Skill[..., Any], commanded: list[Actuator]) -> Abort:
    if skill.is_condition:
        cure = 'a condition may only read; make it an "async def"'
    else:
        cure = 'it has only a view of that; to command it, write "Arm" for "ArmView", and so on'
    return Abort("conflict", f'{skill.name} commanded "{commanded[0].name}", but {cure}')


def _pending(gripper: Gripper, old: int) -> bool:
    """Whether the fingers are carrying out a command that came after the one numbered `old`."""
    return gripper.busy and gripper.target.action != "stop" and gripper.target.number != old


def _unfinished(skill: Skill[..., Any], gripper: Gripper) -> Abort:
    return Abort(
        "unfinished_command",
        f'{skill.name} returned before "{gripper.name}" had finished, which stops the fingers; '
        'wait with "while gripper.busy: await tick()", or call gripper.hold() to stop them there',
    )


def _present(skill: Skill[..., Any], devices: Sequence[Device | None]) -> list[Device | None]:
    """The devices, with None for each lost one that the skill can do without."""
    for need, device in zip(skill.devices, devices, strict=True):
        if device is not None and not device.available and not need.optional:
            raise _unavailable(device)
    return [device if device is not None and device.available else None for device in devices]


def _unavailable(device: Device) -> Failure:
    why = f": {device.absence}" if device.absence else ""
    return Failure(UNAVAILABLE, f'the device "{device.name}" is absent or lost{why}')


def _check_result(skill: Skill[..., Any], result: object) -> None:
    if inspect.iscoroutine(result):
        result.close()
        raise forgotten_await(getattr(result, "__name__", "tick"))
    verdict = not skill.is_condition and (isinstance(result, Failure) or is_answer(type(result)))
    if verdict and not skill.heeded:
        cause = "but an action that returns has succeeded"
    elif not fits(result, skill.result) or isinstance(result, Awaitable):
        cause = f"but its signature says -> {describe(skill.result)}"
    else:
        return
    cure = f"to fail, {TO_FAIL}" if verdict else "return what it declares, or change the annotation"
    raise Abort("wrong_result", f"{skill.name} returned {reprlib.repr(result)}, {cause}; {cure}")


def _foreign_await(skill: Skill[..., Any]) -> Abort:
    return Abort(
        "foreign_await",
        f"{skill.name} awaited asyncio or another event loop, and a tree has none; "
        'wait with "await tick()", and give blocking work to "await background(fn)"',
    )


def _crash(skill: Skill[..., Any], error: BaseException) -> Abort:
    """An error in a skill, named by the last line of the skill's own code that it passed."""
    if isinstance(error, Abort):
        return error
    if isinstance(error, RuntimeError) and "event loop" in str(error):
        return _foreign_await(skill)
    if isinstance(error, RuntimeError) and "ignored GeneratorExit" in str(error):
        return Abort(
            "error",
            f"{skill.name} awaited after it was halted; "
            'put clean-up that takes time under "finally" in the tree',
        )
    frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == skill.place.file] or frames
    where = f"{own[-1].filename}:{own[-1].lineno}"
    return Abort("error", f"{skill.name} raised {type(error).__name__} at {where}: {error}")
