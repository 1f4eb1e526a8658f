"""How well a playback presses as demonstrated, and how well `locate` sees.

python benchmarks/playback.py [TRIALS]

The demonstrations are synthetic: the scripted operator presses on the slab of `two_arms`.
"""

import math
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from assembly import FIRST_SEED

from tactree import Failure, Pose, load_cell
from tactree.learning.motion.demonstrations import read_demonstrations
from tactree.learning.motion.training import Recipe, learn
from tactree.runs.evaluation import wilson_interval
from tactree.runs.teaching.scripted import demonstrate
from tactree.skills.contact import tare
from tactree.skills.locating import locate
from tactree.skills.motion import move_to
from tactree.skills.playback import play_trajectory
from tactree.testing import SimBench

TOUCH = Pose((0.45, 0, 0.2085), rpy=(math.pi, 0, 0))
"""The fingertips on the slab."""


def hardest(forces, window: int = 30) -> float:
    """The greatest mean over 0.3 s, of a force read in every tick."""
    return float(np.convolve(forces, np.ones(window) / window).max())


def teach(folder: Path, count: int = 3) -> tuple[Path, float]:
    """The model, and the force with which its demonstrations pressed."""
    pushes = []

    async def press(operator) -> None:
        with operator.phase("press"):
            await operator.reach(TOUCH.shifted((0, 0, 0.005)))
            await operator.reach(TOUCH.shifted((0, 0, -0.008)), speed=0.01)
            felt = []
            for _ in range(250):
                await operator.pause(0.01)
                felt.append(operator.arm.state.wrench.force[2])
            pushes.append(hardest(felt))
            await operator.reach(TOUCH.shifted((0, 0, 0.05)))

    for seed in range(count):
        demonstrate(load_cell("two_arms"), press, seed=seed).save(folder)
    learn(read_demonstrations([folder]), Recipe()).save(model := folder / "press.npz")
    return model, float(np.mean(pushes))


def pressing(model: Path, seed: int) -> float:
    with SimBench("two_arms", seed) as robot:
        robot.run(tare)
        felt = []
        started = robot.start(play_trajectory, model=model)
        while started.running:
            felt.append(robot.arm.state.wrench.force[2])
            started.step()
        started.finish()
    return hardest(felt)


def locating(trials: int) -> None:
    cell, errors, failures = load_cell("box_in_box"), [], Counter()
    for seed in range(FIRST_SEED, FIRST_SEED + trials):
        with SimBench(cell, seed) as robot:
            robot.run(move_to, pose=cell.frames["lookout"])
            try:
                found = robot.run(locate, size=cell.objects["box"].size, near=cell.frames["box"])
            except Failure as failure:
                failures[failure.reason] += 1
                continue
            x, y, z = (found.position - robot.true_pose("box").position) * 1e3
            turn = math.degrees(found.angle_to(robot.true_pose("box")))
            errors.append((math.hypot(x, y), abs(z), turn))
    low, high = wilson_interval(len(errors), trials)
    print(f"located {len(errors)} of {trials} ({low:.1%} to {high:.1%}) {dict(failures)}")
    for name, each in zip(("mm sideways", "mm in height", "°"), np.transpose(errors), strict=True):
        print(f"  median {np.median(each):.2f}, worst {each.max():.2f} {name}")


def main(trials: int) -> None:
    with TemporaryDirectory() as folder:
        model, shown = teach(Path(folder))
        played = [pressing(model, FIRST_SEED + trial) for trial in range(10)]
        print(f"demonstrated {shown:.1f} N; played {min(played):.1f} to {max(played):.1f} N")
    locating(trials)


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 100)
