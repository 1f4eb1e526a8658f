"""A full disk, as near as a test comes without the right to mount one."""

import resource
from contextlib import contextmanager


@contextmanager
def disk_full_at(size):
    """In here, no file of this process grows beyond so many bytes."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
