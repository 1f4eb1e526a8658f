"""What many trials add up to."""

import math
import statistics
from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tactree.core.errors import Abort, Place
from tactree.runs.result import Result, jsonable

GOAL_NOT_MET = "goal_not_met"
"""The reason under which false successes are listed."""
_Z95 = statistics.NormalDist().inv_cdf(0.975)


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson score interval: the rates p with |p̂ − p| ≤ z √(p (1 − p) / n)."""
    spread = _Z95 * math.sqrt(successes * (trials - successes) / max(trials, 1) + _Z95**2 / 4)
    middle, weight = successes + _Z95**2 / 2, trials + _Z95**2
    return (
        (middle - spread) / weight if successes else 0.0,
        (middle + spread) / weight if successes < trials else 1.0,
    )


@dataclass(frozen=True)
class FailureGroup:
    """The trials that went wrong at one node, for one reason."""

    node: str | None
    reason: str
    count: int
    seeds: tuple[int, ...]
    place: Place | None
    message: str
    """What the first of them said."""


@dataclass(frozen=True)
class FaultCount:
    """In how many trials one of the cell's faults fired."""

    fault: str
    place: Place
    fired: int


class _Tally:
    """One pass over results, which may be too many to hold at once."""

    def __init__(self, results: Iterable[Result]) -> None:
        self.successes = self.false_successes = 0
        self.peak_force, self.understated, self.judged = 0.0, False, False
        self.seconds = array("d")
        self.metrics: dict[str, array[float]] = {}
        self.failures: dict[tuple[str | None, Place | None, str], tuple[str, list[int]]] = {}
        self.fired: Counter[tuple[int, str, Place]] = Counter()
        for result in results:
            self._add(result)

    def _add(self, result: Result) -> None:
        self.successes += result.succeeded
        self.false_successes += result.false_success
        self.peak_force = max(self.peak_force, result.peak_force)
        self.understated |= result.peak_force_understated
        self.judged |= result.goal_met is not None
        self.seconds.append(result.seconds)
        for name, value in result.metrics.items():
            if not math.isnan(value):
                self.metrics.setdefault(name, array("d")).append(value)
        if not result.succeeded:
            kind = result.node, result.place, result.reason or GOAL_NOT_MET
            message = result.message or "; ".join(result.unmet)
            self.failures.setdefault(kind, (message, []))[1].append(result.seed)
        for number, (fault, place, time) in enumerate(result.faults):
            self.fired[number, fault, place] += time is not None


@dataclass(frozen=True)
class Evaluation:
    """The trials of one tree on one cell."""

    results: Sequence[Result]
    """In the order of their seeds. They keep no events: run a seed again for those.

    Those of an evaluation with a folder are read from there when they are asked for.
    """
    cpu_seconds: float
    """Over all workers. Resetting the cell counts; imports and loading compiled code do not."""
    peak_memory: int
    """Bytes that the largest worker had resident."""
    stopped: Abort | None = None
    """What cut it short."""

    def __bool__(self) -> bool:
        raise TypeError("an evaluation is neither true nor false; compare its rate with your mark")

    @cached_property
    def _tally(self) -> _Tally:
        return _Tally(self.results)

    @property
    def trials(self) -> int:
        return len(self.results)

    @property
    def successes(self) -> int:
        """Trials in which the tree succeeded and the judge agrees."""
        return self._tally.successes

    @property
    def false_successes(self) -> int:
        """Trials in which the tree succeeded and the judge disagrees."""
        return self._tally.false_successes

    @property
    def judged(self) -> bool:
        """If not, a success is only the tree's own word."""
        return self._tally.judged

    @property
    def rate(self) -> float:
        return self.successes / self.trials if self.results else 0.0

    @property
    def interval(self) -> tuple[float, float]:
        return wilson_interval(self.successes, self.trials)

    @property
    def median_seconds(self) -> float:
        return statistics.median(self._tally.seconds or [math.nan])

    @property
    def sim_seconds(self) -> float:
        return math.fsum(self._tally.seconds)

    @property
    def peak_force(self) -> float:
        """The highest in any trial."""
        return self._tally.peak_force

    @property
    def peak_force_understated(self) -> bool:
        """Whether a real reflex tripped in any trial."""
        return self._tally.understated

    @property
    def metrics(self) -> dict[str, float]:
        """The median of each of the judge's measures."""
        return {name: statistics.median(values) for name, values in self._tally.metrics.items()}

    @property
    def failures(self) -> tuple[FailureGroup, ...]:
        """Every trial that is not a success, the commonest kind first."""
        groups = [
            FailureGroup(node, reason, len(seeds), tuple(seeds), place, message)
            for (node, place, reason), (message, seeds) in self._tally.failures.items()
        ]
        return tuple(sorted(groups, key=lambda group: -group.count))

    @property
    def faults(self) -> tuple[FaultCount, ...]:
        counts = self._tally.fired.items()
        return tuple(FaultCount(fault, place, fired) for (_, fault, place), fired in counts)

    def to_json(self) -> dict[str, Any]:
        """The summary, without the single trials."""
        return {name: jsonable(getattr(self, name)) for name in _SUMMARY}


_SUMMARY = (
    "trials",
    "successes",
    "false_successes",
    "judged",
    "rate",
    "interval",
    "median_seconds",
    "peak_force",
    "peak_force_understated",
    "failures",
    "sim_seconds",
    "cpu_seconds",
    "peak_memory",
    "metrics",
    "faults",
)
