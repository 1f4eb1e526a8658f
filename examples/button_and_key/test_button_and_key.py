import re
from math import degrees
from pathlib import Path

import pytest

from tactree import Pose, load
from tactree.testing import FakeBench, SimBench

TREE, CELL = (Path(__file__).with_name(name) for name in ("tree.yaml", "cell.yaml"))


def test_clicks_once_and_turns_to_the_stop_on_the_fake_robot():
    with FakeBench(CELL) as robot:
        # The fake tool is a point, and the fingertips end 8.5 mm beyond it.
        top = robot.frames["button"] @ Pose((0, 0, 0.0085))
        button = robot.add_button(at=top, force=7)
        with robot.start_tree(TREE) as run:
            # A fake part is between the fingers wherever they are, so the key comes later.
            while not (button.clicks and robot.gripper.state.width > 0.01):
                run.step()
            key = robot.add_key(about=robot.frames["key"], stops=(-1.0, 0))
            result = run.finish()
    assert result.status == "success" and (button.clicks, key.angle) == (1, -1.0)
    assert result.variables["click"] == pytest.approx(7, abs=0.3)


def test_the_judge_agrees_and_the_tree_reports_the_true_angle():
    with SimBench(CELL, seed=1) as robot:
        result = robot.run_tree(TREE)
        assert result.status == "success" and robot.verdict().met
        stop = degrees(robot.backend.world.joint("lock/barrel"))
    assert degrees(-result.variables["turned"]) == pytest.approx(stop, abs=2)


@pytest.mark.parametrize(
    ("node", "after"),
    [("grip_in_place", 0.7), ("grip_in_place", 2.5), ("turn", 2)],
    ids=["open", "pinching", "turning"],
)
def test_a_shove_at_the_key_is_no_success(tmp_path, node, after):
    shove = f"{{shove: arm, force: 23 N, direction: x, when: {node}, at: {after} s}}"
    (cell := tmp_path / "cell.yaml").write_text(f"extends: {CELL}\nfaults: [{shove}]")
    assert load(TREE, cell).run().reason in ("overloaded", "torque_exceeded", "disturbed")


@pytest.mark.parametrize(
    ("right", "wrong", "complaint"),
    [
        ("press_until_click: {", "guarded_move: {force: 1.5 N, speed: 3 mm/s, ", "only got to"),
        ("press_until_click: {", "press: {force: 34 N, ", "the push on button"),
        ("by: -120 deg, until_stop: true", "by: -50 deg", "short of its stop"),
        ("grip_in_place", "close_gripper", "the side load on lock"),
    ],
    ids=["touched", "crushed", "half turned", "wrenched"],
)
def test_the_judge_rejects_a_wrong_tree(right, wrong, complaint):
    text = TREE.read_text().replace("cell: cell.yaml", "").replace(right, wrong)
    # The tree's own checks would find some of these first.
    text = re.sub(r"watch: \[.*\]", "watch: [[wait: 1 h, fail]]", text).replace(
        "jolt: 0.25 Nm,", ""
    )
    with SimBench(CELL, seed=1) as robot:
        assert robot.run_tree(text).status == "success"
        assert complaint in " ".join(robot.verdict().unmet)
