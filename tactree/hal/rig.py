"""A cell's devices as its file declares them, whichever back end then opens them."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from math import degrees, pi, radians
from typing import Annotated, ClassVar, Literal, TypeAlias, cast

from tactree.controllers.arm_model import ArmModel
from tactree.controllers.limits import Limits
from tactree.core.chance import Between
from tactree.core.errors import suggest
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array, Force, Joints, NonNegative, Range, Torque
from tactree.hal.arm import Arm
from tactree.hal.arms import ARMS
from tactree.hal.device import TICK, Device
from tactree.hal.envelope import Envelope
from tactree.hal.force_sensor import ForceSensor
from tactree.hal.franka_shapes import envelope_of
from tactree.hal.gripper import Gripper, GripperModel
from tactree.hal.loads import HAND_LENGTH, HAND_PAYLOAD, REACH, Collision, Payload
from tactree.hal.peripheral import Peripheral
from tactree.hal.shapes import Carried, KeepOut

Port: TypeAlias = Annotated[int, Range(min=1, max=65535)]

FRANKA_HAND = GripperModel(
    max_width=0.08, max_speed=0.1, min_force=30.0, max_force=70.0, report_period=0.1
)
FORCE_GRIPPER = replace(FRANKA_HAND, min_force=0.1, report_period=TICK, continuous_force=True)
"""The same fingers on a drive that controls their force."""
HAND_TURN = Pose(rpy=(0, 0, -pi / 4))
"""How the hand is bolted on. The tool's axes are the same without one."""
SENSOR_LENGTH = 0.035
"""m that a wrist sensor and its adapters add to the flange."""
_TOOL_TOLERANCE = 0.003, radians(2)
"""m and rad between the tool that a cell assumes and the robot's own end effector."""


def _check_reach(key: str, pose: Pose | None) -> None:
    if pose is not None and (length := norm(pose.position)) > REACH:
        cause = f"{key} lies {length:g} m from the flange, and the whole arm reaches {REACH} m"
        raise ValueError(f"{cause}; check its units")


@dataclass(frozen=True)
class ArmSpec:
    """A Franka arm."""

    interface: ClassVar[type[Device]] = Arm
    type: Literal["panda", "fr3"]
    base: Pose = field(default_factory=Pose)
    """Where the arm stands. Only a cell's second arm needs this."""
    tool: Pose | None = None
    """The tool point in the flange's frame. By default, between the pads of the gripper."""
    carries: Mapping[str, Carried] = field(default_factory=dict)
    """Boxes round what else rides on the flange, or is held, for the check before each motion."""
    start: Joints | None = None
    """Simulation only: the joint angles at the start. By default, home."""
    joint_friction: Between[NonNegative[Torque]] = field(default=Between(0.1, 0.3))
    """Simulation only: the dry friction of each joint, which the controller is not told."""
    host: str | None = None
    """Hardware only: the robot's address. There is no default."""
    realtime: bool = True
    """Hardware only: whether to refuse to run without a real-time kernel."""
    payload: Payload = field(default_factory=Payload)
    """Hardware only: what the arm carries beyond Desk's end effector, in the flange's frame."""
    collision: Collision = field(default_factory=Collision)
    """Hardware only: the thresholds of the robot's own reflex."""
    optional: bool = False
    """Whether a run may go on without this device."""

    def __post_init__(self) -> None:
        _check_reach("tool", self.tool)
        if self.start is not None and not ARMS[self.type].allows(self.start):
            raise ValueError(f"start lies outside the joint range of the {self.type}")


@dataclass(frozen=True)
class GripperSpec:
    """The Franka Hand; or, in simulation only, a gripper of its shape with continuous force."""

    interface: ClassVar[type[Device]] = Gripper
    type: Literal["franka_hand", "force_gripper"]
    arm: str | None = None
    """The arm that carries it, in a cell with several."""
    optional: bool = False
    """Whether a run may go on without this device."""

    @property
    def model(self) -> GripperModel:
        return FRANKA_HAND if self.type == "franka_hand" else FORCE_GRIPPER


@dataclass(frozen=True)
class ForceSensorSpec:
    """A six-axis force/torque sensor between the flange and the hand."""

    interface: ClassVar[type[Device]] = ForceSensor
    type: Literal["force_torque"]
    arm: str | None = None
    """The arm that carries it, in a cell with several."""
    host: str | None = None
    """Hardware only: the address of its ATI Net F/T box. There is no default."""
    port: Port = 49152
    """Hardware only: the box's UDP port for readings."""
    http_port: Port = 80
    """Hardware only: the box's port for its calibration."""
    mount: Pose | None = None
    """Hardware only: its own frame in the flange's. By default, the hand's mounting face."""
    payload: Payload | None = None
    """Hardware only: what hangs on it, in its own frame. By default, the Franka Hand."""
    force_noise: NonNegative[Force] = 0.05
    """Simulation only: the standard deviation of each sample."""
    torque_noise: NonNegative[Torque] = 0.002
    """Simulation only: the standard deviation of each sample."""
    force_bias: NonNegative[Force] = 1.0
    """Simulation only: the most that each axis is off by, for a whole trial."""
    torque_bias: NonNegative[Torque] = 0.02
    """Simulation only: the most that each axis is off by, for a whole trial."""
    optional: bool = False
    """Whether a run may go on without this device."""

    def __post_init__(self) -> None:
        _check_reach("mount", self.mount)


DeviceSpec: TypeAlias = ArmSpec | GripperSpec | ForceSensorSpec | Peripheral


@dataclass(frozen=True)
class Limb:
    """One arm, with the names of what it carries."""

    name: str
    spec: ArmSpec
    gripper: str | None
    sensor: str | None
    gripper_model: GripperModel = FRANKA_HAND

    @cached_property
    def flange_T_hand(self) -> Pose:
        """The face that the hand is bolted to, which is where a wrist sensor measures."""
        return HAND_TURN.shifted((0, 0, SENSOR_LENGTH if self.sensor else 0))

    @cached_property
    def flange_T_tool(self) -> Pose:
        return self.spec.tool or self.flange_T_hand.shifted(
            (0, 0, HAND_LENGTH if self.gripper else 0)
        )

    @cached_property
    def model(self) -> ArmModel:
        return ARMS[self.spec.type].mounted(self.spec.base, self.flange_T_tool)

    def tool_conflict(self, flange_T_end: Pose) -> str | None:
        """The cause and the cure, if a tool that is only assumed is not the robot's own."""
        ours = self.flange_T_tool
        distance, angle = ours.distance_to(flange_T_end), ours.angle_to(flange_T_end)
        if self.spec.tool or (distance <= _TOOL_TOLERANCE[0] and angle <= _TOOL_TOLERANCE[1]):
            return None
        return (
            f"the cell assumes a tool point {ours.z * 1e3:.1f} mm from the flange "
            f"({'with' if self.sensor else 'without'} a wrist sensor), and Desk's end effector is "
            f"at {flange_T_end.z * 1e3:.1f} mm: {distance * 1e3:.0f} mm and {degrees(angle):.0f}° "
            f'apart; measure it, then give {self.name} a "tool:" or correct Desk'
        )

    @property
    def usual_payload(self) -> Payload:
        """What hangs on a wrist sensor whose cell does not say."""
        return HAND_PAYLOAD if self.gripper else Payload()

    @property
    def start(self) -> Array:
        return self.model.home if self.spec.start is None else self.spec.start


@dataclass(frozen=True)
class Rig:
    """The devices by name, and the limits that bind them."""

    devices: Mapping[str, DeviceSpec]
    limits: Limits = field(default_factory=Limits)
    keep_out: Mapping[str, KeepOut] = field(default_factory=dict)
    """Boxes that no planned motion may bring an arm into, by name."""

    @cached_property
    def limbs(self) -> tuple[Limb, ...]:
        return tuple(
            self._limb(name, spec)
            for name, spec in self.devices.items()
            if isinstance(spec, ArmSpec)
        )

    @cached_property
    def peripherals(self) -> dict[str, Peripheral]:
        """The devices that bring their own drivers. Arms come first, since they carry others."""
        ordered = sorted(self.devices.items(), key=lambda item: item[0] not in self.arms)
        return {name: spec for name, spec in ordered if isinstance(spec, Peripheral)}

    @cached_property
    def arms(self) -> list[str]:
        """Their names, with those of plug-ins."""
        return [name for name, spec in self.devices.items() if issubclass(spec.interface, Arm)]

    @cached_property
    def envelopes(self) -> dict[str, Envelope]:
        return {name: envelope_of(self, name) for name in self.arms}

    def with_arms(self, kind: Literal["panda", "fr3"]) -> "Rig":
        """Raises `ValueError` if an arm then starts outside its joint range."""
        arms = {limb.name: replace(limb.spec, type=kind) for limb in self.limbs}
        return replace(self, devices={**self.devices, **arms})

    def carrier(self, name: str) -> str:
        """The arm that carries a device. Raises `ValueError` if the cell leaves that open."""
        spec, arms = self.devices[name], self.arms
        if isinstance(spec, ArmSpec) or name in arms:
            return name
        if spec.arm is None and len(arms) == 1:
            return arms[0]
        if spec.arm is None or spec.arm not in arms:
            raise ValueError(f'{name} needs "arm:" to name an arm; {suggest(spec.arm or "", arms)}')
        return spec.arm

    def new_devices(self) -> dict[str, Device]:
        """Fresh interfaces to every device, for a back end to serve."""
        devices: dict[str, Device] = {}
        for limb in self.limbs:
            arm = devices[limb.name] = Arm(limb.name, limb.model, self.limits)
            if limb.gripper:
                devices[limb.gripper] = arm.gripper = Gripper(limb.gripper, limb.gripper_model)
            if limb.sensor:
                devices[limb.sensor] = ForceSensor(limb.sensor, arm)
        for name, spec in self.peripherals.items():
            devices[name] = device = spec.create(name, self, devices)
            if isinstance(device, Gripper):
                cast(Arm, devices[self.carrier(name)]).gripper = device
        for name, envelope in self.envelopes.items():
            cast(Arm, devices[name]).envelope = envelope
        return devices

    def _limb(self, name: str, spec: ArmSpec) -> Limb:
        gripper, sensor = self._carried(GripperSpec, name), self._carried(ForceSensorSpec, name)
        model = cast(GripperSpec, self.devices[gripper]).model if gripper else FRANKA_HAND
        return Limb(name, spec, gripper, sensor, model)

    def _carried(self, kind: type[DeviceSpec], arm: str) -> str | None:
        names = [
            name
            for name, spec in self.devices.items()
            if isinstance(spec, kind) and self.carrier(name) == arm
        ]
        if len(names) > 1:
            raise ValueError(f"{arm} cannot carry both {names[0]} and {names[1]}; remove one")
        return names[0] if names else None
