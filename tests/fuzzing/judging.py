"""What counts as a clean end of one case."""

import signal
import warnings
from pathlib import Path
from random import Random

from tactree.core.errors import InputError
from tests.fuzzing.targets import TARGETS

PATIENCE = 10.0
"""s of CPU time for a case. Cases take milliseconds, but a first import or compile takes longer."""
_LONGEST_MESSAGE = 1000


class Hang(BaseException):
    """No `except Exception` on the way swallows this."""


def is_taken(target: str, seed: int, folder: Path, patience: float = PATIENCE) -> bool:
    """Whether the case is taken or cleanly refused. Anything else raises, a warning too."""

    def give_up(*_):
        raise Hang

    usual = signal.signal(signal.SIGPROF, give_up)
    signal.setitimer(signal.ITIMER_PROF, patience)
    try:
        with warnings.catch_warnings(action="error", category=RuntimeWarning):
            TARGETS[target](Random(seed), folder)
    except InputError as error:
        assert error.problems, "refused without a message"
        for problem in error.problems:
            assert problem.place.file, f"no place: {problem}"
            assert problem.message.isprintable(), f"control characters: {problem}"
            assert len(problem.message) < _LONGEST_MESSAGE, f"too long: {problem}"
        return False
    finally:
        signal.setitimer(signal.ITIMER_PROF, 0)
        signal.signal(signal.SIGPROF, usual)
    return True
