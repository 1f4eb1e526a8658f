"""Every finished trial, on disk as soon as it is known.

A simulated trial is a pure function of its seed and settings. So an evaluation or a tuning resumes
by starting again, and finding here what it has run before. The file is JSON Lines: a header with
the task's fingerprint, then a row for each trial, in the order in which they ended. A later
sitting that aims at something else adds a row of new notes.
"""

import fcntl
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from tactree.core.errors import Abort, InputError, Place
from tactree.core.formats import check_format
from tactree.core.problems import mistake
from tactree.runs.comparison import Outcome
from tactree.runs.fingerprint import Fingerprint
from tactree.runs.result import Result
from tactree.runs.runner import Runner
from tactree.runs.stored_results import StoredResults, exact_fields, restored
from tactree.runs.trials import Batch, Trial

FORMAT = 1
AFRESH = "start afresh with another --out"
_NOTES = b'{"notes"'
"""How a row of new notes begins."""


class Journal:
    """Runs the trials that its file does not have yet. Get one from `open_journal`."""

    def __init__(self, file: BinaryIO, runner: Runner, notes: Mapping[str, Any]) -> None:
        self.path, self._file, self._runner = Path(file.name), file, runner
        self.fingerprint = Fingerprint(runner.task, runner.time_limit)
        self.notes = notes
        """What the caller that began the file said of it, and any `amend` since."""
        self.rows: dict[Trial, int] = {}
        """Where each finished trial stands in the file. No more of it is held in memory."""
        self.cpu_seconds, self.peak_memory = 0.0, 0
        """Of all of them."""
        self._size = 0
        self._written: set[str] = set()
        self._read()
        self.resumed = len(self.rows)
        """How many trials the file had already."""

    def fill(self, trials: Sequence[Trial], progress: Callable[[Batch], object]) -> None:
        """Run those that are missing. Raises `Abort` if the disk is full or a file is edited."""
        if not (missing := [trial for trial in dict.fromkeys(trials) if trial not in self.rows]):
            return
        reloading = any(trial.settings for trial in missing)
        with closing(self._runner.run(missing, self.path.parent)) as batches:
            for batch in batches:
                # Models and skills may be read at any time, so these could be of either version.
                if edited := self.fingerprint.edited(reloading=reloading):
                    raise Abort("edited", f"{edited} was edited meanwhile; undo that to resume")
                self.keep(batch)
                progress(batch)

    def amend(self, **notes: Any) -> None:
        """Raises `Abort` if the disk is full."""
        if (amended := {**self.notes, **notes}) != self.notes:
            self._append({"notes": amended})
            self.notes = amended

    def keep(self, batch: Batch) -> None:
        for trial, result in zip(batch.trials, batch.results, strict=True):
            row = {
                "settings": dict(trial.settings),
                "cpu_seconds": batch.cpu_seconds / len(batch.results),
                "peak_memory": batch.peak_memory,
                "written": self.fingerprint.written(),
                "result": result,
            }
            self._count(trial, row, self._append(row))

    def results(self, trials: Sequence[Trial]) -> Sequence[Result]:
        """Of those that have finished, in the same order."""
        return StoredResults(
            self.path.resolve(), [self.rows[it] for it in trials if it in self.rows]
        )

    def outcomes(
        self, trials: Sequence[Trial], progress: Callable[[int], object] = lambda count: None
    ) -> list[Outcome]:
        """In the order of the trials. `progress` is told of each further number that is done."""
        progress(len(trials) - len(set(trials) - self.rows.keys()))
        self.fill(trials, lambda batch: progress(len(batch.results)))
        return list(map(Outcome.of, self.results(trials)))

    def _count(self, trial: Trial, row: Mapping[str, Any], start: int) -> None:
        self.rows[trial] = start
        self._written.update(row["written"])
        self.cpu_seconds += row["cpu_seconds"]
        self.peak_memory = max(self.peak_memory, row["peak_memory"])

    def _read(self) -> None:
        header = None
        noted = read_notes(self.path)
        for place, line in _lines(self.path):
            with _unless_damaged(place):
                row = json.loads(line)
                if header is None:
                    header = row
                elif not line.startswith(_NOTES):
                    trial = Trial(restored(row).seed, tuple(row["settings"].items()))
                    self._count(trial, row, self._size)
            self._size += len(line)
        if header is not None:
            self.notes = noted
            self._accept(header)
        self._file.truncate(self._size)
        if header is None:
            self._append({"format": FORMAT, "notes": self.notes, **self.fingerprint.to_json()})

    def _accept(self, header: Mapping[str, Any]) -> None:
        with _unless_damaged(place := Place(str(self.path))):
            written = self._written if self.rows else header["data"]
            if changes := self.fingerprint.changes_since(header, written):
                cause = f"these trials began with other {changes}"
                raise mistake(place, f"{cause}; go back to those to resume, or {AFRESH}")

    def _append(self, row: Mapping[str, object]) -> int:
        """Returns where the row begins."""
        start, line = self._size, json.dumps(row, default=exact_fields).encode() + b"\n"
        try:
            while self._size < start + len(line):
                self._size += self._file.write(line[self._size - start :])
        except OSError as error:
            cause = f"cannot write {self.path} ({error.strerror})"
            raise Abort("unsaved", f"{cause}; make room to resume") from None
        return start


@contextmanager
def open_journal(path: Path, runner: Runner, **notes: Any) -> Iterator[Journal]:
    """Raises `InputError` if the file is in use, or if it tells of other trials than the task's.

    A new one is removed again if bad input comes to light before its first trial.
    """
    try:
        file = path.open("ab", buffering=0)
    except OSError as error:
        cause = f"cannot write here ({error.strerror})"
        raise mistake(Place(str(path)), f"{cause}; give --out another place") from None
    with file, closing(runner):
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            cure = f"wait for it, or {AFRESH}"
            raise mistake(Place(str(path)), f"another process is using this; {cure}") from None
        new, journal = not file.tell(), None
        try:
            yield (journal := Journal(file, runner, notes))
        except InputError:
            if new and not (journal and journal.rows):
                path.unlink(missing_ok=True)
            raise


def read_notes(path: Path) -> dict[str, Any]:
    """The latest, or none if there is no journal. Raises `InputError` if it is unsound."""
    notes = {}
    with suppress(OSError):  # `open_journal` will tell.
        for place, line in _lines(path):
            if place.line == 1 or line.startswith(_NOTES):
                with _unless_damaged(place):
                    row = json.loads(line)
                    if place.line == 1:
                        check_format(row.get("format"), FORMAT, place, "journal")
                    notes = dict(row["notes"])
    return notes


def _lines(path: Path) -> Iterator[tuple[Place, bytes]]:
    with path.open("rb") as file:
        for number, line in enumerate(file, start=1):
            if line.endswith(b"\n"):  # A kill or a full disk may have cut the last one short.
                yield Place(str(path), number), line


@contextmanager
def _unless_damaged(place: Place) -> Iterator[None]:
    try:
        yield
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise mistake(place, f"this is not as tactree wrote it; {AFRESH}") from None
