"""Grasps in a simulated cell, each labelled by really lifting. Each trial draws a new object."""

from dataclasses import dataclass
from functools import partial

from tactree.cells.cell import Cell
from tactree.core.chance import Dice
from tactree.core.errors import Failure, InputError
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.hal.device import TICK
from tactree.hal.touch import Fingertips, PadLayout
from tactree.hal.touch_spec import FingertipsSpec
from tactree.perception.grasp.contacts import contacts_of, pinched
from tactree.runs.backends import open_robot, simulator
from tactree.runs.workers.pool import Pool
from tactree.skills.blind_grasping import GRIP, HEIGHT, take_hold
from tactree.skills.execution import perform
from tactree.skills.motion import retract

LIFT, HOLD = 0.1, 0.5
"""m and s. A part that is not over half as high after that has slipped."""
_TRIES = 3
"""For each grasp that is asked for. Fingers that close on nothing need no model."""


@dataclass(frozen=True)
class Trial:
    seed: int
    contacts: Array
    slipped: bool


def collect(
    cell: Cell,
    count: int,
    first_seed: int,
    *,
    grip: float = GRIP,
    height: float = HEIGHT,
    jobs: int | None = 1,
    cluster: str | None = None,
) -> list[Trial]:
    """The first trials in which both pads touch. The cell's faults and goal play no part."""
    layout_of(cell)
    trials, seeds = list[Trial](), range(first_seed, first_seed + _TRIES * count)
    grasp = partial(_trial, cell, grip, height)
    with Pool(jobs, cluster) as pool:
        while missing := count - len(trials):
            if not seeds:
                cause = f"only {len(trials)} of {_TRIES * count} tries got hold of the part"
                raise _refusal(cell, f"{cause} at a height of {height * 1e3:g} mm")
            trials += filter(None, pool.map(grasp, seeds[:missing]))
            seeds = seeds[missing:]
    return trials


def layout_of(cell: Cell) -> PadLayout:
    """Raises `InputError` if nothing can be collected in this cell."""
    if cell.backend != "sim":
        raise _refusal(cell, "labels come from the simulator, and this cell is not simulated")
    present = (spec for name, spec in cell.rig.peripherals.items() if name not in cell.absent)
    pads = [spec for spec in present if isinstance(spec, FingertipsSpec)]
    if len(pads) != 1 or len(cell.rig.limbs) != 1 or not cell.rig.limbs[0].gripper:
        raise _refusal(cell, "collecting grasps needs one arm, with fingertips on a gripper")
    return pads[0].layout


def _trial(cell: Cell, grip: float, height: float, seed: int) -> Trial | None:
    """The hand goes where the cell says that the part is, as a tree's would."""
    with simulator(open_robot(cell, Dice(seed))) as robot:
        if not (parts := [part for part in robot.world.parts if part in cell.objects]):
            raise _refusal(cell, "there is no loose part to pick up")
        pads = next(each for each in robot.devices.values() if isinstance(each, Fingertips))
        part = parts[seed % len(parts)]
        try:
            width = perform(robot, take_hold, at=cell.objects[part].at, force=grip, height=height)
            contacts = contacts_of(pads.state, pads.layout, width)
            stood = robot.world.pose(part).z
            perform(robot, retract, by=LIFT, force=cell.rig.limits.force)
        except Failure as failure:
            if failure.reason in ("missed_grasp", "blocked"):
                return None
            raise _refusal(cell, f"{part} cannot be picked up: {failure.message}") from None
        for _ in range(round(HOLD / TICK)):
            robot.step()
        slipped = robot.world.pose(part).z - stood < LIFT / 2
    return Trial(seed, contacts, bool(slipped)) if pinched(contacts) else None


def _refusal(cell: Cell, cause: str) -> InputError:
    cure = 'start from the shipped cell "unknown_object"'
    return mistake(cell.place, f"{cause}; {cure}")
