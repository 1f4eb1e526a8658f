"""A test's Python values, checked as a tree's ports would be."""

from collections.abc import Mapping
from typing import Any

from tactree.cells.cell import Cell
from tactree.core import kinds
from tactree.core.annotations import kind_of
from tactree.core.document import Items, Node, Scalar, Table
from tactree.core.errors import Place
from tactree.core.geometry import Pose
from tactree.core.problems import Problems, mistake
from tactree.core.terms import Constant, Scope, Term
from tactree.core.values import read_value
from tactree.hal.arm import ArmView
from tactree.hal.device import Device, Robot
from tactree.skills.model import Skill


def read_call(
    skill: Skill[..., Any], given: Mapping[str, Any], robot: Robot, cell: Cell
) -> tuple[list[Device | None], dict[str, Any]]:
    """The skill's devices and ports. Raises one `InputError` with every problem."""
    place, problems = Place(f"{skill.name}()"), Problems()
    chosen = {need.name: given[need.name] for need in skill.devices if need.name in given}
    devices: list[Device | None] = []
    with problems:
        keys = Table(place, dict.fromkeys(given, Scalar(place, "")), dict.fromkeys(given, place))
        required = [name for name, port in skill.ports.items() if port.required]
        keys.check_keys(skill.name, [*skill.ports, *chosen], required, noun="port")
        try:
            skill.check_choices(given)
            names = skill.bind({name: type(one) for name, one in robot.devices.items()}, chosen)
        except (TypeError, ValueError) as error:
            raise mistake(place, str(error)) from None
        devices = [None if name is None else robot.devices[name] for name in names]
    arms = (one for one in (*devices, *robot.devices.values()) if isinstance(one, ArmView))
    arm = next(arms, None)
    reader, ports = _Reader(place, cell, arm.state.pose if arm else Pose()), {}
    for name, port in skill.ports.items():
        if name in given:
            with problems:
                ports[name] = reader.value(kind_of(port.annotation), given[name], name)
    problems.raise_any()
    return devices, ports


class _Reader(Scope):
    """Text and mappings are read as a file's would be. Numbers are taken to be in SI units."""

    def __init__(self, place: Place, cell: Cell, tool: Pose) -> None:
        super().__init__(dict(cell.variables))
        self._place, self._tool = place, tool

    def tool_pose(self, place: Place) -> Term:
        return Constant(kinds.POSE, self._tool)

    def value(self, kind: kinds.Kind, given: Any, what: str) -> Any:
        match kinds.without_null(kind), given:
            case kinds.Anything(), _:
                return given
            case kinds.MapOf(item), Mapping():
                return {key: self.value(item, one, what) for key, one in given.items()}
            case _, str() | Mapping():
                return read_value(kind, self._node(given), what, self)
            case kinds.Vector(item=item) | kinds.ListOf(item=item), list() | tuple():
                given = [self.value(item, one, what) for one in given]
            case kinds.Row(items), list() | tuple() if len(items) == len(given):
                given = [self.value(*pair, what) for pair in zip(items, given, strict=True)]
        try:
            return kind.admit(given)
        except (ValueError, TypeError) as error:
            raise mistake(self._place, f"{what} {error}") from None

    def _node(self, given: Any) -> Node:
        if isinstance(given, Mapping):
            entries = {key: self._node(one) for key, one in given.items()}
            return Table(self._place, entries, dict.fromkeys(given, self._place))
        if isinstance(given, list | tuple):
            return Items(self._place, [self._node(one) for one in given])
        return Scalar(self._place, str(given))
