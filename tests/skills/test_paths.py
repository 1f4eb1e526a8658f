"""Via points, postures and keep-out volumes, as a cell and a tree use them."""

import re
from pathlib import Path

import numpy as np
import pytest

import tactree
from tactree import Failure, Pose
from tactree.cells.loading import load_cell
from tactree.core.errors import InputError
from tactree.runs.hardware import require_taught
from tactree.skills.contact import guarded_move
from tactree.skills.grasping import close_gripper, open_gripper, pick
from tactree.skills.motion import move_by, move_joints, move_to, retract
from tactree.skills.playback import play_trajectory
from tactree.testing import FakeBench
from tests.skills import motions

CELL = """
devices:
  arm: {type: panda}
  gripper: {type: franka_hand}
frames:
  wall: {position: [450 mm, 200 mm, 0 mm]}
postures:
  aside: [-30 deg, -22 deg, 0 deg, -135 deg, 0 deg, 112 deg, 45 deg]
keep_out:
  wall: {at: $frames.wall, size: [150 mm, 1 mm, 300 mm]}
"""


def down(x, y, z):
    return Pose((x, y, z), rpy=(np.pi, 0, 0))


NEAR, FAR = down(0.45, 0, 0.2), down(0.45, 0.4, 0.2)
OVER = (down(0.45, 0, 0.38), down(0.45, 0.4, 0.38))


@pytest.fixture
def cell(tmp_path):
    """The cell above, with these changes."""

    def write(changes=""):
        (tmp_path / "base.yaml").write_text(CELL)
        (tmp_path / "cell.yaml").write_text(f"extends: base.yaml\n{changes}")
        return tmp_path / "cell.yaml"

    return write


def volume(position, size):
    at, sides = (", ".join(f"{one * 1e3:.2f} mm" for one in three) for three in (position, size))
    return f"keep_out: {{wall: null, it: {{at: {{position: [{at}]}}, size: [{sides}]}}}}\n"


def refused(robot, skill, match, **ports):
    before = robot.time
    with pytest.raises(Failure, match=match) as caught:
        robot.run(skill, **ports)
    assert caught.value.reason == "blocked"
    assert robot.time - before <= 0.011


def test_a_move_through_a_wall_is_refused_with_the_place_and_one_over_it_is_made(cell):
    robot = FakeBench(cell())
    robot.run(move_to, pose=NEAR)
    # The palm is 105 mm wide on that side, and the margin 10 mm.
    refused(robot, move_to, r"the hand .* volume wall, .* \(450, 8[3-6], 200\) mm", pose=FAR)
    assert robot.run(move_to, pose=FAR, via=OVER).distance_to(FAR) < 0.001


def test_in_mujoco_the_arm_passes_each_point_without_a_stop_and_clears_the_wall(cell, sim_robot):
    real = "objects: {wall: {type: box, at: $frames.wall, size: [150 mm, 1 mm, 300 mm]}}"
    robot = sim_robot(cell(real))
    robot.run(move_to, pose=NEAR)
    refused(robot, move_to, "wall", pose=FAR)
    move, states = robot.start(move_to, pose=FAR, via=OVER, blend=0.02), []
    while move.running:
        robot.step()
        states.append(robot.arm.state)
    assert states[-1].pose.distance_to(FAR) < 0.001
    assert robot.peak_force < 1
    for point in OVER:
        nearest = min(states, key=lambda state: state.pose.distance_to(point))
        assert nearest.pose.distance_to(point) < 0.023
        assert np.linalg.norm(nearest.velocity) > 0.15


def test_it_is_the_rounded_corner_that_is_checked(cell):
    robot = FakeBench(cell(volume((0.55, 0, 0), (0.14, 0.3, 0.3))))
    robot.run(move_to, pose=down(0.4, 0, 0.15))
    ports = {"via": [down(0.4, 0, 0.33)], "pose": down(0.6, 0, 0.33)}
    refused(robot, move_to, "volume it", blend=0.06, **ports)
    robot.run(move_to, blend=0.002, **ports)


def test_the_elbow_is_checked_though_the_tool_is_far_from_the_volume(cell):
    robot = FakeBench(cell(volume((0.25, 0, 0.75), (0.05, 0.5, 0.05))))
    refused(robot, move_by, "link [3-6] would", offset=[0, 0, 0.25])


def test_a_posture_has_a_name_in_trees_and_in_tests(cell, tmp_path):
    robot, tree = FakeBench(cell()), tmp_path / "tree.yaml"
    tree.write_text("do: [move_joints: {joints: $postures.aside}]")
    assert robot.run_tree(tree).status == "success"
    assert np.degrees(robot.arm.state.joints[0]) == pytest.approx(-30, abs=0.1)
    robot.run(move_joints, joints="$postures.aside")


def test_a_joint_move_into_the_arm_itself_or_through_a_volume_is_refused(cell):
    robot = FakeBench(cell(volume((0.35, 0.3, 0), (0.2, 0.01, 0.6))))
    refused(robot, move_joints, "into link [12]|foot", joints=[0, 0, 0, -3.0, 0, 1.0, 0.8])
    refused(robot, move_joints, "volume it", joints=robot.arm.model.home + np.eye(7)[0] * 2)


def test_an_arm_inside_a_volume_may_leave_but_neither_go_deeper_nor_come_back(cell):
    tool = FakeBench(cell()).arm.state.position
    robot = FakeBench(cell(volume(tool - (0, 0, 0.1), (0.3, 0.3, 0.11))))
    refused(robot, move_by, "finger", offset=[0, 0, -0.005])
    refused(robot, move_by, "finger", offset=[0, 0, -0.2])
    refused(robot, move_by, "finger", offset=[0, 0, -0.0005])  # A loop of these would get through.
    robot.run(move_by, offset=[0.02, 0, 0])
    here = robot.arm.state.pose
    refused(robot, move_to, "finger", via=[here.shifted((0, 0, 0.1))], pose=here)
    robot.run(retract, by=0.05)
    refused(robot, move_by, "finger", offset=[0, 0, -0.04])


def test_closed_fingers_pass_where_open_ones_do_not(cell):
    robot = FakeBench(cell(volume((0.45, 0.06, 0), (0.1, 0.02, 0.2))))
    robot.run(move_to, pose=down(0.45, 0, 0.25))
    robot.run(open_gripper)
    refused(robot, move_by, "a finger", offset=[0, 0, -0.06])
    robot.run(open_gripper, width=0.01)
    robot.run(move_by, offset=[0, 0, -0.06])


def test_a_part_counts_only_while_it_is_held(cell):
    rod = "{at: {position: [0 mm, 0 mm, 0 mm]}, size: [10 mm, 10 mm, 100 mm], held: true}"
    robot = FakeBench(cell(f"devices: {{arm: {{carries: {{rod: {rod}}}}}}}"))
    robot.run(move_to, pose=OVER[1])
    robot.run(move_to, pose=OVER[0])
    robot.add_part(width=0.01)
    robot.run(close_gripper)
    refused(robot, move_to, "the carried rod", pose=OVER[1])


def test_a_camera_on_the_hand_is_checked(cell):
    post, eye = volume((0.56, 0, 0), (0.02, 0.02, 0.3)), "{position: [100 mm, 0 mm, -30 mm]}"
    FakeBench(cell(post)).run(move_to, pose=NEAR)
    robot = FakeBench(cell(f"{post}devices: {{eye: {{type: camera, mount: {eye}}}}}"))
    refused(robot, move_to, "the camera eye", pose=NEAR)


def test_pick_does_not_come_down_on_a_part_beside_the_wall(cell):
    robot = FakeBench(cell())
    with pytest.raises(Failure, match="volume wall"):
        robot.run(pick, at=Pose((0.45, 0.15, 0.02)))


def test_a_guarded_move_may_aim_past_a_volume_but_ends_short_of_it(cell):
    robot = FakeBench(cell(volume((0.45, 0, 0), (0.3, 0.3, 0.17))))
    robot.run(move_to, pose=NEAR)
    with pytest.raises(Failure, match="volume it"):
        robot.run(guarded_move, direction=[0, 0, -1], travel=0.1)
    assert 0.189 < robot.arm.state.pose.z < 0.195
    robot.run(move_to, pose=NEAR)
    robot.add_wall(z=0.195)
    assert robot.run(guarded_move, direction=[0, 0, -1], travel=0.1).z > 0.19


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("keep_out: {wall: {sise: 1 mm}}", 'did you mean "size"'),
        ("keep_out: {wall: {size: [1, 2, 3]}}", "with a unit"),
        ("keep_out: {wall: {size: [1 m, 0 m, 1 m]}}", "longer than zero"),
        ("keep_out: {wall: {margin: -1 mm}}", "margin"),
        ("keep_out: {wall: {at: $frames.wal}}", 'did you mean "wall"'),
        ("keep_out: {door: {size: [1 m, 1 m, 1 m]}}", '"at"'),
        ("keepout: {}", 'did you mean "keep_out"'),
        ("postures: {aside: [0 deg, 0 deg]}", "7|seven"),
        ("postures: {aside: [0 deg, 0 deg, 0 deg, 0 deg, 0 deg, 9 deg, 0 deg]}", "joint 4 only"),
    ],
)
def test_a_mistake_in_the_cell_is_reported_with_its_line(cell, changes, message):
    with pytest.raises(InputError, match=rf"cell\.yaml:2:\d+: .*({message})"):
        load_cell(cell(changes))


def test_a_mistyped_posture_is_found_before_the_run(cell, tmp_path):
    (tree := tmp_path / "tree.yaml").write_text("do: [move_joints: {joints: $postures.asid}]")
    with pytest.raises(InputError, match=r'has no posture.*did you mean "aside"'):
        tactree.load(tree, cell=cell())


def test_a_real_arm_does_not_trust_a_volume_on_a_frame_that_was_never_taught(tmp_path):
    (real := tmp_path / "real.yaml").write_text(
        "extends: peg_in_hole\nbackend: franka\n"
        "devices: {arm: {type: fr3, host: 127.0.0.1}, wrist: null, left: null, right: null}\n"
        "keep_out: {block: {at: $frames.hole, size: [1 cm, 1 cm, 1 cm]}}"
    )
    (tree := tmp_path / "tree.yaml").write_text("do: [move_joints]")
    loaded = tactree.load(tree, cell=real).tree
    with pytest.raises(InputError, match="the frame hole"):
        require_taught(loaded.cell, loaded.frames)


def test_a_learned_motion_through_a_volume_is_refused_before_it_starts(cell, tmp_path):
    across = motions.path(motions.track(motions.line(NEAR.position, FAR.position)))
    model = motions.saved(tmp_path, across=motions.phase(across))
    robot = FakeBench(cell())
    start = robot.arm.state.pose
    with pytest.raises(Failure, match="volume wall"):
        robot.run(play_trajectory, model=model)
    assert robot.arm.state.pose.distance_to(start) < 1e-6
    FakeBench(cell("keep_out: null")).run(play_trajectory, model=model)


def test_too_many_via_points_are_found_before_the_run(cell, tmp_path):
    via = ", ".join(["$frames.wall"] * 51)
    (tree := tmp_path / "tree.yaml").write_text(
        f"do: [move_to: {{pose: $frames.wall, via: [{via}]}}]"
    )
    with pytest.raises(InputError, match="at most 50 via points"):
        tactree.load(tree, cell=cell())


def test_the_manuals_example_runs_and_is_refused_as_printed(tmp_path):
    page = (Path(__file__).parents[2] / "docs/motion.md").read_text(encoding="utf-8")
    for name, text in re.findall(r"```yaml\n# (\S+)\n(.*?)```", page, re.S):
        (tmp_path / name).write_text(text)
    robot = FakeBench(tmp_path / "cell.yaml")
    robot.run(move_to, pose="$frames.tray")
    with pytest.raises(Failure) as caught:
        robot.run(move_to, pose="$frames.chuck")
    assert caught.value.message in page
    assert robot.run_tree(tmp_path / "over.yaml").status == "success"
