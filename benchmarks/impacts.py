"""How hard the closed fingers strike a rigid block, along the tool's axis, however the arm stops.

python benchmarks/impacts.py

Each figure is the judge's peak force, the worst of several seeds and of the moment within a tick.
"""

import math
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import onnx
import onnx.parser
from assembly import FIRST_SEED

import tactree
from tactree import Failure, Pose
from tactree.hal.device import TICK
from tactree.perception.motion_model import LearnedPath, MotionModel, Phase, Track
from tactree.skills.grasping import open_gripper
from tactree.skills.motion import COLLISION, move_joints, move_to
from tactree.skills.playback import play_trajectory
from tactree.skills.policies import run_policy
from tactree.testing import SimBench

CELL = """
backend: sim
devices: {arm: {type: panda}, gripper: {type: franka_hand}, wrist: {type: force_torque}}
objects: {block: {type: box, at: {position: [%f m, %f m, %f m]}, size: [60 mm, 60 mm, 60 mm]}}
"""
HASTY = """
period: 50 ms
observations: [{of: time}]
actions: [{type: move, axes: z, frame: tool, step: 10 mm, travel: 50 mm}]
"""
ALWAYS_ON = """<ir_version: 9, opset_import: ["": 17]>
policy (float[1] x) => (float[1] y) {y = Exp(x)}"""
DOWN = Pose(rpy=(math.pi, 0, 0))
LEVEL = DOWN.rotated((0, -math.pi / 2, 0))
OUTSTRETCHED = np.array((0, 0.7, 0, -1.2, 0, 3.47, 0.785))
PLACES = {
    "down, 0.5 m out": DOWN.shifted((0.5, 0, 0.3)),
    "down, 0.33 m out": DOWN.shifted((0.33, 0, 0.1)),
    "level, 0.9 m out": LEVEL.shifted((0.9, 0, 0.56)),
    "level, 0.92 m out": LEVEL.shifted((0.92, 0, 0.56)),
}
SPEEDS, TRIALS, FIRST_TOUCH, EARLY = (0.02, 0.04, 0.1), 4, 4.0, 3


def strike(folder: Path, pose: Pose, drive: Callable[[SimBench], float]) -> float:
    """The most that `drive` returns, from about 11 mm before the block."""
    along, peaks = pose.axis("z"), []
    (cell := folder / "cell.yaml").write_text(
        CELL % tuple(pose.position + 0.05 * along - (0, 0, 0.03))
    )
    for trial in range(TRIALS):
        with SimBench(cell, FIRST_SEED + trial) as robot:
            robot.run(open_gripper, width=0)
            if along[0] > 0.5:
                near = robot.arm.model.inverse(pose.shifted((-0.1, 0, 0.08)), OUTSTRETCHED)
                robot.run(move_joints, joints=near, speed=1.5)
            robot.run(move_to, pose=pose.shifted(along * trial * 0.00025))
            peaks.append(drive(robot))
    return max(peaks)


def advance(robot: SimBench, speed: float, met: Callable[[], bool]) -> None:
    start, way = robot.arm.state.pose, 0.0
    while not met():
        way += speed * TICK
        assert way < 0.05, "the arm cannot reach the block"
        robot.arm.track(start @ Pose((0, 0, way)))
        robot.step()
    robot.arm.hold()


def forces(robot: SimBench) -> list[float]:
    return [each.wrench.magnitude for each in robot.arm.state.samples]


def peak(robot: SimBench) -> float:
    robot.step(20)
    return robot.peak_force


def as_shipped(speed: float, robot: SimBench) -> float:
    advance(robot, speed, lambda: robot.arm.state.wrench.magnitude > COLLISION)
    return peak(robot)


def backing_off(speed: float, robot: SimBench) -> float:
    advance(robot, speed, lambda: max(forces(robot)) > FIRST_TOUCH)
    robot.arm.track(robot.arm.state.pose @ Pose((0, 0, -0.005)))
    return peak(robot)


def too_early(speed: float, robot: SimBench) -> float:
    """What the first 6 ms of contact alone, as the wrist reads them, add to a mean over 20 ms."""
    advance(robot, speed, lambda: max(forces(robot)) > FIRST_TOUCH)
    felt = forces(robot)
    robot.step()
    felt += forces(robot)
    first = int(np.argmax(np.greater(felt, FIRST_TOUCH)))
    return sum(felt[first : first + EARLY]) / len(felt)


def by_playback(model: Path, robot: SimBench) -> float:
    """Of a demonstration that backs off, and then runs up to 6 mm past the block's face."""
    times, pose = np.linspace(0, 0.4, 41), robot.arm.state.pose
    way = np.interp(times, (0, 0.15, 0.4), (0, -0.03, 0.017))
    track = Track(pose.position + np.outer(way, pose.axis("z")))
    path = LearnedPath(track, None, np.zeros((len(times), 6, 6)))
    MotionModel({"dash": Phase((path,), times)}).save(model)
    return until_blocked(robot, play_trajectory, model=model)


def until_blocked(robot: SimBench, skill, **ports) -> float:
    try:
        robot.run(skill, **ports)
    except Failure as failure:
        if failure.reason != "blocked":
            raise
    return peak(robot)


def main() -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        onnx.save(onnx.parser.parse_model(ALWAYS_ON), folder / "own.onnx")
        tactree.declare_policy(folder / "own.onnx", HASTY, model := folder / "hasty.onnx")
        by_default = {
            "run_policy": partial(until_blocked, skill=run_policy, model=model, duration=1.0),
            "play_trajectory": partial(by_playback, folder / "dash.npz"),
        }
        print("N at " + ", ".join(f"{speed * 1e3:g}" for speed in SPEEDS) + " mm/s")
        for place, pose in PLACES.items():
            print(place)
            for name, drive in by_default.items():
                print(f"  {name:16}{strike(folder, pose, drive):5.0f}")
            for stop in as_shipped, backing_off, too_early:
                peaks = (strike(folder, pose, partial(stop, speed)) for speed in SPEEDS)
                print(f"  {stop.__name__:16}" + "".join(f"{each:5.0f}" for each in peaks))


if __name__ == "__main__":
    main()
