import math
import re
from pathlib import Path

import numpy as np
import pytest

from tactree.cells.loading import load_cell
from tactree.core.chance import Between
from tactree.core.errors import InputError

ARM = "devices: {arm: {type: panda}}\n"
BOX = "{type: box, size: [1 cm, 1 cm, 1 cm]"
INSIDE = "inside: {part: peg, of: socket, depth: 1 cm}"


@pytest.fixture
def load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def load(text, **settings):
        Path("cell.yaml").write_text(text, newline="")
        return load_cell("cell.yaml", settings)

    return load


def problems(load, text, **settings):
    with pytest.raises(InputError) as refusal:
        load(text, **settings)
    return [str(problem) for problem in refusal.value.problems]


def test_a_setting_reaches_devices_and_objects_in_si_units():
    cell = load_cell("peg_in_hole", {"arm": "fr3", "clearance": "-0.05mm"})
    assert cell.rig.devices["arm"].type == "fr3"
    assert cell.objects["socket"].clearance == Between(-5e-5, -5e-5)
    assert (cell.inputs["arm"], cell.friction) == ("fr3", Between(0.2, 0.5))


def test_a_file_as_windows_saves_it_reads_the_same(load):
    cell = load("\ufeff" + f"{ARM}friction: 0.3\n".replace("\n", "\r\n"))
    assert (list(cell.rig.devices), cell.friction) == (["arm"], Between(0.3, 0.3))


def test_a_grid_lies_along_its_parents_axes_whatever_their_order_in_the_file(load):
    frames = load(
        f"{ARM}frames:\n"
        "  last: $frames.pockets.5\n"
        "  pockets: {parent: $frames.tray, position: [1 cm, 0 cm, 0 cm],\n"
        "            grid: {count: [3, 2], pitch: [10 cm, 20 cm]}}\n"
        "  tray: {position: [1 m, 2 m, 3 m], rpy: [0 deg, 0 deg, 90 deg]}\n"
        "  both: [$frames.tray, $frames.last]\n"
    ).frames
    expected = [(1 - 0.2 * j, 2.01 + 0.1 * i, 3) for j in range(2) for i in range(3)]
    np.testing.assert_allclose([pose.position for pose in frames["pockets"]], expected)
    assert frames["last"].yaw == pytest.approx(math.pi / 2)
    assert frames["both"] == (frames["tray"], frames["pockets"][5])


def test_extends_changes_only_what_it_names_and_the_objects_follow(load):
    base = load_cell("peg_in_hole")
    cell = load(
        "extends: peg_in_hole\n"
        "inputs: {shape: round}\n"
        "devices: {wrist: null}\n"
        "limits: {speed: 0.1 m/s}\n"
        "frames: {hole: {rpy: [0 deg, 0 deg, 30 deg]}}\n"
        "objects:\n"
        "goal: {damage: 20 N}\n"
    )
    assert list(cell.rig.devices) == ["arm", "gripper", "left", "right"]
    assert (cell.rig.limits.speed, cell.rig.limits.force) == (0.1, base.rig.limits.force)
    socket = cell.objects["socket"]
    assert (socket.shape, socket.at.yaw) == ("round", pytest.approx(math.radians(30)))
    assert list(socket.at.position) == list(base.frames["hole"].position)
    assert (cell.goal.all, cell.goal.damage) == (base.goal.all, 20)


def test_a_new_default_keeps_the_inputs_choices(load):
    (problem,) = problems(load, "extends: peg_in_hole\ninputs: {shape: rond}")
    assert problem.startswith("cell.yaml:2:17:") and 'did you mean "round"' in problem


def test_paths_are_relative_to_the_file_that_has_them(load):
    Path("lab").mkdir()
    Path("lab/jig.xml").write_text("<mujoco/>")
    Path("lab/arm.yaml").write_text(f"{ARM}frames: {{a: {{rpy: [1 rad, 0 rad, 0 rad]}}}}")
    Path("lab/room.yaml").write_text("extends: arm.yaml\nobjects: {jig: {mjcf: jig.xml}}")
    cell = load("extends: lab/room.yaml\nframes: {a: {quaternion: {w: 1, x: 0, y: 0, z: 0}}}")
    assert cell.objects["jig"].mjcf == Path("lab/jig.xml")
    np.testing.assert_allclose(cell.frames["a"].rotation, np.eye(3))


MISTAKES = [  # The mark ‸ stands where the message must point.
    ("‸", '"devices"'),
    ("‸[a, b]", "mapping"),
    ("devices: ‸{}", "needs an arm"),
    (ARM + "‸frame: {}", 'did you mean "frames"'),
    (ARM + "backend: ‸mujoco", "fake, franka, sim"),
    (ARM + "limits: {force: ‸35}", "unit"),
    (ARM + "friction: ‸0", "above 0"),
    (ARM + "inputs: {f: ‸3 Nn}\nlimits: {force: $f}", "unit"),
    ("extends: ‸peg_in_hol", 'did you mean "peg_in_hole"'),
    ("extends: peg_held\ninputs: {‸clearence: 2 mm}", 'did you mean "clearance"'),
    (ARM + "description: Has a $gap\ninputs: {‸gap: 2 mm}", "use it as $gap"),
    ("extends: peg_in_hole\ngoal: {‸all: [damage: 25 N]}", "replaces the inherited goals"),
    ("extends: ‸gone.yaml", "check the path"),
    ("extends: ‸cell.yaml", "circle"),
    ("devices: {arm: {type: ‸pamda}, hand: {type: franka_hand}}", 'did you mean "panda"'),
    ("devices: {arm: {type: panda}, hand: {type: franka_hand, arm: ‸amr}}", 'did you mean "arm"'),
    ("devices: {a: {type: panda}, b: ‸{type: fr3}}", '"base"'),
    ("devices: {a: {type: fr3}, b: {type: franka_hand}, c: ‸{type: franka_hand}}", "both b and c"),
    ("devices: {‸my arm: {type: panda}}", "letters"),
    (ARM + "frames: {‸a: {parent: $frames.b}, b: {parent: $frames.a}}", "a on b on a"),
    (ARM + "frames: {tray: {rpy: [0 deg, 0 deg, 0 deg]}, a: {parent: ‸$frames.try}}", '"tray"'),
    (ARM + "frames: {a: ‸[1 mm, 2 mm, 3 mm]}", "position:"),
    (ARM + "frames: {a: {‸gird: {count: [2], pitch: [1 mm]}}}", 'did you mean "grid"'),
    (ARM + "frames: {a: {grid: ‸{count: [2, 2], pitch: [1 mm]}}}", "count and pitch"),
    (ARM + "frames: {a: {grid: ‸{count: [99999, 99999], pitch: [1 mm, 1 mm]}}}", "at most"),
    (ARM + "objects: {jig: {mjcf: ‸gone.xml}}\ngoal: {released: jig}", "does not exist"),
    (ARM + "objects: {jig: {mjcf: ‸.}}", "folder"),
    (ARM + f"objects: {{a: {BOX}, on: ‸b}}, b: {BOX}}}}}", "move it up"),
    (ARM + f"objects: {{‸arm: {BOX}}}}}", "rename"),
    ("extends: peg_in_hole\ngoal: {any: [{released: peg}, {released: ‸pge}]}", '"peg"'),
    ("extends: peg_in_hole\ngoal: {inside: {part: peg, of: ‸stand, depth: 1 mm}}", "socket"),
    ("extends: peg_in_hole\ngoal: {joint: {name: ‸peg/x, min: 1 mm}}", "no MJCF object"),
]


@pytest.mark.parametrize(("text", "words"), MISTAKES)
def test_one_mistake_gets_one_message_at_its_place(load, text, words):
    before = text.partition("‸")[0].split("\n")
    (problem,) = problems(load, text.replace("‸", ""))
    assert problem.startswith(f"cell.yaml:{len(before)}:{len(before[-1]) + 1}: ")
    assert words in problem


def test_all_mistakes_come_at_once_in_the_order_of_the_file(load):
    text = (
        "goal: {released: nothing}\n"
        "objects: {a: {type: peg, size: 20}}\n"
        "frames: {f: {position: [1, 2 mm, 3 mm]}}\n"
        "devices: {arm: {type: ur5}}\n"
        "colour: red\n"
    )
    unknown, *found = problems(load, text, gap="1mm")
    assert unknown.startswith("--set cell.gap")
    assert [int(problem.split(":")[1]) for problem in found] == [1, 2, 3, 4, 5]


def test_the_manuals_cells_load(load):
    page = (Path(__file__).parents[2] / "docs/cells.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    assert len(examples) >= 2
    for example in examples:
        assert load(example).rig.limbs


@pytest.mark.parametrize("grouped", [False, True])
@pytest.mark.parametrize("key", ["shape: round", "size: 10 mm"])
def test_a_hole_must_state_how_its_peg_differs_from_the_default(load, key, grouped):
    def cell(of_hole):
        group = ", at_each: $frames.row" * grouped
        goal = f"each: {{of: peg, goal: {{{INSIDE}}}}}" if grouped else INSIDE
        return (
            f"{ARM}frames: {{row: {{grid: {{count: [3], pitch: [1 m]}}}}}}\ngoal: {{{goal}}}\n"
            f"objects:\n  peg: {{type: peg, {key}{group}}}\n"
            f"  socket: {{type: hole{group}, {of_hole}}}"
        )

    (problem,) = problems(load, cell("clearance: 0.1 mm"))
    assert problem.startswith("cell.yaml:6:11: ")
    assert f'give socket "{key}"' in problem
    assert load(cell(key))
    assert load(cell("shape: square, size: 20 mm"))


def test_a_shipped_hole_is_not_left_behind_by_its_peg(load):
    (problem,) = problems(load, "extends: peg_in_hole\nobjects: {peg: {size: 1 cm}}")
    assert problem.startswith("cell.yaml:2:23: socket does not take its size from peg")
    assert load("extends: peg_in_hole\nobjects: {peg: {size: 2 cm}}")
    assert load("extends: peg_in_hole\nobjects: {peg: {size: 1 cm}, socket: {size: 2 cm}}")


def test_an_inherited_input_may_lose_its_reader(load):
    cell = load("extends: peg_in_hole\ninputs: {size: 1 cm}\nobjects: null\ngoal: null")
    assert cell.inputs["size"] == 0.01


def test_a_new_position_must_say_whether_the_inherited_parent_stays(load):
    frames = "tray: {position: [1 m, 0 m, 0 m]}, slot: {parent: $frames.tray}"
    Path("base.yaml").write_text(f"{ARM}frames: {{{frames}}}")
    text = "extends: base.yaml\nframes:\n  slot:\n    position: [2 m, 0 m, 0 m]\n    "
    (problem,) = problems(load, text)
    assert problem.startswith("cell.yaml:4:5: ")
    assert '"parent: $frames.tray" to keep that, or "parent: null"' in problem
    assert load(text + "parent: $frames.tray").frames["slot"].position[0] == 3
    assert load(text + "parent: null").frames["slot"].position[0] == 2


def test_inherited_goals_may_be_dropped_on_purpose(load):
    assert load("extends: peg_in_hole\ngoal: {all: null, damage: 25 N}").goal.all == ()
    assert (
        len(load("extends: peg_in_hole\ngoal: {all: [gentle: 9 N, released: peg]}").goal.all) == 2
    )
