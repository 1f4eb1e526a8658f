"""The goal of having rolled a part between the fingers, in the air."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

from tactree.core.geometry import Pose, rotation_about
from tactree.core.quantities import Angle, Direction, Positive

if TYPE_CHECKING:
    from tactree.hal.sim.world import World


@dataclass(frozen=True)
class Rolled:
    """A loose part ends in the air, and has turned in the hand since it last left its support."""

    part: str
    by: Angle
    about: Direction
    """In the base's axes, as the hand stood when it lifted the part. Its own turns add nothing."""
    within: Positive[Angle]
    """How far the part's orientation may be off, about any axis."""

    def error(self, world: World) -> float:
        """rad from the goal. A part that is not in the air has the whole way to go."""
        wanted = Pose(rotation=rotation_about(self.by * self.about))
        return wanted.angle_to(Pose(rotation=world.grip(self.part).turn))

    def faults(self, world: World, metrics: dict[str, float]) -> list[str]:
        grip = world.grip(self.part)
        if not grip.lifted:
            return [f"{self.part} was {'dropped or set down' if grip.aloft else 'never lifted'}"]
        metrics[f"{self.part}.roll_error"] = error = self.error(world)
        if error <= self.within:
            return []
        off, by, most = map(math.degrees, (error, self.by, self.within))
        return [f"{self.part} ends {off:.1f}° from a roll of {by:g}°, over {most:g}°"]
