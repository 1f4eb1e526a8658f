"""The goal of having worked a button, a key or a lever, and of not having strained it."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

from tactree.core import units
from tactree.core.quantities import (
    ANGLE,
    FORCE,
    LENGTH,
    TORQUE,
    Angle,
    Force,
    Length,
    Positive,
    Torque,
)

if TYPE_CHECKING:
    from tactree.hal.sim.world import World

LOADS = {"push": FORCE, "side_load": FORCE, "twist": TORQUE, "bending": TORQUE}
_AT_STOP = {LENGTH: 1e-4, ANGLE: math.radians(0.5)}


@dataclass(frozen=True)
class Mechanism:
    """A slide or a hinge of an MJCF object, named `object/joint`, through the whole trial."""

    joint: str
    passed: Length | Angle | None = None
    """At some time it stood here or beyond."""
    ends_at: Literal["min", "max"] | None = None
    """It ends within 0.1 mm or 0.5° of this stop."""
    push: Positive[Force] | None = None
    """The most force along its axis. Each load is that of the contacts, averaged over 20 ms."""
    side_load: Positive[Force] | None = None
    """The most force across its axis."""
    twist: Positive[Torque] | None = None
    """The most torque about its axis."""
    bending: Positive[Torque] | None = None
    """The most torque across its axis, about the joint's anchor."""

    def faults(self, world: World, metrics: dict[str, float]) -> list[str]:
        name, faults = self.joint, []
        seen, joint = world.joint_loads(name).extremes(), world.model.joint(name)
        travel = ANGLE if world.is_hinge(name) else LENGTH
        if self.passed is not None and not seen.lowest <= self.passed <= seen.highest:
            furthest = seen.highest if self.passed > seen.highest else seen.lowest
            short = f"{units.show(furthest, travel)}, not {units.show(self.passed, travel)}"
            faults.append(f"{name} only got to {short}")
        if self.ends_at and not joint.limited[0]:
            faults.append(f"{name} has no stops; give it a range")
        elif self.ends_at:
            gap = world.joint(name) - joint.range[0], joint.range[1] - world.joint(name)
            if not (left := gap[self.ends_at == "max"]) <= _AT_STOP[travel]:
                faults.append(f"{name} ends {units.show(left, travel)} short of its stop")
        for load, dimension in LOADS.items():
            if (most := getattr(self, load)) is not None:
                metrics[f"{name}.{load}"] = peak = getattr(seen, load)
                if not peak <= most:
                    over = f"{units.show(peak, dimension)}, over {units.show(most, dimension)}"
                    faults.append(f"the {load.replace('_', ' ')} on {name} peaked at {over}")
        return faults
