"""Inserting a held part, as a Gymnasium environment on the cell's own simulated robot."""

from dataclasses import replace
from typing import Any, TypeAlias, cast

import numpy as np
from numpy.typing import NDArray

from tactree.cells.goals import Goal
from tactree.cells.judge import judge
from tactree.cells.variation import draw_scene
from tactree.core import extras
from tactree.core.chance import Between, Dice
from tactree.core.errors import Abort
from tactree.hal.arm import Arm
from tactree.hal.camera import Camera
from tactree.hal.gripper import Gripper
from tactree.hal.sim.objects import Hole, SceneObject
from tactree.hal.sim.robot import SimRobot
from tactree.learning.insertion.setting import Setting
from tactree.learning.provenance import any_trial
from tactree.perception import force_feature
from tactree.skills.grasping import held_part
from tactree.skills.nudging import ACTIONS, MOST_STEPS, STEP_TICKS, Nudger

try:
    import gymnasium
    from gymnasium import spaces
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"InsertionEnv needs Gymnasium; {extras.cure('learn')}") from error

Floats: TypeAlias = NDArray[np.float32]
Observation: TypeAlias = dict[str, NDArray[Any]]

_MILESTONE, _DROP = 0.5, -0.2
"""The rewards: at half the depth and again at all of it, and for losing the part."""
_SETTLE_TICKS = 10


class InsertionEnv(gymnasium.Env[Observation, Floats]):
    """Each episode is a new trial of the cell. The simulator's truth reaches only the reward.

    It shows both cameras' `pictures` and the `force` feature, and takes the `Nudger`'s actions. An
    episode ends when the part is in, is dropped or has strayed, and is cut off after `MOST_STEPS`.
    """

    def __init__(self, setting: Setting) -> None:
        self._setting, (width, height) = setting, setting.size
        pictures = spaces.Box(0, 255, (2, height, width, 3), np.uint8)
        force = spaces.Box(-1, 1, (force_feature.SIZE,))
        self.observation_space = cast(Any, spaces.Dict(pictures=pictures, force=force))
        self.action_space = spaces.Box(-1, 1, (ACTIONS,))
        self.robot: SimRobot | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        """Of the `options`, `clearance` widens a built-in hole, `spread` is the share of the cell's
        errors that the start has, and `trial` is the seed of the evaluation's trial to play.
        """
        super().reset(seed=seed)
        self.close()
        cell, options = self._setting.cell, options or {}
        dice = Dice(options.get("trial", any_trial(self.np_random)))
        objects = _eased(self._setting, options.get("clearance"), options.get("spread", 1.0))
        self.robot = robot = SimRobot(cell.rig, draw_scene(objects, cell.friction, dice), dice)
        arm = cast(Arm, robot.devices[robot.world.holder.name])
        self._gripper = cast(Gripper, arm.gripper)
        self._cameras = [cast(Camera, robot.devices[name]) for name in self._setting.cameras]
        for number in range(2 * _SETTLE_TICKS):
            if number == _SETTLE_TICKS:
                arm.tare()
            robot.step()
        self._nudger = Nudger(arm, held_part(self._gripper))
        self._steps = self._milestones = 0
        return self._observe(), {}

    def step(self, action: Floats) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if (robot := self.robot) is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        self._steps += 1
        try:
            robot.step()  # The skill gets its answer from the background one tick later.
            self._nudger.nudge(action)
            for _ in range(STEP_TICKS - 1):
                robot.step()
        except Abort:  # The physics diverged, so there is nothing to see or to reward.
            return self._observation, 0.0, True, False, self._outcome(robot)
        reward, dropped = self._reward(robot), not self._gripper.state.holding
        over = self._milestones == 2 or dropped or self._nudger.strayed()
        cut_off = not over and self._steps >= MOST_STEPS
        return self._observe(), reward + _DROP * dropped, over, cut_off, self._outcome(robot)

    def close(self) -> None:
        if self.robot is not None:
            self.robot.close()
            self.robot = None

    def _observe(self) -> Observation:
        pictures = np.stack([camera.state.colour for camera in self._cameras])
        self._observation: Observation = {"pictures": pictures, "force": self._nudger.feel()}
        return self._observation

    def _reward(self, robot: SimRobot) -> float:
        goal, before = self._setting.goal, self._milestones
        depth = judge(Goal(inside=goal), robot).metrics[f"{goal.part}.depth"]
        self._milestones = max(before, (depth >= goal.depth / 2) + (depth >= goal.depth))
        return _MILESTONE * (self._milestones - before)

    def _outcome(self, robot: SimRobot) -> dict[str, Any]:
        return {
            "is_success": self._milestones == 2,
            "half_in": self._milestones > 0,
            "steps": self._steps,
            "peak_force": robot.peak_force,
        }


def _eased(setting: Setting, clearance: float | None, spread: float) -> dict[str, SceneObject]:
    objects, goal = dict(setting.cell.objects), setting.goal
    for name in (goal.of, goal.part.partition("/")[0]):
        thing = objects[name]
        vary, held = thing.vary, thing.held
        vary = replace(vary, x=spread * vary.x, y=spread * vary.y, yaw=spread * vary.yaw)
        if held:
            lower = (1 - spread) * (held.by.high - held.by.low)
            held = replace(held, by=Between(held.by.low, held.by.high - lower))
        if isinstance(thing, Hole) and clearance and clearance > thing.clearance.high:
            thing = replace(thing, clearance=Between(clearance, clearance))
        objects[name] = replace(thing, vary=vary, held=held)
    return objects
