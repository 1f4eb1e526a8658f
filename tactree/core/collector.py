"""Holding off Python's garbage collector, and calling on it."""

import ctypes
import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

TIDY_PERIOD = 5.0
"""s of CPU. Tidying then takes about a fiftieth of the time."""
_tidied = 0.0


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work that makes many objects and little garbage: importing, reading and compiling.

    Looking for that garbage would take a tenth to a quarter of the time.
    """
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def tidy_if_due() -> None:
    """Keep memory flat over many trials. Call it between two of them.

    A finished run is a cycle of a few small objects round a large scene, so the collector sees no
    hurry. And glibc keeps the pages of freed scenes, of which each new one touches others.
    """
    global _tidied
    if time.process_time() > _tidied + TIDY_PERIOD:
        gc.collect()
        if trim := getattr(ctypes.CDLL(None), "malloc_trim", None):
            trim(0)
        _tidied = time.process_time()
