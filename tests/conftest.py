import gc
from contextlib import closing

import pytest

from tactree.hal.worker import Worker
from tests.nursery import Nursery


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
