"""Levelling a plate on a gimbal with one finger, from its 19 taxels over 12 ticks alone."""

import math

from tactree.hal.sim.simulated import SimulatedRobot
from tactree.learning.environment import TreeEnv
from tactree.trees.sources import shipped_trees

DECLARATION = """\
period: 120 ms
observations:
  - {of: taxels, axes: z, history: 12, every: 10 ms}
actions:
  - {type: fingers, axes: xy, step: 1.5 mm, travel: 18 mm, stiffness: 3000 N/m}
"""
_NO_REWARD, _HALF_PEAK = math.radians(30), math.radians(3)


class LevelPlatform(TreeEnv):
    """The shipped tree `level_platform`. Only the reward knows the tilt."""

    def __init__(self) -> None:
        super().__init__(shipped_trees()["level_platform"], DECLARATION, _levelness)


def _levelness(robot: SimulatedRobot) -> float:
    """A slope and a peak. Never negative, or losing the plate would be a way out."""
    tilt = math.acos(min(robot.world.pose("platform/top").axis("z")[2], 1.0))
    return (max(1 - tilt / _NO_REWARD, 0) + math.pow(0.5, tilt / _HALF_PEAK)) / 2
