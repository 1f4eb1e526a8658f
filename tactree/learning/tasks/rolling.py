"""Rolling an object between three fingers, from their positions and what their pads feel."""

import math

from tactree.cells.files import shipped_cells
from tactree.cells.loading import load_cell
from tactree.hal.sim.simulated import SimulatedRobot
from tactree.learning.environment import TreeEnv
from tactree.trees.sources import shipped_trees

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
_BEST_GRIP = 1.8
"""Over the least that holds. A part slips at 1, and the judge calls 3 a crush."""
_ROLL_STEP, _GRIP_STEP = math.radians(5), 0.25
"""About what a full action changes: the roll in rad, and the logarithm of the grip."""
_ROUNDING = 0.6
"""Steps from the goal within which the cost is a parabola, which the learner can fit."""
_WORST = -2.0
"""The reward for a drop, and the least for any step."""


class RollObject(TreeEnv):
    """The shipped tree `roll_object`. Only the reward knows the roll and the friction.

    A step earns the progress that it makes, so that its reward depends on the action far more than
    on where the episode happens to be.
    """

    def __init__(self) -> None:
        cell = load_cell(shipped_cells()["roll_object"])
        assert cell.goal
        assert cell.goal.rolled
        self._goal, self._cost = cell.goal.rolled, 0.0
        super().__init__(shipped_trees()["roll_object"], DECLARATION, self._progress, cell=cell)

    def _progress(self, robot: SimulatedRobot) -> float:
        """This is also asked as an episode begins, which sets the first cost."""
        grip = robot.world.grip(self._goal.part)
        if not grip.lifted:
            return _WORST
        roll = self._goal.error(robot.world) / _ROLL_STEP
        misfit = math.log(grip.force / grip.least / _BEST_GRIP) / _GRIP_STEP
        before, self._cost = self._cost, math.hypot(roll, _ROUNDING) + math.hypot(misfit, _ROUNDING)
        return max(before - self._cost, _WORST)
