"""The tree's end of a Modbus TCP device. While a run lasts, it touches only shared memory."""

from contextlib import ExitStack
from time import monotonic
from typing import cast

from tactree.core.errors import Abort
from tactree.hal.modbus import Wiring, make_safe, poll
from tactree.hal.peripheral import Driver
from tactree.hal.signals import Signals, SignalState
from tactree.hal.signals_spec import SignalsSpec
from tactree.hal.worker import Worker


class ModbusSignals(Driver):
    """A reading's age counts from when it was asked for, so a late answer is not a fresh one."""

    def __init__(self, device: Signals, spec: SignalsSpec) -> None:
        self._device, self.patience = device, spec.timeout
        inputs = {name: (it.table, cast(int, it.address)) for name, it in spec.inputs.items()}
        outputs = {name: (cast(int, it.address), it.safe) for name, it in spec.outputs.items()}
        if spec.host is None:
            raise Abort("device_lost", f'{device.name} has no default host; add "host:"')
        wiring = Wiring(device.name, spec.host, spec.port, spec.unit, spec.timeout, inputs, outputs)
        self._wiring = wiring
        with ExitStack() as opened:
            self._orders, self._readings = boxes = wiring.mailboxes()
            for box in boxes:
                opened.callback(box.close)
            self._worker = Worker(device.name, poll, wiring, *boxes, fds=[it.fd for it in boxes])
            opened.callback(self._worker.close)
            self._opened = opened.pop_all()

    def wait_until_ready(self) -> None:
        self._worker.wait_until_ready()

    def send(self) -> None:
        """Every tick, since the letter is also the sign that the tree is alive."""
        device, order = self._device, self._orders.letter
        for index, name in enumerate(device.outputs):
            if write := device.target.get(name):
                order["numbers"][index], order["levels"][index] = write
        order["over"] = device.concluded
        self._orders.post()

    def receive(self, time: float) -> bool:
        self._worker.check()
        device, now = self._device, monotonic()
        new, reading = self._readings.fetch(), self._readings.letter
        if (age := now - float(reading["asked"])) > self.patience:
            self._finish(well=False)
            cure = 'check the network, or raise its "timeout"'
            raise Abort("sensor_stale", f"{device.name} has not answered for {age:.2f} s; {cure}")
        if new:
            levels = dict(zip(device.names, reading["levels"].tolist(), strict=True))
            device.state = SignalState(levels, int(reading["confirmed"]))
        return new

    def close(self) -> None:
        """Waits for the last writes. What has only ever been read, as by the doctor, gets none."""
        with self._opened:
            self._finish(well=self._device.concluded)
            try:
                self._worker.check()
            except Abort as abort:
                # As after the SIGTERM that a service manager sends to every process of a run.
                if abort.reason == "driver_died" and self._orders.number:
                    make_safe(self._wiring)

    def _finish(self, *, well: bool) -> None:
        if self._orders.number or self._device.target:
            self._device.conclude(well)
            self.send()
