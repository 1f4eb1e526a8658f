"""The types of device that a cell may name: ours, and those of installed plug-ins."""

from functools import reduce
from importlib.metadata import EntryPoint, entry_points
from operator import or_
from typing import Any

from tactree.core import kinds
from tactree.core.annotations import keys_of
from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.declared import declared, flat_fields
from tactree.hal.device import Device
from tactree.hal.hand_spec import HandSpec
from tactree.hal.peripheral import Peripheral
from tactree.hal.rig import ArmSpec, ForceSensorSpec, GripperSpec
from tactree.hal.signals_spec import SignalsSpec
from tactree.hal.touch_spec import FingertipsSpec

ENTRY_POINTS = "tactree.devices"
"""Each entry's name is a `type` in cell files, and its value is a subclass of `Peripheral`."""
_OURS = (ArmSpec, GripperSpec, ForceSensorSpec, CameraSpec, FingertipsSpec, HandSpec, SignalsSpec)


def device_types(named: str | None = None) -> Any:
    """The union of the classes that a device's keys may build.

    Args:
        named: The type that a file asks for. If there is one of that name, no other plug-in is
            imported, so that a broken one troubles only the cells that use it.
    """
    ours = {name for spec in _OURS for name in _names(spec)}
    entries = [] if named in ours else list(entry_points(group=ENTRY_POINTS))
    entries = [entry for entry in entries if entry.name == named] or entries
    taken = dict.fromkeys(ours, "tactree")
    for entry in entries:
        if (owner := taken.setdefault(entry.name, entry.value)) != entry.value:
            raise _refusal(entry, f"{owner} has a device of that name")
    return reduce(or_, (*_OURS, *map(_load, entries)))


def _names(spec: type) -> tuple[str, ...]:
    kind = (keys_of(spec) or {})["type"].kind
    return kind.choices if isinstance(kind, kinds.Text) else ()


def _load(entry: EntryPoint) -> type[Peripheral]:
    try:
        spec = entry.load()
    except Exception as error:  # Importing runs the plug-in's code, which may raise anything.
        raise _refusal(entry, f"importing it raised {error!r}") from None
    if not (isinstance(spec, type) and issubclass(spec, Peripheral)):
        raise _refusal(entry, "it is not a subclass of tactree.Peripheral")
    if entry.name not in _names(spec):
        raise _refusal(entry, f'it is not a dataclass with the field type: Literal["{entry.name}"]')
    if not issubclass(getattr(spec, "interface", object), Device):
        raise _refusal(entry, 'its "interface" is not a subclass of tactree.Device')
    try:
        for python in declared(spec.interface).values():
            flat_fields(python)
    except (TypeError, NameError) as error:
        raise _refusal(entry, f"it could not be recorded, since {error}") from None
    return spec


def _refusal(entry: EntryPoint, cause: str) -> Exception:
    package = entry.dist.name if entry.dist else entry.module
    cause = f'the device type "{entry.name}" cannot be used: {cause}'
    return mistake(Place(entry.value), f"{cause}; mend or uninstall {package}")
