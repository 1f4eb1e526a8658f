"""Between an `Arm` and the compiled servo that drives it, on any back end that has one."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tactree.controllers import records
from tactree.controllers.arm_model import RATINGS, ArmModel
from tactree.controllers.limits import Limits
from tactree.controllers.records import Fault
from tactree.core.errors import Abort
from tactree.hal.arm import Arm, ArmTarget, CartesianTarget, Follow, JointTarget, Lead
from tactree.hal.device import TICK

FROZEN_AFTER = 0.03
"""s. Three ticks of one and the same reading, to the last bit, are no coincidence."""


def describe(model: ArmModel, limits: Limits, period: float, setup: NDArray[Any]) -> None:
    """Fill in a `SETUP` record, for a sensor at the tool point that carries no payload."""
    setup["period"], setup["cycles"] = period, round(TICK / period)
    for name in ("chain", "span", "home", *RATINGS, "torque_rate"):
        setup[name] = getattr(model, name)
    for name in ("force", "torque", "speed", "turn_speed"):
        setup[name] = getattr(limits, name)
    for name in ("top_speed", "speed", "turn_speed"):
        setup[name] *= limits.pace
    setup["workspace"] = limits.workspace.min, limits.workspace.max
    setup["tool_T_sensor"] = np.eye(4)
    setup["frozen_after"] = math.inf


def sensor_abort(fault: int, sensor: str) -> Abort:
    """The abort for a servo's fault."""
    if fault == Fault.FROZEN:
        return Abort("sensor_stale", f"{sensor} has repeated one reading for {FROZEN_AFTER} s")
    return Abort("sensor_not_finite", f"{sensor} sent a reading that is not a finite number")


def partner_of(arm: Arm) -> str | None:
    """The name of the arm that this one is told to lead or to follow."""
    return arm.target.partner.name if isinstance(arm.target, Lead | Follow) else None


class CommandWriter:
    """Copies an arm's target into a `COMMAND` record, skipping what has not changed."""

    def __init__(self, arm: Arm, command: NDArray[Any]) -> None:
        self._arm = arm
        self._fields = {name: command[name] for name in records.COMMAND.names or ()}
        self._written: dict[str, object] = {}
        self._target: ArmTarget | None = None

    def write(self) -> None:
        arm, put = self._arm, self._put
        put("zero", arm.zero)
        put("carried", arm.carried)
        target = arm.target
        if target is self._target:
            return
        self._target = target
        put("holds", arm.holds)
        if type(target) is CartesianTarget:
            pose, stiffness, wrench, force_axes, frame = target
            put("mode", records.CARTESIAN)
            put("pose", pose.matrix)
            put("stiffness", stiffness)
            put("wrench", wrench)
            put("force_axes", force_axes)
            put("framed", frame is not None)
            if frame is not None:
                put("frame", frame.matrix)
        elif type(target) is JointTarget:
            put("mode", records.JOINT)
            put("joints", target.joints)
            put("joint_stiffness", target.stiffness)
        elif type(target) is Lead:
            put("mode", records.LEAD)
            put("viscosity", target.viscosity)
        elif type(target) is Follow:
            put("mode", records.FOLLOW)
            put("stiffness", target.stiffness)
            put("diagonal", target.joint_stiffness is not None)
            if target.joint_stiffness is not None:
                put("joint_stiffness", target.joint_stiffness)
        else:
            put("mode", records.HOLD)

    def _put(self, name: str, value: object) -> None:
        if value is not self._written.get(name):
            self._fields[name][...] = self._written[name] = value
