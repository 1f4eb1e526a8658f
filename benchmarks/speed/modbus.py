"""What a Modbus server costs a tick, and how soon a run notices that it hangs or dies."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from multiprocessing.connection import Connection
from time import perf_counter, sleep

import numpy as np
from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

from benchmarks.speed.tables import Row, duration, row
from tactree import Abort, Driver, Signals
from tactree.hal.device import TICK
from tactree.hal.signals_spec import Input, Output, SignalsSpec

SIGNALS, WRITES, ACCIDENTS = 16, 100, 3


def serve(port: Connection) -> None:
    async def forever() -> None:
        bits = [[SimData(0, values=[False] * SIGNALS, datatype=DataType.BITS)] for _ in range(2)]
        words = [[SimData(0, datatype=DataType.REGISTERS)] for _ in range(2)]
        server = ModbusTcpServer(SimDevice(1, (*bits, *words)), address=("127.0.0.1", 0))
        await server.serve_forever(background=True)
        port.send(server.transport.sockets[0].getsockname()[1])
        await asyncio.Event().wait()

    asyncio.run(forever())


@contextmanager
def connected() -> Iterator[tuple[int, Signals, Driver]]:
    """A new server's process number, and a device that talks to it."""
    ours, theirs = multiprocessing.Pipe()
    server = multiprocessing.Process(target=serve, args=(theirs,))
    server.start()
    try:
        inputs = {f"in{n}": Input(n) for n in range(SIGNALS)}
        outputs = {f"out{n}": Output(False, n) for n in range(SIGNALS)}
        spec = SignalsSpec(host="127.0.0.1", port=ours.recv(), inputs=inputs, outputs=outputs)
        device = Signals("plc", inputs, dict.fromkeys(outputs, False))
        with closing(spec.connect(device)) as driver:
            driver.wait_until_ready()
            yield server.pid, device, driver
    finally:
        server.kill()
        server.join()


def tick(driver: Driver, costs: list[float]) -> None:
    began = perf_counter()
    try:
        driver.receive(began)
        driver.send()
    finally:
        costs.append(perf_counter() - began)
    sleep(TICK)


def spread(what: str, given: str, seconds: list[float]) -> Row:
    median, most = map(duration, np.percentile(seconds, (50, 100)))
    return row(what, given, f"{median}, and at most {most}, in {len(seconds)}")


def rows() -> Iterator[Row]:
    costs, waits = [], []
    with connected() as (_, device, driver):
        for number in range(WRITES):
            write, began = device.write("out0", number % 2 == 0), perf_counter()
            while device.state.confirmed < write.number:
                tick(driver, costs)
            waits.append(perf_counter() - began - TICK)
    yield spread("Modbus's share of a tick", "the server answers", costs)
    yield spread("Until a write is confirmed", "the server answers", waits)
    for name, accident in (("hangs", signal.SIGSTOP), ("dies", signal.SIGKILL)):
        costs, waits = [], []
        for _ in range(ACCIDENTS):
            with connected() as (server, _, driver):
                tick(driver, [])
                os.kill(server, accident)
                began = perf_counter()
                try:
                    while True:
                        tick(driver, costs)
                except Abort:
                    waits.append(perf_counter() - began)
        yield spread("Modbus's share of a tick", f"the server {name}", costs)
        yield spread("Until the run aborts", f"the server {name}", waits)
