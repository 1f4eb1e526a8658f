"""The person at the cell, as skills see them: questions go out, answers and a stop come in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Literal, NamedTuple, Protocol, TypeAlias

from tactree.core.errors import Abort, suggest
from tactree.core.journal import Journal
from tactree.core.problems import quoted

Remarked: TypeAlias = Literal["asked", "answered", "withdrawn", "unattended", "stop"]


class Remark(NamedTuple):
    """One line of the dialogue with the operator."""

    time: float
    kind: Remarked
    text: str
    """The question, or else the answer."""

    def __str__(self) -> str:
        return {
            "asked": f"Asked: {self.text}",
            "answered": f"Answered: {self.text}",
            "withdrawn": f"Withdrawn: {self.text}",
            "unattended": f"Nobody is there to answer: {self.text}",
            "stop": "Stop requested",
        }[self.kind]


@dataclass(eq=False)
class Question:
    text: str
    choices: tuple[str, ...]
    asked: float | None = None
    """When its turn came, on the robot's clock."""
    answer: str | None = None
    unattended: bool = False
    """Whether it has turned out that nobody can answer."""

    @property
    def settled(self) -> bool:
        return self.answer is not None or self.unattended


class Attendant(Protocol):
    """Whatever answers: a terminal, a script, a panel. Both calls come each tick, so be quick."""

    @property
    def present(self) -> bool:
        """Whether an answer may yet come from here."""

    def answer(self, question: Question) -> str | None:
        """One of the choices, or None if there is no answer yet."""


class Operator:
    """Puts one question at a time, to the first of the `attendants` that is present."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self.attendants: list[Attendant] = []
        self.stop_requested = False
        self.dialogue: Journal[Remark] = Journal()
        self.listener: Callable[[Remark], None] | None = None
        self._clock = clock
        self._waiting: list[Question] = []

    @property
    def question(self) -> Question | None:
        """The one whose turn it is."""
        return next((question for question in self._waiting if not question.settled), None)

    def request_stop(self) -> None:
        """Call it between ticks, so that the whole of a tick sees one value."""
        if not self.stop_requested:
            self.stop_requested = True
            self._note("stop", "")

    @contextmanager
    def asking(self, text: str, choices: Sequence[str]) -> Iterator[Question]:
        """A question to `put` in each tick. It is withdrawn if the block ends first."""
        self._waiting.append(question := Question(text, tuple(choices)))
        try:
            yield question
        finally:
            self._waiting.remove(question)
            if question.asked is not None and not question.settled:
                self._note("withdrawn", text)

    def put(self, question: Question) -> None:
        """Ask, unless another question is open, and see whether the answer has come."""
        if question is not self.question:
            return
        if question.asked is None:
            question.asked = self._clock()
            self._note("asked", f"{question.text} [{'/'.join(question.choices)}]")
        attendant = next((one for one in self.attendants if one.present), None)
        if attendant is None:
            question.unattended = True
            self._note("unattended", question.text)
        elif (answer := attendant.answer(question)) is not None:
            if answer not in question.choices:
                cause = f"{quoted(answer)} is no answer to {quoted(question.text)}"
                raise Abort("bad_answer", f"{cause}; {suggest(answer, question.choices)}")
            question.answer = answer
            self._note("answered", answer)

    def _note(self, kind: Remarked, text: str) -> None:
        self.dialogue.add(remark := Remark(round(self._clock(), 6), kind, text))
        if self.listener is not None:
            self.listener(remark)
