"""Opening a cell's back end. Each is imported on demand, since physics takes a second to load."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import TYPE_CHECKING

from tactree.cells.cell import Cell
from tactree.core.chance import Dice
from tactree.core.errors import Abort, suggest
from tactree.core.problems import Problems, mistake, quoted
from tactree.hal.device import Robot
from tactree.runs.bindings import require_bindings

if TYPE_CHECKING:
    from tactree.cells.judge import Verdict
    from tactree.hal.sim.simulated import SimulatedRobot


def open_robot(cell: Cell, dice: Dice) -> Robot:
    """The cell's robot, standing still at the start of a trial."""
    where = cell.place
    if cell.backend == "fake":
        from tactree.hal.fake.robot import FakeRobot

        try:
            return FakeRobot(cell.rig)
        except Abort as error:
            raise mistake(where, error.message) from None

    if cell.backend == "franka":
        return _open_hardware(cell)

    from tactree.cells.judge import summon
    from tactree.cells.variation import draw_scene

    try:
        scene = replace(draw_scene(cell.objects, cell.friction, dice), remains=cell.remains)
        robot = _simulated(cell)(cell.rig, scene, dice)
    except (ValueError, Abort) as error:  # MuJoCo's compiler, or the first step of its physics.
        if isinstance(error, Abort) and cell.backend == "rehearsal":
            raise  # As on hardware.
        cause = " ".join(str(error).split())
        if isinstance(error, Abort) and error.reason == "device_lost":
            raise mistake(where, error.message) from None
        raise mistake(
            where, f"MuJoCo cannot start this cell ({cause}); check its objects"
        ) from None
    if cell.mjcf_names:
        with ExitStack() as undo:
            undo.callback(robot.close)
            _look_up_mjcf_names(cell, robot)
            undo.pop_all()
    for part in cell.followed_parts:
        robot.world.grip(part)
    robot.witnesses = summon(cell.goals, robot)
    for joint in cell.followed_joints:
        robot.world.joint_loads(joint)
    return robot


def blindness(cell: Cell) -> str | None:
    """Why this computer cannot simulate the cell's optional cameras, and the cure."""
    if not (cell.simulated and any(spec.optional for spec in cell.cameras.values())):
        return None

    from tactree.hal.sim.darkroom import canvas
    from tactree.hal.sim.rendering import NoOpenGL

    try:
        canvas()
    except NoOpenGL as error:
        return str(error)
    return None


def _simulated(cell: Cell) -> Callable[..., SimulatedRobot]:
    if cell.backend == "rehearsal":
        from tactree.hal.rehearsal.robot import RehearsedRobot

        return RehearsedRobot

    from tactree.hal.sim.robot import SimRobot

    return SimRobot


def _open_hardware(cell: Cell) -> Robot:
    """Raises `Abort` if a device is not there or not ready. Nothing has moved then."""
    require_bindings(cell)
    if not cell.rig.limbs:
        from tactree.hal.paced import PacedRobot

        return PacedRobot(cell.rig)

    from tactree.hal.franka.robot import FrankaRobot

    return FrankaRobot(cell.rig)


def _look_up_mjcf_names(cell: Cell, robot: SimulatedRobot) -> None:
    model, problems = robot.world.model, Problems()
    names = {
        "body": [model.body(i).name for i in range(model.nbody)],
        "joint": [model.joint(i).name for i in range(model.njnt)],
        "slide or hinge": robot.world.slides_and_hinges,
        "loose part": robot.world.parts,
    }
    for kind, name, place in cell.mjcf_names:
        known = [each for each in names[kind] if each.startswith(name.partition("/")[0] + "/")]
        if name not in known:
            problems.add(place, f"there is no {kind} {quoted(name)}; {suggest(name, known)}")
    problems.raise_any()


def simulator(robot: Robot) -> SimulatedRobot:
    """The robot as the simulator that it must be, for those who may see the truth."""
    from tactree.hal.sim.simulated import SimulatedRobot

    if not isinstance(robot, SimulatedRobot):
        raise TypeError(f"this needs a simulated cell; got a {type(robot).__name__}")
    return robot


def verdict(
    cell: Cell,
    robot: Robot,
    kept: Sequence[object] = (),
    variables: Mapping[str, object] | None = None,
) -> Verdict | None:
    """What the judge makes of the scene as it stands. Only a simulated cell has a judge."""
    if cell.goal is None or not cell.simulated:
        return None

    from tactree.cells.judge import judge

    return judge(cell.goal, simulator(robot), kept, variables)
