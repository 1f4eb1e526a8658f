"""A robot that delivers recorded states, whatever it is told to do."""

from collections.abc import Iterator
from typing import cast

import numpy as np

from tactree.core.errors import Abort, Place
from tactree.core.geometry import Pose
from tactree.core.problems import mistake
from tactree.hal.device import Actuator, Device, Robot
from tactree.hal.gripper import Gripper
from tactree.hal.rig import Rig
from tactree.runs.record.devices import KINDS, kind_of
from tactree.runs.record.model import Record


class Playback(Robot):
    """Its last step raises the `Abort` that the recorded robot raised there, if it did."""

    def __init__(self, record: Record, rig: Rig) -> None:
        self.devices = rig.new_devices()
        kinds = {name: kind_of(device) for name, device in self.devices.items()}
        if kinds != {name: channel.kind for name, channel in record.devices.items()}:
            cause = f"the record has the devices {', '.join(record.devices)}"
            cure = "replay it with the version of tactree that wrote it"
            raise mistake(Place(str(record.path)), f"{cause}, unlike its cell; {cure}")
        for name, matrix in record.in_hand.items():
            cast(Gripper, self.devices[name]).part = Pose.from_matrix(np.array(matrix))
        self.load(record)

    def load(self, record: Record) -> None:
        """Go to the first row of a record, or of its next stretch."""
        self.row = -1
        self.last_row = len(record.time) - (2 if record.result else 1)
        """The last that the tree can have seen. One more shows where the robot came to rest."""
        self.abort: Abort | None = None
        if record.result and record.ended_by == "robot":
            self.abort = Abort(record.result["reason"], record.result["message"])
        self._times: list[float] = record.time.tolist()
        self._feeds: list[tuple[Device, Iterator[bool], Iterator[None] | None]] = []
        for name, device in self.devices.items():
            tables, play = record.devices[name].tables, KINDS[kind_of(device)].play
            available = iter(tables["state"]["available"].tolist())
            self._feeds.append((device, available, play(device, tables) if play else None))
        self.step()

    def step(self) -> None:
        if self.row == self.last_row:
            self.hold()
            raise self.abort or Abort("record_ended", "the record has no further states")
        self.row += 1
        self.time = self._times[self.row]
        for device, available, states in self._feeds:
            if states is not None:
                next(states)
            was, device.available = device.available, next(available)
            if was and not device.available and isinstance(device, Actuator):
                device.hold()
