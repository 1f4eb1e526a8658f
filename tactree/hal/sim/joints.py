"""What a cell may say of the joints in an MJCF file. Reading these imports no physics."""

from dataclasses import dataclass
from itertools import pairwise

from tactree.core.chance import Between
from tactree.core.quantities import Angle, Force, Length, NonNegative, Torque


@dataclass(frozen=True)
class Slide:
    """Replaces what the file says of a sliding joint."""

    min: Between[Length] | None = None
    max: Between[Length] | None = None
    """Its stops."""
    friction: Between[NonNegative[Force]] | None = None
    curve: tuple[tuple[Length, float], ...] = ()
    """Positions, each with the share of `load` that pushes it back there. Level beyond the ends."""
    load: Between[Force] | None = None

    def __post_init__(self) -> None:
        _check(self)


@dataclass(frozen=True)
class Hinge:
    """Replaces what the file says of a turning joint."""

    min: Between[Angle] | None = None
    max: Between[Angle] | None = None
    """Its stops."""
    friction: Between[NonNegative[Torque]] | None = None
    curve: tuple[tuple[Angle, float], ...] = ()
    """Angles, each with the share of `load` that turns it back there. Level beyond the ends."""
    load: Between[Torque] | None = None

    def __post_init__(self) -> None:
        _check(self)


def _check(joint: Slide | Hinge) -> None:
    if joint.min and joint.max and joint.min.high >= joint.max.low:
        raise ValueError("a joint's min must lie below its max, however they are drawn")
    if bool(joint.curve) != bool(joint.load):
        raise ValueError('"curve" gives shares of "load"; give both or neither')
    if any(after[0] <= before[0] for before, after in pairwise(joint.curve)):
        raise ValueError("a curve's positions must rise from each point to the next")
    if joint.curve and joint.curve[0][1]:
        raise ValueError("a curve starts with a share of 0; put such a point first")
