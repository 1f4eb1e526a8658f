"""Digital signals: the named inputs and outputs of a PLC or an I/O box."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tactree.core.errors import Failure, suggest
from tactree.core.problems import quoted
from tactree.hal.device import Device


class Write(NamedTuple):
    number: int
    """Counts up over all of a device's outputs. They are written in that order."""
    level: bool


@dataclass(frozen=True)
class SignalState:
    levels: Mapping[str, bool]
    """Every input, and every output as it was read back."""
    confirmed: int = 0
    """The number of the last write that the device has acknowledged. The levels are newer."""


class Signals(Device):
    """Reading and writing never block, and claim nothing: an output outlasts the skill that set it.

    A run that fails or is aborted writes each output's safe value. A success leaves them be.
    """

    def __init__(self, name: str, inputs: Collection[str], safe: Mapping[str, bool]) -> None:
        super().__init__(name)
        self.inputs, self.outputs = tuple(inputs), tuple(safe)
        self.names = self.inputs + self.outputs
        self.safe = dict(safe)
        self.state = SignalState(dict.fromkeys(self.inputs, False) | self.safe)
        self.target: Mapping[str, Write] = {}
        """The last write to each output that has had one."""
        self.writes = 0
        self.concluded = False
        """Whether the outputs are as they should be left. If not, a driver makes them safe."""

    def read(self, name: str) -> bool:
        """The level of an input or an output, no older than the device's `timeout`."""
        self.require(name)
        if not self.available:
            raise Failure("unavailable", f'the device "{self.name}" is lost: {self.absence}')
        return self.state.levels[name]

    def write(self, name: str, level: bool) -> Write:
        """Ask for an output's level. It is done once `state.confirmed` reaches the `number`."""
        self.require(name, output=True)
        self.writes, self.concluded = self.writes + 1, False
        self.target = {**self.target, name: Write(self.writes, bool(level))}
        return self.target[name]

    def require(self, name: str, *, output: bool = False) -> None:
        """Raise `Failure` unless there is a signal, or an output, of this name."""
        valid = self.outputs if output else self.names
        if name in valid:
            return
        cause = f"{self.name} has no {'output' if output else 'signal'} {quoted(name)}"
        cure = "that is an input, which only the machine sets" if name in self.inputs else None
        raise Failure("unknown_signal", f"{cause}; {cure or suggest(name, valid)}")

    def conclude(self, well: bool) -> None:
        for name, level in () if well else self.safe.items():
            self.write(name, level)
        self.concluded = True
