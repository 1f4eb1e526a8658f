"""The synthetic demonstration behind `scrape`: a script draws the probe along the level plate.

python -m tactree.learning.tasks.scraping DIR
"""

from math import pi
from pathlib import Path

import numpy as np
import typer

from tactree.cells.cell import Cell
from tactree.cells.files import shipped_cells
from tactree.cells.loading import load_cell
from tactree.controllers.trajectories import Stretch, s_curve
from tactree.core.geometry import Pose
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.runs.procedure import choose_limb, perform
from tactree.runs.teaching.recorder import Phase, Recorder
from tactree.runs.teaching.scripted import Take
from tactree.skills.contact import tare
from tactree.skills.model import tick
from tactree.skills.motion import move_to

SEED = 10**9
STIFFNESS = 2000.0
"""N/m, as in teleoperation."""
_REACH, _HOVER = 0.06, 0.012
"""m: from the plate's middle to each end of the stroke, and over the plate."""
_SPEED, _LANDING, _ACCELERATION = 0.04, 0.012, 0.2
"""m/s along the plate and onto it, and m/s²."""
_SETTLING = 30
"""Ticks between landing and the stroke."""
_TRIM, _SMOOTHING = 4.0, 0.15
"""1/s at which the script makes up for a wrong force, and how quickly it follows, per tick."""


async def scrape(arm: Arm, cell: Cell) -> list[Phase]:
    """Press as the cell's judge asks."""
    assert cell.goal is not None and cell.goal.pressed is not None
    job, recorder = cell.goal.pressed, Recorder(arm, "synthetic")
    places = np.linspace(job.start.y, job.end.y, len(job.forces))
    top = Pose((job.start.position + job.end.position) / 2, rpy=(pi, 0, 0))

    async def aim(y: float, z: float) -> None:
        arm.track(top.shifted((0, y, z)), stiffness=STIFFNESS)
        await tick()
        recorder.sample()

    def ramp(start: float, end: float, speed: float) -> list[float]:
        shares = s_curve([Stretch(abs(end - start), speed, _ACCELERATION)], TICK)
        return [start + share * (end - start) for share in shares]

    await move_to(arm, pose=top.shifted((0, -_REACH, _HOVER)))
    await tare(arm)
    await aim(-_REACH, _HOVER)
    recorder.start("scrape")
    for z in ramp(_HOVER, -job.forces[0] / STIFFNESS, _LANDING):
        await aim(-_REACH, z)
    error = trim = pressing = 0.0
    for y in [-_REACH] * _SETTLING + ramp(-_REACH, _REACH, _SPEED):
        force = float(np.interp(arm.state.pose.y, places, job.forces))
        error += _SMOOTHING * (force - arm.state.wrench.force[2] - error)
        trim += _TRIM * TICK * error
        pressing += _SMOOTHING * (trim - pressing)
        await aim(y, z := -(force + pressing) / STIFFNESS)
    for height in ramp(z, _HOVER, _SPEED):
        await aim(_REACH, height)
    recorder.finish()
    return recorder.phases


def record(folder: Path) -> None:
    """Write one synthetic demonstration of scraping into a folder."""
    cell = load_cell(shipped_cells()["scrape"], settings={"height": "0 mm", "tilt": "0 deg"})
    phases = perform(cell, choose_limb(cell, None), lambda arm: scrape(arm, cell), seed=SEED)
    print(*Take(phases, None).save(folder))


if __name__ == "__main__":
    typer.run(record)
