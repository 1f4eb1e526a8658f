"""A record's devices as plots: measured against target, in base axes and everyday units."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial.transform import Rotation

from tactree.core.quantities import Array
from tactree.runs.record import signals
from tactree.runs.record.model import ACTIONS, ArmTrace, Flags, GripperTrace, Record, TouchTrace

MOST_POINTS = 12_000
"""In one line. That is every tick of two minutes."""
ALIGNED = 0.9
"""A base axis takes a target's force, or its pose, if this share of it (cos²) is so controlled."""
SAME_POINT = 1e-3
"""m. A target torque about a point further than this from the tool's is not the measured one's."""


class Line(NamedTuple):
    name: str
    colour: str
    measured: Array
    target: Array | None = None


class Plot(NamedTuple):
    title: str
    unit: str
    decimals: int
    least_range: float
    """Keeps noise from filling the plot."""
    lines: list[Line]
    telling: bool = True
    """It is left out unless this holds somewhere in the run."""


class Plots:
    """Takes a record a stretch at a time, and keeps only what is drawn of it."""

    def __init__(self) -> None:
        self._stretches: list[list[Plot]] = []
        self._start: dict[str, Array] = {}

    def add(self, record: Record) -> None:
        """A later stretch begins with the row that ended the one before."""
        new = slice(1 if self._stretches else 0, None)

        def kept(line: Line) -> Line:
            target = None if line.target is None else line.target[new].copy()
            return line._replace(measured=line.measured[new].copy(), target=target)

        found = self._of_devices(record)
        self._stretches.append([it._replace(lines=list(map(kept, it.lines))) for it in found])

    def to_json(self, time: Array) -> dict[str, Any]:
        """`time` has an entry for each row."""
        bucket = math.ceil(2 * len(time) / MOST_POINTS) if len(time) > MOST_POINTS else 1
        drawn = [
            _drawn(pieces, bucket)
            for pieces in zip(*self._stretches, strict=True)
            if any(piece.telling for piece in pieces)
        ]
        return {"time": _listed(thin(time, bucket), 6), "thinned": bucket > 1, "plots": drawn}

    def _of_devices(self, record: Record) -> Iterator[Plot]:
        for name, arm in record.arms.items():
            frames = record.devices[name].tables["target"]["frame"].reshape(-1, 4, 4)
            start = self._start.setdefault(name, arm.pose[0, :3, :3].copy())
            yield from _arm_plots(f"{name}: " if len(record.arms) > 1 else "", arm, frames, start)
        for name, hand in record.grippers.items():
            yield from _gripper_plots(name, hand, record.devices[name].tables["target"]["number"])
        for name, pads in record.fingertips.items():
            yield from _touch_plots(name, pads)
        for name, channel in record.devices.items():
            for title, level, wanted in signals.traces(channel):
                yield Plot(f"{name}: {title}", "", 0, 1.0, [Line("level", "z", level, wanted)])


def thin(values: Array, bucket: int) -> Array:
    """The lowest and the highest of every `bucket` values, in the order in which they came."""
    if bucket == 1:
        return values
    rows = np.pad(values, (0, -len(values) % bucket), mode="edge").reshape(-1, bucket)
    missing = np.isnan(rows)
    lowest = np.where(missing, np.inf, rows).argmin(axis=1)
    highest = np.where(missing, -np.inf, rows).argmax(axis=1)
    return np.take_along_axis(rows, np.sort(np.c_[lowest, highest]), axis=1).ravel()


def _arm_plots(prefix: str, arm: ArmTrace, frames: Array, start: Array) -> Iterator[Plot]:
    """`frames` are those of the targets, and NaN where a target has the base's axes."""
    axes = np.where(np.isnan(frames[:, :3, :3]), np.eye(3), frames[:, :3, :3])
    force, moved = _in_base(axes, arm.target_wrench[:, :3], arm.force_axes[:, :3])
    torque, turned = _in_base(axes, arm.target_wrench[:, 3:], arm.force_axes[:, 3:])
    position, target = arm.pose[:, :3, 3], arm.target_pose[:, :3, 3]
    torque[np.linalg.norm(frames[:, :3, 3] - target, axis=1) > SAME_POINT] = np.nan
    wrench = np.where(arm.available[:, np.newaxis], arm.wrench, np.nan)

    total = Line("total", "total", np.linalg.norm(wrench[:, :3], axis=1))
    yield Plot(f"{prefix}Force", "N", 1, 2.0, [total, *_xyz(wrench[:, :3], force)])
    yield Plot(f"{prefix}Torque", "N·m", 2, 0.2, _xyz(wrench[:, 3:], torque))
    for line in _xyz(position * 1e3, np.where(moved, target * 1e3, np.nan)):
        yield Plot(f"{prefix}Position {line.name}", "mm", 2, 1.0, [line])
    aim = np.where(turned, _degrees_from(start, arm.target_pose), np.nan)
    lines = _xyz(_degrees_from(start, arm.pose), aim)
    yield Plot(f"{prefix}Turn since the start", "deg", 2, 1.0, lines)


def _in_base(axes: Array, loads: Array, force_axes: Flags) -> tuple[Array, Flags]:
    """The target load along each base axis, or NaN, and whether the target pose counts there."""
    share = np.einsum("nij,nj->ni", axes**2, force_axes)
    load = np.einsum("nij,nj->ni", axes, np.where(force_axes, loads, 0.0))
    return np.where(share > ALIGNED, load, np.nan), 1 - share > ALIGNED


def _degrees_from(start: Array, poses: Array) -> Array:
    """Rotation vectors. Unlike roll, they do not jump about for a tool that points down."""
    turns = poses[:, :3, :3] @ start.T
    known = np.isfinite(turns).all(axis=(1, 2))
    degrees = np.full((len(turns), 3), np.nan)
    if known.any():
        degrees[known] = Rotation.from_matrix(turns[known]).as_rotvec(degrees=True)
    return degrees


def _xyz(measured: Array, target: Array) -> list[Line]:
    return [Line(axis, axis, measured[:, i], target[:, i]) for i, axis in enumerate("xyz")]


def _gripper_plots(name: str, gripper: GripperTrace, numbers: Array) -> Iterator[Plot]:
    """`numbers` are those of the targets. The force is shown if it changes within a grasp."""
    target = np.where(gripper.action == ACTIONS.index("move"), gripper.target_width, np.nan)
    width = np.where(gripper.available, gripper.width, np.nan)
    yield Plot(name, "mm", 1, 5.0, [Line("width", "z", width * 1e3, target * 1e3)])
    force = np.where(gripper.action == ACTIONS.index("grasp"), gripper.target_force, np.nan)
    changes = bool(np.diff(gripper.target_force)[np.diff(numbers) == 0].any())
    yield Plot(f"{name}: Squeeze", "N", 2, 0.5, [Line("asked for", "z", force)], changes)


def _touch_plots(name: str, pads: TouchTrace) -> Iterator[Plot]:
    for number, force in enumerate(pads.forces.sum(axis=2).swapaxes(0, 1), start=1):
        press, shear = -force[:, 2], np.hypot(force[:, 0], force[:, 1])
        lines = [Line("press", "z", press), Line("shear", "x", shear)]
        yield Plot(f"{name}: Finger {number}", "N", 2, 0.5, lines, bool(pads.available.any()))


def _drawn(pieces: Sequence[Plot], bucket: int) -> dict[str, Any]:
    def listed(parts: Sequence[Array | None]) -> list[float | None] | None:
        values = np.concatenate([[np.nan] if part is None else part for part in parts])
        return None if np.isnan(values).all() else _listed(thin(values, bucket), decimals + 1)

    title, unit, decimals, least_range, *_ = pieces[0]
    lines = [
        {
            "name": line[0].name,
            "colour": line[0].colour,
            "measured": listed([piece.measured for piece in line]) or [],
            "target": listed([piece.target for piece in line]),
        }
        for line in zip(*(piece.lines for piece in pieces), strict=True)
    ]
    scale = {"unit": unit, "decimals": decimals, "least_range": least_range}
    return {"title": title, **scale, "lines": lines}


def _listed(values: Array, decimals: int) -> list[float | None]:
    return [value if math.isfinite(value) else None for value in values.round(decimals).tolist()]
