"""An arm's geometry and ratings, and the questions that skills ask of them."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from math import degrees

import numpy as np

from tactree.core.geometry import Pose, frozen
from tactree.core.quantities import Array

JOINTS = 7
LEAST_DEXTERITY = 0.01
"""An eighth of what a Franka has at home. No Cartesian motion goes nearer to a singularity."""
JOINT_MARGIN = 0.05
"""rad. No target comes closer than this to a joint's stop."""
RATINGS = ("top_speed", "braking", "speed_offset", "top_torque")
"""The fields of an `ArmModel` that limit each joint."""


@dataclass(frozen=True)
class ArmModel:
    """Seven revolute joints, each about its own z axis.

    The compiled kinematics load on first use, so that checking a tree never imports Numba.
    """

    origins: tuple[Pose, ...]
    """Each joint's frame in the one before it, and last the tool's in the seventh joint's."""
    lower: Array
    upper: Array
    top_speed: Array
    braking: Array
    speed_offset: Array
    """rad/s² and rad/s. At d from its stop, a joint may near it at √(2 · braking · d) − offset."""
    top_torque: Array
    torque_rate: float
    """N·m/s"""
    home: Array

    @cached_property
    def chain(self) -> Array:
        """`origins` as the kernels take them."""
        return np.array([origin.matrix for origin in self.origins])

    @cached_property
    def span(self) -> Array:
        """The lowest and the highest target of each joint, as two rows."""
        return np.array((self.lower + JOINT_MARGIN, self.upper - JOINT_MARGIN))

    def mounted(self, base: Pose, flange_T_tool: Pose) -> ArmModel:
        """This arm standing at `base` and carrying a tool."""
        first, *middle, flange = self.origins
        return replace(self, origins=(base @ first, *middle, flange @ flange_T_tool))

    def allows(self, joints: Array) -> bool:
        return self.refusal(joints) is None

    def refusal(self, joints: Array) -> str | None:
        """Why these angles cannot be a target, if they cannot."""
        for joint, (angle, low, high) in enumerate(zip(joints, *self.span, strict=True), start=1):
            if not low <= angle <= high:
                return f"joint {joint} only goes from {degrees(low):.0f}° to {degrees(high):.0f}°"
        return None

    def forward(self, joints: Array) -> Pose:
        """The tool's pose at these joint angles."""
        return self._locate(joints)[0]

    def jacobian(self, joints: Array) -> Array:
        """The 6 × 7 map from joint speeds to the tool point's velocity and angular velocity."""
        return self._locate(joints)[1]

    def inverse(self, pose: Pose, near: Array | None = None) -> Array | None:
        """Joint angles within range, close to `near` or to home, that put the tool at `pose`."""
        path = self.follow(pose.matrix[np.newaxis], self.home if near is None else near)
        return path[0] if len(path) else None

    def follow(self, poses: Array, start: Array) -> Array:
        """Joint angles for each 4 × 4 pose in turn, from `start`, as far as the arm reaches."""
        from tactree.controllers import kinematics, records

        search, path = np.zeros(1, records.SEARCH), np.empty((len(poses), JOINTS))
        search["at"]["joints"] = np.reshape(start, JOINTS)
        home = frozen(self.home)  # Unpickled, it is writable, and would need a kernel of its own.
        reached = kinematics.follow(self.chain, self.span, home, search, frozen(poses), path)
        return frozen(path[:reached])

    def _locate(self, joints: Array) -> tuple[Pose, Array]:
        from tactree.controllers import kinematics

        matrix, jacobian = np.eye(4), np.empty((6, JOINTS))
        kinematics.locate(self.chain, np.array(joints, float).reshape(JOINTS), matrix, jacobian)
        return Pose.from_matrix(matrix), jacobian
