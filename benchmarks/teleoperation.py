"""How truly a leader passes on the force of a rigid wall, and how soon a released pair stops.

    python benchmarks/teleoperation.py [-n TRIALS] [--seed FIRST]

In `two_arms` the scripted operator presses the fingertips on the slab's top or one of two sides, at
a random place and yaw, holds for a second, and lets go of the leader. Both forces are the
simulator's truth: the slab's on the follower, and the hand's on the leader. Then the
operator lifts a block off the slab, gripped up to 10 mm off its middle, and lets go in the air.
"""

import argparse
from dataclasses import replace
from functools import partial
from itertools import product
from math import pi
from typing import NamedTuple

import numpy as np

from tactree.cells.cell import Cell
from tactree.cells.loading import load_cell
from tactree.core.chance import Between
from tactree.core.geometry import Pose, norm
from tactree.hal.inertias import VISCOUS_FRICTION
from tactree.hal.sim.objects import Box, Variation
from tactree.runs.teaching.operator import Operator
from tactree.runs.teaching.scripted import demonstrate
from tactree.runs.teaching.session import Session
from tactree.runs.teaching.viscosity import simulated_viscosity
from tactree.skills.waiting import tick

FORCES = (5.0, 10.0, 20.0, 30.0)
MASSES = (0.1, 0.5, 2.0)
FACES = (
    ((0.45, 0, 0.225), (0, 0, -1), (0.06, 0.06, 0)),
    ((0.6, 0, 0.185), (-1, 0, 0), (0, 0.03, 0)),
    ((0.45, 0.17, 0.185), (0, -1, 0), (0.05, 0, 0)),
)
"""Where the tool starts, the way into the slab, and how far the start varies."""
SPRINGS = {
    "at the tool": {},
    "in the joints": {"joint_stiffness": (600, 600, 600, 600, 150, 100, 40)},
}
PATIENCE = 20.0
"""s that a pair has to come to rest in."""
PRESSES = """\
| Spring | Force | Felt within 10% | Error in size | As a vector | Contact unbroken | Coasting |
|---|---|---|---|---|---|---|"""
DROPS = """
| Spring | Part | At rest within 50 mm | Moved | Longest |
|---|---|---|---|---|"""


class Press(NamedTuple):
    force: float
    """N. The wall's, as a mean."""
    size_error: float
    """Of the force that the hand feels, as a share of the wall's."""
    vector_error: float
    unbroken: bool
    """Whether contact lasted through the hold."""
    coasting: float
    """s until the follower was at rest, once let go."""
    coasted: float
    """m"""


def wall_force(session: Session) -> np.ndarray:
    """The truth, over the last 20 ms as the judge takes it."""
    plant = session.run.robot.arms["arm"].plant[0]
    return plant["forces"][: plant["window"]].mean(axis=0)


async def let_go(op: Operator) -> tuple[float, float]:
    """The seconds until the follower is at rest, and the metres that it has moved."""
    op.let_go()
    start, waited, moved = op.pose, 0.0, 0.0
    while waited < min(moved + 1.0, PATIENCE):
        waited += await tick()
        moved = waited if abs(op.arm.state.joint_speeds).max() > 0.01 else moved
    return moved, start.distance_to(op.pose)


async def press(
    op: Operator, face: int, force: float, session: Session, results: list[Press]
) -> None:
    start, inward, spread = map(np.array, FACES[face])
    place = start + op.random.uniform(-1, 1, 3) * spread
    pose = Pose(place, rpy=(pi, 0, op.random.uniform(-0.5, 0.5)))
    await op.reach(pose.shifted((0, 0, 0.06)))
    await op.reach(pose)
    await op.reach(pose.shifted(0.08 * inward), speed=0.02, until=lambda: norm(op.force) > 2)
    for _ in range(4):
        await op.reach(op.aim.shifted((force + op.force @ inward) / 3500 * inward), scatter=0)
        await op.pause(1.0)
    wall, hand = [], []
    for _ in range(100):
        await tick()
        wall.append(wall_force(session))
        hand.append(-op.effort)
    coasting = await let_go(op)
    true, felt = np.mean(wall, axis=0), np.mean(hand, axis=0)
    errors = abs(norm(felt) - norm(true)) / norm(true), norm(felt - true) / norm(true)
    unbroken = np.linalg.norm(wall, axis=1).min() > 0
    results.append(Press(norm(true), *errors, unbroken, *coasting))


async def drop(op: Operator, results: list[tuple[float, float]]) -> None:
    grip = op.world.pose("part") @ Pose((op.random.uniform(-0.01, 0.01), 0, 0.02), rpy=(pi, 0, 0))
    await op.reach(grip.shifted((0, 0, 0.05)), speed=0.3)
    await op.reach(grip)
    await op.close(70)
    await op.reach(grip.shifted((0, 0, 0.15)), speed=0.06)
    await op.pause(1.0)
    assert op.world.pose("part").z > 0.28, "the part was not lifted"
    results.append(await let_go(op))


def presses(cell: Cell, seeds: range) -> None:
    print(PRESSES)
    for (name, spring), force in product(SPRINGS.items(), FORCES):
        results: list[Press] = []
        for seed in seeds:
            face, session = seed % len(FACES), Session()
            script = partial(press, face=face, force=force, session=session, results=results)
            demonstrate(cell, script, seed=seed, observers=[session], **spring)
        true, size, vector, unbroken, coasting, coasted = np.array(results).T
        cells = (
            *(name, f"{np.median(true):.0f} N", f"{(size <= 0.1).sum()} of {len(size)}"),
            *(f"{np.median(error):.1%}, {error.max():.1%}" for error in (size, vector)),
            f"{unbroken.sum():.0f} of {len(size)}",
            f"{coasting.max():.1f} s, {coasted.max() * 1e3:.0f} mm",
        )
        print("|", " | ".join(cells), "|", flush=True)


def drops(cell: Cell, seeds: range) -> None:
    print(DROPS)
    block = Box(at=Pose((0.45, 0, 0.2)), size=np.full(3, 0.04), vary=Variation(0.07, 0.07, yaw=0.5))
    for (name, spring), mass in product(SPRINGS.items(), MASSES):
        objects = {**cell.objects, "part": replace(block, mass=Between(mass, mass))}
        results: list[tuple[float, float]] = []
        for seed in seeds:
            script = partial(drop, results=results)
            demonstrate(replace(cell, objects=objects), script, seed=seed, **spring)
        coasting, coasted = np.array(results).T
        stopped = (coasted <= 0.05) & (coasting < PATIENCE - 1.0)
        cells = (
            *(name, f"{mass} kg", f"{stopped.sum()} of {len(stopped)}"),
            f"{np.median(coasted) * 1e3:.0f} mm, {coasted.max() * 1e3:.0f} mm",
            f"{coasting.max():.1f} s",
        )
        print("|", " | ".join(cells), "|", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-n", type=int, default=30, help="trials for each row")
    parser.add_argument("--seed", type=int, default=100_000)
    arguments = parser.parse_args()
    cell, seeds = load_cell("two_arms"), range(arguments.seed, arguments.seed + arguments.n)
    viscosity = simulated_viscosity("panda").round(3).tolist()
    print(f"Viscosity made up for: {viscosity} N·m·s/rad, of a true {VISCOUS_FRICTION}")
    presses(cell, seeds)
    drops(cell, seeds)


if __name__ == "__main__":
    main()
