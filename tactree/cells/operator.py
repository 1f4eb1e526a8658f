"""The scripted operator of a simulated cell."""

from dataclasses import dataclass, field
from typing import Annotated

from tactree.core.chance import Between
from tactree.core.quantities import Duration, NonNegative, Range


@dataclass(frozen=True, kw_only=True)
class StopScript:
    """When the operator asks for a polite stop."""

    at: Between[NonNegative[Duration]] = field(default=Between(0.0, 0.0))
    """How long after the start of the run, or of the node `when`."""
    when: str | None = None
    """A node's label or name."""
    starts: Annotated[int, Range(min=1)] = 1
    """Which start of that node counts."""

    def __post_init__(self) -> None:
        if self.starts > 1 and self.when is None:
            raise ValueError("starts counts the starts of a node; name it with when")


@dataclass(frozen=True, kw_only=True)
class OperatorScript:
    """What the operator says in simulation."""

    answers: tuple[str, ...] = ()
    """One for each question, in order. Each is used once."""
    delay: Between[NonNegative[Duration]] = field(default=Between(0.0, 0.0))
    """How long each answer takes."""
    stop: StopScript | None = None
    """When `$stop_requested` becomes true. By default, never."""
