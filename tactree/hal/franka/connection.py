"""The calls to libfranka that concern the arm. Only the loop's own process makes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import numpy as np
import pylibfranka as franka

from tactree.controllers.arm_model import JOINTS
from tactree.core.errors import Abort
from tactree.core.geometry import Pose
from tactree.hal.arms import MODEL_TOLERANCE
from tactree.hal.rig import Limb

_FLAGS = [name for name in dir(franka.Errors) if not name.startswith("_")]
_LINK_FLAG = "communication_constraints_violation"
_MODE_CURES = {
    "UserStopped": ("stop_button", "the stop button is pressed; release it"),
    "Guiding": ("not_ready", "the arm is being guided by hand; let go of its buttons"),
    "Other": ("not_ready", "the arm is not ready; in Desk, unlock its joints and activate FCI"),
}
ERRORS = (RuntimeError, franka.FrankaException)
"""All that libfranka raises. Its bindings derive some from the one and some from the other."""


def pose_of(columns: list[float]) -> Pose:
    """libfranka's matrices are stored column by column."""
    return Pose.from_matrix(np.reshape(columns, (4, 4)).T.copy())


@contextmanager
def blaming(device: str, host: str) -> Iterator[None]:
    """Turn what libfranka raises into an abort that names the device."""
    try:
        yield
    except franka.RealtimeException as error:
        cure = 'use a PREEMPT_RT kernel; "tactree doctor" says how'
        raise Abort("not_ready", f"{device} needs real-time priority ({error}); {cure}") from None
    except franka.NetworkException as error:
        raise Abort("link_lost", f"no link to {device} at {host} ({error})") from None
    except ERRORS as error:
        raise Abort("device_lost", f"{device} at {host}: {str(error).splitlines()[0]}") from None


def connect(host: str, realtime: bool) -> tuple[Any, Any]:
    """The robot, and a fresh state of it."""
    config = franka.RealtimeConfig.kEnforce if realtime else franka.RealtimeConfig.kIgnore
    robot = franka.Robot(host, config)
    return robot, fresh_state(robot)


def fresh_state(robot: Any) -> Any:
    """States queue up while nobody reads, so the first after a pause is an old one."""
    robot.read_once()
    return robot.read_once()


class Connection:
    """An arm under torque control, or else under a protective stop."""

    def __init__(self, limb: Limb) -> None:
        assert limb.spec.host is not None
        self._limb = limb
        self._robot, state = connect(limb.spec.host, limb.spec.realtime)
        if conflict := limb.tool_conflict(pose_of(state.F_T_NE)):
            raise Abort("not_ready", conflict)
        self.model = self._robot.load_model()
        self._control: Any = None
        self._command = franka.Torques([0.0] * JOINTS)
        self.started = False
        """Whether the robot has been set up as the cell says."""
        self.stopped = ""
        """The cause of the protective stop, while one lasts."""
        self._heed_mode(state)

    def start(self) -> None:
        """Set the arm up as the cell says, and take control of it, unless it is stopped."""
        if not self.stopped:
            self._configure()
            self._control, self.started = self._robot.start_torque_control(), True

    def read(self) -> Any:
        """Wait for the next state."""
        if self._control is not None:
            try:
                return self._control.readOnce()[0]
            except franka.ControlException as error:
                self._lose_control(error)
        state = self._robot.read_once()
        self._heed_mode(state)
        return state

    def write(self, torques: Sequence[float]) -> None:
        if self._control is not None:
            try:
                self._command.tau_J = torques
                self._control.writeOnce(self._command)
            except franka.ControlException as error:
                self._lose_control(error)

    def recover(self) -> None:
        """Clear a protective stop. If the robot refuses, the stop stays."""
        with suppress(franka.CommandException, franka.ControlException):
            self._robot.automatic_error_recovery()
        self.stopped = ""
        self._heed_mode(fresh_state(self._robot))
        self.start()

    def finish(self, torques: Sequence[float]) -> None:
        """Hand the arm back to the robot's own controller, which holds it where it is."""
        if self._control is not None:
            last = franka.Torques(torques)
            last.motion_finished = True
            self._control.writeOnce(last)

    def _configure(self) -> None:
        limb, robot = self._limb, self._robot
        payload, collision = limb.spec.payload, limb.spec.collision
        # Desk's end effector, NE, comes first; the cell's tool is set relative to it.
        tool = pose_of(fresh_state(robot).F_T_NE).inverse() @ limb.flange_T_tool
        robot.set_EE(tool.matrix.T.ravel().tolist())
        robot.set_K(np.eye(4).ravel().tolist())
        robot.set_load(payload.mass, payload.centre.tolist(), payload.inertia.ravel().tolist())
        joints = (collision.joint_share * limb.model.top_torque).tolist()
        tool_loads = [collision.force] * 3 + [collision.torque] * 3
        robot.set_collision_behavior(joints, joints, tool_loads, tool_loads)

        state = fresh_state(robot)
        theirs, ours = limb.spec.base @ pose_of(state.O_T_EE), limb.model.forward(np.array(state.q))
        distance, angle = ours.distance_to(theirs), ours.angle_to(theirs)
        if distance > MODEL_TOLERANCE[0] or angle > MODEL_TOLERANCE[1]:
            apart = f"{distance * 1e3:.0f} mm and {np.degrees(angle):.1f}°"
            raise Abort("not_ready", f"{limb.name} reports its tool {apart} from where an FR3's is")

    def _lose_control(self, error: Exception) -> None:
        self._control = None
        self._heed_mode(fresh_state(self._robot))
        if not self.stopped:
            raise error

    def _heed_mode(self, state: Any) -> None:
        """The mode decides, since the error flags can clear while a reflex is still latched."""
        mode = state.robot_mode.name
        if mode in _MODE_CURES:
            reason, cure = _MODE_CURES[mode]
            raise Abort(reason, f"{self._limb.name}: {cure}")
        if mode == "Reflex" and not self.stopped:
            errors = state.current_errors, state.last_motion_errors
            flags = [name for name in _FLAGS if any(getattr(each, name) for each in errors)]
            if _LINK_FLAG in flags and self.started:
                cure = 'run "tactree doctor" to check the link and the timing'
                raise Abort("link_lost", f"{self._limb.name} missed too many commands; {cure}")
            self.stopped = ", ".join(flags) or "a reflex that is still latched"
