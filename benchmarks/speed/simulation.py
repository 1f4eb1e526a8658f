"""The simulation.

Rates are simulated seconds per CPU second, with resets, as medians of rounds that take turns with
robosuite 1.5.2 (Panda, OSC_POSE, NutAssemblySquare). With cameras, robosuite has shadows,
anti-aliasing and meshes off, but draws every frame; tactree draws only those that the skill reads.
Bare `mj_step` is the same trial again, from its recorded torques. Workers are timed on the wall
clock, as whole commands.
"""

import copy
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import median
from unittest.mock import patch

import mujoco
import numpy as np

import tactree
from benchmarks.assembly import ERRORS
from benchmarks.speed.bench import Bench, cpu_seconds_once, warm
from benchmarks.speed.tables import Row, beside, duration, missing, number, row, timing, verdict
from tactree.hal.sim.world import World

BY_FEEL = " ".join(f"'--set={name}={value}'" for name, value in ERRORS.items())
PEER = Path(__file__).with_name("robosuite_peer.py")
SHARED_TRIALS = 400
"""For the workers. Starting takes as long with two as with one, so fewer would gain less."""


def rows(bench: Bench) -> Iterator[Row]:
    yield rate(bench, "assemble", "by feel", BY_FEEL, 3, least=10)
    yield rate(bench, "insert", "two cameras of 96 px at 30 Hz", "", 1, 96, 30, least=5)
    task = tactree.load("assemble", settings=ERRORS)
    yield against_physics(task, range(bench.seed, bench.seed + 10))
    yield from recording(task, range(bench.seed, bench.seed + 15), bench.folder)
    yield workers(bench)


def rate(
    bench: Bench, tree: str, given: str, options: str, rounds: int, *camera: int, least: float
) -> Row:
    ours, theirs = [], []
    for turn in range(rounds):
        line = f"eval {tree} -n 25 --seed {bench.seed + 25 * turn} --jobs 1 --json {options}"
        figures = warm(partial(bench.tactree, line)).json
        ours.append(figures["sim_seconds"] / figures["cpu_seconds"])
        if bench.robosuite:
            command = [bench.robosuite.absolute() / "bin" / "python", PEER, *camera]
            theirs.append(float(bench.process(command, LP_NUM_THREADS=0).output.split()[-1]))
    figure = f"{number(median(ours))}, in {figures['peak_memory'] / 1e6:.0f} MB"
    if theirs:
        peer = beside("robosuite", number(median(theirs)), median(ours) / median(theirs), least)
    else:
        peer = missing("robosuite", "see `--robosuite` in `--help`")
    return row(f"The rate of `{tree}`", given, figure) | peer


def against_physics(task: tactree.Task, seeds: range) -> Row:
    costs = [(bare_steps(task, seed), cpu_seconds_once(partial(task.run, seed))) for seed in seeds]
    (bare, whole), ratio = np.median(costs, axis=0), median(whole / bare for bare, whole in costs)
    columns = {"Beside": f"bare `mj_step`: {duration(bare)}; ours is {number(ratio)} times that"}
    target = verdict("within 2 times", ratio <= 2)
    return timing("A trial of `assemble`", "by feel", whole) | columns | target


def bare_steps(task: tactree.Task, seed: int) -> float:
    """The CPU time of a trial's steps of physics, with nothing between them."""
    torques, worlds, step = [], [], World.step

    def noting(world: World) -> None:
        if not worlds:
            worlds.extend((world, copy.copy(world.model), copy.copy(world.data)))
        torques.append(world.data.qfrc_applied.copy())
        step(world)

    with patch.object(World, "step", noting):
        task.run(seed)
    world, model, data = worlds

    def again(applied: np.ndarray = data.qfrc_applied) -> None:
        for each in torques:
            applied[:] = each
            mujoco.mj_step(model, data)

    seconds = cpu_seconds_once(again)
    assert np.array_equal(data.qpos, world.data.qpos), "the bare steps took another course"
    return seconds


def recording(task: tactree.Task, seeds: range, folder: Path) -> Iterator[Row]:
    def costs(seed: int, out: Path) -> tuple[float, ...]:
        bare = cpu_seconds_once(partial(task.run, seed))
        recorded = cpu_seconds_once(partial(task.run, seed, out=out))
        size = sum(path.stat().st_size for path in out.glob("*.mcap"))
        record = tactree.read_record(out)
        replayed = cpu_seconds_once(partial(tactree.replay, record))
        return recorded / bare - 1, *(it / record.ticks for it in (recorded, replayed, size))

    costs(0, folder / "first")
    added, recorded, replayed, size = np.median([costs(it, folder / str(it)) for it in seeds], 0)
    figure = f"{added:.0%} more CPU time: {duration(recorded)} and {size / 1e3:.1f} kB a tick"
    yield row("Recording it", "all threads", figure) | verdict("under 25%", added < 0.25)
    yield timing("Replaying it", "a tick", replayed)


def workers(bench: Bench) -> Row:
    line = f"eval assemble -n {SHARED_TRIALS} --seed {bench.seed} --json {BY_FEEL}"
    one, two = (bench.tactree(f"{line} --jobs {jobs}").wall for jobs in (1, 2))
    peer = beside("one", duration(one), one / two, 1.8)
    return timing("Two workers", f"{SHARED_TRIALS} trials by feel", two) | peer
