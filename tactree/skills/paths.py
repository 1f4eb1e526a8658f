"""Planning a motion through free space, and refusing one that the arm cannot or must not make."""

import math
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from tactree.controllers.arm_model import LEAST_DEXTERITY
from tactree.controllers.gains import GIVING_WAY
from tactree.controllers.trajectories import ACCELERATION, joint_line, straight_line
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array
from tactree.hal.arm import Arm, ArmView
from tactree.hal.device import TICK
from tactree.hal.envelope import Clash, Jaws
from tactree.hal.loads import REACH
from tactree.perception.grip_load import whole_load

JOINT_SPEED_SHARE = 0.6
"""Of a joint's top speed. The servo allows a little more, so that it keeps up."""
MOST_VIA = 50
"""Points of one motion, so that planning it never outlasts the robot's watchdog."""
_CHECK_EVERY = 4
"""Ticks of a path between two checks of its reach."""
_AT_STOP, _AT_WALL = 0.01, 0.002
"""rad from the end of a joint's range, and m from the workspace's boundary."""
_FENCE_STEP = 0.002
"""m between the poses that are checked for a move that feels its way."""
_MOST_SWING = math.radians(135)
"""A pose that swings the tool's axis further has most likely been written without its `rpy`."""


def plan_line(
    arm: Arm,
    goal: Pose,
    speed: float,
    acceleration: float = ACCELERATION,
    via: Sequence[Pose] = (),
    blend: float = 0.0,
) -> Array:
    """The tool's poses, tick by tick, to `goal`. Fails unless the arm can safely follow all."""
    state = arm.state
    stops = (state.pose, *via, goal)
    refuse_many_points(via)
    for before, pose in pairwise(stops):
        refuse_pose(arm, before, pose)
    # The same path, planned on a clock that runs faster by this much, accelerates by its square.
    brisk, period = math.sqrt(acceleration / ACCELERATION), TICK * arm.limits.pace
    speeds = min(speed, arm.limits.speed) / brisk, arm.limits.turn_speed / brisk

    def sampled(period: float) -> Array:
        if not via:
            return straight_line(state.pose, goal, *speeds, period * brisk)
        from tactree.controllers.blending import blended

        return blended(stops, blend, *speeds, period * brisk)

    poses = sampled(period)
    checked = poses[::-_CHECK_EVERY][::-1]
    path = arm.model.follow(checked, state.joints)
    if len(path) < len(checked):
        way = f"a straight line to {where(goal)}"
        way += f", turning by {math.degrees(state.pose.angle_to(goal)):.0f}°"
        if via:
            way = f"the path beyond {where(Pose.from_matrix(checked[len(path)]))}"
        raise Failure("unreachable", f"the arm cannot follow {way}")
    refuse_clash(arm, np.vstack((state.joints, path)))
    rates = abs(np.diff(path, axis=0)) / (_CHECK_EVERY * period)
    haste = (rates / arm.model.top_speed).max(initial=0.0) / JOINT_SPEED_SHARE
    return sampled(period / haste) if haste > 1 else poses


def plan_joints(arm: Arm, goal: Array, speed: float) -> Array:
    """The joint angles, tick by tick, to `goal`. Fails unless the arm can safely follow all."""
    model, limits, start = arm.model, arm.limits, arm.state.joints
    if cause := model.refusal(goal):
        raise Failure("unreachable", cause)
    speeds = np.minimum(speed, JOINT_SPEED_SHARE * model.top_speed)
    period = TICK * limits.pace
    path = joint_line(start, goal, speeds, period)
    poses = [model.forward(joints) for joints in path[::-_CHECK_EVERY]]
    # From the goal backwards. A tool that starts outside may come in, but never go further out.
    box, points = limits.workspace, np.array([pose.position for pose in poses])
    outside = abs(points - points.clip(box.min, box.max))
    if outside[0].any() or (np.diff(outside, axis=0) < 0).any():
        raise _out_of_bounds(arm, "the tool would leave the cell's workspace on the way")
    refuse_clash(arm, np.array((start, goal)))
    steps = [
        max(a.distance_to(b) / limits.speed, a.angle_to(b) / limits.turn_speed)
        for a, b in pairwise(poses)
    ]
    haste = max(steps, default=0.0) / (_CHECK_EVERY * period)
    return path if haste <= 1 else joint_line(start, goal, speeds, period / haste)


def refuse_clash(arm: Arm, path: Array, jaws: Jaws | None = None) -> None:
    """Fail if the arm would touch a keep-out volume or itself, going through these joint angles.

    A path that starts within a margin may get a little closer, in order to get out. Checked one by
    one, small steps would each be allowed that, and creep right through. So check a step as the
    end of a path from where the motion began, or from a posture that was checked as one.
    """
    if clash := arm.envelope.clash(arm.model, path, jaws or Jaws.of(arm.gripper)):
        raise _blocked(arm, clash)


def fence(arm: Arm, goal: Pose) -> Callable[[float], None]:
    """For a straight move that expects to meet something before `goal`, and may not get there.

    Call the result with each distance before aiming there. It fails short of the first clash.
    """
    start, clash = arm.state.pose, None
    if arm.envelope.keep_out:
        count = math.ceil(min(start.distance_to(goal), 2 * REACH) / _FENCE_STEP)
        along = (goal.position - start.position) / max(start.distance_to(goal), 1e-9)
        poses = np.tile(start.matrix, (count + 1, 1, 1))
        poses[:, :3, 3] += np.outer(np.arange(count + 1) * _FENCE_STEP, along)
        path = np.vstack((arm.state.joints, arm.model.follow(poses[1:], arm.state.joints)))
        clash = arm.envelope.clash(arm.model, path, Jaws.of(arm.gripper))

    def check(distance: float) -> None:
        if clash and distance >= (clash.rows - 1) * _FENCE_STEP:
            raise _blocked(arm, clash)

    return check


def refuse_many_points(via: Sequence[Pose]) -> None:
    if len(via) > MOST_VIA:
        cause = f"a move has at most {MOST_VIA} via points, and this has {len(via)}"
        raise Failure("unreachable", f"{cause}; split it")


def limit_met(arm: ArmView) -> str:
    """A clause on the limit at which the arm stands, or none."""
    if (rooms := abs(arm.model.span - arm.state.joints).min(axis=0)).min() < _AT_STOP:
        return f", since joint {rooms.argmin() + 1} is at the end of its range"
    box = arm.limits.workspace
    if abs(np.array((box.min, box.max)) - arm.state.position).min() < _AT_WALL:
        return ", since the cell's workspace ends there"
    dexterity = np.linalg.svdvals(arm.model.jacobian(arm.state.joints)).prod()
    if dexterity < 1.2 * LEAST_DEXTERITY:
        return ", since it is too folded or too stretched there, close to a singularity"
    return _load_met(arm)


def _load_met(arm: ArmView) -> str:
    """A clause on a load that is so near its limit that the servo gives way."""
    load, limits = whole_load(arm), arm.limits
    if (torque := norm(load.torque)) > GIVING_WAY * limits.torque:
        most = f"the cell's torque limit is {limits.torque:g} Nm"
        return f", since it bears {torque:.2g} Nm and {most}"
    if load.magnitude > GIVING_WAY * limits.force:
        most = f"the cell's force limit is {limits.force:g} N"
        return f", since it bears {load.magnitude:.0f} N and {most}"
    return ""


def where(pose: Pose) -> str:
    return "({:.0f}, {:.0f}, {:.0f}) mm".format(*np.round(pose.position * 1e3) + 0.0)


def _blocked(arm: Arm, clash: Clash) -> Failure:
    cause = f"{clash.part} would run into {clash.obstacle}"
    place = f"with the tool at {where(arm.model.forward(clash.joints))}"
    return Failure("blocked", f"{cause}, {place}; lead it round, as with via points")


def refuse_outside(arm: ArmView, pose: Pose) -> None:
    if not arm.limits.workspace.contains(pose.position):
        raise Failure("unreachable", f"{where(pose)} lies outside the cell's workspace")


def refuse_pose(arm: Arm, before: Pose, pose: Pose) -> None:
    try:
        refuse_outside(arm, pose)
    except Failure as failure:
        raise _out_of_bounds(arm, failure.message) from None
    if before.axis("z").dot(pose.axis("z")) < math.cos(_MOST_SWING):
        cure = "it points down with rpy: [180 deg, 0 deg, 0 deg], and turns over in two moves"
        raise Failure("unreachable", f"the pose at {where(pose)} turns the tool over; {cure}")


def _out_of_bounds(arm: Arm, cause: str) -> Failure:
    if not arm.limits.workspace.contains(arm.state.position):
        cure = 'bring it in with move_to, or widen "limits: {workspace: ...}"'
        cause += f", and the tool is outside already, at {where(arm.state.pose)}; {cure}"
    return Failure("unreachable", cause)
