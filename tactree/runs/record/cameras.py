"""A camera in the record: every frame's arrival, and the frames that skills read."""

import struct
from collections.abc import Iterator, Mapping
from functools import partial

import numpy as np

from tactree.core.errors import Abort
from tactree.core.geometry import Pose
from tactree.hal.camera import Camera, CameraState, Intrinsics
from tactree.runs.record.model import Table

TABLES = {
    "state": """\
bool available
uint32 frames  # how many have arrived""",
    "frames": """\
uint32 number  # the count in the state's table when it arrived
float64 time
uint32 width
uint32 height
float64[4] pinhole  # fx, fy, cx, cy
float64[5] distortion
float64[16] mount
float64[16] pose""",
    "colour": "uint8 value  # the frames one after another, each by rows, columns, and RGB",
    "depth": "float32 metres  # likewise",
}
_STATE = struct.Struct("<?I").pack
_FRAME = struct.Struct("<IdII9d").pack


def take(camera: Camera) -> tuple[bytes, ...]:
    state = _STATE(camera.available, camera.frames)
    if camera.last_read is None:
        return state, b"", b"", b""
    (number, frame), camera.last_read = camera.last_read, None
    lens = frame.intrinsics
    optics = lens.width, lens.height, lens.fx, lens.fy, lens.cx, lens.cy, *lens.distortion
    poses = frame.mount.matrix.tobytes() + frame.pose.matrix.tobytes()
    head = _FRAME(number, frame.time, *optics) + poses
    return state, head, frame.colour.tobytes(), frame.depth.tobytes()


def play(camera: Camera, tables: Mapping[str, Table]) -> Iterator[None]:
    frames = recorded_frames(tables)

    def develop(number: int) -> CameraState:
        if number not in frames:
            cause = f"no skill read frame {number} of {camera.name}, so the record lacks it"
            raise Abort("frame_not_recorded", cause)
        return frames[number]

    for row, count in enumerate(tables["state"]["frames"].tolist()):
        # A frame that arrived in the part before may be read only in this one.
        if count != camera.frames or (row == 0 and count in frames):
            camera.deliver(partial(develop, count))
            camera.frames = count
        yield


def recorded_frames(tables: Mapping[str, Table]) -> dict[int, CameraState]:
    """The frames in a camera's channel, by their numbers."""
    frames, start = {}, 0
    for row in tables["frames"]:
        width, height = int(row["width"]), int(row["height"])
        end = start + width * height
        fx, fy, cx, cy = row["pinhole"].tolist()
        frames[int(row["number"])] = CameraState(
            float(row["time"]),
            tables["colour"]["value"][3 * start : 3 * end].reshape(height, width, 3),
            tables["depth"]["metres"][start:end].reshape(height, width),
            Intrinsics(width, height, fx, fy, cx, cy, tuple(row["distortion"].tolist())),
            *(Pose.from_matrix(np.array(row[name]).reshape(4, 4)) for name in ("mount", "pose")),
        )
        start = end
    return frames
