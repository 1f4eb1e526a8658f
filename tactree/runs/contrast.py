"""Whether one evaluation is really better than another, and by how much."""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import fmean
from typing import Any, Literal, NamedTuple, TypeAlias

from tactree.runs.comparison import Comparison, Outcome, Summary
from tactree.runs.result import jsonable

Name: TypeAlias = Literal["A", "B"]
FALSE_ALARMS = 0.05
"""For each measure, the most often that it names a better side when there is none."""
POINT = 0.01
_ROUNDING = 1e-9
"""s or N. Less is no difference, however steady."""
_SHOWN = ("tree", "cell", "backend", "inputs", "mocks", "folder", "run_command")


class Side(NamedTuple):
    about: Mapping[str, Any]
    """The evaluation's summary, as `evaluation.json` has it."""
    outcomes: Sequence[Outcome]


class Measure(NamedTuple):
    """A mean or a rate on each side."""

    a: float
    b: float
    change: float
    """B minus A."""
    interval: tuple[float, float]
    """Of the change, 95%."""
    pairs: int
    p_value: float | None
    """Of a rate, by McNemar's exact test."""
    better: Name | None
    """None unless the trials show it."""


@dataclass(frozen=True)
class Contrast:
    """Two evaluations, with the same seeds in the same order."""

    a: Side
    b: Side

    @cached_property
    def paired(self) -> Comparison:
        return Comparison(self.a.outcomes, self.b.outcomes)

    def __bool__(self) -> bool:
        raise TypeError('a comparison is neither true nor false; ask whether its better is "B"')

    def __iter__(self) -> Iterator[Side]:
        return iter((self.a, self.b))

    @property
    def trials(self) -> int:
        return len(self.paired.before)

    @property
    def gained(self) -> list[int]:
        """The seeds on which only B succeeds."""
        return self.paired.gained

    @property
    def lost(self) -> list[int]:
        """The seeds on which only A succeeds."""
        return self.paired.lost

    @cached_property
    def success(self) -> Measure:
        return self._rate(lambda it: it.succeeded, wanted=True)

    @cached_property
    def false_successes(self) -> Measure | None:
        """None without a judge."""
        judged = all(side.about["judged"] for side in self)
        return self._rate(lambda it: it.false_success, wanted=False) if judged else None

    @cached_property
    def seconds(self) -> Measure | None:
        """Where both succeed, since to fail early is not to be fast. It takes two such seeds."""
        return self._mean(lambda it: it.seconds if it.succeeded else math.nan)

    @cached_property
    def peak_force(self) -> Measure | None:
        """Failed trials count too. But a side that fails more may just give up untouched."""
        force = self._mean(lambda it: it.peak_force)
        if force and self.success.better not in (None, force.better):
            return force._replace(better=None)
        return force

    @property
    def better(self) -> Name | None:
        """The side that succeeds more often, unless it also claims more false successes."""
        honest = self.false_successes and self.false_successes.better
        return self.success.better if honest in (None, self.success.better) else None

    @property
    def trials_to_tell(self) -> int | None:
        """That would show the change in success that was seen, or one point if that is more."""
        if self.success.better:
            return None
        return self.paired.trials_to_show(max(abs(self.success.change), POINT))

    @property
    def verdict(self) -> str:
        if self.better:
            first = f"{self.better} is better: it succeeds more often."
        elif winner := self.success.better:
            first = (
                f"Neither is better: {winner} succeeds more often, but is also wrong more often."
            )
        else:
            first = "No difference shown in success."
        virtues = {
            "has fewer false successes": self.false_successes,
            "is faster": self.seconds,
            "is gentler": self.peak_force,
        }
        shown = (f"{it.better} {virtue}." for virtue, it in virtues.items() if it and it.better)
        return " ".join([first, *shown])

    @property
    def same_cell(self) -> bool:
        return bool(self.a.about["digests"]["cell"] == self.b.about["digests"]["cell"])

    @property
    def warnings(self) -> list[str]:
        """Whatever else could explain a difference."""
        a, b = self.a.about, self.b.about
        inputs = {**a["inputs"], **b["inputs"]}
        apart = [it for it in inputs if a["inputs"].get(it) != b["inputs"].get(it)]
        detail = ", ".join(it for it in apart if it.startswith("cell.")) or "their files differ"
        cells = detail if a["cell"] == b["cell"] else f"{a['cell']} and {b['cell']}"
        doubts = {
            f"A and B ran on different cells ({cells}), so any difference may be the cell's": (
                not self.same_cell
            ),
            "A and B ran under different versions of tactree or its libraries": (
                a["digests"]["program"] != b["digests"]["program"]
            ),
            f"A ran at {a['speed']:.0%} of full speed, and B at {b['speed']:.0%}": (
                a["speed"] != b["speed"]
            ),
            f"Only {self.trials:,} of the seeds are compared": (
                any(side.about["trials"] > self.trials for side in self)
            ),
            "Real trials are paired only by their turn, and the cell may have drifted meanwhile": (
                any(side.about["backend"] == "franka" for side in self)
            ),
            "Without a judge, a success is only the tree's own word": not self.false_successes,
            "Some skills were mocked": a["mocks"] or b["mocks"],
        }
        return [doubt for doubt, holds in doubts.items() if holds]

    def to_json(self) -> dict[str, Any]:
        described = {
            key: {**{name: about[name] for name in _SHOWN}, **Summary.of(outcomes)._asdict()}
            for key, (about, outcomes) in zip("ab", self, strict=True)
        }
        return dict(jsonable({**{name: getattr(self, name) for name in _FIELDS}, **described}))

    def _rate(self, flag: Callable[[Outcome], bool], *, wanted: bool) -> Measure:
        sides = self.paired.before, self.paired.after
        flags = Comparison(*([it._replace(succeeded=flag(it)) for it in side] for side in sides))
        change, p_value = flags.success, flags.success_p_value
        better = _name((change.mean > 0) == wanted) if p_value < FALSE_ALARMS else None
        a, b = (fmean(map(flag, side)) for side in sides)
        return Measure(a, b, *change, self.trials, p_value, better)

    def _mean(self, measure: Callable[[Outcome], float]) -> Measure | None:
        pairs = [pair for pair in self.paired.pairs if math.isfinite(sum(map(measure, pair)))]
        if len(pairs) < 2:
            return None
        before, after = zip(*pairs, strict=True)
        mean, (low, high) = Comparison(before, after).change(measure)
        better = _name(mean < 0) if low > _ROUNDING or high < -_ROUNDING else None
        a, b = (fmean(map(measure, side)) for side in (before, after))
        return Measure(a, b, mean, (low, high), len(pairs), None, better)


def _name(second: bool) -> Name:
    return "B" if second else "A"


_FIELDS = (
    "verdict",
    "better",
    "trials",
    "trials_to_tell",
    "success",
    "false_successes",
    "seconds",
    "peak_force",
    "gained",
    "lost",
    "same_cell",
    "warnings",
)
