"""The goal `pressed`: a tool went along a surface with the force that the job asks for."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from tactree.core.geometry import Pose
from tactree.core.quantities import Force, NonNegative, Positive

if TYPE_CHECKING:
    from tactree.hal.sim.world import World

_PIECES = 20
"""Of the stretch. The tool must have been over each."""


@dataclass(frozen=True)
class Pressed:
    """While the tool was between two places, an object's top bore the right normal force."""

    part: str
    start: Pose
    end: Pose
    forces: tuple[NonNegative[Force], ...]
    """At even steps from `start` to `end`."""
    within: Positive[Force]
    """The most that the root mean square of the error may be."""
    arm: str = "arm"

    def __post_init__(self) -> None:
        if not self.forces or not self.start.distance_to(self.end):
            raise ValueError("pressed needs at least one force, and an end apart from its start")


class PressWitness:
    """Notes the true force after every step of the physics."""

    def __init__(self, goal: Pressed, world: World) -> None:
        self.goal, self._world = goal, world
        hand, bodies = f"{goal.arm}/hand", [*map(world.data.body, world.bodies(goal.part))]
        self._tip = (world.pose(hand).inverse() @ world.pose(goal.arm)).position
        # Views of MuJoCo's arrays, which every step overwrites.
        self._hand = world.data.body(hand).xpos
        self._hand_axes = world.data.body(hand).xmat.reshape(3, 3)
        self._up, self._loads = bodies[0].xmat[2::3], [body.cfrc_ext[3:] for body in bodies]
        self._points: list[list[float]] = []
        self._forces: list[float] = []
        world.skins.append(self)

    def before_solving(self) -> None:
        pass

    def after_step(self) -> None:
        self._points.append((self._hand + self._hand_axes.dot(self._tip)).tolist())
        self._forces.append(-sum(load.dot(self._up) for load in self._loads))

    def __call__(self) -> None:
        """Once a tick would be too seldom."""

    def follows(self, subject: object) -> bool:
        return subject == self.goal

    def error(self) -> float | None:
        """N, of means over 20 ms, as for the peak force. None unless it went all the way."""
        from tactree.hal.sim.plant import FORCE_WINDOW

        goal, window = self.goal, round(FORCE_WINDOW / self._world.model.opt.timestep)
        way = goal.end.position - goal.start.position
        shares = (np.reshape(self._points, (-1, 3)) - goal.start.position) @ way / (way @ way)
        over = (shares >= 0) & (shares < 1)
        if len(np.unique((shares[over] * _PIECES).astype(int))) < _PIECES:
            return None
        forces = np.convolve(self._forces, np.ones(window) / window, "same")[over]
        wanted = np.interp(shares[over], np.linspace(0, 1, len(goal.forces)), goal.forces)
        return float(np.sqrt(np.square(forces - wanted).mean()))

    def faults(self) -> list[str]:
        goal, error = self.goal, self.error()
        if error is None:
            return [f"the tool did not go all the way along {goal.part}"]
        if error <= goal.within:
            return []
        return [f"the force on {goal.part} was off by {error:.2f} N, over {goal.within:g} N"]
