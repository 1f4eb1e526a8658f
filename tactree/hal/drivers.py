"""Serving a cell's peripherals, by the same rules on every back end."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import fields
from functools import cache
from math import inf, isfinite, nan
from typing import Any, Literal

import numpy as np

from tactree.core.errors import Abort
from tactree.core.geometry import Pose
from tactree.hal.arm import Arm
from tactree.hal.camera import Camera
from tactree.hal.device import Actuator, Device
from tactree.hal.gripper import Gripper, GripperState
from tactree.hal.peripheral import Driver, Peripheral
from tactree.hal.rig import Rig
from tactree.hal.touch import Fingertips


class Drivers:
    """Opens the driver of each peripheral, and watches it.

    A device is lost if its driver gives up, falls silent or delivers a number that is not finite.
    That raises `Abort`, with the peripherals told to hold. An optional device only turns
    unavailable, unless it is an arm.
    """

    def __init__(
        self,
        rig: Rig,
        devices: Mapping[str, Device],
        opener: Callable[[Peripheral, Device], Driver],
    ) -> None:
        self._rig, self._devices = rig, devices
        self.serving: dict[str, Driver] = {}
        """The drivers of the devices that have not been lost."""
        self._heard: dict[str, float] = {}
        self._frozen_at: dict[str, float] = {}
        self._nan_at: dict[str, float] = {}
        with ExitStack() as opened:
            for name, spec in rig.peripherals.items():
                try:
                    if not spec.present:
                        raise Abort("device_lost", f"the cell says that {name} is not present")
                    self.serving[name] = driver = opener(spec, devices[name])
                    opened.callback(driver.close)
                    driver.wait_until_ready()
                except (Abort, OSError) as error:
                    self.lose(name, error)
            self._opened = opened.pop_all()

    def send(self) -> None:
        for name, driver in tuple(self.serving.items()):
            try:
                driver.send()
            except (Abort, OSError) as error:
                self.lose(name, error)

    def receive(self, time: float) -> None:
        for name, driver in tuple(self.serving.items()):
            try:
                if time < self._frozen_at.get(name, inf) and driver.receive(time):
                    self._heard[name], device = time, self._devices[name]
                    if time >= self._nan_at.get(name, inf) and isinstance(device, Fingertips):
                        device.deliver(time, device.state.samples * nan)
                    _check_finite(device)
                elif (silence := time - self._heard.setdefault(name, time)) > driver.patience:
                    raise Abort("sensor_stale", f"{name} has sent nothing new for {silence:.2f} s")
            except (Abort, OSError) as error:
                self.lose(name, error)

    def spoil(self, name: str, how: Literal["freeze", "nan"], at: float) -> None:
        """A fault on purpose: from this time on, a device keeps its state, or pads read NaN."""
        (self._frozen_at if how == "freeze" else self._nan_at)[name] = at

    def lose(self, name: str, error: Abort | OSError) -> None:
        if not isinstance(error, Abort):
            error = Abort("device_lost", f"{name} does not answer ({error})")
        device = self._devices[name]
        if not self._rig.devices[name].optional or isinstance(device, Arm):
            self.hold()
            raise error
        if isinstance(device, Gripper) and not hasattr(device, "state"):
            device.state = GripperState(0.0, 0.0, False, device.target.number)
        self._stop(name)
        self.serving.pop(name, None)
        device.available, device.absence = False, error.message

    def hold(self) -> None:
        """Stop every peripheral now, for a robot that will not step again."""
        self._stop(*self.serving)

    def close(self) -> None:
        self.hold()
        self._opened.close()

    def _stop(self, *names: str) -> None:
        """Tell these to hold, if they have started, and pass that on to those that still listen."""
        for name in self._heard.keys() & self.serving.keys() & set(names):
            if isinstance(device := self._devices[name], Actuator):
                device.hold()
                with suppress(Abort, OSError):
                    self.serving[name].send()


def _check_finite(device: Any) -> None:
    if isinstance(device, Camera) or not hasattr(device, "state"):
        return
    state = device.state
    for name in ["rows"] if isinstance(device, Arm) else _field_names(state.__class__):
        if not _is_finite(getattr(state, name)):
            cause = f"{device.name} sent a reading that is not a finite number"
            raise Abort("sensor_not_finite", cause)


@cache
def _field_names(state: type) -> list[str]:
    return [field.name for field in fields(state)]


def _is_finite(value: object) -> bool:
    if isinstance(value, float):
        return isfinite(value)
    numbers = value.matrix if isinstance(value, Pose) else value
    return not isinstance(numbers, np.ndarray) or bool(np.isfinite(numbers).all())
