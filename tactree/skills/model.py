"""What a skill is: a function whose signature says all that a tree needs to know of it."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, partial, update_wrapper
from typing import Any, Generic, Never, NoReturn, ParamSpec, Protocol, Self, TypeVar, overload

from tactree.core.annotations import kind_of
from tactree.core.errors import InputError, Problem, suggest
from tactree.core.kinds import Either, Kind, ListOf, Number, Row, Text, Vector
from tactree.hal.device import Device
from tactree.skills.signature import Need, Port, is_shipped, place_of, read_signature, refusal
from tactree.skills.waiting import background, expect_await, tick

__all__ = ["UNAVAILABLE", "Need", "Port", "Skill", "background", "skill", "tick"]

UNAVAILABLE = "unavailable"
"""The reason with which any skill fails when an optional device that it needs is gone."""

_P = ParamSpec("_P")
_R = TypeVar("_R")


class Skill(Generic[_P, _R]):
    """An action or a condition. It is called like the function that it wraps."""

    def __init__(
        self,
        function: Callable[_P, _R],
        *,
        fails: Iterable[str] = (),
        reason: str | None = None,
        reading: Callable[..., str] | None = None,
        one_of: Iterable[Iterable[str]] = (),
        checks: Iterable[Callable[..., object]] = (),
        prepares: Iterable[Callable[..., object]] = (),
    ) -> None:
        update_wrapper(self, function)
        signature = read_signature(function)
        self.function: Callable[..., Any] = function
        self.name = function.__name__
        self.place = place_of(function)
        self.doc = inspect.getdoc(function) or ""
        self.devices: tuple[Need, ...] = signature.devices
        self.ports: Mapping[str, Port] = signature.ports
        self.endless = signature.result in (NoReturn, Never)
        """Whether it says that it never succeeds, as a watcher does."""
        self.result: Any = type(None) if self.endless else signature.result
        """The return annotation; `NoneType` for an action that yields nothing."""
        self.is_condition = not inspect.iscoroutinefunction(function) and self.result is bool
        self.heeded = True
        """False where a tree would throw an answer away, so that giving one is a mistake."""
        self.reason = reason or f"not_{self.name}"
        """Why a condition fails when it does not hold."""
        self.reading = reading
        """Called like a condition, it says what that has measured."""
        self.fails = (fails,) if isinstance(fails, str) else tuple(fails)
        """Every reason that the skill declares, a condition's own included."""
        self.one_of = tuple(tuple(group) for group in one_of)
        """Groups of ports, of each of which a caller gives exactly one."""
        self.checks = {check: tuple(inspect.signature(check).parameters) for check in checks}
        """Tests of its ports against its devices' ratings, with the names that each takes."""
        self.prepares = {work: tuple(inspect.signature(work).parameters) for work in prepares}
        """Slow work to do before a run, with the ports that each takes."""

        self.borrows = not (is_shipped(function) or all(need.claims for need in self.devices))
        """Whether each step must be checked for a command to a device that it may only read."""

        if self.is_condition:
            self.fails = (self.reason, *self.fails)
        elif reason is not None:
            raise refusal(function, f'"reason" is for conditions; write fails=["{reason}"]')
        elif reading is not None:
            raise refusal(function, '"reading" is for conditions; say it in the Failure')
        elif not inspect.iscoroutinefunction(function):
            from tactree.skills import behaviours

            self.function = behaviours.as_action(function, self.result)
            self.result, self.fails = type(None), (behaviours.FAILED, *self.fails)
        for name in (name for group in self.one_of for name in group):
            if name not in self.ports:
                raise refusal(function, f'one_of names "{name}"; {suggest(name, self.ports)}')
            if self.ports[name].required or self.ports[name].default is not None:
                raise refusal(function, f'"{name}" is in one_of, so give it the default None')
        valid = [*self.ports, *(need.name for need in self.devices)]
        for name in (name for names in self.checks.values() for name in names):
            if name not in valid:
                raise refusal(function, f'a check takes "{name}"; {suggest(name, valid)}')
        for name in (name for names in self.prepares.values() for name in names):
            if name not in self.ports:
                raise refusal(function, f'prepares takes "{name}"; {suggest(name, self.ports)}')

    @property
    def summary(self) -> str:
        """The docstring's first paragraph, on one line."""
        return " ".join(self.doc.partition("\n\n")[0].split())

    @property
    def details(self) -> str:
        """What it says after that, up to its `Args:`, on one line."""
        return " ".join(self.doc.partition("\nArgs:")[0].partition("\n\n")[2].split())

    def __call__(self, *args: _P.args, **kwargs: _P.kwargs) -> _R:
        self.check_choices(kwargs)
        self._check_bounds(kwargs)
        outcome: _R = self.function(*args, **kwargs)
        if inspect.iscoroutine(outcome):
            expect_await(outcome)
        return outcome

    def unheeded(self) -> Self:
        """This action, for a place in a tree where nothing would notice its True or False."""
        twin = copy.copy(self)
        twin.heeded = False
        return twin

    def check_choices(self, ports: Mapping[str, Any]) -> None:
        """Raise `TypeError` unless exactly one port of each `one_of` group has a value."""
        for group in self.one_of:
            if sum(ports.get(name) is not None for name in group) != 1:
                raise TypeError(f"{self.name} needs exactly one of {' and '.join(group)}")

    @cached_property
    def _bounded(self) -> dict[str, Kind]:
        every = {name: kind_of(port.annotation) for name, port in self.ports.items()}
        return {name: kind for name, kind in every.items() if _has_bounds(kind)}

    def _check_bounds(self, ports: Mapping[str, Any]) -> None:
        """Raise `ValueError` for a value outside its port's range or choices."""
        for name, kind in self._bounded.items():
            if name in ports and ports[name] is not self.ports[name].default:
                try:
                    kind.admit(ports[name])
                except ValueError as error:
                    raise ValueError(f"{self.name}: {name} {error}") from None

    def check(self, known: Mapping[str, Any]) -> None:
        """Run each of `checks` whose devices and ports are all known. They raise `Failure`."""
        for check, names in self.checks.items():
            if not all(name in known for name in names):
                continue
            if (answer := check(**{name: known[name] for name in names})) is not None:
                cause = f"its check {getattr(check, '__name__', check)} returned {answer!r:.40}"
                cure = 'to refuse a value, raise Failure("reason"), and otherwise return nothing'
                raise InputError(Problem(self.place, f"{self.name}: {cause}; {cure}"))

    def prepare(self, known: Mapping[str, Any]) -> None:
        """Run each of `prepares`. A port that is not known yet counts as its default."""
        values = {name: port.default for name, port in self.ports.items() if not port.required}
        values |= known
        for work, names in self.prepares.items():
            if all(name in values for name in names):
                work(**{name: values[name] for name in names})

    def bind(
        self, kinds: Mapping[str, type[Device]], chosen: Mapping[str, str] | None = None
    ) -> tuple[str | None, ...]:
        """The name of the device for each need, given the kind of each device in a cell.

        A need takes the device that `chosen` names for it, or else the one of its own name, or
        else the only one of its kind. Raises `ValueError`, with the cure, if that leaves it open.
        """
        return tuple(
            self._bind(need, kinds, (chosen or {}).get(need.name)) for need in self.devices
        )

    def _bind(
        self, need: Need, kinds: Mapping[str, type[Device]], chosen: str | None
    ) -> str | None:
        fitting = [name for name, kind in kinds.items() if issubclass(kind, need.kind)]
        kind = need.kind.__name__.removesuffix("View")
        if chosen is not None and chosen not in fitting:
            raise ValueError(f'the cell has no {kind} "{chosen}"; {suggest(chosen, fitting)}')
        if chosen is not None or need.name in fitting:
            return chosen or need.name
        if len(fitting) > 1:
            raise ValueError(
                f"{self.name} could use {' or '.join(fitting)}; "
                f'say which, as in "{need.name}: {fitting[0]}"'
            )
        if not fitting and not need.optional:
            raise ValueError(
                f"{self.name} needs a device of the kind {kind}, and the cell has none; "
                'add one under "devices"'
            )
        return fitting[0] if fitting else None

    def __bool__(self) -> NoReturn:
        raise TypeError(f'{self.name} is a skill, not its answer; call it, as "{self.name}(...)"')

    def __repr__(self) -> str:
        return f"<skill {self.name}>"


def _has_bounds(kind: Kind) -> bool:
    match kind:
        case Number():
            return bool(kind.ranges or kind.choices)
        case Text():
            return bool(kind.choices)
        case Vector() | ListOf():
            return _has_bounds(kind.item)
        case Either(parts) | Row(parts):
            return any(map(_has_bounds, parts))
    return False


class _Decorator(Protocol):
    def __call__(self, function: Callable[_P, _R], /) -> Skill[_P, _R]: ...


@overload
def skill(function: Callable[_P, _R], /) -> Skill[_P, _R]: ...
@overload
def skill(
    *,
    fails: Iterable[str] = (),
    reason: str | None = None,
    reading: Callable[..., str] | None = None,
    one_of: Iterable[Iterable[str]] = (),
    checks: Iterable[Callable[..., object]] = (),
    prepares: Iterable[Callable[..., object]] = (),
) -> _Decorator: ...
def skill(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """Make a function a skill: an `async def` is an action, a `def ... -> bool` a condition.

    Positional parameters are its devices, and keyword-only parameters its ports. A subclass of
    py_trees' `Behaviour`, or a `def` that returns one, becomes an action too.

    Args:
        fails: The reasons of the `Failure`s that it raises.
        reason: Why a condition fails when it does not hold. By default, `not_` and its name.
        reading: Takes a condition's devices and ports, and words what it measured, for its failure.
        one_of: Groups of ports, of each of which a caller gives exactly one.
        checks: Functions that take some of its devices and ports, by name, and raise `Failure` if
            a value is beyond a device's ratings. They return nothing. Loading a tree calls them
            where it knows the values. No state can be read then, and the skill itself calls them
            during the run.
        prepares: Functions that take some of its ports, by name, and do what would stall a tick,
            such as loading a model into a cache. Each run calls them before it opens the robot,
            and an `InputError` calls it off.
    """
    if function is None:
        return partial(skill, **options)
    if isinstance(function, type):
        from tactree.skills import behaviours

        function = behaviours.factory_of(function)
    if not inspect.isfunction(function):
        raise TypeError(f"@skill takes a function, and options by name (fails=); got {function!r}")
    return Skill(function, **options)
