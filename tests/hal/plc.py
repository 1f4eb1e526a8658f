"""A real pymodbus server on loopback, which a test can slow down, hang and kill."""

import asyncio
import threading
import time

from pymodbus.server import ModbusTcpServer
from pymodbus.simulator import DataType, SimData, SimDevice

COILS, DISCRETE_INPUTS, WRITE_COIL = 1, 2, 5


class Plc:
    """It has 16 coils and 16 discrete inputs, as unit 1."""

    def __init__(self):
        self.writes = []
        """Each coil and level, in the order in which they were answered."""
        self.messages, self.write_delay = 0, 0.0
        self._awake, self._loop = threading.Event(), asyncio.new_event_loop()
        self._awake.set()
        self._thread = threading.Thread(target=self._loop.run_forever, daemon=True)
        self._thread.start()
        self._server = self._call(self._start())
        self.port = self._server.transport.sockets[0].getsockname()[1]

    def set(self, table, address, level):
        self._call(self._server.async_setValues(1, table, address, [level]))

    def coils(self):
        return list(self._call(self._server.async_getValues(1, COILS, 0, 16)))

    def hang(self):
        self._awake.clear()

    def wake(self):
        self._awake.set()

    def die(self):
        self._call(self._server.shutdown())

    def close(self):
        self.wake()
        self.die()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _start(self):
        bits = [[SimData(0, values=[False] * 16, datatype=DataType.BITS)] for _ in range(2)]
        words = [[SimData(0, datatype=DataType.REGISTERS)] for _ in range(2)]
        device = SimDevice(1, (*bits, *words))
        server = ModbusTcpServer(device, address=("127.0.0.1", 0), trace_pdu=self._overhear)
        await server.serve_forever(background=True)
        return server

    def _overhear(self, sending, message):
        self.messages += 1
        self._awake.wait()
        if sending and message.function_code == WRITE_COIL:
            time.sleep(self.write_delay)
            self.writes.append((message.address, message.bits[0]))
        return message

    def _call(self, coroutine):
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop).result(10)
