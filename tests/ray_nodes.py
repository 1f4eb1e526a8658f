"""A real Ray cluster of two nodes, with a CPU each, that neither listens nor calls beyond loopback.

`ray start` will not do. Even with no dashboard and no usage statistics, it starts a process that
asks the metadata addresses of three clouds where it is running.
"""

import os
import secrets
import shutil
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager

ENVIRONMENT = {
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # Or Ray swaps 127.0.0.1 for the outward address.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_AUTH_MODE": "token",  # Keeps out the machine's other users.
    "RAY_AUTH_TOKEN": secrets.token_hex(),
}
_OWN_MOUNTS = ["unshare", "--map-root-user", "--mount"]
_COVER = ["sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"']


@contextmanager
def two_nodes(hidden):
    """Yields the address. Where the system allows, the nodes find the folder `hidden` empty.

    A node's processes have its number in the variable NODE.
    """
    cover = [*_OWN_MOUNTS, *_COVER, str(hidden)]
    if not shutil.which("unshare") or subprocess.run([*cover, "true"]).returncode:
        cover = []
    with (
        tempfile.TemporaryDirectory(prefix="ray", ignore_cleanup_errors=True) as folder,
        subprocess.Popen(
            [*cover, sys.executable, "-P", __file__, folder],
            env=os.environ | ENVIRONMENT | {"TMPDIR": folder, "OMP_NUM_THREADS": "1"},
            cwd=folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        ) as nodes,
    ):
        try:
            yield nodes.stdout.readline().strip()
        finally:
            os.killpg(nodes.pid, signal.SIGKILL)


def _serve(folder):
    """Until standard input closes, as it also does when the tests die."""
    from ray._private.node import Node
    from ray._private.parameter import RayParams

    class Quiet(Node):
        def start_api_server(self, **options):
            pass

    def start(number, **more):
        os.environ["NODE"] = str(number)
        alike = {
            "node_ip_address": "127.0.0.1",
            "num_cpus": 1,
            "num_gpus": 0,
            "resources": {"TPU": 0},  # Looking for these may also ask a metadata address.
            "object_store_memory": 80 * 2**20,
            "include_log_monitor": False,
            "no_monitor": True,
            "temp_dir": folder,
        }
        return Quiet(RayParams(**alike, **more), head=number == 1)

    brisk = {
        "enable_worker_prestart": False,
        "prestart_worker_first_driver": False,
        "health_check_initial_delay_ms": 0,
        "health_check_period_ms": 300,
    }
    head = start(1, _system_config=brisk)
    start(2, gcs_address=head.gcs_address)
    print(head.gcs_address, flush=True)
    sys.stdin.read()


if __name__ == "__main__":
    _serve(sys.argv[1])
