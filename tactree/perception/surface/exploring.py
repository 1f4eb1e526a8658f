"""Where to touch next, and how well the surface is known so far.

The candidates are a fixed lattice, whose posterior covariance is kept up to date: a touch lowers
it by a matrix of rank three. So all of them are compared at once, where DIRECT would ask the
process about one place after another. A candidate scores its predicted deviation, times the
variance that a touch there would remove from the whole area. The deviation alone would spend the
touches on the border. Steep parts weigh more, since a map errs most there.

No estimate of the error knows of a bump that nothing has touched. So a map that seems good enough
is put to the test in its widest gaps, and the probing goes on if those touches raise the estimate.
The map then states the widest gap that is left.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.distance import cdist

from tactree.core.quantities import Array
from tactree.perception.surface.model import Surface, borne, lattice
from tactree.perception.surface.process import NUGGET, Kernel, Process, fit

_ACROSS = 25
"""Candidates along each side. The number is odd, so that the first touch is in the middle."""
_FEWEST = 16
"""Touches below which no estimate of the error is trusted."""
_GROWTH = 1.1
"""The kernel is fitted again whenever the touches have grown by this factor."""
_SMALL = 40
"""Touches up to which that fit takes several rounds."""
_FLAT_WEIGHT = 0.15
"""What a level part weighs, beside 1 more for a part of average steepness."""
_LEFT_OUT = 0.4
"""A map's usual error, as a share of that with which each touch is predicted by the others."""
_MARGIN = 1.6
"""On the estimated error, so that the true one is rarely larger. Real shapes need the most."""
_STRAY, _AGREEING = 3.5, 0.002
"""Deviations by which a doubtful touch is off, and m within which a second confirms it."""
_REACH = 3.0
"""The surface may reach to where a contact is this many times as far off as a miss."""
_WIDEST_GAP = 0.2
"""As a share of the area's side: how far from every touch a place may be written off as empty."""
_TESTED_GAP = 0.1
"""Likewise, how far from every touch a place on a finished map may be, unless one asks."""
_LEAST_GAP = 2.5
"""Diagonals of a cell. For a narrower gap, every candidate would have to be touched."""


class Explorer:
    """Ask for the `next_place`, touch there, and tell it what was `found` or that it `missed`."""

    def __init__(self, low: Array, high: Array, gap: float | None = None) -> None:
        """A finished map leaves no spot untouched that is wider than `gap`."""
        self._low, self._high, self._size = low, high, (high - low)[:2]
        self._side = float(np.sqrt(self._size.prod()))
        self._places = lattice(low, high, _ACROSS)
        self._cell = float(np.hypot(*self._size)) / _ACROSS
        """The diagonal of a candidate's cell, by which a gap may be wider than they show."""
        self.least_gap = _LEAST_GAP * self._cell
        self._tested = _TESTED_GAP * self._side if gap is None else (gap - self._cell) / 2
        self._kernel, self._fitted = Kernel.usual(self._side), 0
        self._process: Process | None = None
        self._visits: list[Array] = []
        """Where each of the process's touches was aimed."""
        self._confirmed: list[bool] = []
        self._misses = np.empty((0, 2))
        self._gaps = np.full(len(self._places), np.inf)
        """From each candidate to the nearest place that was tried."""
        self._solid: NDArray[np.bool_] = np.ones(len(self._places), bool)
        self._possible = self._solid
        """Where the surface probably is, and where it may be."""
        self._testing = False
        """Whether the map seemed good enough when that was last asked."""
        self.touches = self.strays = 0

    def next_place(self) -> Array:
        """The x and y to touch."""
        if (doubtful := self._doubtful()) is not None:
            return self._visits[doubtful]
        return self._places[self._merits().argmax(), :]

    def _merits(self) -> Array:
        if not self.touches:
            return np.eye(1, len(self._places), len(self._places) // 2).ravel()
        if self._process is None:
            return self._gaps
        if self._unexplored.any():
            return np.where(self._unexplored, self._gaps, 0.0)
        untried = self._solid & (self._gaps > 0)
        if self._testing and self._untested.any():
            cleared = cdist(self._places, self._places[self._untested]) <= self._tested
            return np.where(untried, cleared @ self._gaps[self._untested], -1.0)
        slopes = np.gradient(self._heights.reshape(_ACROSS, -1), *self._size / _ACROSS)
        steepness = np.square(slopes).sum(axis=0).ravel() + 1e-12
        weights = self._possible * np.sqrt(_FLAT_WEIGHT + steepness / steepness.mean())
        variances = self._covariances.diagonal().clip(0)
        removed = weights @ np.square(self._covariances) / (variances + NUGGET)
        scores = removed * np.sqrt(variances * weights)
        return np.where(untried, scores, -1.0)

    def found(self, place: Array, touch: Array | None) -> None:
        """`touch` is x, y, z, dz/dx and dz/dy of the contact under `place`, or None on a wall."""
        process, earlier = self._process, self._note(place)
        if touch is None:
            self._forget(earlier)
            self._survey()
            return
        if process is None:
            self._rebuild(touch[None])
        elif earlier is not None:
            if _agree(process.touches[earlier], touch):
                self._confirmed[earlier] = True
                return
            self._discard(earlier)
            self._rebuild(np.vstack((np.delete(process.touches, earlier, axis=0), touch)))
        else:
            self._extend(process, touch)
        self._visits.append(place)
        self._confirmed.append(False)
        self._survey()

    def missed(self, place: Array) -> None:
        """There is nothing at `place`, whatever an earlier touch there said."""
        self._forget(self._note(place))
        self._misses = np.vstack((self._misses, place))
        self._survey()

    @property
    def empty(self) -> bool:
        """Whether all of the area has been tried, and nothing found."""
        return self._process is None and bool(self._gaps.max() <= _WIDEST_GAP * self._side)

    def reached(self, accuracy: float | None, correlation: float, finest: float) -> bool:
        """Whether the error is within `accuracy`, or else what `correlation` allows.

        Heights that spread by less than `finest` count as flat, and that error will do for them.
        """
        self._testing = False
        if len(self._visits) < _FEWEST or self._unexplored.any() or self._doubtful() is not None:
            return False
        if accuracy is None:
            spread = self._heights[self._solid].std()
            accuracy = finest if spread < finest else spread * np.sqrt(1 - correlation**2)
        self._testing = bool(self.error <= accuracy)
        return self._testing and not self._untested.any()

    @property
    def error(self) -> float:
        """m. The estimated root mean square of the height's error over the area.

        The process trusts its kernel, so the touches' errors when left out have their say too.
        """
        assert self._process is not None
        checked = _LEFT_OUT**2 * np.square(self._left_out[0]).mean()
        return _MARGIN * float(np.sqrt(max(self._process.variance * self._doubt, checked)))

    def ceiling(self, place: Array) -> float:
        """A height that the surface at `place` is very unlikely to reach."""
        if self._process is None or len(self._visits) < _FEWEST // 2:
            return float(self._high[2])
        at = np.square(self._places - place).sum(axis=1).argmin()
        deviation = self.error * np.sqrt((self._covariances[at, at] + NUGGET) / self._doubt)
        return float(self._heights[at] + self._process.level + _STRAY * deviation + _AGREEING)

    def surface(self, tip_radius: float = 0.0) -> Surface | None:
        """The map so far, unless nothing has been found."""
        if self._process is None:
            return None
        return Surface(
            low=self._low,
            high=self._high,
            error=self.error,
            gap=2 * float(self._gaps[self._solid].max()) + self._cell,
            touches=self.touches,
            strays=self.strays,
            tip_radius=tip_radius,
            contacts=self._process.touches,
            misses=self._misses,
            kernel=tuple(self._kernel),
            scale=self.error / self._doubt**0.5,
        )

    @property
    def _doubt(self) -> float:
        """The mean over the area of the process's variance, before it is scaled."""
        return float(self._covariances.diagonal()[self._possible].mean()) + NUGGET

    @property
    def _unexplored(self) -> NDArray[np.bool_]:
        return ~self._solid & (self._gaps > _WIDEST_GAP * self._side)

    @property
    def _untested(self) -> NDArray[np.bool_]:
        return self._solid & (self._gaps > self._tested)

    def _note(self, place: Array) -> int | None:
        """Count a try, and return the number of an earlier touch at that place."""
        self.touches += 1
        self._gaps = np.minimum(self._gaps, np.hypot(*(self._places - place).T))
        same = np.flatnonzero((np.reshape(self._visits, (-1, 2)) == place).all(axis=1))
        return int(same[0]) if len(same) else None

    def _forget(self, touch: int | None) -> None:
        if touch is not None and self._process:
            self._discard(touch)
            self._rebuild(np.delete(self._process.touches, touch, axis=0))

    def _discard(self, touch: int) -> None:
        del self._visits[touch], self._confirmed[touch]
        self.strays += 1

    def _doubtful(self) -> int | None:
        """The touch that fits the others worst, if so badly that it should be made again."""
        if self._process is None or len(self._visits) < _FEWEST // 2:
            return None
        errors, variances = self._left_out
        offs = abs(errors) / np.sqrt(variances * self._process.variance)
        offs[np.array(self._confirmed) | (abs(errors) < 2 * _AGREEING)] = 0
        return int(offs.argmax()) if offs.max() > _STRAY else None

    def _extend(self, process: Process, touch: Array) -> None:
        process.add(touch)
        if len(process.touches) >= _GROWTH * self._fitted:
            self._rebuild(process.touches)
        else:
            rows = process.explained(self._places, first=-3)
            self._covariances -= rows.T @ rows
            self._heights += process.innovations[-3:] @ rows

    def _rebuild(self, touches: Array) -> None:
        self._fitted, self._process = len(touches), None
        if not len(touches):
            return
        if len(touches) > 3:
            self._kernel = fit(self._kernel, touches, self._side, 3 if len(touches) < _SMALL else 1)
        self._process = Process(self._kernel, touches)
        rows = self._process.explained(self._places)
        self._covariances: Array = self._kernel.across(
            self._places[::_ACROSS, 0], self._places[:_ACROSS, 1]
        )
        self._covariances -= rows.T @ rows
        self._heights: Array = self._process.innovations @ rows

    def _survey(self) -> None:
        visits = np.reshape(self._visits, (-1, 2))
        self._solid = borne(self._places, visits, self._misses)
        self._possible = borne(self._places, visits, self._misses, reach=_REACH)
        if self._process:
            self._left_out = self._process.left_out()


def _agree(first: Array, second: Array) -> bool:
    """Whether one touch lies on the other's tangent plane. On a steep side, heights differ more."""
    normal = np.append(-np.nan_to_num(second[3:]), 1)
    return bool(abs((first - second)[:3] @ normal) < _AGREEING * np.linalg.norm(normal))
