"""What a trial costs, by the user's own trade of success, time and force."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import median
from typing import Self

from tactree.runs.comparison import Outcome

_LEAST_SECONDS, _LEAST_FORCE = 0.01, 1.0
"""s and N. A tree that touches nothing has no force to measure others by."""


@dataclass(frozen=True)
class Trade:
    """cost = success · [it failed] + time · seconds / usual + force · peak force / usual

    By default a point of success is worth 10% of the time, and 1% of the time 20% of the force.
    """

    success: float = 10.0
    time: float = 1.0
    force: float = 0.05
    max_force: float = math.inf
    """N. A trial that passes it has failed."""
    max_loss: float = 0.005
    """Of the rate of success. No gain in time or force makes up for more."""
    usual_seconds: float = 1.0
    usual_force: float = 1.0

    def relative_to(self, start: Sequence[Outcome]) -> Self:
        """With the medians of the starting values as what is usual."""
        sound = [outcome for outcome in start if outcome.succeeded] or start
        seconds = max(median(outcome.seconds for outcome in sound), _LEAST_SECONDS)
        force = max(median(outcome.peak_force for outcome in sound), _LEAST_FORCE)
        return replace(self, usual_seconds=seconds, usual_force=force)

    def failed(self, outcome: Outcome) -> bool:
        return not outcome.succeeded or outcome.peak_force > self.max_force

    def effort(self, outcome: Outcome) -> float:
        """What its time and its force cost. Giving up early saves neither."""
        least = 1.0 if self.failed(outcome) else 0.0
        time = max(outcome.seconds / self.usual_seconds, least)
        force = max(outcome.peak_force / self.usual_force, least)
        return self.time * time + self.force * force

    def cost(self, outcome: Outcome) -> float:
        return self.success * self.failed(outcome) + self.effort(outcome)
