"""A simulated gripper: its commands, and its reports."""

from typing import Any

from numpy.typing import NDArray

from tactree.controllers.arm_model import JOINTS
from tactree.hal.device import TICK
from tactree.hal.gripper import EMPTY_WIDTH, Gripper, GripperModel, GripperState
from tactree.hal.sim.arm_builder import DIRECT_DRIVE
from tactree.hal.sim.objects import Held
from tactree.hal.sim.plant import FINGER_STIFFNESS
from tactree.hal.sim.world import World

_AT_REST = 0.001
"""m/s"""
_AT_GOAL = 1e-5
"""m"""
_RATTLE = 0.001
"""m"""
_TRAVEL_FORCE = 5.0
"""N. The least with which the fingers move to a width, which is well above their drag."""
_RESTING_TICKS = 3
"""Fingers that are still for less may only be turning back."""
_RUNAWAY_TICKS = 10
"""Fingers that close unopposed for so long have lost their part. No pad yields that long."""


class Fingers:
    """The hand's drive, in a record that has the fields `plant.BODY`."""

    def __init__(self, model: GripperModel, body: NDArray[Any], world: World) -> None:
        self._model, self._body = model, body[0]
        self._drive = body[["finger_goal", "finger_setpoint", "finger_force"]]
        fingers = slice(first := self._body["dof"] + JOINTS, first + 2)
        self._positions, self._speeds = world.data.qpos[fingers], world.data.qvel[fingers]
        self._body["finger_goal"] = self._body["finger_setpoint"] = self._positions[0]
        self._body["finger_force"] = model.min_force

    def move(self, width: float, speed: float) -> None:
        self._body["finger_demand"] = 0.0
        self._aim(width / 2, speed, max(self._model.min_force, _TRAVEL_FORCE))

    def squeeze(self, speed: float, force: float) -> None:
        body, model = self._body, self._model
        if model.continuous_force:  # The drive works its way there from the force that it has.
            present = body["finger_force"] if body["finger_demand"] else model.min_force
            body["finger_demand"], force = force, present
        self._aim(-model.max_width, speed, force)

    def clamp(self, force: float) -> None:
        """The fingers touch a part already. Squeeze it at once, before it can fall."""
        self.squeeze(self._model.max_speed, force)
        self._body["finger_force"] = force
        self._body["finger_setpoint"] -= force / FINGER_STIFFNESS

    def stop(self) -> None:
        self._body["finger_goal"] = self._body["finger_setpoint"]

    def sense(self) -> tuple[float, bool, bool]:
        """The width, whether the fingers press with all their force, and whether they are done."""
        goal, setpoint, force = self._drive.item()
        width = max(sum(self._positions.tolist()), 0.0)
        stalled = abs(FINGER_STIFFNESS * (width / 2 - setpoint)) > 0.95 * force
        arrived = abs(goal - setpoint) < _AT_GOAL
        return width, stalled, (stalled or arrived) and abs(self._speeds.item(0)) < _AT_REST

    def unopposed(self) -> bool:
        """Whether nothing but their own drag holds the fingers back."""
        body = self._body
        top_speed = min(body["finger_force"] / DIRECT_DRIVE["damping"], body["finger_speed"])
        return bool(-self._speeds[0] > top_speed / 2)

    def _aim(self, goal: float, speed: float, force: float) -> None:
        body = self._body
        body["finger_goal"], body["finger_speed"], body["finger_force"] = goal, speed / 2, force


class SimGripper:
    """Serves a `Gripper`. Call `send` before each tick and `deliver` after it."""

    def __init__(self, gripper: Gripper, plant: NDArray[Any], world: World) -> None:
        self._gripper, self._fingers = gripper, Fingers(gripper.model, plant, world)
        self._report_ticks = round(gripper.model.report_period / TICK)
        self._target, self._finished, self._grasping = gripper.target, gripper.target.number, False
        self._resting = self._runaway = 0

    def start_holding(self, held: Held) -> None:
        held.tell(self._gripper)
        self.start_squeezing(held.force)

    def start_squeezing(self, force: float) -> None:
        """As a real hand that was left with a part: nobody has said where in it the part is."""
        if not self._gripper.grip:
            self._gripper.grasp(force)
        self._fingers.clamp(force)
        self._finished = self._gripper.target.number

    def send(self) -> None:
        target = self._gripper.target
        if target is self._target:
            return
        if target.number != self._target.number:
            self._resting = 0
        self._target = target
        if target.action == "stop":
            self._fingers.stop()
            return
        self._grasping = target.action == "grasp"
        if self._grasping:
            self._fingers.squeeze(target.speed, target.force)
        else:
            self._fingers.move(target.width, target.speed)

    def deliver(self, tick: int) -> None:
        if tick % self._report_ticks:
            return
        width, stalled, done = self._fingers.sense()
        continuous = self._gripper.model.continuous_force
        self._resting = self._resting + 1 if done else 0
        if self._resting >= (_RESTING_TICKS if continuous else 1):
            self._finished = self._target.number
        had_it = tick > 0 and self._gripper.state.holding
        if continuous:
            # A light grasp uses all its force just to close, and a rising one lags its demand.
            self._runaway = self._runaway + 1 if self._fingers.unopposed() else 0
            closed = self._finished == self._target.number and self._target.action == "grasp"
            stalled = (closed or had_it) and self._runaway < _RUNAWAY_TICKS
        elif had_it:  # A part that rattles unloads the drive, but only a lost one lets it close.
            stalled = stalled or self._gripper.state.width - width < _RATTLE
        holding = self._grasping and stalled and width > EMPTY_WIDTH
        self._gripper.state = GripperState(tick * TICK, width, holding, self._finished)
