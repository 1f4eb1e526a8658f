"""Moves that a push holds back for two seconds, and then frees."""

import numpy as np
import pytest

import tactree

CELL = """
devices: {arm: {type: panda}, gripper: {type: franka_hand}, wrist: {type: force_torque}}
limits: {force: 15 N}
frames:
  a: {position: [450 mm, 0 mm, 300 mm], rpy: [180 deg, 0 deg, 0 deg]}
  b: {parent: $frames.a, position: [0 mm, -150 mm, 0 mm]}
  c: {parent: $frames.b, position: [100 mm, 0 mm, 0 mm]}
faults: [{shove: arm, force: 14 N, direction: -y, duration: 2 s, when: go, at: 0.5 s}]
"""
SWING = "joints: [25 deg, -22 deg, 0 deg, -135 deg, 0 deg, 112 deg, 45 deg]"


class Speeds(tactree.Observer):
    def begin(self, run):
        self.seen = []

    def tick(self, run):
        self.seen.append(np.linalg.norm(run.robot.devices["arm"].state.velocity))


def run(folder, steps, **options):
    (folder / "cell.yaml").write_text(CELL)
    (folder / "t.yaml").write_text(f"cell: cell.yaml\ndo: [{steps}]")
    return tactree.load(folder / "t.yaml").run(**options)


@pytest.mark.parametrize(
    "steps",
    [
        "move_to: {pose: $frames.a, speed: 5 cm/s}, "
        "move_to: {name: go, pose: $frames.b, speed: 5 cm/s}",
        f"move_joints: {{name: go, {SWING}, speed: 0.1 rad/s}}",
    ],
)
def test_it_does_not_race_to_catch_up(tmp_path, steps):
    result = run(tmp_path, steps, observers=[speeds := Speeds()])
    assert result.succeeded and result.faults[0].time is not None
    assert 0.04 < max(speeds.seen) < 0.09


def test_a_fast_move_that_nothing_holds_back_passes_its_via_points(tmp_path):
    def at(y, z):
        return f"{{parent: $frames.a, position: [0 mm, {y} mm, {z} mm]}}"

    move = f"move_to: {{via: [{at(250, 0)}, {at(-250, 0)}], pose: {at(-250, 150)}, speed: 0.5 m/s}}"
    result = run(
        tmp_path, f"move_to: {{pose: {at(250, 150)}}}, {move}, wait: {{name: go, for: 0 s}}"
    )
    assert result.succeeded


def test_it_does_not_cut_the_corner_at_a_via_point(tmp_path):
    move = "move_to: {name: go, via: [$frames.b], pose: $frames.c, speed: 50 mm/s}"
    result = run(tmp_path, f"move_to: {{pose: $frames.a}}, {move}")
    assert result.reason == "blocked" and "cut a corner" in result.message
