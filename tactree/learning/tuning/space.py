"""The inputs that may be tuned, as a unit cube with `min` at zero and `max` at one."""

import math
from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from tactree.core import units
from tactree.core.errors import InputError, Place, suggest
from tactree.core.inputs import Input
from tactree.core.kinds import Either, Number
from tactree.core.problems import mistake, quoted
from tactree.learning.reps import Array
from tactree.runs.task import Task
from tactree.runs.trials import Settings

MOST_INPUTS = 30
_STEPS = 100
"""At least, across a range. A value has no more digits than that needs."""


@dataclass(frozen=True)
class Knob:
    """One input. Its numbers are in SI units."""

    name: str
    kind: Number
    low: float
    high: float
    start: float

    def text(self, share: float) -> str:
        """The value that lies this far from `min` to `max`, as `--set` takes it."""
        unit = units.usual_unit(self.kind.dimension)
        scale = units.parse_unit(unit).scale if unit else 1.0
        low, high = self.low / scale, self.high / scale
        digits = 0 if self.kind.python is int else -math.floor(math.log10((high - low) / _STEPS))
        value = round(low + min(max(share, 0.0), 1.0) * (high - low), digits)
        step = 10.0**-digits  # A bound may lie between two steps.
        value += step * ((value < low - step * 1e-9) - (value > high + step * 1e-9))
        return f"{value + 0.0:.{max(digits, 0)}f} {unit}".strip()


@dataclass(frozen=True)
class Space:
    knobs: tuple[Knob, ...]

    @classmethod
    def of(cls, task: Task, only: Collection[str] = (), fixed: Collection[str] = ()) -> Self:
        """Every number that has a `min` and a `max`, or `only` these. Raises `InputError`."""
        tree = task.tree
        found = (_knob(declared, task) for declared in tree.declared.values())
        knobs = {knob.name: knob for knob in found if knob and knob.name not in fixed}
        if not knobs:
            cure = 'give one both, as in "speed: {default: 0.1 m/s, min: 0.05 m/s, max: 0.3 m/s}"'
            raise mistake(tree.root.place, f"no input is a number with a min and a max; {cure}")
        for name in only:
            if name in fixed:
                cause = f"{quoted(name)} is given by --across, and so cannot be tuned"
                raise mistake(Place("--only"), f"{cause}; leave it out of one of them")
            if name not in knobs:
                cause = f"{quoted(name)} is no input with a min and a max"
                raise mistake(Place("--only"), f"{cause}; {suggest(name, knobs)}")
        chosen = tuple(knob for name, knob in knobs.items() if name in only or not only)
        if len(chosen) > MOST_INPUTS:
            cause = f"{len(chosen)} inputs are too many to tune at once"
            raise mistake(tree.root.place, f"{cause}; name {MOST_INPUTS} at most with --only")
        return cls(chosen)

    @property
    def start(self) -> Array:
        return np.array([(knob.start - knob.low) / (knob.high - knob.low) for knob in self.knobs])

    def settings(self, point: Array) -> Settings:
        """A point outside the cube stands for the nearest one on it."""
        shares = zip(self.knobs, point.tolist(), strict=True)
        return tuple((knob.name, knob.text(share)) for knob, share in shares)


def _knob(declared: Input, task: Task) -> Knob | None:
    start = task.tree.inputs[declared.name]
    kind = declared.kind.present[0] if isinstance(declared.kind, Either) else declared.kind
    if not isinstance(kind, Number) or kind.choices or start is None:
        return None
    low = max((it.min for it in kind.ranges if it.min is not None), default=math.inf)
    high = min((it.max for it in kind.ranges if it.max is not None), default=-math.inf)
    if not low < high:
        return None
    if kind.dimension == units.PLAIN and all(float(it).is_integer() for it in (low, high, start)):
        try:  # The file does not say whether this is a count, but a port that it goes to may.
            task.reload({declared.name: kind.show(start + (0.5 if start < high else -0.5))})
        except InputError:
            kind = replace(kind, python=int)
    return Knob(declared.name, kind, low, high, start)
