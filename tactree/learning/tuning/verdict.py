"""Whether the winner of a search is really better than the start, and the file that says so."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tactree.core.problems import printable
from tactree.learning.tuning.trade import Trade
from tactree.runs.comparison import Comparison, Summary
from tactree.runs.result import jsonable
from tactree.runs.task import Task

_LEAST_GAIN = 0.01
"""Of the usual effort. Less is not worth leaving values that are known to work."""


@dataclass(frozen=True)
class Verdict:
    winner: Mapping[str, str]
    """As `--set` takes them. An input that has no effect is left out."""
    check: Comparison
    """From the start to the winner."""
    trade: Trade
    rounds: Sequence[Mapping[str, float]]

    @property
    def objection(self) -> str | None:
        """Why the winner is not recommended, if it is not."""
        before, after = Summary.of(self.check.before), Summary.of(self.check.after)
        cost = self.check.change(self.trade.cost)
        if all(map(self.trade.failed, self.check.after)):
            return "the winner fails every trial"
        if after.false_successes > before.false_successes:
            return "the winner claims more successes that the judge rejects"
        if after.peak_force > self.trade.max_force:
            return f"the winner reaches {after.peak_force:.1f} N, which is over --max-force"
        if (loss := -self.check.success.mean) > self.trade.max_loss:
            return f"the winner loses {loss * 100:.2g} points of success, which is over --max-loss"
        if cost.mean >= -_LEAST_GAIN * (self.trade.time + self.trade.force):
            return f"the winner is not even {_LEAST_GAIN:.0%} better than the start"
        if cost.interval[1] >= 0:
            return "the winner's lead may be chance; a larger --check would tell"
        return None

    def to_json(self) -> dict[str, Any]:
        cost = jsonable(self.check.change(self.trade.cost))
        return {
            "recommended": self.objection is None,
            "objection": self.objection,
            "winner": dict(self.winner),
            "check": {"seed": self.check.before[0].seed, **self.check.to_json(), "cost": cost},
            "trade": jsonable(self.trade),
            "rounds": jsonable(self.rounds),
        }

    def values_file(self, task: Task, across: Mapping[str, Sequence[str]]) -> str:
        """The winner, with the tree's other settings that it was checked under."""
        given = task.origin.settings if task.origin else {}
        of_cell = [f"{name}={text}" for name, text in given.items() if name not in task.tree.inputs]
        before, after = Summary.of(self.check.before), Summary.of(self.check.after)
        remarks = [
            f"Tuned for the tree {task.name}, on the cell {' '.join([task.cell.name, *of_cell])}.",
            *(f"Across {name}: {', '.join(texts)}." for name, texts in across.items()),
            *(
                f"{name}: {it.successes} of {it.trials} simulated trials, "
                f"in {it.median_seconds:.2f} s, with up to {it.peak_force:.1f} N."
                for name, it in (("The start", before), ("These values", after))
            ),
        ]
        lines = [f"# {printable(remark)}" for remark in remarks]
        for name, value in task.tree.inputs.items():
            if text := self.winner.get(name):
                lines.append(f"{name}: {text}")
            elif name in given and isinstance(value, str | Path):
                lines.append(f"{name}: {json.dumps(given[name], ensure_ascii=False)}")
            elif name in given:
                lines.append(f"{name}: {given[name]}")
        return "".join(f"{line}\n" for line in lines)
