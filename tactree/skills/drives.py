"""What a policy's offsets mean to an arm, a hand and a gripper, and which each must refuse."""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TypeAlias, TypeVar

import numpy as np

from tactree.controllers.arm_model import JOINTS
from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.perception.policy.body import Body, axes_of, chosen, indices, misfit
from tactree.perception.policy.declaration import (
    Declaration,
    Move,
    MoveFingers,
    MoveJoints,
    Press,
    Squeeze,
    Turn,
)
from tactree.skills.paths import JOINT_SPEED_SHARE, refuse_clash, refuse_pose, where

Offsets: TypeAlias = Mapping[str, Array]
"""From where the targets stood at the start, by the type of action."""
_LOOK, _TURN_LOOK = 0.01, 0.05
"""m and rad between the poses at which a step of the tool is checked."""
_HAND = 0.15
"""m from the tool point to the hand's furthest corner, with which a turn may strike."""
_ELBOW, _SHOULDER = 0.33, slice(3)
"""m from the shoulder, and the joints that swing it."""
_A = TypeVar("_A")


class Drive(ABC):
    """Making one fails if the declaration asks for more than the device or the cell allows."""

    @abstractmethod
    def begin(self) -> None:
        """Note where the targets start."""

    def refuse(self, offsets: Offsets) -> None:  # noqa: B027
        """Fail unless the device can safely go there."""

    def sweep(self, before: Offsets, after: Offsets) -> float:
        """m that this step takes the arm's mass. Fingers are too light to strike hard."""
        return 0.0

    @abstractmethod
    def send(self, offsets: Offsets) -> None: ...


class _Trail:
    """Checks each step as the end of a way from the start, as `refuse_clash` asks."""

    def __init__(self, arm: Arm) -> None:
        self._arm, self._corners, self._last = arm, [arm.state.joints], arm.state.joints

    def extend(self, step: Array) -> None:
        """Fail unless the arm may go through these rows of joint angles."""
        arm = self._arm
        refuse_clash(arm, np.vstack((arm.state.joints, step)))
        try:
            refuse_clash(arm, np.vstack((*self._corners, step[-1])))
        except Failure:  # Perhaps only the short cut is blocked.
            self._corners.append(self._last)
            refuse_clash(arm, np.vstack((*self._corners, step)))
        self._last = step[-1]


class _Tool(Drive):
    def __init__(self, declaration: Declaration, arm: Arm) -> None:
        self._arm, self._move, self._turn = arm, _find(declaration, Move), _find(declaration, Turn)
        for action, most in (self._move, arm.limits.speed), (self._turn, arm.limits.turn_speed):
            if action:
                speed = action.step * math.sqrt(len(action.axes)) / declaration.period
                _refuse_haste(action.type, speed / most)

    def begin(self) -> None:
        self._start, self._trail = self._arm.state.pose, _Trail(self._arm)

    def refuse(self, offsets: Offsets) -> None:
        arm, here, goal = self._arm, self._arm.state.pose, self._pose(offsets)
        refuse_pose(arm, here, goal)
        shift, turn = goal.position - here.position, here.turn_to(goal)
        count = math.ceil(max(norm(shift) / _LOOK, norm(turn) / _TURN_LOOK, 1))
        shares = np.arange(1, count + 1) / count
        line = [here.rotated(share * turn).shifted(share * shift).matrix for share in shares]
        path = arm.model.follow(np.array(line), arm.state.joints)
        if len(path) < count:
            raise Failure("unreachable", f"the arm cannot follow the policy to {where(goal)}")
        self._trail.extend(path)

    def sweep(self, before: Offsets, after: Offsets) -> float:
        start, end = self._pose(before), self._pose(after)
        jacobian = self._arm.model.jacobian(self._arm.state.joints)
        twist = np.append(end.position - start.position, start.turn_to(end))
        return _sweep(jacobian, np.linalg.pinv(jacobian) @ twist)

    def send(self, offsets: Offsets) -> None:
        stiffness = self._move.stiffness if self._move else None
        self._arm.track(self._pose(offsets), stiffness=stiffness)

    def _pose(self, offsets: Offsets) -> Pose:
        def vector(action: Move | Turn | None) -> Array:
            if action is None:
                return np.zeros(3)
            axes = axes_of(action.frame, self._start)[:, indices(action.axes)]
            return axes @ offsets[action.type]

        return self._start.rotated(vector(self._turn)).shifted(vector(self._move))


class _Joints(Drive):
    def __init__(self, action: MoveJoints, period: float, arm: Arm) -> None:
        self._arm, self._joints = arm, chosen(action.joints, JOINTS)
        most = JOINT_SPEED_SHARE * arm.model.top_speed[self._joints].min()
        _refuse_haste(action.type, action.step / period / most)

    def begin(self) -> None:
        self._start, self._trail = self._arm.state.joints, _Trail(self._arm)

    def refuse(self, offsets: Offsets) -> None:
        arm, goal = self._arm, self._angles(offsets)
        if cause := arm.model.refusal(goal):
            raise Failure("unreachable", cause)
        refuse_pose(arm, arm.state.pose, arm.model.forward(goal))
        self._trail.extend(goal[np.newaxis])

    def sweep(self, before: Offsets, after: Offsets) -> float:
        start, end = self._angles(before), self._angles(after)
        return max(_sweep(self._arm.model.jacobian(at), end - start) for at in (start, end))

    def send(self, offsets: Offsets) -> None:
        self._arm.track_joints(self._angles(offsets))

    def _angles(self, offsets: Offsets) -> Array:
        angles = self._start.copy()
        angles[self._joints] += offsets["joints"]
        return angles


class _Fingers(Drive):
    """With no offset, each finger pushes as it did at the start, so a grasp is kept."""

    def __init__(self, declaration: Declaration, body: Body) -> None:
        move = _find(declaration, MoveFingers)
        press = _find(declaration, Press) or _find(declaration, Squeeze)
        self._hand, count = body.hand, len(body.hand.fingers)
        self._moved = move and np.ix_(chosen(move.fingers, count), indices(move.axes))
        self._pressed = chosen(press.fingers, count) if press else []
        self._stiffness = move.stiffness if move else None
        if (self._stiffness or 0) > (most := body.hand.model.max_stiffness):
            raise misfit(f"a finger of {body.hand.name} has a stiffness of at most {most:g} N/m")

    def begin(self) -> None:
        fingers = self._hand.fingers
        self._springs = np.array([finger.stiffness for finger in fingers])
        if self._moved and self._stiffness:
            self._springs[self._moved] = self._stiffness
        efforts = np.array([finger.effort for finger in fingers])
        self._tips = np.array([finger.position for finger in fingers])
        self._tips[:, :2] += efforts[:, :2] / np.maximum(self._springs[:, :2], 1e-9)
        self._forces = efforts[:, 2]

    def send(self, offsets: Offsets) -> None:
        model, tips, forces = self._hand.model, self._tips.copy(), self._forces.copy()
        if self._moved:
            tips[self._moved] += offsets["fingers"].reshape(tips[self._moved].shape)
        if self._pressed:
            start = forces[self._pressed]
            more = offsets["press"] if "press" in offsets else start * offsets["squeeze"]
            forces[self._pressed] = np.maximum(start + more, 0)
        tips = tips.clip(model.lower, model.upper)
        forces = forces.clip(-model.max_force, model.max_force)
        for each in zip(self._hand.fingers, tips, self._springs, forces, strict=True):
            finger, tip, springs, force = each
            finger.track(tip, stiffness=springs, force=force)


class _Grip(Drive):
    def __init__(self, declaration: Declaration, body: Body) -> None:
        self._gripper = body.gripper
        if not self._gripper.model.continuous_force:
            raise misfit(f"{self._gripper.name} cannot change its force, as a force_gripper can")

    def begin(self) -> None:
        self._start = self._gripper.grip

    def send(self, offsets: Offsets) -> None:
        model, force = self._gripper.model, self._start + offsets["grip"].item()
        self._gripper.squeeze(min(max(force, model.min_force), model.max_force))


def _arm(declaration: Declaration, body: Body) -> Drive:
    if joints := _find(declaration, MoveJoints):
        return _Joints(joints, declaration.period, body.arm)
    return _Tool(declaration, body.arm)


DRIVES: Mapping[str, Callable[[Declaration, Body], Drive]] = {
    "arm": _arm,
    "hand": _Fingers,
    "gripper": _Grip,
}


def _find(declaration: Declaration, kind: type[_A]) -> _A | None:
    return next((action for action in declaration.actions if isinstance(action, kind)), None)


def _sweep(jacobian: Array, turns: Array) -> float:
    """The hand's way or the elbow's. Near full stretch the elbow's is longer, and adds its blow."""
    twist = jacobian @ turns
    return max(norm(twist[:3]) + _HAND * norm(twist[3:]), _ELBOW * norm(turns[_SHOULDER]))


def _refuse_haste(what: str, share: float) -> None:
    """The servo would slow such a step, and the policy would meet an arm that it never knew."""
    if share > 1:
        raise misfit(f'a step of its "{what}" is {share:.2f} times as fast as the limits allow')
