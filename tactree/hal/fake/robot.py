"""A robot with no physics engine, for trying trees and testing skills in milliseconds."""

import math
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeVar

from numpy.typing import ArrayLike

from tactree.core.errors import Abort, suggest
from tactree.core.geometry import Pose, Wrench
from tactree.hal.arm import Arm
from tactree.hal.device import TICK, Actuator, Device, Robot
from tactree.hal.drivers import Drivers
from tactree.hal.fake.arm import FakeArm
from tactree.hal.fake.camera import FakeCamera, Picture
from tactree.hal.fake.fingertips import FakeFingertips
from tactree.hal.fake.gripper import FakeGripper, Part
from tactree.hal.fake.mechanisms import Button, Key
from tactree.hal.fake.sensors import Defect, Script, WrenchSensor, check_defect, timed
from tactree.hal.fake.surroundings import WALL_STIFFNESS, Wall
from tactree.hal.gripper import Gripper
from tactree.hal.rig import ArmSpec, ForceSensorSpec, GripperSpec, Rig
from tactree.hal.signals_script import ScriptedSignals
from tactree.hal.touch import Fingertips

STANDARD_RIG = Rig(
    {
        "arm": ArmSpec("panda"),
        "gripper": GripperSpec("franka_hand"),
        "wrist": ForceSensorSpec("force_torque"),
    }
)

_Device = TypeVar("_Device", bound=Device)
_Server = TypeVar("_Server")


class FakeRobot(Robot):
    """Massless tools on springs, in a room that holds only what a test adds. It has no noise.

    In a cell with several arms or grippers, `on=` names the one that an addition is for.
    """

    def __init__(self, rig: Rig = STANDARD_RIG) -> None:
        self.devices = rig.new_devices()
        self._rig, self._ticks = rig, 0
        self._lost_at: dict[str, float] = {}
        self._reflexes: list[tuple[float, FakeArm]] = []
        self._arms: dict[str, FakeArm] = {}
        for limb in rig.limbs:
            sensor = WrenchSensor(self.devices[limb.sensor or limb.name], self._lose)
            self._arms[limb.name] = FakeArm(self._all(Arm)[limb.name], limb.start, sensor)
        hands = (limb.gripper for limb in rig.limbs if limb.gripper)
        self._grippers = {name: FakeGripper(self._all(Gripper)[name]) for name in hands}
        self.drivers = Drivers(rig, self.devices, lambda spec, device: spec.fake(device))
        for name, driver in self._driven(FakeFingertips).items():
            for limb in rig.limbs:
                if (
                    limb.gripper
                    and rig.peripherals[name].carried
                    and limb.name == rig.carrier(name)
                ):
                    driver.share_grip(self._grippers[limb.gripper])
        self.drivers.receive(self.time)

    @property
    def arm(self) -> Arm:
        """The first arm."""
        return _pick(self._all(Arm), None, "arm")

    @property
    def gripper(self) -> Gripper:
        """The first gripper."""
        return _pick(self._all(Gripper), None, "gripper")

    def add_wall(
        self,
        *,
        x: float | None = None,
        y: float | None = None,
        z: float | None = None,
        stiffness: float = WALL_STIFFNESS,
        on: str | None = None,
    ) -> Wall:
        """Put a frictionless plane across one base axis, facing the tool point as it stands."""
        if sum(level is not None for level in (x, y, z)) != 1:
            raise ValueError("a wall takes exactly one of x, y and z")
        arm = _pick(self._arms, on, "arm")
        wall = Wall(x, y, z, stiffness)
        wall.face(arm.pose.position)
        arm.surroundings.walls.append(wall)
        return wall

    def add_force(
        self, force: Callable[[Pose], Wrench | ArrayLike], *, on: str | None = None
    ) -> None:
        """Apply `force(pose)` to the tool: a force, a force and a torque, or a `Wrench`."""
        _pick(self._arms, on, "arm").surroundings.forces.append(force)

    def add_part(self, *, width: float, on: str | None = None) -> Part:
        """Put a part between the fingers, wherever they go. Clear its `present` to drop it."""
        return _pick(self._grippers, on, "gripper").add_part(width)

    def add_button(
        self, *, at: Pose, force: float = 5.0, drop: float = 0.4, on: str | None = None
    ) -> Button:
        """Put a button's top `at` a frame, z out. At `force` it clicks, and loses this share."""
        arm = _pick(self._arms, on, "arm")
        button = Button(at, force, drop, lambda: arm.pose)
        self.add_force(button.load, on=on)
        return button

    def add_key(
        self,
        *,
        about: Pose,
        stops: tuple[float, float] = (-math.inf, math.inf),
        friction: float = 0.1,
        slips_at: float = math.inf,
        width: float = 0.004,
        on: str | None = None,
    ) -> Key:
        """Put a part between the fingers that only turns about a frame's z axis, as far as `stops`.

        `friction` and `slips_at` are the torques at which it turns, and at which the grip slips.
        """
        arm = _pick(self._arms, on, "arm")
        name = next(limb.gripper for limb in self._rig.limbs if on in (None, limb.name))
        hand = _pick(self._grippers, name or "", "gripper")
        hand.add_part(width)
        key = Key(about, stops, friction, slips_at, lambda: arm.pose if hand.force else None)
        self.add_force(key.load, on=on)
        return key

    def script_wrench(self, script: Script[Wrench | ArrayLike], *, on: str | None = None) -> None:
        """From now on the arm reads this wrench, whatever the tool touches."""
        arm = _pick(self._arms, on, "arm")
        arm.sensor.script = timed(script, self.time)
        arm.read_again()

    def script_gripper(
        self, script: Mapping[str, Any] | Script[Mapping[str, Any]], *, on: str | None = None
    ) -> None:
        """From now on the gripper reports these fields, such as `{"holding": False}`."""
        gripper = _pick(self._grippers, on, "gripper")
        gripper.script = timed([script] if isinstance(script, Mapping) else script, self.time)
        gripper.follow_script(self.time)

    def script_camera(self, script: Script[Picture], *, on: str | None = None) -> None:
        """From now on the camera sees this. A sequence has one picture a tick, not a frame."""
        camera = _pick(self._driven(FakeCamera), on, "camera")
        camera.script = timed(script, self.time)
        camera.shoot(self.time)

    def script_touch(self, script: Script[ArrayLike], *, on: str | None = None) -> None:
        """From the next tick on the taxels feel these forces, broadcast to (fingers, taxels, 3).

        A function is asked for every sample. A sequence has one item a tick.
        """
        pads = _pick(self._driven(FakeFingertips), on, "fingertips")
        pads.script = script if callable(script) else _by_tick(script, self.time)

    def set_inputs(self, levels: Mapping[str, bool], *, on: str | None = None) -> None:
        """Give digital inputs these levels now. They keep them until a rule of the cell acts."""
        machine = _pick(self._driven(ScriptedSignals), on, "signals")
        for name, level in levels.items():
            machine.levels[_pick({it: it for it in machine.device.inputs}, name, "input")] = level
        machine.deliver()

    def break_sensor(self, name: str, defect: Defect, *, at: float | None = None) -> None:
        """From the time `at`, or from now, a sensor is frozen or NaN, or a device is lost."""
        at = self.time if at is None else at
        check_defect(defect)
        if defect == "lost":
            self._lost_at[_pick(self.devices, name, "device").name] = at
            return
        if name in (self._rig.peripherals if defect == "frozen" else self._all(Fingertips)):
            self.drivers.spoil(name, "freeze" if defect == "frozen" else "nan", at)
            return
        sensors = {arm.sensor.device.name: arm.sensor for arm in self._arms.values()}
        sensor = _pick(sensors, name, "force sensor")
        if defect == "frozen":
            sensor.frozen_at = at
        else:
            sensor.nan_at = at

    def trip_reflex(self, *, at: float | None = None, on: str | None = None) -> None:
        """At the time `at`, or now, the arm's own reflex stops it until `reset_stop`."""
        arm = _pick(self._arms, on, "arm")
        self._reflexes.append((self.time if at is None else at, arm))
        self._trip_due_reflexes()

    def step(self) -> None:
        self._ticks += 1
        self.time = self._ticks * TICK
        try:
            for name, at in self._lost_at.items():
                if self.time + TICK / 2 > at:
                    silence = Abort("device_lost", f"{name} has stopped answering")
                    self._lose(self.devices[name], silence)
            for arm in self._arms.values():
                self.peak_force = max(self.peak_force, arm.step(self.time))
            if self._reflexes:
                self._trip_due_reflexes()
            if self.drivers.serving:
                self.drivers.send()
                self.drivers.receive(self.time)
        except Abort:
            self.hold()
            raise
        for gripper in self._grippers.values():
            gripper.step(self.time)

    def close(self) -> None:
        self.drivers.close()

    def _trip_due_reflexes(self) -> None:
        for at, arm in list(self._reflexes):
            if self.time + TICK / 2 > at:
                self._reflexes.remove((at, arm))
                arm.trip("a simulated collision")

    def _lose(self, device: Device, abort: Abort) -> None:
        if not self._rig.devices[device.name].optional:
            raise abort
        if device.name in self.drivers.serving:
            self.drivers.lose(device.name, abort)
        if device.available and isinstance(device, Actuator):
            device.hold()
        device.available = False

    def _driven(self, kind: type[_Server]) -> dict[str, _Server]:
        return {name: one for name, one in self.drivers.serving.items() if isinstance(one, kind)}

    def _all(self, kind: type[_Device]) -> dict[str, _Device]:
        return {name: device for name, device in self.devices.items() if isinstance(device, kind)}


def _by_tick(items: Iterable[ArrayLike], now: float) -> Callable[[float], ArrayLike]:
    """The first item is for all the samples of the coming tick, whose last falls on its end."""
    return timed(items, now + 0.501 * TICK)


def _pick(servers: dict[str, _Server], name: str | None, kind: str) -> _Server:
    name = next(iter(servers), kind) if name is None else name
    if name not in servers:
        raise ValueError(f'this robot has no {kind} "{name}"; {suggest(name, servers)}')
    return servers[name]
