"""`assemble` by feel and `force_insert` in MuJoCo, and the honesty of the physics under them."""

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Failure, Pose
from tactree.runs.run import Observer
from tactree.skills.execution import perform
from tactree.skills.fitting import Fit
from tactree.skills.grasping import pick, place
from tactree.skills.insertion import force_insert
from tactree.skills.seat_check import check_walls
from tactree.testing import SimBench
from tests.conditions import BY_FEEL


def assemble(**cell):
    settings = {f"cell.{key}": value for key, value in cell.items()}
    return tactree.load("assemble", settings=BY_FEEL | settings)


def holding_the_peg(seed=0, **cell):
    task = assemble(**cell)
    robot, frames = task.start(seed).robot, task.cell.frames
    perform(robot, pick, at=frames["peg"])
    perform(robot, place, above=frames["hole"])
    return robot, frames["hole"]


def depth(robot):
    return robot.world.pose("socket").z - robot.world.pose("peg").z


@pytest.mark.parametrize("shape", ["square", "triangle", "pentagon", "hexagon", "round"])
@pytest.mark.parametrize("arm", ["panda", "fr3"])
def test_assemble_meets_the_judges_goal(shape, arm):
    result = assemble(shape=shape, arm=arm).run(seed=5000)
    assert (result.status, result.goal_met) == ("success", True)


def test_pick_takes_a_wide_round_peg_squarely():
    """Friction in the joints alone would leave it half a degree askew, or more."""
    robot, _ = holding_the_peg(shape="round", size="36 mm")
    across_the_pads = robot.devices["arm"].state.pose.axis("y")
    assert abs(robot.world.pose("peg").axis("z") @ across_the_pads) < np.radians(0.3)


def test_a_narrow_peg_that_slides_past_its_hole_tries_beside_it():
    robot, _ = holding_the_peg(shape="round", size="8 mm")
    believed = robot.devices["arm"].state.pose @ robot.devices["gripper"].part
    off = believed.position - robot.world.pose("peg").position
    hole = robot.world.pose("socket").shifted((off[0] - 0.0012, off[1] + 0.0012, 0))
    perform(robot, force_insert, hole=hole, depth=0.01)
    assert depth(robot) > 0.01


def test_a_seed_gives_one_result_however_many_jobs():
    task = assemble()
    alone, shared = (task.evaluate(4, seed=5000, jobs=jobs).results for jobs in (1, 2))
    assert [r.to_json() for r in alone] == [r.to_json() for r in shared]
    assert len({r.peak_force for r in alone}) == 4


@pytest.mark.parametrize("shape", ["square", "round"])
def test_a_hole_too_small_takes_nothing_and_the_tree_says_so(shape):
    class Deepest(Observer):
        reached = 0.0

        def tick(self, run):
            if run.robot.world.pose("peg").y > 0.05:
                self.reached = max(self.reached, depth(run.robot))

    deepest = Deepest()
    result = assemble(clearance="-0.05 mm", shape=shape).run(seed=5000, observers=[deepest])
    assert result.status == "failure" and result.reason in ("jammed", "no_hole")
    assert result.goal_met is False and deepest.reached < 0.002


@pytest.mark.parametrize(("offset", "enters"), [(0.0, True), (0.0003, False)])
def test_a_straight_push_enters_only_when_it_is_lined_up(offset, enters):
    robot, _ = holding_the_peg()
    robot.world.model.dof_frictionloss[:] = 0  # Or the arm cannot be placed to a few microns.
    arm, world = robot.devices["arm"], robot.world
    above, aim = world.pose("socket") @ Pose([offset, 0, 0.0003]), arm.state.pose
    for _ in range(400):  # The test, unlike a skill, may steer by the truth.
        peg = world.pose("peg")
        aim = aim.shifted(0.04 * (above.position - peg.position))
        aim = aim.rotated(0.04 * peg.turn_to(above), about=peg.position)
        arm.track(aim)
        robot.step()
    assert world.pose("peg").distance_to(above) < 3e-5
    for _ in range(150):
        miss = (above.position - world.pose("peg").position) * (1, 1, 0)
        aim = aim.shifted(0.04 * miss if depth(robot) < 0 else miss * 0)
        arm.track(aim, force_axes="z", wrench=[0, 0, 3 if depth(robot) < 0 else 20])
        robot.step()
    assert depth(robot) > 0.005 if enters else depth(robot) < 0.0002


@pytest.mark.parametrize("shape", ["square", "triangle", "round"])
def test_the_peg_sinks_into_the_walls_by_microns(shape):
    class Gauge(Observer):
        def tick(self, run):
            if run.activity == "corner first":
                depths.append(run.robot.world.penetration("peg", "socket"))

    depths, task = [], assemble(shape=shape)
    for seed in range(5000, 5004):
        assert task.run(seed, observers=[Gauge()]).goal_met
    touching = [value for value in depths if value > 0]
    assert len(touching) > 300 and np.percentile(touching, 99) < 0.02e-3


def test_the_depth_reported_is_at_most_the_true_one():
    robot, hole = holding_the_peg()
    reported = perform(robot, force_insert, hole=hole, depth=0.01)
    assert 0.01 <= reported <= depth(robot) + 0.0005


def test_a_hole_too_shallow_is_a_jam():
    robot, hole = holding_the_peg()
    with pytest.raises(Failure, match="jammed"):
        perform(robot, force_insert, hole=hole, depth=0.017)
    assert depth(robot) == approx(0.015, abs=1e-4)


def test_a_solid_surface_has_no_hole():
    robot, _ = holding_the_peg()
    with pytest.raises(Failure, match="no_hole"):
        perform(
            robot,
            force_insert,
            hole=Pose([0.5, -0.1, robot.world.pose("stand").z + 0.025]),
            depth=0.01,
        )


def test_a_hole_in_mid_air_gives_no_contact():
    robot, hole = holding_the_peg()
    with pytest.raises(Failure, match="no_contact"):
        perform(robot, force_insert, hole=hole.shifted([0, 0, 0.05]), depth=0.01)


def test_a_part_that_no_wall_holds_is_not_taken_for_seated():
    @tactree.skill
    async def check(arm: tactree.Arm, gripper: tactree.Gripper) -> None:
        await check_walls(Fit(arm, hole, gripper.part), 0.8, 0.002, 10)

    robot, hole = holding_the_peg()
    with pytest.raises(Failure, match="no wall holds"):
        perform(robot, check)


def test_the_spiral_finds_a_looser_hole():
    robot, hole = holding_the_peg(clearance="0.5 mm")
    perform(robot, force_insert, hole=hole, depth=0.01, strategy="spiral")
    assert depth(robot) > 0.01


def test_the_spiral_counts_no_depth_for_a_part_that_sits_higher_than_believed(tmp_path):
    (cell := tmp_path / "shallow.yaml").write_text("""
extends: peg_held
inputs: {clearance: 3 mm}
objects: {socket: {depth: 6 mm, vary: null}, peg: {vary: null}}
""")
    with SimBench(cell, 5000) as robot:
        robot.gripper.part @= Pose([0, 0, -0.011])
        with pytest.raises(Failure, match="jammed"):
            robot.run(force_insert, hole=robot.frames["hole"], depth=0.01, strategy="spiral")
        robot.run(force_insert, hole=robot.frames["hole"], depth=0.003, strategy="spiral")
