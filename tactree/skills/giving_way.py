"""Letting a part that is fixed in a bearing decide where the hand stands."""

import numpy as np

from tactree.core.geometry import Pose
from tactree.hal.arm import AXES, STIFFNESS, Arm
from tactree.hal.device import TICK

TURN_STIFFNESS = 20.0
"""N·m/rad. Softer than usual, so that a stop is met gently."""
_TILT_RATE = 3.0
"""1/s at which a torque dies away. With the tool point pinned, the whole arm swings about it, and
the servo's own torque axes, which are tuned for the wrist's inertia, would ring."""


class GivingWay:
    """Keeps the force on the tool at zero, and the torque about the first `tilting` axes."""

    def __init__(self, arm: Arm, frame: Pose, tilting: int) -> None:
        """`frame` stands where it does at the start, and its origin rides with the tool."""
        self._arm, self._frame, self._tilting = arm, frame, np.arange(3) < tilting
        self._tool_T_frame = arm.state.pose.inverse() @ frame
        self._tilt = np.zeros(3)
        self._springs = (*STIFFNESS[:3], *np.where(self._tilting, STIFFNESS[3:], TURN_STIFFNESS))
        lever = arm.state.pose.distance_to(frame)
        # Turning about a distant origin strains the linear spring too.
        self._gain = _TILT_RATE * TICK / (STIFFNESS[3] + STIFFNESS[0] * lever**2)

    @property
    def frame(self) -> Pose:
        """Where the frame has got to."""
        return self._arm.state.pose @ self._tool_T_frame

    def track(self, pose: Pose) -> None:
        """Call this once a tick, in place of the arm's own."""
        axes, torque = self._frame.rotation, self._arm.state.wrench.at(self.frame).torque
        self._tilt += self._gain * axes @ (self._tilting * (torque @ axes))
        self._arm.track(
            pose.rotated(self._tilt, self._frame.position),
            frame=self._frame,
            stiffness=self._springs,
            force_axes=AXES[:3],
        )
