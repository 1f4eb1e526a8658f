"""The RealSense driver, on a recording of a synthetic scene that a software device made."""

import os
import signal
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from tactree import Abort, InputError, Intrinsics, Pose, load_cell
from tactree.core.chance import Dice
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.cropping import Crop
from tactree.hal.fake.robot import FakeRobot
from tactree.hal.franka.robot import FrankaRobot
from tactree.hal.paced import PacedRobot
from tactree.hal.rehearsal.simulator import Simulator
from tactree.hal.rig import ArmSpec, Rig
from tactree.hal.sim.scene import Scene
from tactree.testing import contract

# An orange wall 0.5 m away, with a blue square of 60 mm at 0.3 m, 60 mm right of the colour
# camera's axis. The depth camera has another lens, and stands 30 mm to the left.
RECORD = """
import sys, time
import numpy as np, pyrealsense2 as rs

def scene(focal, cx, cy, x, wall, square, dtype):
    rows, columns = np.mgrid[:240, :320]
    across, down = (columns - cx) / focal * 0.3 + x - 0.06, (rows - cy) / focal * 0.3
    return np.array([wall, square], dtype)[(np.maximum(abs(across), abs(down)) < 0.03).astype(int)]

def stream(name, kind, fmt, bpp, uid, focal, cx, cy):
    lens, video = rs.intrinsics(), rs.video_stream()
    lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy = 320, 240, focal, focal, cx, cy
    lens.model = rs.distortion.brown_conrady
    video.type, video.fmt, video.bpp, video.uid, video.intrinsics = kind, fmt, bpp, uid, lens
    video.width, video.height, video.fps = 320, 240, 30
    sensor = device.add_sensor(name)
    return sensor, sensor.add_video_stream(video, True), bpp

device = rs.software_device()
depth = stream("Stereo Module", rs.stream.depth, rs.format.z16, 2, 0, 220, 160, 120)
colour = stream("RGB Camera", rs.stream.color, rs.format.rgb8, 3, 1, 300, 163, 118)
depth[0].add_read_only_option(rs.option.depth_units, 0.0001)
offset = rs.extrinsics()
offset.rotation, offset.translation = [1, 0, 0, 0, 1, 0, 0, 0, 1], [-0.03, 0, 0]
depth[1].register_extrinsics_to(colour[1], offset)
pictures = (
    scene(220, 160, 120, -0.03, 5000, 3000, np.uint16),
    scene(300, 163, 118, 0, (250, 120, 10), (0, 0, 255), np.uint8),
)
recorder = rs.recorder(sys.argv[1], device)
for sensor, profile, _ in (depth, colour):
    sensor.open(profile)
    sensor.start(lambda frame: None)
started = time.time()
for number in range(1, 91):
    for (sensor, profile, bpp), picture in zip((depth, colour), pictures):
        frame = rs.software_video_frame()
        frame.pixels, frame.bpp, frame.stride = picture, bpp, 320 * bpp
        frame.timestamp, frame.domain = number * 1e3 / 30, rs.timestamp_domain.hardware_clock
        frame.frame_number, frame.depth_units = number, 0.0001
        frame.profile = profile.as_video_stream_profile()
        sensor.on_video_frame(frame)
    time.sleep(max(started + number / 30 - time.time(), 0))
for sensor, _, _ in (depth, colour):
    sensor.stop()
    sensor.close()
del recorder
"""


@pytest.fixture(scope="module")
def spec(tmp_path_factory):
    path = tmp_path_factory.mktemp("realsense") / "wall.db3"
    subprocess.run([sys.executable, "-c", RECORD, path], check=True)
    return CameraSpec(mount=Pose((0.05, 0, 0)), recording=path, size=(128, 96))


def alone(spec, **changes):
    return PacedRobot(Rig({"eye": replace(spec, fixed=True, **changes)}))


class Played(CameraSpec):
    """The real driver, on a fake arm."""

    fake = CameraSpec.connect


class Paced(FakeRobot):
    """Its clock keeps up with the wall's, as the camera's does, however late a step comes."""

    real_time, started = True, None

    def step(self):
        self.started = self.started or time.monotonic() - self.time
        time.sleep(0.01)
        self._ticks = max(self._ticks, int((time.monotonic() - self.started) / 0.01) - 1)
        super().step()


@pytest.mark.wire
class TestContract(contract.CameraContract):
    cell, distance, colour = "fake", 0.5, (250, 120, 10)

    @pytest.fixture(autouse=True)
    def _recording(self, spec):
        self.spec = spec

    def open(self, cell, props):
        return Paced(Rig({**cell.rig.devices, "eye": Played(**vars(self.spec))}))


@pytest.mark.wire
def test_depth_is_aligned_to_colour_and_the_intrinsics_put_the_square_where_it_is(spec):
    with alone(spec) as robot:
        frame = robot.devices["eye"].state
    blue, near = frame.colour[..., 2] > 128, abs(frame.depth - 0.3) < 0.001
    assert (blue & near).sum() > 0.85 * (blue | near).sum()
    row, column = np.argwhere(blue).mean(axis=0)
    assert frame.intrinsics.point(column, row, 0.3) == approx([0.06, 0, 0.3], abs=0.0015)
    assert frame.intrinsics.fy == approx(spec.intrinsics.fy, rel=0.01)


@pytest.mark.wire
@pytest.mark.parametrize(
    ("accident", "reason"), [(signal.SIGSTOP, "sensor_stale"), (signal.SIGKILL, "driver_died")]
)
def test_a_camera_that_hangs_or_dies_aborts_without_holding_up_a_step(spec, accident, reason):
    with alone(spec) as robot:
        process = robot.drivers.serving["eye"].worker.process
        os.kill(process.pid, accident)
        with pytest.raises(Abort, match=reason):
            for _ in range(100):
                robot.step()
        process.kill()


def test_a_file_that_is_no_recording_is_named_or_leaves_an_optional_camera_out(spec, tmp_path):
    (junk := tmp_path / "junk.db3").write_text("not a recording")
    with pytest.raises(Abort, match=r"eye cannot play .*junk\.db3"):
        alone(spec, recording=junk)
    with alone(spec, recording=junk, optional=True) as robot:
        robot.step()
        assert not robot.devices["eye"].available


def test_a_real_camera_must_be_named(tmp_path):
    (cell := tmp_path / "lab.yaml").write_text(
        "backend: franka\ndevices:\n  arm: {type: fr3, host: robot.example}\n"
        "  eye: {type: camera, mount: {position: [0 mm, 0 mm, 0 mm]}}\n"
    )
    with pytest.raises(InputError, match=r'lab.yaml:4:8: .*"serial:" or "recording:"'):
        load_cell(cell)


@pytest.mark.parametrize("view", [0.3, 2.0], ids=["narrower", "wider than the lens"])
def test_a_point_lands_in_a_cropped_picture_where_its_intrinsics_say(view):
    lens = Intrinsics(640, 480, 610, 605, 327.3, 236.1)
    image = np.zeros((480, 640), np.float32)
    image[200:240, 300:360] = 1
    crop = Crop(lens, Intrinsics.ideal(96, 64, view))
    small = crop.colour(image)
    rows, columns = np.indices(small.shape)
    middle = np.average(columns, weights=small), np.average(rows, weights=small)
    assert crop.intrinsics.project(lens.point(329.5, 219.5, 1)) == approx(middle, abs=0.05)


@pytest.mark.wire
def test_on_a_franka_each_frame_carries_the_pose_from_which_it_was_taken(spec, forked_workers):
    with Simulator(Rig({"arm": ArmSpec("fr3")}), Scene({}, 0.3), Dice(0)) as simulator:
        rig = Rig({**simulator.rig.devices, "eye": spec})
        with FrankaRobot(rig) as robot:
            arm, camera, path = robot.devices["arm"], robot.devices["eye"], []
            arm.track(arm.state.pose.shifted((0, 0.2, 0)))
            for _ in range(40):
                robot.step()
                path.append((robot.time, (arm.state.pose @ spec.mount).y))
            frame = camera.state
    assert frame.pose.y == approx(np.interp(frame.time, *zip(*path, strict=True)), abs=0.005)
    assert path[0][1] + 0.01 < frame.pose.y < path[-1][1]
