"""A cell's devices in MuJoCo, in lock-step with the tree."""

from collections.abc import Callable
from typing import Literal, cast

import mujoco

from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.hal.arm import Arm
from tactree.hal.device import TICK, Actuator
from tactree.hal.drivers import Drivers
from tactree.hal.gripper import Gripper
from tactree.hal.rig import Rig
from tactree.hal.sim.plant import CYCLES
from tactree.hal.sim.scene import Scene
from tactree.hal.sim.sim_arm import SimArm
from tactree.hal.sim.sim_gripper import SimGripper
from tactree.hal.sim.simulated import SimulatedRobot
from tactree.hal.sim.world import World

DIVERGED = slice(
    int(mujoco.mjtWarning.mjWARN_CONTACTFULL), int(mujoco.mjtWarning.mjWARN_BADQACC) + 1
)
"""The warnings after which MuJoCo's results mean nothing: lost contacts, and runaway numbers."""


class SimRobot(SimulatedRobot):
    """Everything that happens follows from the rig, the scene and the dice."""

    def __init__(self, rig: Rig, scene: Scene, dice: Dice) -> None:
        self.world = World(rig, scene, dice)
        self.devices = rig.new_devices()
        self.arms: dict[str, SimArm] = {}
        self._grippers: list[SimGripper] = []
        for limb in rig.limbs:
            arm = SimArm(cast(Arm, self.devices[limb.name]), limb, self.world, dice)
            self.arms[limb.name] = arm
            if limb.gripper:
                gripper = cast(Gripper, self.devices[limb.gripper])
                self._grippers.append(SimGripper(gripper, arm.plant, self.world))
                if scene.remains and (force := scene.remains.grips.get(limb.gripper)):
                    self._grippers[-1].start_squeezing(force)
        self._arms = list(self.arms.values())
        if scene.remains:
            self.peak_force, self.search_force = (
                scene.remains.peak_force,
                scene.remains.search_force,
            )
        elif scene.grip:
            self._grippers[0].start_holding(scene.grip.held)
        self._warnings = self.world.data.warning.number[DIVERGED]
        self._unplugged: list[str] = []
        self.drivers = Drivers(
            rig, self.devices, lambda spec, device: spec.simulate(device, self.world, dice)
        )
        self._tick = -1
        self.step()

    def step(self) -> None:
        self._refuse_divergence()  # Stepped on from there, MuJoCo may crash.
        arms, faulty = self._arms, None
        for arm in arms:
            arm.send()
        for gripper in self._grippers:
            gripper.send()
        if peripherals := self.drivers.serving:
            self.drivers.send()
        wires = [wire for arm in arms if (wire := arm.wire(self.arms))] if len(arms) > 1 else ()
        for _ in range(CYCLES):
            self.world.step()
            for arm in arms:
                if arm.serve():
                    faulty = arm
            for heard, said in wires:
                heard[:] = said
        self._tick = tick = self._tick + 1
        self.time = tick * TICK
        self._refuse_divergence()
        for arm in arms:
            arm.deliver()
            self.weigh(arm.peak_force.item())
            arm.peak_force[0] = 0.0
        for gripper in self._grippers:
            gripper.deliver(tick)
        for grip in self.world.grips.values():
            grip.update()
        if self.world.bends.cartons:
            self.world.bends.update()
        if peripherals:
            self._hear_peripherals()
        for witness in self.witnesses:
            witness()
        if faulty:
            self._lose(faulty.sensor, faulty.abort())
        while self._unplugged:
            name = self._unplugged.pop()
            self._lose(name, Abort("device_lost", f"{name} has stopped answering"))

    def meddle(self, act: Callable[..., None], *arguments: object) -> None:
        act(self.world, *arguments)

    def spoil(self, sensor: str, how: Literal["freeze", "nan"]) -> None:
        """Make a sensor's readings useless. It is for the servo, or the drivers, to notice."""
        self.drivers.spoil(sensor, how, self.time)
        for arm in self._arms:
            if arm.sensor == sensor and self.devices[sensor].available:
                arm.spoil(how)

    def trip_reflex(self, name: str) -> None:
        """Have an arm's own reflex stop it."""
        if name in self.arms:
            self.arms[name].trip("a simulated collision")

    def unplug(self, device: str) -> None:
        """Lose a device, as of the next step."""
        self._unplugged.append(device)

    def close(self) -> None:
        self.drivers.close()

    def _refuse_divergence(self) -> None:
        if any(self._warnings.tolist()):
            raise Abort("simulation_unstable", "the physics diverged; do two objects overlap?")

    def _hear_peripherals(self) -> None:
        try:
            self.drivers.receive(self.time)
        except Abort:
            self.hold()
            raise

    def _lose(self, name: str, abort: Abort) -> None:
        device = self.devices[name]
        if not self.world.rig.devices[name].optional:
            self.hold()
            raise abort
        if name in self.drivers.serving:
            self.drivers.lose(name, abort)
        device.available = False
        if isinstance(device, Actuator):
            device.hold()
        for arm in self._arms:
            if arm.sensor == name:
                arm.go_on_without_sensor()
