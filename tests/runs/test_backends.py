import pytest

from tactree import InputError

BUTTON = """<mujoco><worldbody><body name="cap" pos="0 0 0.1">
<joint name="travel" type="slide" axis="1 0 0"/><geom size="0.01"/></body></worldbody></mujoco>"""
CELL = """devices: {arm: {type: panda}}
objects: {panel: {mjcf: panel.xml, at: {position: [70 cm, 0 cm, 0 cm]}}}
goal: """


@pytest.fixture
def task(load, tmp_path):
    def task(goal, mjcf=BUTTON):
        (tmp_path / "panel.xml").write_text(mjcf)
        (tmp_path / "cell.yaml").write_text(CELL + goal)
        return load("do: [succeed]", tmp_path / "cell.yaml")

    return task


def test_a_goal_can_name_what_is_inside_an_mjcf_file(task):
    assert task("{released: panel/cap, joint: {name: panel/travel, max: 1 mm}}").run().goal_met
    assert task("{joint: {name: panel/travel, min: 1 mm}}").run().goal_met is False


def test_a_misspelt_mjcf_name_is_refused_before_anything_moves(task):
    with pytest.raises(InputError) as refusal:
        task("{released: panel/cpa, joint: {name: panel/travl, max: 1 mm}}").start()
    assert [(p.place.line, p.message.partition("; ")[2]) for p in refusal.value.problems] == [
        (3, 'did you mean "panel/cap"?'),
        (3, 'did you mean "panel/travel"?'),
    ]


@pytest.mark.parametrize("mjcf", ["<mujoco", BUTTON.replace('<geom size="0.01"/>', "")])
def test_mjcf_that_mujoco_refuses_is_bad_input_in_its_own_file(task, mjcf):
    with pytest.raises(InputError, match=r"panel\.xml:1:1: "):
        task("{released: panel}", mjcf).start()
