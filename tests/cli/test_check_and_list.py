import subprocess
import sys
from pathlib import Path

import pytest

SKILLS = '''
from tactree import Arm, Force, Length, skill

@skill(fails=["too_far"])
async def poke(arm: Arm, *, depth: Length, force: Force = 5.0) -> None:
    """Poke [bold]it[/].

    Mind the
    paint.

    Args:
        depth: How far.
    """
'''


@pytest.mark.parametrize("command", ["check", "run", "eval"])
def test_every_problem_is_reported_with_its_place_and_nothing_runs(tactree, write, command):
    write(t_yaml="cell: fake\ndo:\n  - wiat\n  - wait: {for: 10}")
    done = tactree(f"{command} t.yaml")
    assert (done.status, done.out) == (2, "")
    assert [line.split()[0] for line in done.err.splitlines()] == ["t.yaml:3:5:", "t.yaml:4:17:"]
    problems = tactree(f"{command} t.yaml --json").json["problems"]
    assert [(each["file"], each["line"]) for each in problems] == [("t.yaml", 3), ("t.yaml", 4)]
    assert not Path("runs").exists()


@pytest.mark.parametrize(
    "line",
    [
        "rnu t.yaml",
        "run",
        "run missing.yaml",
        "run t.yaml --colour",
        "run t.yaml --seed x",
        "run t.yaml --set grip",
        "run t.yaml --set grip=1N",
        "run t.yaml --set cell.grip=1N",
        "run t.yaml --cell nowhere",
        "run t.yaml --skills missing.py",
        "run t.yaml --time-limit 0",
        "run t.yaml --time-limit nan",
        "run t.yaml --time-limit 3mm",
        "run t.yaml --out t.yaml",
        "eval t.yaml -n 0",
        "eval t.yaml --jobs 0",
        "eval t.yaml --min-success nan",
        "list robots",
    ],
)
def test_a_wrong_command_line_exits_with_two(tactree, write, line):
    write(t_yaml="cell: fake\ndo: [succeed]")
    done = tactree(f"{line} --json")
    assert (done.status, done.json["status"]) == (2, "bad_input")
    assert done.json["problems"][0]["message"] in done.err


def test_the_check_opens_the_models_that_a_run_would(tactree, write):
    write(t_yaml="cell: peg_held\ndo: [vision_force_insert: {depth: 9 mm, model: cut.onnx}]")
    Path("cut.onnx").write_bytes(b"\x08")
    done = tactree("check t.yaml")
    assert done.status == 2 and "not a whole ONNX model" in done.err


def test_everything_that_is_listed_passes_the_check(tactree):
    listed = tactree("list --json").json
    assert {"fake", "peg_in_hole"} <= {cell["name"] for cell in listed["cells"]}
    assert "assemble" in [tree["name"] for tree in listed["trees"]]
    for tree in listed["trees"]:
        assert tactree("check --json", tree["name"]).json["ok"]


def test_a_cell_in_a_trees_place_and_a_hidden_suffix_are_named(tactree, write):
    write(c_yaml="devices: {arm: {type: panda}}")
    assert "is a cell" in tactree("check c.yaml").err
    Path("t.yaml.txt").touch()
    assert 'did you mean "t.yaml.txt"' in tactree("check t.yaml").err


def test_a_users_skill_is_listed_with_its_ports(tactree, write):
    write(s_py=SKILLS)
    skills = tactree("list skills --skills s.py --json").json["skills"]
    (poke,) = (skill for skill in skills if skill["name"] == "poke")
    assert poke["fails"] == ["too_far"]
    assert [(port["name"], port["required"], port["default"]) for port in poke["ports"]] == [
        ("depth", True, None),
        ("force", False, "5 N"),
    ]
    out = tactree("list skills --skills s.py").out
    assert "Poke [bold]it[/]." in out
    assert "Mind the paint.\n" in out
    assert "How far." in out


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [
        ("--help", {"mujoco", "numba", "numpy"}),
        ("check assemble", {"mujoco", "numba"}),
        ("list", {"mujoco", "numba"}),
    ],
)
def test_light_commands_import_no_physics(line, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "tactree", *line.split()]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {entry.rpartition("|")[2].strip() for entry in log.splitlines()}
    assert "tactree.cli" in imported
    assert not imported & unwanted
