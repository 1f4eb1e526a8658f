"""Recordings from a simulated cell, labelled by the simulator. Each trial draws a new object."""

from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.typing import NDArray

from tactree.cells.cell import Cell
from tactree.core.chance import Dice
from tactree.core.errors import Failure, InputError
from tactree.core.problems import mistake
from tactree.hal.arm import Arm
from tactree.hal.touch import Fingertips, PadLayout
from tactree.hal.touch_spec import FingertipsSpec
from tactree.learning.classifiers import Forest
from tactree.learning.slip.examples import Recording
from tactree.learning.slip.experiment import SLIPPING, Experiment
from tactree.learning.slip.training import Recipe
from tactree.runs.backends import open_robot, simulator
from tactree.runs.workers.pool import Pool

HORIZON = 0.05
"""s. About as long as a grip takes to rise."""
RECIPE = Recipe(HORIZON, classifier=Forest(trees=50, leaves=512), threshold=0.75)
"""The shipped model's."""
_LATE_WATCHES, _LATE_WATCH = 4, 1.0
"""So many stretches of each trial, of so many s, are also recordings of their own."""
_SECURE = 0.85
"""The most of its friction that a pad uses when one of those begins."""


class _Hand(NamedTuple):
    arm: str
    fingertips: str


def layout_of(cell: Cell) -> PadLayout:
    """Raises `InputError` if nothing can be collected in this cell."""
    return cast(FingertipsSpec, cell.rig.peripherals[_hand_of(cell).fingertips]).layout


def collect(
    cell: Cell, trials: int, first_seed: int, jobs: int | None, cluster: str | None = None
) -> list[Recording]:
    """Recordings of each finger, grouped by trial. The cell's faults and goal play no part."""
    hand, seeds = _hand_of(cell), range(first_seed, first_seed + trials)
    with Pool(jobs, cluster) as pool:
        return [each for trial in pool.map(partial(_trial, cell, hand), seeds) for each in trial]


def _hand_of(cell: Cell) -> _Hand:
    if cell.backend != "sim":
        raise _refusal(cell, "labels come from the simulator, and this cell is not simulated")
    for name, spec in cell.rig.peripherals.items():
        if isinstance(spec, FingertipsSpec) and name not in cell.absent:
            for limb in cell.rig.limbs:
                if limb.name == cell.rig.carrier(name) and limb.gripper_model.continuous_force:
                    return _Hand(limb.name, name)
    raise _refusal(cell, "collecting slips needs fingertips on a force_gripper")


def _trial(cell: Cell, hand: _Hand, seed: int) -> list[Recording]:
    dice = Dice(seed)
    with simulator(open_robot(cell, dice)) as robot:
        if not (parts := robot.world.parts):
            raise _refusal(cell, "there is no loose part to pick up")
        arm = cast(Arm, robot.devices[hand.arm])
        fingertips = cast(Fingertips, robot.devices[hand.fingertips])
        part = parts[seed % len(parts)]
        experiment = Experiment(robot, arm, fingertips, part, dice)
        try:
            experiment.run()
        except Failure as failure:
            raise _refusal(cell, f"{part} cannot be picked up: {failure.message}") from None
    if not experiment.samples:
        return []
    samples: NDArray[Any] = np.concatenate(experiment.samples).astype(np.float32)
    used = np.concatenate(experiment.friction_used)
    slipping, stretches = used > SLIPPING, [slice(None)]
    # A watch may also begin on a part that is in the hand already, and so has no past to recall.
    if len(secure := np.flatnonzero(used.max(axis=1) < _SECURE)):
        length = round(_LATE_WATCH * fingertips.layout.rate)
        starts = dice.stream("late watches").choice(secure, _LATE_WATCHES)
        stretches += [slice(start, start + length) for start in starts]
    return [
        Recording(samples[stretch, finger], slipping[stretch, finger], f"seed {seed}")
        for stretch in stretches
        for finger in range(fingertips.fingers)
    ]


def _refusal(cell: Cell, cause: str) -> InputError:
    cure = 'start from the shipped cell "slippery_object"'
    return mistake(cell.place, f"{cause}; {cure}")
