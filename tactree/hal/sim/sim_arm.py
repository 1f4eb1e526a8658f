"""A simulated arm and its wrist sensor, wired to the servo."""

from collections.abc import Callable, Mapping
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from tactree.controllers import records
from tactree.controllers.arm_model import JOINTS
from tactree.controllers.compiled import bound
from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.core.geometry import Pose
from tactree.hal import servo_link
from tactree.hal.arm import Arm, ArmState
from tactree.hal.rig import ForceSensorSpec, Limb
from tactree.hal.sim import plant, wiring
from tactree.hal.sim.contacts import TIMESTEP
from tactree.hal.sim.world import World
from tactree.hal.warming import Meanwhile


class SimArm:
    """Serves an `Arm`. Call `send`, then `serve` after each physics step, then `deliver`."""

    def __init__(self, arm: Arm, limb: Limb, world: World, dice: Dice) -> None:
        self._arm, self._limb = arm, limb
        self.plant = np.zeros(1, plant.PLANT)
        """The kernel's memory."""
        self._servo, self._rows = self.plant["servo"], self.plant["rows"][0]
        self.peak_force = self.plant["peak_force"]
        self.handle = self.plant["handle"]
        arm.torques = self._servo["torques"][0]
        self._ticks = 0
        self.send: Callable[[], None]
        self._obey()
        servo_link.describe(arm.model, arm.limits, TIMESTEP, self._servo["setup"])
        self._errors = wiring.SensorErrors(self.plant, dice)
        wiring.locate(limb, world, self.plant)
        self._fit_sensor(world)
        data = world.data
        joints = slice(first := self.plant["dof"].item(), first + JOINTS)
        data.qfrc_applied[joints] = data.qfrc_bias[joints]
        arrays = (
            *(self.plant, wiring.graspable_parts(limb, world), data.qpos, data.qvel, data.M),
            *(data.qfrc_bias, data.qfrc_applied, data.sensordata, data.cfrc_ext),
        )
        with Meanwhile(arm.model):
            self.serve = bound(plant.serve, *arrays)

    def deliver(self) -> None:
        rows = self._rows.copy()
        rows.setflags(write=False)
        arm = self._arm
        arm.state = ArmState(rows)
        if arm.resets != arm.resets_done:
            arm.stopped, arm.resets_done = "", arm.resets
            self._obey()
        self._ticks += 1
        if self._ticks * plant.CYCLES % plant.NOISE_CYCLES == 0:
            self._errors.draw_noise()

    def wire(self, arms: Mapping[str, "SimArm"]) -> tuple[NDArray[Any], NDArray[Any]] | None:
        """The bytes that this servo hears and those that its partner says, if it has one."""
        partner = arms.get(servo_link.partner_of(self._arm) or "")
        if partner is None or servo_link.partner_of(partner._arm) != self._arm.name:
            self._servo["heard"]["mode"] = records.HOLD
            return None
        return self._servo["heard"].view(np.uint8), partner._servo["said"].view(np.uint8)

    @property
    def sensor(self) -> str:
        """The name of the device that measures the wrench."""
        return self._limb.sensor or self._limb.name

    def abort(self) -> Abort:
        """Why `serve` reported a fault."""
        return servo_link.sensor_abort(self._servo["fault"].item(), self.sensor)

    def trip(self, cause: str) -> None:
        """Stop as a reflex would: hold, and ignore targets until the stop is reset."""
        self._arm.stopped = cause
        self._servo["command"]["mode"] = records.HOLD
        self.send = lambda: None

    def spoil(self, how: Literal["freeze", "nan"]) -> None:
        if how == "freeze":
            self.plant["stuck"] = True
            self._servo["setup"]["frozen_after"] = servo_link.FROZEN_AFTER
        else:
            self.plant["bias"] = np.nan

    def go_on_without_sensor(self) -> None:
        """Fall back on the arm's own estimate of the wrench."""
        self.plant["stuck"] = self._servo["fault"] = self._servo["repeated"] = 0
        self._draw_errors(self._limb.name, wiring.ESTIMATE)

    def _obey(self) -> None:
        self.send = servo_link.CommandWriter(self._arm, self._servo["command"]).write

    def _draw_errors(self, name: str, spec: ForceSensorSpec) -> None:
        self._errors.draw(name, spec)
        if spec.force_noise or spec.torque_noise:
            self._servo["setup"]["frozen_after"] = servo_link.FROZEN_AFTER

    def _fit_sensor(self, world: World) -> None:
        limb, setup = self._limb, self._servo["setup"]
        spec = world.rig.devices[limb.sensor] if limb.sensor else wiring.ESTIMATE
        assert isinstance(spec, ForceSensorSpec)
        self._draw_errors(self.sensor, spec)
        # The payload is known, as it is once a real cell has been calibrated.
        tool_T_sensor = limb.flange_T_tool.inverse() @ limb.flange_T_hand
        hand = world.model.body(f"{limb.name}/hand")
        centre = Pose(world.data.subtree_com[hand.id])
        setup["tool_T_sensor"], setup["payload"] = tool_T_sensor.matrix, hand.subtreemass
        setup["payload_centre"] = (world.pose(limb.name).inverse() @ centre).position
