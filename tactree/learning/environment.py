"""Any tree that calls `run_policy`, on any simulated cell, as a Gymnasium environment."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tactree.cells.cell import Cell
from tactree.core import extras
from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.core.quantities import Array, Duration, Force, Positive, Speed
from tactree.hal.arm import Arm
from tactree.hal.gripper import Gripper
from tactree.hal.hand import Hand
from tactree.hal.sim.simulated import SimulatedRobot
from tactree.hal.touch import Fingertips
from tactree.learning.provenance import any_trial
from tactree.perception.policy.body import Body
from tactree.perception.policy.declaration import Declaration
from tactree.runs.backends import simulator
from tactree.runs.run import Run
from tactree.skills import policies
from tactree.skills.model import Skill, skill, tick
from tactree.skills.motion import COLLISION
from tactree.skills.piloting import Pilot
from tactree.skills.registry import Registry, Source, load_skills
from tactree.trees.loading import load_tree

try:
    import gymnasium
    from gymnasium import spaces
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(f"TreeEnv needs Gymnasium; {extras.cure('learn')}") from error

Floats: TypeAlias = NDArray[np.float32]

_TRIES = 20
"""Trials in a row that may end before the policy has its turn."""


class TreeEnv(gymnasium.Env[Floats, Floats]):
    """An episode is a trial of the tree, with the agent in place of `run_policy`'s model.

    So the steps before and after it, the faults, the limits and the delays are those of a run. An
    episode is terminated when a failure cuts the policy short, and otherwise truncated. Its last
    `info` has `is_success`, for which tree and judge must agree, the failure's `reason` and the
    judge's `metrics`.

    Args:
        tree: A file, or the name of a shipped tree. What it gives as `model` is not opened.
        declaration: YAML text, or the `Path` of a file with it.
        reward: Of the state after each step. It may read the simulator's truth, which the
            observations never do. By default, the last step of a success earns 1.
        cell: As for `tactree.load`, and so are `settings` and `skills`.
    """

    def __init__(
        self,
        tree: str | Path,
        declaration: str | Path,
        reward: Callable[[SimulatedRobot], float] | None = None,
        *,
        cell: Cell | str | Path | None = None,
        settings: Mapping[str, str] | None = None,
        skills: Iterable[Source] = (),
    ) -> None:
        self.declaration, self._reward = Declaration(declaration), reward
        self._run: Run | None = None
        others = [each for each in load_skills(skills).values() if each is not policies.run_policy]
        registry = Registry([*others, self._stand_in()])
        self._tree = load_tree(tree, cell=cell, settings=dict(settings or {}), skills=registry)
        self._place = Place(str(tree))
        if self._tree.cell.backend != "sim":
            raise mistake(self._place, 'training needs a cell with "backend: sim"; name one')
        if not hasattr(self, "action_space"):
            raise mistake(self._place, "this tree never calls run_policy; add it")

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """The option `trial` is the seed of the evaluation's trial to play."""
        super().reset(seed=seed)
        for _ in range(_TRIES):
            self.close()
            trial = (options or {}).get("trial", any_trial(self.np_random))
            self._run = run = Run(self._tree, trial)
            if self._play(run):
                return self._observation, {}
        ending = run.result.message or "success"
        raise mistake(self._place, f"the tree keeps ending before run_policy, with: {ending}")

    def step(self, action: Floats) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        if (run := self._run) is None or run.done:
            raise gymnasium.error.ResetNeeded("call reset before step")
        self._action, self._earned = np.asarray(action, float), 0.0
        if self._play(run):
            return self._observation, self._earned, False, False, {}
        result = run.result
        success = result.succeeded
        info = {"is_success": success, "reason": result.reason, "metrics": result.metrics}
        reward = self._earned if self._reward else float(success)
        cut_short = result.status != "success" and self._flying
        return self._observation, reward, cut_short, not cut_short, info

    def close(self) -> None:
        if self._run is not None:
            self._run.stop()
            self._run.step()
            self._run = None

    def _play(self, run: Run) -> bool:
        """Until the policy is asked for an action. False if the run ends first."""
        self._asked = False
        while not self._asked and run.step():
            pass
        return not run.done

    def _show(self, observation: Floats) -> None:
        self._observation = observation
        if self._reward and self._run:
            self._earned = float(self._reward(simulator(self._run.robot)))

    async def _decide(self, observation: Floats) -> Array:
        self._show(observation)
        self._asked = True
        await tick()  # A model answers from the background, which takes as long.
        return self._action

    def _stand_in(self) -> Skill[..., Any]:
        def fitted(
            arm: Arm | None,
            hand: Hand | None,
            gripper: Gripper | None,
            fingertips: Fingertips | None,
        ) -> None:
            pilot = Pilot(self.declaration, Body(arm, hand, gripper, fingertips))
            self.observation_space = spaces.Box(-np.inf, np.inf, (pilot.observer.size,))
            self.action_space = spaces.Box(-1, 1, (pilot.actor.size,))

        @skill(fails=policies.run_policy.fails, checks=[fitted])
        async def run_policy(
            arm: Arm | None,
            hand: Hand | None,
            gripper: Gripper | None,
            fingertips: Fingertips | None,
            *,
            model: Any = None,
            duration: Positive[Duration],
            speed: Positive[Speed] | None = None,
            force: Positive[Force] = COLLISION,
            may_let_go: bool = False,
        ) -> None:
            pilot = Pilot(self.declaration, Body(arm, hand, gripper, fingertips))
            await tick()  # In which a model is loaded.
            self._flying = True
            try:
                await pilot.fly(self._decide, duration, speed, force, may_let_go)
                self._flying = False
            finally:
                self._show(pilot.observer.observe())

        return run_policy
