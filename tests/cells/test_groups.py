"""Objects that are repeated over frames, and goals over them."""

import pytest

from tactree import InputError, load, load_cell
from tactree.cells.variation import draw_scene
from tactree.core.chance import Dice

CELL = """
devices: {arm: {type: panda}}
frames:
  row: {position: [400 mm, 0 mm, 0 mm], grid: {count: [COUNT], pitch: [50 mm]}}
  pair: {grid: {count: [2], pitch: [50 mm]}}
objects:
  stands: {type: box, at_each: $frames.row, size: [30 mm, 30 mm, 10 mm], vary: {z: 2 mm}}
  holes: {type: hole, at_each: $frames.pair}
  pegs:
    type: peg
    at_each: $frames.row
    at: {position: [0 mm, 0 mm, 10 mm]}
    "on": stands
    chance: 0.75
    oversize: {chance: 0.2, by: 1 mm}
"""


@pytest.fixture
def cell(tmp_path):
    def read(more="", count=4, text=CELL):
        (tmp_path / "cell.yaml").write_text(text.replace("COUNT", str(count)) + more)
        return load_cell(tmp_path / "cell.yaml")

    return read


def test_each_member_has_its_own_stand_and_its_own_luck(cell):
    room, sizes = cell(), []
    for seed in range(100):
        scene = draw_scene(room.objects, room.friction, Dice(seed))
        for index in range(4):
            peg, stand = scene.objects[f"pegs.{index}"], scene.objects[f"stands.{index}"]
            if f"pegs.{index}" in scene.absent:
                assert peg.at.distance_to(stand.at) > 10
                continue
            assert peg.at.position == pytest.approx((0.4 + 0.05 * index, 0, stand.at.z + 0.01))
            assert (peg.size > 0.02) == (f"pegs.{index}" in scene.oversize)
            sizes.append(round(peg.size * 1e3))
    assert len(sizes) == pytest.approx(300, abs=25)
    assert sizes.count(21) == pytest.approx(60, abs=20)


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ("each: {of: peg, counted_in: n}", 'no group "peg"; did you mean "pegs"'),
        ("each: {of: pegs}", "needs a goal, counted_in or both"),
        ("each: {of: pegs, goal: {inside: {part: pegs, of: holes, depth: 1 mm}}}", '"holes.3"'),
        ("released: pegs", 'no object "pegs"'),
    ],
)
def test_a_goal_must_fit_the_groups(cell, goal, message):
    with pytest.raises(InputError, match=message):
        cell(f"goal: {{{goal}}}")


def test_groups_that_go_in_step_need_one_length(cell):
    with pytest.raises(InputError, match="pegs is on holes, a group of 2"):
        cell(text=CELL.replace('"on": stands', '"on": holes'))


def test_too_many_members_are_refused(cell):
    with pytest.raises(InputError, match="at most 200"):
        cell(count=5000)


def test_an_mjcf_objects_fixed_geoms_count_as_its_own(tmp_path):
    (tmp_path / "post.xml").write_text(
        '<mujoco><worldbody><geom type="box" size=".02 .02 .1"/></worldbody></mujoco>'
    )
    (tmp_path / "cell.yaml").write_text("""
devices: {arm: {type: panda}}
objects:
  post: {mjcf: post.xml, at: {position: [0 mm, 300 mm, 0 mm]}}
  peg: {type: peg, at: {position: [0 mm, 300 mm, 100 mm]}}
goal: {all: [untouched: post, untouched: peg, clear: {of: post, by: 480 mm}]}
""")
    (tmp_path / "tree.yaml").write_text("cell: cell.yaml\ndo: [wait: 50 ms]")
    post, peg, near = load(tmp_path / "tree.yaml").run().unmet
    assert "peg touched post" in post and "post/geom 0 touched peg" in peg and "from post" in near


def test_what_befalls_a_member_in_mid_trial_is_judged(tmp_path):
    """A weight rests on the second button, and is gone by the end."""
    (tmp_path / "button.xml").write_text(
        '<mujoco><worldbody><body pos="0 0 .1"><joint name="travel" type="slide" stiffness="9e3"'
        ' damping="90"/><geom type="box" size=".02 .02 .01"/></body></worldbody></mujoco>'
    )
    (tmp_path / "cell.yaml").write_text("""
devices: {arm: {type: panda}}
frames: {row: {position: [0 mm, 500 mm, 0 mm], grid: {count: [2], pitch: [100 mm]}}}
objects:
  buttons: {mjcf: button.xml, at_each: $frames.row}
  weight:
    {type: box, at: {position: [100 mm, 500 mm, 110 mm]}, size: [2 cm, 2 cm, 2 cm], mass: 1 kg}
faults: [{missing: weight, at: 0.1 s}]
goal:
  each: {of: buttons, goal: {mechanism: {joint: buttons/travel, push: 5 N}, untouched: buttons}}
""")
    (tmp_path / "tree.yaml").write_text("cell: cell.yaml\ndo: [wait: 0.2 s]")
    strained, touched = load(tmp_path / "tree.yaml").run().unmet
    assert "push on buttons.1/travel" in strained and "weight touched buttons.1" in touched
