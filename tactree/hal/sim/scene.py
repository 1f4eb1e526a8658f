"""One trial's scene: where each object really is, and how the trial starts."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tactree.core.chance import Between
from tactree.core.geometry import Pose
from tactree.hal.sim.objects import Held, SceneObject

PART_FRICTION = Between(0.2, 0.5)
"""The friction between parts under the reference conditions."""


@dataclass(frozen=True)
class Grip:
    """How a trial starts, if with a part in the hand."""

    part: str
    tool: Pose
    held: Held


@dataclass(frozen=True)
class Remains:
    """How an earlier run left the scene."""

    positions: tuple[float, ...]
    """MuJoCo's `qpos`."""
    grips: Mapping[str, float]
    """The force of each gripper that held a part."""
    peak_force: float
    search_force: float


@dataclass(frozen=True)
class Scene:
    """One trial's objects, each with `at` set to where it really is."""

    objects: Mapping[str, SceneObject]
    friction: float
    grip: Grip | None = None
    nominal: Mapping[str, Pose] = field(default_factory=dict)
    """Where each would be, but for its own `vary`."""
    absent: frozenset[str] = frozenset()
    """The objects that this trial is without. They stand far away."""
    oversize: frozenset[str] = frozenset()
    remains: Remains | None = None
