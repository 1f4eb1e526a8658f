"""Blended moves against stopping at each point, in MuJoCo."""

from itertools import pairwise

import numpy as np

from tactree import Pose
from tactree.cells.cell import Cell
from tactree.hal.rig import ArmSpec, ForceSensorSpec, GripperSpec, Rig
from tactree.skills.motion import SPEED, move_to
from tactree.skills.paths import plan_line
from tactree.testing import SimBench

RIG = Rig(
    {
        "arm": ArmSpec("fr3"),
        "gripper": GripperSpec("franka_hand"),
        "wrist": ForceSensorSpec("force_torque"),
    }
)
ROUTES = {  # mm
    "over a fixture": [(450, -150, 100), (450, -150, 250), (450, 150, 250), (450, 150, 100)],
    "a short hop": [(450, -50, 100), (450, -50, 160), (450, 50, 160), (450, 50, 100)],
    "into a machine": [
        *((400, -200, 100), (400, -200, 250), (400, 100, 250)),
        *((400, 200, 150), (550, 200, 150), (550, 200, 100)),
    ],
    "a long way": [(450, -300, 100), (450, -300, 400), (450, 300, 400), (450, 300, 100)],
}
SEEDS = range(100_000, 100_003)


def poses_of(route):
    return [Pose(np.divide(point, 1e3), rpy=(np.pi, 0, 0)) for point in route]


def stopping(poses, seed):
    with SimBench(Cell(name="empty", rig=RIG), seed=seed) as robot:
        robot.run(move_to, pose=poses[0])
        began = robot.time
        for pose in poses[1:]:
            robot.run(move_to, pose=pose)
        return robot.time - began


def blending(poses, seed, blend, speed=SPEED):
    """The time, and how far tool, wrist and elbow strayed from the path that was checked."""
    with SimBench(Cell(name="empty", rig=RIG), seed=seed) as robot:
        robot.run(move_to, pose=poses[0])
        arm, began = robot.arm, robot.time
        plan = plan_line(arm, poses[-1], speed, via=poses[1:-1], blend=blend)
        planned = [arm.state.joints, *arm.model.follow(plan, arm.state.joints)]
        move = robot.start(move_to, pose=poses[-1], via=poses[1:-1], blend=blend, speed=speed)
        taken = []
        while move.running:
            robot.step()
            taken.append(arm.state.joints)
        strays = [stray(arm.model, taken, planned, joints) for joints in (7, 5, 3)]
        return robot.time - began, *strays


def stray(model, taken, planned, joints):
    def point(angles):
        pose = model.origins[0]
        for angle, origin in zip(angles[:joints], model.origins[1:], strict=False):
            pose = pose @ Pose(rpy=(0, 0, angle)) @ origin
        return pose.position

    points, gaps = np.array([point(angles) for angles in taken]), []
    for a, b in pairwise(map(point, planned)):
        share = ((points - a) @ (b - a) / max((b - a) @ (b - a), 1e-18)).clip(0, 1)
        gaps.append(np.linalg.norm(points - a - np.outer(share, b - a), axis=1))
    return np.min(gaps, axis=0).max()


if __name__ == "__main__":
    for name, route in ROUTES.items():
        poses = poses_of(route)
        stopped = np.mean([stopping(poses, seed) for seed in SEEDS])
        for blend in 0.025, 0.05:
            runs = np.array([blending(poses, seed, blend) for seed in SEEDS])
            took = runs[:, 0].mean()
            print(
                f"{name}, blend {blend * 1e3:.0f} mm: {took:.2f} s against {stopped:.2f} s, "
                f"{1 - took / stopped:.0%} less; strays {runs[:, 1:].max() * 1e3:.1f} mm"
            )
        fast = max(max(blending(poses, seed, 0.01, 0.5)[1:]) for seed in SEEDS)
        print(f"{name}, blend 10 mm at 0.5 m/s: strays {fast * 1e3:.1f} mm")
