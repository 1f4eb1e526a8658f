"""Telling from two depth pictures, taken from different places, that something has moved.

A camera that sees past a point shows that nothing is there. So a thing has moved if either picture
sees past a surface of the other. What one of them merely cannot see counts for nothing, and so
neither shadows, nor gaps in the depth, nor the camera's own motion raise an alarm.
"""

from collections.abc import Callable, Iterable
from math import sqrt

import numpy as np

from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.camera import CameraState, Depth

_PALM, _FINGERTIPS, _FINGER_SIDES = -0.032, 0.012, 0.02
"""m along the tool's z, z and x, with room to spare. The hand's own motion must not count."""
_EDGE = 0.008
"""m between neighbouring pixels. A real camera puts points in mid-air along such a step."""
_SAMPLES, _SPECKS = 2400, 3
"""About how many pixels are followed, whatever the picture's size, and how many may be wrong."""


class Snapshot:
    """The surfaces that a camera on the tool sees within `radius` of a point in the base."""

    def __init__(self, frame: CameraState, middle: Array, radius: float) -> None:
        self.frame, lens = frame, frame.intrinsics
        self._depth = depth = np.nan_to_num(frame.depth, posinf=0.0, neginf=0.0)
        smooth = _around(np.maximum, depth, 1) - _around(np.minimum, depth, 1) < _EDGE
        stride = max(round(sqrt(depth.size / _SAMPLES)), 1)
        rows, columns = stride * np.array(np.nonzero((smooth & (depth > 0))[::stride, ::stride]))
        rays = (columns - lens.cx) / lens.fx, (rows - lens.cy) / lens.fy, np.ones(len(rows))
        seen = np.column_stack(rays) * depth[rows, columns, np.newaxis].astype(float)
        x, _, z = _moved(frame.mount, seen).T
        hand = z < np.where(abs(x) < _FINGER_SIDES, _FINGERTIPS, _PALM)
        points = _moved(frame.pose, seen[~hand])
        self._points = points[np.linalg.norm(points - middle, axis=1) < radius]

    def differs(self, others: Iterable["Snapshot"], play: float) -> bool:
        """Whether something has moved by more than `play` since one of them."""
        return any(
            self._sees_past(other._points, play) + other._sees_past(self._points, play) > _SPECKS
            for other in others
        )

    def _sees_past(self, points: Array, play: float) -> int:
        """How many of these have nothing within `play` of them."""
        lens, local = self.frame.intrinsics, _moved(self.frame.pose.inverse(), points)
        local = local[local[:, 2] > play]
        pixels = np.rint(lens.project(local)).astype(int)
        inside = ((pixels >= 0) & (pixels < (lens.width, lens.height))).all(axis=1)
        if not inside.any():
            return 0
        (columns, rows), ranges = pixels[inside].T, local[inside, 2]
        reach = max(round(play * lens.fx / float(np.median(ranges))), 1)
        return int((_around(np.minimum, self._depth, reach)[rows, columns] > ranges + play).sum())


def _moved(pose: Pose, points: Array) -> Array:
    moved: Array = points @ pose.rotation.T + pose.position
    return moved


def _around(pick: Callable[[Depth, Depth], Depth], depth: Depth, reach: int) -> Depth:
    """The least or the most within so many pixels of each. Past the border, depth is unknown."""
    depth = np.pad(depth, reach)
    for _ in range(2 * reach):
        depth = pick(depth[1:], depth[:-1])
        depth = pick(depth[:, 1:], depth[:, :-1])
    return depth
