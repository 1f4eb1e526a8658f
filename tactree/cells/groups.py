"""Groups: an object that stands at each pose of a list. Its members are `name.0`, `name.1`, ..."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from tactree.core.document import Table
from tactree.core.problems import Problems
from tactree.hal.sim.objects import SceneObject

MAX_MEMBERS = 200
"""In all the groups of a cell together."""


def members(group: str, names: Iterable[str]) -> list[str]:
    """Those among the names of a cell's objects that belong to a group, in order."""
    return [name for name in names if name.rpartition(".")[0] == group]


def spell_out(
    objects: Mapping[str, SceneObject], table: Table, problems: Problems
) -> dict[str, SceneObject]:
    """The objects, with each group replaced by its members. Groups `on` groups go in step."""
    single: dict[str, SceneObject] = {}
    room = MAX_MEMBERS
    for name, thing in objects.items():
        place, carriers = table.key_places[name], members(thing.on or "/", single)
        if carriers and len(carriers) != len(thing.at_each):
            cure = f"give {name} an at_each of as many poses"
            problems.add(place, f"{name} is on {thing.on}, a group of {len(carriers)}; {cure}")
            carriers = []
        if not thing.at_each:
            single[name] = thing
        elif (room := room - len(thing.at_each)) < 0:
            problems.add(place, f"a cell's groups hold at most {MAX_MEMBERS} objects; use fewer")
            single[f"{name}.0"] = thing
        else:
            for index, pose in enumerate(thing.at_each):
                on = carriers[index] if carriers else thing.on
                single[f"{name}.{index}"] = replace(thing, at=pose @ thing.at, at_each=(), on=on)
    return single
