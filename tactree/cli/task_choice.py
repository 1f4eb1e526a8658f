"""The options that choose a task, which both load it and spell the command that runs it."""

from __future__ import annotations

import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tactree.runs.task import Task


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
        from tactree.cli.run import load_task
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
