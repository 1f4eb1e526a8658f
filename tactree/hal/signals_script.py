"""A machine played from the cell file: rules that change its signals."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated

from tactree.core.chance import Between, Dice
from tactree.core.geometry import Pose
from tactree.core.quantities import Duration, Length, NonNegative, Positive, Range
from tactree.hal.device import TICK
from tactree.hal.peripheral import Driver
from tactree.hal.signals import Signals, SignalState

if TYPE_CHECKING:
    from tactree.hal.signals_spec import SignalsSpec


@dataclass(frozen=True)
class Presence:
    """The origin of a loose part is close to a place."""

    part: str
    at: Pose
    within: Positive[Length] = 0.005


@dataclass(frozen=True)
class Rule:
    """What the machine does: once after the start, or each time that `when` comes true."""

    when: Mapping[str, bool] = field(default_factory=dict)
    """Levels of inputs and outputs, all of which must hold."""
    after: Between[NonNegative[Duration]] = field(default=Between(0.0, 0.0))
    """The delay. A rule that has been set off goes ahead, even if `when` no longer holds."""
    chance: Annotated[float, Range(min=0, max=1)] = 1.0
    """The share of times that it happens at all."""
    set: Mapping[str, bool] = field(default_factory=dict)
    """New levels of inputs."""
    remove: str | None = None
    """A loose part that is taken out of the cell."""
    put: str | None = None
    """A loose part that is put back where the cell has it, with its `vary` drawn anew."""

    def __post_init__(self) -> None:
        if not (self.set or self.remove or self.put):
            raise ValueError("a rule must do something; give it set, remove or put")


class ScriptedSignals(Driver):
    """Confirms each write within its tick. With no world, a sensed input stays as it is set."""

    def __init__(self, device: Signals, spec: SignalsSpec, dice: Dice) -> None:
        self.device, self.patience = device, spec.timeout
        self.levels = {name: it.initial for name, it in spec.inputs.items()} | device.safe
        self._rules = spec.script
        self._luck = [dice.stream(f"{device.name}.rule{n + 1}") for n in range(len(spec.script))]
        self._held = [False] * len(spec.script)
        self._due: list[tuple[float, Rule]] = []
        self._confirmed = 0

    def send(self) -> None:
        for name, write in self.device.target.items():
            self.levels[name] = write.level
        self._confirmed = self.device.writes

    def receive(self, time: float) -> bool:
        self.sense()
        for index, rule in enumerate(self._rules):
            held, self._held[index] = self._held[index], rule.when.items() <= self.levels.items()
            if self._held[index] and not held and self._luck[index].random() < rule.chance:
                delay = self._luck[index].uniform(rule.after.low, rule.after.high)
                self._due.append((time + delay, rule))
        self._due.sort(key=lambda due: due[0])
        while self._due and self._due[0][0] < time + TICK / 2:
            self.act(self._due.pop(0)[1])
        self.deliver()
        return True

    def close(self) -> None:
        if not self.device.concluded:
            self.device.conclude(well=False)
        self.send()
        self.deliver()

    def deliver(self) -> None:
        self.device.state = SignalState(dict(self.levels), self._confirmed)

    def sense(self) -> None:
        """Bring the inputs that sense the world up to date."""

    def act(self, rule: Rule) -> None:
        self.levels.update(rule.set)
