"""A RealSense camera. A process of its own aligns and resizes frames, and the tick only copies."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from typing import Any

import numpy as np

from tactree.core import extras
from tactree.core.errors import Abort
from tactree.hal.arm import ArmState
from tactree.hal.camera import Camera, CameraState, Intrinsics
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.device import TICK
from tactree.hal.mailbox import Mailbox
from tactree.hal.peripheral import Driver
from tactree.hal.worker import Line, Worker

_FIRST_FRAME = 5.0
"""s. A camera takes about one to start."""
_POLL = 100
"""ms. How long the worker waits for a frame before it looks whether the tree is still there."""
_OLDEST = 0.5
"""s. A time stamp further back than this is from another clock, or from a recording."""
_LEAST_HEIGHT = 480
"""Rows. Lower modes leave too little of the picture to crop."""
_USB_ONLY = '{"dds": false}'
"""Otherwise the library also searches the network for cameras."""


class RealSense(Driver):
    """The tree's end."""

    def __init__(self, camera: Camera, spec: CameraSpec) -> None:
        if lack := extras.lack("realsense", camera.name, "pyrealsense2", "cv2"):
            raise Abort("device_lost", lack)
        self._camera, self.patience = camera, spec.patience
        width, height = spec.size
        fields = [("taken", "f8"), ("unit", "f4"), ("depth", "u2", (height, width))]
        self._frames = Mailbox(np.dtype([*fields, ("colour", "u1", (height, width, 3))]))
        self.worker = Worker(
            camera.name, _serve, camera.name, spec, self._frames, fds=[self._frames.fd]
        )
        self._postures = deque[ArmState](maxlen=round(_OLDEST / TICK))

    def wait_until_ready(self) -> None:
        self._intrinsics: Intrinsics = self.worker.wait_until_ready()

    def receive(self, time: float) -> bool:
        self.worker.check()
        if self._camera.arm:
            self._postures.append(self._camera.arm.state)
        if fresh := self._frames.fetch():
            taken = time - _age(self._frames.letter["taken"].item())
            self._camera.deliver(partial(self._develop, taken))
        return fresh

    def close(self) -> None:
        self.worker.close()
        self._frames.close()

    def _develop(self, taken: float) -> CameraState:
        letter, mount = self._frames.letter, self._camera.mount
        then = min(self._postures, key=lambda state: abs(state.time - taken), default=None)
        colour, depth = letter["colour"].copy(), letter["depth"] * letter["unit"]
        pose = then.pose @ mount if then else mount
        return CameraState(taken, colour, depth, self._intrinsics, mount, pose)


def _age(moment: float) -> float:
    return time.monotonic() - moment


def _serve(line: Line, name: str, spec: CameraSpec, mailbox: Mailbox) -> None:
    try:
        import pyrealsense2 as rs
    except ImportError as error:
        cure = "on Debian or Ubuntu, run: sudo apt install libusb-1.0-0"
        raise Abort("device_lost", f"pyrealsense2 does not load ({error}); {cure}") from None

    from tactree.hal.cropping import Crop

    with _blaming(name, spec), ExitStack() as opened:
        pipeline = rs.pipeline(rs.context(_USB_ONLY))
        stream = pipeline.start(_configure(rs, pipeline, spec)).get_stream(rs.stream.color)
        opened.callback(pipeline.stop)
        crop = Crop(_intrinsics(stream.as_video_stream_profile().get_intrinsics()), spec.intrinsics)
        align, letter = rs.align(rs.stream.color), mailbox.letter
        for frames in _framesets(line, pipeline, max(round(stream.fps() / spec.rate), 1)):
            # A camera's stamps are on the wall clock, by default. Else take it to be a frame late.
            age = time.time() - frames.get_timestamp() / 1e3
            letter["taken"] = time.monotonic() - (age if 0 <= age < _OLDEST else 1 / stream.fps())
            aligned = align.process(frames)
            colour, depth = aligned.get_color_frame(), aligned.get_depth_frame()
            letter["colour"] = crop.colour(np.asarray(colour.get_data()))
            letter["depth"] = crop.depth(np.asarray(depth.get_data()))
            letter["unit"] = depth.get_units()
            mailbox.post()
            if mailbox.number == 1:
                line.ready(crop.intrinsics)


def _configure(rs: Any, pipeline: Any, spec: CameraSpec) -> Any:
    """The slowest and then the smallest colour mode that is enough, or else the nearest to it."""
    config = rs.config()
    if spec.recording:
        config.enable_device_from_file(str(spec.recording), repeat_playback=True)
    else:
        config.enable_device(str(spec.serial))
    modes = [
        profile.as_video_stream_profile()
        for sensor in config.resolve(rs.pipeline_wrapper(pipeline)).get_device().query_sensors()
        for profile in sensor.get_stream_profiles()
        if (profile.stream_type(), profile.format()) == (rs.stream.color, rs.format.rgb8)
    ]
    if not modes:
        raise RuntimeError("it has no colour stream in RGB8")
    width, height = spec.size[0], max(spec.size[1], _LEAST_HEIGHT)

    def unfitness(mode: Any) -> tuple[float, ...]:
        lacking = max(width - mode.width(), 0) + max(height - mode.height(), 0)
        return max(spec.rate - mode.fps(), 0), lacking, mode.fps(), mode.width() * mode.height()

    mode = min(modes, key=unfitness)
    config.enable_stream(rs.stream.color, mode.width(), mode.height(), rs.format.rgb8, mode.fps())
    config.enable_stream(rs.stream.depth, 0, 0, rs.format.z16, 0)  # Zero leaves it to the camera.
    return config


def _framesets(line: Line, pipeline: Any, every: int) -> Iterator[Any]:
    """Each new colour frame with its depth. The pipeline repeats one while the other goes on."""
    started, last, count = time.monotonic(), None, 0
    while not line.hung_up:
        arrived, frames = pipeline.try_wait_for_frames(_POLL)
        if arrived and frames.get_depth_frame() and (colour := frames.get_color_frame()):
            number = colour.get_frame_number()
            if number != last and (count := count + 1) % every == 0:
                yield frames
            last = number
        elif last is None and _age(started) > _FIRST_FRAME:
            raise RuntimeError(f"no frame within {_FIRST_FRAME:.0f} s")


def _intrinsics(lens: Any) -> Intrinsics:
    """Colour streams have a Brown-Conrady model, whose coefficients are in OpenCV's order."""
    pinhole = lens.width, lens.height, lens.fx, lens.fy, lens.ppx, lens.ppy
    return Intrinsics(*pinhole, distortion=tuple(lens.coeffs))


@contextmanager
def _blaming(name: str, spec: CameraSpec) -> Iterator[None]:
    try:
        yield
    except RuntimeError as error:
        if spec.recording:
            cause, cure = f"cannot play {spec.recording}", "give a .db3 with colour and depth"
        else:
            cause = f"gets nothing from the RealSense {spec.serial}"
            cure = "check the serial number, and that it is alone on a USB 3 port"
        raise Abort("device_lost", f"{name} {cause} ({error}); {cure}") from None
