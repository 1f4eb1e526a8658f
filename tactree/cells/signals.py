"""Checking the names in a cell's signals."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

from tactree.cells.cell import MjcfName
from tactree.cells.references import loose_part, place_of
from tactree.core.document import Node, Scalar, Table
from tactree.core.problems import Problems
from tactree.hal.rig import DeviceSpec
from tactree.hal.signals_spec import SignalsSpec
from tactree.hal.sim.objects import Imported, SceneObject


def check_signals(
    devices: Mapping[str, DeviceSpec],
    objects: Mapping[str, SceneObject | None],
    backend: str,
    table: Table,
    problems: Problems,
) -> list[MjcfName]:
    """Returns the parts that only the simulator can look up."""
    names = []
    for name, spec in devices.items():
        if not isinstance(spec, SignalsSpec):
            continue
        for keys, message in spec.mistakes(backend):
            problems.add(place_of(table, name, *keys), message)
        for keys, part in _parts(spec):
            place = place_of(table, name, *keys)
            with problems:
                names += loose_part(part, objects, place)
                if keys[-1] == "put" and isinstance(objects[part.partition("/")[0]], Imported):
                    cure = "use a peg, a box or a solid"
                    problems.add(place, f"a part of an MJCF file cannot be put back; {cure}")
    return names


def signal_names(devices: Mapping[str, DeviceSpec]) -> list[str]:
    """As a goal names them."""
    specs = {name: spec for name, spec in devices.items() if isinstance(spec, SignalsSpec)}
    return [f"{name}/{it}" for name, spec in specs.items() for it in (*spec.inputs, *spec.outputs)]


def unscripted(cell: Table) -> Table:
    """A cell's file without what ties its signals to simulated objects."""

    def bare(device: Table) -> Table:
        kind = device.entries.get("type")
        if not (isinstance(kind, Scalar) and kind.text == "signals"):
            return device
        return _changed(device.without("script"), "inputs", lambda it: it.without("senses"))

    return _changed(cell, "devices", bare)


def _changed(table: Table, key: str, change: Callable[[Table], Table]) -> Table:
    """With `change` applied to each mapping under `key`."""
    if not isinstance(section := table.entries.get(key), Table):
        return table
    entries: dict[str, Node] = {
        name: change(it) if isinstance(it, Table) else it for name, it in section.entries.items()
    }
    return replace(table, entries=table.entries | {key: replace(section, entries=entries)})


def _parts(spec: SignalsSpec) -> Iterator[tuple[tuple[str | int, ...], str]]:
    for name, it in spec.inputs.items():
        if it.senses:
            yield ("inputs", name, "senses", "part"), it.senses.part
    for index, rule in enumerate(spec.script):
        for key in ("remove", "put"):
            if part := getattr(rule, key):
                yield ("script", index, key), part
