"""What a cell must say before it may drive a real robot."""

import re
from collections.abc import Iterator, Mapping

from tactree.cells.files import is_shipped
from tactree.cells.references import place_of
from tactree.controllers.limits import Limits
from tactree.core.document import Table
from tactree.core.problems import Problems, quoted
from tactree.hal.loads import MOST_FORCE
from tactree.hal.rig import ArmSpec, DeviceSpec, ForceSensorSpec, GripperSpec
from tactree.hal.signals_spec import SignalsSpec

_HOST = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")
_RATINGS = {
    "speed": (2.0, "m/s"),
    "turn_speed": (2.5, "rad/s"),
    "force": (MOST_FORCE, "N"),
    "torque": (12.0, "N·m"),
}
"""The most that a Franka's tool can do, by the key of `limits`. The torque is its wrist's."""


def check(
    devices: Mapping[str, DeviceSpec], limits: Limits, file: Table, problems: Problems
) -> None:
    """A shipped cell is never at fault: the blame goes to the nearest key in the user's file."""
    for keys, message in _mistakes(devices, limits):
        places = [place_of(file, *keys[:depth]) for depth in range(len(keys), 0, -1)]
        own = (place for place in places if not is_shipped(place.file))
        problems.add(next(own, place_of(file, "backend")), message)


def _mistakes(
    devices: Mapping[str, DeviceSpec], limits: Limits
) -> Iterator[tuple[tuple[str, ...], str]]:
    for name, spec in devices.items():
        for key, message in _device_mistakes(name, spec, limits):
            yield ("devices", name, key), message
    if any(isinstance(spec, ArmSpec) for spec in devices.values()):
        for key, (most, unit) in _RATINGS.items():
            if (given := getattr(limits, key)) > most:
                cause = f"{key} is {given:g} {unit}, and an FR3 is rated for {most:g} {unit}"
                yield ("limits", key), f"{cause}; lower it, or check its unit"


def _device_mistakes(name: str, spec: DeviceSpec, limits: Limits) -> Iterator[tuple[str, str]]:
    if isinstance(spec, GripperSpec) and spec.type != "franka_hand":
        cure = 'write "type: franka_hand", or the type that your gripper\'s plug-in adds'
        yield "type", f"a {spec.type} exists only in simulation; {cure}"
    if not isinstance(spec, ArmSpec | ForceSensorSpec | SignalsSpec):
        return
    if isinstance(spec, SignalsSpec) and not spec.present:
        return
    if spec.host is None:
        cure = 'add "host:" with its address'
        if isinstance(spec, ForceSensorSpec):
            cure += f', or "{name}: null" to use the arm\'s own estimate'
        yield "host", f"{name} is real, and there is no default host; {cure}"
    elif not _HOST.fullmatch(spec.host):
        yield "host", f"{quoted(spec.host)} is not a host; give its IPv4 address or name alone"
    if isinstance(spec, ArmSpec) and spec.type != "fr3":
        cause = "pylibfranka speaks only to an FR3, on system 5.9 or newer"
        yield "type", f'{cause}; write "type: fr3"'
    if isinstance(spec, ArmSpec) and spec.collision.force <= limits.force <= MOST_FORCE:
        cause = f"the reflex of {name} would trip within the force limit, {limits.force:g} N"
        yield "collision", f'{cause}; raise "collision: {{force: ...}}"'
