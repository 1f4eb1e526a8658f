"""How each kind of device is recorded and played back. A new kind is one more entry of `KINDS`."""

import math
import struct
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from tactree.controllers import sample
from tactree.core.errors import Abort
from tactree.core.quantities import Array
from tactree.hal.arm import Arm, ArmState, CartesianTarget, Follow, JointTarget, Lead
from tactree.hal.camera import Camera
from tactree.hal.declared import declared
from tactree.hal.device import Device
from tactree.hal.gripper import Gripper, GripperState, GripperTarget
from tactree.hal.signals import Signals
from tactree.hal.touch import Fingertips
from tactree.runs.record import cameras, fingertips, signals
from tactree.runs.record.model import ACTIONS, MODES, ArmTrace, GripperTrace, Table
from tactree.runs.record.plugged import Plugged
from tactree.runs.record.schemas import layout

Tables = Mapping[str, Table]


@dataclass(frozen=True)
class Kind:
    """One kind of device.

    Its `state` table has a row a tick, with the field `available`. So has its `target` table, if
    it has one; that is what a replay compares. Any other table may have any number of rows.
    """

    interface: type[Device]
    tables: Mapping[str, str]
    """The definition of each table's rows."""
    take: Callable[[Any], tuple[bytes, ...]]
    """This tick's rows for each table in turn. It runs on the tick, so it must be quick."""
    play: Callable[[Any, Tables], Iterator[None]] | None = None
    """Gives the device its next state at each `next`. Older records may lack newer fields."""
    plot: tuple[str, Callable[[Tables], Array]] | None = None
    """A definition with only `float64` fields, and those numbers for each tick."""
    words: Mapping[str, tuple[str, ...]] | None = None
    """What the numbers in some fields of the target stand for."""


_ARM_TABLES = {
    "state": """\
bool available
uint32 samples  # how many this tick brought
uint32 resets_done
uint8[64] stopped  # the cause of a protective stop, as UTF-8 padded with zeros""",
    "samples": """\
float64 time
float64[7] joints
float64[7] joint_speeds
float64[16] pose  # the tool's homogeneous matrix, by rows
float64[6] twist
float64[6] wrench
float64[6] mean_wrench  # over this tick so far""",
    "target": """\
uint8 mode  # 0 hold, 1 cartesian, 2 joints, 3 lead, 4 follow; what a mode does not use is NaN
uint32 holds  # how often the arm has been told to hold
uint32 resets  # and to clear a protective stop
float64 carried  # the weight of the part in the hand
float64[6] zero  # what taring takes off the wrench
float64[16] pose
float64[6] stiffness
float64[6] wrench
bool[6] force_axes
float64[16] frame
float64[7] joints
float64[7] joint_stiffness""",
}
_ARM_PLOT = "\n".join(
    f"float64 {name}"
    for name in (
        *("x", "y", "z", "roll", "pitch", "yaw", "target_x", "target_y", "target_z"),
        *("force_x", "force_y", "force_z", "torque_x", "torque_y", "torque_z"),
    )
)
_ARM_STATE = struct.Struct("<?II64s").pack
_ARM_COUNTS = struct.Struct("<BIId").pack
_NAN = struct.pack("<d", math.nan)
_NO_FRAME, _NO_JOINTS = _NAN * 16, _NAN * 14
_NOT_CARTESIAN = _NAN * 28 + bytes(6) + _NO_FRAME


def _take_arm(arm: Arm) -> tuple[bytes, ...]:
    target = arm.target
    parts: tuple[bytes, ...]
    if type(target) is CartesianTarget:
        pose, stiffness, wrench, force_axes, frame = target
        mode = 1
        parts = (
            pose.matrix.tobytes(),
            stiffness.tobytes(),
            wrench.tobytes(),
            bytes(force_axes),
            _NO_FRAME if frame is None else frame.matrix.tobytes(),
            _NO_JOINTS,
        )
    elif type(target) is JointTarget:
        mode, parts = 2, (_NOT_CARTESIAN, target.joints.tobytes(), target.stiffness.tobytes())
    elif type(target) is Lead:
        mode, parts = 3, (_NOT_CARTESIAN, _NO_JOINTS)
    elif type(target) is Follow:
        springs = _NAN * 7 if target.joint_stiffness is None else target.joint_stiffness.tobytes()
        spring = (_NAN * 16, target.stiffness.tobytes(), _NAN * 6, bytes(6), _NO_FRAME)
        mode, parts = 4, (*spring, _NAN * 7, springs)
    else:
        mode, parts = 0, (_NOT_CARTESIAN, _NO_JOINTS)
    try:
        rows = arm.state.rows
    except Abort:  # A fake arm that has been led where no joint angles would take it.
        rows = vars(ArmState)["rows"].fget(arm.state).copy()
        rows[:, sample.ANGLES : sample.POSE] = math.nan
    counts = _ARM_COUNTS(mode, arm.holds, arm.resets, arm.carried)
    state = _ARM_STATE(arm.available, len(rows), arm.resets_done, arm.stopped.encode())
    return state, rows.tobytes(), b"".join((counts, arm.zero.tobytes(), *parts))


def _ends(tables: Tables) -> Table:
    """Where each tick's samples end."""
    return np.cumsum(tables["state"]["samples"], dtype=np.int64)


def _last_samples(tables: Tables) -> Table:
    """Each tick's newest. `take` copies whole rows, where indexing would go field by field."""
    last: Table = tables["samples"].take(_ends(tables) - 1)
    return last


def _sample_rows(tables: Tables) -> Array:
    known = layout(_ARM_TABLES["samples"]).names or ()
    rows = np.column_stack([tables["samples"][name] for name in known])
    rows.setflags(write=False)
    return rows


def _play_arm(arm: Arm, tables: Tables) -> Iterator[None]:
    states, ticks = tables["state"], np.split(_sample_rows(tables), _ends(tables)[:-1])
    for state, rows in zip(states, ticks, strict=True):
        arm.state = ArmState(rows)
        arm.stopped = state["stopped"].tobytes().rstrip(b"\0").decode(errors="ignore")
        arm.resets_done = int(state["resets_done"])
        yield


def _plot_arm(tables: Tables) -> Array:
    last = _last_samples(tables)
    pose = last["pose"].reshape(-1, 4, 4)
    roll = np.arctan2(pose[:, 2, 1], pose[:, 2, 2])
    pitch = np.arctan2(-pose[:, 2, 0], np.hypot(pose[:, 2, 1], pose[:, 2, 2]))
    yaw = np.arctan2(pose[:, 1, 0], pose[:, 0, 0])
    wanted = tables["target"]["pose"][:, 3:12:4]
    return np.column_stack((pose[:, :3, 3], roll, pitch, yaw, wanted, last["mean_wrench"]))


def arm_trace(time: Array, tables: Tables) -> ArmTrace:
    last, target = _last_samples(tables), tables["target"]
    return ArmTrace(
        time=time,
        available=tables["state"]["available"],
        joints=last["joints"],
        pose=last["pose"].reshape(-1, 4, 4),
        wrench=last["mean_wrench"],
        samples=_sample_rows(tables),
        mode=target["mode"],
        target_pose=target["pose"].reshape(-1, 4, 4),
        target_wrench=target["wrench"],
        force_axes=target["force_axes"],
        stiffness=target["stiffness"],
        target_joints=target["joints"],
    )


_GRIPPER_TABLES = {
    "state": """\
bool available
float64 time  # of the gripper's last report
float64 width
bool holding
uint32 finished  # the number of the last target that has run its course""",
    "target": """\
uint8 action  # 0 stop, 1 move, 2 grasp
uint32 number
float64 width
float64 speed
float64 force""",
}
_GRIPPER_STATE = struct.Struct("<?dd?I").pack
_GRIPPER_TARGET = struct.Struct("<BIddd").pack


def _take_gripper(gripper: Gripper) -> tuple[bytes, ...]:
    state, target = gripper.state, gripper.target
    return (
        _GRIPPER_STATE(gripper.available, state.time, state.width, state.holding, state.finished),
        _GRIPPER_TARGET(
            ACTIONS.index(target.action), target.number, target.width, target.speed, target.force
        ),
    )


def _play_gripper(gripper: Gripper, tables: Tables) -> Iterator[None]:
    first = tables["target"][["action", "number", "width", "speed", "force"]][0].tolist()
    # Whether the run began with a part in the hand. Past the start, the tree has set the target.
    if (action := ACTIONS[first[0]]) != "stop" and gripper.target.number != first[1]:
        gripper.target = GripperTarget(first[1], action, *first[2:])
        gripper.grip = gripper.target.force
    for row in tables["state"][["time", "width", "holding", "finished"]].tolist():
        gripper.state = GripperState(*row)
        yield


def gripper_trace(time: Array, tables: Tables) -> GripperTrace:
    state, target = tables["state"], tables["target"]
    return GripperTrace(
        time=time,
        available=state["available"],
        width=state["width"],
        holding=state["holding"],
        action=target["action"],
        target_width=target["width"],
        target_force=target["force"],
    )


def _take_presence(device: Device) -> tuple[bytes, ...]:
    return (b"\1" if device.available else b"\0",)


KINDS = {
    "arm": Kind(Arm, _ARM_TABLES, _take_arm, _play_arm, (_ARM_PLOT, _plot_arm), {"mode": MODES}),
    "gripper": Kind(
        Gripper, _GRIPPER_TABLES, _take_gripper, _play_gripper, words={"action": ACTIONS}
    ),
    "camera": Kind(Camera, cameras.TABLES, cameras.take, cameras.play),
    "fingertips": Kind(Fingertips, fingertips.TABLES, fingertips.take, fingertips.play),
    # Last, for a device with no state of its own. A wrist sensor reads through its arm.
    "device": Kind(Device, {"state": "bool available"}, _take_presence),
}


def kind_of(device: Device) -> str:
    """A plug-in's device with a state or a target of its own becomes a kind on first sight."""
    if isinstance(device, Signals):
        name, words = signals.kind_name(device), signals.words(device)
        KINDS[name] = Kind(Signals, signals.tables(device), signals.take, signals.play, words=words)
        return name
    interface = type(device)
    if interface in (Arm, Gripper) or declared(interface) in ({}, declared(Gripper)):
        return next(name for name, kind in KINDS.items() if isinstance(device, kind.interface))
    if (name := f"{interface.__module__}.{interface.__name__}".replace(".", "_")) not in KINDS:
        own = Plugged(interface)
        KINDS[name] = Kind(interface, own.tables, own.take, own.play, words=own.words)
    return name
