"""A hand whose fingers are driven one by one, as skills see it on every back end.

Each finger has a frame of its own, fixed in the hand. Its origin is where the pad's tip rests
when the hand is open, z points at the part, y along the tool's z, and x sideways. The tip moves
along all three and never turns, so these are its pad's axes too.
"""

from dataclasses import dataclass
from typing import Annotated

import numpy as np
from numpy.typing import ArrayLike

from tactree.core.geometry import Pose, frozen
from tactree.core.quantities import FORCE, LENGTH, Array, Components, Dimension
from tactree.hal.device import Actuator, Device

MOST_FINGERS = 5
"""States and targets have room for this many. A hand with fewer leaves zeros."""
RESTING_STIFFNESS = 500.0
"""N/m of a finger that has not been told otherwise, and the least of one that is told to hold."""


@dataclass(frozen=True, eq=False)
class HandModel:
    """A hand's layout and ratings."""

    mounts: tuple[Pose, ...]
    """Each finger's frame, in that of the face that the hand is bolted to."""
    lower: Array
    """m. How far a tip can go from its origin, along each of its axes."""
    upper: Array
    max_force: float = 40.0
    """N, for each finger and axis."""
    max_stiffness: float = 10_000.0
    """N/m"""


@dataclass(frozen=True, eq=False)
class HandState:
    time: float
    tips: Annotated[Array, Components(LENGTH, 3 * MOST_FINGERS)]
    """x, y and z of each tip in turn."""


@dataclass(frozen=True, eq=False)
class HandTarget:
    """Each tip is pulled to its place by springs, and pressed along its z on top of that."""

    tips: Annotated[Array, Components(LENGTH, 3 * MOST_FINGERS)]
    stiffness: Annotated[Array, Components(Dimension(kilogram=1, second=-2), 3 * MOST_FINGERS)]
    forces: Annotated[Array, Components(FORCE, MOST_FINGERS)]


class Finger:
    """One finger. It tells nothing of the others, and commands none of them."""

    def __init__(self, hand: "Hand", index: int) -> None:
        self._hand, self._index, self._axes = hand, index, slice(3 * index, 3 * index + 3)
        self.name = f"{hand.name}/finger{index + 1}"
        self.model = hand.model

    @property
    def position(self) -> Array:
        """Where the tip is, in the finger's frame."""
        return self._hand.state.tips[self._axes]

    @property
    def stiffness(self) -> Array:
        return self._hand.target.stiffness[self._axes]

    @property
    def effort(self) -> Array:
        """The force that the target asks for where the tip now is, springs included."""
        effort: Array = self._hand.efforts[self._index]
        return effort

    def track(
        self, position: ArrayLike, *, stiffness: ArrayLike = RESTING_STIFFNESS, force: float = 0.0
    ) -> None:
        """Pull the tip towards `position` with springs, and press along z with `force`.

        Args:
            stiffness: One value, or one for each axis. The finger damps itself to suit.
        """
        model, target = self.model, self._hand.target
        tips, springs, forces = target.tips.copy(), target.stiffness.copy(), target.forces.copy()
        tips[self._axes], springs[self._axes], forces[self._index] = position, stiffness, force
        if not all(0 <= spring <= model.max_stiffness for spring in springs[self._axes].tolist()):
            most = f"{model.max_stiffness:g} N/m"
            raise ValueError(f"{self.name} has a stiffness of 0 to {most}; got {stiffness!r}")
        if not abs(force) <= model.max_force:
            raise ValueError(f"{self.name} presses with up to {model.max_force:g} N; got {force}")
        if not np.isfinite(tips).all():
            raise ValueError(f"{self.name} needs a finite position; got {position!r}")
        self._hand.target = HandTarget(frozen(tips), frozen(springs), frozen(forces))

    def exert(self, effort: Array, stiffness: Array) -> None:
        """Push with `effort` where the tip now is, and give way from there with `stiffness`."""
        position, most = self.position.copy(), self.model.max_force
        position[:2] += effort[:2] / stiffness[:2]
        self.track(position, stiffness=stiffness, force=min(max(effort[2], -most), most))


class HandView(Device):
    """A hand to read but not to command."""

    state: HandState
    target: HandTarget

    def __init__(self, name: str, model: HandModel) -> None:
        super().__init__(name)
        self.model = model

    @property
    def efforts(self) -> Array:
        """(fingers, 3): the force that each target asks for where its tip now is."""
        target = self.target
        efforts: Array = (target.stiffness * (target.tips - self.state.tips)).reshape(-1, 3)
        efforts[:, 2] += target.forces
        return efforts[: len(self.model.mounts)]


class Hand(HandView, Actuator):
    """One to five fingers. Their pads are a device of their own, `Fingertips`, in this order."""

    def __init__(self, name: str, model: HandModel) -> None:
        super().__init__(name, model)
        self.fingers = tuple(Finger(self, index) for index in range(len(model.mounts)))
        zeros = frozen(np.zeros(3 * MOST_FINGERS))
        self.target = HandTarget(zeros, zeros, zeros[:MOST_FINGERS])
        for finger in self.fingers:
            finger.track((0, 0, 0))

    def hold(self) -> None:
        """Fingers that press on a part keep it. One that is closing on air ends on a spring."""
        for finger in self.fingers if hasattr(self, "state") else ():
            if (finger.stiffness < RESTING_STIFFNESS).any():
                finger.exert(finger.effort, np.maximum(finger.stiffness, RESTING_STIFFNESS))


def padded(values: Array) -> Array:
    """Rows of x, y and z, one for each finger, as a state holds them."""
    tips = np.zeros(3 * MOST_FINGERS)
    tips[: values.size] = values.ravel()
    return frozen(tips)
