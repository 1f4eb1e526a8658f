"""An arm's shapes among a cell's keep-out volumes, and whether a path brings any two together."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from math import ceil, floor, pi
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tactree.controllers.arm_model import JOINTS, ArmModel
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.gripper import Gripper
from tactree.hal.shapes import BASE, FOOT, TOOL, KeepOut, Shape

if TYPE_CHECKING:
    from tactree.controllers.clearance import Indices

_UNSEEN = 0.001
"""m by which a shape can dip towards a volume between two looks."""
_SELF_MARGIN = 0.002
"""m. The same for two parts of the arm, which both move."""
_KNOTS = 0.05
"""rad. Over this much of each joint, a point of the arm goes all but straight."""
_MEETS = {5: (FOOT, 1, 2), 6: (FOOT, 1, 2), 7: (FOOT, 1, 2, 5), TOOL: (FOOT, 1, 2, 3, 4, 5)}
"""The links that each can reach. Within their range the joints keep all others apart."""
_WIDEST = 0.08
"""m between fingers that may be anywhere."""
_HALF_TURN = Pose(rpy=(0, 0, pi))


class Clash(NamedTuple):
    part: str
    obstacle: str
    joints: Array
    rows: float
    """How far along the path."""


class Jaws(NamedTuple):
    """The widths that the fingers may have during a motion, and whether they hold a part."""

    least: float = 0.0
    most: float = _WIDEST
    holding: bool = False

    @classmethod
    def of(cls, gripper: Gripper | None) -> Jaws:
        """From now until the fingers have done as they were told."""
        if gripper is None or not gripper.available:
            return cls()
        state, target = gripper.state, gripper.target
        goal = target.width if gripper.busy and target.action != "stop" else state.width
        return cls(min(state.width, goal), max(state.width, goal), state.holding)


class _Tables(NamedTuple):
    names: list[str]
    shapes: Array
    riding: Indices
    pairs: Indices
    margins: Array


@dataclass(frozen=True)
class Envelope:
    """The shapes of one arm and of all that it carries."""

    shapes: tuple[Shape, ...] = ()
    finger: tuple[Shape, ...] = ()
    """The one on the side of +y, closed, in the frame of `hand`. The other mirrors it."""
    hand: Pose = field(default_factory=Pose)
    """In the tool's frame."""
    parts: tuple[Shape, ...] = ()
    """These count only while the gripper holds something."""
    keep_out: Mapping[str, KeepOut] = field(default_factory=dict)

    def clash(self, model: ArmModel, path: Array, jaws: Jaws) -> Clash | None:
        """Where the arm would first touch a volume or itself, as its joints go from row to row."""
        from tactree.controllers.clearance import first_clash

        names, shapes, riding, pairs, margins = self._holding if jaws.holding else self._empty
        if self.finger:
            shapes = self._opened(shapes, jaws.least, jaws.most)
        starts, ways = path[:-1, np.newaxis], (path[1:] - path[:-1])[:, np.newaxis]
        split = ceil(abs(ways).max(initial=1e-9) / _KNOTS)
        between = starts + np.arange(split)[:, np.newaxis] * (ways / split)
        knots = np.concatenate((between.reshape(-1, JOINTS), path[-1:]))
        pair, at = first_clash(model.chain, shapes, riding, pairs, margins, knots)
        if pair < 0:
            return None
        part, obstacle = pairs[pair]
        joints = knots[floor(at)] + at % 1 * (knots[ceil(at)] - knots[floor(at)])
        return Clash(names[part], names[obstacle], joints, at / split)

    def _opened(self, shapes: Array, least: float, most: float) -> Array:
        """The fingers come first. Each is stretched over the widths that it will pass through."""
        shapes = shapes.copy()
        fingers = shapes[: 2 * len(self.finger)]
        fingers[:, :3] += fingers[:, 6:9] * (least + most) / 4
        fingers[:, 13] += (most - least) / 4
        return shapes

    @cached_property
    def _empty(self) -> _Tables:
        return self._tables(self.shapes)

    @cached_property
    def _holding(self) -> _Tables:
        return self._tables((*self.shapes, *self.parts)) if self.parts else self._empty

    def _tables(self, shapes: tuple[Shape, ...]) -> _Tables:
        sides = self.hand, self.hand @ _HALF_TURN
        own = [*(shape.on(side) for side in sides for shape in self.finger), *shapes]
        pairs = [
            (i, j, _SELF_MARGIN)
            for i, outer in enumerate(own)
            for j, inner in enumerate(own)
            if inner.frame in _MEETS.get(outer.frame, ())
        ]
        moving = [i for i, shape in enumerate(own) if shape.frame != FOOT]
        for name, volume in self.keep_out.items():
            pairs += [(i, len(own), volume.margin + _UNSEEN) for i in moving]
            own.append(volume.shape(f"the keep_out volume {name}")._replace(frame=BASE))
        table = np.reshape(pairs, (-1, 3))
        return _Tables(
            [shape.name for shape in own],
            np.reshape([shape.row for shape in own], (-1, 16)),
            np.array([shape.frame for shape in own], np.int64),
            table[:, :2].astype(np.int64),
            table[:, 2].copy(),
        )
