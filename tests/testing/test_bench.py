import subprocess
import sys

import numpy as np
import pytest

from tactree import (
    Abort,
    Arm,
    ArmView,
    Direction,
    Failure,
    Force,
    ForceSensor,
    InputError,
    Length,
    Pose,
    Positive,
    Speed,
    skill,
    tick,
)
from tactree.cells.judge import Verdict
from tactree.skills.contact import force_below, guarded_move
from tactree.skills.grasping import close_gripper, holding, pick
from tactree.skills.motion import move_to
from tactree.testing import FakeBench, SimBench


@skill(fails=["no_contact"])
async def touch(
    arm: Arm, *, direction: Direction, travel: Length, speed: Speed = 0.02, force: Force = 5.0
) -> Pose:
    start, moved = arm.state.pose, 0.0
    while arm.state.wrench.force @ -direction < force:
        if moved > travel:
            raise Failure("no_contact", f"nothing within {travel * 1e3:.0f} mm")
        arm.track(start.shifted(direction * moved))
        moved += speed * await tick()
    return arm.state.pose


@skill
async def echo(
    arm: ArmView, *, way: Direction, gaps: list[Positive[Length]] = (), at: Pose | None = None
) -> tuple:
    return way, gaps, at


@skill
async def watch(wrist: ForceSensor) -> None:
    while True:
        await tick()


def test_stops_on_the_table(robot):
    table = robot.add_wall(z=robot.arm.state.pose.position[2] - 0.03)
    pose = robot.run(touch, direction=[0, 0, -1], travel=0.05)
    assert pose.position[2] == pytest.approx(table.z, abs=1e-3)


def test_ports_take_si_numbers_or_what_a_tree_would_say(robot):
    way, gaps, at = robot.run(echo, way=[0, 3, 4], gaps=["10 mm", 0.02], at="$frames.hole")
    assert [*way, *gaps, at.x] == pytest.approx([0, 0.6, 0.8, 0.01, 0.02, 0.5])
    way, _, at = robot.run(echo, way={"axis": "z", "frame": "tool"}, at={"position": ["1 m"] * 3})
    assert [*way, at.z] == pytest.approx([0, 0, -1, 1])


@pytest.mark.parametrize(
    ("ports", "message"),
    [
        ({"wya": "z"}, 'no port "wya"; did you mean "way"'),
        ({}, 'needs the port "way"'),
        ({"way": [0, 0, 0]}, "points nowhere"),
        ({"way": [0, 1]}, "way needs a direction"),
        ({"way": "z", "gaps": ["5 N"]}, "gaps needs a length"),
        ({"way": "z", "gaps": [-0.1]}, "gaps must be above"),
        ({"way": "z", "gaps": [np.nan]}, "gaps needs a length"),
        ({"way": "z", "at": 3}, "at needs a pose"),
        ({"way": "z", "arm": "amr"}, 'did you mean "arm"'),
    ],
)
def test_ports_that_a_tree_would_refuse_are_refused(robot, ports, message):
    with pytest.raises(InputError, match=message):
        robot.run(echo, **ports)


def test_a_skill_that_never_ends_is_halted_at_the_time_limit(robot):
    robot.time_limit = 0.2
    with pytest.raises(Abort, match="time_limit"):
        robot.run(touch, direction="-z", travel=1)
    assert (robot.time, robot.commands[-1].action) == (pytest.approx(0.2), "hold")


def test_every_command_is_kept_with_its_time(robot):
    top = robot.arm.state.pose.z
    with pytest.raises(Failure, match="no_contact"):
        robot.run(touch, direction="-z", travel="2.5 mm", speed="100 mm/s")
    robot.add_part(width=0.07)
    robot.run(close_gripper, force=50)
    told = [(each.time, each.action) for each in robot.commands]
    assert told == [(0, "track"), (0.01, "track"), (0.02, "track"), (0.03, "hold"), (0.03, "grasp")]
    assert robot.commands[2].target.pose.z == pytest.approx(top - 0.002)
    assert robot.commands[4].target.force == 50


@pytest.mark.parametrize("ticks", [0, 1, 7])
def test_a_skill_can_be_halted_at_any_tick(robot, ticks):
    started = robot.start(touch, direction="-z", travel=0.05)
    assert started.step(ticks)
    started.halt()
    there = robot.arm.state.pose
    robot.step(5)
    assert [each.action for each in robot.commands] == ["track"] * ticks + ["hold"]
    assert (started.status, robot.arm.state.pose) == ("halted", there)


def test_skills_run_side_by_side_unless_they_claim_one_actuator(robot):
    watcher, mover = robot.start(watch), robot.start(touch, direction="-z", travel="1 mm")
    with pytest.raises(Abort, match="conflict"):
        robot.start(touch, direction="z", travel=0.01)
    robot.step(20)
    assert (watcher.status, mover.failure.reason) == ("running", "no_contact")


def test_a_scripted_sequence_starts_now_and_its_last_reading_stays(robot):
    robot.step(3)
    robot.script_wrench([(0, 0, 1), (0, 0, 9), (0, 0, 2)])
    answers = []
    for _ in range(4):
        answers.append(robot.run(force_below, limit="5 N"))
        robot.step()
    assert (answers, robot.arm.state.wrench.magnitude) == ([True, False, True, True], 2)


def test_sensors_can_be_scripted_as_functions_of_time(robot):
    robot.script_wrench(lambda time: (0, 0, 21 * time))
    robot.script_gripper(lambda time: {"holding": time < 0.2})
    assert robot.run(holding)
    robot.run(touch, direction="-z", travel=0.05)
    assert (robot.time, robot.run(holding)) == (pytest.approx(0.24), False)


@pytest.mark.parametrize(
    ("defect", "reason", "when"),
    [
        ("frozen", "sensor_stale", 0.13),
        ("nan", "sensor_not_finite", 0.1),
        ("lost", "device_lost", 0.1),
    ],
)
def test_a_broken_sensor_aborts_and_the_arm_holds(robot, defect, reason, when):
    robot.break_sensor("wrist", defect, at=0.1)
    with pytest.raises(Abort, match=reason):
        robot.run(touch, direction="-z", travel=0.05)
    assert (robot.time, robot.commands[-1].action) == (pytest.approx(when), "hold")


@pytest.mark.parametrize("defect", ["frozen", "nan", "lost"])
def test_a_broken_sensor_gives_the_same_abort_as_in_mujoco(robot, sim_robot, defect):
    aborts = []
    for bench in (robot, sim_robot("peg_in_hole")):
        bench.break_sensor("wrist", defect)
        with pytest.raises(Abort) as raised:
            bench.step(5)
        aborts.append(str(raised.value))
    assert aborts[0] == aborts[1]


@pytest.mark.parametrize("defect", ["frozen", "nan", "lost"])
def test_a_broken_optional_sensor_only_fails_the_skills_that_need_it(tmp_path, defect):
    cell = tmp_path / "cell.yaml"
    cell.write_text("extends: fake\ndevices: {wrist: {type: force_torque, optional: true}}")
    with FakeBench(cell) as robot, pytest.raises(Failure, match="unavailable"):
        robot.break_sensor("wrist", defect, at=0.05)
        robot.run(watch)


def test_a_tree_runs_on_the_robot_as_the_test_has_set_it_up(robot):
    table = robot.add_wall(z=robot.arm.state.pose.z - 0.002)
    result = robot.run_tree("do: [touch: {direction: -z, travel: 1 cm, as: top}]", skills=touch)
    assert result.variables["top"]["position"][2] == pytest.approx(table.z, abs=1e-4)
    assert [each.time for each in robot.commands[:2]] == [0, 0.01]
    assert (robot.commands[-1].time, robot.commands[-1].action) == (result.seconds, "hold")


def test_the_same_kit_drives_mujoco(sim_robot):
    robot = sim_robot("peg_in_hole", seed=1)
    before = robot.true_pose("peg").z
    robot.run(pick, at="$frames.peg", lift="50 mm")
    assert robot.true_pose("peg").z - before == pytest.approx(0.05, abs=0.004)
    assert not robot.verdict().met
    robot.run(move_to, pose=robot.arm.state.pose.shifted((0, 0, 0.01)))
    robot.run(guarded_move, direction="-z", travel="100 mm")
    assert robot.true_pose("peg").z == pytest.approx(before, abs=0.002)


def test_the_plugin_costs_other_projects_nothing():
    code = "import sys, tactree.testing.plugin; print({'numpy', 'yaml'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_clean_up_is_neither_skipped_nor_cut_short_on_a_halt(robot):
    tree = """
    do:
      - timeout:
          after: 50 ms
          do: [try: {do: [touch: {direction: -z, travel: 1 m}], finally: [retract: {by: 20 mm}]}]
    """
    top = robot.arm.state.pose.z
    assert robot.run_tree(tree, skills=touch).reason == "timeout"
    assert robot.arm.state.pose.z - top == pytest.approx(0.02 - 0.0008, abs=2e-4)


def test_a_verdict_is_false_while_the_goal_is_unmet(sim_robot):
    robot = sim_robot("peg_in_hole")
    assert not robot.verdict() and Verdict((), {})
    result = robot.run_tree("do: [succeed]")
    assert result.goal_met is False and result.unmet and result.metrics


def test_a_failure_that_the_test_never_looked_at_is_raised_as_the_bench_closes():
    with pytest.raises(Failure, match=r"(?s)no_contact.*never looked"), FakeBench() as robot:
        touching = robot.start(touch, direction="-z", travel="1 mm")
        assert touching.status == "running"
        robot.step(20)
        robot.run(move_to, pose=robot.arm.state.pose)


def test_an_overlooked_failure_does_not_hide_the_tests_own_error():
    with pytest.raises(KeyError), FakeBench() as robot:
        robot.start(touch, direction="-z", travel="1 mm").step(20)
        raise KeyError


@pytest.mark.parametrize(("stated", "seconds"), [("0.1 s", 0.1), ("0.5 s", 0.5), ("none", 0.3)])
def test_a_tree_keeps_its_own_time_limit_unless_it_is_endless(robot, stated, seconds):
    robot.time_limit = 0.3
    result = robot.run_tree(f"time_limit: {stated}\ndo: [wait: 1 s]")
    assert (result.reason, result.seconds) == ("time_limit", pytest.approx(seconds))


def test_a_setting_spelt_as_for_a_tree_is_told_its_own_name():
    with pytest.raises(InputError, match='here it is just "size"'):
        SimBench("peg_in_hole", settings={"cell.size": "12 mm"})
