"""All that a trial depends on besides its seed, in a form that can be saved and compared."""

import hashlib
import json
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from tactree.runs.ingredients import MODELS, files_of
from tactree.runs.references import PACKAGE
from tactree.runs.result import jsonable
from tactree.runs.task import Task

_LIBRARIES = ("mujoco", "numba", "numpy", "scipy", "onnxruntime")


class Fingerprint:
    """Of a task's files as they are now, its settings, and the program that runs it."""

    def __init__(self, task: Task, time_limit: float | None) -> None:
        files, origin, cell = files_of(task), task.origin, task.cell
        self._digests = {path: _of_file(path) for paths in files.values() for path in paths}
        written = {path for path in files["models"] if path.suffix not in MODELS}  # Perhaps.
        self._stamps = {path: _stamp(path) for path in self._digests if path not in written}
        self._loaded = origin.sources.keys() if origin else ()
        self.facts: dict[str, Any] = {
            "files": {str(path): digest for path, digest in self._digests.items()},
            "settings": dict(origin.settings) if origin else {},
            "options": {
                "--mock": {name: mock.text for name, mock in task.mocks.items()},
                "--speed": cell.rig.limits.pace,
                "--time-limit": str(time_limit),
                "--answer": list(cell.operator.answers),
                "--stop-after": jsonable(cell.operator.stop),
            },
            "versions": _versions(),
        }
        layers = origin.cell_files if origin else ()
        assets = [self._digests[path] for path in files["cell"] if str(path) not in layers]
        described = (origin and origin.resolved_cell) or cell
        self.digests = {
            "tree": _of([origin.sources[name] for name in origin.tree_files] if origin else None),
            "cell": _of([described, cell.inputs, assets]),
            "program": _of(_versions()),
        }
        """Of the contents as they were loaded, wherever the files lie."""

    def to_json(self) -> dict[str, Any]:
        return {**self.facts, "digests": self.digests}

    def changes_since(self, earlier: Mapping[str, Any]) -> str | None:
        """In words, how this differs from an earlier `to_json`."""
        changes = [
            f"{group} ({', '.join(names)})"
            for group, facts in self.facts.items()
            if (names := list(_differing(earlier[group], facts)))
        ]
        return " and ".join(changes or _differing(earlier["digests"], self.digests)) or None

    def edited(self, *, reloading: bool) -> Path | None:
        """A file that has changed since. The tree and the cell count only if `reloading`."""
        for path, before in self._stamps.items():
            if (reloading or str(path) not in self._loaded) and (stamp := _stamp(path)) != before:
                if stamp is None or _of_file(path) != self._digests[path]:
                    return path
                self._stamps[path] = stamp
        return None


def _differing(one: Mapping[str, Any], other: Mapping[str, Any]) -> Iterator[str]:
    return (name for name in {**one, **other} if one.get(name) != other.get(name))


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_size, status.st_ctime_ns


def _of_file(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _of(value: object) -> str:
    return hashlib.sha256(json.dumps(jsonable(value)).encode()).hexdigest()


@cache
def _versions() -> dict[str, str]:
    """tactree's is a digest, since a checkout changes while its version number stays."""
    own = [_of_file(path) for path in sorted(PACKAGE.rglob("*")) if path.suffix in (".py", *MODELS)]
    return {"tactree": _of(own), **{name: metadata.version(name) for name in _LIBRARIES}}
