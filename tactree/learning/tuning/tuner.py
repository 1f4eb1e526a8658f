"""A whole tuning: measure the start, search, and check the winner on seeds that it has not met."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from statistics import fmean, median

from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake
from tactree.learning.tuning.search import ROAMING, SETTLING, Search
from tactree.learning.tuning.space import Space
from tactree.learning.tuning.trade import Trade
from tactree.learning.tuning.verdict import Verdict
from tactree.runs.comparison import Comparison, Outcome
from tactree.runs.hardware import is_hardware
from tactree.runs.journal import Journal
from tactree.runs.task import Task
from tactree.runs.trials import Settings, Trial

MOST_CASES = 20
_SURVEY = 20
"""Trials that measure the start."""
_ROUND, _FEWEST_ROUNDS, _MOST_ROUNDS = 25, 10, 40
_GLANCE, _SCRUTINY = 2, 30
"""Seeds that show that most inputs matter, and that must show that the others do not."""
_SEEDS = 1_000_000
"""Each tuning has so many to itself, far from those of `eval`. The check takes the second half."""


@dataclass(frozen=True)
class Recipe:
    trade: Trade = field(default_factory=Trade)
    only: Collection[str] = ()
    across: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """Settings that the values must suit alike. The seeds take their combinations in turn."""
    trials: int = 600
    """For the search."""
    check: int = 500
    """Seeds on which both the start and the winner then run."""
    kl_bound: float = 2.0
    seed: int = 0


class Tuner:
    """Raises `InputError` at once if the task cannot be tuned."""

    def __init__(self, task: Task, recipe: Recipe) -> None:
        if is_hardware(cell := task.cell):
            cause = (
                f"the cell {cell.name} is a real robot, and tuning tries values that may do harm"
            )
            cure = "tune on a simulated cell, and try the result here with eval --values"
            raise mistake(cell.place, f"{cause}; {cure}")
        self.task, self.recipe = task, recipe
        self.space = Space.of(task, recipe.only, fixed=recipe.across)
        choices = [[(name, text) for text in texts] for name, texts in recipe.across.items()]
        if (count := prod(map(len, choices))) > MOST_CASES:
            cause = f"{count} combinations are too many; give {MOST_CASES} at most"
            raise mistake(Place("--across"), cause)
        self._cases = list(product(*choices))
        for case in filter(None, self._cases):
            _try_out(task, dict(case))

    def run(
        self,
        journal: Journal,
        progress: Callable[[int], object] = lambda count: None,
        report: Callable[[Mapping[str, float]], object] = lambda scores: None,
    ) -> Verdict:
        """`progress` is told of each further number of trials, and `report` of each round."""
        recipe, first = self.recipe, _SEEDS * (self.recipe.seed + 1)
        start = journal.outcomes([self._trial(first + n) for n in range(_SURVEY)], progress)
        trade = recipe.trade.relative_to(start)
        search = Search(self.space.start, trade, recipe.kl_bound, recipe.seed)
        count = min(max(recipe.trials // _ROUND, _FEWEST_ROUNDS), _MOST_ROUNDS)
        seen = list(start)
        rounds: list[dict[str, float]] = []
        for left in range(count, 0, -1):
            points = search.propose((recipe.trials - len(seen)) // left)
            # A mirrored pair shares its seed, whose luck then cannot pass for a slope.
            trials = [
                self._trial(first + len(seen) + n // 2, self.space.settings(point))
                for n, point in enumerate(points)
            ]
            outcomes = journal.outcomes(trials, progress)
            seen += outcomes
            scores = {
                "round": len(rounds) + 1,
                "trials": len(trials),
                "failures": sum(map(trade.failed, outcomes)),
                "median_seconds": median(outcome.seconds for outcome in outcomes),
                "peak_force": max(outcome.peak_force for outcome in outcomes),
                "cost": fmean(map(trade.cost, outcomes)),
                "kl": search.learn(points, outcomes, ROAMING if left > count / 2 else SETTLING),
            }
            rounds.append(scores)
            report(scores)

        hardest = sorted(seen, key=trade.cost, reverse=True)
        winner = self._pruned(self.space.settings(search.distribution.mean), hardest, journal)
        fresh = range(first + _SEEDS // 2, first + _SEEDS // 2 + recipe.check)
        before = journal.outcomes([self._trial(seed) for seed in fresh], progress)
        after = journal.outcomes([self._trial(seed, winner) for seed in fresh], progress)
        return Verdict(dict(winner), Comparison(before, after), trade, rounds)

    def _trial(self, seed: int, settings: Settings = ()) -> Trial:
        return Trial(seed, self._cases[seed % len(self._cases)] + settings)

    def _pruned(self, winner: Settings, hardest: Sequence[Outcome], journal: Journal) -> Settings:
        """Without the inputs whose starting value gives the very same trials.

        The hardest seeds are the likeliest to reach an input that serves only in a recovery.
        """
        seeds = list(dict.fromkeys(outcome.seed for outcome in hardest))

        def on(settings: Settings, count: int) -> list[Outcome]:
            return journal.outcomes([self._trial(seed, settings) for seed in seeds[:count]])

        for setting in winner:
            rest = tuple(other for other in winner if other != setting)
            if all(on(rest, count) == on(winner, count) for count in (_GLANCE, _SCRUTINY)):
                winner = rest
        return winner


def _try_out(task: Task, case: Mapping[str, str]) -> None:
    """Raises its mistakes, as those of the option that gave it."""
    places = {f"--set {name}": Place(f"--across {name}") for name in case}
    try:
        task.reload(case)
    except InputError as error:
        moved = (replace(it, place=places.get(it.place.file, it.place)) for it in error.problems)
        raise InputError(*moved) from None
