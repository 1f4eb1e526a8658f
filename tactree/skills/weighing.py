"""Weighing the tool, by tilting it about where it stands."""

from math import radians

import numpy as np

from tactree.controllers.servo import GRAVITY
from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.loads import Payload
from tactree.perception.payload import PayloadFit, fit_payload, weight_of
from tactree.skills.motion import move_to
from tactree.skills.paths import plan_line
from tactree.skills.waiting import tick

TILT = radians(25)
"""Each way about the base's x and y. It swings four tenths of the weight sideways."""
TURN_SPEED = 0.4
"""rad/s. The most that the cell's limits should allow meanwhile."""
_SPEED = 0.02
"""m/s. The tool point only has to make up for sagging."""
_CONTACT = 12.0
"""N of change in one move. An unknown payload of up to 2 kg causes less."""
_SETTLING, _AVERAGING = 20, 30
"""Ticks in each pose."""
_AXES = ((1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0))


async def weigh_tool(arm: Arm, tool_T_sensor: Pose, assumed: Payload) -> PayloadFit:
    """Fit what hangs on the wrist sensor, and end where the tool began.

    Args:
        assumed: The payload whose weight the servo has taken off the readings.
    """
    if arm.gripper and arm.gripper.state.holding:
        raise Failure("already_holding", "the part in the hand would be weighed too; let go of it")
    start = arm.state.pose
    tilts = [start.rotated(TILT * np.array(axis)) for axis in _AXES]
    for pose in tilts:  # Fail now, if at all, and not with the tool at an angle.
        plan_line(arm, pose, _SPEED)
        await tick()
    rows = [await _measure(arm, tool_T_sensor)]
    for pose in (*tilts, start):
        await move_to(arm, pose=pose, speed=_SPEED, force=_CONTACT)
        rows.append(await _measure(arm, tool_T_sensor))
    gravities, loads = np.hsplit(np.array(rows), [3])
    return fit_payload(gravities, loads + weight_of(assumed, gravities))


async def _measure(arm: Arm, tool_T_sensor: Pose) -> Array:
    """The mean gravity, force and torque at rest, in the sensor's frame."""
    rows = []
    for _ in range(_SETTLING + _AVERAGING):
        await tick()
        sensor = arm.state.pose @ tool_T_sensor
        load = arm.state.wrench.at(sensor)
        rows.append(np.array(((0, 0, -GRAVITY), load.force, load.torque)) @ sensor.rotation)
    mean: Array = np.mean(rows[_SETTLING:], axis=0).ravel()
    return mean
