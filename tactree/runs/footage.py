"""What it takes to film a simulated run afterwards: its scene, and where everything was.

Drawing a picture costs as much as seconds of physics, so a run only keeps the joint positions.
"""

import logging
from contextlib import suppress
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tactree.core.files import replace_content
from tactree.core.problems import printable
from tactree.runs.backends import simulator
from tactree.runs.run import Observer, Run

SCENE_FILE = "scene.mjb"
"""MuJoCo's compiled model, which only the same version of MuJoCo reads."""
MOTION_FILE = "scene.qpos"
"""`qpos` at the start, for each frame and at the end, as rows of `NUMBER`."""
NUMBER = np.dtype("<f4")
TICKS_PER_FRAME = 4
_FLUSH_TICKS = 16 * TICKS_PER_FRAME
"""What a killed run's film may lack. To write each frame alone would slow a run by 1%."""


class Footage(Observer):
    """Writes both files into a run's folder. If it cannot, it says so and the run goes on."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._file: BinaryIO | None = None
        self._ticks = 0

    def begin(self, run: Run) -> None:
        import mujoco

        world = simulator(run.robot).world
        self._qpos: Any = world.data.qpos
        scene = np.empty(mujoco.mj_sizeModel(world.model), np.uint8)
        mujoco.mj_saveModel(world.model, buffer=scene)
        try:
            replace_content(self._folder / SCENE_FILE, scene.tobytes())
            self._file = (self._folder / MOTION_FILE).open("xb")
        except OSError as error:
            self._give_up(error)
        self._keep(flush=True)

    def tick(self, run: Run) -> None:
        self._ticks += 1
        if self._ticks % TICKS_PER_FRAME == 0:
            self._keep(flush=self._ticks % _FLUSH_TICKS == 0)

    def end(self, run: Run) -> None:
        self._keep(flush=True)
        self._close()

    def _keep(self, *, flush: bool) -> None:
        if self._file:
            try:
                self._file.write(self._qpos.astype(NUMBER).tobytes())
                if flush:
                    self._file.flush()
            except OSError as error:
                self._give_up(error)

    def _give_up(self, error: OSError) -> None:
        self._close()
        message = f"{self._folder}: the report's film will be cut short ({error.strerror})"
        logging.getLogger(__name__).warning(printable(message))

    def _close(self) -> None:
        if self._file:
            with suppress(OSError):
                self._file.close()
        self._file = None
