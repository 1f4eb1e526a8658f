"""What a cell can ask of a trial. `judge` measures these against the simulator's truth."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tactree.cells.mapping import Mapped
from tactree.cells.mechanism import Mechanism
from tactree.cells.pressing import Pressed
from tactree.cells.rolling import Rolled
from tactree.cells.sorting import Sorted
from tactree.core.geometry import Pose
from tactree.core.quantities import Angle, Force, Length, NonNegative, Positive


@dataclass(frozen=True)
class Inside:
    """A part's underside is in a hole, at least this far below the mouth."""

    part: str
    of: str
    depth: Positive[Length]


@dataclass(frozen=True)
class Near:
    """An object, or an arm's tool, is close to a pose."""

    part: str
    to: Pose
    within: Positive[Length]
    angle: Positive[Angle] | None = None
    """How far its orientation may differ. By default, any amount."""


@dataclass(frozen=True)
class Clear:
    """No piece of any arm is closer than this to an object."""

    of: str
    by: NonNegative[Length] = 0.01


@dataclass(frozen=True)
class JointAt:
    """A joint of an MJCF object, named `object/joint`, lies within bounds."""

    name: str
    min: Length | Angle | None = None
    max: Length | Angle | None = None

    def __post_init__(self) -> None:
        if self.min is None and self.max is None:
            raise ValueError("a joint goal needs min, max or both")


@dataclass(frozen=True)
class Secure:
    """The fingers have had a loose part in the air, at its final mass, without harm or slip."""

    part: str
    slip: Positive[Length] | None = 0.002
    """It slid less than this on the pads, from their first pinch on and in all grasps together."""
    crush: Positive[float] | None = 2.5
    """The grip never passed this multiple of the one that just holds the final mass at rest."""


@dataclass(frozen=True)
class Unbent:
    """No wall of a carton was ever bent by more than this."""

    carton: str
    within: Positive[Length] = 0.005


@dataclass(frozen=True)
class Each:
    """The members of a group that are of one kind all meet a goal, and the tree counted them."""

    of: str
    that: Literal["present", "absent", "good", "oversize"] = "present"
    """A good one is present and not oversize."""
    goal: Goal | None = None
    """In here, the name of any group stands for its member with the same number."""
    counted_in: str | None = None
    """The tree's variable that must end as their number."""

    def __post_init__(self) -> None:
        if self.goal is None and self.counted_in is None:
            raise ValueError("each needs a goal, counted_in or both")


@dataclass(frozen=True)
class Whenever:
    """Something holds as a signal, named `device/signal`, rises, and for as long as it is high."""

    signal: str
    holds: Goal
    times: NonNegative[int] = 1
    """How often it must rise, at least."""


@dataclass(frozen=True)
class Goal:
    """Met when everything that it states is true."""

    all: tuple[Goal, ...] = ()
    any: tuple[Goal, ...] = ()
    inside: Inside | None = None
    near: Near | None = None
    released: str | None = None
    """A part that no arm touches."""
    clear: Clear | None = None
    joint: JointAt | None = None
    mechanism: Mechanism | None = None
    secure: Secure | None = None
    rolled: Rolled | None = None
    unbent: Unbent | None = None
    sorted: Sorted | None = None
    mapped: Mapped | None = None
    pressed: Pressed | None = None
    each: Each | None = None
    gentle: Positive[Force] | None = None
    """The most that the force may be, unless a held part is well inside a press fit's hole."""
    whenever: Whenever | None = None
    untouched: str | None = None
    """An object that nothing but the table has ever touched."""
    damage: Positive[Force] | None = None
    """The most that the peak force may be. For a cell's whole goal, 40 N unless stated."""

    def __post_init__(self) -> None:
        if not any(vars(self).values()):
            raise ValueError("a goal must state something, such as inside, near or released")
