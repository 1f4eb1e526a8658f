"""What the judge, films and a cell's faults need of a back end that has MuJoCo behind it."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from typing import Literal

from tactree.hal.device import Robot
from tactree.hal.sim.press_fit import seating
from tactree.hal.sim.world import World


class SimulatedRobot(Robot):
    """Its `peak_force` is the true one."""

    world: World
    """As of the last `step`. Look at it freely, but change it through `meddle`."""
    witnesses: Sequence[Callable[[], None]] = ()
    """Called after each step, for a judge that must see more than the end."""
    search_force = 0.0
    """N. The peak force, leaving out the times when a held part was well inside a press fit."""

    def weigh(self, force: float) -> None:
        """Take the greatest true force of the last step into the peaks."""
        self.peak_force = max(self.peak_force, force)
        if force > self.search_force and not seating(self.world):
            self.search_force = force

    @abstractmethod
    def meddle(self, act: Callable[..., None], *arguments: object) -> None:
        """Call one of `meddling`'s functions on the world."""

    @abstractmethod
    def spoil(self, sensor: str, how: Literal["freeze", "nan"]) -> None: ...

    @abstractmethod
    def trip_reflex(self, name: str) -> None: ...

    @abstractmethod
    def unplug(self, device: str) -> None: ...
