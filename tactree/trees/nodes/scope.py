"""What the nodes of one run share. Nothing here is global, so two runs share nothing."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, cast

from tactree.core.errors import Failure, Place
from tactree.core.expressions import Context
from tactree.core.geometry import Pose
from tactree.core.journal import Journal
from tactree.hal.arm import ArmView
from tactree.hal.device import Actuator, Robot

if TYPE_CHECKING:
    from tactree.trees.nodes.base import Node

_ROUNDING = 1e-9
"""s. A hundred ticks of 10 ms make a second, whatever floating point says."""


class Event(NamedTuple):
    """A node started or ended."""

    time: float
    node: str
    """The label, or else the node's name."""
    event: Literal["start", "success", "failure", "halt"]
    place: Place
    failure: Failure | None = None
    text: str | None = None
    """What a `log` node says, on its success."""


@dataclass(slots=True)
class Run:
    """The state that belongs to the whole tree."""

    robot: Robot
    listener: Callable[[Event], None] | None = None
    pause: Callable[[Node], bool] | None = None
    events: Journal[Event] = field(default_factory=Journal)
    reasons: set[str] = field(default_factory=set)
    """Of every failure so far, however long ago."""
    ticks: int = 0
    owners: dict[Actuator, Node] = field(default_factory=dict)
    """The leaf that commands each actuator now."""

    def tell(self, event: Event) -> None:
        self.events.add(event)
        if event.failure is not None:
            self.reasons.add(event.failure.reason)
            event.failure.__traceback__ = None  # It would keep all of the skill's locals alive.
        if self.listener is not None:
            self.listener(event)

    def deadline(self, seconds: float) -> float:
        """The reading of the robot's clock from which `seconds` will have passed."""
        return self.robot.time + seconds - _ROUNDING


@dataclass(frozen=True, slots=True)
class Scope:
    """What a node can see from where it stands."""

    run: Run
    variables: dict[str, Any]
    """Those of the enclosing subtree, or else of the tree."""
    caught: dict[str, Any] | None = None
    """Inside a handler, its own `$failure`. Handlers that run side by side each have one."""
    quiet: bool = False
    """Inside a test that repeats every tick, whose events would drown the others."""

    def context(self, arm: ArmView | None = None) -> Context:
        """For computing values. The tool is that of `arm`, or else of the cell's first arm."""

        def tool_pose() -> Pose:
            devices = (arm, *self.run.robot.devices.values())
            return next(device for device in devices if isinstance(device, ArmView)).state.pose

        seen = self.variables if self.caught is None else ChainMap(self.caught, self.variables)
        operator = self.run.robot.operator
        return Context(cast("dict[str, Any]", seen), tool_pose, lambda: operator.stop_requested)
