"""The types of ports. To Python each is a plain float or array in SI units.

The annotation tells the file readers which unit to ask for, and the checker what fits where.
"""

from dataclasses import dataclass
from typing import Annotated, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[np.float64]


@dataclass(frozen=True)
class Dimension:
    """Powers of the base units. An angle counts as one, so that a bare number never passes."""

    metre: int = 0
    kilogram: int = 0
    second: int = 0
    radian: int = 0


@dataclass(frozen=True)
class Components:
    """Marks an array of quantities, `count` of them or any number."""

    dimension: Dimension
    count: int | None = 3


@dataclass(frozen=True)
class UnitVector:
    """Marks an array as a direction."""


@dataclass(frozen=True)
class Rows:
    """Marks an array as having rows, which a tree sees as a list of lists."""


@dataclass(frozen=True)
class Range:
    """Bounds on a port, in SI units. `min` and `max` are allowed values; `above` is not."""

    min: float | None = None
    max: float | None = None
    above: float | None = None


LENGTH = Dimension(metre=1)
ANGLE = Dimension(radian=1)
FORCE = Dimension(metre=1, kilogram=1, second=-2)
TORQUE = Dimension(metre=2, kilogram=1, second=-2)

Length: TypeAlias = Annotated[float, LENGTH]
Angle: TypeAlias = Annotated[float, ANGLE]
Duration: TypeAlias = Annotated[float, Dimension(second=1)]
Frequency: TypeAlias = Annotated[float, Dimension(second=-1)]
Mass: TypeAlias = Annotated[float, Dimension(kilogram=1)]
Speed: TypeAlias = Annotated[float, Dimension(metre=1, second=-1)]
AngularSpeed: TypeAlias = Annotated[float, Dimension(radian=1, second=-1)]
Acceleration: TypeAlias = Annotated[float, Dimension(metre=1, second=-2)]
Force: TypeAlias = Annotated[float, FORCE]
Torque: TypeAlias = Annotated[float, TORQUE]
Stiffness: TypeAlias = Annotated[float, Dimension(kilogram=1, second=-2)]

Position: TypeAlias = Annotated[Array, Components(LENGTH)]
Angles: TypeAlias = Annotated[Array, Components(ANGLE)]
Joints: TypeAlias = Annotated[Array, Components(ANGLE, count=7)]
Direction: TypeAlias = Annotated[Array, UnitVector()]
Matrix: TypeAlias = Annotated[Array, Rows()]

_T = TypeVar("_T")
Positive: TypeAlias = Annotated[_T, Range(above=0)]
NonNegative: TypeAlias = Annotated[_T, Range(min=0)]
