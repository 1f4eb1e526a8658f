"""A learned motion: for each phase, one path for each pose at which the object was shown.

The file is NPZ, with a JSON description under `tactree`. Playing it needs only NumPy. Of a track
that a primitive draws, it holds the primitive alone.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core.geometry import frozen
from tactree.core.quantities import Array
from tactree.perception.models import Model, load_model, save_arrays
from tactree.perception.primitive import MOST_BASIS, MOST_SAMPLES, Primitive

WRENCH = ("fx", "fy", "fz", "tx", "ty", "tz")
"""The channels that hold the sensor's trace."""
MOST_COUPLING = 25.0
"""1/s. With a greater weight, the force on a rigid surface would ring."""
_SHAPES = {"positions": (3,), "quaternions": (4,), "covariance": (6, 6)}


@dataclass(frozen=True, eq=False)
class Track:
    """Poses in the base frame, one for each sample."""

    positions: Array
    quaternions: Array | None = None
    """(samples, 4): w, x, y, z, with no change of sign. None if no orientation was recorded."""
    primitive: Primitive | None = None
    """That which it is a roll-out of."""

    @classmethod
    def rolled_out(cls, primitive: Primitive, samples: int) -> Track:
        path = frozen(primitive.roll_out(samples))
        return cls(path[:, :3], path[:, 3:] if path.shape[1] > 3 else None, primitive)


@dataclass(frozen=True, eq=False)
class LearnedPath:
    tool: Track
    leader: Track | None
    """In teleoperation: what the tool was drawn towards."""
    covariance: Array
    """(samples, 6, 6), of the tool: its position, then a rotation vector in the base's axes."""
    channels: Mapping[str, Array] = field(default_factory=dict)
    """What was recorded of the gripper, the wrench and the stiffness, by column name."""
    demonstrations: int = 1

    @property
    def target(self) -> Track:
        """What to command, so that the arm moves and pushes as it was shown."""
        return self.leader or self.tool


@dataclass(frozen=True, eq=False)
class Phase:
    paths: tuple[LearnedPath, ...]
    times: Array
    """Even, from zero. At one of these, every path is at the same stage of the work."""
    objects: Array | None = None
    """(paths, 4): the object's x, y, z and yaw for each path. None if it was not recorded."""
    coupling: Array | None = None
    """(stages, 6), in 1/s: how fast each axis gives way to a difference from the sensor's trace.

    The stages are spread evenly over the phase. Only primitives have these weights.
    """

    @property
    def duration(self) -> float:
        return float(self.times[-1])


@dataclass(frozen=True, eq=False)
class MotionModel:
    phases: Mapping[str, Phase]
    """In the order in which they were shown."""
    about: Mapping[str, Any] = field(default_factory=dict)
    """`method`, and under `training` how it was learned."""

    def save(self, path: Path) -> None:
        """The file appears whole or not at all."""
        arrays: dict[str, Any] = {}
        for index, phase in enumerate(self.phases.values()):
            arrays |= {f"{index}/{name}": array for name, array in _arrays(phase).items()}
        save_arrays(path, {**self.about, "kind": "motion", "phases": list(self.phases)}, arrays)


def load_motion(path: Path) -> MotionModel:
    """Raises `InputError` for a file that is missing, damaged, of another kind, or too new."""
    return load_model(path, "motion").understood(_read)


def _read(file: Model) -> MotionModel:
    names = enumerate(file.about["phases"])
    phases = {str(name): _phase(_under(f"{index}/", file.arrays)) for index, name in names}
    _require(phases)
    return MotionModel(phases, file.about)


def _arrays(phase: Phase) -> dict[str, Array]:
    """Each but `times` has a row for each path. Only poses need double precision."""
    rows = [
        {
            "demonstrations": path.demonstrations,
            "covariance": path.covariance.astype(np.float32),
            **_parts("tool/", path.tool),
            **_parts("leader/", path.leader),
            **{
                f"channels/{name}": np.asarray(values, np.float32)
                for name, values in path.channels.items()
            },
        }
        for path in phase.paths
    ]
    names = [name for name, value in rows[0].items() if value is not None]
    arrays = {name: np.array([row[name] for row in rows]) for name in names}
    shared = {"times": phase.times, "objects": phase.objects, "coupling": phase.coupling}
    return {name: array for name, array in shared.items() if array is not None} | arrays


def _parts(prefix: str, track: Track | None) -> dict[str, Array | None]:
    parts = vars(track.primitive or track) if track else {}
    return {prefix + name: part for name, part in parts.items()}


def _phase(stored: Mapping[str, Array]) -> Phase:
    arrays = {name: array.astype(float) for name, array in stored.items()}
    _require(all(np.isfinite(array).all() for array in arrays.values()))
    times, objects = arrays.pop("times"), arrays.pop("objects", None)
    counts, coupling = arrays.pop("demonstrations"), arrays.pop("coupling", None)
    _require(len(counts) > 0 and len(times) > 1 and times[0] == 0 and np.diff(times).min() > 0)
    _require(objects is None or objects.shape == (len(counts), 4))
    if coupling is not None:
        _require(
            coupling.shape[1:] == (6,) and 0 <= coupling.min() <= coupling.max() <= MOST_COUPLING
        )
    for name, array in arrays.items():
        if name.endswith(("/start", "/goal", "/weights")):
            _require(len(array) == len(counts) and array.shape[-1] in (3, 7))
            continue
        each = () if name.startswith("channels/") else _SHAPES[name.rpartition("/")[2]]
        _require(array.shape == (len(counts), len(times), *each))
        _require(each != (4,) or np.allclose(np.linalg.norm(array, axis=-1), 1))
        array.flags.writeable = False  # One model serves every skill that names its file.
    paths = []
    for index, count in enumerate(counts):
        own = {name: array[index] for name, array in arrays.items()}
        tool, leader = _under("tool/", own), _under("leader/", own)
        tracks = _track(tool, len(times)), _track(leader, len(times)) if leader else None
        paths.append(LearnedPath(*tracks, own["covariance"], _under("channels/", own), int(count)))
    return Phase(tuple(paths), times, objects, coupling)


def _track(parts: Mapping[str, Array], samples: int) -> Track:
    if "weights" not in parts:
        return Track(parts["positions"], parts.get("quaternions"))
    _require(len(parts["weights"]) <= MOST_BASIS and samples <= MOST_SAMPLES)
    track = Track.rolled_out(Primitive(**parts), samples)
    _require(track.quaternions is None or np.isfinite(track.quaternions).all())
    return track


def _under(prefix: str, arrays: Mapping[str, Array]) -> dict[str, Array]:
    return {name.removeprefix(prefix): arrays[name] for name in arrays if name.startswith(prefix)}


def _require(sound: object) -> None:
    if not sound:
        raise ValueError("the arrays do not fit together")
