import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from math import pi, radians

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Pose
from tactree.core.chance import Dice
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.rig import ArmSpec, Rig
from tactree.hal.sim import darkroom
from tactree.hal.sim.objects import Box, Hole
from tactree.hal.sim.rendering import Renderer
from tactree.hal.sim.robot import SimRobot
from tactree.hal.sim.scene import Scene

PERFECT = {"position_error": 0, "angle_error": 0, "noise": 0, "depth_noise": 0}
ON_TOOL = Pose((0.04, 0.01, 0.01), rpy=(0.1, -0.05, 0.7))
ABOVE = Pose((0.8, 0.5, 0.2), rpy=(pi + 0.3, 0, 0.2))
CUBE = np.array((0.04, 0.04, 0.04))


def robot_with(objects=None, seed=0, **keys):
    rig = Rig({"arm": ArmSpec("panda"), "eye": CameraSpec(**{"mount": ON_TOOL} | keys)})
    robot = SimRobot(rig, Scene(objects or {}, 0.3), Dice(seed))
    return robot, robot.devices["eye"]


def cloud(frame):
    """Every pixel in the base's frame."""
    rows, columns = np.indices(frame.depth.shape).reshape(2, -1)
    rays = np.column_stack((columns, rows, np.ones(len(rows))))
    points = rays @ np.linalg.inv(frame.intrinsics.matrix).T * frame.depth.reshape(-1, 1)
    return points @ frame.pose.rotation.T + frame.pose.position


@pytest.mark.parametrize(
    ("keys", "at"), [({}, (0.38, 0.03, 0)), ({"mount": ABOVE, "fixed": True}, (0.77, 0.54, 0))]
)
def test_depth_intrinsics_and_pose_put_a_cube_where_it_stands(keys, at):
    cube = {"cube": Box(at=Pose(at), size=CUBE)}
    _, camera = robot_with(cube, size=(400, 300), field_of_view=1.0, **keys, **PERFECT)
    points = cloud(camera.state)
    top = abs(points[:, 2] - 0.04) < 1e-4
    corners = np.array((points[top, :2].min(axis=0), points[top, :2].max(axis=0)))
    assert corners == approx(np.add(at[:2], [[-0.02], [0.02]]), abs=1e-3)
    assert np.median(abs(points[:, 2])) < 2e-5
    assert len(np.unique(camera.state.colour.reshape(-1, 3)[top], axis=0)) <= 3


def test_a_frame_shows_the_scene_as_it_was_one_frame_ago():
    robot, camera = robot_with(rate=25, **PERFECT)
    arm, heights = robot.devices["arm"], {}
    arm.track(arm.state.pose.shifted((0, 0, -0.2)))
    for _ in range(40):
        robot.step()
        heights[round(robot.time, 2)] = (arm.state.pose @ ON_TOOL).z
    frame = camera.state
    assert frame.time == approx(0.36) and heights[0.36] - heights[0.4] > 0.005
    assert frame.pose.z == approx(heights[0.36])
    assert cloud(frame)[:, 2] == approx(0, abs=1e-4)


def test_the_real_mounting_is_off_by_up_to_a_millimetre_and_half_a_degree():
    robots = [robot_with(seed=seed, noise=0, depth_noise=0) for seed in range(20)]
    mounts = [robot.drivers.serving["eye"].true_mount for robot, _ in robots]
    assert 0.0008 < max(map(ON_TOOL.distance_to, mounts)) <= 0.001
    assert radians(0.4) < max(map(ON_TOOL.angle_to, mounts)) <= radians(0.5)
    assert robots[0][1].state.mount == ON_TOOL
    assert abs(cloud(robots[0][1].state)[:, 2]).max() > 1e-4


def test_noise_has_its_size_and_differs_from_frame_to_frame():
    robot, camera = robot_with(noise=3, depth_noise=0.001)
    first = camera.state
    for _ in range(4):
        robot.step()
    change = camera.state.colour.astype(float) - first.colour
    assert change.std() == approx(3 * 2**0.5, rel=0.05)
    assert (camera.state.depth - first.depth).std() == approx(0.001 * 2**0.5, rel=0.05)


def test_a_frame_follows_from_the_seed_whichever_others_were_read():
    def last_frame(seed, *, peek):
        robot, camera = robot_with(seed=seed)
        for _ in range(20):
            robot.step()
            assert not peek or camera.state
        return camera.state.colour

    same, other = last_frame(1, peek=True), last_frame(2, peek=False)
    assert (same == last_frame(1, peek=False)).all()
    assert abs(same.mean(axis=(0, 1)) - other.mean(axis=(0, 1))).max() > 10


def test_nothing_is_drawn_until_a_frame_is_read(monkeypatch):
    draws, draw = [], darkroom.View.draw
    monkeypatch.setattr(darkroom.View, "draw", lambda *args: draws.append(1) or draw(*args))
    robot, camera = robot_with()
    for _ in range(100):
        robot.step()
    assert (camera.frames, draws) == (31, [])
    assert camera.state is camera.state and draws == [1]


@pytest.mark.parametrize("shape", ["square", "pentagon", "round"])
def test_the_overlapping_walls_of_a_hole_show_one_even_top(shape):
    hole = {"hole": Hole(at=Pose((0.79, 0.55, 0.05)), shape=shape)}
    _, camera = robot_with(hole, mount=ABOVE, fixed=True, **PERFECT)
    top = abs(cloud(camera.state)[:, 2] - 0.05) < 5e-6
    assert top.sum() > 500 and np.ptp(camera.state.colour.reshape(-1, 3)[top], axis=0).max() <= 1


SKILLS = """
from tactree import Camera, skill, tick

@skill
async def stare(camera: Camera) -> None:
    "Look, for ever."
    while camera.state:
        await tick()
"""


@pytest.fixture
def files(tmp_path):
    def files(optional, faults="[]"):
        eye = f"{{type: camera, mount: {{position: [5 cm, 0 m, 0 m]}}, optional: {optional}}}"
        cell = f"devices: {{arm: {{type: panda}}, eye: {eye}}}\nfaults: {faults}"
        (tmp_path / "cell.yaml").write_text(cell)
        (tmp_path / "tree.yaml").write_text("cell: cell.yaml\ndo: [stare]")
        (tmp_path / "staring.py").write_text(SKILLS)
        return tmp_path / "tree.yaml", tmp_path / "staring.py"

    return files


@pytest.mark.parametrize(
    ("fault", "optional", "outcome"),
    [
        ("drop_out", False, ("aborted", "device_lost")),
        ("freeze", False, ("aborted", "sensor_stale")),
        ("drop_out", True, ("failure", "unavailable")),
        ("freeze", True, ("failure", "unavailable")),
    ],
)
def test_a_camera_that_fails_aborts_the_run_unless_it_is_optional(files, fault, optional, outcome):
    tree, skills = files(optional, f"[{{{fault}: eye, at: 0.2 s}}]")
    result = tactree.load(tree, skills=[skills]).run(time_limit=2)
    assert (result.status, result.reason) == outcome and 0.2 <= result.seconds < 0.5


def without_opengl(folder, *arguments):
    script = "import sys, tactree.cli as c; sys.modules['mujoco.egl'] = None; sys.exit(c.main())"
    command = [sys.executable, "-c", script, *arguments]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("optional", "status", "words"), [(False, 2, "apt install libegl1"), (True, 1, "unavailable")]
)
def test_without_opengl_the_package_is_named_or_the_camera_left_out(files, optional, status, words):
    tree, skills = files(optional)
    done = without_opengl(tree.parent, "run", tree, "--skills", skills)
    assert done.returncode == status and words in done.stdout + done.stderr
    assert "Traceback" not in done.stderr


def test_without_opengl_an_evaluation_says_that_it_goes_without_the_cameras(tmp_path):
    done = without_opengl(tmp_path, "eval", "assemble", "-n", "1", "--time-limit", "1s", "--json")
    assert "without the cameras" in done.stderr and "apt install libegl1" in done.stderr


def test_cameras_on_two_threads_and_a_film_between_them_do_not_disturb_each_other():
    def picture():
        return robot_with()[1].state.colour

    first = picture()
    robot, _ = robot_with()
    with closing(Renderer(robot.world.model, 64, 48)) as film:
        film.render(robot.world.data, "overview", 64, 48)
        assert (picture() == first).all()
    with ThreadPoolExecutor(1) as pool:
        assert (pool.submit(picture).result() == first).all()
    assert (picture() == first).all()
