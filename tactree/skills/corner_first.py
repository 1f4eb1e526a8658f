"""Entering a hole corner first.

A tilted part's low corner fits the hole with millimetres to spare. Pushed into the hole's own
corner, it lines the part up, and the part's other edges swing in as it is righted.
"""

from collections import deque
from math import radians, sin, sqrt, tau
from typing import NamedTuple

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array
from tactree.skills.fitting import Fit, Stall, heading

_BACK_OFF = 0.45
"""Of the part's width: the low corner then hangs well inside the hole, wherever that really is."""
_NARROW, _LANES = 0.016, (0.0, -0.002, 0.002)
"""m. A part that starts a sixth of its width to one side hardly dips, and may slide over its hole.
For a narrower one that is within the usual errors, so it tries each of these, to the left."""
_SLIDE_DOWN = 0.18
"""Of the search force: what presses down. More, and friction stalls a slide short of the corner."""
_RIGHT_AHEAD, _RIGHT_DOWN = 0.75, 0.25
"""Of the search force: what keeps a part in the corner as it is righted. With more, a wide round
one wedges between the sides of the rim. With less ahead, friction holds a rough one out of line."""
_STEERING = 0.7
"""Of the search force: the most that steers a slide sideways."""
_SMOOTHING = 0.3
"""Per tick. A sliding part chatters, so the torques that steer it are filtered."""
_AT_WALL, _IN_CORNER = 0.5, 0.7
"""Of the search force: what pushes back from one wall, and from two."""
_PATIENCE = 3.0
"""s"""
_YAW_SPEED, _YAW_LEVER = radians(20), 0.08
"""rad/s at which the part is turned, once the torque is the push times this much of its width."""
_SQUARE, _SQUARE_TICKS = radians(0.5), 15
"""A part that has turned less than this in so many ticks is square with the walls."""
_MOST_YAW = radians(15)
_HUNTING = 1.0
"""s against the walls, which is enough for all that yaw. In as long again, the turning dies out."""
_DOUBT = 0.35
"""Of the corner's sink: the most that the middle of a part on the rim stays above the surface."""
RIGHTING = 0.6
"""s"""


class Dip(NamedTuple):
    """How a part of this width is dipped into the corner that lies at this angle."""

    width: float
    corner: float
    tilt: float
    skew: float = 0.0
    """How far to one side of straight back from the corner it starts."""

    @property
    def lean(self) -> Array:
        return self.tilt * heading(self.corner + tau / 4)

    @property
    def sink(self) -> float:
        """How far the low corner lies below the middle of the part's underside."""
        return sin(self.tilt) * self.width / sqrt(2)

    def poised(self, height: float) -> Pose:
        """Where the part waits, in the hole's frame: tilted, with its low corner at `height`."""
        back = _BACK_OFF * self.width * heading(self.corner + self.skew)
        return Pose((0, 0, height + self.sink) - back).rotated(self.lean)


async def enter(
    fit: Fit, dip: Dip, hover: float, force: float, righting: float = RIGHTING
) -> float:
    """From `hover` over the hole to upright in its mouth. Returns the surface's height.

    That errs on the low side, so a depth that is counted from it is never more than the true one.
    """
    towards, lean = heading(dip.corner), dip.lean
    lowest = await _find_corner(fit, dip, hover, force)
    fit.count_from(lowest)
    elapsed, push = 0.0, force * (_RIGHT_AHEAD * towards - (0, 0, _RIGHT_DOWN))
    while elapsed < righting:
        elapsed += await fit.tick()
        fit.push(push, fit.leaning(max(1 - elapsed / righting, 0.0) * lean), yielding="rz")
    return lowest - _DOUBT * dip.sink


async def _find_corner(fit: Fit, dip: Dip, hover: float, force: float) -> float:
    """Slide along one lane after another, until the part is home. Returns its lowest height."""
    height = hover
    for lane in _LANES if dip.width < _NARROW else _LANES[:1]:
        if lane:  # The part is on the surface now, which may be higher than was believed.
            await fit.withdraw(height := hover + max(fit.height, 0.0))
        await fit.touch_down(dip.poised(height).shifted(lane * heading(dip.corner + tau / 4)))
        if (lowest := await _slide_home(fit, dip, force)) is not None:
            return lowest
    raise Failure("no_hole", "the part slid on without meeting the hole's corner")


async def _slide_home(fit: Fit, dip: Dip, force: float) -> float | None:
    """Slide the tilted part until it sits square in the hole's corner.

    Returns its lowest height, or None if it meets no corner.

    On the way it steers so that both its sides touch the rim. A part that rests on one side only is
    too far over that way, and a round one would ride up the rim and out. The torque about the
    direction of travel tells which side bears the load.

    Against the walls it turns whichever way they twist it. The servo's own torque feedback would
    take seconds over ten degrees; this saturates. A wide, rough part then hunts to and fro, and
    would walk up the rim if that went on.
    """
    towards, tilted, width = heading(dip.corner), Pose().rotated(dip.lean), dip.width
    start, pose, stall = fit.position, fit.tool_for(tilted), Stall(fit, patience=0.08)
    left, ahead = towards[[1, 0, 2]] * (-1, 1, 0), force * (towards - (0, 0, _SLIDE_DOWN))
    torque, steering, yaws = np.zeros(3), 0.0, deque([0.0], maxlen=_SQUARE_TICKS)
    lowest, turning = fit.height, 0.0
    while True:
        fit.push(ahead - force * steering * left, pose)
        passed = await fit.tick()
        blocked = max(-fit.force.dot(towards) / force, 0.0)
        position = fit.position
        lowest = min(lowest, position.item(2))
        torque += _SMOOTHING * (fit.torque - torque)
        side = torque.dot(towards) / (_SLIDE_DOWN * force * width / 2)
        steering = _STEERING * _saturated(side) * max(1 - blocked / _AT_WALL, 0.0)
        if blocked > _AT_WALL:
            turning += passed
            rate = _YAW_SPEED * min(max(2 - turning / _HUNTING, 0.0), 1.0)
            step = passed * rate * _saturated(torque[2] / (_YAW_LEVER * force * width))
            # Only a round part would turn on and on, and it need not.
            yaws.append(min(max(yaws[-1] + step, -_MOST_YAW), _MOST_YAW))
            fit.turn_hole(yaws[-1] - yaws[-2])
            pose = fit.tool_for(tilted)
        square = len(yaws) == _SQUARE_TICKS and abs(yaws[-1] - yaws[0]) < _SQUARE * fit.tempo
        if stall(passed) and blocked > _IN_CORNER and square:
            return lowest
        if norm(position - start) > width or max(stall.lasted, turning) > _PATIENCE:
            return None


def _saturated(value: float) -> float:
    return min(max(value, -1.0), 1.0)
