"""The way in from Python: load a tree, then run it, step it or evaluate it."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any

from tactree.cells.cell import Cell
from tactree.core.errors import InputError, Problem
from tactree.core.value_files import Files, laid_over
from tactree.perception.surface.model import Surface
from tactree.runs.amounts import read_speed, read_stop_after, read_time_limit
from tactree.runs.evaluation import Evaluation
from tactree.runs.folder import new_folder, write_json
from tactree.runs.footage import Footage
from tactree.runs.hardware import is_hardware, require_consent, slowed
from tactree.runs.mocks import Mock, Script, read_mocks, refuse_real_motion
from tactree.runs.preparing import open_given_files
from tactree.runs.record.model import Origin
from tactree.runs.record.origin import capture, inputs_of
from tactree.runs.record.parts import Rotation
from tactree.runs.result import RESULT_FILE, Result
from tactree.runs.resuming import ProgressFile, Resumption
from tactree.runs.run import Observer, Run
from tactree.runs.scripted_operator import with_script
from tactree.skills.model import Skill
from tactree.skills.registry import Source, load_skills
from tactree.trees.loading import load_tree
from tactree.trees.plan import Tree

if TYPE_CHECKING:
    from tactree.runs.record.writing import Recorder
    from tactree.runs.trials import Batch, Reload

_RESULT_FORMAT = 1


@dataclass(frozen=True)
class Task:
    """A checked tree with its cell. It holds no state, so it serves any number of runs.

    On a real robot, whatever would move it raises `InputError` unless given `hardware=True`.
    """

    tree: Tree
    reload: Reload
    """Reads the tree again, with further settings. This is what is sent to the workers."""
    mocks: Mapping[str, Mock] = field(default_factory=dict)
    origin: Origin | None = None
    """The files as they were when they were loaded, for the record."""
    rotation: Rotation = field(default_factory=Rotation)
    resumption: Resumption | None = None
    """The run that it goes on from. It then serves one run only, on that run's seed."""

    @property
    def name(self) -> str:
        return self.tree.name

    @property
    def cell(self) -> Cell:
        return self.tree.cell

    def rotating(self, part_size: int = Rotation.part_size, *, keep: int | None = None) -> Task:
        """The same task, recorded in parts of so many bytes. `keep` deletes all but the newest."""
        return replace(self, rotation=Rotation(part_size, keep))

    def start(
        self,
        seed: int = 0,
        *,
        time_limit: float | str | None = None,
        observers: Iterable[Observer] = (),
        hardware: bool = False,
    ) -> Run:
        """A run that has not moved yet. Use it in a `with`, and `step` it."""
        if self.resumption:
            seed, observers = self.resumption.progress.seed, [*observers, self.resumption]
        return Run(
            self.tree,
            seed,
            time_limit=read_time_limit(time_limit),
            observers=observers,
            mocks=self.mocks,
            hardware=hardware,
        )

    def run(
        self,
        seed: int = 0,
        *,
        time_limit: float | str | None = None,
        observers: Iterable[Observer] = (),
        out: str | Path | None = None,
        hardware: bool = False,
    ) -> Result:
        """Run once, to the end. `time_limit`, in seconds or as `"2 min"`, replaces the tree's.

        The run is recorded if `out` names a new or empty folder.
        """
        start = partial(self.start, seed, time_limit=time_limit, hardware=hardware)
        if out is None:
            return start(observers=observers).finish()
        with new_folder(self.name, Path(out)) as folder:
            return start(observers=[*observers, *self.keepers(folder, warnings.warn)]).finish()

    def keepers(self, folder: Path, warn: Callable[[str], object]) -> list[Observer]:
        """The observers that fill a run's folder. Put them after any that may call it off."""
        from tactree.runs.record.writing import Recorder

        recorder = Recorder(folder, self.origin, self.rotation)
        footage = [Footage(folder)] if self.cell.simulated else []
        progress = ProgressFile(folder, self.origin.settings if self.origin else {})
        return [_ResultFile(self, recorder, warn), recorder, *footage, progress]

    def evaluate(
        self,
        n: int | None = None,
        *,
        seed: int | None = None,
        jobs: int | None = None,
        cluster: str | None = None,
        time_limit: float | str | None = None,
        out: str | Path | None = None,
        resume: str | Path | None = None,
        progress: Callable[[Batch], object] = lambda batch: None,
        hardware: bool = False,
        reset: Task | Callable[[], object] | None = None,
        observers: Iterable[Observer] = (),
    ) -> Evaluation:
        """Run `n` trials, on the seeds from `seed` up, which is 0 by default.

        Args:
            jobs: How many processes share the work. By default, one for each core.
            cluster: The address of a Ray cluster to run them on.
            time_limit: For each trial, on the robot's clock: seconds, or text such as `"2 min"`.
            out: A new or empty folder. Each trial is saved there as it ends, and not held in
                memory. On hardware it is also recorded, as `trial-SEED`.
            resume: The folder of an earlier evaluation of this task, whose trials are kept.
                So are its `n` and `seed`, unless they are given.
            progress: Is given each batch of results as it comes in.
            reset: On hardware, what puts the cell back between two trials: a tree, or a function.
                There, trials take turns, and the first mishap leaves the evaluation `stopped`.
            observers: On hardware, what follows each trial and each reset.
        """
        from tactree.runs.runner import Runner
        from tactree.runs.sitting import Aim, evaluate_in_folder, evaluate_in_memory

        aim = Aim(seed, n).or_saved(None if resume is None else Path(resume))
        seed, n = aim.seed or 0, aim.trials
        if n is None:
            raise ValueError("give n, or an evaluation's folder to resume")
        if n < 1 or (jobs is not None and jobs < 1):
            raise ValueError(f"n and jobs must be at least 1; got n={n} and jobs={jobs}")
        if self.resumption:
            raise ValueError("a resumed task serves one run; load it without resume")
        runner = Runner(
            self, jobs, cluster, read_time_limit(time_limit), reset=reset, observers=observers
        )
        require_consent(self.cell, hardware)
        if is_hardware(self.cell) and (jobs not in (None, 1) or (reset is None and n > 1)):
            raise ValueError("trials on a real robot take turns; give reset, and leave jobs out")
        seeds = range(seed, seed + n)
        if out is None and resume is None:
            return evaluate_in_memory(runner, seeds, progress)
        folders = (None if given is None else Path(given) for given in (out, resume))
        return evaluate_in_folder(runner, seeds, progress, *folders)

    def to_json(self) -> dict[str, Any]:
        """What was run: the tree, the cell and their inputs, as `--set` names them."""
        inputs = inputs_of(self.tree)
        mocks = {name: mock.text for name, mock in self.mocks.items()}
        names = {"tree": self.name, "cell": self.cell.name, "backend": self.cell.backend}
        return {**names, "speed": self.cell.rig.limits.pace, "inputs": inputs, "mocks": mocks}

    def report(self, result: Result, folder: Path | None) -> dict[str, Any]:
        """What `result.json` holds."""
        about = {**self.to_json(), "folder": folder and str(folder)}
        return {"format": _RESULT_FORMAT, **result.to_json(), **about}


class _ResultFile(Observer):
    """Saves the result, once the recorder has ended, and passes on what that has to say."""

    def __init__(self, task: Task, recorder: Recorder, warn: Callable[[str], object]) -> None:
        self._task, self._recorder, self._warn = task, recorder, warn

    def end(self, run: Run) -> None:
        if self._recorder.problem:
            self._warn(self._recorder.problem)
        if run.result.reason != "not_started":
            folder = self._recorder.path.parent
            write_json(folder / RESULT_FILE, self._task.report(run.result, folder))
            self._export_surfaces(run, folder)

    def _export_surfaces(self, run: Run, folder: Path) -> None:
        kept = dict(run.instance.variables)
        for event in run.instance.events:
            if event.failure and event.failure.unfinished:
                kept["unfinished-map"] = event.failure.unfinished
        for name, value in kept.items():
            if isinstance(value, Surface):
                try:
                    value.save(folder / f"{name}.csv")
                except InputError as error:
                    self._warn(str(error))


def load(
    tree: str | Path,
    cell: Cell | str | Path | None = None,
    *,
    settings: Mapping[str, object] | None = None,
    values: Files = None,
    skills: Source | Iterable[Source] = (),
    mocks: Mapping[str, Script] | None = None,
    speed: float | str = 1.0,
    answers: str | Iterable[str] = (),
    stop_after: float | str | None = None,
    resume: str | Path | None = None,
) -> Task:
    """Read and check a tree. Raises one `InputError` with every problem in it.

    Args:
        tree: A file, or the name of a shipped tree.
        cell: A file, or the name of a shipped cell. By default, the one that the tree names.
        settings: Inputs as `--set` takes them, such as `{"cell.clearance": "0.2 mm"}`.
        values: A file of such inputs, as `tactree tune` writes, or several. `settings` go first.
        skills: Python files, modules or single skills, besides the shipped ones.
        mocks: Outcomes in place of skills, such as `{"force_insert": "fail:jammed,success"}`.
        speed: Slows the arms to this share of their full speed, as `0.25` or `"25%"`.
        answers: The operator's, one for each question in turn, in place of the cell's script.
        stop_after: When `$stop_requested` becomes true: seconds, or text such as `"8 h"`.
        resume: The folder of a run to go on from. Its settings hold unless `settings` has others.
    """
    speed, stop_after = read_speed(speed), read_stop_after(stop_after)
    sources = [skills] if isinstance(skills, str | Path | ModuleType | Skill) else list(skills)
    stated = {name: str(value) for name, value in (settings or {}).items()}
    resumption = None if resume is None else Resumption(Path(resume))
    said = (answers,) if isinstance(answers, str) else tuple(answers)
    with laid_over(values, stated) as given:
        texts = {**resumption.progress.settings, **given} if resumption else given
        read = partial(_read, tree, cell, texts, sources, speed, said, stop_after)
        checked = read({})
    origin = replace(capture(checked, settings=texts, skills=sources), speed=speed)
    if resumption:
        checked, progress = resumption.apply(checked, overridden=given)
        origin = replace(origin, progress=progress)
    scripted = read_mocks(checked, mocks or {})
    if is_hardware(checked.cell):
        refuse_real_motion(checked, scripted)
    return Task(checked, read, scripted, origin, resumption=resumption)


def check(tree: str | Path, cell: Cell | str | Path | None = None, **options: Any) -> list[Problem]:
    """Every problem that `load` would raise, in file order, or else any with its models."""
    try:
        open_given_files(load(tree, cell, **options).tree)
    except InputError as error:
        return list(error.problems)
    return []


def _read(
    tree: str | Path,
    cell: Cell | str | Path | None,
    texts: dict[str, str],
    sources: list[Source],
    speed: float,
    answers: tuple[str, ...],
    stop_after: float | None,
    further: Mapping[str, str],
) -> Tree:
    read = load_tree(tree, cell=cell, settings={**texts, **further}, skills=load_skills(sources))
    return replace(read, cell=slowed(with_script(read, answers, stop_after), speed))
