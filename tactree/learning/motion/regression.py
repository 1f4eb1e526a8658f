"""From aligned demonstrations at one pose of the object to one path: by GMR, or a primitive."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tactree.core.errors import Place
from tactree.core.problems import mistake, quoted
from tactree.core.quantities import Array
from tactree.learning.motion import mixture, orientations
from tactree.learning.motion.demonstrations import Demonstration
from tactree.learning.motion.orientations import LEVER
from tactree.perception.motion_model import WRENCH, LearnedPath, Track
from tactree.perception.primitive import MOST_BASIS, MOST_SAMPLES, Primitive

MAX_COMPONENTS = 200
_USUAL, _MORE = (3, 5, 8, 12, 16, 20), (30, 45, 70, 110, MAX_COMPONENTS)
_PER_SECOND = 4
"""Components. More could follow a hand's tremor."""
_TREMOR = 3e-4
"""m, RMS. A larger error is no tremor, however quick the motion."""
_EXACT = 5e-5
"""m, RMS. No arm shows the difference."""
_WORTHWHILE = 0.8
"""More components must cut the error to this fraction, or they are only fitting noise."""
_INSTANTS = 2000
"""At most so many are fitted."""
_OPPOSED = np.radians(120)
"""So far from the others, a demonstration turns another way, and a mean would be like none."""
_USUAL_SPREAD = 0.003
"""m. A demonstration is a stray at five times this, or five times the median if that is more."""
_BASIS_RATE, _FEWEST_BASIS = 10, 20
"""Basis functions of a primitive: a second, and in all."""


@dataclass(frozen=True)
class Fit:
    """Distances are RMS, of the tool."""

    demonstrations: int
    components: int
    error: float
    """From the learned path to the demonstrations' mean."""
    spread: float
    """From that mean to the demonstrations."""
    strays: list[str]
    """Files that lie far from the others."""


@dataclass(frozen=True, eq=False)
class _Bundle:
    """Tracks in six flat coordinates, all in metres and counted from the mean's start."""

    centre: Track
    mean: Array
    offsets: Array

    def track(self, flat: Array) -> Track:
        change = flat - self.mean
        change[[0, -1]] = 0  # It is, but for rounding.
        positions, quaternions = self.centre.positions + change[:, :3], self.centre.quaternions
        if quaternions is not None:
            quaternions = orientations.turned(quaternions, change[:, 3:] / LEVER)
        return Track(positions, quaternions)


def regress(
    group: Sequence[Demonstration], components: int | None, seed: int
) -> tuple[LearnedPath, Fit]:
    first = group[0]
    bundles = [_bundle(group, index) for index in range(len(first.tracks))]
    at = first.times / first.times[-1]
    rows = np.linspace(0, len(at) - 1, min(len(at), _INSTANTS)).round().astype(int)
    mean = np.hstack([bundle.mean[rows] for bundle in bundles])
    offsets = np.concatenate([bundle.offsets[:, rows] for bundle in bundles], axis=2)
    spread = offsets.transpose(1, 2, 0) @ offsets.transpose(1, 0, 2) / len(group)
    if components:
        model = mixture.fit(at[rows], mean, spread, components, seed)
    else:
        doubt = _rms(offsets) / np.sqrt(len(group))
        model = _best_mixture(at[rows], mean, spread, doubt, first.times[-1], seed)

    flats = np.hsplit(model.mean(at), len(bundles))
    tool, *leader = map(_Bundle.track, bundles, flats)
    scales = np.repeat([1, 1 / LEVER], 3)
    covariance = model.covariance(at)[:, :6, :6] * np.outer(scales, scales)
    path = LearnedPath(
        tool, leader[0] if leader else None, covariance, _channels(group), len(group)
    )
    error = _rms(tool.positions - bundles[0].centre.positions)
    return path, Fit(len(group), len(model), error, _rms(offsets[..., :3]), _strays(group))


def imitate(group: Sequence[Demonstration], size: int | None) -> tuple[LearnedPath, Fit]:
    """A primitive with `size` basis functions for the mean of the tool, and one for the leader."""
    first = group[0]
    if len(first.times) > MOST_SAMPLES:
        cause = f"phase {quoted(first.phase)} lasts {first.times[-1]:.0f} s"
        cure = "split it into phases, or use --kind gmr"
        raise mistake(Place(first.file), f"{cause}, and a primitive may last 120 s; {cure}")
    size = size or int(np.clip(_BASIS_RATE * first.times[-1], _FEWEST_BASIS, MOST_BASIS))
    bundles = [_bundle(group, index) for index in range(len(first.tracks))]
    tool, *leader = (_imitation(bundle.centre, size) for bundle in bundles)
    offsets = bundles[0].offsets / np.repeat([1, LEVER], 3)
    covariance = offsets.transpose(1, 2, 0) @ offsets.transpose(1, 0, 2) / len(group)
    path = LearnedPath(
        tool, leader[0] if leader else None, covariance, _channels(group), len(group)
    )
    error = _rms(tool.positions - bundles[0].centre.positions)
    return path, Fit(len(group), size, error, _rms(offsets[..., :3]), _strays(group))


def _imitation(track: Track, size: int) -> Track:
    path = np.hstack([part for part in (track.positions, track.quaternions) if part is not None])
    return Track.rolled_out(Primitive.imitating(path, size), len(path))


def _best_mixture(
    at: Array, mean: Array, spread: Array, doubt: float, duration: float, seed: int
) -> mixture.Mixture:
    """The fewest components that follow the mean, whose own standard error is `doubt`.

    A likelihood such as BIC would take neighbouring samples for independent, and always ask for
    more. Past the usual numbers, the error must also be large enough to tell from that doubt.
    """
    fits, least = [], np.inf
    for components in _USUAL + _MORE:
        close_enough = _TREMOR if components > _PER_SECOND * duration else _EXACT
        if least < close_enough or (components in _MORE and least < doubt / 4):
            break
        if components in _MORE and components > _PER_SECOND * duration:
            break
        model = mixture.fit(at, mean, spread, components, seed)
        fits.append((_rms(model.mean(at) - mean), model))
        least = min(least, fits[-1][0])
    return next(model for error, model in fits if error * _WORTHWHILE <= least)


def _bundle(group: Sequence[Demonstration], index: int) -> _Bundle:
    tracks = [each.tracks[index] for each in group]
    positions = np.array([track.positions for track in tracks])
    centre = positions.mean(axis=0)
    quaternions, rolled, turns = None, np.zeros_like(centre), np.zeros_like(positions)
    if tracks[0].quaternions is not None:
        paths = orientations.in_agreement(np.array([track.quaternions for track in tracks]))
        _check_turns(group, paths)
        quaternions, turns = orientations.mean_path(paths)
        rolled = orientations.unrolled(quaternions)
    mean = np.hstack([centre - centre[0], LEVER * rolled])
    return _Bundle(Track(centre, quaternions), mean, np.dstack([positions - centre, LEVER * turns]))


def _check_turns(group: Sequence[Demonstration], paths: Array) -> None:
    nearness = (paths * orientations.normalised(paths.sum(axis=0))).sum(axis=2).min(axis=1)
    if nearness.min() < np.cos(_OPPOSED / 2):
        odd = group[int(nearness.argmin())]
        cause = f"in phase {quoted(odd.phase)} the tool turns another way than in the other files"
        raise mistake(Place(odd.file), f"{cause}; record it again, or leave it out")


def _strays(group: Sequence[Demonstration]) -> list[str]:
    positions = np.array([each.tool.positions for each in group])
    distances = np.array(list(map(_rms, positions - np.median(positions, axis=0))))
    usual = max(float(np.median(distances)), _USUAL_SPREAD)
    return [each.file for each, far in zip(group, distances > 5 * usual, strict=True) if far]


def _channels(group: Sequence[Demonstration]) -> dict[str, Array]:
    """Forces are averaged. Settings take the middle demonstration's value, so steps stay steps."""
    stacks = {name: np.array([each.channels[name] for each in group]) for name in group[0].channels}
    return {
        name: stack.mean(axis=0) if name in WRENCH else np.sort(stack, axis=0)[len(group) // 2]
        for name, stack in stacks.items()
    }


def _rms(vectors: Array) -> float:
    return float(np.sqrt(np.square(vectors).sum(axis=-1).mean()))
