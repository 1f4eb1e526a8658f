"""The schemas of trees and cells, as the jsonschema package reads them, against the check."""

import random
import re
from dataclasses import dataclass
from enum import Enum
from pathlib import Path

import pytest
import yaml
from jsonschema import Draft7Validator

from tactree import Arm, InputError, Length, skill
from tactree.cells.files import shipped_cells
from tactree.cells.loading import KEYS, load_cell
from tactree.cells.schema import cell_schema
from tactree.cli.new import STARTER
from tactree.skills.registry import load_skills
from tactree.trees.loading import load_tree
from tactree.trees.schema import tree_schema
from tactree.trees.sources import shipped_trees
from tests.trees.test_loading import SKILLS as TOY_SKILLS
from tests.trees.test_loading import random_step

ROOT = Path(__file__).parents[2]


class Side(Enum):
    LEFT, RIGHT = range(2)


@dataclass
class Stroke:
    length: Length
    """How far the cloth goes."""
    side: Side = Side.LEFT


@skill(fails=["dry"])
async def wipe(arm: Arm, *, strokes: list[Stroke], wet: bool = False, passes: int = 1) -> None:
    """Wipe the table.

    Args:
        passes: How often.
    """


@skill
async def touch(arm: Arm, *, direction: object, travel: Length) -> None:
    pass


SKILLS = load_skills([wipe, touch])
TREE, CELL = Draft7Validator(tree_schema(SKILLS)), Draft7Validator(cell_schema())


class Editor(yaml.SafeLoader):
    """YAML 1.2, in which `on` and `no` are words."""

    def construct_flag(self, node):
        return {"true": True, "false": False}.get(node.value.lower(), node.value)


Editor.add_constructor("tag:yaml.org,2002:bool", Editor.construct_flag)


def errors(validator, text):
    return list(validator.iter_errors(yaml.load(text, Editor)))


def examples(keys):
    files = [*shipped_trees().values(), *shipped_cells().values(), *STARTER.glob("*.yaml.in")]
    texts = [path.read_text(encoding="utf-8") for path in files]
    for page in (ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))):
        texts += re.findall(r"```yaml\n(.*?)```", page.read_text(encoding="utf-8"), re.S)
    wrong_on_purpose = "$frames.tpo"
    return [t for t in texts if re.search(f"^({keys}):", t, re.M) and wrong_on_purpose not in t]


def passes_check(load, text, folder):
    (folder / "file.yaml").write_text(text, encoding="utf-8")
    try:
        load(folder / "file.yaml")
    except InputError:
        return False
    return True


@pytest.mark.parametrize(("validator", "keys"), [(TREE, "do"), (CELL, "devices|extends")])
def test_everything_that_is_shipped_or_documented_is_valid(validator, keys):
    Draft7Validator.check_schema(validator.schema)
    assert len(examples(keys)) > 5
    for text in examples(keys):
        assert not errors(validator, text), text


GOOD_STEPS = [
    "open_gripper",
    "open_gripper: ",
    "{open_gripper: {width: 0.03m}, name: let go}",
    "retract: {by: 2 * 5 mm, arm: arm, name: back}",
    "retract: {by: 0.5 inch}",
    "[succeed, fail: jammed]",
    "sequence: {do: tare, name: x}",
    "wait: 1 s, wait: {until: holding}, wait: {until: {force_below: {limit: 1 N}}}",
    "set: {n: 1}, repeat: {while: $n < 3, do: [set: {n: $n + 1}]}, log: $n",
    "guarded_move: {direction: {axis: z, frame: tool}, travel: 1 mm}",
    "move_to: {pose: {quaternion: {w: 0, x: 1, y: 0, z: 0}}}",
    "place: {at: null, above: $frames.hole}",
    "wipe: {strokes: [{length: 1 cm, side: right}], wet: yes, passes: 2}",
]
BAD_STEPS = [
    "open_griper",
    "open_griper: {width: 1 mm}",
    "retract: {yb: 5 mm}",
    "retract: {by: 5}",
    "retract: {by: '5'}",
    "retract: {by: 5 N}",
    "retract: {by: 5 mm/s}",
    "retract: {by: far}",
    "retract: 5 mm",
    "{retract: , by: 5 mm}",
    "{open_gripper: , tare: }",
    "pick",
    "pick: {force: 40 N}",
    "pick: {at: peg}",
    "pick: {at: {position: [1 mm, 2 mm]}}",
    "pick: {at: {rpy: [0 deg, 0 deg, 0 deg], quaternion: {w: 1, x: 0, y: 0, z: 0}}}",
    "place: {at: $frames.peg, above: $frames.hole}",
    "force_insert: {hole: $frames.hole, depth: 1 mm, strategy: tlit}",
    "guarded_move: {direction: down, travel: 1 mm}",
    "retry: {do: [tare]}",
    "retry: {attempts: 0, do: [tare]}",
    "retry: {attempts: 2, do: [tare], recover: {else: [tear]}}",
    "repeat: {times: 2, while: true, do: [tare]}",
    "fallback: []",
    "wait: 1",
    "if: {test: tare, then: [tare]}",
    "priority: [{when: true}]",
    "tare: {as: $x}",
    "wipe: {strokes: [{length: 1 cm, side: up}]}",
    "wipe: {strokes: [], passes: 1.5}",
    "wipe: {strokes: [], wet: maybe}",
]
TREES = {f"do: [{steps}]": steps in GOOD_STEPS for steps in GOOD_STEPS + BAD_STEPS} | {
    "do: [mine: {d: 2 mm}, mine]\nsubtrees: {mine: {inputs: {d: 1 mm}, do: [tare]}}": True,
    "do: [mine]\nsubtrees: {mine: [retract: {by: 5}]}": False,
    "do: [tare]\ninputs: {p: {position: [1 m, 1 m, 1 m]}, n: {default: 1, min: 0}}": True,
    "do: [tare]\ninputs: {d: {type: Lenght}}": False,
    "do: [tare]\nfinaly: [tare]": False,
    "cell: fake": False,
}


@pytest.mark.parametrize(("text", "good"), TREES.items())
def test_the_tree_schema_agrees_with_the_check(text, good, tmp_path):
    assert passes_check(lambda path: load_tree(path, skills=SKILLS), text, tmp_path) == good
    assert (not errors(TREE, text)) == good


ARM = "devices: {arm: {type: panda}}\n"
CELLS = {
    ARM + "frames: {row: {grid: {count: [2], pitch: [1 cm]}}, copy: $frames.row.0}": True,
    ARM + "objects: {a: {type: peg, mass: {between: [1 g, 2 g]}}}\ngoal: {released: a}": True,
    "extends: peg_in_hole\ndevices: {wrist: null}\nobjects: {peg: {length: 4 cm}}\ngoal:": True,
    "extends: peg_in_hole\nfaults: [{shove: peg, force: 10 N, at: 4 s}, {nan: wrist}]": True,
    "extends: peg_in_hole\nfaults: [{shove: peg, force: 10}]": False,
    "extends: peg_in_hole\nlimits: {froce: 1 N}": False,
    "backend: sim": False,
    "devices: {arm: {type: pandas}}": False,
    ARM + "backend: mujoco": False,
    ARM + "limits: {force: 35}": False,
    ARM + "frames: {a: {postion: [1 m, 1 m, 1 m]}}": False,
    ARM + "objects: {a: {type: box}}": False,
    ARM + "objects: {a: {type: peg, clearance: 1 mm}}": False,
    ARM + "goal: {all: [{near: {part: arm}}]}": False,
}


@pytest.mark.parametrize(("text", "good"), CELLS.items())
def test_the_cell_schema_agrees_with_the_check(text, good, tmp_path):
    assert passes_check(load_cell, text, tmp_path) == good
    assert (not errors(CELL, text)) == good


def test_random_trees_of_every_control_node_are_valid():
    validator, rng = Draft7Validator(tree_schema(TOY_SKILLS)), random.Random(0)
    for _ in range(60):
        text = f"do: [{random_step(rng, 2)}]"
        assert not errors(validator, text), text


def test_hovers_explain_skills_ports_fields_and_sections():
    schemas = str(TREE.schema)
    for words in ("Wipe the table.", "with dry.", "How often. By default, 1.", "the cloth goes."):
        assert words in schemas
    assert all(CELL.schema["else"]["properties"][key]["description"] for key in KEYS)
