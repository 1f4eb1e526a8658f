"""Reading a cell's file, with all its mistakes found in one pass."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from tactree.cells import hardware, motion, references
from tactree.cells.cell import Backend, Cell, MjcfName
from tactree.cells.faults import Fault, PlacedFault
from tactree.cells.files import find_cell, read_layers
from tactree.cells.frames import frames_named_in, read_frames, untaught_frames
from tactree.cells.goals import Goal
from tactree.cells.groups import spell_out
from tactree.cells.mapping import boxes_of
from tactree.cells.operator import OperatorScript
from tactree.cells.signals import check_signals, signal_names
from tactree.controllers.limits import Limits
from tactree.core.chance import Between
from tactree.core.document import Node, Scalar, Table, as_list, as_table, as_text
from tactree.core.errors import InputError, Place
from tactree.core.inputs import read_input, settle
from tactree.core.problems import Problems, quoted
from tactree.core.quantities import Joints, Positive
from tactree.core.terms import Scope, Term
from tactree.core.values import read_value
from tactree.hal.plugins import device_types
from tactree.hal.rig import ArmSpec, DeviceSpec, Rig
from tactree.hal.shapes import KeepOut
from tactree.hal.sim.objects import SceneObject
from tactree.hal.sim.scene import PART_FRICTION

KEYS = (
    *("description", "extends", "inputs", "backend", "devices", "limits", "frames"),
    *("postures", "keep_out"),
    *("objects", "friction", "faults", "operator", "goal"),
)


def load_cell(
    cell: str | Path, settings: Mapping[str, str] | None = None, content: bytes | None = None
) -> Cell:
    """Read a cell, or raise one `InputError` with every problem in it.

    Args:
        cell: A file, or the name of a shipped cell.
        settings: Values for its inputs, as text, such as `{"clearance": "0.2 mm"}`.
        content: What to read in place of the file's own, to try a change before it is saved.
    """
    path, problems = find_cell(cell), Problems()
    with problems:
        file = read_layers(path, problems, content)
        loaded = CellReader(file, problems).read(path, settings or {})
    problems.raise_any()
    return loaded


def _device_types(node: Node) -> Any:
    given = node.entries.get("type") if isinstance(node, Table) else None
    return device_types(given.text if isinstance(given, Scalar) else None)


class _CellScope(Scope):
    """Keeps quiet about the use of an input whose own mistake is already noted."""

    def __init__(self, declared: Table) -> None:
        super().__init__()
        self._declared = declared.entries

    def read(self, name: str, place: Place) -> Term:
        if name in self._declared and name not in self.names:
            raise InputError
        return super().read(name, place)


class CellReader:
    """Notes each mistake in `problems`, and goes on with a default in place of that value."""

    def __init__(self, file: Table, problems: Problems) -> None:
        self._file, self._problems = file, problems
        self._scope = _CellScope(self._section("inputs"))
        self._mjcf_names: list[MjcfName] = []
        self._unread: set[str] = set()
        """The objects that have a mistake."""

    def read(self, path: Path, settings: Mapping[str, str]) -> Cell:
        with self._problems:
            self._file.check_keys("a cell", KEYS, required=["devices"])
        inputs = self._inputs(settings)
        frames = read_frames(self._section("frames"), self._scope, self._problems)
        devices = self._devices()
        objects = self._objects()
        references.check_held(objects, devices, self._section("objects"), self._problems)
        goal = self._value("goal", Goal, None)
        backend = self._value("backend", Backend, "sim")
        limits = self._value("limits", Limits, Limits())
        script = self._value("operator", OperatorScript, OperatorScript())
        poses, volumes = self._section("postures"), self._section("keep_out")
        postures = self._entries(poses, lambda node: Joints)
        motion.check_postures(postures, devices, poses, self._problems)
        motion.check_volumes(volumes, self._problems)
        references.check_peripherals(devices, backend, self._section("devices"), self._problems)
        named = {name: objects.get(name) for name in self._section("objects").entries}
        declared = self._section("devices")
        self._mjcf_names += check_signals(devices, named, backend, declared, self._problems)
        if backend == "franka":
            hardware.check(devices, limits, self._file, self._problems)
        else:  # A real surface is not where a simulated one is, so its corners must be taught.
            frames = {**boxes_of(objects), **frames}
        return Cell(
            name=path.name if path.stem == "cell" else path.stem,
            description=self._description(),
            path=path,
            inputs=inputs,
            backend=backend,
            rig=Rig(devices, limits, self._entries(volumes, lambda node: KeepOut)),
            frames=frames,
            postures=postures,
            keep_out_frames=frozenset(frames.keys() & frames_named_in(volumes)),
            untaught=untaught_frames(self._section("frames")) if backend == "franka" else {},
            objects=objects,
            friction=self._value("friction", Between[Positive[float]], PART_FRICTION),
            faults=self._faults(objects, devices, backend),
            operator=OperatorScript() if backend == "franka" else script,
            goal=goal,
            mjcf_names=(*self._mjcf_names, *self._check_goal(goal, objects, devices)),
        )

    def _description(self) -> str:
        with self._problems:
            if node := self._file.entries.get("description"):
                return as_text(node, "description")
        return ""

    def _inputs(self, settings: Mapping[str, str]) -> dict[str, object]:
        table = self._section("inputs")
        declared = {}
        for name in table.entries:
            with self._problems:
                declared[name] = read_input(table, name, Scope())
        unreadable = table.entries.keys() - declared.keys()
        usable = {name: text for name, text in settings.items() if name not in unreadable}
        with self._problems:
            values = settle(declared, usable, prefix="cell.")
            self._scope.names.update(values)
            return {name: constant.value for name, constant in values.items()}
        return {}

    def _devices(self) -> dict[str, DeviceSpec]:
        table = self._section("devices")
        devices: dict[str, DeviceSpec] = self._entries(table, _device_types)
        if self._file.entries.get("devices") is table and len(devices) == len(table.entries):
            references.check_devices(devices, table, self._problems)
        return devices

    def _objects(self) -> dict[str, SceneObject]:
        table = self._section("objects")
        objects: dict[str, SceneObject] = self._entries(table, lambda node: SceneObject)
        references.check_objects(objects, table, self._problems)
        for name in table.entries.keys() & self._section("devices").entries.keys():
            self._problems.add(table.key_places[name], f"a device is called {name} too; rename one")
        self._unread = table.entries.keys() - objects.keys()
        return spell_out(objects, table, self._problems)

    def _faults(
        self, objects: Mapping[str, SceneObject], devices: Mapping[str, DeviceSpec], backend: str
    ) -> tuple[PlacedFault, ...]:
        faults, listed = [], self._file.entries.get("faults")
        all_read = not self._unread and len(devices) == len(self._section("devices").entries)
        for node in as_list(listed) if listed else ():
            with self._problems:
                fault = read_value(Fault, node, "a fault", self._scope)
                faults.append(PlacedFault(fault, node.place))
                if all_read:
                    self._mjcf_names += references.check_fault(fault, node, objects, devices)
        if faults and backend == "fake":
            cure = 'write "backend: sim", or "faults: []"'
            self._problems.add(faults[0].place, f"the fake back end injects no faults; {cure}")
        return tuple(faults)

    def _check_goal(
        self,
        goal: Goal | None,
        objects: Mapping[str, SceneObject],
        devices: Mapping[str, DeviceSpec],
    ) -> tuple[MjcfName, ...]:
        if goal is None:
            return ()
        named = {**objects, **dict.fromkeys(self._unread)}
        declared = self._section("devices").entries
        arms = [name for name in declared if isinstance(devices.get(name), ArmSpec | None)]
        checker = references.GoalChecker(named, arms, self._problems)
        checker.signals = signal_names(devices)
        checker.check(goal, self._file.entries["goal"])
        for inside in checker.insertions:
            references.check_fit(inside, objects, self._section("objects"), self._problems)
        return tuple(checker.mjcf_names)

    def _value(self, key: str, annotation: Any, default: Any) -> Any:
        with self._problems:
            if node := self._file.entries.get(key):
                return read_value(annotation, node, key, self._scope)
        return default

    def _section(self, key: str) -> Table:
        """A mapping from names that the user chose."""
        table = Table(self._file.place)
        if node := self._file.entries.get(key):
            with self._problems:
                table = as_table(node, key)
        for name in table.entries:
            if key != "inputs" and not name.isidentifier():
                message = f"{quoted(name)} cannot be a name; use letters, digits and _"
                self._problems.add(table.key_places[name], message)
        return table

    def _entries(self, table: Table, annotation: Callable[[Node], Any]) -> dict[str, Any]:
        entries = {}
        for name, node in table.entries.items():
            with self._problems:
                typed = self._typed(node)
                entries[name] = read_value(annotation(typed), typed, name, self._scope)
        return entries

    def _typed(self, node: Node) -> Node:
        """Fill in `type: $arm` first, since the type decides how the rest is read."""
        given = node.entries.get("type") if isinstance(node, Table) else None
        if not isinstance(node, Table) or not isinstance(given, Scalar):
            return node
        spelled = replace(given, text=read_value(str, given, "type", self._scope))
        return replace(node, entries=node.entries | {"type": spelled})
