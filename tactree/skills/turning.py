"""Turning what is fixed in a bearing, such as a key or a knob."""

from collections import deque
from math import copysign, degrees, pi, radians
from typing import Annotated

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, frame_along, norm
from tactree.core.quantities import (
    Angle,
    AngularSpeed,
    Array,
    Direction,
    Length,
    NonNegative,
    Positive,
    Range,
    Torque,
)
from tactree.hal.arm import Arm, ArmView
from tactree.hal.device import TICK
from tactree.perception.grip_twist import Twist, bearable_torque
from tactree.skills.contact import unit
from tactree.skills.giving_way import TURN_STIFFNESS, GivingWay
from tactree.skills.model import skill, tick
from tactree.skills.paths import limit_met, refuse_clash

_SETTLED = 0.15
"""s over which a stop must stand still."""
_ACCELERATION = 2.0
"""rad/s²"""
_HOMING, _CRAWL = 5.0, 0.03
"""1/s at which the last of the angle is closed, and the least rad/s."""
_STILL, _GAVE_WAY = radians(0.1), radians(3)
"""A stop yields less than the first while it is leant on. A notch yields more than the second."""
_LEAN_RATE = 4.0
"""1/s at which the torque on a stop is built up."""
_LEAN = 1.2
"""The multiple of the torque that is aimed for, so that any friction under it visibly gives way."""
_PATIENCE = 1.5
"""s of leaning, after which it is no stop."""
_PRISED = 0.0015
"""m by which the fingers' gap changes when a flat part has twisted 5° between them."""
_LEFT_BEHIND = 0.2
"""rad by which the hand may trail its target, beyond what the torque winds its spring up by."""
_CHECK_EVERY = radians(2)
_BEYOND_THE_ARM = ("joint_limit", "unreachable", "over_limit")


def _refuse_twist(arm: ArmView, torque: float) -> None:
    if torque > (most := arm.limits.torque):
        raise Failure("over_limit", f"{torque:g} Nm is over the cell's limit, {most:g} Nm")


def _refuse_no_room(by: float, until_stop: bool, at_least: float) -> None:
    if until_stop and at_least > abs(by):
        cause = f"a stop counts from {degrees(at_least):g}°, past the end of the turn"
        raise Failure("no_stop", f'{cause}; lower "at_least", or raise "by"')


@skill(
    fails=["blocked", "no_stop", "slipped", "disturbed", "off_axis", *_BEYOND_THE_ARM],
    checks=[_refuse_twist, _refuse_no_room],
)
async def turn(
    arm: Arm,
    *,
    by: Annotated[Angle, Range(min=-2 * pi, max=2 * pi)],
    about: Pose | None = None,
    axis: Direction | None = None,
    until_stop: bool = False,
    at_least: NonNegative[Angle] = 0.0,
    torque: Positive[Torque] = 0.5,
    speed: Annotated[AngularSpeed, Range(above=0, max=1)] = 0.2,
    play: Positive[Length] = 0.01,
    jolt: Positive[Torque] | None = None,
) -> Angle:
    """Turn what the hand holds about an axis, giving way in all else. Returns the hand's angle.

    The sensor's bias would become a side load, so grip with `grip_in_place`, or `tare` before.

    Args:
        by: How far, anticlockwise seen from the axis's tip. With `until_stop`, how far at most.
        about: A frame whose origin lies on the axis. By default, the tool.
        axis: The axis's direction. By default, z of that frame.
        until_stop: Succeed at a stop, and only there. Otherwise a stop fails with `blocked`.
        at_least: A stop that comes sooner than this is a jam, and fails with `blocked`.
        torque: What a stop must bear. Keep it over the part's friction and under the grip's.
        speed: How fast. Much faster, and the blow of a stop prises the fingers apart.
        play: How far the hand may give way.
        jolt: Fail if the torque across the axis jumps by this much in a tick, beyond any jump
            about it. A push on the hand shows only so, since the bearing takes its force.
    """
    _refuse_twist(arm, torque)
    _refuse_no_room(by, until_stop, at_least)
    about = about or arm.state.pose
    along = about.axis("z") if axis is None else unit(axis)
    hand = _Turning(arm, about.position, copysign(1, by) * along, play)
    goal = hand.reach(abs(by))
    if goal < abs(by) and not until_stop:
        raise _out_of_reach(goal)
    speed = min(speed, arm.limits.turn_speed) * arm.limits.pace
    while not await hand.advance(goal, speed, torque, jolt):
        if not await hand.stands(torque):
            continue
        if not until_stop or hand.angle < at_least:
            raise Failure("blocked", f"it bore {torque:g} Nm after {degrees(hand.angle):.1f}°")
        return copysign(1, by) * hand.angle
    hand.refuse_sliding()
    if goal < abs(by):
        raise _out_of_reach(goal)
    if until_stop:
        raise Failure("no_stop", f"nothing bore {torque:g} Nm within {degrees(goal):.0f}°")
    return copysign(1, by) * hand.angle


def _out_of_reach(angle: float) -> Failure:
    cause = f"the arm's joints end the turn at {degrees(angle):.0f}°"
    return Failure("joint_limit", f"{cause}; take hold with the hand turned further back")


class _Turning:
    """A turn in the positive sense about an axis, which rides with the hand as that gives way."""

    def __init__(self, arm: Arm, point: Array, along: Array, play: float) -> None:
        self._arm, self._start, self._along, self._play = arm, arm.state.pose, along, play
        nearest = point + along * ((self._start.position - point) @ along)
        self._frame = frame_along(along, nearest)
        self._hand = GivingWay(arm, self._frame, tilting=2)
        self._gripper = arm.gripper if arm.gripper and arm.gripper.state.holding else None
        self._width = self._gripper.state.width if self._gripper else 0.0
        self._twist, self._last = Twist(), self._start
        self.angle = self._aimed = self._felt = 0.0

    def reach(self, angle: float) -> float:
        """How much of an angle the joints have room for. Fails if that much would collide."""
        angles = np.append(np.arange(0, angle, _CHECK_EVERY), angle)
        poses = np.array([self._pose(each).matrix for each in angles])
        path = self._arm.model.follow(poses, self._arm.state.joints)
        if reached := len(path):
            refuse_clash(self._arm, path)
        return angle if reached == len(angles) else float(angles[max(reached - 3, 0)])

    async def advance(self, goal: float, speed: float, torque: float, jolt: float | None) -> bool:
        """Go on until the goal, which gives True, or until the torque."""
        rate = 0.0
        while self.angle < goal:
            homing = max(_HOMING * (goal - self.angle), _CRAWL)
            rate = min(rate + _ACCELERATION * TICK, speed, homing)
            before = self._arm.state.wrench.torque
            await self._step(rate)
            self._twist.update(self.angle, self._felt)
            if self._felt >= torque:
                return False
            if jolt is not None:
                self._refuse_jolt(self._arm.state.wrench.torque - before, jolt)
            if self._aimed - self.angle > _LEFT_BEHIND + torque / TURN_STIFFNESS:
                short = f"{degrees(self.angle):.0f}°, though it feels only {self._felt:.2f} Nm"
                raise Failure(
                    "unreachable", f"the arm could only turn {short}{limit_met(self._arm)}"
                )
        return True

    async def stands(self, torque: float) -> bool:
        """Lean on with the torque. A stop stands that, whereas a notch or a grip gives way."""
        first, waited = self.angle, 0.0
        bearing: deque[float] = deque(maxlen=round(_SETTLED / TICK))
        while waited < _PATIENCE and self.angle - first < _GAVE_WAY:
            # Backing off from the blow of a stop would let prised fingers clap shut.
            rate = max(_LEAN_RATE * (_LEAN * torque - self._felt) / TURN_STIFFNESS, -_CRAWL)
            waited += await self._step(rate)
            bearing.append(self.angle)
            if self._felt < torque:
                bearing.clear()
            elif len(bearing) == bearing.maxlen and max(bearing) - min(bearing) < _STILL:
                return True
        if self.angle - first < _STILL:
            at = f"at {degrees(self.angle):.1f}°"
            raise Failure("blocked", f"{at} it neither turns nor bears a steady {torque:g} Nm")
        return False

    def refuse_sliding(self) -> None:
        if self._gripper:
            since = self._twist.slipping_since(bearable_torque(self._gripper.grip, self._width))
            if since is not None:
                cause = f"the fingers seem to have slid round the part from {degrees(since):.0f}°"
                raise Failure("slipped", f'{cause}; grip harder, or lower "torque"')

    def _refuse_jolt(self, jump: Array, most: float) -> None:
        """A notch or a stop bends the grip too, but by twisting it."""
        twist = jump.dot(self._along)
        if (bending := norm(jump - twist * self._along)) > most + abs(twist):
            at = f"at {degrees(self.angle):.0f}°"
            raise Failure("disturbed", f"something jolted the hand with {bending:.2f} Nm {at}")

    def _pose(self, angle: float) -> Pose:
        return self._start.rotated(angle * self._along, self._frame.position)

    async def _step(self, rate: float) -> float:
        self._aimed += rate * TICK
        self._hand.track(self._pose(self._aimed))
        passed, state = await tick(), self._arm.state
        self.angle += float(self._last.turn_to(state.pose) @ self._along)
        self._last, axis = state.pose, self._hand.frame
        self._felt = float(-state.wrench.at(axis).torque @ self._along)
        at = f"at {degrees(self.angle):.0f}°"
        if self._gripper:
            fingers = self._gripper.state
            if not fingers.holding or abs(fingers.width - self._width) > _PRISED:
                cure = 'grip harder, or lower "torque"'
                raise Failure("slipped", f"the part twisted in the fingers {at}; {cure}")
        if norm(axis.position - self._frame.position) > self._play:
            cause = f"the hand has given way by over {self._play * 1e3:g} mm {at}"
            raise Failure("off_axis", f'{cause}; check "about", and tare before gripping')
        return passed
