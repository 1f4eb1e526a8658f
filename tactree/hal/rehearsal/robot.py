"""A simulated cell's devices, served by the real driver."""

from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import Literal, cast

from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.hal.camera import Camera
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.device import Device
from tactree.hal.drivers import Drivers
from tactree.hal.franka.robot import FrankaRobot
from tactree.hal.gripper import Gripper
from tactree.hal.peripheral import Driver, Peripheral
from tactree.hal.rehearsal.simulator import Simulator
from tactree.hal.rehearsal.truth import Truth
from tactree.hal.rig import Rig
from tactree.hal.signals import Signals
from tactree.hal.signals_spec import SignalsSpec
from tactree.hal.sim.scene import Scene
from tactree.hal.sim.sim_camera import SimCamera
from tactree.hal.sim.simulated import SimulatedRobot


class RehearsedRobot(SimulatedRobot):
    """A `FrankaRobot` and the `Simulator` that it talks to. Nothing real is ever opened."""

    real_time = True

    def __init__(self, rig: Rig, scene: Scene, dice: Dice) -> None:
        self._dice = dice
        self.truths: dict[str, Truth] = {}
        """Each arm's at the end, once this is closed, if the simulator lived until then."""
        with ExitStack() as opened:
            self.simulator = opened.enter_context(Simulator(rig, scene, dice))
            opened.callback(self._take_stock)
            self.world, self._rig = self.simulator.world(), self.simulator.rig
            rig = self._rig
            own = {name: spec for name, spec in rig.devices.items() if name not in rig.peripherals}
            self._driver = opened.enter_context(FrankaRobot(replace(rig, devices=own)))
            self.simulator.keep_pace_with(self._driver)
            self.devices = dict(self._driver.devices)
            if scene.grip:
                holder = next(limb.gripper for limb in rig.limbs if limb.gripper)
                scene.grip.held.tell(cast(Gripper, self.devices[holder]))
            for name, spec in rig.peripherals.items():
                self.devices[name] = spec.create(name, rig, self.devices)
            self._peripherals = Drivers(rig, self.devices, self._stand_in)
            opened.callback(self._peripherals.close)
            self._catch_up()
            self._opened = opened.pop_all()

    def step(self) -> None:
        try:
            self._driver.step()
        except Abort:
            self.simulator.check()  # Its own account says more than the link that it broke.
            raise
        self._peripherals.send()
        self._catch_up()
        for witness in self.witnesses:
            witness()

    def close(self) -> None:
        self._opened.close()

    def meddle(self, act: Callable[..., None], *arguments: object) -> None:
        self.simulator.meddle(act, *arguments)

    def spoil(self, sensor: str, how: Literal["freeze", "nan"]) -> None:
        """A Net F/T box sends whole numbers, so in place of NaN it reports an overload."""
        if sensor in self._rig.peripherals:
            self._peripherals.spoil(sensor, how, self.time)
        elif how == "freeze":
            self.simulator.freeze_sensor(self._rig.carrier(sensor))
        else:
            self.simulator.saturate_sensor(self._rig.carrier(sensor))

    def trip_reflex(self, name: str) -> None:
        self.simulator.trip_reflex(arm=name)

    def unplug(self, device: str) -> None:
        if device in self._rig.peripherals:
            self._peripherals.lose(device, Abort("device_lost", f"{device} has stopped answering"))
        for limb in self._rig.limbs:
            if device == limb.sensor:
                self.simulator.silence_sensor(limb.name)
            elif device == limb.gripper:
                self.simulator.unplug_hand(limb.name)
            elif device == limb.name:
                self.simulator.unplug_arm(limb.name)

    def _stand_in(self, spec: Peripheral, device: Device) -> Driver:
        """A camera only looks, so the copy of the world serves it. Signals follow their script."""
        if isinstance(spec, SignalsSpec):
            return spec.simulate(cast(Signals, device), self.world, self._dice, self.meddle)
        if not isinstance(spec, CameraSpec):
            raise Abort("device_lost", f"{device.name} cannot be rehearsed")
        driver = SimCamera(cast(Camera, device), spec, self.world, self._dice)
        driver.warm_up()
        return driver

    def _catch_up(self) -> None:
        self.simulator.world()
        self.time, self.peak_force = self._driver.time, self.simulator.peak_force
        self.weigh(self.simulator.force)
        self._peripherals.receive(self.time)

    def _take_stock(self) -> None:
        self.simulator.world()
        self.peak_force = self.simulator.peak_force
        with suppress(Abort):
            self.truths = {limb.name: self.simulator.truth(limb.name) for limb in self._rig.limbs}
