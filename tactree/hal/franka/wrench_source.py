"""Where the real robot's servo gets its wrench: a wrist sensor, or else the arm's own estimate."""

from operator import neg, sub
from struct import Struct
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tactree.controllers.servo import GRAVITY
from tactree.core.errors import Abort
from tactree.core.geometry import Pose, Wrench
from tactree.hal.mailbox import Mailbox
from tactree.hal.rig import ForceSensorSpec, Limb

_SIX = Struct("6d")


class WrenchSource:
    """Writes `servo["reading"]` in each cycle."""

    def __init__(
        self, limb: Limb, spec: ForceSensorSpec | None, sensor: Mailbox | None, servo: NDArray[Any]
    ) -> None:
        self._limb, self._spec, self._sensor, self._servo = limb, spec, sensor, servo
        self._reading = servo["reading"][0].data
        self._offset: list[float] | None = None
        if spec is not None and sensor is not None:
            setup, mount = servo["setup"], spec.mount or limb.flange_T_hand
            payload = spec.payload or limb.usual_payload
            self._tool_T_sensor = limb.flange_T_tool.inverse() @ mount
            self._wrench = sensor.letter["wrench"].data
            setup["tool_T_sensor"], setup["payload"] = self._tool_T_sensor.matrix, payload.mass
            setup["payload_centre"] = (self._tool_T_sensor @ Pose(payload.centre)).position

    def read(self, state: Any) -> bool:
        """Returns False if the wrench cannot be known, as near a singularity."""
        if self._sensor is None:
            estimate = state.K_F_ext_hat_K
            # libfranka counts what the tool applies, and gives six zeros where it cannot tell.
            _SIX.pack_into(self._reading, 0, *map(neg, estimate))
            return any(estimate)
        self._sensor.fetch()
        if self._offset is None:
            self._offset = np.subtract(self._wrench, self._expected(state)).tolist()
        _SIX.pack_into(self._reading, 0, *map(sub, self._wrench, self._offset))
        return True

    def forget_offset(self) -> None:
        """For one that was found while the robot's estimate did not know the payload yet."""
        self._offset = None

    def fall_back(self) -> bool:
        """Go on with the estimate, if the cell allows that. Returns whether it does."""
        if self._sensor is None or not (self._spec and self._spec.optional):
            return False
        servo, self._sensor = self._servo, None
        servo["setup"]["tool_T_sensor"], servo["setup"]["payload"] = np.eye(4), 0.0
        servo["fault"] = servo["repeated"] = 0
        return True

    def _expected(self, state: Any) -> NDArray[np.float64]:
        """What a sensor with no offset would read now, going by the arm's own estimate.

        A strain gauge drifts by many newtons from day to day. Simply zeroing it at the start
        would hide any contact that the tool is already in, from the skills and from the limits.
        """
        estimate, setup = np.negative(state.K_F_ext_hat_K), self._servo["setup"][0]
        if not estimate.any():
            raise Abort("not_ready", f"{self._limb.name} stands at a singularity; guide it away")
        down = -self._limb.model.forward(np.array(state.q)).rotation[2]
        weight = Wrench(setup["payload"] * GRAVITY * down, point=setup["payload_centre"])
        loads = (weight, Wrench(estimate[:3], estimate[3:]))
        total = np.sum([load.at(self._tool_T_sensor).vector for load in loads], axis=0)
        expected: NDArray[np.float64] = (total.reshape(2, 3) @ self._tool_T_sensor.rotation).ravel()
        return expected
