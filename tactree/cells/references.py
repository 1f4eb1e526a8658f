"""Checking that the names by which one part of a cell refers to another lead somewhere."""

from collections.abc import Collection, Mapping
from typing import Literal

from tactree.cells import faults
from tactree.cells.cell import MjcfName
from tactree.cells.each import for_member
from tactree.cells.files import is_shipped
from tactree.cells.goals import Each, Goal, Inside
from tactree.cells.groups import members
from tactree.core.document import Node, Table, as_list
from tactree.core.errors import Place, suggest
from tactree.core.problems import Problems, mistake, quoted
from tactree.hal.device import Device
from tactree.hal.force_sensor import ForceSensor
from tactree.hal.gripper import Gripper
from tactree.hal.peripheral import Peripheral
from tactree.hal.rig import ArmSpec, DeviceSpec, ForceSensorSpec, GripperSpec, Rig
from tactree.hal.sim.objects import (
    Carton,
    Hole,
    Imported,
    OpenCarton,
    Peg,
    Sample,
    SceneObject,
    Terrain,
)
from tactree.hal.touch import Fingertips


def check_devices(devices: Mapping[str, DeviceSpec], table: Table, problems: Problems) -> None:
    """There is an arm, no two stand in one spot, and each carries at most one of a kind."""
    rig, taken = Rig(devices), dict[object, str]()
    if not rig.arms:
        problems.add(table.place, 'a cell needs an arm; under "devices", add "arm: {type: panda}"')
        return
    for name, spec in devices.items():
        if isinstance(spec, Peripheral) and not spec.carried:
            continue
        place = place_of(table.entries[name], "arm")
        try:
            arm = rig.carrier(name)
        except ValueError as error:
            problems.add(place, str(error))
            continue
        if isinstance(spec, ArmSpec):
            if (other := taken.setdefault(tuple(spec.base.position), name)) != name:
                problems.add(place, f'{name} stands where {other} does; give it another "base"')
        elif not isinstance(spec, Peripheral) and arm in rig.peripherals:
            problems.add(place, f"{name} fits only a panda or an fr3, and {arm} is not; remove it")
        for kind in (kind for kind in (Gripper, ForceSensor) if issubclass(spec.interface, kind)):
            if (other := taken.setdefault((arm, kind), name)) != name:
                problems.add(place, f"{arm} cannot carry both {other} and {name}; remove one")


def check_peripherals(
    devices: Mapping[str, DeviceSpec], backend: str, table: Table, problems: Problems
) -> None:
    for name, spec in Rig(devices).peripherals.items():
        if not (spec.present or spec.optional):
            cure = 'mark it "optional: true", or remove it'
            problems.add(place_of(table.entries[name], "present"), f"{name} is absent; {cure}")
        for key, message in spec.problems(backend).items():
            problems.add(place_of(table.entries[name], key), message)


def check_objects(objects: Mapping[str, SceneObject], table: Table, problems: Problems) -> None:
    """`objects` holds those in the table that could be read."""
    earlier: list[str] = []
    for name, node in table.entries.items():
        found = objects.get(name)
        if found and found.on is not None and found.on not in earlier:
            cure = "move it up" if found.on in table.entries else suggest(found.on, earlier)
            cause = f"there is no object {quoted(found.on)} above {name}"
            problems.add(place_of(node, "on"), f"{cause}; {cure}")
        if found and found.held and (found.at_each or found.chance < 1):
            problems.add(place_of(node, "held"), "a held part has no at_each or chance; remove one")
        if found and found.held:
            above, place = found.held.above, place_of(node, "held")
            if above is not None and (above not in earlier or _is_group(objects.get(above))):
                cause = f"there is no object {quoted(above)} above {name}"
                problems.add(place_of(node, "held", "above"), f"{cause}; {suggest(above, earlier)}")
            if not getattr(found, "mass", isinstance(found, Imported)):
                problems.add(place, f"{name} is fixed, so it cannot be held; only a loose part can")
            if any(objects[other].held for other in earlier if other in objects):
                problems.add(place, "the hand holds another part already; remove one")
        if isinstance(found, Imported) and not found.mjcf.is_file():
            problems.add(place_of(node, "mjcf"), f'"{found.mjcf}" is a folder; name the MJCF file')
        earlier.append(name)


def _is_group(thing: SceneObject | None) -> bool:
    return bool(thing and thing.at_each)


def check_held(
    objects: Mapping[str, SceneObject],
    devices: Mapping[str, DeviceSpec],
    table: Table,
    problems: Problems,
) -> None:
    """The gripper that starts with a part can give the force that is asked of it."""
    grippers = [spec.model for spec in devices.values() if isinstance(spec, GripperSpec)]
    for name, thing in objects.items():
        if (held := thing.held) and grippers and name in table.entries:
            low, high = min(one.min_force for one in grippers), grippers[0].max_force
            if not low <= held.force <= high:
                cause = f"the gripper holds with {low:g} to {high:g} N, not {held.force:g} N"
                place = place_of(table.entries[name], "held", "force")
                problems.add(place, f"{cause}; give a force within that")


def check_fault(
    fault: faults.Fault,
    node: Node,
    objects: Mapping[str, SceneObject],
    devices: Mapping[str, DeviceSpec],
) -> list[MjcfName]:
    """The fault's victim can suffer it. Returns it if only the simulator can tell."""
    victim, place = getattr(fault, fault.key), place_of(node, fault.key)
    names = []
    if fault.lifted is not None:
        names = loose_part(fault.lifted, objects, place_of(node, "lifted"))
    if isinstance(fault, faults.DropOut):
        kind, valid = "device", list(devices)
    elif isinstance(fault, faults.Jostle):
        hands = Rig(devices).peripherals.items()
        kind, valid = "finger", [each for name, it in hands for each in it.finger_bodies(name)]
    elif isinstance(fault, faults.Reflex):
        kind, valid = "arm", [name for name, spec in devices.items() if isinstance(spec, ArmSpec)]
    elif isinstance(fault, faults.Freeze | faults.NotANumber):
        kind = "force sensor"
        valid = [name for name, spec in devices.items() if isinstance(spec, ForceSensorSpec)]
        fit = Device if isinstance(fault, faults.Freeze) else Fingertips
        specs = Rig(devices).peripherals.items()
        if others := [name for name, spec in specs if issubclass(spec.interface, fit)]:
            kind, valid = "sensor", [*valid, *others]
    else:
        arms = [name for name, spec in devices.items() if isinstance(spec, ArmSpec)]
        others = arms if isinstance(fault, faults.Shove) else []
        return names + loose_part(victim, objects, place, others)
    if victim not in valid:
        raise mistake(place, f"the cell has no {kind} {quoted(victim)}; {suggest(victim, valid)}")
    return names


def loose_part(
    name: str,
    objects: Mapping[str, SceneObject | None],
    place: Place,
    others: Collection[str] = (),
) -> list[MjcfName]:
    """Raises unless it is one, or among `others`. Returns it if only the simulator can tell."""
    if "/" in name and isinstance(objects.get(name.partition("/")[0]), Imported):
        return [MjcfName("loose part", name, place)]
    valid = [each for each, it in objects.items() if getattr(it, "mass", it is None)]
    if name not in (valid := [*valid, *others]):
        raise mistake(place, f"the cell has no loose part {quoted(name)}; {suggest(name, valid)}")
    return []


def check_fit(
    inside: Inside, objects: Mapping[str, SceneObject], table: Table, problems: Problems
) -> None:
    """A hole takes nothing from its peg, so the user must have chosen any way that they differ."""
    peg, hole = objects.get(inside.part), objects.get(inside.of)
    if not (isinstance(peg, Peg) and isinstance(hole, Hole)):
        return
    part, name = inside.part.partition(".")[0], inside.of.partition(".")[0]
    node = _under(table, name)
    for key, needed, found in (
        ("shape", peg.shape, hole.shape),
        ("size", f"{peg.size * 1e3:g} mm", f"{hole.size * 1e3:g} mm"),
    ):
        stated = _under(node, key)
        if needed != found and (stated is node or is_shipped(stated.place.file)):
            place = node.place if stated is node else place_of(table, part, key)
            cause = f"{name} does not take its {key} from {part}, and is left at {found}"
            problems.add(place, f'{cause}; give {name} "{key}: {needed}" too')


class GoalChecker:
    """Holds a goal's names against the cell. An object that could not be read fits anywhere."""

    def __init__(
        self, objects: Mapping[str, SceneObject | None], arms: Collection[str], problems: Problems
    ) -> None:
        self._objects, self._arms, self._problems = objects, arms, problems
        self.mjcf_names: list[MjcfName] = []
        self.insertions: list[Inside] = []
        self.signals: Collection[str] = ()
        """Each as `device/signal`."""
        self._holes = self._named(Hole, OpenCarton, Imported)
        self._imported, self._cartons = self._named(Imported), self._named(Carton, OpenCarton)

    def check(self, goal: Goal, node: Node) -> None:
        for key, inner in (("all", goal.all), ("any", goal.any)):
            for each, item in zip(inner, as_list(_under(node, key)), strict=False):
                self.check(each, item)
        if goal.each:
            self._each(goal.each, _under(node, "each"))
        if goal.inside:
            self.insertions.append(goal.inside)
            self._body(goal.inside.part, place_of(node, "inside", "part"))
            self._among(goal.inside.of, "hole", self._holes, place_of(node, "inside", "of"))
        if goal.near:
            self._body(goal.near.part, place_of(node, "near", "part"), self._arms)
        if goal.released is not None:
            self._body(goal.released, place_of(node, "released"))
        if goal.clear:
            self._body(goal.clear.of, place_of(node, "clear", "of"))
        for key, gripped in (("secure", goal.secure), ("rolled", goal.rolled)):
            if gripped:
                with self._problems:
                    place = place_of(node, key, "part")
                    self.mjcf_names += loose_part(gripped.part, self._objects, place)
        if goal.unbent:
            place = place_of(node, "unbent", "carton")
            self._among(goal.unbent.carton, "carton", self._cartons, place)
        if goal.sorted:
            place = place_of(node, "sorted", "part")
            self._among(goal.sorted.part, "sample", self._named(Sample), place)
        if goal.mapped:
            place = place_of(node, "mapped", "of")
            self._among(goal.mapped.of, "surface", self._named(Terrain), place)
        if goal.pressed:
            self._body(goal.pressed.part, place_of(node, "pressed", "part"))
            self._among(goal.pressed.arm, "arm", self._arms, place_of(node, "pressed", "arm"))
        if goal.untouched is not None:
            self._body(goal.untouched, place_of(node, "untouched"))
        if goal.whenever:
            place = place_of(node, "whenever", "signal")
            self._among(goal.whenever.signal, "signal", self.signals, place)
            self.check(goal.whenever.holds, _under(_under(node, "whenever"), "holds"))
        if goal.joint:
            self._joint(goal.joint.name, "joint", place_of(node, "joint", "name"))
        if goal.mechanism:
            place = place_of(node, "mechanism", "joint")
            self._joint(goal.mechanism.joint, "slide or hinge", place)

    def _joint(self, name: str, kind: Literal["joint", "slide or hinge"], place: Place) -> None:
        owner, _, joint = name.partition("/")
        if joint:
            self._among(owner, "MJCF object", self._imported, place)
            self.mjcf_names.append(MjcfName(kind, name, place))
        else:
            self._problems.add(place, f'a joint is named "object/joint"; got {quoted(owner)}')

    def _each(self, each: Each, node: Node) -> None:
        if None in self._objects.values():  # It may be a group, whose members are not known.
            return
        groups = {name.rpartition(".")[0] for name in self._objects} - {""}
        self._among(each.of, "group", groups, place_of(node, "of"))
        if each.goal and each.of in groups:
            last = len(members(each.of, self._objects)) - 1  # A shorter group lacks this one.
            self.check(for_member(each.goal, last, self._objects), _under(node, "goal"))

    def _named(self, *kinds: type) -> list[str]:
        return [name for name, it in self._objects.items() if it is None or isinstance(it, kinds)]

    def _body(self, name: str, place: Place, others: Collection[str] = ()) -> None:
        owner, slash, _ = name.partition("/")
        if slash:
            self.mjcf_names.append(MjcfName("body", name, place))
            self._among(owner, "MJCF object", self._imported, place)
        else:
            self._among(name, "object", [*self._objects, *others], place)

    def _among(self, name: str, kind: str, valid: Collection[str], place: Place) -> None:
        if name not in valid:
            cause = f"the cell has no {kind} {quoted(name)}"
            self._problems.add(place, f"{cause}; {suggest(name, valid)}")


def _under(node: Node, key: str | int) -> Node:
    if isinstance(key, int):
        return next(iter(as_list(node)[key:]), node)
    return node.entries.get(key, node) if isinstance(node, Table) else node


def place_of(node: Node, *keys: str | int) -> Place:
    """The place of a nested value, or of the nearest thing around it that the file has."""
    for key in keys:
        node = _under(node, key)
    return node.place
