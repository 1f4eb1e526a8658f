"""One simulated robot on its own loopback address: an arm, its hand and its wrist sensor."""

from contextlib import ExitStack
from dataclasses import replace

import numpy as np

from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.core.quantities import Array
from tactree.hal import inertias
from tactree.hal.loads import Payload
from tactree.hal.rehearsal.arm_server import ArmServer
from tactree.hal.rehearsal.body import Body
from tactree.hal.rehearsal.hand_server import HandServer
from tactree.hal.rehearsal.netft_server import NetFTServer
from tactree.hal.rehearsal.physics import NO_REFLEX, PERIOD
from tactree.hal.rehearsal.truth import Truth
from tactree.hal.rehearsal.wire import Reflex
from tactree.hal.rig import FRANKA_HAND, DeviceSpec, ForceSensorSpec, Limb
from tactree.hal.sim import meddling
from tactree.hal.sim.plant import NOISE_CYCLES
from tactree.hal.sim.sim_gripper import Fingers
from tactree.hal.sim.world import World

_HOSTS = [f"127.0.0.{number}" for number in range(1, 255)]
_HAND_CYCLES = round(FRANKA_HAND.report_period / PERIOD)


class Station:
    def __init__(self, limb: Limb, world: World, dice: Dice, torque_unit: str) -> None:
        self._limb, self._world = limb, world
        self.body = Body(limb, world, dice)
        self._fingers = Fingers(FRANKA_HAND, self.body.box, world) if limb.gripper else None
        self._hand: HandServer | None = None
        self._claim_address()
        self._wrist = NetFTServer(self.host, torque_unit=torque_unit) if limb.sensor else None
        self._shove = np.zeros(3)

    def devices(self) -> dict[str, DeviceSpec]:
        """The specs by which a driver finds this station."""
        limb = self._limb
        specs: dict[str, DeviceSpec] = {}
        specs[limb.name] = replace(limb.spec, host=self.host, realtime=False)
        if limb.sensor and self._wrist:
            spec = self._world.rig.devices[limb.sensor]
            assert isinstance(spec, ForceSensorSpec)
            specs[limb.sensor] = replace(
                spec,
                host=self.host,
                port=self._wrist.port,
                http_port=self._wrist.http_port,
                mount=None,
                payload=None if limb.gripper else Payload(inertias.BARE_FLANGE.mass),
            )
        return specs

    def start_holding(self, force: float) -> None:
        assert self._hand is not None
        self._hand.fingers.clamp(force)
        self._hand.grasped = True

    def take_requests(self) -> None:
        self.arm.process_commands()
        if self._hand:
            self._hand.process_commands()

    def publish(self, cycle: int) -> None:
        """Sense, and send what is due. The wrist goes first, since the arm wakes the driver."""
        if (reflex := self.body.sense()) != NO_REFLEX:
            self.arm.trip(Reflex(reflex))
        if self._wrist:
            self._wrist.send(self.body.reading.tolist())
        self.arm.send(cycle)
        if self._hand and cycle % _HAND_CYCLES == 0:
            self._hand.report(cycle)
        if cycle % NOISE_CYCLES == 0:
            self.body.draw_noise()

    def truth(self) -> Truth:
        arm, body = self.arm, self.body
        return Truth(
            time=self._world.data.time,
            joints=body.joints.copy(),
            speeds=body.speeds.copy(),
            pose=self._world.pose(self._limb.name),
            width=self._fingers.sense()[0] if self._fingers else None,
            force=body.box["forces"][0].mean(axis=0),
            peak_force=body.peak_force.item(),
            mode=arm.mode.name.removeprefix("k"),
            top_torque=arm.top_torque,
            top_torque_step=arm.top_torque_step,
            cycles=arm.cycles,
            missed=arm.missed,
            longest_miss=arm.longest_miss,
            reflexes=dict(arm.reflexes),
        )

    def trip(self, reflex: Reflex | None) -> None:
        self.arm.trip(reflex)

    def press_stop(self, pressed: bool) -> None:
        self.arm.press_stop(pressed)

    def blind_estimate(self, blind: bool) -> None:
        self.body.box["blind"] = blind

    def shove(self, force: Array) -> None:
        meddling.push(self._world, self._limb.name, force - self._shove)
        self._shove = force

    def unplug_arm(self) -> None:
        self.arm.reset_state()

    def unplug_hand(self) -> None:
        if self._hand:
            self._hand.reset_state()
            self._hand.cleanup()
        self._hand = None

    def spoil_sensor(self, how: str) -> None:
        """Freeze or silence the wrist sensor, or overload it."""
        if self._wrist is None:
            raise ValueError(f"{self._limb.name} has no wrist sensor")
        if how == "freeze":
            self._wrist.freeze()
        elif how == "silence":
            self._wrist.fall_silent()
        else:
            self.body.box["wrist"]["bias"] = np.inf

    def _claim_address(self) -> None:
        """libfranka's ports are fixed, so each robot needs an address to itself."""
        for self.host in _HOSTS:
            self.arm = ArmServer(self.body, self.host)
            self._hand = HandServer(self._fingers, self.host) if self._fingers else None
            with ExitStack() as bound:
                try:
                    for server in filter(None, (self.arm, self._hand)):
                        bound.callback(server.cleanup)
                        server.init()
                except OSError:
                    continue
                bound.pop_all()
                return
        cause = "ports 1337 and 1338 are taken on every loopback address"
        raise Abort("not_ready", f"{cause}; stop the program that holds them")
