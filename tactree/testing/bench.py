"""What a test does with a robot, on any back end."""

import math
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Generic, Self, TypeVar

from tactree.cells.cell import Cell
from tactree.core.errors import Abort
from tactree.hal.arm import Arm
from tactree.hal.device import Device, Robot
from tactree.hal.gripper import Gripper
from tactree.hal.touch import Fingertips
from tactree.runs.mocks import Script
from tactree.runs.result import Result
from tactree.runs.run import Run
from tactree.runs.scripted_operator import ScriptedAnswers
from tactree.runs.task import load
from tactree.skills.execution import Execution, holds
from tactree.skills.model import Skill
from tactree.skills.registry import Source
from tactree.testing.commands import Command, CommandLog
from tactree.testing.ports import read_call
from tactree.testing.started import Started

_Backend = TypeVar("_Backend", bound=Robot)
_Device = TypeVar("_Device", bound=Device)


class Bench(Generic[_Backend]):
    """A robot that stays open from one skill or tree to the next, and notes what it is told."""

    time_limit = 60.0
    """s on the robot's clock, after which a skill, or a tree with no limit, is aborted."""

    def __init__(self, cell: Cell, backend: _Backend, seed: int = 0) -> None:
        self.cell, self.backend, self.seed = cell, backend, seed
        self.devices, self.frames = backend.devices, cell.frames
        self.log = CommandLog(backend)
        self._started: list[Started] = []

    @property
    def arm(self) -> Arm:
        """The first arm."""
        return self._first(Arm)

    @property
    def gripper(self) -> Gripper:
        """The first gripper."""
        return self._first(Gripper)

    @property
    def fingertips(self) -> Fingertips:
        """The first fingertips."""
        return self._first(Fingertips)

    @property
    def time(self) -> float:
        return self.backend.time

    @property
    def peak_force(self) -> float:
        return float(self.backend.peak_force)

    @property
    def commands(self) -> list[Command]:
        """Every target so far, in order."""
        return self.log.commands

    def answer(self, *answers: str, delay: float = 0.0) -> None:
        """Script the operator: an answer for each question in turn, `delay` seconds after it."""
        self.backend.operator.attendants.append(ScriptedAnswers(self.backend, answers, delay))

    def run(self, skill: Skill[..., Any], /, **ports: Any) -> Any:
        """Run an action to its end and return its result, or ask a condition.

        A port is a Python value in SI units, or what a tree would say: "10 mm", "-z".
        Raises the skill's `Failure`, an `Abort`, or `InputError` for a port that a tree refuses.
        """
        if _as_skill(skill).is_condition:
            return holds(skill, *read_call(skill, ports, self.backend, self.cell))
        return self.start(skill, **ports).finish()

    def start(self, skill: Skill[..., Any], /, **ports: Any) -> Started:
        """Start an action, to step and halt by hand. Several run in the order of their starts."""
        if _as_skill(skill).is_condition:
            raise TypeError(f"{skill.name} is a condition, and answers at once; use run()")
        devices, ports = read_call(skill, ports, self.backend, self.cell)
        self._started = [other for other in self._started if other.running or other.overlooked]
        for need, device in zip(skill.devices, devices, strict=True):
            for other in self._started if need.claims else ():
                if other.running and device in other.claims:
                    cause = f"{skill.name} needs the {need.name} while {other.name} commands it"
                    raise Abort("conflict", f"{cause}; halt or finish that first")
        self._started.append(Started(Execution(skill, devices, ports, self.backend), self))
        return self._started[-1]

    def step(self, ticks: int = 1) -> None:
        """Let time pass. Each skill that is running takes a step a tick."""
        for _ in range(ticks):
            self.advance()

    def advance(self, unless_ended: Started | None = None) -> None:
        """One tick. As in a tree, no time passes between a skill's end and whatever comes next."""
        try:
            for started in self._started:
                if started.running:
                    started.take_turn()
            self.log.note(self.time)
            if unless_ended is None or unless_ended.running:
                self.backend.step()
        except BaseException:
            self.halt()
            raise

    def halt(self) -> None:
        """Halt every skill that is running."""
        with ExitStack() as each_even_if_one_raises:
            for started in self._started:
                each_even_if_one_raises.callback(started.halt)

    def run_tree(
        self,
        tree: str | Path,
        *,
        skills: Source | Iterable[Source] = (),
        settings: Mapping[str, object] | None = None,
        mocks: Mapping[str, Script] | None = None,
        answers: str | Iterable[str] = (),
        stop_after: float | None = None,
    ) -> Result:
        """Run YAML text, a file or a shipped tree on this robot, whatever cell the tree names."""
        script = {"mocks": mocks, "answers": answers, "stop_after": stop_after}
        return self.start_tree(tree, skills=skills, settings=settings, **script).finish()

    def start_tree(self, tree: str | Path, **options: Any) -> Run:
        """Like `run_tree`, but nothing has moved yet. Use it in a `with`, and `step` it."""
        if isinstance(tree, str) and (": " in tree or "\n" in tree):
            with TemporaryDirectory() as folder:
                (file := Path(folder, "tree.yaml")).write_text(tree, encoding="utf-8")
                return self.start_tree(file, **options)
        task = load(tree, self.cell, **options)
        self.halt()
        stated = task.tree.time_limit
        return Run(
            task.tree,
            self.seed,
            time_limit=stated if stated and stated < math.inf else self.time_limit,
            observers=[self.log],
            mocks=task.mocks,
            robot=self.backend,
        )

    def _first(self, kind: type[_Device]) -> _Device:
        for device in self.devices.values():
            if isinstance(device, kind):
                return device
        raise ValueError(f"the cell {self.cell.name} has no {kind.__name__.lower()}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, *error: object) -> None:
        """Raises a started skill's `Failure` that the test has not looked at."""
        with self.backend:
            self.halt()
        for started in self._started if kind is None else ():
            if failure := started.overlooked:
                cure = "if it should fail, assert its .failure or .status"
                failure.add_note(f"{started.name} failed, and the test never looked; {cure}")
                raise failure


def _as_skill(skill: Skill[..., Any]) -> Skill[..., Any]:
    if not isinstance(skill, Skill):
        raise TypeError(f"{skill!r} is not a skill; pass a function that has @skill on it")
    return skill
