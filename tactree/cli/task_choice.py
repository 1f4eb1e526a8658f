"""The options that choose a task, which both load it and spell the command that runs it."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from tactree.cli import options
from tactree.cli.output import say

if TYPE_CHECKING:
    from tactree.runs.task import Task
    from tactree.trees.plan import Tree


@dataclass(frozen=True)
class TaskChoice:
    tree: str
    cell: str | None
    settings: list[str] | None
    values: list[Path] | None
    skills: list[str] | None
    mocks: list[str] | None
    speed: str | None
    answers: list[str] | None
    stop_after: str | None
    time_limit: str | None

    def load(self) -> Task:
        from tactree.runs.scripted_operator import refuse_real_answers

        files = self.tree, self.cell, self.settings, self.values, self.skills
        task = load_task(*files, self.mocks, self.speed, self.answers, self.stop_after)
        refuse_real_answers(task.cell)
        return task

    @property
    def run_command(self) -> str:
        """Repeats a trial, once `--seed` is added."""
        given = {
            "--cell": [self.cell],
            "--set": self.settings,
            "--values": self.values,
            "--skills": self.skills,
            "--time-limit": [self.time_limit],
            "--mock": self.mocks,
            "--speed": [self.speed],
            "--answer": self.answers,
            "--stop-after": [self.stop_after],
        }
        words = ["tactree", "run", self.tree]
        for flag, values in given.items():
            words += [word for value in values or () if value for word in (flag, str(value))]
        return shlex.join(words)


def load_task(
    tree: str,
    cell: str | None,
    settings: list[str] | None,
    values: list[Path] | None,
    skills: list[str] | None,
    mocks: list[str] | None,
    speed: str | None,
    answers: list[str] | None = None,
    stop_after: str | None = None,
    resume: Path | None = None,
) -> Task:
    from tactree.runs.backends import blindness
    from tactree.runs.task import load

    texts, scripts = options.parse_settings(settings), options.parse_mocks(mocks)
    share = options.parse_speed(speed)
    task = load(
        tree,
        cell=cell,
        settings=texts,
        values=values,
        skills=skills or (),
        mocks=scripts,
        speed=share,
        answers=answers or (),
        stop_after=options.parse_stop_after(stop_after),
        resume=resume,
    )
    if cause := blindness(task.cell):
        say(f"Going without the cameras: {cause}", colour="yellow", error=True)
    if task.resumption:
        _say_progress(task.tree, resume, ended=task.resumption.progress.ended)
    return task


def _say_progress(tree: Tree, earlier: Path | None, *, ended: bool) -> None:
    from tactree.runs.resuming import progress_inputs

    shown = (f"{it} {tree.declared[it].kind.show(tree.inputs[it])}" for it in progress_inputs(tree))
    say(f"Going on from {earlier}, with {', '.join(shown)}", error=True)
    if not ended:
        cause = "That run was cut off, and its last change may be missing"
        say(f"{cause}; compare this with the cell", colour="yellow", error=True)
