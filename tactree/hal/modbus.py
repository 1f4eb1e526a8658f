"""The process that polls a Modbus TCP server, so that no tick ever waits for the network."""

import logging
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass
from itertools import groupby
from time import monotonic, sleep
from typing import Any

import numpy as np
from pymodbus.client import ModbusTcpClient
from pymodbus.constants import ExcCodes
from pymodbus.exceptions import ModbusException

from tactree.core.errors import Abort
from tactree.hal.device import TICK
from tactree.hal.mailbox import Mailbox
from tactree.hal.worker import Line

_HEARTBEAT = 1.0
"""s without a letter from a running tree, after which it counts as hung."""
_LAST_TRY = 0.5
"""s. The longest wait for each answer while a lost server is asked for the safe values."""


@dataclass(frozen=True)
class Wiring:
    name: str
    host: str
    port: int
    unit: int
    timeout: float
    inputs: Mapping[str, tuple[str, int]]
    """The table and the address of each."""
    outputs: Mapping[str, tuple[int, bool]]
    """The coil and the safe level of each."""

    def mailboxes(self) -> tuple[Mailbox, Mailbox]:
        """For the tree's orders, and for the readings. `asked` is on the monotonic clock."""
        outputs, all_ = (len(self.outputs),), (len(self.inputs) + len(self.outputs),)
        orders = np.dtype([("numbers", "i8", outputs), ("levels", "?", outputs), ("over", "?")])
        readings = np.dtype([("asked", "f8"), ("confirmed", "i8"), ("levels", "?", all_)])
        return Mailbox(orders), Mailbox(readings)


def poll(line: Line, wiring: Wiring, orders: Mailbox, readings: Mailbox) -> None:
    """Nothing is written before the first order. After it, any end but a concluded one is safe."""
    logging.getLogger("pymodbus").setLevel(logging.CRITICAL)  # We name the device ourselves.
    with closing(_Server(wiring, wiring.timeout)) as server:
        server.exchange(orders, readings)
        line.die_with_tree(at_once=False)
        line.ready()
        try:
            _serve(line, server, orders, readings)
        except Abort as abort:
            with suppress(ConnectionError):
                line.connection.send(abort)  # First, so that the robot stops without delay.
        else:
            if orders.letter["over"]:
                return
    if orders.fetch() or orders.number:
        make_safe(wiring)


def _serve(line: Line, server: "_Server", orders: Mailbox, readings: Mailbox) -> None:
    heard, last = monotonic(), False
    while not last:
        sleep(TICK - monotonic() % TICK)
        last = line.hung_up
        if orders.fetch():
            heard = monotonic()
        elif orders.number and not orders.letter["over"] and monotonic() - heard > _HEARTBEAT:
            cause = f"the tree has not ticked for {_HEARTBEAT:g} s"
            raise Abort("watchdog", f"{cause}, so {server.wiring.name} takes its safe values")
        server.exchange(orders, readings)


def make_safe(wiring: Wiring) -> None:
    """On a new connection, since the old one may be waiting for an answer that never comes."""
    unsure = dict(wiring.outputs)
    with closing(_Server(wiring, _LAST_TRY)) as server:
        for name, (_, safe) in wiring.outputs.items():
            try:
                server.write(name, safe)
                del unsure[name]
            except _Refusal:
                continue
            except Abort:
                break
    if unsure:
        logging.getLogger(__name__).warning(
            "%s did not confirm the safe value of %s; check the machine before anyone goes near",
            *(wiring.name, ", ".join(unsure)),
        )


class _Refusal(Abort):
    """The server is there, and has answered with an exception."""


class _Server:
    def __init__(self, wiring: Wiring, timeout: float) -> None:
        self.wiring = wiring
        self._client = ModbusTcpClient(wiring.host, port=wiring.port, timeout=timeout, retries=0)
        coils = [("coils", address) for address, _ in wiring.outputs.values()]
        self._bits = [*wiring.inputs.values(), *coils]
        self._blocks = list(_blocks(self._bits))

    def exchange(self, orders: Mailbox, readings: Mailbox) -> None:
        """Write what is new, in the order in which it was asked for, and then read everything."""
        reading, numbers, levels = (
            readings.letter,
            orders.letter["numbers"],
            orders.letter["levels"],
        )
        for number, level, name in sorted(zip(numbers, levels, self.wiring.outputs, strict=True)):
            if number > reading["confirmed"]:
                self.write(name, bool(level))
                reading["confirmed"] = number
        reading["asked"] = monotonic()
        found: dict[tuple[str, int], bool] = {}
        for table, first, count in self._blocks:
            what = f"read {count} of its {table} from address {first}"
            bits = self._ask(what, f"read_{table}", first, count=count).bits
            if len(bits) < count:
                raise self._lost(f"sent too short an answer when asked to {what}")
            found |= {(table, first + offset): bits[offset] for offset in range(count)}
        reading["levels"] = [found[bit] for bit in self._bits]
        readings.post()

    def write(self, name: str, level: bool) -> None:
        address, _ = self.wiring.outputs[name]
        echo = self._ask(f"write {name} to coil {address}", "write_coil", address, level)
        if (echo.address, echo.bits[:1]) != (address, [level]):
            raise self._lost(f"confirmed another write than that of {name}")

    def close(self) -> None:
        self._client.close()

    def _ask(self, what: str, request: str, *arguments: object, **options: object) -> Any:
        try:
            answer = getattr(self._client, request)(
                *arguments, device_id=self.wiring.unit, **options
            )
        except (ModbusException, OSError):
            raise self._lost("does not answer") from None
        if answer.isError():
            code = answer.exception_code
            why = {it.value: it.name.lower() for it in ExcCodes}.get(code, f"exception {code}")
            cure = 'check "unit" and each "address", which counts from 0'
            raise _Refusal("device_lost", f"{self.wiring.name} refuses to {what} ({why}); {cure}")
        return answer

    def _lost(self, cause: str) -> Abort:
        where = f"{self.wiring.name} at {self.wiring.host}:{self.wiring.port}"
        return Abort("device_lost", f"{where} {cause}; check its power, its cable and its address")


def _blocks(bits: Iterable[tuple[str, int]]) -> Iterator[tuple[str, int, int]]:
    """Runs of neighbouring addresses. A server may refuse a request that spans a gap."""
    ranked = enumerate(sorted(set(bits)))
    for (table, _), run in groupby(ranked, lambda it: (it[1][0], it[1][1] - it[0])):
        addresses = [address for _, (_, address) in run]
        yield table, addresses[0], len(addresses)
