"""Tries an installed tactree as a new user would: no extras, an empty folder, an empty home.

Run this file with the Python of a fresh environment. `make test-wheel` does so.
"""

import json
import os
import subprocess
import sys
import sysconfig
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

SOURCE = Path(__file__).resolve().parents[1] / "tactree"
TACTREE = Path(sysconfig.get_path("scripts"), "tactree")


def call(*command, status=0):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300)
    assert done.returncode == status, f"{command}: {done.returncode}\n{done.stdout}{done.stderr}"
    return done


def files_in(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts}


def the_package_is_whole_and_alone():
    installed = Path(find_spec("tactree").origin).parent
    assert installed.is_relative_to(sys.prefix), f"{installed} is not an installed copy"
    assert not (odd := files_in(installed) ^ files_in(SOURCE)), odd
    assert not find_spec("torch"), "this environment has an extra"
    version = call(sys.executable, "-m", "tactree", "--version").stdout
    assert version == f"tactree {metadata.version('tactree')}\n"


def the_first_command_succeeds():
    done = call(TACTREE, "run", "assemble", "--json")
    assert not done.stderr, done.stderr  # Such as the notice that it went without its cameras.
    assert json.loads(done.stdout)["goal_met"]


def every_shipped_tree_succeeds():
    """In this process, since starting one for each tree would double the time."""
    import tactree

    names = [tree["name"] for tree in json.loads(call(TACTREE, "list", "--json").stdout)["trees"]]
    assert sorted(names) == sorted(path.stem for path in SOURCE.glob("trees/library/*.yaml"))
    failed = []
    for name in names:
        result = tactree.load(name).run(out=Path(name))
        print(f"{name}: {result.status}", result.message or "", flush=True)
        if result.status != "success" or result.goal_met is False:
            failed.append(name)
    assert not failed, failed


def a_missing_extra_names_its_libraries():
    advice = call(TACTREE, "rehearse", "assemble", status=2).stderr.partition("; run: ")[2]
    assert "pip install" in advice and "franky-sim==" in advice, advice


def nothing_is_left_for_a_vendor_to_collect():
    assert not list(Path.home().rglob("*onnxruntime*")), "ONNX Runtime's telemetry is on"


if __name__ == "__main__":
    with TemporaryDirectory(" pièce à côté") as folder:
        for name in "PYTHONPATH", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR":
            os.environ.pop(name, None)
        os.environ.update(HOME=folder, OMP_NUM_THREADS="1")
        os.chdir(folder)
        the_package_is_whole_and_alone()
        a_missing_extra_names_its_libraries()
        the_first_command_succeeds()
        every_shipped_tree_succeeds()
        nothing_is_left_for_a_vendor_to_collect()
