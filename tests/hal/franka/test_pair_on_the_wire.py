"""Two real torque loops, each in its own process, lead and follow over libfranka's protocol."""

import pytest
from pytest import approx

from tactree.cells.loading import load_cell
from tactree.cells.variation import draw_scene
from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.hal.franka.robot import FrankaRobot
from tactree.hal.rehearsal.simulator import Simulator

pytestmark = pytest.mark.wire

ROOM = """
devices:
  arm: {type: fr3}
  wrist: {type: force_torque, arm: arm}
  leader: {type: fr3, base: {position: [0 mm, -1200 mm, 0 mm]}}
objects:
  bench: {type: box, at: {position: [430 mm, 0 mm, 0 mm]}, size: [200 mm, 200 mm, 440 mm]}
"""
"""The follower's probe starts 4 mm above the bench."""


@pytest.fixture
def pair(tmp_path, forked_workers):
    (tmp_path / "room.yaml").write_text(ROOM)
    cell, dice = load_cell(tmp_path / "room.yaml"), Dice(3)
    scene = draw_scene(cell.objects, cell.friction, dice)
    with Simulator(cell.rig, scene, dice) as sim, FrankaRobot(sim.rig) as robot:
        sim.keep_pace_with(robot)
        arm, leader = robot.devices["arm"], robot.devices["leader"]
        for _ in range(5):
            robot.step()
        arm.tare()
        robot.step()
        arm.follow(leader)
        leader.lead(arm, viscosity=0.15)
        yield sim, robot, arm, leader


def wait(robot, ticks):
    for _ in range(ticks):
        robot.step()


def test_a_push_on_the_leader_is_met_by_the_followers_wall_until_a_reflex_parts_them(pair):
    sim, robot, arm, leader = pair
    for force in range(1, 11):
        sim.shove((0, 0, -force), "leader")
        wait(robot, 10)
    wait(robot, 100)
    assert arm.state.wrench.force[2] == approx(10, rel=0.1)
    assert abs(leader.state.joint_speeds).max() < 0.02

    sim.trip_reflex(arm="leader")
    wait(robot, 40)
    assert leader.stopped
    assert arm.state.wrench.magnitude < 3


def test_the_leader_holds_when_the_followers_process_dies(pair):
    sim, robot, _, leader = pair
    wait(robot, 10)
    robot.arms["arm"].worker.process.kill()
    link, start = robot.arms["leader"], leader.state.pose
    with pytest.raises(Abort, match="leader heard nothing from its partner"):
        for _ in range(20):
            link.send()
            link.receive()
    sim.shove((0, 0, -10), "leader")
    for _ in range(50):
        with pytest.raises(Abort):
            link.receive()
    assert leader.state.pose.distance_to(start) < 0.005
