"""Starting the protocol simulator, looking at its truth, and making accidents happen in it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from multiprocessing import Pipe
from multiprocessing.connection import Connection
from typing import TYPE_CHECKING, Any, Self, cast

import mujoco
import numpy as np
from numpy.typing import ArrayLike

from tactree.controllers.records import record
from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.hal.mailbox import Mailbox
from tactree.hal.rehearsal.truth import Truth
from tactree.hal.rehearsal.wire import Reflex
from tactree.hal.rig import Rig
from tactree.hal.sim.scene import Scene
from tactree.hal.sim.world import World
from tactree.hal.worker import Line, Worker

if TYPE_CHECKING:
    from tactree.hal.franka.robot import FrankaRobot


class Simulator:
    """A cell's arms as FR3s on loopback, in a process of their own. `FrankaRobot(sim.rig)` opens.

    In lock-step a cycle waits up to 0.1 s for the driver's command, so a busy computer slows the
    robot's clock. Otherwise it runs free at 1 kHz, as a robot does. `torque_unit` is the one that
    the wrist sensor reports in, such as "N-mm". A method's `arm` is by default the first.
    """

    def __init__(
        self, rig: Rig, scene: Scene, dice: Dice, lock_step: bool = True, torque_unit: str = "N-m"
    ) -> None:
        rig = rig.with_arms("fr3")
        self._world = World(rig, scene, dice)
        self._scenes = Mailbox(record(qpos=self._world.model.nq, peak_force=float, force=float))
        self._line, theirs = Pipe()
        with theirs:
            fds = theirs.fileno(), self._scenes.fd
            job = self._scenes, rig, scene, dice, lock_step, torque_unit
            self._worker = Worker("the simulator", _serve, theirs.fileno(), *job, fds=fds)
        try:
            devices, drawn = self._worker.wait_until_ready()
        except BaseException:
            self.kill()
            self.close()
            raise
        dice.drawn |= drawn
        self.rig = replace(rig, devices=devices)
        """The rig as real hardware, with every arm and wrist sensor at this simulator's address."""
        self.host = str(self.rig.limbs[0].spec.host)
        self.pid = self._worker.process.pid

    def keep_pace_with(self, robot: FrankaRobot) -> None:
        """Extend lock-step to the driver's sensor processes.

        Otherwise one that a busy computer keeps waiting for 30 ms looks like a frozen sensor.
        """
        for worker in robot.sensors.values():
            self._ask("keep_pace_with", worker.process.pid)

    def truth(self, arm: str | None = None) -> Truth:
        return cast(Truth, self._at(arm, "truth"))

    def world(self) -> World:
        """The one copy of the world, brought up to date. This never waits for the simulator.

        Once the simulator has ended, it shows how things were left.
        """
        world = self._world
        if not self._line.closed and self._scenes.fetch():
            world.data.qpos[:] = self._scenes.letter["qpos"]
            mujoco.mj_forward(world.model, world.data)
            world.bends.update()
        return world

    @property
    def peak_force(self) -> float:
        """The true peak on any arm, up to the last call of `world`."""
        return float(self._scenes.letter["peak_force"])

    @property
    def force(self) -> float:
        """The greatest true force on any arm, at the last call of `world`."""
        return float(self._scenes.letter["force"])

    def meddle(self, act: Callable[..., None], *arguments: Any) -> None:
        """Call one of `hal.sim.meddling`'s functions on the real world."""
        self._ask("meddle", act, *arguments)

    def shove(self, force: ArrayLike, arm: str | None = None) -> None:
        """Push on the hand, in the world's axes, until the next shove. Zero lets go."""
        self._at(arm, "shove", np.array(force, float).reshape(3))

    def trip_reflex(self, reflex: Reflex = Reflex.cartesian_reflex, arm: str | None = None) -> None:
        self._at(arm, "trip", reflex)

    def latch_reflex(self, arm: str | None = None) -> None:
        """Put the robot in reflex mode with every error flag clear."""
        self._at(arm, "trip", None)

    def press_stop(self, pressed: bool = True, arm: str | None = None) -> None:
        self._at(arm, "press_stop", pressed)

    def blind_estimate(self, blind: bool = True, arm: str | None = None) -> None:
        """Have the robot's estimate of the wrench read zero, as it does near a singularity."""
        self._at(arm, "blind_estimate", blind)

    def freeze_sensor(self, arm: str | None = None) -> None:
        """Have the wrist sensor repeat its last reading."""
        self._at(arm, "spoil_sensor", "freeze")

    def silence_sensor(self, arm: str | None = None) -> None:
        self._at(arm, "spoil_sensor", "silence")

    def saturate_sensor(self, arm: str | None = None) -> None:
        self._at(arm, "spoil_sensor", "saturate")

    def unplug_arm(self, arm: str | None = None) -> None:
        """Drop the client's connection. The arm stops by itself, as its commands go missing."""
        self._at(arm, "unplug_arm")

    def unplug_hand(self, arm: str | None = None) -> None:
        self._at(arm, "unplug_hand")

    def check(self) -> None:
        """Raise `Abort` if the simulator has given up or died."""
        try:
            self._worker.check()
        except Abort as abort:
            if abort.reason != "driver_died":
                raise
            raise Abort("link_lost", "the simulator has died") from None

    def kill(self) -> None:
        """End the simulator at once, as when a robot loses its power."""
        self._worker.process.kill()
        self._worker.process.wait()

    def close(self) -> None:
        if not self._line.closed:
            self.world()
            self._line.close()
            self._worker.close()
            self._scenes.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _at(self, arm: str | None, method: str, *arguments: Any) -> Any:
        return self._ask("at_station", arm or self.rig.limbs[0].name, method, *arguments)

    def _ask(self, method: str, *arguments: Any) -> Any:
        try:
            self._line.send((method, arguments))
            answer = self._line.recv()
        except (EOFError, ConnectionError):
            self._worker.process.wait()
            self.check()
            raise
        if isinstance(answer, Exception):
            raise answer
        return answer


def _serve(line: Line, owner: int, *job: Any) -> None:
    """Only this process pays for importing franky-sim."""
    from tactree.hal.rehearsal.process import simulate

    simulate(line.ready, Connection(owner), *job)
