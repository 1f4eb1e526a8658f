"""On a real Ray cluster, whose nodes cannot see the user's folder."""

import json
import os
import shutil
import socket
import sys
from pathlib import Path

import numpy as np
import pytest

import tactree
from tactree.cells.loading import load_cell
from tactree.cli import main
from tactree.core.errors import InputError
from tactree.learning.slip.collecting import collect
from tactree.runs.references import PACKAGE
from tactree.runs.versions import versions
from tactree.runs.workers import cluster
from tests.ray_nodes import ENVIRONMENT, two_nodes

SKILLS = """
import os, signal, time
from pathlib import Path
from tactree import Arm, Failure, skill, tick
from gains import GAIN, Mood

@skill(fails=["biased"])
async def weigh(arm: Arm, *, table: Path, model: Path, mood: Mood) -> float:
    await tick()
    if (bias := float(arm.state.wrench.force[0])) > 0.5:
        raise Failure("biased", f"see {table}")
    assert bias > -0.5 and mood is Mood.CALM
    return GAIN * float(table.read_text()) * len(model.read_bytes()) * bias

@skill
async def sabotage(*, diary: str) -> None:
    '''Each node waits for the other. Then the first loses a worker, and the second dies whole.'''
    if node := os.environ.get("NODE"):
        turn = len(list(Path(diary).glob(f"{node}-*"))) + 1
        Path(diary, f"{node}-{turn}").touch()
        while len(list(Path(diary).glob("*-1"))) < 2:
            time.sleep(0.05)
        if turn == 3:
            os.kill(os.getpid() if node == "1" else os.getppid(), signal.SIGKILL)
            time.sleep(60)

@skill
async def peek(*, write: bool) -> None:
    open("private." + "txt", "a" if write else "r").close()
"""
GAINS = """
import enum, pathlib
GAIN = float((pathlib.Path(__file__).parent / "data" / "gain.txt").read_text())
Mood = enum.Enum("Mood", "CALM WILD")
"""
FILES = {
    "code/skills.py": SKILLS,
    "code/gains.py": GAINS,
    "code/data/gain.txt": "3",
    "trees/common.yaml": """
        subtrees:
          judge:
            inputs: {model: {type: Path}}
            do: [weigh: {table: HOME/table.txt, model: $model, mood: calm, as: x}]
            returns: $x""",
    "trees/main.yaml": """
        include: [common.yaml]
        cell: ../cells/mine.yaml
        inputs: {model: {type: Path}}
        do: [sabotage: {diary: DIARY}, judge: {model: $model, as: x}]""",
    "trees/peek.yaml": "{cell: fake, inputs: {write: false}, do: [peek: {write: $write}]}",
    "cells/base.yaml": "devices: {arm: {type: panda}, wrist: {type: force_torque}}",
    "cells/mine.yaml": "{extends: base.yaml, objects: {jig: {mjcf: jig/jig.xml}}}",
    "cells/jig/jig.xml": """
        <mujoco><compiler meshdir="HOME/meshes"/><include file="parts.xml"/></mujoco>""",
    "cells/jig/parts.xml": """
        <mujoco><asset><mesh file="tip.obj"/></asset>
        <worldbody><geom type="mesh" mesh="tip" pos="1 1 0"/></worldbody></mujoco>""",
    "meshes/tip.obj": "v 0 0 0\nv .1 0 0\nv 0 .1 0\nv 0 0 .1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4",
    "table.txt": "7",
    "tuned.yaml": "model: models/slip.onnx",
    "private.txt": "Nothing names this.",
}


@pytest.fixture(scope="module")
def diary(tmp_path_factory):
    return tmp_path_factory.mktemp("diary")


@pytest.fixture(scope="module")
def home(tmp_path_factory, diary):
    home = tmp_path_factory.mktemp("home").resolve()
    for name, text in FILES.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(text.replace("HOME", str(home)).replace("DIARY", str(diary)))
    shutil.copytree(PACKAGE / "perception/library", home / "models")
    return home


@pytest.fixture(scope="module")
def address(home):
    with pytest.MonkeyPatch.context() as patch, two_nodes(hidden=home) as address:
        for name, value in ENVIRONMENT.items():
            patch.setenv(name, value)
        from ray._private import ray_constants

        assert address.startswith("127.0.0.1:") and not ray_constants.ENABLE_RAY_CLUSTER
        yield address


@pytest.fixture(autouse=True)
def at_home(home, monkeypatch):
    monkeypatch.chdir(home)
    yield
    sys.modules.pop("gains", None)


def load(tree, **options):
    return tactree.load(f"trees/{tree}.yaml", skills="code/skills.py", **options)


def test_recordings_collected_on_a_cluster_are_those_collected_here(address):
    cell = load_cell("slippery_object")
    there, here = collect(cell, 2, 0, 1, address), collect(cell, 2, 0, 1)
    assert len(there) == len(here) > 0
    for theirs, ours in zip(there, here, strict=True):
        np.testing.assert_equal(vars(theirs), vars(ours))


def test_a_node_with_another_version_is_refused(address, monkeypatch):
    monkeypatch.setattr(cluster, "versions", lambda: versions() | {"mujoco": "3.1"})
    with pytest.raises(InputError, match=r"has mujoco 4\S+, but this machine has mujoco 3.1; ins"):
        load("peek").evaluate(1, cluster=address)


def test_a_file_that_nothing_names_is_not_sent_and_is_missed_aloud(address, home):
    with pytest.raises(InputError, match=f"{home}/private.txt.*was not sent"):
        load("peek").evaluate(1, cluster=address)


def test_a_users_task_gives_the_local_results_though_a_worker_and_a_node_die(address, home, diary):
    task, seen = load("main", values="tuned.yaml"), []
    there = task.evaluate(40, cluster=address, progress=lambda batch: seen.extend(batch.results))
    assert sorted(result.seed for result in seen) == list(range(40))
    assert there.results == task.evaluate(40, jobs=1).results
    assert {"1-4", "2-3"} <= set(os.listdir(diary)) and not (diary / "2-4").exists()
    assert there.successes > 0
    failed = {result.status: result for result in there.results}
    assert failed["failure"].message == f"see {home}/table.txt"
    assert failed["failure"].place.file == "trees/common.yaml"
    assert f'"{home}/code/skills.py", line 12' in failed["aborted"].traceback


def refusal(capfd, *arguments):
    assert main([*arguments, "--json"]) == 2
    return json.loads(capfd.readouterr().out)["problems"][0]["message"]


@pytest.mark.parametrize(
    "command",
    [
        "eval trees/peek.yaml --skills code/skills.py --out OUT",
        "compare trees/peek.yaml trees/peek.yaml --skills code/skills.py --out OUT",
        "tune assemble --out OUT",
        "learn grasp --cell unknown_object --out OUT.onnx",
        "learn slip --cell slippery_object --out OUT.onnx",
        "learn material OUT --cell materials --out OUT.npz",
    ],
)
def test_each_command_tells_of_an_address_where_nothing_answers(command, capfd, tmp_path):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        words = command.replace("OUT", str(tmp_path / "out")).split()
        said = refusal(capfd, *words, "--cluster", f"127.0.0.1:{deaf.getsockname()[1]}")
    assert "nothing answers at 127.0.0.1:" in said


@pytest.mark.parametrize("address", ["", "local", "ray://127.0.0.1:1", "127.0.0.1:port"])
def test_an_address_needs_a_host_and_a_port(address):
    with pytest.raises(InputError, match="HOST:PORT"):
        load("peek").evaluate(1, cluster=address)


def test_a_missing_ray_names_its_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "ray", None)
    with pytest.raises(InputError, match=r"tactree\[cluster\]; run: .* install"):
        load("peek").evaluate(1, cluster="auto")


def test_a_real_robot_is_refused(capfd, tmp_path):
    cell = tmp_path / "real.yaml"
    cell.write_text("{backend: franka, devices: {arm: {type: fr3, host: 127.0.0.1}}}")
    Path(tmp_path, "t.yaml").write_text("do: [succeed]")
    words = "eval", str(tmp_path / "t.yaml"), "--cell", str(cell), "--cluster", "auto"
    assert "a cluster only simulates" in refusal(capfd, *words)
