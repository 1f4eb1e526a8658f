"""Rolling an object between three fingers, from their positions and what their pads feel."""

import math
from functools import partial

from tactree.cells.loading import load_cell
from tactree.cells.rolling import Rolled
from tactree.hal.sim.simulated import SimulatedRobot
from tactree.learning.environment import TreeEnv

DECLARATION = """\
period: 100 ms
observations:
  - {of: fingers, axes: xz, mix: [[1, 0, 1, 0, 1, 0], [0, 1, 0, 1, 0, 1]]}
  - {of: pads, axes: yz, mix: [[1, 0, 1, 0, 1, 0], [0, 1, 0, 1, 0, 1]], relative: true}
actions:
  - {type: fingers, axes: x, mix: [[1, 1, 1]], step: 2 mm, travel: 20 mm, stiffness: 3000 N/m}
  - {type: squeeze, mix: [[1, 1, 1]], step: 0.25, travel: 3}
"""
"""The fingers' travel and depth, and how the weight and the press on the pads have grown."""
_BEST_GRIP, _GRIP_WIDTH = 2.0, 0.35
"""Over the least that holds, half-way from slipping to crushing; and a width, in its logarithm."""


class RollObject(TreeEnv):
    """The shipped tree `roll_object`. Only the reward knows the roll and the friction."""

    def __init__(self) -> None:
        cell = load_cell("roll_object")
        assert cell.goal
        assert cell.goal.rolled
        super().__init__("roll_object", DECLARATION, partial(_reward, cell.goal.rolled), cell=cell)


def _reward(goal: Rolled, robot: SimulatedRobot) -> float:
    """A slope towards the goal and a peak on it. A bad grip loses half, and a drop all."""
    grip = robot.world.grip(goal.part)
    if not grip.lifted:
        return 0.0
    error = goal.error(robot.world)
    slope, peak = max(1 - error / goal.by, 0) ** 2, 1 / (1 + (error / goal.within / 2) ** 2)
    misfit = math.log(grip.force / grip.least / _BEST_GRIP) / _GRIP_WIDTH
    return (slope + peak) / 2 * (1 + math.exp(-(misfit**2) / 2)) / 2
