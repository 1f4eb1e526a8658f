"""Learning a primitive's coupling by REPS, from roll-outs of a tree that plays it.

A roll-out costs the root mean square difference between the felt wrench and the demonstrated one.
That needs no judge, so a real robot can learn in the same way as a simulated one.
"""

from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from tactree.core.errors import Abort, Place
from tactree.core.problems import mistake
from tactree.core.quantities import Array
from tactree.learning.motion.orientations import LEVER
from tactree.learning.reps import Gaussian
from tactree.perception.generalising import between
from tactree.perception.motion_model import MOST_COUPLING, WRENCH, MotionModel, load_motion
from tactree.runs.result import Result
from tactree.runs.run import Observer, Run
from tactree.skills.correction import TALLIES, TOUCH, Tally

ROUND = 10
"""Roll-outs between two updates. All meet the same seed, so only their weights differ."""
_SPREAD = 4.0
"""1/s. The deviation with which the search starts."""
_KL_BOUND = 1.0
_STRAYING = 50.0
"""N/m. A millimetre of correction costs as much as 0.05 N, so that a useless one does not pay."""
_FIRST_SEED, _SEEDS = 2 * 10**9, 10**6
"""Those of a training lie far from any that an evaluation is likely to use."""
_LEVERS = np.repeat((1, LEVER), 3)

Trial = Callable[[Path, int, Observer], Result]
"""Runs the tree with a model, on a seed, and under an observer."""


@dataclass(frozen=True)
class Recipe:
    rollouts: int = 150
    stages: int = 1
    """Sets of weights along each phase."""
    seed: int = 0


class Training:
    def __init__(self, path: Path, trial: Trial, recipe: Recipe) -> None:
        """Raises `InputError` unless the model is a primitive that has a sensor's trace."""
        self._path, self._trial, self._recipe = path, trial, recipe
        self._model = load_motion(path)
        phases = self._model.phases.values()
        given = [phase.coupling for phase in phases if phase.coupling is not None]
        if len(given) < len(phases):
            cure = 'make one with "tactree learn motion --kind dmp"'
            raise mistake(Place(str(path)), f"this is no primitive; {cure}")
        self._traced = np.array([np.isin(WRENCH, list(each.paths[0].channels)) for each in phases])
        if not self._traced[:, :3].all():
            cure = "record the columns fx, fy and fz in every phase"
            raise mistake(Place(str(path)), f"this has no whole trace of the force; {cure}")
        start = [between(own, np.linspace(0, len(own) - 1, recipe.stages)) for own in given]
        mean = np.ravel(start)
        self._search = Gaussian(mean, _SPREAD**2 * np.eye(len(mean)))
        self._played: set[str] = set()
        self.curves: list[dict[str, float]] = []
        self.failures: list[Result] = []
        """The latest round's."""

    def rounds(self) -> Iterator[dict[str, float]]:
        """Train, and after each update yield its scores."""
        recipe = self._recipe
        rng = np.random.default_rng(recipe.seed)
        for index in range(recipe.rollouts // ROUND):
            seed = _FIRST_SEED + recipe.seed * _SEEDS + index
            samples = self._search.sample(rng, ROUND)
            costs, results = zip(*(self._roll_out(sample, seed) for sample in samples), strict=True)
            whole = np.array([result.status == "success" for result in results])
            if not (index or np.isfinite(costs).any()):
                cause = results[0].message or "no play_trajectory names it"
                raise mistake(Place(str(self._path)), f"the tree never played this: {cause}")
            if not index and all(result.peak_force < TOUCH for result in results):
                cure = "give --cell one that has the surface where it was demonstrated"
                raise mistake(Place(str(self._path)), f"no roll-out touched anything; {cure}")
            self.failures = [result for result in results if result.status != "success"]
            played = [cost for cost in costs if np.isfinite(cost)] or [np.nan]
            if whole.any():  # One that fails may have stopped before the hard part.
                returns = -np.where(whole & np.isfinite(costs), costs, 2 * max(played))
                self._search = self._search.improved(samples, np.nan_to_num(returns), _KL_BOUND)
            scores = {"cost": float(np.median(played)), "finished": float(whole.mean())}
            self.curves.append({"rollouts": (index + 1) * ROUND, **scores})
            yield scores

    @property
    def model(self) -> MotionModel:
        """With the mean of the search so far. A phase that was never played stays as it was."""
        story: dict[str, Any] = {**asdict(self._recipe), "rollouts": len(self.curves) * ROUND}
        learned = self._with(self._search.mean).phases
        phases = {**self._model.phases, **{name: learned[name] for name in self._played}}
        return MotionModel(phases, {**self._model.about, "coupling": story})

    def _with(self, sample: Array) -> MotionModel:
        """A negative weight would push harder against a force that is too great, so it is zero."""
        weights = sample.reshape(len(self._traced), -1, 6).clip(0, MOST_COUPLING)
        phases = zip(self._model.phases.items(), weights * self._traced[:, np.newaxis], strict=True)
        return replace(
            self._model,
            phases={name: replace(phase, coupling=own) for (name, phase), own in phases},
        )

    def _roll_out(self, sample: Array, seed: int) -> tuple[float, Result]:
        with TemporaryDirectory() as folder:
            path = Path(folder).resolve() / self._path.name
            self._with(sample).save(path)
            result = self._trial(path, seed, counter := _Counter(path))
        if result.status == "aborted":
            raise Abort(str(result.reason), str(result.message))
        self._played |= counter.tally.phases
        return _cost(counter.tally, np.min(self._traced, axis=0)), result


class _Counter(Observer):
    def __init__(self, model: Path) -> None:
        self._model = model
        self.tally = Tally()

    def end(self, run: Run) -> None:
        for arm, tallies in TALLIES.items():
            if arm in run.robot.devices.values():
                self.tally = tallies.get(self._model, self.tally)


def _cost(tally: Tally, traced: Array) -> float:
    """N. Infinite if nothing was played."""
    if not tally.ticks:
        return np.inf
    difference = np.sqrt((traced * tally.differences) @ _LEVERS**-2 / tally.ticks)
    return float(difference + _STRAYING * np.sqrt(tally.corrections @ _LEVERS**2 / tally.ticks))
