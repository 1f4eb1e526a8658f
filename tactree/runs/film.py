"""A film of a simulated run, at the speed of the robot's clock."""

import json
import logging
from contextlib import ExitStack, suppress
from copy import copy
from pathlib import Path

import mujoco
import numpy as np

from tactree.core.errors import InputError, Place
from tactree.core.files import digest_of, try_folder
from tactree.core.problems import mistake, printable
from tactree.core.quantities import Array
from tactree.hal.sim.rendering import Image, NoOpenGL, Renderer
from tactree.runs.backends import simulator
from tactree.runs.film_encoding import Encoder, EncoderError
from tactree.runs.folder import write_json
from tactree.runs.footage import TICKS_PER_FRAME
from tactree.runs.run import Observer, Run

FORMATS = (".mp4", ".mov", ".mkv")
"""The containers that hold H.264."""
WIDTH, HEIGHT = 960, 544
"""Pixels. H.264 works in blocks of sixteen."""
MARGIN, BORDER = 12, 2
CLOSING_FRAMES = 20
"""How long the last picture stays, so that there is time to read the outcome."""
NOTE_FILE = "film.json"
"""In a run's folder: where its film went, and a digest by which to know it again."""
_NOTE_FORMAT = 1


def shot(
    renderer: Renderer, data: mujoco.MjData, width: int, height: int, caption: str = ""
) -> Image:
    """The overview, with the close-up as an inset."""
    frame = renderer.render(data, "overview", width, height, caption)
    inset = renderer.render(data, "closeup", width // 3, height // 2)
    framed = np.pad(inset, ((BORDER, BORDER), (BORDER, BORDER), (0, 0)), constant_values=255)
    frame[MARGIN : MARGIN + framed.shape[0], MARGIN : MARGIN + framed.shape[1]] = framed
    return frame


def noted_film(folder: Path) -> Path | None:
    """The film that was made of a folder's run, if it is still there as it was."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        note = json.loads((folder / NOTE_FILE).read_bytes())
        if (path := Path(note["path"])).is_file() and digest_of(path) == note["sha256"]:
            return path
    return None


def _caption(run: Run, activity: str) -> str:
    return f"{run.robot.time:5.2f} s   {activity}"


class Film(Observer):
    """Films as the run goes, with the running node as a caption.

    If the encoder dies, a warning is logged and the run goes on.

    Args:
        folder: The run's folder. It gets a note of the finished film, for the report.
    """

    def __init__(self, path: Path, folder: Path | None = None) -> None:
        self.problem: str | None = None
        """Why the film is incomplete, if it is."""
        self._path, self._folder = path, folder
        self._ticks = 0
        self._backlog: list[tuple[Array, str]] = []

    def begin(self, run: Run) -> None:
        if self._path.suffix.lower() not in FORMATS:
            raise self._refusal(f"a film's name must end in one of {', '.join(FORMATS)}")
        self._world = simulator(run.robot).world
        with ExitStack() as undo:
            try:
                self._renderer = Renderer(self._world.model, WIDTH, HEIGHT)
                undo.callback(self._renderer.close)
                self._claim_file()
                undo.callback(self._path.unlink)
                self._encoder = Encoder(self._path, WIDTH, HEIGHT)
                undo.enter_context(suppress(EncoderError))
                undo.callback(self._encoder.close)
            except (NoOpenGL, EncoderError) as error:
                raise self._refusal(str(error)) from None
            self._discard = undo.pop_all()

    def tick(self, run: Run) -> None:
        if self._ticks % TICKS_PER_FRAME == 0:
            caption = _caption(run, run.activity)
            if run.robot.real_time:  # A picture takes longer than a tick may.
                self._backlog.append((self._world.data.qpos.copy(), caption))
            else:
                self._add(self._world.data, caption)
        self._ticks += 1

    def end(self, run: Run) -> None:
        result = run.result
        if result.reason == "not_started":  # A film of nothing would be in the next try's way.
            self._discard.close()
            return
        outcome = result.reason or ("success" if result.succeeded else "goal not met")
        try:
            self._catch_up()
            self._add(self._world.data, _caption(run, outcome), CLOSING_FRAMES)
            self._encoder.close()
        except EncoderError as error:
            self._break_off(error)
        finally:
            self._renderer.close()
        if self._folder and not self.problem:
            with suppress(OSError):  # Without the note, the report draws a film of its own.
                note = {"path": str(self._path.absolute()), "sha256": digest_of(self._path)}
                write_json(self._folder / NOTE_FILE, {"format": _NOTE_FORMAT, **note})

    def _claim_file(self) -> None:
        try:
            try_folder(self._path.parent)
            self._path.touch(exist_ok=False)
        except OSError as error:
            cause = f"cannot create this file ({error.strerror})"
            raise self._refusal(f"{cause}; give --video another name") from None

    def _catch_up(self) -> None:
        model, data = self._world.model, copy(self._world.data)
        for data.qpos[:], caption in self._backlog:
            mujoco.mj_forward(model, data)
            self._add(data, caption)

    def _add(self, data: mujoco.MjData, caption: str, frames: int = 1) -> None:
        if self.problem:
            return
        frame = shot(self._renderer, data, WIDTH, HEIGHT, caption)
        try:
            for _ in range(frames):
                self._encoder.add(frame)
        except EncoderError as error:
            self._break_off(error)

    def _break_off(self, error: EncoderError) -> None:
        self.problem = f"{self._path}: the film broke off ({error}); the run is not affected"
        logging.getLogger(__name__).warning(printable(self.problem))

    def _refusal(self, message: str) -> InputError:
        return mistake(Place(str(self._path)), message)
