"""Moving through free space. Each move is checked before it starts, and stops at a collision."""

import math
from collections import deque
from collections.abc import Callable
from typing import Annotated, Literal

import numpy as np

from tactree.controllers.trajectories import ACCELERATION
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, frozen, norm
from tactree.core.quantities import (
    Acceleration,
    Angles,
    AngularSpeed,
    Array,
    Force,
    Joints,
    Length,
    NonNegative,
    Position,
    Positive,
    Range,
    Speed,
)
from tactree.hal.arm import STIFFNESS, Arm, CartesianTarget
from tactree.hal.device import TICK
from tactree.skills.model import skill, tick
from tactree.skills.paths import (
    limit_met,
    plan_joints,
    plan_line,
    refuse_many_points,
    refuse_outside,
    where,
)

SPEED = 0.25
"""m/s. What ISO 10218 calls reduced speed."""
COLLISION = 20.0
"""N. Well above a held part's inertia, and below the force that damages."""
Briskness = Annotated[Acceleration, Range(min=0.1, max=3)]
"""The servo allows 4 m/s², and needs some of that to correct with."""
_NONE_DUE = frozen(np.zeros(6))
_TOLERANCE, _TURN_TOLERANCE = 0.001, math.radians(1.5)
"""m and rad. A little more than friction in the joints leaves."""
_AT_REST = 0.01
"""m/s"""
_SETTLING, _HEADWAY = 2.0, 0.005
"""s that the arm has, once the trajectory has ended, to arrive or to come so many m closer."""
_TRAILING, _BEHIND, _BRAKING = 6, 0.01, 5.0
"""The tool trails its target by under so many ticks and m, and by a speed over so many m/s²:
the servo stays far enough back to stop there."""
_SAG_RATE = 5.0
"""1/s at which the aim moves to make up for what a heavy part pulls the tool off by."""


@skill(fails=["unreachable", "blocked"], checks=[refuse_outside, refuse_many_points])
async def move_to(
    arm: Arm,
    *,
    pose: Pose,
    via: tuple[Pose, ...] = (),
    blend: NonNegative[Length] = 0.025,
    speed: Positive[Speed] = SPEED,
    acceleration: Briskness = ACCELERATION,
    force: Positive[Force] = COLLISION,
) -> Pose:
    """Move the tool to a pose along straight lines, and return where it came to rest.

    That is within 1 mm and 1.5° of the pose.

    Args:
        pose: Where the tool should end. It points down with `rpy: [180 deg, 0 deg, 0 deg]`.
        via: Poses of the tool to pass on the way, without stopping.
        blend: By how much the path may miss each of those. With 0 mm it stops at each.
        speed: The top speed on the way. From 30 mm/s, or less near full stretch, a rigid obstacle
            may be struck with over 40 N.
        acceleration: The most on the way.
        force: A force that has grown by this much is a collision.
    """
    poses = plan_line(arm, pose, speed, acceleration, via, blend)
    guard = Guard(arm, force)
    if isinstance(arm.target, CartesianTarget) and arm.target.stiffness is not STIFFNESS:
        arm.hold()  # A soft spring is stretched. Stiffened as it is, it would throw the tool.
    send = _keeping_up(arm, speed) if via else arm.track
    await _play(poses, lambda matrix: send(Pose.from_matrix(matrix)), guard)
    await settle(arm, pose, guard)
    return arm.state.pose


@skill(fails=["unreachable", "blocked"])
async def move_by(
    arm: Arm,
    *,
    offset: Position | None = None,
    turn: Annotated[Angles, Range(min=-math.pi, max=math.pi)] | None = None,
    frame: Literal["base", "tool"] = "base",
    speed: Positive[Speed] = SPEED,
    force: Positive[Force] = COLLISION,
) -> Pose:
    """Move the tool from where it is along a straight line, and return where it came to rest.

    Each step may end 1 mm and 1.5° off, and that adds up. For many small ones, give `move_to`
    poses that all count from one start.

    Args:
        offset: How far, along x, y and z.
        turn: Roll, pitch and yaw about the tool point, each half a turn at most.
        frame: Whose axes those are.
        speed: The top speed on the way.
        force: A force that has grown by this much is a collision.
    """
    start, step = arm.state.pose, Pose(np.zeros(3) if offset is None else offset, rpy=turn)
    if frame == "tool":
        goal = start @ step
    else:
        goal = Pose(start.position + step.position, rotation=step.rotation @ start.rotation)
    return await move_to(arm, pose=goal, speed=speed, force=force)


@skill(fails=["unreachable", "blocked"])
async def retract(
    arm: Arm,
    *,
    by: Positive[Length],
    speed: Positive[Speed] = 0.1,
    force: Positive[Force] = COLLISION,
) -> Pose:
    """Back away along the tool's own axis, and return where it came to rest.

    Args:
        by: How far.
        speed: The top speed on the way.
        force: A force that has grown by this much means that the tool is stuck.
    """
    return await move_by(arm, offset=np.array((0, 0, -by)), frame="tool", speed=speed, force=force)


@skill(fails=["unreachable", "blocked"])
async def move_joints(
    arm: Arm,
    *,
    joints: Joints | None = None,
    speed: Positive[AngularSpeed] = 0.5,
    force: Positive[Force] = COLLISION,
) -> Pose:
    """Turn all joints in step to the given angles, and return the tool's pose there.

    Args:
        joints: The seven angles, such as `$postures.park`. By default, home.
        speed: The top speed of any joint.
        force: A force that has grown by this much is a collision.
    """
    goal = arm.model.home if joints is None else np.asarray(joints, dtype=float)
    path, guard = plan_joints(arm, goal, speed), Guard(arm, force)
    await _play(path, arm.track_joints, guard)
    waited, closest = 0.0, math.inf
    while (off := abs(arm.state.joints - goal)).max() > _TURN_TOLERANCE or not at_rest(arm):
        if off.max() < closest - _TURN_TOLERANCE:
            waited, closest = 0.0, off.max()
        if waited > _SETTLING:
            short = f"joint {off.argmax() + 1} stopped {math.degrees(off.max()):.1f}° short"
            raise Failure("blocked", short)
        waited += await tick()
        guard()
    return arm.state.pose


@skill
async def reset_stop(arm: Arm) -> None:
    """Clear a protective stop, so that the arm may move again. It stays where it is.

    If the robot refuses, this fails with `protective_stop` again.
    """
    arm.reset_stop()
    while arm.resetting:
        await tick()


class Guard:
    """Fails a move once the force has grown by `limit`.

    A force that was there at the start may be a part's weight, so it does not count; nor does
    its going away, as it will if it was a contact that the tool now leaves.
    """

    def __init__(self, arm: Arm, limit: float) -> None:
        self._arm, self._limit = arm, limit
        self._before = arm.state.wrench.force

    def __call__(self, due: Array = _NONE_DUE) -> None:
        """`due` is the least and then the most force to expect along x, y and z, zero included.

        Only what lies outside that range counts, so a push one way excuses none another way.
        """
        state, limit = self._arm.state, self._limit
        if state.load > limit and all(
            norm(force - force.clip(due[:3], due[3:])) > limit
            for force in (state.wrench.force, state.wrench.force - self._before)
        ):
            raise Failure("blocked", f"met {state.load:.0f} N at {where(state.pose)}")


def _keeping_up(arm: Arm, speed: float) -> Callable[[Pose], None]:
    """`arm.track` for a bent path, which a tool that has fallen behind would leave."""
    top = min(speed, arm.limits.speed) * arm.limits.pace
    trail = deque[Pose](maxlen=_TRAILING + math.ceil(top / _BRAKING / TICK))

    def track(target: Pose) -> None:
        trail.append(target)
        if target.distance_to(arm.state.pose) > target.distance_to(trail[0]) + _BEHIND:
            cause = f"the tool was held back at {where(arm.state.pose)}{limit_met(arm)}"
            raise Failure("blocked", f"{cause}, and would have cut a corner of its path")
        arm.track(target)

    return track


async def _play(path: Array, send: Callable[[Array], None], guard: Guard) -> None:
    """A late tick slows the motion; skipping ahead to catch up would jolt it."""
    for point in path:
        send(point)
        await tick()
        guard()


async def settle(arm: Arm, goal: Pose, guard: Guard) -> None:
    """Come to rest at a goal that the target has reached."""
    aim, waited, closest = goal, 0.0, goal.distance_to(arm.state.pose)
    while True:
        pose = arm.state.pose
        miss = pose.distance_to(goal)
        if miss < _TOLERANCE and at_rest(arm) and pose.angle_to(goal) < _TURN_TOLERANCE:
            return
        if miss < closest - _HEADWAY:  # Near its force limit the servo goes slowly.
            waited, closest = 0.0, miss
        if waited > _SETTLING:
            off = f"{miss * 1e3:.1f} mm and {math.degrees(pose.angle_to(goal)):.1f}°"
            raise Failure("blocked", f"the tool stopped {off} from {where(goal)}{limit_met(arm)}")
        if at_rest(arm):
            arm.track(aim := _against_sag(arm, aim, goal))
        waited += await tick()
        guard()


def _against_sag(arm: Arm, aim: Pose, goal: Pose) -> Pose:
    """Aim no further past the goal than a load can explain, or a tool that is freed overshoots."""
    pose, gain, limits = arm.state.pose, _SAG_RATE * TICK, arm.limits
    further = aim.shifted(gain * (goal.position - pose.position))
    if STIFFNESS[0] * further.distance_to(goal) <= limits.force:
        aim = further
    further = aim.rotated(gain * pose.turn_to(goal))
    return further if STIFFNESS[3] * further.angle_to(goal) <= limits.torque else aim


def at_rest(arm: Arm) -> bool:
    return norm(arm.state.velocity) < _AT_REST
