"""Pausing a run before a node starts, until a person says how to go on.

In lock-step the pause is inside the tick, so no time passes and the run comes out as it would have.
A real-time robot needs its heartbeat: there the node stays unstarted from tick to tick while the
loop runs on, monitors and timers included, and no other node may start in the meantime.
"""

from collections.abc import Iterable
from typing import Literal, Protocol, TypeAlias

from tactree.core.errors import Abort, Place, suggest
from tactree.core.problems import Problems, quoted
from tactree.runs.run import Observer, Run
from tactree.trees.nodes.base import Node
from tactree.trees.nodes.leaves import SkillNode

Answer: TypeAlias = Literal["step", "continue", "quit"]

_GLANCE = 0.05
"""s between two looks at whether Ctrl-C has stopped a run that is paused in lock-step."""


class Prompt(Protocol):
    def ask(self, run: Run, node: Node) -> None:
        """Say that `node` is about to start."""

    def answer(self, patience: float) -> Answer | None:
        """The answer, if it comes within `patience` seconds."""


class Stepper(Observer):
    """Pauses before each skill if `stepping`, and before each node that `breaks` names."""

    def __init__(
        self, prompt: Prompt, *, stepping: bool = False, breaks: Iterable[str] = ()
    ) -> None:
        self._prompt, self._stepping, self._breaks = prompt, stepping, set(breaks)
        self._paused: Node | None = None
        self._still_wanted = False
        """Whether the paused node was reached in this tick. If not, it has been halted."""

    def is_paused(self) -> bool:
        return self._paused is not None

    def begin(self, run: Run) -> None:
        nodes = (node for node in run.root.iterate() if isinstance(node, Node) and node.pausable)
        names, problems = {name for node in nodes for name in _names(node)}, Problems()
        for name in self._breaks - names:
            cause = f"the tree has no step {quoted(name)} to pause at"
            problems.add(Place("--break"), f"{cause}; {suggest(name, names)}")
        problems.raise_any()
        self._run = run
        run.instance.root.run.pause = self._holds_back

    def tick(self, run: Run) -> None:
        if not self._still_wanted:
            self._paused = None
        self._still_wanted = False

    def _holds_back(self, node: Node) -> bool:
        run = self._run
        if self._paused is None:
            if not (self._stepping and isinstance(node, SkillNode)) and self._breaks.isdisjoint(
                _names(node)
            ):
                return False
            self._paused = node
            self._prompt.ask(run, node)
        if self._paused is not node:
            return True
        self._still_wanted = True
        while (answer := self._prompt.answer(0 if run.robot.real_time else _GLANCE)) is None:
            if run.stopping or run.robot.real_time:
                break
        if run.stopping or answer == "quit":
            raise node.blame(run.stopping or Abort("stopped", f"stopped before {node.name}"))
        if answer is not None:
            self._paused, self._stepping = None, answer == "step"
        return answer is None


def _names(node: Node) -> tuple[str, ...]:
    return (node.name, node.skill.name) if isinstance(node, SkillNode) else (node.name,)
