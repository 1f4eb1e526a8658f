"""A button and a key for a fake tool. Each is a load that depends on the tool's pose.

The arm tries many poses in a tick, so each takes its own state from the pose that it last kept.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from tactree.core.geometry import Pose, Wrench, norm
from tactree.core.quantities import Array
from tactree.hal.fake.surroundings import WALL_STIFFNESS

_PRETRAVEL, _OVERTRAVEL = 0.001, 0.002
"""m before a button's click and after it. The tool has no mass, and would skip a shorter drop."""
_GRIP_STIFFNESS, _GRIP_TWIST = 20_000.0, 100.0
"""N/m and N·m/rad between a key and the hand."""


@dataclass
class Button:
    """It is as wide as a wall. `top` has its origin on the cap, and z out of it."""

    top: Pose
    force: float
    drop: float
    _tool: Callable[[], Pose] = field(repr=False)
    clicks: int = 0
    down: bool = False

    def load(self, pose: Pose) -> Array:
        depth = self._depth(self._tool())
        down = depth > (_PRETRAVEL / 2 if self.down else _PRETRAVEL)
        self.clicks, self.down = self.clicks + (down and not self.down), down
        depth = self._depth(pose)
        share = min(depth / _PRETRAVEL, 1 - self.drop) if down else depth / _PRETRAVEL
        bottom = WALL_STIFFNESS * max(depth - _PRETRAVEL - _OVERTRAVEL, 0.0)
        return (self.force * max(share, 0.0) + bottom) * self.top.axis("z")

    def _depth(self, pose: Pose) -> float:
        return float((self.top.position - pose.position) @ self.top.axis("z"))


@dataclass
class Key:
    """It turns about the z axis of `axis`, with the hand, whenever the fingers are closed on it."""

    axis: Pose
    stops: tuple[float, float]
    friction: float
    slips_at: float
    _tool: Callable[[], Pose | None] = field(repr=False)
    angle: float = 0.0
    side_load: float = 0.0
    """N. The greatest force across its axis so far."""
    _gripped: Pose | None = field(default=None, repr=False)
    """Where the hand would be if nothing were strained."""

    def load(self, pose: Pose) -> Wrench:
        if (tool := self._tool()) is None:
            self._gripped = None
            return Wrench()
        self._gripped, self.angle, strain = self._led_to(tool, self._gripped or tool)
        self.side_load = max(self.side_load, norm((strain.force @ self.axis.rotation)[:2]))
        return self._led_to(pose, self._gripped)[2]

    def _led_to(self, pose: Pose, gripped: Pose) -> tuple[Pose, float, Wrench]:
        """The key follows once its friction is overcome, and the grip slips once that is."""
        along, point = self.axis.axis("z"), self.axis.position
        wound = float(gripped.turn_to(pose) @ along)
        angle = float(np.clip(self.angle + _beyond(wound, self.friction), *self.stops))
        turned = angle - self.angle
        gripped = gripped.rotated((turned + _beyond(wound - turned, self.slips_at)) * along, point)
        anchor = (pose @ gripped.inverse() @ self.axis).position
        force, torque = _GRIP_STIFFNESS * (point - anchor), _GRIP_TWIST * pose.turn_to(gripped)
        return gripped, angle, Wrench(force, torque, anchor)


def _beyond(wound: float, torque: float) -> float:
    """How much of an angle is left once the grip's spring has taken up this torque."""
    most = torque / _GRIP_TWIST
    return wound - min(max(wound, -most), most)
