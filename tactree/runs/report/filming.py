"""The film on a run's page: the one that `--video` made, or else one drawn from the footage."""

import base64
import math
import tempfile
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

import mujoco
import numpy as np

from tactree.hal.device import TICK
from tactree.hal.sim.rendering import NoOpenGL, Renderer
from tactree.runs.film import noted_film, shot
from tactree.runs.film_encoding import FRAMES_PER_SECOND, Encoder, EncoderError, repack
from tactree.runs.footage import MOTION_FILE, NUMBER, SCENE_FILE, TICKS_PER_FRAME

WIDTH, HEIGHT = 640, 368
MOST_FRAMES = 500
"""A longer run is filmed at a lower rate, which bounds the wait and the page's size."""
LARGEST_VIDEO = 50_000_000
"""Bytes. A page with more in it is slow to open."""


class NoFilm(Exception):
    """Says why."""


@dataclass(frozen=True)
class PageFilm:
    url: str
    """The whole MP4 file, as a data URL."""
    start: float
    """When its first frame was taken, on the robot's clock."""
    period: float
    """From one frame to the next, on the robot's clock."""
    fps: int = FRAMES_PER_SECOND


def film_of(folder: Path, ticks: slice) -> PageFilm:
    """Of a stretch of the run, from whose start the film's times count."""
    period = TICKS_PER_FRAME * TICK
    try:
        scratch_folder = tempfile.TemporaryDirectory()
    except OSError as error:
        raise NoFilm(f"there is nowhere to draw it ({error.strerror})") from None
    with scratch_folder as scratch:
        path = Path(scratch, "film.mp4")
        try:
            if (video := noted_film(folder)) and video.stat().st_size <= LARGEST_VIDEO:
                repack(video, path)
                return PageFilm(_url(path), (1 - ticks.start) * TICK, period)
            first, last = ticks.start // TICKS_PER_FRAME, ticks.stop
            stride = _draw(folder, path, slice(first, last and last // TICKS_PER_FRAME + 1))
        except (NoOpenGL, EncoderError) as error:
            raise NoFilm(str(error)) from None
        return PageFilm(_url(path), (first * TICKS_PER_FRAME - ticks.start) * TICK, stride * period)


def _draw(folder: Path, path: Path, wanted: slice) -> int:
    """Film the footage, and return how many of its frames went to one."""
    try:
        scene, size = (folder / SCENE_FILE).read_bytes(), (folder / MOTION_FILE).stat().st_size
    except OSError as error:
        raise NoFilm(f"cannot read {error.filename} ({error.strerror})") from None
    model = _model(scene)
    frames = model.nq and size // (model.nq * NUMBER.itemsize)
    if frames <= wanted.start:
        raise NoFilm(f"{MOTION_FILE} " + ("ends before this part" if frames else "is empty"))
    rows = np.memmap(folder / MOTION_FILE, NUMBER, "r", shape=(frames, model.nq))[wanted]
    stride = math.ceil(len(rows) / MOST_FRAMES)
    data = mujoco.MjData(model)
    with (
        closing(Renderer(model, WIDTH, HEIGHT)) as renderer,
        closing(Encoder(path, WIDTH, HEIGHT)) as encoder,
    ):
        for qpos in [*rows[:-1:stride], rows[-1]]:
            data.qpos[:] = qpos
            for place in (mujoco.mj_kinematics, mujoco.mj_comPos, mujoco.mj_camlight):
                place(model, data)
            encoder.add(shot(renderer, data, WIDTH, HEIGHT))
    return stride


def _model(scene: bytes) -> mujoco.MjModel:
    # Left to itself, MuJoCo would put its complaint in a log file in the working folder.
    handler = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda complaint: None)
    try:
        return mujoco.MjModel.from_binary_path(SCENE_FILE, {SCENE_FILE: scene})
    except (ValueError, mujoco.FatalError):
        raise NoFilm(f"{SCENE_FILE} is damaged, or from another version of MuJoCo") from None
    finally:
        mujoco.set_mju_user_warning(handler)


def _url(path: Path) -> str:
    return "data:video/mp4;base64," + base64.b64encode(path.read_bytes()).decode()
