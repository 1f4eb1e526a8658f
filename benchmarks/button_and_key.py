"""The example's success rate, and the true loads on its key beside those of a rigid turn.

python benchmarks/button_and_key.py [TRIALS]
"""

import sys
from pathlib import Path

import numpy as np
from assembly import FIRST_SEED, HEADER, row

import tactree
from tactree import Arm, Pose, skill, tick
from tactree.hal.sim.joint_loads import JointLoads
from tactree.skills.giving_way import grip_in_place
from tactree.skills.grasping import open_gripper
from tactree.skills.motion import move_to
from tactree.skills.turning import turn
from tactree.testing import SimBench

EXAMPLE = Path(__file__).parents[1] / "examples" / "button_and_key"
MOST = np.radians(-120)


@skill
async def turn_rigidly(arm: Arm, *, about: Pose) -> None:
    """Follow the arc about the believed axis, at `turn`'s speed, until `turn`'s torque."""
    start, axis, angle = arm.state.pose, about.axis("z"), 0.0
    while angle > MOST and arm.state.wrench.at(about).torque @ axis < 0.5:
        arm.track(start.rotated(angle * axis, about.position))
        angle -= 0.2 * await tick()


def loads(seed: int, rigid: bool) -> tuple[float, ...]:
    """The peaks of one turn, and how far short of the stop it ends. Both start from one grip."""
    with SimBench(EXAMPLE / "cell.yaml", seed) as robot:
        key, world = robot.frames["key"], robot.backend.world
        robot.run(open_gripper, width=0.012)
        robot.run(move_to, pose=key @ Pose((0, 0, 0.03), rpy=(np.pi, 0, 0)))
        robot.run(move_to, pose=key @ Pose(rpy=(np.pi, 0, 0)), speed=0.04)
        robot.run(grip_in_place)
        world.skins[:] = [barrel := JointLoads(world, "lock/barrel")]
        if rigid:
            robot.run(turn_rigidly, about=key)
        else:
            robot.run(turn, about=key, by=MOST, until_stop=True)
        robot.step(30)  # The hand may still be coming to rest.
        short = world.model.joint("lock/barrel").range[1] - world.joint("lock/barrel")
        peaks = barrel.extremes()
        return peaks.side_load, peaks.bending, peaks.twist, max(np.degrees(short), 0.0)


def main(trials: int = 200) -> None:
    evaluation = tactree.load(EXAMPLE / "tree.yaml").evaluate(trials, seed=FIRST_SEED, jobs=1)
    print(HEADER, row("`button_and_key`", evaluation), sep="\n")
    results = evaluation.results
    misses = [abs(r.variables["click"] - r.drawn["button/plunger.load"]) for r in results]
    print(
        f"\nThe force of the click is off by {np.median(misses):.2f} N, {max(misses):.2f} at most"
    )
    for name in ("button/plunger.push", "lock/barrel.side_load"):
        peaks = [result.metrics[name] for result in results]
        print(f"{name}: {np.median(peaks):.1f} N, {max(peaks):.1f} at most", flush=True)
    print(
        "\n| Median and worst | Side load, N | Bending, N·m | Twist, N·m | Short of the stop, ° |"
    )
    print("|---" * 5 + "|")
    seeds = range(FIRST_SEED, FIRST_SEED + max(trials // 4, 1))
    for name, rigid in (("`turn`", False), ("A rigid turn", True)):
        columns = np.transpose([loads(seed, rigid) for seed in seeds])
        cells = (f"{np.median(column):.2f}, {column.max():.2f}" for column in columns)
        print(f"| {name} | " + " | ".join(cells) + " |", flush=True)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
