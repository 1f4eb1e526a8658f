"""The examples in docs/writing-skills.md run as they are printed."""

import re
from pathlib import Path

import pytest

PAGE = Path(__file__).parents[2] / "docs" / "writing-skills.md"


def test_the_examples_run(robot):
    names = {}
    for example in re.findall(r"```python\n(.*?)```", PAGE.read_text(encoding="utf-8"), re.DOTALL):
        exec(example, names)
    robot.run(names["dwell"], ticks=3)
    assert robot.time == pytest.approx(0.03)
    table = robot.add_wall(z=robot.arm.state.pose.z - 0.01)
    pose = robot.run(names["touch"], direction="-z", travel="50 mm")
    assert pose.z == pytest.approx(table.z, abs=1e-3)
    robot.script_wrench([(0, 0, 0)] * 10 + [(0, 0, 8)])
    tree = "do: [monitor: {watch: [guard: {limit: 5 N}], do: [wait: 1 s]}]"
    assert robot.run_tree(tree, skills=names["guard"]).reason == "too_hard"
