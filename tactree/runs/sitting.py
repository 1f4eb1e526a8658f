"""Carrying out an evaluation. One that is kept in a folder may take several sittings."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from tactree.core.errors import Abort, Place
from tactree.core.problems import mistake
from tactree.runs.evaluation import Evaluation
from tactree.runs.evaluation_files import FORMAT, JOURNAL_FILE, SUMMARY_FILE, TRIALS_FILE
from tactree.runs.folder import CLAIM, new_folder, write_json, write_json_lines
from tactree.runs.hardware import is_hardware
from tactree.runs.journal import Journal, open_journal, read_notes
from tactree.runs.result import Result
from tactree.runs.runner import Runner, record_of
from tactree.runs.task import Task
from tactree.runs.trials import Batch, Trial, total

Progress = Callable[[Batch], object]


class Aim(NamedTuple):
    """What an evaluation is asked for. None stands for what has not been said."""

    seed: int | None = None
    trials: int | None = None
    min_success: float | None = None

    def or_saved(self, folder: Path | None) -> "Aim":
        """With what the evaluation in this folder was last asked for, where this says nothing."""
        saved = read_notes(folder / JOURNAL_FILE) if folder else {}
        said = {name: value for name, value in self._asdict().items() if value is not None}
        return Aim(**{name: saved.get(name) for name in self._fields} | said)


class Sitting:
    """One go at the trials that are still missing. Get one from `open_sitting`."""

    def __init__(self, task: Task, seeds: range, journal: Journal, mark: float | None) -> None:
        self.task, self.seeds, self.folder = task, seeds, journal.path.parent
        self._journal, self._trials = journal, [Trial(seed) for seed in seeds]
        self._min_success = journal.notes["min_success"] if mark is None else mark
        self._refuse_other_seeds()
        if is_hardware(task.cell):
            self._count_cut_off()
        self.resumed = len(journal.rows)
        """How many trials it had already."""

    def run(self, progress: Progress) -> None:
        """Raises `Abort` if it has to stop. Whatever ends it, the finished trials are kept."""

        def note(batch: Batch) -> None:
            # A kill must not leave an earlier sitting's verdict to pass for this one's.
            (self.folder / SUMMARY_FILE).unlink(missing_ok=True)
            progress(batch)

        self._journal.amend(trials=len(self.seeds), min_success=self._min_success)
        self._journal.fill(self._trials, note)

    def evaluation(self, stopped: Abort | None = None) -> Evaluation:
        """Of the trials so far."""
        journal = self._journal
        results = journal.results(self._trials)
        return Evaluation(results, journal.cpu_seconds, journal.peak_memory, stopped)

    def save(self, evaluation: Evaluation, **more: Any) -> dict[str, Any]:
        """Write the trials and the summary, which is returned. It says whether they are `saved`."""
        stopped, origin, mark = evaluation.stopped, self.task.origin, self._min_success
        summary = {
            "format": FORMAT,
            **evaluation.to_json(),
            "complete": stopped is None,
            "stopped": stopped and {"reason": stopped.reason, "message": stopped.message},
            "seed": self.seeds.start,
            "asked": len(self.seeds),
            "resumed": self.resumed,
            "min_success": mark,
            "passed": None if mark is None else not stopped and evaluation.rate >= mark,
            **self.task.to_json(),
            "settings": dict(origin.settings) if origin else {},
            "digests": self._journal.fingerprint.digests,
            "folder": str(self.folder),
            "saved": True,
            "run_command": None,
            **more,
        }
        trials = (result.to_json() for result in evaluation.results)
        saved = write_json_lines(self.folder / TRIALS_FILE, trials)
        return summary | {"saved": saved and write_json(self.folder / SUMMARY_FILE, summary)}

    def _refuse_other_seeds(self) -> None:
        """To leave out trials, once their results are known, would bias the rate."""
        place, notes = Place(str(self.folder)), self._journal.notes
        if self.seeds.start != (first := notes["seed"]):
            raise mistake(place, f"this began at seed {first}; leave out --seed to resume")
        reached = max((trial.seed + 1 - first for trial in self._journal.rows), default=0)
        if len(self.seeds) < (least := max(notes["began_with"], reached)):
            cause = "began with" if least == notes["began_with"] else "has been extended to"
            cause = f"this {cause} {least} trials, and -n {len(self.seeds)} would leave some out"
            raise mistake(place, f"{cause}; leave out -n, or give {least} or more")

    def _count_cut_off(self) -> None:
        """A real trial that began has happened. Another try would hide whatever went wrong."""
        cut_off = Abort("cut_off", "the evaluation was stopped during this trial")
        for trial in self._trials:
            if trial not in self._journal.rows and record_of(self.folder, trial.seed).exists():
                self._journal.keep(Batch([Result.unstarted(trial.seed, cut_off)], 0.0, 0, [trial]))


@contextmanager
def open_sitting(
    runner: Runner,
    seeds: range,
    out: Path | None = None,
    resume: Path | None = None,
    min_success: float | None = None,
) -> Iterator[Sitting]:
    """In the folder to `resume`, or else in a new one. Raises `InputError` if it will not do."""
    aim = Aim(seeds.start, len(seeds), min_success)._asdict()
    with (
        claim_folder(f"{runner.task.name}-eval", out, resume, JOURNAL_FILE) as folder,
        open_journal(folder / JOURNAL_FILE, runner, began_with=len(seeds), **aim) as journal,
    ):
        yield Sitting(runner.task, seeds, journal, min_success)


@contextmanager
def claim_folder(name: str, out: Path | None, resume: Path | None, journals: str) -> Iterator[Path]:
    """`journals` is the pattern of the files by which a folder to `resume` is known."""
    if resume and out and out.resolve() != resume.resolve():
        raise mistake(Place("--out"), "the trials go on in the folder of --resume; leave this out")
    if resume and not any(resume.glob(journals)):
        cure = "give the folder that this same command saved in"
        raise mistake(Place(str(resume)), f"there is nothing to resume here; {cure}")
    if not resume and out and any(out.glob(journals)):
        cure = "give --out a new or empty folder, or put --resume in place of --out to go on"
        raise mistake(Place(str(out)), f"this is already in use; {cure}")
    with nullcontext(resume) if resume else new_folder(name, out) as folder:
        yield folder
        (folder / CLAIM).unlink(missing_ok=True)  # A kill leaves it behind.


def evaluate_in_folder(
    runner: Runner, seeds: range, progress: Progress, out: Path | None, resume: Path | None
) -> Evaluation:
    with open_sitting(runner, seeds, out, resume) as sitting:
        try:
            sitting.run(progress)
            evaluation = sitting.evaluation()
        except Abort as stopped:
            if not is_hardware(runner.task.cell):
                raise
            evaluation = sitting.evaluation(stopped)
        sitting.save(evaluation)
    return evaluation


def evaluate_in_memory(runner: Runner, seeds: range, progress: Progress) -> Evaluation:
    batches = []
    try:
        with closing(runner), closing(runner.run([Trial(seed) for seed in seeds])) as arriving:
            for batch in arriving:
                batches.append(batch)
                progress(batch)
    except Abort as stopped:
        if not is_hardware(runner.task.cell):
            raise
        return replace(total(batches), stopped=stopped)
    return total(batches)
