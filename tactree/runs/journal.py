"""Every finished trial, on disk as soon as it is known.

A simulated trial is a pure function of its seed and settings. So an evaluation or a tuning resumes
by starting again, and finding here what it has run before. The file is JSON Lines: a header with
the task's fingerprint, then a row for each trial, in the order in which they ended.
"""

import dataclasses
import fcntl
import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, BinaryIO, overload

from tactree.core.errors import Abort, Place
from tactree.core.formats import check_format
from tactree.core.problems import mistake
from tactree.hal.operator import Remark
from tactree.runs.comparison import Outcome
from tactree.runs.fingerprint import Fingerprint
from tactree.runs.result import Injection, Result, jsonable
from tactree.runs.runner import Runner
from tactree.runs.trials import Batch, Trial

FORMAT = 1
_AFRESH = "start afresh with another --out"


class Journal:
    """Runs the trials that its file does not have yet. Get one from `open_journal`."""

    def __init__(self, file: BinaryIO, runner: Runner, notes: Mapping[str, Any]) -> None:
        self.path, self._file, self._runner = Path(file.name), file, runner
        self.fingerprint = Fingerprint(runner.task, runner.time_limit)
        self.notes = notes
        """What the caller that began the file said of it."""
        self.rows: dict[Trial, int] = {}
        """Where each finished trial stands in the file. No more of it is held in memory."""
        self.cpu_seconds, self.peak_memory = 0.0, 0
        """Of all of them."""
        self._size = 0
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

    def keep(self, batch: Batch) -> None:
        for trial, result in zip(batch.trials, batch.results, strict=True):
            row = {
                "settings": dict(trial.settings),
                "cpu_seconds": batch.cpu_seconds / len(batch.results),
                "peak_memory": batch.peak_memory,
                "result": result,
            }
            self._count(trial, row, self._append(row))

    def results(self, trials: Sequence[Trial]) -> Sequence[Result]:
        """Of those that have finished, in the same order."""
        return _Stored(self.path.resolve(), [self.rows[it] for it in trials if it in self.rows])

    def outcomes(
        self, trials: Sequence[Trial], progress: Callable[[int], object] = lambda count: None
    ) -> list[Outcome]:
        """In the order of the trials. `progress` is told of each further number that is done."""
        progress(len(trials) - len(set(trials) - self.rows.keys()))
        self.fill(trials, lambda batch: progress(len(batch.results)))
        return list(map(Outcome.of, self.results(trials)))

    def _count(self, trial: Trial, row: Mapping[str, Any], start: int) -> None:
        self.rows[trial] = start
        self.cpu_seconds += row["cpu_seconds"]
        self.peak_memory = max(self.peak_memory, row["peak_memory"])

    def _read(self) -> None:
        with self.path.open("rb") as file:
            for number, line in enumerate(file, start=1):
                if not line.endswith(b"\n"):  # A kill or a full disk has cut it short.
                    break
                place = Place(str(self.path), number)
                try:
                    row = json.loads(line)
                    if number == 1:
                        self._accept(row, place)
                    else:
                        trial = Trial(_restored(row).seed, tuple(row["settings"].items()))
                        self._count(trial, row, self._size)
                except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
                    raise mistake(place, f"this is not as tactree wrote it; {_AFRESH}") from None
                self._size += len(line)
        self._file.truncate(self._size)
        if not self._size:
            self._append({"format": FORMAT, "notes": self.notes, **self.fingerprint.to_json()})

    def _accept(self, header: Mapping[str, Any], place: Place) -> None:
        check_format(header.get("format"), FORMAT, place, "journal")
        if changes := self.fingerprint.changes_since(header):
            cause = f"these trials began with other {changes}"
            raise mistake(place, f"{cause}; go back to those to resume, or {_AFRESH}")
        self.notes = dict(header["notes"])

    def _append(self, row: Mapping[str, object]) -> int:
        """Returns where the row begins."""
        start, line = self._size, json.dumps(row, default=_fields).encode() + b"\n"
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

    A new one is removed again if an error comes before its first trial.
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
            cure = f"wait for it, or {_AFRESH}"
            raise mistake(Place(str(path)), f"another process is using this; {cure}") from None
        new, journal = not file.tell(), None
        try:
            yield (journal := Journal(file, runner, notes))
        except BaseException:
            if new and not (journal and journal.rows):
                path.unlink(missing_ok=True)
            raise


@dataclasses.dataclass(frozen=True)
class _Stored(Sequence[Result]):
    """Results that are read from a journal when they are asked for."""

    path: Path
    starts: Sequence[int] = dataclasses.field(repr=False)

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Result]:
        with self.path.open("rb") as file:
            for start in self.starts:
                file.seek(start)
                yield _restored(json.loads(file.readline()))

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | Sequence[Result]:
        if isinstance(index, slice):
            return _Stored(self.path, self.starts[index])
        (result,) = _Stored(self.path, [self.starts[index]])
        return result


def _fields(value: object) -> object:
    """Unlike `Result.to_json`, this loses nothing: neither a NaN nor the parts of a place."""
    return vars(value) if dataclasses.is_dataclass(value) else jsonable(value)


def _restored(row: Mapping[str, Any]) -> Result:
    fields = row["result"]
    typed = {
        "place": fields["place"] and Place(**fields["place"]),
        "unmet": tuple(fields["unmet"]),
        "events": (),
        "dialogue": tuple(Remark(*remark) for remark in fields["dialogue"]),
        "faults": tuple(Injection(name, Place(**at), time) for name, at, time in fields["faults"]),
    }
    return Result(**fields | typed)
