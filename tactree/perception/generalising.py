"""From a phase's learned paths to the one motion that suits where the object is now.

A motion is a list of legs. The arm is at rest between two legs, which is when the fingers move.
A leg is a table with a row for each instant, so that all its columns are interpolated alike.
"""

from collections.abc import Mapping
from itertools import pairwise
from math import radians
from typing import NamedTuple

import numpy as np
from scipy.ndimage import maximum_filter1d, minimum_filter1d
from scipy.spatial.transform import Rotation

from tactree.controllers.barycentric import Region
from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import AXES, STIFFNESS
from tactree.perception.motion_model import WRENCH, LearnedPath, Phase, Track
from tactree.perception.retargeting import detour, diverted
from tactree.perception.strokes import Stroke, strokes_of

TARGET, TOOL = slice(0, 7), slice(7, 14)
"""Where the spring pulls to, and where the tool then was: a position, and w, x, y and z."""
SPRINGS, FORCES, SPREAD = slice(14, 20), slice(20, 26), slice(26, 32)
"""Six stiffnesses; the least and the most force that is due along x, y and z; six deviations."""
GIVE = slice(32, 35)
"""How far the felt force would hold a tool at rest from its target. A moving one also trails it."""
TRACE, COUPLING = slice(35, 41), slice(41, 47)
"""The wrench that the demonstrations felt, and the weights on a difference from it."""

_TELLING = np.array((0.002,) * 3 + (radians(2),) * 3)
"""m and rad. Where the demonstrations spread by this much, a softened spring is half as stiff."""
_SOFTEST = np.array((500.0,) * 3 + (10.0,) * 3)
"""N/m and N·m/rad. Any softer, and friction in the joints would leave the tool far behind."""
_PRESSING = 3.0
"""N. Where the demonstrations pressed, a softer spring would press less, so it is left alone."""
_FIRMING = 0.5
"""s before the end of a leg over which the spring firms up again, so that it arrives exactly."""
_EARLY_OR_LATE = 0.5
"""s by which a demonstrated contact may come at another time in a playback."""


class Leg(NamedTuple):
    rows: Array
    period: float
    """s between two rows, as demonstrated."""
    stroke: Stroke | None
    """What the fingers do first. In a phase's first leg, how they stand already."""
    entry: bool = False
    """Whether this only leads to where the next leg begins. Its `stroke` is how they stand."""


def generalise(phase: Phase, at: Pose | None, upright: Pose, goal: Pose | None = None) -> list[Leg]:
    """The motion for an object `at` a pose. A path with no orientation gets that of `upright`.

    With a `goal`, the tool ends there instead.
    """
    weights, bulge = np.ones(1), np.zeros(1, complex)
    if at is not None and (region := region_of(phase)):
        weights, bulge = region.weights(at), region.bulge(at)
    period = phase.duration / (len(phase.times) - 1)
    tables = [_table(path, upright) for path in phase.paths]
    shown = [strokes_of(path.channels, period) for path in phase.paths]
    strokes = _blend_strokes(shown, weights)
    last = len(phase.times) - 1
    # Each path is stretched so that its fingers move when those of the others do.
    knots = [*(stroke.sample for stroke in strokes or [Stroke(0, False, 0)]), last]
    for index, own in enumerate(shown if len(strokes) > 1 else ()):
        samples = np.interp(np.arange(last + 1), knots, [*(each.sample for each in own), last])
        tables[index] = between(tables[index], samples)
    rows = _blend(np.array(tables), weights, bulge)
    rows[:, FORCES] = _due(rows[:, FORCES][:, :3], period)
    if phase.coupling is not None:
        rows[:, COUPLING] = between(
            phase.coupling, np.linspace(0, len(phase.coupling) - 1, last + 1)
        )
    if goal is not None:
        aside = detour(rows[:, TOOL], goal)
        for columns in (TARGET, TOOL):
            rows[:, columns] = diverted(rows[:, columns], aside)
    return [
        Leg(rows[first : end + 1], period, strokes[index] if strokes else None)
        for index, (first, end) in enumerate(pairwise(knots))
    ]


def region_of(phase: Phase) -> Region | None:
    """Where the object stood in a phase's demonstrations, if they say."""
    if phase.objects is None:
        return None
    return Region([Pose(place[:3], rpy=(0, 0, place[3])) for place in phase.objects])


def softened(leg: Leg) -> Leg:
    """Each spring divided by 1 + (σ / σ₀)², with σ the demonstrations' spread along its axis."""
    rows = leg.rows.copy()
    pull = rows[:, GIVE] * rows[:, SPRINGS][:, :3]
    free = np.exp(-(pull**2).sum(axis=1) / _PRESSING**2)
    left = np.minimum(np.arange(len(rows))[::-1] * leg.period / _FIRMING, 1)
    firm = rows[:, SPRINGS]
    soft = np.maximum(firm / (1 + (rows[:, SPREAD] / _TELLING) ** 2), np.minimum(firm, _SOFTEST))
    rows[:, SPRINGS] = firm + (free * left)[:, np.newaxis] * (soft - firm)
    return leg._replace(rows=rows)


def between(rows: Array, samples: Array) -> Array:
    """The rows at fractional indices. Their quaternions are not quite of unit length."""
    below = samples.astype(int)
    above = np.minimum(below + 1, len(rows) - 1)
    found: Array = rows[below] + (samples - below)[:, np.newaxis] * (rows[above] - rows[below])
    return found


def matrices(poses: Array) -> Array:
    """Homogeneous matrices, from the columns `TARGET` or `TOOL`."""
    found = np.zeros((len(poses), 4, 4))
    found[:, :3, :3] = rotations(poses).as_matrix()
    found[:, :3, 3], found[:, 3, 3] = poses[:, :3], 1
    return found


def rotations(poses: Array) -> Rotation:
    return Rotation.from_quat(poses[:, 3:], scalar_first=True)


def _table(path: LearnedPath, upright: Pose) -> Array:
    def poses(track: Track) -> Array:
        turns = upright.quaternion if track.quaternions is None else track.quaternions
        return np.hstack((track.positions, np.broadcast_to(turns, (len(track.positions), 4))))

    rows, springs = np.zeros((len(path.tool.positions), COUPLING.stop)), _springs(path.channels)
    rows[:, TARGET] = rows[:, TOOL] = poses(path.tool)
    rows[:, SPRINGS] = STIFFNESS
    rows[:, TRACE] = np.array([path.channels.get(name, np.zeros(len(rows))) for name in WRENCH]).T
    felt = rows[:, TRACE][:, :3]
    if path.leader is not None and springs is not None:
        rows[:, TARGET], rows[:, SPRINGS] = poses(path.leader), springs
        if not felt.any():
            felt = (path.tool.positions - path.leader.positions) * springs[:, :3]
        np.divide(felt, springs[:, :3], out=rows[:, GIVE], where=springs[:, :3] > 0)
    rows[:, FORCES] = np.tile(felt, 2)
    rows[:, SPREAD] = np.sqrt(np.diagonal(path.covariance, axis1=1, axis2=2).clip(0))
    return rows


def _due(felt: Array, period: float) -> Array:
    """The range of each force at about each time. It holds zero, since a touch may be missed."""
    window = 2 * round(_EARLY_OR_LATE / period) + 1
    least, most = minimum_filter1d(felt, window, axis=0), maximum_filter1d(felt, window, axis=0)
    return np.hstack((least.clip(max=0), most.clip(min=0)))


def _springs(channels: Mapping[str, Array]) -> Array | None:
    """The six stiffnesses of `Arm.track`, from a column for each axis, or for several at once."""
    if not any(name.startswith("stiffness") for name in channels):
        return None
    columns = []
    for axis, stiffest in zip(AXES, STIFFNESS, strict=True):
        shared = "stiffness_turn" if axis.startswith("r") else "stiffness"
        column = channels.get(f"stiffness_{axis}", channels.get(shared))
        if column is None and shared == "stiffness":
            cure = 'record "stiffness", or "stiffness_x" to "stiffness_rz"'
            raise Failure("bad_model", f"the demonstrations give no stiffness along {axis}; {cure}")
        columns.append(stiffest if column is None else column)
    return np.column_stack(np.broadcast_arrays(*columns))


def _blend(tables: Array, weights: Array, bulge: np.ndarray) -> Array:
    """Only poses take negative weights. With those, a spring could turn negative."""
    shares = weights.clip(0) / weights.clip(0).sum()
    rows: Array = np.tensordot(shares, tables, 1)
    for columns in (TARGET, TOOL):
        poses = tables[:, :, columns]
        flat = (weights + bulge) @ (poses[..., 0] + 1j * poses[..., 1])
        turns = _blend_turns(poses[..., 3:], weights, shares)
        rows[:, columns] = np.column_stack((flat.real, flat.imag, weights @ poses[..., 2], turns))
    return rows


def _blend_turns(quaternions: Array, weights: Array, shares: Array) -> Array:
    """Weighted in the tangent space at their mean, which is exact for turns about one axis."""
    signs = np.copysign(1, (quaternions * quaternions[shares.argmax()]).sum(axis=2, keepdims=True))
    mean = Rotation.from_quat(np.tensordot(shares, signs * quaternions, 1), scalar_first=True)
    back = mean.inv()
    away = [(Rotation.from_quat(own, scalar_first=True) * back).as_rotvec() for own in quaternions]
    blend = (Rotation.from_rotvec(np.tensordot(weights, away, 1)) * mean).as_quat(scalar_first=True)
    blend[1:] *= np.copysign(1, (blend[1:] * blend[:-1]).sum(axis=1, keepdims=True)).cumprod(axis=0)
    return np.asarray(blend)


def _blend_strokes(shown: list[list[Stroke]], weights: Array) -> list[Stroke]:
    if len({tuple(stroke.grasps for stroke in own) for own in shown}) > 1:
        cause = "the fingers do different things at different demonstrated poses"
        raise Failure("bad_model", f"{cause}; open and close them in the same order everywhere")
    means = np.average(np.array(shown, float), axis=0, weights=weights.clip(0)) if shown[0] else ()
    return [
        Stroke(round(sample), bool(grasps), float(width), float(force))
        for sample, grasps, width, force in means
    ]
