"""Two variants on the same seeds. What a seed does to both drops out of their difference."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from statistics import NormalDist, fmean, median, stdev
from typing import Any, NamedTuple, Self

from tactree.runs.evaluation import wilson_interval
from tactree.runs.result import Result, jsonable

_normal_quantile = NormalDist().inv_cdf


class Outcome(NamedTuple):
    """As much of a trial's result as a comparison needs."""

    seed: int
    succeeded: bool
    false_success: bool
    seconds: float
    peak_force: float

    @classmethod
    def of(cls, result: Result) -> Self:
        return cls(*(getattr(result, name) for name in cls._fields))


class Summary(NamedTuple):
    """One variant's trials, under the names that an evaluation gives them."""

    trials: int
    successes: int
    false_successes: int
    interval: tuple[float, float]
    median_seconds: float
    median_peak_force: float
    peak_force: float

    @classmethod
    def of(cls, outcomes: Sequence[Outcome]) -> Self:
        _, succeeded, false, seconds, forces = zip(*outcomes, strict=True)
        counts = len(outcomes), sum(succeeded), sum(false)
        interval = wilson_interval(sum(succeeded), len(outcomes))
        return cls(*counts, interval, median(seconds), median(forces), max(forces))


class Change(NamedTuple):
    """After minus before, with its 95% interval."""

    mean: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Comparison:
    """At least two pairs of trials, with the seeds in the same order on both sides."""

    before: Sequence[Outcome]
    after: Sequence[Outcome]

    def __post_init__(self) -> None:
        seeds = [outcome.seed for outcome in self.before]
        if len(seeds) < 2 or seeds != [outcome.seed for outcome in self.after]:
            raise ValueError("a comparison needs the same seeds on both sides, two at least")

    @property
    def pairs(self) -> list[tuple[Outcome, Outcome]]:
        return list(zip(self.before, self.after, strict=True))

    @property
    def gained(self) -> list[int]:
        """The seeds that succeed only after."""
        return [new.seed for old, new in self.pairs if new.succeeded > old.succeeded]

    @property
    def lost(self) -> list[int]:
        """The seeds that succeed only before."""
        return [new.seed for old, new in self.pairs if new.succeeded < old.succeeded]

    @property
    def success(self) -> Change:
        """In the rate, with Bonett and Price's interval, which has a width even if none differ."""
        gained, lost, pairs = len(self.gained), len(self.lost), len(self.before)
        up, down = (gained + 1) / (pairs + 2), (lost + 1) / (pairs + 2)
        spread = _normal_quantile(0.975) * math.sqrt((up + down - (up - down) ** 2) / (pairs + 2))
        interval = max(up - down - spread, -1.0), min(up - down + spread, 1.0)
        return Change((gained - lost) / pairs, interval)

    @property
    def success_p_value(self) -> float:
        """McNemar's exact test: the chance of so uneven a split, were the rates the same."""
        from scipy.special import bdtr  # Every evaluation imports this module, and few get here.

        gained, lost = len(self.gained), len(self.lost)
        return min(2 * float(bdtr(min(gained, lost), gained + lost, 0.5)), 1.0)

    def trials_to_show(self, change: float) -> int:
        """Pairs with which McNemar's test finds this change in the rate four times in five.

        Connor's formula, with a correction for continuity. It takes the share of seeds that
        differ to stay as it is.
        """
        size = abs(change)
        share = max((len(self.gained) + len(self.lost)) / len(self.before), size)
        root = _normal_quantile(0.975) * math.sqrt(share) + _normal_quantile(0.8) * math.sqrt(
            share - size**2
        )
        return math.ceil((root / size) ** 2 + 1 / size)

    def change(self, measure: Callable[[Outcome], float]) -> Change:
        """In the mean of a measure, with Student's interval."""
        from scipy.special import stdtrit

        steps = [measure(new) - measure(old) for old, new in self.pairs]
        mean, error = fmean(steps), stdev(steps) / math.sqrt(len(steps))
        spread = float(stdtrit(len(steps) - 1, 0.975)) * error
        return Change(mean, (mean - spread, mean + spread))

    def to_json(self) -> dict[str, Any]:
        fields = {
            "before": Summary.of(self.before),
            "after": Summary.of(self.after),
            "gained": self.gained,
            "lost": self.lost,
            "success": self.success,
            "success_p_value": self.success_p_value,
            "seconds": self.change(lambda outcome: outcome.seconds),
            "peak_force": self.change(lambda outcome: outcome.peak_force),
        }
        return dict(jsonable(fields))
