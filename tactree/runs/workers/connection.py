"""Joining a Ray cluster as one of its drivers, or saying quickly why that cannot be done."""

import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from urllib.parse import urlsplit

from tactree.core import extras
from tactree.core.errors import InputError, Place
from tactree.core.problems import mistake, quoted

_PATIENCE = 5
"""s. Left to itself, Ray would try for minutes."""
_PRINTED = "give the address that ray start printed"
_SETTINGS = {
    "RAY_USAGE_STATS_ENABLED": "0",
    # On any system, this takes 127.0.0.1 at its word. Otherwise Ray looks for this machine's
    # outward address, by way of a public DNS server. A driver's own comes from its node anyway.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_NUM_REDIS_GET_RETRIES": "1",
    "RAY_py_gcs_connect_timeout_s": str(_PATIENCE),
    "RAY_gcs_server_request_timeout_seconds": str(2 * _PATIENCE),
}


def refusal(message: str) -> InputError:
    return mistake(Place("--cluster"), message)


@contextmanager
def connected(address: str) -> Iterator[None]:
    """A program that has called `ray.init` itself keeps its connection."""
    if lack := extras.lack("cluster", "a cluster", "ray"):
        raise refusal(lack)
    if address != "auto":
        _knock(address)
    with _environment():
        import ray

        if is_ours := not ray.is_initialized():
            _join(address)
        elif address not in ("auto", present := ray.get_runtime_context().gcs_address):
            raise refusal(f'this program is on the cluster {present} already; give "auto"')
    try:
        yield
    finally:
        if is_ours:
            ray.shutdown()


def _knock(address: str) -> None:
    try:
        parts = urlsplit(f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not (host and port and parts.netloc == address):
        cure = 'write the head node\'s HOST:PORT, as in 10.0.0.5:6379, or "auto"'
        raise refusal(f"{cure}; got {quoted(address)}")
    try:
        socket.create_connection((host, port), _PATIENCE).close()
    except (OSError, UnicodeError) as error:
        cause = f"nothing answers at {address} ({getattr(error, 'strerror', None) or error})"
        raise refusal(f"{cause}; {_PRINTED}") from None


def _join(address: str) -> None:
    import ray

    on_sigterm = signal.getsignal(signal.SIGTERM)
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError, ray.exceptions.RayError) as error:
        ray.shutdown()
        cause = " ".join(str(error.__cause__ or error).split())
        if cause.startswith("No node info found"):
            cure = f"join it with: ray start --address={address} --num-cpus=0"
            raise refusal(f"this machine is no node of the cluster; {cure}") from None
        if cause.startswith("Failed to connect to GCS"):
            raise refusal(f"no Ray head node answers at {address}; {_PRINTED}") from None
        raise refusal(f"Ray cannot join a cluster at {address}: {cause}") from None
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)  # Ray's would exit without a summary.


@contextmanager
def _environment() -> Iterator[None]:
    """What the user has set goes first."""
    with ExitStack() as undo:
        for name in _SETTINGS.keys() - os.environ.keys():
            os.environ[name] = _SETTINGS[name]
            undo.callback(os.environ.pop, name)
        yield
