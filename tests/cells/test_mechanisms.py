"""The joints of an MJCF object: what a cell redraws, and the loads that the judge follows."""

from math import degrees

import mujoco
import pytest
from pytest import approx

from tactree import InputError
from tactree.testing import SimBench

MJCF = """<mujoco><worldbody>
<body><joint name="rod" type="slide"/><geom size="0.01" mass="1" pos="0 0 0.5"/></body>
<body pos="0 0.2 0"><joint name="lid" axis="0 1 0" range="-10 10"/>
  <geom size="0.01" mass="1" pos="0.1 0 0.01" solref="0.004 1"/></body>
</worldbody></mujoco>"""


def opened(folder, joints="", goal="null", seed=0):
    (folder / "thing.xml").write_text(MJCF)
    thing = f"{{mjcf: thing.xml, at: {{position: [1 m, 0 m, 0 m]}}, {joints}}}"
    cell = f"devices: {{arm: {{type: panda}}}}\nobjects: {{thing: {thing}}}\ngoal: {goal}"
    (folder / "cell.yaml").write_text(cell)
    return SimBench(folder / "cell.yaml", seed)


@pytest.mark.parametrize(("position", "force"), [(-1, 0), (1, 4), (2.5, 6), (9, 4)])
def test_a_curve_pushes_back_as_drawn(tmp_path, position, force):
    curve = "[[0 mm, 0], [2 mm, 1], [3 mm, 0.5]]"
    world = opened(tmp_path, f"slides: {{rod: {{load: 8 N, curve: {curve}}}}}").backend.world
    world.data.joint("thing/rod").qpos = position / 1e3
    mujoco.mj_forward(world.model, world.data)
    assert world.data.joint("thing/rod").qfrc_passive == approx(-force)


def test_a_stop_is_drawn_for_each_seed_and_the_other_stays(tmp_path):
    hinge = "hinges: {lid: {max: {between: [60 deg, 70 deg]}}}"
    worlds = (opened(tmp_path, hinge, seed=seed).backend.world for seed in (0, 1))
    (low, first), (_, second) = (map(degrees, w.model.joint("thing/lid").range) for w in worlds)
    assert low == approx(-10) and 60 < first < 70 and 60 < second < 70 and first != second


def test_the_judge_measures_the_table_bearing_a_lid(tmp_path):
    goal = "{mechanism: {joint: thing/lid, push: 1 N, side_load: 5 N, twist: 2 Nm, bending: 1 Nm}}"
    robot = opened(tmp_path, goal=goal)
    robot.step(20)
    verdict = robot.verdict()
    loads = [verdict.metrics[f"thing/lid.{x}"] for x in ("push", "side_load", "twist", "bending")]
    assert loads == approx([0, 9.81, 0.981, 0], rel=0.15, abs=1e-3)
    assert len(verdict.unmet) == 1 and "side load" in verdict.unmet[0]


@pytest.mark.parametrize(
    ("joints", "goal", "complaint"),
    [
        ("slides: {lid: {max: 1 mm}}", "null", 'no slide "lid"'),
        ("slides: {rod: {load: 1 N}}", "null", "both or neither"),
        ("hinges: {lid: {min: 5 deg, max: 1 deg}}", "null", "below its max"),
        ("", "{mechanism: {joint: thing/lit, ends_at: max}}", 'did you mean "thing/lid"'),
    ],
)
def test_a_mistake_is_named(tmp_path, joints, goal, complaint):
    with pytest.raises(InputError, match=complaint):
        opened(tmp_path, joints, goal)
