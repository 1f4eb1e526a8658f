"""A parallel gripper, as skills see it on every back end."""

import math
from dataclasses import dataclass
from typing import Literal

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.hal.device import Actuator, Device


@dataclass(frozen=True)
class GripperModel:
    """A gripper's ratings."""

    max_width: float
    max_speed: float
    """m/s of width, which is twice each finger's speed."""
    min_force: float
    max_force: float
    report_period: float
    """s between two states."""
    stops_in_mid_stroke: bool = True
    """If not, the fingers finish the stroke that they are on, whatever they are told meanwhile."""
    continuous_force: bool = False
    """Whether the grip can be changed while it holds a part, by `Gripper.squeeze`."""


@dataclass(frozen=True)
class GripperState:
    time: float
    width: float
    holding: bool
    """Whether a grasp has closed on something, and still has it between the fingers."""
    finished: int
    """The number of the last target that has run its course."""


@dataclass(frozen=True)
class GripperTarget:
    number: int
    action: Literal["move", "grasp", "stop"]
    width: float = 0.0
    speed: float = 0.0
    force: float = 0.0


EMPTY_WIDTH = 0.001
"""m. A grasp that closes further than this has found nothing."""
_GENTLE = 0.015
"""m/s. Fingers that meet a part at this speed hardly overshoot even a light grip."""


class GripperView(Device):
    """A gripper to read but not to command."""

    state: GripperState

    def __init__(self, name: str, model: GripperModel) -> None:
        super().__init__(name)
        self.model = model
        self.part: Pose | None = None
        """Where the held part is believed to be, in the tool's frame. `pick` sets it."""
        self.source: Pose | None = None
        """Where the held part stood when `pick` took it, and `regrasp` can set it down."""
        self.grip = 0.0
        """N. The force that was last asked for, or zero after a `move`."""


class Gripper(GripperView, Actuator):
    """Two fingers that close on the tool point along the tool's y axis.

    Each command returns at once. Wait while the gripper is `busy`, then read its `state`.
    The fingers stop when their skill ends, so it is an abort to return while they are `busy`.
    """

    def __init__(self, name: str, model: GripperModel) -> None:
        super().__init__(name, model)
        self.target = GripperTarget(0, "stop")

    @property
    def busy(self) -> bool:
        return self.state.finished != self.target.number

    def move(self, width: float, *, speed: float = math.inf) -> None:
        """Bring the fingers to `width`, or as near as they get. This lets go of any part."""
        if not 0 <= width <= self.model.max_width:
            raise ValueError(f"{self.name} opens from 0 to {self.model.max_width} m; got {width}")
        self.target = GripperTarget(self.target.number + 1, "move", width, self._speed(speed))
        self.part, self.source, self.grip = None, None, 0.0

    def grasp(self, force: float, *, speed: float = math.inf) -> None:
        """Close until the fingers stop, then keep squeezing with `force` on each."""
        self._check_force(force)
        self.target = GripperTarget(self.target.number + 1, "grasp", 0.0, self._speed(speed), force)
        self.grip = force

    def squeeze(self, force: float) -> None:
        """Change the force of the grasp, as often as every tick. With no grasp, close gently.

        It stays the same grasp, so the gripper does not turn `busy`. This needs `continuous_force`.
        """
        needs_continuous_force(self)
        if self.target.action != "grasp":
            self.grasp(force, speed=_GENTLE)
            return
        self._check_force(force)
        speed = self.target.speed if self.busy else self.model.max_speed
        self.target = GripperTarget(self.target.number, "grasp", 0.0, speed, force)
        self.grip = force

    def hold(self) -> None:
        """Stop the fingers if they are on their way. Fingers that squeeze a part keep it."""
        if self.busy and self.target.action != "stop":
            self.target = GripperTarget(self.target.number + 1, "stop")

    def _check_force(self, force: float) -> None:
        low, high = self.model.min_force, self.model.max_force
        if not low <= force <= high:
            raise ValueError(f"{self.name} grips with {low} to {high} N; got {force}")

    def _speed(self, speed: float) -> float:
        if not speed > 0:
            raise ValueError(f"{self.name} needs a speed above zero; got {speed}")
        return min(speed, self.model.max_speed)


def needs_continuous_force(gripper: GripperView) -> None:
    """For the `checks` of a skill that calls `squeeze`. It fails with `over_limit`."""
    if not gripper.model.continuous_force:
        cause = f"{gripper.name} cannot change its force while it holds"
        raise Failure("over_limit", f"{cause}, as a force_gripper can")
