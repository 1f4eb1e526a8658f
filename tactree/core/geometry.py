"""Poses and wrenches. Both are immutable, and so are their arrays.

A name says its frames: `base_T_tool` is the tool's pose in the base, so a product can be checked
by eye, as in `base_T_tool = base_T_hole @ hole_T_tool`.
"""

from __future__ import annotations

import math
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike

from tactree.core import rotations
from tactree.core.quantities import (
    FORCE,
    TORQUE,
    Angle,
    Angles,
    Array,
    Components,
    Force,
    Length,
    Matrix,
    Position,
)


def frozen(values: ArrayLike) -> Array:
    """A read-only copy, as floats."""
    array = np.array(values, dtype=float)
    array.setflags(write=False)
    return array


def norm(vector: Array) -> float:
    """The length of a short vector, several times quicker than `numpy.linalg.norm`."""
    return math.hypot(*vector.tolist())


def cross(a: Array, b: Array) -> Array:
    """The cross product of two vectors, ten times quicker than `numpy.cross`."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array((ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx))


def rotation_about(turn: ArrayLike) -> Array:
    """The matrix that turns about the vector `turn` by its length."""
    return np.array(rotations.exp(np.asarray(turn, dtype=float).tolist()))


_IDENTITY = frozen(np.eye(4))


class Pose:
    """A position and an orientation.

    `rpy` turns about the fixed axes x, y and z in that order, as in URDF. `quaternion` is
    (w, x, y, z). With neither, the axes are the parent's.
    """

    __slots__ = ("_matrix",)
    _matrix: Array

    def __init__(
        self,
        position: ArrayLike = (0.0, 0.0, 0.0),
        *,
        rpy: ArrayLike | None = None,
        quaternion: ArrayLike | None = None,
        rotation: ArrayLike | None = None,
    ) -> None:
        if (rpy is not None) + (quaternion is not None) + (rotation is not None) > 1:
            raise ValueError("a pose takes only one of rpy, quaternion and rotation")
        matrix = _IDENTITY.copy()
        matrix[:3, 3] = np.asarray(position).reshape(3)
        if rpy is not None:
            x, y, z = np.asarray(rpy).reshape(3).tolist()
            roll, pitch, yaw = map(rotation_about, ((x, 0, 0), (0, y, 0), (0, 0, z)))
            matrix[:3, :3] = yaw @ pitch @ roll
        elif quaternion is not None:
            matrix[:3, :3] = rotation_about(_turn_of(np.asarray(quaternion, dtype=float)))
        elif rotation is not None:
            matrix[:3, :3] = rotation
        matrix.setflags(write=False)
        self._matrix = matrix

    @staticmethod
    def from_matrix(matrix: Array) -> Pose:
        """Wrap a homogeneous 4 × 4 matrix, which becomes read-only. It is not copied."""
        matrix.setflags(write=False)
        pose = object.__new__(Pose)
        pose._matrix = matrix
        return pose

    @property
    def matrix(self) -> Matrix:
        return self._matrix

    @property
    def position(self) -> Position:
        return self._matrix[:3, 3]

    @property
    def rotation(self) -> Matrix:
        """The 3 × 3 matrix whose columns are this frame's axes."""
        return self._matrix[:3, :3]

    @property
    def x(self) -> Length:
        return self._matrix.item(3)

    @property
    def y(self) -> Length:
        return self._matrix.item(7)

    @property
    def z(self) -> Length:
        return self._matrix.item(11)

    @property
    def rpy(self) -> Angles:
        yaw = self.yaw
        level = rotation_about((0, 0, -yaw)) @ self.rotation
        roll, pitch = math.atan2(-level[1, 2], level[1, 1]), math.atan2(-level[2, 0], level[0, 0])
        return frozen((roll, pitch, yaw))

    @property
    def yaw(self) -> Angle:
        return math.atan2(self._matrix[1, 0], self._matrix[0, 0])

    @property
    def quaternion(self) -> Array:
        """(w, x, y, z), with w ≥ 0."""
        half = [part / 2 for part in rotations.log(self.rotation.tolist())]
        angle = math.hypot(*half)
        return frozen((math.cos(angle), *(part * _sinc(angle / math.pi) for part in half)))

    def axis(self, name: str) -> Array:
        """This frame's own "x", "y" or "z" axis, in the parent's axes."""
        return self._matrix[:3, "xyz".index(name)]

    def __matmul__(self, other: Pose) -> Pose:
        return Pose.from_matrix(self._matrix.dot(other._matrix))

    def inverse(self) -> Pose:
        matrix = self._matrix.T.copy()
        matrix[:3, 3], matrix[3, :3] = -self.position.dot(self.rotation), 0.0
        return Pose.from_matrix(matrix)

    def shifted(self, offset: ArrayLike) -> Pose:
        """This pose moved by `offset`, given in the parent's axes."""
        matrix = self._matrix.copy()
        matrix[:3, 3] += np.asarray(offset, dtype=float)
        return Pose.from_matrix(matrix)

    def rotated(self, turn: ArrayLike, about: ArrayLike | None = None) -> Pose:
        """This pose turned by a rotation vector in the parent's axes, on the spot or `about`."""
        matrix, rotation = self._matrix.copy(), rotation_about(turn)
        matrix[:3, :3] = rotation.dot(self.rotation)
        if about is not None:
            pivot = np.asarray(about, dtype=float)
            matrix[:3, 3] = pivot + rotation.dot(self.position - pivot)
        return Pose.from_matrix(matrix)

    def turn_to(self, other: Pose) -> Array:
        """The rotation vector, in the parent's axes, that takes these axes to the other's."""
        return np.array(rotations.log(other.rotation.dot(self.rotation.T).tolist()))

    def distance_to(self, other: Pose) -> float:
        return norm(other.position - self.position)

    def angle_to(self, other: Pose) -> float:
        return norm(self.turn_to(other))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pose) and np.array_equal(self._matrix, other._matrix)

    def __hash__(self) -> int:
        return hash(tuple(self._matrix.flat))

    def __reduce__(self) -> tuple[Any, ...]:
        return Pose.from_matrix, (self._matrix,)

    def __repr__(self) -> str:
        return f"Pose({_rounded(self.position)}, rpy={_rounded(self.rpy)})"


class Wrench:
    """A force, and a torque about `point`, all in base axes."""

    __slots__ = ("_point", "_vector")
    _point: Array
    _vector: Array

    def __init__(
        self,
        force: ArrayLike = (0.0, 0.0, 0.0),
        torque: ArrayLike = (0.0, 0.0, 0.0),
        point: ArrayLike = (0.0, 0.0, 0.0),
    ) -> None:
        self._vector = frozen(np.concatenate((np.reshape(force, 3), np.reshape(torque, 3))))
        self._point = frozen(point)

    @staticmethod
    def from_vector(vector: Array, point: Array) -> Wrench:
        """Wrap six numbers, the force first, and their point. Both must be read-only."""
        wrench = object.__new__(Wrench)
        wrench._vector, wrench._point = vector, point
        return wrench

    @property
    def vector(self) -> Array:
        return self._vector

    @property
    def force(self) -> Annotated[Array, Components(FORCE)]:
        return self._vector[:3]

    @property
    def torque(self) -> Annotated[Array, Components(TORQUE)]:
        return self._vector[3:]

    @property
    def point(self) -> Position:
        return self._point

    @property
    def magnitude(self) -> Force:
        """The size of the force."""
        x, y, z, _, _, _ = self._vector.tolist()
        return math.hypot(x, y, z)

    def at(self, pose: Pose) -> Wrench:
        """The same load, with its torque taken about the origin of `pose`. The axes stay."""
        lever = self._point - pose.position
        return Wrench(self.force, self.torque + cross(lever, self.force), pose.position)

    def __repr__(self) -> str:
        return f"Wrench({_rounded(self.force)}, {_rounded(self.torque)}, {_rounded(self.point)})"


def frame_along(z_axis: Array, position: Array) -> Pose:
    """A frame at `position` whose z axis is this unit vector. The other two are arbitrary."""
    x_axis = cross(z_axis, np.eye(3)[abs(z_axis).argmin()])
    x_axis /= norm(x_axis)
    return Pose(position, rotation=np.column_stack((x_axis, cross(z_axis, x_axis), z_axis)))


def _sinc(x: float) -> float:
    """As `numpy.sinc`, which takes thirty times as long over one number."""
    return math.sin(math.pi * x) / (math.pi * x) if x else 1.0


def _turn_of(quaternion: Array) -> Array:
    if quaternion.shape != (4,) or not quaternion.any():
        raise ValueError("a quaternion is four numbers, (w, x, y, z), not all zero")
    sine = norm(quaternion[1:])
    return quaternion[1:] * (2 * math.atan2(sine, quaternion[0]) / sine if sine else 0.0)


def _rounded(values: Array) -> list[float]:
    return [round(value, 6) + 0.0 for value in values.tolist()]
