"""Behaviour-tree skills for robots that work by touch.

Each public name is imported when it is first used, so that the command line starts quickly.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tactree.cells.cell import Cell as Cell
    from tactree.cells.loading import load_cell as load_cell
    from tactree.core.errors import Abort as Abort
    from tactree.core.errors import Failure as Failure
    from tactree.core.errors import InputError as InputError
    from tactree.core.geometry import Pose as Pose
    from tactree.core.geometry import Wrench as Wrench
    from tactree.core.quantities import Acceleration as Acceleration
    from tactree.core.quantities import Angle as Angle
    from tactree.core.quantities import Angles as Angles
    from tactree.core.quantities import AngularSpeed as AngularSpeed
    from tactree.core.quantities import Direction as Direction
    from tactree.core.quantities import Duration as Duration
    from tactree.core.quantities import Force as Force
    from tactree.core.quantities import Joints as Joints
    from tactree.core.quantities import Length as Length
    from tactree.core.quantities import Mass as Mass
    from tactree.core.quantities import NonNegative as NonNegative
    from tactree.core.quantities import Position as Position
    from tactree.core.quantities import Positive as Positive
    from tactree.core.quantities import Range as Range
    from tactree.core.quantities import Speed as Speed
    from tactree.core.quantities import Stiffness as Stiffness
    from tactree.core.quantities import Torque as Torque
    from tactree.hal.arm import Arm as Arm
    from tactree.hal.arm import ArmState as ArmState
    from tactree.hal.arm import ArmView as ArmView
    from tactree.hal.camera import Camera as Camera
    from tactree.hal.camera import CameraState as CameraState
    from tactree.hal.camera import Intrinsics as Intrinsics
    from tactree.hal.device import Actuator as Actuator
    from tactree.hal.device import Device as Device
    from tactree.hal.force_sensor import ForceSensor as ForceSensor
    from tactree.hal.gripper import Gripper as Gripper
    from tactree.hal.gripper import GripperState as GripperState
    from tactree.hal.gripper import GripperView as GripperView
    from tactree.hal.gripper import needs_continuous_force as needs_continuous_force
    from tactree.hal.operator import Question as Question
    from tactree.hal.peripheral import Driver as Driver
    from tactree.hal.peripheral import Peripheral as Peripheral
    from tactree.hal.signals import Signals as Signals
    from tactree.hal.touch import Fingertips as Fingertips
    from tactree.hal.touch import PadLayout as PadLayout
    from tactree.hal.touch import TouchState as TouchState
    from tactree.perception.policy.model import declare_policy as declare_policy
    from tactree.runs.comparing import compare as compare
    from tactree.runs.contrast import Contrast as Contrast
    from tactree.runs.evaluation import Evaluation as Evaluation
    from tactree.runs.record.reading import read_record as read_record
    from tactree.runs.record.replay import replay as replay
    from tactree.runs.rehearsal import rehearse as rehearse
    from tactree.runs.result import Result as Result
    from tactree.runs.run import Observer as Observer
    from tactree.runs.run import Run as Run
    from tactree.runs.task import Task as Task
    from tactree.runs.task import check as check
    from tactree.runs.task import load as load
    from tactree.skills.model import Skill as Skill
    from tactree.skills.model import background as background
    from tactree.skills.model import skill as skill
    from tactree.skills.model import tick as tick

    __version__: str

_EXPORTS = {
    "cells.cell": "Cell",
    "cells.loading": "load_cell",
    "core.errors": "Abort Failure InputError",
    "core.geometry": "Pose Wrench",
    "core.quantities": "Acceleration Angle Angles AngularSpeed Direction Duration Force "
    "Joints Length Mass NonNegative Position Positive Range Speed Stiffness Torque",
    "hal.arm": "Arm ArmState ArmView",
    "hal.camera": "Camera CameraState Intrinsics",
    "hal.device": "Actuator Device",
    "hal.force_sensor": "ForceSensor",
    "hal.gripper": "Gripper GripperState GripperView needs_continuous_force",
    "hal.operator": "Question",
    "hal.peripheral": "Driver Peripheral",
    "hal.signals": "Signals",
    "hal.touch": "Fingertips PadLayout TouchState",
    "perception.policy.model": "declare_policy",
    "runs.comparing": "compare",
    "runs.contrast": "Contrast",
    "runs.evaluation": "Evaluation",
    "runs.record.reading": "read_record",
    "runs.record.replay": "replay",
    "runs.rehearsal": "rehearse",
    "runs.result": "Result",
    "runs.run": "Observer Run",
    "runs.task": "Task check load",
    "skills.model": "Skill background skill tick",
}
_HOMES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if not TYPE_CHECKING:  # A type checker would take `__getattr__` to mean that any name will do.
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name == "__version__":
            return import_module("importlib.metadata").version("tactree")
        if name not in _HOMES:
            raise AttributeError(f"module 'tactree' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"tactree.{_HOMES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return __all__
