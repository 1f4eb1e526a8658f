"""What is fuzzed. A target writes one case into a folder, and uses it as far as it can be used.

It raises `InputError` if the case is refused, and returns if it is taken. All else is a fault.
"""

import re
import shutil
from dataclasses import replace
from functools import cache
from pathlib import Path
from random import Random

import numpy as np

from tactree.cells.faults import Fault
from tactree.cells.files import shipped_cells
from tactree.cells.goals import Goal
from tactree.cells.loading import load_cell
from tactree.controllers.limits import Limits
from tactree.core.annotations import Key, kind_of
from tactree.core.value_files import laid_over
from tactree.hal.plugins import device_types
from tactree.hal.shapes import KeepOut
from tactree.hal.sim.objects import SceneObject
from tactree.hal.sim.relief import read_relief
from tactree.learning.grasp.from_tables import read_examples
from tactree.learning.material import recordings
from tactree.learning.motion.demonstrations import by_pose, read_demonstrations
from tactree.learning.slip.logs import Columns, common_sensor, read_logs
from tactree.runs.run import Run
from tactree.skills.registry import load_skills
from tactree.trees.loading import load_tree
from tactree.trees.sources import shipped_trees
from tests.fuzzing import inventing, mutations
from tests.fuzzing.mutations import damaged_csv, damaged_xml, damaged_yaml, written

EXAMPLES = Path(__file__).parents[2] / "examples"
_USERS = [EXAMPLES / name for name in ("button_and_key", "connector_tray", "machine_tending")]
CELLS = [*shipped_cells().values(), *(folder / "cell.yaml" for folder in _USERS)]
TREES = [*shipped_trees().values(), *(next(folder.glob("t*.yaml")) for folder in _USERS)]
VARIABLES = {
    "n": "3",
    "huge": "1e12",
    "d": "10 mm",
    "t": "20 ms",
    "flag": "true",
    "word": "abc",
    "v": "[1 mm, 2 mm, 3 mm]",
    "pair": "[1, 2]",
    "words": "[a, b]",
    "empty": "[]",
    "way": "-z",
    "p": "$frames.hole",
    "poses": "[$frames.hole]",
    "spread": "{between: [1 mm, 2 mm]}",
    "maybe": "{type: Length, default: null}",
    "perhaps": "{type: bool, default: null}",
}
_FIELDS = (
    "v.x",
    "v.7",
    "words.0",
    "empty.0",
    "empty.count",
    "p.position",
    "p.rotation",
    "spread.low",
)
_USES = (
    *("set: {y: @}", "set: {y: [@, @]}", "log: at @", "if: {test: @, then: succeed}", "wait: @"),
    *("set: {d: @}", "set: {maybe: @}", "set: {empty: @}", "for_each: {in: {y: @}, do: [log: $y]}"),
    *("repeat: {times: @, do: succeed}", "retract: {by: @}", "move_to: {pose: {position: @}}"),
    *("set: {y: {axis: @, frame: @}}", "set: {y: {between: [@, @]}}", "move_to: {pose: @}"),
)

outline, skills, cell_of = cache(mutations.outline), cache(load_skills), cache(load_cell)


def trees(rng: Random, folder: Path) -> None:
    """A shipped tree or an example, damaged."""
    source = rng.choice(TREES)
    case = _beside(source, folder, damaged_yaml({"include": [], **outline(source)}, rng))
    (folder / "other.yaml").write_text("include: case.yaml")
    _run(load_tree(case, cell=_cell_for(source), skills=skills()))


def values(rng: Random, folder: Path) -> None:
    """A file of values for a tree's inputs."""
    source = rng.choice([path for path in TREES if "inputs" in outline(path)])
    declared = _declared(source)
    chosen = rng.sample(list(declared), min(2, len(declared)))
    given = {name: inventing.value(declared[name].kind, rng, mutations.WORDS) for name in chosen}
    case = folder / "case.yaml"
    case.write_bytes(damaged_yaml(given, rng) if rng.random() < 0.6 else written(given).encode())
    with laid_over(case, {}) as settings:
        tree = load_tree(source, cell=_cell_for(source), settings=settings, skills=skills())
    _run(tree)


def expressions(rng: Random, folder: Path) -> None:
    """Variables of every type, joined by any operators, wherever a value can stand."""
    operands = [f"${name}" for name in rng.sample([*VARIABLES, *_FIELDS], rng.choice((1, 2)))] * 5
    operands += [rng.choice(("0", "2", "5 mm", "true", "null")), rng.choice(mutations.NUMBERS)]
    uses = (re.sub("@", lambda _: inventing.expression(operands, rng), use) for use in _USES)
    steps = "".join(f"  - {use}\n" for use in rng.sample(list(uses), rng.choice((1, 1, 1, 2))))
    # What a tree sets is not known before the run, so that the expression is computed in it.
    unsettle = written({name: f"${name}" for name in VARIABLES if rng.random() < 0.8})
    case = folder / "case.yaml"
    case.write_text(f"inputs: {written(VARIABLES)}\ndo:\n  - set: {unsettle}\n{steps}", "utf-8")
    _run(load_tree(case, cell=cell_of("fake"), skills=skills()))


def calls(rng: Random, folder: Path) -> None:
    """One skill, with ports of the right types."""
    skill = rng.choice(list(skills().values()))
    cell = _cell_with(skill)
    needed = [rng.choice(group) for group in skill.one_of]
    keys = {
        name: Key(kind_of(port.annotation), port.required or name in needed)
        for name, port in skill.ports.items()
    }
    models = [str(path) for path in TREES[0].parent.iterdir() if path.suffix != ".yaml"]
    ports = inventing.mapping(keys, rng, [*models, "ready", "start", "a"])
    case = folder / "case.yaml"
    case.write_text(f"do: {written({skill.name: ports})}", "utf-8")
    _run(load_tree(case, cell=cell, skills=skills()))


def cells(rng: Random, folder: Path) -> None:
    """A shipped cell or an example, damaged."""
    source = rng.choice(CELLS)
    (folder / "other.yaml").write_text("extends: case.yaml")
    _open(_beside(source, folder, damaged_yaml(outline(source), rng)))


def scenes(rng: Random, folder: Path) -> None:
    """A sound cell with one more object, device, fault or the like, of the right types."""
    names = ("peg", "peg", "socket", "arm", "gripper", "wrist", "new", "arm/hand")
    section, annotation = rng.choice(
        [("objects", SceneObject), ("devices", device_types())] * 3
        + [("faults", Fault), ("goal", Goal)] * 2
        + [("limits", Limits), ("keep_out", KeepOut)]
    )
    made = inventing.value(kind_of(annotation), rng, names)
    content = {"new": made} if section in ("objects", "devices", "keep_out") else made
    case = folder / "case.yaml"
    case.write_text(f"extends: peg_in_hole\n{section}: {written(content)}", "utf-8")
    _open(case)


def fixtures(rng: Random, folder: Path) -> None:
    """A sound cell with a damaged MJCF file."""
    source = rng.choice([path for path in CELLS if ".xml" in path.read_text("utf-8")])
    name = rng.choice(re.findall(r"\w+\.xml", source.read_text("utf-8")))
    (folder / "case.xml").write_bytes(damaged_xml(source.with_name(name).read_text("utf-8"), rng))
    _open(_beside(source, folder, source.read_bytes().replace(name.encode(), b"case.xml")))


def tables(rng: Random, folder: Path) -> None:
    """A damaged CSV file, as demonstrations, slip logs, grasps, materials or a cloud of points."""
    read, names = rng.choice(_TABLES)
    case = folder / "case.csv"
    case.write_bytes(damaged_csv(_table(names), rng))
    read(case)


TARGETS = {
    it.__name__: it for it in (trees, values, expressions, calls, cells, scenes, fixtures, tables)
}


def _run(tree) -> None:
    result = Run(tree, time_limit=0.1 if tree.cell.simulated else 3.0).finish()
    if result.reason == "error":
        raise AssertionError(result.traceback or result.message)
    if result.reason == "bad_value" and "kind of value" in result.message:
        raise AssertionError(f"a type error that the check let pass: {result.message}")


def _open(case: Path) -> None:
    if (cell := load_cell(case)).backend != "franka":
        (tree := case.with_name("tree.yaml")).write_text("do: {wait: 30 ms}")
        _run(load_tree(tree, cell=cell, skills=skills()))


def _beside(source: Path, folder: Path, content: bytes) -> Path:
    for other in source.parent.iterdir():
        if other.suffix in (".xml", ".onnx", ".npz") and not (folder / other.name).exists():
            shutil.copy(other, folder)
    (case := folder / "case.yaml").write_bytes(content)
    return case


@cache
def _cell_for(tree: Path):
    """Without physics, if it has only an arm's devices: a run then gets further for less."""
    cell = load_tree(tree, skills=skills()).cell
    if cell.rig.peripherals.keys() - cell.absent.keys():
        return cell
    return replace(cell, backend="fake", faults=())


@cache
def _declared(tree: Path):
    return load_tree(tree, skills=skills()).declared


@cache
def _cell_with(skill):
    for cell in map(cell_of, ["fake", *CELLS]):
        devices = cell.rig.new_devices()
        try:
            skill.bind({name: type(devices[name]) for name in devices if name not in cell.absent})
        except ValueError:
            continue
        return cell
    return cell_of("fake")


@cache
def _table(names: str) -> str:
    share = np.linspace(0, 1, 64)
    special = {
        "time": share,
        "qw": np.ones_like(share),
        "object": np.where(share < 0.5, "cup", "jar"),
        "phase": np.where(share < 0.5, "down", "up"),
        "slip": (share % 0.5 > 0.25).astype(int),
    } | dict.fromkeys(("qx", "qy", "qz", "object_x", "object_y"), 0 * share)
    columns = [
        special.get(name, np.round(0.05 * np.sin(share * (3 + 4 * index)), 5))
        for index, name in enumerate(names.split(","))
    ]
    return "\n".join([names, *(",".join(map(str, row)) for row in zip(*columns, strict=True))])


def _materials(case: Path) -> None:
    layout, _ = recordings.survey([case], ())
    list(recordings.examples({"felt": [case]}, layout, {}))


_TABLES = (
    (
        lambda case: by_pose(read_demonstrations([case])),
        "time,x,y,z,qw,qx,qy,qz,gripper,phase,object_x,object_y",
    ),
    (lambda case: read_demonstrations([case]), "x,y,z,roll,pitch,yaw,fz,stiffness"),
    (
        lambda case: common_sensor(read_logs([case], Columns("slip", ["a*"]))),
        "time,a1,a2,slip,object",
    ),
    (lambda case: read_examples([case], "slip"), "a1,a2,b1,b2,slip,object"),
    (_materials, "time,a1,a2,phase"),
    (read_relief, "x,y,z"),
)
