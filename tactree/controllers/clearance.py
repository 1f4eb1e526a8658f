"""Compiled distances between rounded boxes, and their sweep along an arm's path.

A shape is a box grown by a radius, so a capsule is one with no width. It is a row of numbers: its
centre, its three axes and its half sizes in the frame that it rides on, and then its radius.
"""

from math import ceil, cos, inf, sin
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINTS
from tactree.controllers.compiled import helper, lean_kernel
from tactree.core.quantities import Array
from tactree.core.rotations import Mat, Vec

Indices: TypeAlias = NDArray[np.int64]
Cuboid: TypeAlias = tuple[Vec, Mat, Vec]
"""A centre, three axes and the half sizes along them."""

_FRAMES = JOINTS + 3
"""The foot, each link, the tool and the base."""
_STEP = 0.002
"""m. No point of the arm moves further between two looks, and no shape is this thin."""
_PLAY = 0.001
"""m by which a pair that starts too close may get closer, since no way out is quite parallel."""
_GLANCING, _ROUNDING = 0.1, 1e-5
"""That play is also at most this share of the way, and m, or small steps would creep through."""
_FAR = 0.05
"""m. For shapes further apart, the balls round them give a bound that is close enough."""
_HALVINGS = 18
"""They find the nearest point of a 1 m edge to 4 µm."""


def first_clash(
    chain: Array, shapes: Array, riding: Indices, pairs: Indices, margins: Array, path: Array
) -> tuple[int, float]:
    """The first pair to come within its margin, or -1, and the fractional row of `path` there.

    A pair is looked at again only when the arm has travelled far enough to close its gap. One that
    starts within its margin may stay there or leave, but not go back in.

    Args:
        riding: The frame of each shape.
        path: Joint angles, so close together that each point goes straight between them.
    """
    memory = np.zeros((3, _FRAMES, 4, 4)), np.zeros(_FRAMES), np.zeros((3, len(pairs)))
    return _first_clash(chain, shapes, riding, pairs, margins, path, *memory)


@lean_kernel
def _first_clash(
    chain: Array,
    shapes: Array,
    riding: Indices,
    pairs: Indices,
    margins: Array,
    path: Array,
    stances: Array,
    reach: Array,
    notes: Array,
) -> tuple[int, float]:
    before, after, frames = stances[0], stances[1], stances[2]
    floors, firsts, due = notes[0], notes[1], notes[2]
    for i in range(len(pairs)):
        floors[i] = -inf
    for i in range(len(shapes)):
        furthest = v.norm(v.take(shapes[i], 0)) + v.norm(v.take(shapes[i], 12))
        reach[riding[i]] = max(reach[riding[i]], furthest)
    travelled = soonest = 0.0
    _stand(chain, path[0], path[0], 0.0, after)
    for row in range(len(path)):
        start, before, after = path[max(row - 1, 0)], after, before
        _stand(chain, start, path[row], 1.0, after)
        way = _furthest_travel(before, after, reach)
        steps = max(ceil(way / _STEP), 1)
        for step in range(1, steps + 1):
            travelled += way / steps
            if travelled < soonest:
                continue
            _stand(chain, start, path[row], step / steps, frames)
            soonest = inf
            for i in range(len(pairs)):
                if travelled >= due[i]:
                    a, b = pairs[i, 0], pairs[i, 1]
                    one = _placed(shapes[a], frames[riding[a]])
                    other = _placed(shapes[b], frames[riding[b]])
                    gap = _gap(one, other, shapes[a, 15] + shapes[b, 15] + margins[i])
                    if row == 0:
                        firsts[i] = min(gap, 0.0) - _ROUNDING
                    if gap < max(floors[i], firsts[i] - _GLANCING * travelled):
                        return i, row - 1 + step / steps
                    floors[i] = min(max(floors[i], gap - _PLAY), 0.0)
                    due[i] = travelled + (gap if riding[b] == _FRAMES - 1 else gap / 2)
                soonest = min(soonest, due[i])
    return -1, 0.0


@helper
def _stand(chain: Array, start: Array, end: Array, share: float, frames: Array) -> None:
    """Write every frame, with the joints this far from `start` to `end`."""
    rotation, position = v.rotation_of(chain[0]), v.position_of(chain[0])
    v.put_pose(frames[0], rotation, position)
    for i in range(JOINTS):
        angle = start[i] + share * (end[i] - start[i])
        c, s = cos(angle), sin(angle)
        rotation = v.compose(rotation, ((c, -s, 0.0), (s, c, 0.0), (0.0, 0.0, 1.0)))
        v.put_pose(frames[i + 1], rotation, position)
        position = v.add(position, v.rotate(rotation, v.position_of(chain[i + 1])))
        rotation = v.compose(rotation, v.rotation_of(chain[i + 1]))
    v.put_pose(frames[-2], rotation, position)
    frames[-1, 0, 0] = frames[-1, 1, 1] = frames[-1, 2, 2] = 1.0


@helper
def _furthest_travel(before: Array, after: Array, reach: Array) -> float:
    most = 0.0
    for i in range(_FRAMES):
        shift, turn = v.gap(before[i], after[i])
        most = max(most, v.norm(shift) + v.norm(turn) * reach[i])
    return most


@helper
def _placed(shape: Array, frame: Array) -> Cuboid:
    turn = v.rotation_of(frame)
    x, y, z = v.take(shape, 3), v.take(shape, 6), v.take(shape, 9)
    axes = v.rotate(turn, x), v.rotate(turn, y), v.rotate(turn, z)
    return v.add(v.position_of(frame), v.rotate(turn, v.take(shape, 0))), axes, v.take(shape, 12)


@helper
def _gap(a: Cuboid, b: Cuboid, radius: float) -> float:
    """Their signed distance less `radius`. Where that is positive, a lower bound does."""
    apart = v.norm(v.sub(a[0], b[0])) - v.norm(a[2]) - v.norm(b[2])
    if apart < radius + _FAR:
        apart = _separation(a, b)
    if 0 < apart < radius:
        apart = _from_edges(a, b)
        if a[2][0] > 0:  # A capsule's one edge is all there is of it.
            apart = min(apart, _from_edges(b, a))
    return apart - radius


@helper
def _separation(a: Cuboid, b: Cuboid) -> float:
    """The widest gap along the 15 axes that can separate two boxes. If negative, their overlap."""
    widest = -inf
    for i in range(3):
        widest = max(widest, _apart_along(a[1][i], a, b))
        widest = max(widest, _apart_along(b[1][i], a, b))
        for j in range(3):
            axis = v.cross(a[1][i], b[1][j])
            length = v.norm(axis)
            if length > 1e-6:
                widest = max(widest, _apart_along(axis, a, b) / length)
    return widest


@helper
def _apart_along(axis: Vec, a: Cuboid, b: Cuboid) -> float:
    apart = abs(v.dot(axis, v.sub(a[0], b[0])))
    for i in range(3):
        apart -= a[2][i] * abs(v.dot(axis, a[1][i])) + b[2][i] * abs(v.dot(axis, b[1][i]))
    return apart


@helper
def _from_edges(a: Cuboid, b: Cuboid) -> float:
    """The distance to `b` from the nearest of the edges of `a`."""
    centre, least = v.rotate(b[1], v.sub(a[0], b[0])), inf
    capsule = a[2][0] == 0
    for i in range(2 if capsule else 0, 3):
        j, k = (i + 1) % 3, (i + 2) % 3
        along = v.rotate(b[1], v.scale(a[1][i], a[2][i]))
        for corner in range(1 if capsule else 4):
            across = v.scale(a[1][j], a[2][j] * (corner % 2 * 2 - 1))
            offset = v.add(across, v.scale(a[1][k], a[2][k] * (corner // 2 * 2 - 1)))
            least = min(least, _from_edge(v.add(centre, v.rotate(b[1], offset)), along, b[2]))
    return least


@helper
def _from_edge(middle: Vec, along: Vec, half: Vec) -> float:
    """From `middle ± along` to a box about the origin. It is convex, so bisect on its slope."""
    at, stride, out = 0.0, 0.5, v.ZERO
    for _ in range(_HALVINGS):
        x, y, z = v.add(middle, v.scale(along, at))
        out = _beyond(x, half[0]), _beyond(y, half[1]), _beyond(z, half[2])
        at += -stride if v.dot(out, along) > 0 else stride
        stride /= 2
    return v.norm(out)


@helper
def _beyond(x: float, half: float) -> float:
    return x - min(max(x, -half), half)
