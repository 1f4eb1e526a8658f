"""Refusing a demonstration that is not of the same motion as the others at its pose.

Each is held against the most typical one by the Fréchet distance: the shortest leash that lets two
walkers cover both ways from start to end, each at any pace. So speed and pauses do not count, and
half of a closed path is not taken for the whole. A demonstration that needs a far shorter leash for
just the beginning or the end of the other's way is a part of it.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.spatial.distance import cdist

from tactree.core.errors import Place
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.quantities import Array
from tactree.learning.motion import orientations
from tactree.learning.motion.demonstrations import Demonstration
from tactree.learning.motion.warping import interpolate

_POINTS, _ROWS = 64, 1000
"""Along a way, and the most rows that it is drawn from."""
_HAND = 0.015
"""m by which a hand may miss, however small the motion."""
_EARLY_END, _LATE_START, _ELSEWHERE = 0.2, 0.3, 0.5
"""Shares of the motion's extent that are let pass. People mind where they end more than where they
start. Two real demonstrations of one task were under a fifth apart."""
_SCATTER = 3.0
"""Times the usual distance between the demonstrations, which is let pass too."""
_CLEARLY = 2.0
"""A part fits at least this many times better than the whole."""


class _Part(NamedTuple):
    """How well one way fits the best stretch at one end of another."""

    leash: float
    share: float
    short: Demonstration
    long: Demonstration
    leading: bool


def refuse_odd_ones(group: Sequence[Demonstration]) -> None:
    """Raises a mistake for each that stops midway, starts midway, or goes somewhere else."""
    if len(group) == 1:
        return
    ways = np.array([_way(each) for each in group])
    middle = int(np.square(ways - np.median(ways, axis=0)).sum(axis=(1, 2)).argmin())
    typical, gaps = group[middle], np.array([cdist(way, ways[middle]) for way in ways])
    forwards, backwards = _leashes(gaps), _leashes(gaps[:, ::-1, ::-1])
    parts = [_best_part(*each, typical) for each in zip(forwards, backwards, group, strict=True)]
    extents = np.linalg.norm(np.ptp(ways, axis=1), axis=1)
    strides = np.linalg.norm(np.diff(ways, axis=1), axis=2).max(axis=1)
    usual, early_end = sorted(part.leash for part in parts)[len(group) // 2], _EARLY_END
    if len(group) == 2:  # They say nothing of how far honest ones scatter.
        usual, early_end = 0.0, _LATE_START
    problems = Problems()
    for index, (each, part) in enumerate(zip(group, parts, strict=True)):
        leash, pair = forwards[index, -1, -1], [index, middle]
        if leash < max(_HAND, _SCATTER * usual) + strides[pair].max():
            continue
        with problems:
            share = early_end if part.leading else _LATE_START
            if leash > max(_CLEARLY * part.leash, share * extents[pair].max()):
                raise mistake(Place(part.short.file), _unfinished(part))
            if leash > _ELSEWHERE * extents[pair].min():
                raise mistake(Place(each.file), _elsewhere(typical, leash))
    problems.raise_any()


def _way(shown: Demonstration) -> Array:
    """Evenly spaced points of where the tool is, and of how far it has turned."""
    rows = np.linspace(0, len(shown.times) - 1, min(len(shown.times), _ROWS)).round().astype(int)
    turned = np.zeros(len(rows))
    if (quaternions := shown.tool.quaternions) is not None:
        turned = np.linalg.norm(orientations.unrolled(quaternions[rows]), axis=1)
    points = np.column_stack([shown.tool.positions[rows], orientations.LEVER * turned])
    along = np.r_[0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum()]
    return interpolate(np.linspace(0, along[-1], _POINTS), along, points)


def _leashes(gaps: Array) -> Array:
    """(ways, i, j): the Fréchet distance between a way up to point i and the typical up to j."""
    table = np.full((_POINTS + 1, _POINTS + 1, len(gaps)), np.inf)
    table[0, 0] = 0
    for diagonal in range(2 * _POINTS - 1):
        i = np.arange(max(0, diagonal + 1 - _POINTS), min(diagonal + 1, _POINTS))
        j = diagonal - i
        before = np.minimum(table[i, j], np.minimum(table[i + 1, j], table[i, j + 1]))
        table[i + 1, j + 1] = np.maximum(before, gaps[:, i, j].T)
    return table[1:, 1:].transpose(2, 0, 1)


def _best_part(
    forwards: Array, backwards: Array, own: Demonstration, typical: Demonstration
) -> _Part:
    parts = (
        _Part(leashes.min(), leashes.argmin() / (_POINTS - 1), short, long, table is forwards)
        for table in (forwards, backwards)
        for leashes, short, long in ((table[-1], own, typical), (table[:, -1], typical, own))
    )
    return min(parts, key=lambda part: part.leash)


def _unfinished(part: _Part) -> str:
    fault, end = ("stops", "first") if part.leading else ("starts", "last")
    return (
        f"phase {quoted(part.short.phase)} {fault} midway: it covers only about the {end} "
        f"{part.share:.0%} of the way in {part.long.file}; "
        "leave out the one that went wrong, or record it again"
    )


def _elsewhere(typical: Demonstration, leash: float) -> str:
    return (
        f"phase {quoted(typical.phase)} goes another way than in {typical.file}, up to "
        f"{leash * 1e3:.0f} mm from it; leave out the one that went wrong, "
        "or add object_x and object_y if the object stood elsewhere"
    )
