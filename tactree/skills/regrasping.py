"""Taking a part again, at a better place.

A part that is lifted off its centre of mass twists the pads. If it holds, torque over weight is the
way to that centre. If it turns and leaves its heavy end on the table, the same ratio falls short,
because the table bears the rest from further out. So a step by that ratio never passes the centre,
and never leaves the part, however long that is.
"""

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array, Force, Length, Positive, Speed
from tactree.hal.arm import Arm
from tactree.hal.gripper import EMPTY_WIDTH, Gripper
from tactree.perception.grip_load import note_bias
from tactree.skills.contact import RESIDUE, tare
from tactree.skills.grasping import (
    close_gripper,
    descend,
    open_gripper,
    refuse_grip,
    refuse_upside_down,
)
from tactree.skills.lifting import LIFT_SPEED, LOST, Lift
from tactree.skills.model import skill, tick
from tactree.skills.motion import SPEED, move_to
from tactree.skills.setting_down import Landing

_CALM = 0.25
"""s at rest, after which a shove is over and the Franka Hand has reported twice."""
_STILL, _PATIENCE = 0.005, 3.0
"""m/s that count as rest, and s to wait for that."""
_ROOM = 0.02
"""m that the fingers open beyond the part's width."""
_TRIAL_LIFT, _TRIAL_SPEED = 0.012, 0.025
"""m and m/s. Half of that way clears the surface, even when the arm sags under 2 kg."""
_BALANCED = 0.03
"""N·m. A twentieth of what a Franka Hand bears, and well above the noise."""
_LIGHTEST = 0.5
"""N. A smaller weight is too uncertain to divide by."""
_MOST_GRIPS = 12

_FAILS = ["missed_grasp", "unknown_part", "unsteady", "unbalanced", "no_contact"]


@skill(fails=[*_FAILS, "unreachable", "blocked", "over_limit"])
async def regrasp(
    arm: Arm,
    gripper: Gripper,
    *,
    at: Pose | None = None,
    force: Positive[Force] | None = None,
    lift: Positive[Length] = 0.05,
    speed: Positive[Speed] = SPEED,
) -> Length:
    """Set the part down, take it again over its centre of mass and lift it.

    The fingers open only once a surface bears the part. If they have lost it, they look for it
    where it stood. Returns how far the grip has moved along the part's x axis.

    Args:
        at: Where to set it down, as for `place`. By default, where `pick` took it from.
            It must be flat: a part from a hole needs this, or it is let go on the rim.
        force: The new grip. By default, the same as before.
        lift: How far above the grip the approach starts, and the part ends.
        speed: The top speed on the way there.
    """
    spot, tool_T_part, force = at or gripper.source, gripper.part, force or gripper.grip
    if spot is None or tool_T_part is None:
        cure = 'take it with pick, or give close_gripper its "reach" and regrasp its "at"'
        raise Failure("unknown_part", f"nothing says where the part can stand; {cure}")
    refuse_grip(gripper, force)
    refuse_upside_down(spot, "at")
    grip, (along, across, up) = spot @ tool_T_part.inverse(), spot.rotation.T

    await _calm_down(arm)
    await _fly_over(arm, grip, up, lift, speed)
    width, middle = gripper.model.max_width, 0.0
    if _in_hand(gripper):
        width = min(gripper.state.width + _ROOM, width)
        middle = await Landing(arm, spot, grip).set_down()
    await _let_go(arm, gripper, width)
    stands, moved = spot.shifted(middle * along), 0.0
    grip = stands @ tool_T_part.inverse()

    for _ in range(_MOST_GRIPS):
        await descend(arm, grip, speed)
        await tare(arm)
        note_bias(arm)
        await close_gripper(gripper, force=force)
        # Friction in the joints tilts the tool a little, which a long part would magnify.
        tilt = grip.turn_to(arm.state.pose).dot(across) * across
        gripper.source, gripper.part = spot, grip.rotated(tilt).inverse() @ stands
        step = await _way_to_centre(arm, grip, spot)
        _refuse_loss(gripper)
        if not step:
            lifting = Lift(arm, grip.shifted(lift * up), speed)
            await lifting.rise()
            if _in_hand(gripper):
                await lifting.take_weight()
            _refuse_loss(gripper)
            return moved
        await Landing(arm, stands, grip).touch()
        await _let_go(arm, gripper, width)
        grip, moved = grip.shifted(step * along), moved + step
    raise Failure("unbalanced", f"the part still tips after {_MOST_GRIPS} grips")


async def _calm_down(arm: Arm) -> None:
    arm.hold()
    still, began = 0.0, arm.state.time
    while still < _CALM:
        passed = await tick()
        still = still + passed if norm(arm.state.velocity) < _STILL else 0.0
        if arm.state.time - began > _PATIENCE:
            raise Failure("blocked", f"the arm was still being pushed about after {_PATIENCE:g} s")


async def _fly_over(arm: Arm, grip: Pose, up: Array, lift: float, speed: float) -> None:
    """Rise first and come down last, so that a part which hangs low meets nothing on the way."""
    pose = arm.state.pose
    height = float((pose.position - grip.position).dot(up))
    if height < lift:
        await move_to(arm, pose=pose.shifted((lift - height) * up), speed=min(speed, LIFT_SPEED))
    await move_to(arm, pose=grip.shifted(max(height, lift) * up), speed=speed)


def _in_hand(gripper: Gripper) -> bool:
    """By the width, because `holding` flickers while a part chatters between the pads."""
    return gripper.state.width > EMPTY_WIDTH


def _refuse_loss(gripper: Gripper) -> None:
    if not _in_hand(gripper):
        raise Failure("missed_grasp", LOST)


async def _let_go(arm: Arm, gripper: Gripper, width: float) -> None:
    arm.hold()
    await open_gripper(gripper, width=width)


async def _way_to_centre(arm: Arm, grip: Pose, spot: Pose) -> float:
    """Lift the part a little, and say how far along its x axis to grip next; zero if here.

    It is weighed on the way up. At rest, a part that has tipped would lean on the table.
    """
    readings, height = [], 0.0
    while height < _TRIAL_LIFT:
        arm.track(grip.shifted(height * spot.axis("z")))
        height += _TRIAL_SPEED * await tick()
        readings.append(arm.state.wrench.vector)
    load = np.mean(readings[len(readings) // 2 :], axis=0)
    if load[2] < -RESIDUE:  # The stretched spring bears it, and would drop it at the next target.
        arm.hold()
        arm.tare((0, 0, load[2], 0, 0, 0))
    force, torque = load.reshape(2, 3) @ spot.rotation
    return 0.0 if abs(torque[1]) < _BALANCED else float(torque[1] / max(-force[2], _LIGHTEST))
