"""A cell's devices on real hardware, paced by the first arm's own clock."""

import gc
from collections import deque
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from typing import cast

import numpy as np

from tactree.controllers import sample
from tactree.controllers.blending import blended
from tactree.core.errors import Abort
from tactree.core.geometry import norm
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.device import TICK, Robot
from tactree.hal.drivers import Drivers
from tactree.hal.franka.arm_link import ArmLink
from tactree.hal.franka.hand import HandLink
from tactree.hal.franka.letters import MESSAGE, READING
from tactree.hal.gripper import Gripper
from tactree.hal.mailbox import Mailbox
from tactree.hal.netft import stream
from tactree.hal.rig import ForceSensorSpec, Limb, Rig
from tactree.hal.warming import plan_nothing
from tactree.hal.worker import Worker

_PEAK_CYCLES = 20
_LAST_WORDS = 0.5
"""s"""


class FrankaRobot(Robot):
    """Opening it takes control of each arm, which holds where it stands. Raises `Abort` if not.

    From the first `step` on, the arms expect another at least every 100 ms.
    """

    real_time = True

    def __init__(self, rig: Rig) -> None:
        self.devices, self._rig = rig.new_devices(), rig
        self.arms: dict[str, ArmLink] = {}
        self._hands: dict[str, HandLink] = {}
        self.sensors: dict[str, Worker] = {}
        self._forces: dict[str, deque[Array]] = {}
        with ExitStack() as opened:
            self.drivers = Drivers(rig, self.devices, lambda spec, device: spec.connect(device))
            opened.callback(self.drivers.close)
            self._lines = {limb.name: Mailbox(MESSAGE) for limb in rig.limbs if len(rig.limbs) > 1}
            for line in self._lines.values():
                opened.callback(line.close)
            for limb in rig.limbs:
                self._open(limb, opened)
            opened.callback(gc.unfreeze)
            self._warm_up()
            self._receive()
            self._opened = opened.pop_all()

    def step(self) -> None:
        for arm in self.arms.values():
            arm.send()
        try:
            self._receive()
            # Only now, since the arms may have reported that the tree hung and the run is over.
            for hand in self._hands.values():
                hand.send()
            self.drivers.send()
        except Abort as abort:
            self.hold()
            for arm in self.arms.values():
                arm.send()
            if abort.reason == "sensor_stale":  # The loop sees only silence; a worker knows why.
                for name, worker in self.sensors.items():
                    self._serve(name, partial(worker.check, _LAST_WORDS))
            raise

    def close(self) -> None:
        self._opened.close()

    def _open(self, limb: Limb, opened: ExitStack) -> None:
        """The sensor comes first and the arm last, so that a failure leaves the arm untouched."""
        spec, readings = None, None
        if limb.sensor:
            spec, readings = cast(ForceSensorSpec, self._rig.devices[limb.sensor]), Mailbox(READING)
            opened.callback(readings.close)
            worker = Worker(limb.sensor, stream, limb.sensor, spec, readings, fds=[readings.fd])
            opened.callback(worker.close)
            self.sensors[limb.sensor] = worker
        if limb.gripper:
            gripper = cast(Gripper, self.devices[limb.gripper])
            self._hands[limb.gripper] = hand = HandLink(gripper, str(limb.spec.host), opened)
            self._serve(limb.gripper, hand.worker.wait_until_ready)
        if limb.sensor and not self._serve(limb.sensor, self.sensors[limb.sensor].wait_until_ready):
            spec, readings = None, None
        arm = cast(Arm, self.devices[limb.name])
        self.arms[limb.name] = ArmLink(arm, limb, spec, readings, self._lines, opened)
        self._forces[limb.name] = deque(maxlen=_PEAK_CYCLES)

    def _warm_up(self) -> None:
        """Do now what would otherwise stall a tick for longer than the watchdog allows."""
        for limb in self._rig.limbs:
            plan_nothing(limb.model, cast(Arm, self.devices[limb.name]).envelope)
            home = limb.model.forward(limb.model.home)
            blended((home, home.shifted((0, 0, 0.1)), home), 0.01, 1.0, 1.0, TICK)
        gc.collect()
        gc.freeze()
        for name, link in self.arms.items():
            self._serve(name, link.worker.wait_until_ready)

    def _receive(self) -> None:
        for name, worker in self.sensors.items():
            self._serve(name, worker.check)
        for limb in self._rig.limbs:
            link = self.arms[limb.name]
            if self._serve(limb.name, link.receive):
                self._weigh(link.arm)
            if limb.sensor and link.sensor_lost:
                self.devices[limb.sensor].available = False
        self.time = max(link.arm.state.time for link in self.arms.values())
        for name, hand in self._hands.items():
            self._serve(name, partial(hand.receive, self.time))
        self.drivers.receive(self.time)

    def _serve(self, name: str, call: Callable[..., object]) -> bool:
        """Make a call on a device's behalf, and say whether the device is still there."""
        device = self.devices[name]
        try:
            if device.available:
                call()
        except Abort:
            # An arm's stop button and watchdog end the run even where the arm is optional.
            if not self._rig.devices[name].optional or isinstance(device, Arm):
                raise
            device.available = False
        return device.available

    def _weigh(self, arm: Arm) -> None:
        recent = self._forces[arm.name]
        recent.extend(arm.state.rows[:, sample.WRENCH : sample.WRENCH + 3])
        self.peak_force = max(self.peak_force, norm(np.mean(recent, axis=0)))
