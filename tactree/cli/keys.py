"""Single keys from standard input, without waiting for Enter."""

import os
import re
import select
import termios
import tty
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from tactree.cli.confirmation import LONGEST_LINE, STDIN, has_keyboard

_SEQUENCE = re.compile(r"\x1b(\[[ -?]*[@-~]|O.)")
"""What an arrow or a function key sends. It ends in a letter, which must not pass for that key."""


class Keys:
    def __init__(self, patience: float) -> None:
        """`read` waits this many seconds for a key, which paces a simulation."""
        self.live, self._patience = has_keyboard(), patience
        self._typed = ""

    def read(self) -> str | None:
        if not self._typed and select.select([STDIN], [], [], self._patience)[0]:
            if not (typed := os.read(STDIN, LONGEST_LINE)):
                return None
            self._typed = _SEQUENCE.sub("", typed.decode("latin-1")).lower()
        key, self._typed = self._typed[:1], self._typed[1:]
        return key


@contextmanager
def single_keys() -> Iterator[None]:
    """Ctrl-C still works in here."""
    if not has_keyboard():
        yield
        return
    before = termios.tcgetattr(STDIN)
    try:
        tty.setcbreak(STDIN)
        yield
    finally:
        with suppress(termios.error):  # The terminal may have been closed.
            termios.tcsetattr(STDIN, termios.TCSAFLUSH, before)
