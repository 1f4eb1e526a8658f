"""Going on where an earlier run ended.

A tree's *progress* is those of its inputs that it also writes. A resumed run starts from the top,
with them as the earlier run left them. In simulation, the scene is as that run left it too.
"""

from __future__ import annotations

import fcntl
import json
import os
from collections.abc import Collection, Iterator, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from operator import is_not
from pathlib import Path
from typing import TYPE_CHECKING, Any

from tactree.core.chance import Between
from tactree.core.errors import InputError, Place
from tactree.core.fields import from_fields
from tactree.core.files import replace_content
from tactree.core.formats import check_format
from tactree.core.geometry import Pose, Wrench, frozen
from tactree.core.problems import mistake
from tactree.hal.gripper import GripperView
from tactree.hal.sim.scene import Remains
from tactree.runs.backends import simulator
from tactree.runs.folder import json_bytes, warn_unsaved
from tactree.runs.result import jsonable
from tactree.runs.run import Observer, Run

if TYPE_CHECKING:
    from tactree.trees.plan import Tree

PROGRESS_FILE = "progress.json"
_FORMAT = 1
_TAKEN = "resumed"
"""Marks a run whose progress is out of date, because another has gone on from it."""


@dataclass(frozen=True, kw_only=True)
class Progress:
    """What `progress.json` holds."""

    format: int = _FORMAT
    tree: str
    backend: str
    seed: int
    settings: dict[str, str]
    values: dict[str, Any]
    """As `jsonable` gives them."""
    remains: Remains | None
    ended: bool = True
    """False while the run goes on, and so for good if its process is killed outright."""

    @classmethod
    def read(cls, path: Path) -> Progress:
        saved = json.loads(path.read_bytes())
        check_format(saved["format"], _FORMAT, Place(str(path)), "progress file")
        remains = saved["remains"] and from_fields(Remains, saved["remains"])
        return from_fields(cls, saved, remains=remains)


def progress_inputs(tree: Tree) -> list[str]:
    steps = (*tree.root.body, *tree.root.cleanup)
    return [name for name in tree.inputs if any(name in step.writes for step in steps)]


def with_progress(tree: Tree, values: Mapping[str, Any]) -> Tree:
    """The tree with these starting values. A check never relies on an input that is written."""
    taken = {name: _revived(values[name]) for name in progress_inputs(tree) if name in values}
    return replace(tree, inputs={**tree.inputs, **taken})


class ProgressFile(Observer):
    """Saves the progress into a run's folder whenever it changes. A mocked run makes none.

    A thread does the writing, so no tick waits for the disk.
    """

    def __init__(self, folder: Path, settings: Mapping[str, str]) -> None:
        self._path, self._settings = folder / PROGRESS_FILE, dict(settings)
        self._opened = ExitStack()
        self._saving: Future[None] | None = None
        self._saved: list[object] = []

    def begin(self, run: Run) -> None:
        self._names = [] if run.mocks else progress_inputs(run.tree)
        if self._names:
            with suppress(OSError):  # Not every file system has locks.
                self._opened.enter_context(_locked(self._path.parent, fcntl.LOCK_SH))
            self._writer = self._opened.enter_context(ThreadPoolExecutor(1, "tactree-progress"))

    def tick(self, run: Run) -> None:
        if not self._names:
            return
        values = [run.instance.variables[name] for name in self._names]
        if not self._saving or (any(map(is_not, values, self._saved)) and self._saving.done()):
            self._saving, self._saved = self._save(run), values

    def end(self, run: Run) -> None:
        with self._opened:
            if self._names and run.result.reason != "not_started":
                try:
                    self._save(run).result()
                except OSError as error:
                    warn_unsaved(self._path, error)

    def _save(self, run: Run) -> Future[None]:
        progress = Progress(
            tree=run.tree.name,
            backend=run.cell.backend,
            seed=run.dice.seed,
            settings=self._settings,
            values={name: run.instance.variables[name] for name in self._names},
            remains=_remains(run) if run.cell.backend == "sim" else None,
            ended=run.done,
        )
        return self._writer.submit(_replace, self._path, json_bytes(jsonable(progress)))


class Resumption(Observer):
    """An earlier run to go on from. Only one run may, since a second would repeat its work."""

    def __init__(self, folder: Path) -> None:
        self._mark, self._refuse = folder / _TAKEN, partial(mistake, Place(str(folder)))
        try:
            if _is_running(folder):
                raise self._refuse("this run is still going; stop it first")
            self.progress = Progress.read(folder / PROGRESS_FILE)
        except (OSError, ValueError, TypeError, KeyError):
            raise self._refuse(
                f"there is no readable {PROGRESS_FILE} here; name the folder of a run, "
                "without mocks, of a tree that writes its inputs; or give the progress with --set"
            ) from None
        if self._mark.exists():
            raise self._stale()

    def apply(self, tree: Tree, overridden: Collection[str]) -> tuple[Tree, dict[str, Any]]:
        """The tree as it is to start, and the values that it has taken over."""
        earlier, names = self.progress, progress_inputs(tree)
        if (earlier.tree, earlier.backend) != (tree.name, tree.cell.backend):
            was = f"this was a run of {earlier.tree} on the {earlier.backend} back end"
            raise self._refuse(f"{was}; resume it with the same tree and cell")
        if lost := sorted(earlier.values.keys() - names):
            cause = f"the tree no longer keeps its progress in {', '.join(lost)}"
            raise self._refuse(f"{cause}; start afresh, and give the progress with --set")
        values = {name: it for name, it in earlier.values.items() if name not in overridden}
        cell = replace(tree.cell, remains=earlier.remains)
        return replace(with_progress(tree, values), cell=cell), values

    def begin(self, run: Run) -> None:
        if run.mocks:  # It saves no progress, so that of the earlier run stays the latest.
            return
        try:
            self._mark.touch(exist_ok=False)
        except FileExistsError:
            raise self._stale() from None
        except OSError as error:
            cause = f"cannot mark this run as resumed ({error.strerror})"
            raise self._refuse(f"{cause}; make its folder writable") from None

    def _stale(self) -> InputError:
        return self._refuse("this run has been resumed already; resume the one that followed it")


def _replace(path: Path, content: bytes) -> None:
    """Stale progress would repeat work, so it never stays. On a full disk its going makes room."""
    try:
        replace_content(path, content)
    except OSError:
        path.unlink(missing_ok=True)
        replace_content(path, content)


@contextmanager
def _locked(folder: Path, how: int) -> Iterator[None]:
    """The system lets go of this lock however the process ends."""
    descriptor = os.open(folder, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, how | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


def _is_running(folder: Path) -> bool:
    try:
        with _locked(folder, fcntl.LOCK_EX):
            return False
    except OSError as error:
        return isinstance(error, BlockingIOError)


def _remains(run: Run) -> Remains:
    robot = simulator(run.robot)
    grippers = [it for it in robot.devices.values() if isinstance(it, GripperView)]
    grips = {it.name: it.grip for it in grippers if it.state.holding and it.grip}
    positions = tuple(robot.world.data.qpos.tolist())
    return Remains(positions, grips, robot.peak_force, robot.search_force)


def _revived(value: Any) -> Any:
    """Undoes `jsonable`, for the types that an input may have."""
    match value:
        case {"position": position, "quaternion": quaternion}:
            return Pose(position, quaternion=[quaternion[part] for part in "wxyz"])
        case {"force": force, "torque": torque, "point": point}:
            return Wrench(force, torque, point)
        case {"low": low, "high": high}:
            return Between(low, high)
        case [float(), *_]:
            return frozen(value)
        case list():
            return tuple(map(_revived, value))
    return value
