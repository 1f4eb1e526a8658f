"""Playing the part of the operator from a script."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import replace

from tactree.cells.cell import Cell
from tactree.cells.operator import StopScript
from tactree.core.chance import Between, Dice
from tactree.core.errors import Place, suggest
from tactree.core.problems import Problems, mistake, quoted
from tactree.hal.device import TICK, Robot
from tactree.hal.operator import Question
from tactree.runs.hardware import is_hardware
from tactree.trees import plan
from tactree.trees.instance import Instance


class ScriptedAnswers:
    """An attendant who gives each answer once, `delay` seconds after its question."""

    def __init__(self, robot: Robot, answers: Iterable[str], delay: float = 0.0) -> None:
        self._robot, self._answers, self._delay = robot, deque(answers), delay

    @property
    def present(self) -> bool:
        return bool(self._answers)

    def answer(self, question: Question) -> str | None:
        waited = self._robot.time - (question.asked or 0.0)
        return self._answers.popleft() if waited > self._delay - TICK / 2 else None


class ScriptedStop:
    """Tells, between ticks, whether the time for a polite stop has come."""

    def __init__(self, script: StopScript, instance: Instance, dice: Dice) -> None:
        self._robot, self._events, self._seen = instance.robot, instance.events, 0
        self._delay, self._starts = dice.draw("operator.stop", script.at), script.starts
        self._time = self._robot.time + self._delay if script.when is None else math.inf
        steps = (node for node in instance.tree.walk() if script.when in node.names)
        self._nodes = {(node.place, node.name) for node in steps}

    def due(self) -> bool:
        for event in self._events.since(self._seen) if self._time == math.inf else ():
            if event.event == "start" and (event.place, event.node) in self._nodes:
                self._starts -= 1
                if self._starts == 0:
                    self._time = event.time + self._delay
        self._seen = self._events.total
        return self._robot.time > self._time - TICK / 2


def with_script(tree: plan.Tree, answers: tuple[str, ...], stop_after: float | None) -> Cell:
    """The tree's cell, with `--answer` and `--stop-after` in place of its own script."""
    cell, script = tree.cell, tree.cell.operator
    if answers:
        _check_answers(tree, answers)
        script = replace(script, answers=answers)
    if stop_after is not None:
        if not 0 <= stop_after < math.inf:
            raise ValueError(f"stop_after must be a time from zero up; got {stop_after}")
        if not tree.heeds_stop:
            cure = 'write its loop as "repeat: {while: not $stop_requested, do: ...}"'
            raise mistake(Place("--stop-after"), f"the tree never reads $stop_requested; {cure}")
        script = replace(script, stop=StopScript(at=Between(stop_after, stop_after)))
    return replace(cell, operator=script)


def refuse_real_answers(cell: Cell) -> None:
    """A real robot may not move on the word of a person who was never asked."""
    if cell.operator.answers and is_hardware(cell) and not cell.simulated:
        cause = f"the cell {cell.name} is a real robot, which takes no scripted answers"
        raise mistake(Place("--answer"), f"{cause}; answer at the terminal, or rehearse")


def _check_answers(tree: plan.Tree, answers: tuple[str, ...]) -> None:
    """Where all the choices are known before the run. A user's own skill may ask anything."""
    choices: set[str] = set()
    for call in tree.calls():
        if not call.skill.function.__module__.startswith("tactree."):
            return
        if call.skill.name in ("ask", "hand_guide"):
            given = call.ports.get("choices", plan.Constant(("ok",)))
            if not isinstance(given, plan.Constant):
                return
            choices.update(given.value)
    problems = Problems()
    for answer in sorted(set(answers) - choices):
        cure = suggest(answer, choices) if choices else "the tree asks nothing, so remove it"
        problems.add(Place("--answer"), f"no question has the choice {quoted(answer)}; {cure}")
    problems.raise_any()
