"""The simulator's own process: one cycle a millisecond, and never faster."""

import gc
import logging
import select
from collections.abc import Callable
from multiprocessing.connection import Connection
from time import monotonic, sleep
from typing import Any

from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.core.geometry import norm
from tactree.hal.mailbox import Mailbox
from tactree.hal.rehearsal.physics import PERIOD
from tactree.hal.rehearsal.station import Station
from tactree.hal.rehearsal.stragglers import Stragglers
from tactree.hal.rig import Rig
from tactree.hal.sim.robot import DIVERGED
from tactree.hal.sim.scene import Scene
from tactree.hal.sim.world import World

_REQUEST_CYCLES = 5
"""Cycles between looks at the TCP commands, and at the owner's requests, and between scenes."""
_SETTLING_CYCLES = 20
_LEAST_WINDOW = 0.7 * PERIOD
"""s that a driver has for its answer, even while the simulator makes up for a late cycle."""


class Room:
    """The world and its robots. The owner's requests are calls to these methods."""

    def __init__(self, rig: Rig, scene: Scene, dice: Dice, torque_unit: str) -> None:
        self._world = World(rig, scene, dice, PERIOD)
        self.stations = {
            limb.name: Station(limb, self._world, dice, torque_unit) for limb in rig.limbs
        }
        self._cycle, self._stragglers = 0, Stragglers()
        if scene.grip:
            holder = next(limb.name for limb in rig.limbs if limb.gripper)
            self.stations[holder].start_holding(scene.grip.held.force)
        for station in self.stations.values():
            station.body.sense()
        for _ in range(_SETTLING_CYCLES):
            self._advance()

    def run(self, owner: Connection, scenes: Mailbox, lock_step: bool) -> None:
        """Returns when the owner hangs up."""
        stations, due = list(self.stations.values()), monotonic()
        while True:
            now = monotonic()
            due = max(due + PERIOD, now + _LEAST_WINDOW)
            sleep(due - now)
            for station in stations:
                station.arm.listen(lock_step)
            if self._cycle % _REQUEST_CYCLES == 0:
                if lock_step:
                    self._stragglers.wait()
                for station in stations:
                    station.take_requests()
                if select.select([owner], [], [], 0)[0] and not self._answer(owner):
                    return
            self._advance()
            if self._cycle % _REQUEST_CYCLES == 0:
                self._show(scenes)

    def at_station(self, arm: str, method: str, *arguments: Any) -> Any:
        return getattr(self.stations[arm], method)(*arguments)

    def keep_pace_with(self, pid: int) -> None:
        self._stragglers.add(pid)

    def meddle(self, act: Callable[..., None], *arguments: Any) -> None:
        act(self._world, *arguments)

    def _show(self, scenes: Mailbox) -> None:
        peak = max(station.body.peak_force.item() for station in self.stations.values())
        scenes.letter["qpos"], scenes.letter["peak_force"] = self._world.data.qpos, peak
        boxes = (station.body.box[0] for station in self.stations.values())
        scenes.letter["force"] = max(norm(it["forces"].sum(axis=0)) / it["window"] for it in boxes)
        scenes.post()

    def _advance(self) -> None:
        world = self._world
        for station in self.stations.values():
            station.body.actuate()
        world.step()
        self._cycle += 1
        if self._cycle % _REQUEST_CYCLES == 0 and world.data.warning.number[DIVERGED].any():
            raise Abort("simulation_unstable", "the physics diverged; do two objects overlap?")
        for station in self.stations.values():
            station.publish(self._cycle)

    def _answer(self, owner: Connection) -> bool:
        try:
            method, arguments = owner.recv()
        except EOFError:
            return False
        try:
            owner.send(getattr(self, method)(*arguments))
        except (KeyError, ValueError, FileNotFoundError) as error:
            owner.send(error)
        return True


def simulate(
    ready: Callable[[object], None],
    owner: Connection,
    scenes: Mailbox,
    rig: Rig,
    scene: Scene,
    dice: Dice,
    lock_step: bool,
    torque_unit: str,
) -> None:
    # franky-sim logs a traceback for each answer to a client that has just died.
    logging.getLogger("franky_sim").setLevel(logging.CRITICAL)
    room = Room(rig, scene, dice, torque_unit)
    devices = dict(rig.devices)
    for station in room.stations.values():
        devices |= station.devices()
    gc.collect()
    gc.freeze()
    ready((devices, dice.drawn))
    room.run(owner, scenes, lock_step)
