"""The libraries through which real devices are driven. Each comes with an extra."""

from typing import NamedTuple

from tactree.cells.cell import Cell
from tactree.core import extras
from tactree.core.problems import Problems
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.rig import ArmSpec, DeviceSpec, ForceSensorSpec, GripperSpec, Rig
from tactree.hal.signals_spec import SignalsSpec


class Binding(NamedTuple):
    module: str
    extra: str


_BINDINGS: dict[type, Binding] = {
    ArmSpec: Binding("pylibfranka", "franka"),
    GripperSpec: Binding("pylibfranka", "franka"),
    ForceSensorSpec: Binding("pynetft", "franka"),
    CameraSpec: Binding("pyrealsense2", "realsense"),
    SignalsSpec: Binding("pymodbus", "modbus"),
}


def binding_of(spec: DeviceSpec) -> Binding | None:
    """A plug-in's libraries are its own affair."""
    return _BINDINGS.get(type(spec))


def users(rig: Rig) -> dict[Binding, dict[str, DeviceSpec]]:
    """The rig's devices by name, under the binding that each needs."""
    found: dict[Binding, dict[str, DeviceSpec]] = {}
    for name, spec in rig.devices.items():
        if binding := binding_of(spec):
            found.setdefault(binding, {})[name] = spec
    return found


def require_bindings(cell: Cell) -> None:
    """Refuse a real cell for all that this Python lacks. An optional device just goes absent."""
    if cell.backend != "franka":
        return
    needed: dict[str, list[str]] = {}
    for (module, extra), specs in users(cell.rig).items():
        if not all(spec.optional for spec in specs.values()):
            needed.setdefault(extra, []).append(module)
    problems = Problems()
    for extra, modules in needed.items():
        if lack := extras.lack(extra, f"the cell {cell.name}", *modules):
            problems.add(cell.place, lack)
    problems.raise_any()
