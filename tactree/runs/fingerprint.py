"""All that a trial depends on besides its seed, in a form that can be saved and compared."""

import hashlib
import json
from collections.abc import Container, Iterator, Mapping
from pathlib import Path
from typing import Any

from tactree.core.files import digest_of
from tactree.runs.ingredients import files_of
from tactree.runs.result import jsonable
from tactree.runs.task import Task
from tactree.runs.versions import versions


class Fingerprint:
    """Of a task's files as they are now, its settings, and the program that runs it."""

    def __init__(self, task: Task, time_limit: float | None) -> None:
        files, origin, cell = files_of(task), task.origin, task.cell
        self._digests = {path: digest_of(path) for paths in files.values() for path in paths}
        self._stamps = {path: _stamp(path) for path in self._digests}
        self._loaded = [*map(Path, origin.sources if origin else ())]
        self._data = [path for path in files["data"] if path not in [*files["cell"], *self._loaded]]
        named = {str(path): digest for path, digest in self._digests.items()}
        self._data_digests = {str(path): named.pop(str(path)) for path in self._data}
        self.facts: dict[str, Any] = {
            "files": named,
            "settings": dict(origin.settings) if origin else {},
            "options": {
                "--mock": {name: mock.text for name, mock in task.mocks.items()},
                "--speed": cell.rig.limits.pace,
                "--time-limit": str(time_limit),
                "--answer": list(cell.operator.answers),
                "--stop-after": jsonable(cell.operator.stop),
            },
            "versions": versions(),
        }
        layers = origin.cell_files if origin else ()
        assets = [self._digests[path] for path in files["cell"] if str(path) not in layers]
        described = (origin and origin.resolved_cell) or cell
        self.digests = {
            "tree": _of([origin.sources[name] for name in origin.tree_files] if origin else None),
            "cell": _of([described, cell.inputs, assets]),
            "program": _of(versions()),
        }
        """Of the contents as they were loaded, wherever the files lie."""

    def to_json(self) -> dict[str, Any]:
        return {**self.facts, "data": self._data_digests, "digests": self.digests}

    def changes_since(self, earlier: Mapping[str, Any], written: Container[str]) -> str | None:
        """In words, how this differs from an earlier `to_json`. `written` data does not count."""
        names = {group: [*_differing(earlier[group], facts)] for group, facts in self.facts.items()}
        for name, digest in earlier["data"].items():
            if name not in written and self._data_digests.get(name) != digest:
                names["files"].append(name)
        changes = [f"{group} ({', '.join(names[group])})" for group in names if names[group]]
        return " and ".join(changes or _differing(earlier["digests"], self.digests)) or None

    def written(self) -> list[str]:
        """The data files that have been touched since. They are taken for the skills' output."""
        return [str(path) for path in self._data if _stamp(path) != self._stamps[path]]

    def edited(self, *, reloading: bool) -> Path | None:
        """Any other file that has changed. The tree and the cell count only if `reloading`."""
        free = {*self._data, *(() if reloading else self._loaded)}
        for path, before in self._stamps.items():
            if path not in free and (stamp := _stamp(path)) != before:
                if stamp is None or digest_of(path) != self._digests[path]:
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


def _of(value: object) -> str:
    return hashlib.sha256(json.dumps(jsonable(value)).encode()).hexdigest()
