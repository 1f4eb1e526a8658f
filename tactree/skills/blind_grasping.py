"""Grasping without sight: take hold, judge the grasp by touch, and feel for a better one."""

from pathlib import Path
from typing import Annotated

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Force, Length, Positive, Range, Speed
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.hal.gripper import Gripper, GripperView
from tactree.hal.touch import Fingertips
from tactree.perception.grasp.contacts import centre_of, contacts_of, pinched
from tactree.perception.grasp.model import THRESHOLD, GraspModel
from tactree.skills.bad_models import refusing_bad_model
from tactree.skills.grasping import (
    come_down_on,
    descend,
    note_grasp,
    open_gripper,
    refuse_grip,
)
from tactree.skills.model import skill, tick
from tactree.skills.motion import SPEED

GRIP, HEIGHT = 20.0, 0.035
"""N and m. Unless told otherwise, grasps are made and learned so."""
GRIP_TOLERANCE = 0.1
"""The share by which a grip may differ from the one that a model has learned."""
_SETTLING = 0.2
"""s for which the pads creep after the fingers have stopped."""
_LOWEST = 0.012
"""m above the part's underside. The fingers then clear the table by 3.5 mm."""
_WEDGING = 15.0
"""N on the hand, at which the fingers let go. On a pointed top, they could push with over 40 N.

The table bears the part's weight on top of this, and the wrist cannot feel that yet.
"""
_PATIENCE = 5.0
"""s"""
_ALOFT = 0.005
"""m by which a part may seem to have risen and still stand. Soft pads and arm give less."""
_CENTRED = 0.003
"""m. Contacts that lie closer to the middle of the pads shorten the step in proportion."""

Height = Annotated[Length, Range(min=_LOWEST)]


def _refuse_model(fingertips: Fingertips, model: Path | None) -> None:
    _model_for(fingertips, model)


def _model_for(fingertips: Fingertips, path: Path | None) -> GraspModel:
    with refusing_bad_model():
        model = GraspModel.load(path)
        model.check_pads(fingertips)
    return model


@skill(
    fails=["missed_grasp", "already_holding", "unreachable", "blocked", "over_limit"],
    checks=[refuse_grip],
)
async def take_hold(
    arm: Arm,
    gripper: Gripper,
    *,
    at: Pose,
    force: Positive[Force] = GRIP,
    height: Height = HEIGHT,
    speed: Positive[Speed] = SPEED,
) -> Length:
    """Come down on a part and grip it across its y axis, but leave it standing. Returns its width.

    Args:
        at: Where the part stands: the middle of its underside, z up.
        force: The grip.
        height: How far above its underside to grip it. The palm is 37 mm above that.
        speed: The top speed on the way there.
    """
    refuse_grip(gripper, force)
    grip = await come_down_on(arm, gripper, at, height=height, speed=speed)
    return await _close(arm, gripper, at, grip, force)


@skill(reason="unstable_grasp", fails=["bad_model"], checks=[_refuse_model])
def grasp_stable(
    gripper: GripperView,
    fingertips: Fingertips,
    *,
    risk: Annotated[float, Range(min=0, max=1)] = THRESHOLD,
    model: Path | None = None,
) -> bool:
    """Whether the part would stay in the fingers if it were lifted. Ask while it still stands.

    Args:
        risk: The grasp must be judged less risky than this. Lower is more wary.
        model: One from `tactree learn grasp --cell`. By default, the shipped one.
    """
    judge = _model_for(fingertips, model)
    contacts = contacts_of(fingertips.state, fingertips.layout, gripper.state.width)
    if not (gripper.state.holding and pinched(contacts)):
        return False
    if abs(gripper.grip / judge.grip - 1) > GRIP_TOLERANCE:
        cause = f"the model knows grips of {judge.grip:g} N, and this is {gripper.grip:g} N"
        raise Failure("bad_model", f'{cause}; make one with "tactree learn grasp --grip"')
    return bool(judge.risks([contacts])[0] < risk)


@skill(fails=["missed_grasp", "unknown_part", "aloft", "unreachable", "blocked", "over_limit"])
async def shift_grasp(
    arm: Arm,
    gripper: Gripper,
    fingertips: Fingertips,
    *,
    step: Positive[Length] = 0.008,
    force: Positive[Force] | None = None,
) -> Length:
    """Let go of a part that `take_hold` has left standing, and grip it where it is wider.

    That is the way in which the contacts lie from the middle of the pads. If the pads feel nothing,
    it is downwards. Returns the part's width.

    Args:
        step: How far to move.
        force: The new grip. By default the same as before, or 20 N if the fingers are open.
    """
    spot, force, pose = gripper.source, force or gripper.grip or GRIP, arm.state.pose
    refuse_grip(gripper, force)
    if spot is None or gripper.part is None:
        raise Failure("unknown_part", "nothing says where the part stands; begin with take_hold")
    if (spot.inverse() @ pose @ gripper.part).z > _ALOFT:
        raise Failure("aloft", "the part has been lifted, and would fall; use regrasp")
    contacts = contacts_of(fingertips.state, fingertips.layout, gripper.state.width)
    way = centre_of(contacts) * (1, 0, 1) if len(contacts) else np.array((0.0, 0.0, 1.0))
    goal = pose @ Pose(way * step / max(norm(way), _CENTRED))
    goal = goal.shifted(max(_LOWEST - (spot.inverse() @ goal).z, 0) * spot.axis("z"))
    await open_gripper(gripper)
    await descend(arm, goal)
    return await _close(arm, gripper, spot, goal, force)


async def _close(arm: Arm, gripper: Gripper, at: Pose, grip: Pose, force: float) -> float:
    unloaded, began, settled = arm.state.wrench.force, arm.state.time, 0.0
    gripper.grasp(force)
    try:
        while settled < _SETTLING - TICK / 2:
            settled += 0.0 if gripper.busy else TICK
            await tick()
            if norm(arm.state.wrench.force - unloaded) > _WEDGING:
                await open_gripper(gripper)
                raise Failure("missed_grasp", "the fingers were wedging the part into the table")
            if arm.state.time - began > _PATIENCE:
                raise Failure("blocked", f"the fingers did not come to rest in {_PATIENCE:g} s")
    finally:  # `shift_grasp` can go on from a grasp that misses, too.
        note_grasp(arm, gripper, at, grip)
    if not gripper.state.holding:
        raise Failure("missed_grasp", "the part slid out as the fingers closed")
    return gripper.state.width
