"""The 1 kHz torque loop. It has a process to itself, and never waits for the tree.

Each cycle starts with cold caches, in which a call of NumPy takes microseconds. So what happens in
every cycle goes through plain views of the arrays' memory.
"""

from __future__ import annotations

import gc
import os
import signal
from math import isfinite
from struct import Struct
from time import perf_counter
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from tactree.controllers import records, sample
from tactree.controllers.arm_model import JOINTS
from tactree.controllers.compiled import bound
from tactree.core.errors import Abort
from tactree.hal import servo_link
from tactree.hal.franka.connection import Connection, blaming
from tactree.hal.franka.cycle import serve
from tactree.hal.franka.intercom import Intercom
from tactree.hal.franka.letters import CYCLES, PERIOD, WATCHDOG, Trouble
from tactree.hal.franka.wrench_source import WrenchSource

if TYPE_CHECKING:
    from tactree.hal.franka.arm_link import Job
    from tactree.hal.worker import Line

_PLAN_PHASE = CYCLES // 2
"""The tree has half a tick to answer a report, so that its answer is taken up at a steady pace."""
_RATE_SHARE = 0.99
"""Of the torque rate. The wire rounds torques to single precision."""
_STILL = 0.005
"""rad/s"""
_LEAST_SETTLING, _MOST_SETTLING = 10, 100
"""Ticks for which the arm is held before it is handed back to the robot's own controller."""
_PER_JOINT = Struct(f"{JOINTS}d")
_TROUBLES = {
    records.Fault.FROZEN: Trouble.SENSOR_FROZEN,
    records.Fault.NOT_FINITE: Trouble.SENSOR_NOT_FINITE,
}


def drive(line: Line, job: Job) -> None:
    loop = _Loop(job)
    gc.freeze()  # Or the tree would wait for all of Numba to be collected as this process ends.
    with blaming(job.limb.name, str(job.limb.spec.host)):
        connection = Connection(job.limb)
        signal.signal(signal.SIGTERM, loop.terminate)
        line.die_with_tree(at_once=False)  # From here on the arm is brought to rest first.
        gc.disable()
        connection.start()
        loop.tick(connection)
        line.ready()
        while not (line.hung_up or loop.terminated):
            loop.tick(connection)
        loop.come_to_rest(connection)
    if loop.terminated:
        raise Abort("driver_died", f"the driver process of {job.limb.name} was terminated")


class _Loop:
    def __init__(self, job: Job) -> None:
        self._job, self._report, self._order = job, job.reports.letter, job.orders.letter
        self._servo = servo = np.zeros(1, records.SERVO)
        servo_link.describe(job.limb.model, job.limits, PERIOD, servo["setup"])
        servo["setup"]["torque_rate"] *= _RATE_SHARE
        servo["setup"]["plan_phase"] = _PLAN_PHASE
        servo["setup"]["frozen_after"] = servo_link.FROZEN_AFTER
        self._wrench = WrenchSource(job.limb, job.sensor_spec, job.sensor, servo)
        self._joints, self._speeds = _view(servo["arm"]["joints"]), _view(servo["arm"]["speeds"])
        self._coriolis, self._torques = _view(servo["coriolis"]), _view(servo["torques"])
        self._work, self._missed = _view(self._report["work"]), _view(self._report["missed"])
        rows, applied = self._report["rows"], np.zeros(JOINTS)
        self._times, self._applied = _view(rows[:, sample.TIME]), _view(applied)
        self._mass = servo["mass"][0].reshape(-1)
        self._command, self._ordered = _bytes(servo["command"]), _bytes(self._order["command"])
        self._intercom: Intercom | None = None
        if lines := job.lines:
            self._intercom = Intercom([*lines.values()], [*lines].index(job.limb.name), servo)
        self._started: float | None = None
        self._time, self._heard, self._obeying = 0.0, 0.0, True
        self.terminated = False
        # Load the compiled code now, on a copy: once in control there is no time to.
        job.limb.model.forward(job.limb.model.home)
        bound(serve, servo.copy(), rows, applied)()
        self._serve = bound(serve, servo, rows, applied)

    def tick(self, connection: Connection) -> None:
        intercom = self._intercom
        for phase in range(CYCLES):
            state = connection.read()
            began = perf_counter()
            self._sense(state, phase, connection)
            if phase == _PLAN_PHASE:
                self._take_order()
            if intercom and not intercom.listen(self._time) and self._paired:
                self._give_up(Trouble.PARTNER_SILENT)
            if fault := self._serve():
                self._heed(records.Fault(fault))
            connection.write(self._torques.tolist())
            if intercom:
                intercom.speak()
            self._times[phase] = self._time
            self._work[phase] = perf_counter() - began
        self._report["stopped"] = connection.stopped.encode()
        self._report["torques"] = self._torques
        self._job.reports.post()
        os.eventfd_write(self._job.bell, 1)
        if self._obeying and self._order["resets"] != self._report["resets"]:
            self._reset(connection)

    @property
    def _paired(self) -> bool:
        return bool(self._servo["mode"].item() >= records.LEAD)

    def terminate(self, *_: object) -> None:
        self.terminated = True

    def come_to_rest(self, connection: Connection) -> None:
        self._disobey()
        for ticks in range(_MOST_SETTLING):
            self.tick(connection)
            if ticks >= _LEAST_SETTLING and max(map(abs, self._speeds)) < _STILL:
                break
        connection.read()
        connection.finish(self._torques.tolist())

    def _sense(self, state: Any, phase: int, connection: Connection) -> None:
        now, joints, speeds = state.time.to_sec(), state.q, state.dq
        if not isfinite(sum(joints) + sum(speeds)):
            raise Abort(
                "sensor_not_finite", f"{self._job.limb.name} sent joints that are not finite"
            )
        if self._started is None:
            self._started = now
        self._missed[phase] = max(round((now - self._started - self._time) / PERIOD) - 1, 0)
        self._time = now - self._started
        _PER_JOINT.pack_into(self._joints, 0, *joints)
        _PER_JOINT.pack_into(self._speeds, 0, *speeds)
        _PER_JOINT.pack_into(self._applied, 0, *state.tau_J_d)
        _PER_JOINT.pack_into(self._coriolis, 0, *connection.model.coriolis(state))
        if phase == 0:  # It changes slowly, and serves only the feedforward.
            self._mass[:] = connection.model.mass(state)
        if not self._wrench.read(state):
            self._give_up(Trouble.ESTIMATE_BLIND)
        if connection.stopped:
            self._start_afresh()

    def _take_order(self) -> None:
        orders = self._job.orders
        if not self._obeying:
            return
        if orders.fetch():
            self._heard = self._time
            if self._intercom:
                self._intercom.partner = self._order["partner"].item()
            # An order that answers an old report was made for a world that has moved on.
            if self._time - self._order["time"] <= WATCHDOG:
                self._command[:] = self._ordered
            else:
                self._servo["command"]["mode"] = records.HOLD
        elif orders.number and self._time - self._heard >= WATCHDOG - PERIOD:
            self._give_up(Trouble.WATCHDOG)

    def _heed(self, fault: records.Fault) -> None:
        if self._wrench.fall_back():
            self._report["sensor_lost"] = True
        else:
            self._give_up(_TROUBLES[fault])

    def _give_up(self, trouble: Trouble) -> None:
        if self._obeying:
            self._report["trouble"] = trouble
            self._disobey()

    def _disobey(self) -> None:
        self._obeying = False
        self._servo["command"]["mode"] = records.HOLD

    def _start_afresh(self) -> None:
        """The robot takes torques from zero, and the reference must start where the arm is."""
        self._servo["torques"], self._servo["awake"] = 0.0, False

    def _reset(self, connection: Connection) -> None:
        if connection.stopped:
            if not connection.started:
                self._wrench.forget_offset()
            connection.recover()
            self._start_afresh()
            self._servo["command"]["mode"] = records.HOLD
            # Recovery blocks. That is neither the tree's silence nor a missed cycle.
            now = connection.read().time.to_sec() - (self._started or 0.0)
            connection.write(self._torques.tolist())
            self._time = self._heard = now
        self._report["resets"] = self._order["resets"]


def _view(numbers: NDArray[Any]) -> memoryview[float]:
    return cast("memoryview[float]", numbers.squeeze().data)


def _bytes(record: NDArray[Any]) -> memoryview:
    """Assigned as a record, it would be copied field by field."""
    return record.reshape(1).view(np.uint8).data
