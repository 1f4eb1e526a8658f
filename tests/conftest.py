import gc
import signal
from contextlib import closing

import pytest

from tactree.hal.worker import Worker
from tests.nursery import Nursery


def pytest_configure():
    """A shell's background job ignores Ctrl-C, and so would the processes that tests interrupt."""
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_collection_finish():
    """All that was imported stays to the end, so the collector need not go through it again."""
    gc.freeze()


@pytest.fixture(scope="session")
def nursery():
    with closing(Nursery()) as nursery:
        yield nursery


@pytest.fixture
def forked_workers(nursery, monkeypatch):
    """For tests of what a device does once it has started."""
    monkeypatch.setattr(Worker, "_launch", lambda _, line, fds: nursery.fork([line, *fds]))
