import threading

import numpy as np
import pytest

import tactree
from tactree import Failure, InputError, Pose
from tactree.perception.policy.model import Network
from tactree.skills.contact import tare
from tactree.skills.motion import move_joints, move_to
from tactree.skills.policies import run_policy
from tactree.testing.fake_bench import FakeBench
from tests.policies import STEP_DOWN, constant, declared, linear

ALONG_Y = "{type: move, axes: y, step: 2 mm, travel: 200 mm}"
TURN_JOINT = "{type: joints, joints: [1], step: 0.3 deg, travel: 30 deg}"
BLOCK = """extends: peg_in_hole
devices: {left: null, right: null}
objects:
  block: {type: box, at: {position: [330 mm, 0 mm, 0 mm]}, size: [100 mm, 150 mm, 80 mm]}
"""


def fake(tmp_path, lines):
    (path := tmp_path / "cell.yaml").write_text(f"extends: fake\n{lines}")
    return FakeBench(path)


def failure(robot, model, duration=5.0, **ports):
    with pytest.raises(Failure) as caught:
        robot.run(run_policy, model=model, duration=duration, **ports)
    return caught.value


@pytest.mark.parametrize("shape", [[1], [1, 1], ["batch", 1]])
def test_a_users_own_policy_closes_the_loop_on_the_force(robot, tmp_path, shape):
    robot.add_wall(z=robot.arm.state.pose.z - 0.005)
    model = declared(tmp_path, STEP_DOWN, [[0.1]], [-0.6], shape=shape)
    running = robot.start(run_policy, model=model, duration=3.0)
    robot.step(250)
    assert robot.arm.state.wrench.force[2] == pytest.approx(6, abs=0.2)
    running.finish()


def test_a_wild_action_makes_one_step_a_period_and_stops_at_the_travel(robot, tmp_path):
    model = constant(tmp_path, "{type: move, axes: xy, step: 1 mm, travel: 8 mm}", [1e30, -0.25])
    start, targets = robot.arm.state.position, []
    robot.start(run_policy, model=model, duration=1.0, speed=0.5)
    for _ in range(90):
        robot.step()
        targets.append(getattr(robot.arm.target, "pose", robot.arm.state.pose).position - start)
    assert np.diff(targets, axis=0).max() == pytest.approx(0.001 / 5)
    assert targets[-1][0] == pytest.approx(0.008)
    assert targets[-1][1] == pytest.approx(-0.00025 * 88 / 5, abs=6e-5)


def test_it_acts_for_its_duration_and_a_slowed_arm_makes_as_many_steps(robot, tmp_path):
    model, slow = constant(tmp_path, ALONG_Y, [0.5]), fake(tmp_path, "limits: {pace: 0.5}")
    for each, seconds in (robot, 1.0), (slow, 2.0):
        each.run(run_policy, model=model, duration=1.0, speed=0.02)
        assert each.time == pytest.approx(seconds, abs=0.03)
        assert each.arm.state.pose.y == pytest.approx(0.02, abs=0.001)


@pytest.mark.parametrize(
    ("action", "way"),  # of the tool, or of the hand's corner
    [
        ("{type: move, axes: y, step: 7 mm, travel: 1 m}", 0.007),
        ("{type: turn, axes: z, step: 0.04 rad, travel: 1 rad}", 0.04 * 0.15),
        ("{type: joints, joints: [7], step: 0.04 rad, travel: 1 rad}", 0.04 * 0.15),
    ],
)
def test_a_step_too_fast_for_an_impact_takes_longer(robot, tmp_path, action, way):
    robot.run(run_policy, model=constant(tmp_path, action, [1]), duration=0.2)
    assert robot.time == pytest.approx(4 * way / 0.014, abs=0.04)


def test_a_history_has_one_reading_a_step_however_long_that_takes(robot, tmp_path):
    declaration = """{period: 50 ms, observations: [{of: targets, history: 2}],
        actions: [{type: move, axes: y, step: 8 mm, travel: 80 mm}]}"""
    model = declared(tmp_path, declaration, [[5], [-5]], [1])  # 1 less half of the last action
    robot.run(run_policy, model=model, duration=0.15)
    assert robot.arm.state.pose.y == pytest.approx(0.008 * (1 + 0.5 + 0.75), abs=5e-4)


def test_the_tool_moves_and_turns_along_its_own_axes(robot, tmp_path):
    actions = """{type: move, axes: z, frame: tool, step: 2 mm, travel: 20 mm, absolute: true},
        {type: turn, axes: z, frame: tool, step: 1 deg, travel: 5 deg}"""
    start = robot.arm.state.pose
    robot.run(run_policy, model=constant(tmp_path, actions, [0.5, 1]), duration=1.0)
    moved = start.inverse() @ robot.arm.state.pose
    assert moved.position == pytest.approx([0, 0, 0.01], abs=2e-4)
    assert moved.yaw == pytest.approx(np.radians(5), abs=2e-3)


def test_only_the_named_joint_moves(robot, tmp_path):
    start = robot.arm.state.joints
    model = constant(tmp_path, "{type: joints, joints: [2], step: 1 deg, travel: 4 deg}", [-1])
    robot.run(run_policy, model=model, duration=1.0)
    turned = np.degrees(robot.arm.state.joints - start)
    assert turned == pytest.approx([0, -4, 0, 0, 0, 0, 0], abs=0.1)


def test_the_grip_stays_within_its_travel_and_a_lost_part_is_a_failure(tmp_path):
    robot = FakeBench.tactile()
    robot.add_part(width=0.03)
    robot.gripper.grasp(10)
    robot.step(200)
    model = constant(tmp_path, "{type: grip, step: 1 N, travel: 4 N}", [1])
    robot.run(run_policy, model=model, duration=0.5)
    assert robot.gripper.grip == pytest.approx(14)
    robot.script_touch(lambda time, now=robot.time: (0, 0, -1.0 * (time < now + 0.2)))
    robot.step()
    assert failure(robot, model).reason == "dropped"
    robot.script_touch(lambda time, now=robot.time: (0, 0, -1.0 * (time < now + 0.2)))
    robot.step()
    robot.run(run_policy, model=model, duration=0.5, may_let_go=True)


def test_one_action_moves_several_fingers_and_another_presses_one(tmp_path):
    robot = FakeBench("hand")
    actions = """{type: fingers, axes: x, mix: [[1, -0.5, 0]], step: 1 mm, travel: 4 mm},
        {type: press, fingers: [3], step: 0.5 N, travel: 1 N}"""
    robot.run(run_policy, model=constant(tmp_path, actions, [1, 1]), duration=0.3)
    target = robot.devices["hand"].target
    assert target.tips[:9:3] == pytest.approx([0.004, -0.003, 0], abs=1.1e-4)
    assert target.forces[:3] == pytest.approx([0, 0, 1])


@pytest.mark.parametrize("number", [np.nan, np.inf])
def test_an_action_that_is_no_number_fails_and_moves_nothing(robot, tmp_path, number):
    start = robot.arm.state.pose
    assert failure(robot, constant(tmp_path, ALONG_Y, [number])).reason == "bad_action"
    robot.step(20)
    assert robot.arm.state.pose.distance_to(start) < 1e-9


def test_pushing_into_a_wall_is_a_collision(robot, tmp_path):
    robot.add_wall(z=robot.arm.state.pose.z - 0.005)
    assert failure(robot, declared(tmp_path, STEP_DOWN, [[0]], [-1]), force=8).reason == "blocked"
    assert robot.peak_force < 10


@pytest.mark.parametrize("share", [1, 0.1])
@pytest.mark.parametrize("action", [ALONG_Y, TURN_JOINT])
def test_it_stops_short_of_a_keep_out_volume_however_small_its_steps(tmp_path, action, share):
    wall = "{at: {position: [450 mm, 170 mm, 0 mm]}, size: [200 mm, 1 mm, 900 mm]}"
    robot = fake(tmp_path, f"keep_out: {{wall: {wall}}}")
    model = constant(tmp_path, action, [share], period="20 ms")
    assert "keep_out volume wall" in failure(robot, model, duration=10.0).message
    assert 0.01 < robot.arm.state.pose.y < 0.17 - 0.1  # The hand is 0.2 m wide.


def test_it_may_go_round_a_corner_that_the_straight_way_would_cut(tmp_path):
    post = "{at: {position: [430 mm, 170 mm, 0 mm]}, size: [10 mm, 10 mm, 490 mm]}"
    robot = fake(tmp_path, f"keep_out: {{post: {post}}}")
    declaration = """{period: 20 ms, observations: [{of: time}],
        actions: [{type: move, axes: yz, step: 4 mm, travel: 200 mm}]}"""
    up_then_across = declared(tmp_path, declaration, [[1e3, 0]], [-1e3, 1])
    start = robot.arm.state.pose
    robot.run(run_policy, model=up_then_across, duration=3.2, speed=0.5)
    with pytest.raises(Failure, match="post"):
        robot.run(move_to, pose=start)


def test_a_simulated_arm_at_full_speed_brakes_before_the_volume(sim_robot, tmp_path):
    wall = "{at: {position: [450 mm, 400 mm, 0 mm]}, size: [600 mm, 1 mm, 900 mm]}"
    (cell := tmp_path / "cell.yaml").write_text(
        f"extends: peg_in_hole\ndevices: {{left: null, right: null}}\nkeep_out: {{wall: {wall}}}"
    )
    robot = sim_robot(cell)
    model = constant(tmp_path, "{type: move, axes: y, step: 24 mm, travel: 500 mm}", [1])
    assert failure(robot, model, speed=0.5).reason == "blocked"
    assert robot.arm.state.velocity[1] > 0.3
    for _ in range(50):
        robot.step()
        assert robot.arm.state.pose.y < 0.4 - 0.11


@pytest.mark.parametrize("action", [ALONG_Y, TURN_JOINT])
def test_it_stays_in_the_workspace(tmp_path, action):
    robot = fake(tmp_path, "limits: {workspace: {max: [1 m, 30 mm, 1 m]}}")
    assert failure(robot, constant(tmp_path, action, [1])).reason == "unreachable"
    assert 0.02 < robot.arm.state.pose.y <= 0.03


def test_a_model_that_stops_answering_fails(robot, tmp_path, monkeypatch):
    model, released, act = constant(tmp_path, ALONG_Y, [1]), threading.Event(), Network.act

    def stalling(network, observation):
        if observation.any():  # The time, once the first step is over.
            released.wait(10)
        return act(network, observation)

    monkeypatch.setattr(Network, "act", stalling)
    running = robot.start(run_policy, model=model, duration=5.0)
    robot.step(3)
    robot.backend.real_time = True
    with pytest.raises(Failure, match="no action within") as caught:
        running.finish()
    released.set()
    assert caught.value.reason == "too_slow"
    assert robot.arm.state.pose.y <= 0.002


@pytest.mark.parametrize(
    ("actions", "outputs", "message"),
    [
        (ALONG_Y, 2, "gives 2 numbers, but its actions come to 1"),
        ("{type: press, step: 1 N, travel: 1 N}", 1, "needs a hand"),
        ("{type: grip, step: 1 N, travel: 1 N}", 1, "cannot change its force"),
        ("{type: move, axes: x, step: 50 mm, travel: 1 m}", 1, "2.00 times as fast"),
        ("{type: joints, step: 20 deg, travel: 20 deg}", 7, "times as fast"),
        ("{type: move, mix: [[1, 1]], step: 1 mm, travel: 1 m}", 1, "2 weights, not 3"),
    ],
)
def test_a_misfit_is_found_when_the_tree_is_checked(robot, tmp_path, actions, outputs, message):
    model = constant(tmp_path, actions, [0] * outputs)
    (tree := tmp_path / "tree.yaml").write_text(
        f"do: [run_policy: {{model: {model}, duration: 1 s}}]"
    )
    with pytest.raises(InputError, match=rf"tree\.yaml:1:\d+: .*{message}"):
        tactree.load(tree, "fake")
    assert failure(robot, model).reason == "bad_model"


def test_a_model_for_other_pads_or_without_a_declaration_is_refused(tmp_path):
    with pytest.raises(InputError, match="takes 228 numbers, but its observations come to 156"):
        tactree.load("level_platform", "pinch")
    bare = linear(tmp_path / "bare.onnx", [[0]], [0])
    with pytest.raises(InputError, match=r"no declaration; add one with .*declare_policy"):
        tactree.load("level_platform", settings={"model": bare})


def test_a_policy_presses_on_the_simulated_table(sim_robot, tmp_path):
    robot = sim_robot("peg_held")
    robot.run(move_to, pose=Pose((0.4, -0.1, 0.04), rpy=(np.pi, 0, 0)))
    robot.run(tare)
    model = declared(tmp_path, STEP_DOWN, [[0.04]], [-0.24])
    running = robot.start(run_policy, model=model, duration=3.0)
    robot.step(250)
    assert robot.arm.state.wrench.force[2] == pytest.approx(6, abs=0.5)
    running.finish()


@pytest.mark.parametrize(
    ("action", "limit"),
    [
        ("{type: move, axes: z, step: 10 mm, travel: 100 mm}", 35),
        ("{type: move, axes: z, step: 10 mm, travel: 100 mm}", 15),
        ("{type: joints, joints: [2], mix: [[-1]], step: 2 deg, travel: 20 deg}", 35),
    ],
)
def test_a_hasty_policy_strikes_a_block_within_the_cells_limit(sim_robot, tmp_path, action, limit):
    (cell := tmp_path / "cell.yaml").write_text(f"{BLOCK}limits: {{force: {limit} N}}")
    robot = sim_robot(cell)
    robot.run(move_to, pose=Pose((0.33, 0, 0.1), rpy=(np.pi, 0, 0)))
    assert failure(robot, constant(tmp_path, action, [-1])).reason == "blocked"
    robot.step(20)
    assert limit / 4 < robot.peak_force < limit


def test_an_outstretched_arm_which_is_far_heavier_goes_slower_still(sim_robot, tmp_path):
    (cell := tmp_path / "cell.yaml").write_text(
        BLOCK.replace("330 mm, 0 mm, 0 mm", "990 mm, 0 mm, 520 mm")
    )
    robot = sim_robot(cell)
    robot.run(move_joints, joints=(0, 0.5, 0, -1.45, 0, 3.52, 0.785), speed=1.5)
    robot.run(move_to, pose=Pose((0.92, 0, 0.56), rpy=(np.pi, 0, 0)).rotated((0, -np.pi / 2, 0)))
    model = constant(tmp_path, "{type: move, axes: x, step: 2 mm, travel: 50 mm}", [1])
    assert failure(robot, model).reason == "blocked"
    robot.step(20)
    assert 10 < robot.peak_force < 30


def test_the_shipped_policy_levels_the_platform_and_its_run_replays(tmp_path):
    result = tactree.load("level_platform").run(seed=0, out=tmp_path / "run")
    assert abs(result.drawn["platform.pitch"]) > np.radians(5)
    assert result.succeeded
    assert tactree.replay(tmp_path / "run").same
