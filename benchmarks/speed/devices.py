"""Devices.

On the wall clock, and all on loopback. The real driver's torque loop runs against the simulated
FR3, which runs free at 1 kHz as a robot does, on an ordinary kernel. The Modbus server is
pymodbus's own, with 16 inputs and 16 outputs, and the device has its default `timeout`.
"""

import gc
import time
from collections.abc import Iterator
from contextlib import suppress

import numpy as np

from benchmarks.speed import modbus
from benchmarks.speed.bench import Bench
from benchmarks.speed.tables import Row, row, timing, verdict
from tactree import Abort, load_cell
from tactree.cells.variation import draw_scene
from tactree.core.chance import Dice
from tactree.core.collector import collector_paused
from tactree.hal.franka.robot import FrankaRobot
from tactree.hal.rehearsal.simulator import Simulator

TICKS = 500
COLLECTION = 1.0
"""s that the tree's process spends in one garbage collection."""


def rows(bench: Bench) -> Iterator[Row]:
    yield from modbus.rows()
    yield from torque_loop(Dice(bench.seed))


def collect() -> float:
    began = time.perf_counter()
    gc.collect()
    return time.perf_counter() - began


@collector_paused()
def torque_loop(dice: Dice) -> list[Row]:
    heap = []
    while collect() < COLLECTION:
        heap += ([] for _ in range(len(heap) // 2 + 4_000_000))
    cell = load_cell("peg_in_hole", {"cameras": "false"})
    scene = draw_scene(cell.objects, cell.friction, dice)
    with Simulator(cell.rig, scene, dice, lock_step=False) as sim, FrankaRobot(sim.rig) as robot:
        link = robot.arms["arm"]
        start = link.arm.state.pose
        for tick in range(TICKS):
            link.arm.track(start.shifted((0, 0.1 * np.sin(tick / 100), 0)))
            robot.step()
        usual, slow = np.percentile(np.array(link.timings)[:, 0], (50, 99))
        gc.unfreeze()
        stuck = collect()
        with suppress(Abort):
            robot.step()
        truth = sim.truth()
    what, given = "The torque loop's work in a cycle", f"with the tree stuck for {stuck:.1f} s"
    missed = f"{truth.missed} of {truth.cycles + truth.missed:,}, {truth.longest_miss} in a row"
    return [
        timing(what, "the median", usual, 100e-6),
        timing(what, "the 99th percentile", slow, 250e-6),
        row("Its missed cycles", given, missed)
        | verdict("under 20 in a row", truth.longest_miss < 20),
    ]
