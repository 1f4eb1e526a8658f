"""Digital signals as a cell declares them, and which driver serves them on each back end."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Literal, TypeAlias

from tactree.core import extras
from tactree.core.chance import Dice
from tactree.core.errors import Abort, suggest
from tactree.core.problems import quoted
from tactree.core.quantities import Duration, Range
from tactree.hal.device import Device
from tactree.hal.peripheral import Driver, Peripheral
from tactree.hal.rig import Port, Rig
from tactree.hal.signals import Signals
from tactree.hal.signals_script import Presence, Rule, ScriptedSignals

if TYPE_CHECKING:
    from tactree.hal.sim.world import World

Address: TypeAlias = Annotated[int, Range(min=0, max=65535)]
Mistakes: TypeAlias = Iterator[tuple[tuple[str | int, ...], str]]
"""Each "cause; cure", with the keys that lead to it."""
MOST_SIGNALS = 256


@dataclass(frozen=True)
class Input:
    """A signal that the machine sets."""

    address: Address | None = None
    """Hardware only: as it goes on the wire, counted from 0."""
    table: Literal["discrete_inputs", "coils"] = "discrete_inputs"
    """Hardware only: the Modbus table that it is in."""
    initial: bool = False
    """Simulation only: its level at the start."""
    senses: Presence | None = None
    """Simulation only: it is high while this part is at this place."""


@dataclass(frozen=True)
class Output:
    """A signal that the tree sets."""

    safe: bool
    """The level that is written when a run fails or is aborted."""
    address: Address | None = None
    """Hardware only: its coil as it goes on the wire, counted from 0."""


@dataclass(frozen=True, kw_only=True)
class SignalsSpec(Peripheral):
    """Named digital inputs and outputs: over Modbus TCP on hardware, and scripted elsewhere."""

    interface = Signals
    type: Literal["signals"] = "signals"
    inputs: Mapping[str, Input] = field(default_factory=dict)
    outputs: Mapping[str, Output] = field(default_factory=dict)
    timeout: Annotated[Duration, Range(min=0.05, max=2)] = 0.25
    """The oldest that a reading may be. After that the device is lost."""
    host: str | None = None
    """Hardware only: the address of the Modbus TCP server. There is no default."""
    port: Port = 502
    """Hardware only."""
    unit: Annotated[int, Range(min=0, max=255)] = 1
    """Hardware only: the Modbus unit identifier."""
    script: tuple[Rule, ...] = ()
    """Simulation only: what the machine does."""

    def __post_init__(self) -> None:
        if not 0 < (count := len(self.inputs) + len(self.outputs)) <= MOST_SIGNALS:
            raise ValueError(f"there are {count} inputs and outputs; give 1 to {MOST_SIGNALS}")

    @property
    def carried(self) -> bool:
        return False

    def mistakes(self, backend: str) -> Mistakes:
        for side, signals in (("inputs", self.inputs), ("outputs", self.outputs)):
            for name in signals:
                if not (name.isidentifier() and name.isascii()):
                    yield (
                        (side, name),
                        f"{quoted(name)} cannot be a name; use letters, digits and _",
                    )
                elif side == "outputs" and name in self.inputs:
                    yield (side, name), f"an input is called {name} too; rename one"
        yield from self._script_mistakes()
        yield from self._address_mistakes(required=backend == "franka" and self.present)

    def create(self, name: str, rig: Rig, devices: Mapping[str, Device]) -> Signals:
        return Signals(name, self.inputs, {key: it.safe for key, it in self.outputs.items()})

    def connect(self, device: Signals) -> Driver:
        if lack := extras.lack("modbus", device.name, "pymodbus"):
            raise Abort("device_lost", lack)

        from tactree.hal.modbus_link import ModbusSignals

        return ModbusSignals(device, self)

    def fake(self, device: Signals) -> Driver:
        return ScriptedSignals(device, self, Dice(0))

    def simulate(
        self, device: Signals, world: World, dice: Dice, meddle: Callable[..., None] | None = None
    ) -> Driver:
        """`meddle` changes the true world, where `world` is only a copy of it."""
        from tactree.hal.sim.sim_signals import SimSignals

        return SimSignals(device, self, dice, world, meddle)

    def _script_mistakes(self) -> Mistakes:
        names = [*self.inputs, *self.outputs]
        for index, rule in enumerate(self.script):
            for key, kind, valid in (("when", "signal", names), ("set", "input", self.inputs)):
                for name in getattr(rule, key):
                    keys = "script", index, key, name
                    if name not in valid:
                        yield keys, f"there is no {kind} {quoted(name)}; {suggest(name, valid)}"
                    elif key == "set" and self.inputs[name].senses:
                        yield keys, f'{name} senses a part; "put" or "remove" that part instead'

    def _address_mistakes(self, *, required: bool) -> Mistakes:
        for name, it in self.inputs.items():
            if it.address is None and required:
                yield ("inputs", name), f'{name} is real; add its "address:"'
        coils: dict[int, str] = {}
        for name, output in self.outputs.items():
            if output.address is None:
                if required:
                    yield ("outputs", name), f'{name} is real; add its "address:"'
            elif (other := coils.setdefault(output.address, name)) != name:
                yield ("outputs", name, "address"), f"{other} has this coil too; change one"
