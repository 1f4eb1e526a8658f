"""The skills that feel their way, against a keep-out volume with nothing in it to feel."""

from math import pi

import pytest

from tactree import Failure, Pose
from tactree.skills.clicking import press_until_click
from tactree.skills.contact import guarded_move, press
from tactree.skills.grasping import pick
from tactree.skills.motion import move_to
from tactree.skills.turning import turn
from tactree.testing import FakeBench, SimBench

CELL = """
devices:
  arm: {type: panda}
  gripper: {type: franka_hand}
  wrist: {type: force_torque}
keep_out:
  slab: {at: {position: [450 mm, 0 mm, 0 mm]}, size: [300 mm, 300 mm, 170 mm]}
  wall: {at: {position: [450 mm, 200 mm, 0 mm]}, size: [300 mm, 10 mm, 300 mm]}
"""
START, TOUCHING = Pose((0.45, 0, 0.2), rpy=(pi, 0, 0)), 0.1785
"""The fingertips end 8.5 mm beyond the tool point, and the margin is 10 mm."""
PUSHES = [(guarded_move, {}), (press, {"force": 10}), (press_until_click, {"speed": 0.005})]


@pytest.fixture(params=[FakeBench, SimBench])
def bench(request, tmp_path):
    (cell := tmp_path / "cell.yaml").write_text(CELL)
    with request.param(cell) as robot:
        robot.run(move_to, pose=START)
        yield robot


@pytest.mark.parametrize(("skill", "ports"), PUSHES)
def test_a_push_sets_out_and_ends_short_of_the_volume_however_often_it_is_tried(
    bench, skill, ports
):
    for _ in range(8):
        with pytest.raises(Failure, match=r"blocked.*keep_out volume slab"):
            bench.run(skill, direction=[0, 0, -1], travel=0.05, **ports)
        bench.step(30)
        assert TOUCHING + 0.005 < bench.arm.state.pose.z < TOUCHING + 0.015


@pytest.mark.parametrize(("skill", "ports"), PUSHES)
def test_a_push_away_from_the_volume_is_not_hindered(bench, skill, ports):
    with pytest.raises(Failure, match="no_contact"):
        bench.run(skill, direction=[0, 0, 1], travel=0.015, **ports)


def test_an_arc_through_a_volume_is_refused_before_it_starts(bench):
    hinge, before = Pose((0.25, 0, 0)), bench.time
    with pytest.raises(Failure, match=r"blocked.*keep_out volume wall"):
        bench.run(turn, about=hinge, by=pi / 4)
    assert bench.time - before <= 0.011
    assert bench.run(turn, about=hinge, by=0.05) == pytest.approx(0.05, abs=0.005)


def test_a_lift_into_a_volume_is_not_blamed_on_the_part(tmp_path):
    (cell := tmp_path / "cell.yaml").write_text("""
devices:
  arm:
    type: panda
    carries: {bar: {at: {position: [0 m, 0 m, 0 m]}, size: [40 cm, 2 cm, 2 cm], held: true}}
  gripper: {type: franka_hand}
keep_out: {shelf: {at: {position: [650 mm, 0 mm, 260 mm]}, size: [50 mm, 50 mm, 10 mm]}}
""")
    with FakeBench(cell) as robot:
        robot.add_part(width=0.02)
        with pytest.raises(Failure, match="volume shelf") as caught:
            robot.run(pick, at=Pose((0.45, 0, 0.2)))
    assert robot.gripper.state.holding and "stuck" not in caught.value.message
