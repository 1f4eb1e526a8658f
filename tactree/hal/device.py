"""What every device and every back end has in common.

A device is a pair of mailboxes. Skills read its `state` and set its `target`; once a tick the
back end takes the targets and delivers new states. So no call on a device ever blocks.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from types import TracebackType
from typing import Self

from tactree.hal.operator import Operator

TICK = 0.01
"""s. The tree's period."""


class Device:
    """Something that a skill can ask for by its type. Reading it claims nothing."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.available = True
        """False once a device that the cell marks `optional` is absent or lost."""
        self.absence = ""
        """Why, if the back end knows."""

    def conclude(self, well: bool) -> None:
        """The run is over. Unless it ended `well`, whatever has a safe value must take it."""


class Actuator(Device, ABC):
    """A device that moves. A skill that asks for one is its only owner while it runs."""

    @abstractmethod
    def hold(self) -> None:
        """Stop, safely. The tree calls this whenever the owner ends, for any reason."""


class Robot(ABC):
    """A cell's devices on one back end, and the only clock that a run may read."""

    real_time = False
    """Whether time passes while Python works. In lock-step it passes only inside `step`."""
    time = 0.0
    """s, since the robot was opened."""
    peak_force = 0.0
    """N. The peak so far of the force on the tool, averaged over 20 ms."""
    devices: dict[str, Device]

    @cached_property
    def operator(self) -> Operator:
        """The person at the cell. Each run has its own."""
        return Operator(lambda: self.time)

    @abstractmethod
    def step(self) -> None:
        """Send the targets, let one tick pass, and deliver the states.

        Raises `Abort`, with the robot holding, when a device that is not optional is lost, or
        its reading is stale or not finite.
        """

    def hold(self) -> None:
        """Tell every actuator to stop. Like any target, this is sent by the next `step`."""
        for device in self.devices.values():
            if isinstance(device, Actuator):
                device.hold()

    @contextmanager
    def concluding(self, *, well: bool) -> Iterator[None]:
        """Tell every device how the run has ended, for the last steps. An error in them is ill."""
        try:
            for device in self.devices.values():
                device.conclude(well)
            yield
        except BaseException:
            for device in self.devices.values():
                device.conclude(False)
            raise

    def close(self) -> None:  # noqa: B027
        """Let go of whatever the back end has opened."""

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.close()
