"""Holding a part by touch, no harder than it needs."""

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, NoReturn

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array, Force, Length, NonNegative, Positive, Range, Speed
from tactree.hal.arm import Arm, ArmView
from tactree.hal.device import TICK
from tactree.hal.gripper import Gripper, GripperView, needs_continuous_force
from tactree.hal.touch import Fingertips
from tactree.perception.borne_weight import load_of
from tactree.perception.contact_friction import FrictionLooks
from tactree.skills.grasping import come_down_on, note_grasp, refuse_grip
from tactree.skills.grip_carrying import CarryingLaw
from tactree.skills.grip_law import LIGHTEST, MARGIN, press_and_shear
from tactree.skills.grip_reflex import Feel, Reflex, refuse_model
from tactree.skills.model import skill, tick
from tactree.skills.motion import SPEED

Margin = Annotated[float, Range(min=1.05, max=3)]
_Step = Callable[[], Awaitable[float]]

_CLOSING = 0.03
"""m/s of width. Soft pads stop fingers that are this slow with little more than the grip."""
_CENTRING = 0.01
"""m/s at which the hand gives way when only one pad presses."""
_EVEN, _SETTLING = 0.3, 0.1
"""The pads' presses have differed by less than this share of the grip, for so many s."""
_RISING = 0.002
"""m/s at which the hand takes a part's weight. The grip has to keep up with that."""
_PULL = 0.05
"""N on the pads from which the part pulls. What the first touch leaves there proves nothing."""
_CLEAR = 0.002
"""m by which the hand rises, before it asks whether the part has come along."""
_WEIGHING, _MOST_RISES = 0.2, 3
"""s over which the pads are averaged for that, and how often to try."""
_SPARE = 0.88
"""Pads that use under this share of their proven friction do not slide. The margin leaves 0.77."""
_TOO_LIGHT = 0.08
"""N of shear, under which noise hides that."""
_TAKEN = 0.9
"""The share of a part's weight that the pads have, when it is about to leave its stand."""
_FIRST_GAIN = 1.2
"""Grip over shear, until the first alarm: enough for a friction of 1."""
_PATIENCE = 6.0
"""s"""
_SHOVE = 4.0
"""N across the tool's axis. So gentle a pick puts far less on the wrist."""


def _refuse_limit(gripper: GripperView, limit: float) -> None:
    refuse_grip(gripper, limit)


def _refuse_least(least: float, limit: float) -> None:
    if least > max(limit, LIGHTEST):
        raise Failure("over_limit", f"the limit is {limit:g} N, and least is {least:g} N")


_CHECKS = (needs_continuous_force, _refuse_limit, _refuse_least, refuse_model)


@skill(fails=["slipped", "not_holding", "over_limit", "bad_model"], checks=_CHECKS)
async def stabilize_grip(
    arm: ArmView,
    gripper: Gripper,
    fingertips: Fingertips,
    *,
    limit: Positive[Force],
    least: Positive[Force] = LIGHTEST,
    margin: Margin = MARGIN,
    feed_forward: bool = True,
    model: Path | None = None,
) -> NoReturn:
    """Keep the held part from slipping. It never succeeds, so put it in a monitor's `watch`.

    The grip rises when slip is predicted, and relaxes slowly otherwise.

    Args:
        limit: The hardest grip that the part bears. If that is too little, this fails.
        least: The lightest grip to relax to.
        margin: The factor by which an alarm raises the grip.
        feed_forward: Whether the grip also follows the felt load between alarms.
        model: One from `tactree learn slip`. By default, the shipped one.
    """
    needs_continuous_force(gripper)
    if not gripper.state.holding:
        raise Failure("not_holding", "there is no part between the fingers")
    _refuse_limit(gripper, limit)
    _refuse_least(least, limit)
    grip = gripper.grip
    law = CarryingLaw(grip, least=least, most=limit, margin=margin, feed_forward=feed_forward)
    reflex = Reflex(arm, gripper, fingertips, Feel.of(gripper, fingertips, model), law)
    looks = FrictionLooks(fingertips.layout)
    while True:
        look = looks.update(fingertips.state.samples, gripper.state.width / 2)
        law.full_friction = max(law.full_friction, look)
        reflex.step()
        await tick()


@skill(
    fails=[
        *("missed_grasp", "slipped", "already_holding", "unreachable", "blocked"),
        *("over_limit", "bad_model"),
    ],
    checks=_CHECKS,
)
async def pick_gently(
    arm: Arm,
    gripper: Gripper,
    fingertips: Fingertips,
    *,
    at: Pose,
    limit: Positive[Force],
    least: Positive[Force] = LIGHTEST,
    height: NonNegative[Length] = 0.035,
    margin: Margin = MARGIN,
    model: Path | None = None,
    speed: Positive[Speed] = SPEED,
    slide: Positive[Length] = 0.001,
) -> Force:
    """Take a part with the lightest grip that lifts it, and return that grip.

    The fingers touch it lightly. Then the hand rises by 2 mm, slowly, and the grip grows with the
    weight that the pads feel. Go on under `stabilize_grip`.

    Args:
        at: Where the part stands, z up.
        limit: The hardest grip that the part bears. If that is too little, this fails.
        least: The grip of the first touch.
        height: How far above `at` to grip it. The palm is 37 mm above that.
        margin: The factor by which an alarm raises the grip.
        model: One from `tactree learn slip`. By default, the shipped one.
        speed: The top speed on the way there.
        slide: How far the hand may rise before the part comes along. So far the pads have
            slid up it, which they do if it is very slippery.
    """
    needs_continuous_force(gripper)
    _refuse_limit(gripper, limit)
    _refuse_least(least, limit)
    refuse_model(fingertips, model)
    first = max(min(least, limit), gripper.model.min_force)
    grip = await come_down_on(arm, gripper, at, height=height, speed=speed)
    step = _stepping(arm)
    aim = await _touch(arm, gripper, fingertips, grip, first, step)
    note_grasp(arm, gripper, at, grip)
    law = CarryingLaw(first, least=least, most=limit, margin=margin, gain=_FIRST_GAIN)
    reflex = Reflex(arm, gripper, fingertips, Feel.of(gripper, fingertips, model), law)
    lift = _Lift(arm, fingertips, reflex, law, aim, at.axis("z"), step)
    if (slid := await lift.take_weight()) > slide:
        raise Failure("slipped", f"the pads slid {slid * 1e3:.1f} mm up the part to lift it")
    return gripper.grip


def _stepping(arm: Arm) -> _Step:
    """A `tick` that fails if the hand is shoved, which would drag the pads over the part."""
    before, axis = arm.state.wrench.force, arm.state.pose.axis("z")

    async def step() -> float:
        passed, change = await tick(), arm.state.wrench.force - before
        if (shove := norm(change - change.dot(axis) * axis)) > _SHOVE:
            raise Failure("blocked", f"something pushes the hand aside with {shove:.0f} N")
        return passed

    return step


@dataclass
class _Lift:
    arm: Arm
    fingertips: Fingertips
    reflex: Reflex
    law: CarryingLaw
    aim: Pose
    up: Array
    step: _Step
    pulled: bool = False
    path: list[tuple[float, float]] = field(default_factory=list)
    """The hand's height and a pad's shear, at each tick."""

    async def take_weight(self) -> float:
        """Rise until the part hangs in the pads, and return how far the hand went without it.

        A model can miss a slow, steady slide. So the pads must also have friction to spare.
        """
        law = self.law
        for _ in range(_MOST_RISES):
            press, shear = await self._rise()
            if shear < max(_SPARE * law.friction * press, _TOO_LIGHT):
                start, taken = self.path[0][0], _TAKEN * shear
                return next((height - start for height, felt in self.path if felt >= taken), 0.0)
            if press > _SPARE * law.most:
                raise Failure("slipped", f"the part slips at its limit of {law.most:.3g} N")
            law.tighten()
        raise Failure("slipped", "the pads slide up the part without lifting it")

    async def _rise(self) -> tuple[float, float]:
        """Returns the press and the shear at the end."""
        arm, felt = self.arm, deque[Array](maxlen=round(_WEIGHING / TICK))
        start, waited = float(arm.state.position @ self.up), 0.0
        while (height := float(arm.state.position @ self.up)) < start + _CLEAR:
            if waited > _PATIENCE:
                raise Failure("blocked", "the part does not come up")
            samples = self.fingertips.state.samples
            self.pulled = self.pulled or load_of(samples) > _PULL
            if not (self.pulled and self.reflex.step()):
                self.aim = self.aim.shifted(self.up * _RISING * TICK)
            self.aim = _centred(self.aim, self.fingertips, self.law.force)
            arm.track(self.aim)
            felt.append(samples.sum(axis=2).mean(axis=0))
            self.path.append((height, press_and_shear(felt[-1])[1]))
            waited += await self.step()
        return press_and_shear(np.mean(felt, axis=0))


async def _touch(
    arm: Arm, gripper: Gripper, fingertips: Fingertips, aim: Pose, force: float, step: _Step
) -> Pose:
    """Close on the part. So light a grip cannot move it, so the hand moves over instead."""
    gripper.grasp(force, speed=_CLOSING)
    even = waited = 0.0
    while even < _SETTLING:
        if not (gripper.busy or gripper.state.holding):
            raise Failure("missed_grasp", "the fingers closed on nothing")
        if waited > _PATIENCE:
            raise Failure("blocked", "the pads did not come to press evenly on the part")
        first, second = _presses(fingertips)
        settled = gripper.state.holding and abs(first - second) < _EVEN * (first + second)
        even = even + TICK if settled else 0.0
        aim = _centred(aim, fingertips, force)
        arm.track(aim)
        waited += await step()
    return aim


def _centred(aim: Pose, fingertips: Fingertips, force: float) -> Pose:
    """A tick's step that eases whichever pad presses harder. The first pad is on the tool's +y."""
    first, second = _presses(fingertips)
    uneven = min(max((first - second) / (2 * force), -2.0), 2.0)
    return aim.shifted(aim.axis("y") * _CENTRING * TICK * uneven)


def _presses(fingertips: Fingertips) -> list[float]:
    presses: list[float] = (-fingertips.state.samples[..., 2].sum(axis=2).mean(axis=0)).tolist()
    return presses
