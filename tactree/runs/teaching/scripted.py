"""Synthetic demonstrations: a script moves the simulated operator, who moves the leader."""

from collections.abc import Awaitable, Callable, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TypeAlias

from numpy.typing import ArrayLike

from tactree.cells.cell import Cell
from tactree.cells.judge import Verdict
from tactree.core.problems import mistake
from tactree.hal.arm import Arm
from tactree.hal.sim.robot import SimRobot
from tactree.runs.backends import verdict
from tactree.runs.procedure import choose_pair, perform
from tactree.runs.run import TIME_LIMIT, Observer
from tactree.runs.teaching.operator import Operator
from tactree.runs.teaching.recorder import Phase, Recorder
from tactree.runs.teaching.session import Session
from tactree.runs.teaching.sheets import Sheets
from tactree.runs.teaching.viscosity import simulated_viscosity
from tactree.skills.teleoperation import check_in_step, couple

Script: TypeAlias = Callable[[Operator], Awaitable[None]]


@dataclass(frozen=True)
class Take:
    """One synthetic demonstration."""

    phases: list[Phase]
    verdict: Verdict | None
    """The judge's, if the cell has a goal."""

    def save(self, folder: Path | str) -> list[Path]:
        """Write a new file for each phase, and return their paths."""
        with closing(Sheets(Path(folder))) as sheets:
            for index, phase in enumerate(self.phases, start=1):
                sheets.start(phase.name, index, phase.header)
                sheets.add(phase.rows)
                sheets.finish()
        return sheets.finished


def demonstrate(
    cell: Cell,
    script: Script,
    *,
    seed: int = 0,
    arm: str | None = None,
    leader: str = "leader",
    stiffness: ArrayLike | None = None,
    joint_stiffness: ArrayLike | None = None,
    viscosity: ArrayLike | None = None,
    observers: Iterable[Observer] = (),
) -> Take:
    """Run `script` in a fresh simulation. Raises the `Failure` or `Abort` that stops it.

    The springs are those of `Arm.follow`. By default the leader's `viscosity` is measured first.
    """
    if cell.backend != "sim":
        cause = "the scripted operator exists only in the simulator"
        raise mistake(cell.place, f"{cause}; use a cell with backend: sim")
    limb, leading = choose_pair(cell, arm, leader)
    known = simulated_viscosity(leading.spec.type) if viscosity is None else viscosity
    session = Session()

    async def show(arm: Arm) -> list[Phase]:
        robot, held, recorder = session.run.robot, session.arm(leader), Recorder(arm, "synthetic")
        assert isinstance(robot, SimRobot)
        await couple(
            arm, held, stiffness=stiffness, joint_stiffness=joint_stiffness, viscosity=known
        )
        operator = Operator(robot, arm, held, recorder, session.run.dice.stream("operator"))
        session.chores += partial(check_in_step, arm, held), recorder.sample, operator.steer
        await script(operator)
        operator.let_go()
        return recorder.phases

    watching = session, *observers
    phases = perform(
        cell, limb, show, partner=leading, observers=watching, seed=seed, time_limit=TIME_LIMIT
    )
    return Take(phases, verdict(cell, session.run.robot))
