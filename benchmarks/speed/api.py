"""The Python API.

CPU time, as medians. In the trees that are ticked one leaf is active. py_trees uses its blackboard
and `BehaviourTree.tick()`, and its leaf reads a variable in every tick, where ours reads it once.
BehaviorTree.CPP has its leaves in Python, and they read nothing.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

import tactree
from benchmarks.speed import inputs, ticking
from benchmarks.speed.bench import Bench, cpu_seconds
from benchmarks.speed.tables import Row, timing
from tactree import Pose
from tactree.cli.new import STARTER
from tactree.hal.envelope import Jaws
from tactree.hal.shapes import KeepOut
from tactree.learning.motion.demonstrations import read_demonstrations
from tactree.learning.motion.training import Recipe, learn
from tactree.perception.motion_model import load_motion
from tactree.skills.motion import SPEED, move_to
from tactree.skills.paths import plan_line, refuse_clash
from tactree.skills.playback_plan import plan
from tactree.skills.player import Bounds, Player
from tactree.skills.programme import compose
from tactree.skills.registry import load_skills
from tactree.testing import FakeBench

ROUTE = [(0.45, -0.3, 0.1), (0.45, -0.3, 0.4), (0.45, 0.3, 0.4), (0.45, 0.3, 0.1)]


def rows(bench: Bench) -> Iterator[Row]:
    yield from tasks(bench)
    yield from ticking.rows(bench.folder)
    yield unit_test(bench)
    for volumes in 0, 50:
        yield from checking(volumes)
    yield from playing(bench)


def tasks(bench: Bench) -> Iterator[Row]:
    inputs.tree(2000)(large := bench.folder / "large.yaml", bench.seed)
    task = tactree.load("assemble")
    task.run(bench.seed, out=bench.folder / "run")
    record = tactree.read_record(bench.folder / "run")

    def start() -> None:
        with task.start(bench.seed) as run:
            run.step()

    for what, given, work in [
        ("load_cell", "`peg_in_hole`", partial(tactree.load_cell, "peg_in_hole")),
        ("load", "`assemble`", partial(tactree.load, "assemble")),
        ("check", "2,000 nodes", partial(tactree.check, large)),
        ("Task.start", "`assemble`, stopped after a tick", start),
        ("Task.run", "`assemble`, with its cameras", partial(task.run, bench.seed)),
        ("Task.evaluate", "4 trials of it", partial(task.evaluate, 4, seed=bench.seed, jobs=1)),
        ("read_record", "one trial", partial(tactree.read_record, bench.folder / "run")),
        ("replay", "one trial", partial(tactree.replay, record)),
    ]:
        yield timing(f"`{what}`", given, cpu_seconds(work, 3))


def unit_test(bench: Bench) -> Row:
    """The starter project's first test, with the making of its fixture."""
    (path := bench.folder / "skills.py").write_text((STARTER / "skills.py.in").read_text())
    touch = load_skills([path])["touch"]

    def test() -> None:
        with FakeBench() as robot:
            table = robot.add_wall(z=robot.arm.state.pose.position[2] - 0.03)
            pose = robot.run(touch, direction=[0, 0, -1], travel=0.05)
            assert abs(pose.position[2] - table.z) < 1e-3

    return timing("A skill's unit test", "30 mm at 20 mm/s", cpu_seconds(test), 0.02)


def checking(count: int) -> Iterator[Row]:
    """Among a table, a wall whose margin the wrist skims by 2 mm, and posts all round."""
    volumes = [((0, 0, -0.1), (2, 2, 0.1)), ((0.508, 0, 0), (0.01, 1, 0.22))]
    volumes += [((0.8 * np.cos(a), 0.8 * np.sin(a), 0), (0.05, 0.05, 1)) for a in range(count)]
    boxes = [KeepOut(at=Pose(at), size=np.array(size)) for at, size in volumes[:count]]
    cell = tactree.load_cell("fake")
    rig = replace(cell.rig, keep_out={f"box{i}": one for i, one in enumerate(boxes)})
    first, *via, last = (Pose(point, rpy=(np.pi, 0, 0)) for point in ROUTE)
    with FakeBench(replace(cell, rig=rig)) as robot:
        robot.run(move_to, pose=first)
        arm, given = robot.arm, f"{count} keep-out volumes"
        planning = cpu_seconds(partial(plan_line, arm, last, SPEED, via=via, blend=0.025), 3)
        yield timing("Blending 1.2 m, with its checks", given, planning, 0.005)
        swing = arm.model.home + np.outer((-1, 1), (2.5, 0, 0.3, 0, 0.5, 0.3, 2))
        seconds = cpu_seconds(partial(refuse_clash, arm, swing), 3)
        yield timing("Checking a swing of joint 1 by 286°", given, seconds, 0.005)


def playing(bench: Bench) -> Iterator[Row]:
    inputs.demonstrations(3, 10, 100)(shown := bench.folder / "shown", bench.seed)
    learn(read_demonstrations([shown]), Recipe(7)).save(model := bench.folder / "motion.npz")
    with FakeBench() as robot:
        robot.run(move_to, pose=Pose((0.45, 0, 0.4), rpy=(np.pi, 0, 0)))
        arm, phases = robot.arm, load_motion(model).phases

        def planned():
            legs = compose(phases, None, (1, 1), arm.state.pose, soften=True)
            return plan(arm, arm.state.joints, Jaws(), legs, 1.0, None)

        yield timing("Planning a playback, off the tick", "10 s of motion", cpu_seconds(planned))
        step = partial(Player(arm, robot.gripper, None, Bounds(20, 1, 1)).step, planned()[0], 0)
        yield timing("One step of it", "its checks and the next target", cpu_seconds(step), 20e-6)
