"""A probed surface: its height, its normal and their uncertainty, anywhere in its area."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tactree.core.files import claim
from tactree.core.geometry import Pose
from tactree.core.quantities import Array, Length, Matrix, Position
from tactree.core.table_writing import write_table

if TYPE_CHECKING:
    from tactree.perception.surface.process import Process

ACROSS = 61
"""Places along each side at which a surface is exported and drawn."""
_BATCH = 1000
"""Places that are predicted at once, which bounds the memory."""
_COLUMNS = ("x [m]", "y [m]", "z [m]", "normal_x", "normal_y", "normal_z", "uncertainty [m]")


@dataclass(frozen=True, eq=False, repr=False)
class Surface:
    """What `probe_surface` returns. Its methods take one place (x, y), or rows of them."""

    MEASURED = True

    low: Position
    high: Position
    """The corners of the box that was probed."""
    error: Length
    """The estimated root mean square of the height's error, but for what fits into a `gap`."""
    gap: Length
    """The width that no untouched spot exceeds. A narrower bump or pit may be missing."""
    touches: int
    """All that were made, with those that found nothing or checked another."""
    strays: int
    """Readings that a second touch disproved."""
    tip_radius: Length
    contacts: Matrix
    """Rows of x, y, z, dz/dx and dz/dy. A slope that was not felt is NaN."""
    misses: Matrix
    """Rows of x and y."""
    kernel: tuple[float, ...]
    scale: Length
    """What turns the process's deviation into the uncertainty."""

    @classmethod
    def from_json(cls, value: object) -> Surface | None:
        """The surface that a run's result holds as this variable, if it is one."""
        if not isinstance(value, Mapping) or value.keys() != {each.name for each in fields(cls)}:
            return None
        arrays: dict[str, Any] = {
            name: np.array(value[name], float) for name in ("low", "high", "contacts", "misses")
        }
        return cls(**{**value, **arrays})

    def __repr__(self) -> str:
        known = f"a surface from {self.touches} touches, to within {self.error * 1e3:.1f} mm"
        return f"{known} but for features under {self.gap * 1e3:.0f} mm wide"

    def height(self, places: ArrayLike) -> Array:
        return self._predict(places)[..., 0]

    def normal(self, places: ArrayLike) -> Array:
        """Unit vectors, out of the surface."""
        normals = -np.roll(self._predict(places), -1, axis=-1)
        normals[..., 2] = 1
        normals /= np.linalg.norm(normals, axis=-1, keepdims=True)
        return normals

    def uncertainty(self, places: ArrayLike) -> Array:
        """The standard deviation of the height."""
        variances = np.concatenate([self._process.doubt(batch) for batch in _batches(places)])
        deviations: Array = self.scale * np.sqrt(variances)
        return deviations.reshape(np.shape(places)[:-1])

    def covers(self, places: ArrayLike) -> NDArray[np.bool_]:
        """Whether a place is in the area, and nearer to a contact than to a miss."""
        rows = np.reshape(places, (-1, 2))
        inside = ((rows >= self.low[:2]) & (rows <= self.high[:2])).all(axis=1)
        solid = borne(rows, self.contacts[:, :2], self.misses)
        return (inside & solid).reshape(np.shape(places)[:-1])

    @property
    def highest(self) -> Pose:
        """Its highest point, with the base's axes."""
        return Pose(self._samples[self._samples[:, 2].argmax(), :3])

    def sampled(self) -> Array:
        """Rows of x, y, z, the normal and the uncertainty, on a lattice over what it covers."""
        return self._samples.copy()

    def save(self, path: Path | str) -> None:
        """Write `sampled` to a new CSV file."""
        claim(Path(path), "the surface")
        write_table(Path(path), _COLUMNS, self._samples.round(6).tolist())

    @cached_property
    def _samples(self) -> Array:
        places = lattice(self.low, self.high, ACROSS)
        places = places[self.covers(places)]
        measures = self.height(places), self.normal(places), self.uncertainty(places)
        return np.column_stack((places, *measures))

    @cached_property
    def _process(self) -> Process:
        from tactree.perception.surface.process import Kernel, Process

        return Process(Kernel(*self.kernel), self.contacts)

    def _predict(self, places: ArrayLike) -> Array:
        means = np.concatenate([self._process.mean(batch) for batch in _batches(places)])
        return means.reshape(*np.shape(places)[:-1], 3)


def lattice(low: Array, high: Array, across: int) -> Array:
    """The middles of across × across equal cells of an area, as rows of x and y."""
    shares = (np.indices((across, across)).reshape(2, -1).T + 0.5) / across
    places: Array = low[:2] + shares * (high - low)[:2]
    return places


def borne(places: Array, contacts: Array, misses: Array, reach: float = 1.0) -> NDArray[np.bool_]:
    """Whether each place is nearer to a contact than `reach` times its distance from a miss."""
    if not len(misses):
        return np.ones(len(places), bool)
    to_contact, to_miss = (
        np.square(places[:, None] - tried).sum(axis=-1).min(axis=1, initial=np.inf)
        for tried in (contacts, misses)
    )
    return np.asarray(to_contact < reach**2 * to_miss)


def _batches(places: ArrayLike) -> list[Array]:
    if np.shape(places)[-1:] != (2,):
        raise ValueError(f"a place is an x and a y; got the shape {np.shape(places)}")
    rows = np.reshape(places, (-1, 2)).astype(float)
    return np.array_split(rows, len(rows) // _BATCH + 1)
