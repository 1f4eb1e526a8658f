"""A coupled primitive on the fake robot, whose wall gives the force in closed form."""

from dataclasses import replace

import numpy as np
import pytest

from tactree import Failure, Pose
from tactree.skills.playback import play_trajectory
from tactree.testing.fake_bench import FakeBench
from tests.skills.motions import HOME, ease, line, path, phase, saved, track

FLOOR, FORCE, STIFFNESS = 0.19, 8.0, 2000.0


def pressing(folder, weight=12.0, lift=False):
    """Down onto the floor, and along it with 8 N. At a rate of 0.5 it lasts 4 s."""
    leader = line(HOME, HOME + (0, 0.03, 0), ease(1, 2))
    leader[:, 2] -= (0.01 + FORCE / STIFFNESS) * (ease(0, 0.6) - lift * ease(1.5, 2))
    tool = np.column_stack((leader[:, :2], leader[:, 2].clip(min=FLOOR)))
    felt = STIFFNESS * (tool - leader)[:, 2]
    shown = phase(path(track(tool), track(leader), fz=felt, stiffness=STIFFNESS))
    return saved(folder, press=replace(shown, coupling=np.array([[0, 0, weight, 0, 0, 0]])))


def play(robot, model, ticks=460, **ports):
    started = robot.start(play_trajectory, model=model, rate=0.5, speed=0.25, **ports)
    started.step(ticks)
    return started


@pytest.mark.parametrize("off", [-0.006, 0.005])
def test_presses_as_demonstrated_on_a_floor_at_another_height(robot, tmp_path, off):
    robot.add_wall(z=FLOOR + off)
    started = play(robot, pressing(tmp_path))
    assert robot.arm.state.wrench.force[2] == pytest.approx(FORCE, abs=0.2)
    assert started.finish().z == pytest.approx(FLOOR + off, abs=1e-3)


def test_seeking_a_low_floor_adds_no_speed_to_the_landing(robot, tmp_path):
    robot.add_wall(z=FLOOR - 0.008)
    play(robot, pressing(tmp_path, weight=25))
    heights = np.array([each.target.pose.z for each in robot.commands if each.action == "track"])
    late = -np.diff(heights[heights < FLOOR - 0.002]) / 0.01
    assert late.max() == pytest.approx(0.015, abs=0.003)


def test_with_zero_weights_the_spring_takes_up_the_difference(robot, tmp_path):
    robot.add_wall(z=FLOOR + 0.002)
    play(robot, pressing(tmp_path, weight=0))
    assert robot.arm.state.wrench.force[2] == pytest.approx(FORCE + 0.002 * STIFFNESS, rel=0.1)


def test_in_the_air_it_returns_to_the_path(robot, tmp_path):
    robot.add_wall(z=FLOOR - 0.007)
    end = robot.run(play_trajectory, model=pressing(tmp_path, lift=True), rate=0.5, tolerance=0.001)
    assert end.z == pytest.approx(HOME[2], abs=0.001)


def test_with_no_floor_it_stays_within_its_bound_and_fails(robot, tmp_path):
    with pytest.raises(Failure, match="within 6 mm") as failed:
        robot.run(play_trajectory, model=pressing(tmp_path), correction=0.006)
    assert failed.value.reason == "out_of_range"
    lowest = min(each.target.pose.z for each in robot.commands if each.action == "track")
    assert lowest == pytest.approx(FLOOR - FORCE / STIFFNESS - 0.006, abs=1e-4)


@pytest.mark.parametrize(
    ("fence", "reason", "words"),
    [
        (
            "limits: {workspace: {min: [0 m, -1 m, 180 mm], max: [1 m, 1 m, 1 m]}}",
            "unreachable",
            "corrected",
        ),
        (
            "keep_out: {it: {at: {position: [450 mm, 0 m, 0 m]}, size: [1 dm, 1 dm, 160 mm]}}",
            "blocked",
            "volume it",
        ),
    ],
)
def test_a_correction_is_held_to_the_cells_fences(tmp_path, fence, reason, words):
    (cell := tmp_path / "cell.yaml").write_text(f"extends: fake\n{fence}\n")
    robot = FakeBench(cell)
    with pytest.raises(Failure, match=words) as failed:
        robot.run(play_trajectory, model=pressing(tmp_path), rate=0.5, correction=0.05)
    assert failed.value.reason == reason
    assert 0.177 < robot.arm.state.pose.z < FLOOR - FORCE / STIFFNESS  # The plan itself was clear.


def test_a_halted_playback_goes_on_with_its_correction(robot, tmp_path):
    robot.add_wall(z=FLOOR + 0.008)
    play(robot, model := pressing(tmp_path), 280).halt()
    started, forces = play(robot, model, 1), []
    while started.running:
        started.step()
        forces.append(robot.arm.state.wrench.force[2])
    started.finish()
    assert max(forces) == pytest.approx(FORCE, abs=2)


def test_only_the_last_phase_ends_at_a_new_goal(robot, tmp_path):
    middle, goal = HOME + (0, 0.1, 0), Pose(HOME + (0.02, 0.1, 0.01), rpy=(np.pi, 0, 0.2))
    out, on = (
        phase(path(track(line(*ends)))) for ends in ((HOME, middle), (middle, middle + (0.1, 0, 0)))
    )
    started = robot.start(play_trajectory, model=saved(tmp_path, out=out, on=on), goal=goal)
    started.step_until(lambda: robot.arm.state.pose.y > 0.0995)
    assert robot.arm.state.position == pytest.approx(middle, abs=1e-3)
    assert started.finish().distance_to(goal) < 1e-3
    assert started.result.angle_to(goal) < 0.01


def test_a_goal_out_of_reach_moves_nothing(robot, tmp_path):
    with pytest.raises(Failure) as failed:
        robot.run(
            play_trajectory, model=pressing(tmp_path), goal=Pose((1.5, 0, 0.2), rpy=(np.pi, 0, 0))
        )
    assert failed.value.reason == "unreachable"
    assert not any(each.action == "track" for each in robot.commands)
