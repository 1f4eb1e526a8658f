"""Lifting parts that are heavy, stuck or in a socket, in MuJoCo."""

from math import radians

import pytest

from tactree import Failure, Pose
from tactree.skills.grasping import pick
from tactree.skills.regrasping import regrasp
from tactree.testing import SimBench

DEVICES = "devices: {arm: {type: panda}, gripper: {type: franka_hand}, wrist: {type: force_torque}}"
AT, SPOT = "at: {position: [0.5 m, 0 m, 0 m]}", Pose((0.5, 0, 0))
SOCKET = """{
  socket: {type: hole, at: {position: [0.5 m, 0 m, 30 mm]}, size: 20 mm, clearance: 0.2 mm},
  peg: {type: peg, at: {position: [0.5 m, 0 m, 15 mm]}, size: 20 mm}}"""


@pytest.fixture
def bench(tmp_path):
    def bench(objects, seed=0, limit=35):
        text = f"{DEVICES}\nlimits: {{force: {limit} N}}\nobjects: {objects}"
        (tmp_path / "cell.yaml").write_text(text)
        return SimBench(tmp_path / "cell.yaml", seed)

    return bench


def peg(mass, friction=0.7):
    return f"{{peg: {{type: peg, {AT}, mass: {mass} kg, grip_friction: {friction}}}}}"


def test_a_regrasp_does_not_let_a_heavy_part_fall(bench):
    with bench(peg(2.2), 1) as robot:
        robot.run(pick, at=SPOT, force=70)
        robot.run(regrasp)
        assert robot.peak_force < 39


def test_a_heavy_part_stays_at_the_height_of_its_lift(bench):
    with bench(peg(2)) as robot:
        robot.run(pick, at=SPOT, lift=0.01)
        robot.step(30)
        assert robot.backend.world.pose("peg").z == pytest.approx(0.01, abs=0.002)


@pytest.mark.parametrize("off", [-0.008, 0.015])
def test_a_pick_gives_way_to_a_part_that_stands_in_a_socket(bench, off):
    with bench(SOCKET) as robot:
        robot.run(pick, at=Pose((0.5, off, 0.015)))
        assert robot.peak_force < 30
        assert robot.gripper.source.y == pytest.approx(0, abs=0.001)


@pytest.mark.parametrize("yaw", [-5, 2, 5])
def test_a_pick_does_not_wedge_a_part_that_is_turned_in_its_socket(bench, yaw):
    for seed in range(3):
        with bench(SOCKET, seed) as robot:
            robot.run(pick, at=Pose((0.5, 0, 0.015), rpy=(0, 0, radians(yaw))))
            assert robot.peak_force < 30 and robot.backend.world.pose("peg").z > 0.06


@pytest.mark.parametrize("friction", [0.08, 0.2])
def test_a_pick_of_a_part_that_is_stuck_does_not_pass_for_a_lift(bench, friction):
    part = f"{{part: {{type: box, {AT}, size: [4 cm, 4 cm, 5 cm], grip_friction: {friction}}}}}"
    with bench(part) as robot, pytest.raises(Failure, match="holds the part down"):
        robot.run(pick, at=SPOT, lift=0.01)


def test_nor_does_a_regrasp_that_is_too_light(bench):
    with bench(peg(1.5, friction=0.2)) as robot:
        robot.run(pick, at=SPOT, force=70)
        with pytest.raises(Failure, match="holds the part down"):
            robot.run(regrasp, force=30, lift=0.01)


@pytest.mark.parametrize(
    ("mass", "off", "friction"), [(0.6, 150, 0.7), (1.2, 60, 0.7), (0.4, 170, 0.3)]
)
def test_a_bar_that_tips_is_lifted_but_not_weighed(bench, mass, off, friction):
    sizes = f"width: 30 mm, height: 30 mm, length: 400 mm, centre: {{x: {off} mm}}"
    stuff = f"mass: {mass} kg, grip_friction: {friction}"
    bar = f"{{bar: {{type: solid, shape: box, {AT}, {sizes}, {stuff}}}}}"
    with bench(bar) as robot:
        robot.run(pick, at=SPOT, height=0.015)
    with bench(bar) as robot, pytest.raises(Failure, match="cannot be weighed"):
        robot.run(pick, at=SPOT, height=0.015, heaviest=30)


def test_a_part_of_over_half_the_force_limit_rises_slowly(bench):
    with bench(peg(0.6), limit=10) as robot:
        robot.run(pick, at=SPOT)
        assert robot.backend.world.pose("peg").z == pytest.approx(0.05, abs=0.002)


def test_a_part_too_heavy_for_the_force_limit_is_told_from_an_obstacle(bench):
    with bench(peg(0.9), limit=8) as robot, pytest.raises(Failure, match="limit of 8 N"):
        robot.run(pick, at=SPOT)


def test_a_regrasp_says_what_it_would_press_with(bench):
    with bench(peg(0.05), limit=5) as robot:
        robot.run(pick, at=SPOT)
        with pytest.raises(Failure, match=r"its weight and 6 N, or 6\.\d N"):
            robot.run(regrasp)
