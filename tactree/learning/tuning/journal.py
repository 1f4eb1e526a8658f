"""Every finished trial of a tuning, on disk as soon as it is known.

The search is a pure function of its trials' outcomes. So it resumes by starting again, and
finding here what it has run before.
"""

import fcntl
import hashlib
import json
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import BinaryIO

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.runs.comparison import Outcome
from tactree.runs.task import Task
from tactree.runs.trials import Terms, Trial, Workers

FORMAT = 1
_AFRESH = "delete it to start afresh"


class Journal:
    """Runs the trials that its file does not have yet. Get one from `open_journal`."""

    def __init__(self, file: BinaryIO, task: Task, jobs: int | None, limit: float | None) -> None:
        self._file, self._place, self._task = file, Place(file.name), task
        self._workers = Workers(task.tree, task.reload, jobs, Terms(limit, task.mocks))
        self._digest = _digest(task)
        settings = dict(task.origin.settings) if task.origin else {}
        header = {"format": FORMAT, "files": self._digest, "settings": settings}
        self._known = self._read(header | {"time limit": str(limit)})
        self.resumed = len(self._known)
        """How many trials the file had already."""
        self.cpu_seconds = 0.0
        """Of the trials that were run since."""

    def outcomes(
        self, trials: Sequence[Trial], progress: Callable[[int], object] = lambda count: None
    ) -> list[Outcome]:
        """In the order of the trials. `progress` is told of each further number that is done."""
        missing = [trial for trial in dict.fromkeys(trials) if trial not in self._known]
        progress(len(trials) - len(missing))
        with closing(self._workers.run(missing)) as batches:
            for batch in batches:
                if _digest(self._task) != self._digest:
                    cause = "the tree, its cell or a skill was edited during the tuning"
                    raise mistake(self._place, f"{cause}; undo that to resume, or {_AFRESH}")
                for trial, result in zip(batch.trials, batch.results, strict=True):
                    self._known[trial] = outcome = Outcome.of(result)
                    self._append({**outcome._asdict(), "settings": dict(trial.settings)})
                self.cpu_seconds += batch.cpu_seconds
                progress(len(batch.results))
        return [self._known[trial] for trial in trials]

    def _read(self, header: dict[str, object]) -> dict[Trial, Outcome]:
        self._file.seek(0)
        if not (content := self._file.read()):
            self._append(header)
            return {}
        whole = content[: content.rfind(b"\n") + 1]  # A kill may have cut the last line short.
        try:
            began, *rows = map(json.loads, whole.splitlines())
            changed = [name for name in header if began[name] != header[name]]
            known = {
                Trial(row["seed"], tuple(row.pop("settings").items())): Outcome(**row)
                for row in rows
            }
        except (ValueError, TypeError, KeyError, AttributeError):
            raise mistake(self._place, f"this is no journal of a tuning; {_AFRESH}") from None
        if changed:
            cause = f"this unfinished tuning began with other {' and '.join(changed)}"
            raise mistake(self._place, f"{cause}; go back to those to resume, or {_AFRESH}")
        self._file.truncate(len(whole))
        return known

    def _append(self, row: dict[str, object]) -> None:
        try:
            self._file.write(json.dumps(row).encode() + b"\n")
        except OSError as error:
            cause = f"cannot write here ({error.strerror})"
            raise mistake(self._place, f"{cause}; make room, and repeat the command") from None


@contextmanager
def open_journal(
    path: Path, task: Task, jobs: int | None = None, time_limit: float | None = None
) -> Iterator[Journal]:
    """Raises `InputError` if the file is in use, or if it tells of other trials than the task's."""
    try:
        file = path.open("a+b", buffering=0)
    except OSError as error:
        cause = f"cannot write here ({error.strerror})"
        raise mistake(Place(str(path)), f"{cause}; give --out another place") from None
    with file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            cure = "wait for it, or give --out another file"
            raise mistake(Place(str(path)), f"another tuning is using this; {cure}") from None
        yield Journal(file, task, jobs, time_limit)


def _digest(task: Task) -> str:
    """Of the files of the tree, its cell and the skills that it calls, as they are now."""
    skills = sorted({call.skill.place.file for call in task.tree.calls()})
    paths = map(Path, [*(task.origin.sources if task.origin else ()), *skills])
    return hashlib.sha256(b"".join(it.read_bytes() for it in paths if it.is_file())).hexdigest()
