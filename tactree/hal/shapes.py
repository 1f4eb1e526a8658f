"""The room that an arm and its tools take up, and the room that they must stay out of."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from tactree.controllers.arm_model import JOINTS
from tactree.core.geometry import Pose, frame_along, norm
from tactree.core.quantities import Array, Length, NonNegative, Position

FOOT, TOOL, BASE = 0, JOINTS + 1, JOINTS + 2
"""The frames that a shape can ride on, beside the links, which count from 1."""


class Shape(NamedTuple):
    """A box about `centre`, grown by `radius`."""

    name: str
    """As a message calls it."""
    centre: Pose
    half: Array
    radius: float = 0.0
    frame: int = TOOL

    def on(self, pose: Pose) -> "Shape":
        """This shape in the frame in which its present one has that pose."""
        return self._replace(centre=pose @ self.centre)

    @property
    def row(self) -> Array:
        """As the kernel takes it."""
        axes = self.centre.rotation.T.ravel()
        return np.array((*self.centre.position, *axes, *self.half, self.radius))


def box(name: str, low: ArrayLike, high: ArrayLike) -> Shape:
    return Shape(name, Pose(np.add(low, high) / 2), np.subtract(high, low) / 2)


def capsule(name: str, start: ArrayLike, end: ArrayLike, radius: float) -> Shape:
    middle, along = np.add(start, end) / 2, np.subtract(end, start) / 2
    centre = frame_along(along / norm(along), middle) if along.any() else Pose(middle)
    return Shape(name, centre, np.array((0, 0, norm(along))), radius)


@dataclass(frozen=True, kw_only=True)
class _Block:
    at: Pose
    """The middle of its underside. It rises along this pose's z."""
    size: Position

    def __post_init__(self) -> None:
        if not (self.size > 0).all():
            raise ValueError("each side of a box must be longer than zero")

    def shape(self, name: str) -> Shape:
        return box(name, self.size * (-0.5, -0.5, 0), self.size * (0.5, 0.5, 1)).on(self.at)


@dataclass(frozen=True, kw_only=True)
class KeepOut(_Block):
    """A box that no planned motion may bring the arm into."""

    margin: NonNegative[Length] = 0.01
    """How far to stay from it. The default covers how far the arm strays from its path."""


@dataclass(frozen=True, kw_only=True)
class Carried(_Block):
    """A box that rides on the tool, in the tool's frame, whose z points out of the hand."""

    held: bool = False
    """Whether it is a part, and so counts only while the gripper holds something."""
