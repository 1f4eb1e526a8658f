"""The operator at the terminal: questions on standard error, and lines from standard input."""

import os
import select
import time
from collections.abc import Callable

from tactree.cli.confirmation import LONGEST_LINE, STDIN, forget_keys
from tactree.cli.display import Lines
from tactree.cli.output import say
from tactree.hal.device import TICK
from tactree.hal.operator import Question
from tactree.runs.run import Observer, Run

STOP_KEY = "s"
_GLANCE = 0.05
"""s on the wall clock between two looks for the stop key."""
_AFTERMATH = 2.0
"""s between a question's withdrawal and the next, which a late answer must not be taken for."""


class TerminalOperator(Observer):
    """Never waits for a real robot. A simulation slows to real time while a question is open.

    Args:
        display: Stands aside while a question is open.
        taken: Whether the prompt of `--step` has the keyboard just now.
    """

    def __init__(self, display: Lines | None, taken: Callable[[], bool] = lambda: False) -> None:
        self._display, self._taken = display, taken
        self._shown: Question | None = None
        self._input_ended = False
        self._next_glance = self._next_question = 0.0

    def begin(self, run: Run) -> None:
        self._run = run
        run.operator.attendants.append(self)
        if run.tree.heeds_stop and self.present:
            forget_keys()
            how = f"Type {STOP_KEY} and Enter to stop politely; Ctrl-C aborts"
            say(how, colour="cyan", error=True)

    def tick(self, run: Run) -> None:
        if self._shown is not None and self._shown is not run.operator.question:
            self._close()
        if self._shown is None and run.tree.heeds_stop and time.monotonic() >= self._next_glance:
            self._next_glance = time.monotonic() + _GLANCE
            self._look_for_stop()

    def end(self, run: Run) -> None:
        if self._shown is not None:
            self._close()
            if self.present:
                forget_keys()  # Half an answer is no command for the shell.

    @property
    def present(self) -> bool:
        """A job in the background is not: the system would suspend it for reading."""
        try:
            return not self._input_ended and os.tcgetpgrp(STDIN) == os.getpgrp()
        except OSError:  # No terminal, or one that does not control this process.
            return os.isatty(STDIN)

    def answer(self, question: Question) -> str | None:
        patience = 0.0 if self._run.robot.real_time else TICK
        if self._shown is not None and (self._shown is not question or self._taken()):
            self._close()
        if self._shown is None:
            if self._taken() or time.monotonic() < self._next_question:
                time.sleep(patience)
            else:
                self._show(question)
            return None
        if (line := self._line(patience)) is None:
            return None
        typed = {choice.strip().casefold(): choice for choice in question.choices}
        if line in typed:
            return typed[line]
        if self._heard_stop(line):
            say("The stop is noted, and the question is still open", colour="cyan", error=True)
        self._say_choices(question)
        return None

    def _show(self, question: Question) -> None:
        self._look_for_stop()
        if self._display is not None:
            self._display.stand_aside(self._run)
        forget_keys()
        self._shown = question
        say(f"QUESTION: {question.text}", colour="cyan", error=True)
        self._say_choices(question)

    def _say_choices(self, question: Question) -> None:
        say(f"Type {' or '.join(question.choices)}, and Enter", colour="cyan", error=True)

    def _close(self) -> None:
        question, self._shown = self._shown, None
        self._input_ended = False  # Ctrl-D is for one question, and a shift has many.
        if question is not None and not question.settled:
            self._next_question = time.monotonic() + _AFTERMATH
            say(f"The question is withdrawn: {question.text}", colour="yellow", error=True)
        if self._display is not None:
            self._display.come_back()

    def _look_for_stop(self) -> None:
        while self.present and not self._taken() and (line := self._line(0.0)) is not None:
            self._heard_stop(line)

    def _heard_stop(self, line: str) -> bool:
        if heard := line == STOP_KEY and self._run.tree.heeds_stop:
            self._run.request_stop()
        return heard

    def _line(self, patience: float) -> str | None:
        """A terminal hands over one whole line at each read."""
        if not select.select([STDIN], [], [], patience)[0]:
            return None
        try:
            typed = os.read(STDIN, LONGEST_LINE)
        except OSError:  # The terminal has been closed.
            typed = b""
        self._input_ended = not typed and self._shown is not None
        return typed.decode(errors="replace").strip().casefold() if typed else None
