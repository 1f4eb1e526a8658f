"""The types of the values in trees and cells.

A kind knows how it is named in a message, which other kinds may stand in for it (`accepts`, at
load time), and which values are in bounds (`admit`, as soon as the value is known).
"""

from __future__ import annotations

import math
import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np

from tactree.core import units
from tactree.core.chance import Between
from tactree.core.errors import suggest
from tactree.core.geometry import Pose, frozen, norm
from tactree.core.problems import quoted
from tactree.core.quantities import ANGLE, LENGTH, Dimension, Range
from tactree.core.units import PLAIN

SMALLEST, LARGEST = 1e-9, 1e12
"""In SI, of what must be above zero and of any number. Beyond them, the maths would overflow."""


class Kind:
    def __str__(self) -> str:
        raise NotImplementedError

    @property
    def wanted(self) -> str:
        """What to write, with an example."""
        return str(self)

    def accepts(self, other: Kind) -> bool:
        if isinstance(other, Either):
            return self._covers(other) or all(map(self.accepts, other.present))
        return isinstance(other, Anything) or self._covers(other)

    def _covers(self, other: Kind) -> bool:
        return type(other) is type(self)

    def admit(self, value: Any) -> Any:
        """The value as Python code gets it. A `ValueError` goes on from the value's name."""
        return value

    def show(self, value: Any) -> str:
        """The value in a log line."""
        return str(value)

    def _require(self, holds: bool, value: Any) -> None:
        if not holds:
            got = "null" if value is None else quoted(str(value))
            raise ValueError(f"needs {self}; got {got}")


@dataclass(frozen=True)
class Anything(Kind):
    """What a skill's signature leaves open. It is checked where it is used, as the tree runs."""

    def __str__(self) -> str:
        return "a value"

    def _covers(self, other: Kind) -> bool:
        return True


@dataclass(frozen=True)
class Nothing(Kind):
    def __str__(self) -> str:
        return "null"

    def admit(self, value: Any) -> None:
        self._require(value is None, value)


@dataclass(frozen=True)
class Flag(Kind):
    def __str__(self) -> str:
        return "true or false"

    def admit(self, value: Any) -> bool:
        self._require(isinstance(value, bool | np.bool_), value)
        return bool(value)

    def show(self, value: Any) -> str:
        return str(value).lower()


@dataclass(frozen=True)
class Text(Kind):
    choices: tuple[str, ...] = ()

    def __str__(self) -> str:
        return "one of " + ", ".join(self.choices) if self.choices else "text"

    def admit(self, value: Any) -> Any:
        self._require(isinstance(value, str), value)
        if self.choices and value not in self.choices:
            raise ValueError(f"cannot be {quoted(value)}; {suggest(value, self.choices)}")
        return value


@dataclass(frozen=True)
class File(Kind):
    def __str__(self) -> str:
        return "the path of a file"

    def _covers(self, other: Kind) -> bool:
        return isinstance(other, File | Text)

    def admit(self, value: Any) -> Path:
        if not os.path.exists(value):
            raise ValueError(f'names "{str(value)[-200:]}", which does not exist; check the path')
        return Path(value)


@dataclass(frozen=True)
class Number(Kind):
    dimension: Dimension = PLAIN
    python: type[int] | type[float] | None = None
    """What the value is turned into. Without one, a count stays an `int`."""
    ranges: tuple[Range, ...] = ()
    choices: tuple[float, ...] = ()

    def __str__(self) -> str:
        return "a whole number" if self.python is int else units.describe(self.dimension)

    @property
    def wanted(self) -> str:
        unit = "" if self.dimension == PLAIN else " with a unit"
        return f'{self}{unit}, such as "{units.example(self.dimension)}"'

    def _covers(self, other: Kind) -> bool:
        return isinstance(other, Number) and other.dimension == self.dimension

    def admit(self, value: Any) -> Any:
        self._require(isinstance(value, float | int | Real) and math.isfinite(value), value)
        if abs(value) > LARGEST:
            raise self._outside("no further from zero than", value, LARGEST)
        if self.python is int:
            self._require(math.isclose(value, round(value)), value)
            value = round(value)
        for bounds in self.ranges:
            if bounds.min is not None and value < bounds.min:
                raise self._outside("at least", value, bounds.min)
            if bounds.above is not None and value <= bounds.above:
                raise self._outside("above", value, bounds.above)
            if bounds.above == 0 and value < SMALLEST:
                raise self._outside("at least", value, SMALLEST)
            if bounds.max is not None and value > bounds.max:
                raise self._outside("at most", value, bounds.max)
        if self.choices and not any(math.isclose(value, choice) for choice in self.choices):
            raise self._outside("one of", value, *self.choices)
        return float(value) if self.python is float else value

    def show(self, value: Any) -> str:
        return units.show(value, self.dimension)

    def _outside(self, relation: str, value: float, *bounds: float) -> ValueError:
        allowed = ", ".join(map(self.show, bounds))
        return ValueError(f"must be {relation} {allowed}; got {self.show(value)}")


@dataclass(frozen=True)
class Vector(Kind):
    """An array of `count` numbers, or of any number of them."""

    item: Number
    count: int | None = 3

    def __str__(self) -> str:
        return f"a list of {self.count or 'numbers'}, each {self.item}"

    @property
    def wanted(self) -> str:
        return f"a list of {self.count or 'numbers'}, each {self.item.wanted}"

    def _covers(self, other: Kind) -> bool:
        if isinstance(other, Vector) and self.count and other.count not in (self.count, None):
            return False
        return isinstance(other, Vector | ListOf) and self.item.accepts(other.item)

    def admit(self, value: Any) -> Any:
        self._require(np.ndim(value) == 1 and self.count in (None, len(value)), value)
        return frozen([self.item.admit(number) for number in value])

    def show(self, value: Any) -> str:
        return _show_all(self.item, value) if np.ndim(value) == 1 else str(value)


@dataclass(frozen=True)
class Heading(Vector):
    """A direction: a vector of length one, in base axes."""

    item: Number = field(default_factory=Number)

    def __str__(self) -> str:
        return "a direction"

    @property
    def wanted(self) -> str:
        return 'a direction, such as "-z", [1, 1, 0] or {axis: z, frame: tool}'

    def _covers(self, other: Kind) -> bool:
        return isinstance(other, Vector) and other.count in (3, None)

    def admit(self, value: Any) -> Any:
        vector = super().admit(value)
        if not vector.any():
            raise ValueError("points nowhere; give a vector that is not all zeros")
        return frozen(vector / norm(vector))


@dataclass(frozen=True)
class ListOf(Kind):
    item: Kind
    python: type = tuple

    def __str__(self) -> str:
        return f"a list, each item {self.item}"

    def _covers(self, other: Kind) -> bool:
        return isinstance(other, ListOf | Vector) and self.item.accepts(other.item)

    def admit(self, value: Any) -> Any:
        self._require(isinstance(value, tuple | list | np.ndarray), value)
        return self.python(map(self.item.admit, value))

    def show(self, value: Any) -> str:
        return _show_all(self.item, value)


@dataclass(frozen=True)
class Row(Kind):
    """A tuple with a kind for each place."""

    items: tuple[Kind, ...]

    def __str__(self) -> str:
        return f"a list of {len(self.items)} ({', '.join(map(str, self.items))})"

    def _covers(self, other: Kind) -> bool:
        if isinstance(other, Row) and len(other.items) == len(self.items):
            return all(a.accepts(b) for a, b in zip(self.items, other.items, strict=True))
        return isinstance(other, ListOf | Vector) and all(k.accepts(other.item) for k in self.items)

    def admit(self, value: Any) -> Any:
        self._require(len(value) == len(self.items), value)
        return tuple(kind.admit(item) for kind, item in zip(self.items, value, strict=True))


@dataclass(frozen=True)
class MapOf(Kind):
    item: Kind

    def __str__(self) -> str:
        return f"a mapping, each entry {self.item}"

    def _covers(self, other: Kind) -> bool:
        return isinstance(other, MapOf) and self.item.accepts(other.item)


@dataclass(frozen=True)
class Spread(Kind):
    """A `Between`. One number stands for a spread of no width."""

    item: Kind

    def __str__(self) -> str:
        return f"{self.item} or {{between: [low, high]}}"

    def _covers(self, other: Kind) -> bool:
        return self.item.accepts(other.item if isinstance(other, Spread) else other)

    def admit(self, value: Any) -> Any:
        low, high = (value.low, value.high) if isinstance(value, Between) else (value, value)
        if low > high:
            raise ValueError("has its bounds the wrong way round; put the lower one first")
        return Between(self.item.admit(low), self.item.admit(high))

    def show(self, value: Any) -> str:
        return f"{{between: {_show_all(self.item, (value.low, value.high))}}}"


@dataclass(frozen=True)
class Record(Kind):
    """An instance of a class. Files can write poses, dataclasses and named tuples."""

    python: type

    def __str__(self) -> str:
        name = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", self.python.__name__).lower()
        return f"an {name}" if name[0] in "aeiou" else f"a {name}"

    @property
    def wanted(self) -> str:
        if self.python is Pose:
            return "a pose, such as $frames.hole or {position: [400 mm, 0 mm, 200 mm]}"
        if getattr(self.python, "MEASURED", False):
            return f'{self}, from a variable that a skill has filled with "as:"'
        return f'a mapping of "key: value" that describes {self}'

    def _covers(self, other: Kind) -> bool:
        return isinstance(other, Record) and issubclass(other.python, self.python)

    def admit(self, value: Any) -> Any:
        self._require(isinstance(value, self.python), value)
        return value

    def show(self, value: Any) -> str:
        if isinstance(value, Pose):
            return f"{{position: {POSITION.show(value.position)}, rpy: {ANGLES.show(value.rpy)}}}"
        return str(value)


@dataclass(frozen=True, eq=False)
class Namespace(Kind):
    """Named values of different kinds, such as `$frames`."""

    fields: Mapping[str, Kind]
    owner: str = ""
    """How a missing name is reported, as in "the cell has no frame"."""

    def __str__(self) -> str:
        return "a set of named values"


@dataclass(frozen=True)
class Either(Kind):
    options: tuple[Kind, ...]

    @property
    def present(self) -> tuple[Kind, ...]:
        """The options other than null."""
        return tuple(option for option in self.options if not isinstance(option, Nothing))

    def __str__(self) -> str:
        return " or ".join(map(str, self.present))

    @property
    def wanted(self) -> str:
        return ", or ".join(option.wanted for option in self.present)

    def _covers(self, other: Kind) -> bool:
        return any(option.accepts(other) for option in self.options)

    def admit(self, value: Any) -> Any:
        if value is None and self.present != self.options:
            return None
        errors = []
        for option in self.present:
            try:
                return option.admit(value)
            except ValueError as error:
                errors.append(error)
        raise errors[0]

    def show(self, value: Any) -> str:
        if value is None:
            return "null"
        return self.present[0].show(value) if len(self.present) == 1 else str(value)


POSE = Record(Pose)
POSITION = Vector(Number(LENGTH))
ANGLES = Vector(Number(ANGLE))


def without_null(kind: Kind) -> Kind:
    """`X` for `X | None`."""
    return kind.present[0] if isinstance(kind, Either) and len(kind.present) == 1 else kind


def _show_all(kind: Kind, values: Any) -> str:
    return "[" + ", ".join(map(kind.show, values)) + "]"
