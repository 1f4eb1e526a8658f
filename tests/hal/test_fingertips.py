"""Fingertips and continuous force outside the physics: faked, checked, broken and recorded."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Abort, Gripper, InputError, Peripheral, skill, tick
from tactree.hal.fake.fingertips import FakeFingertips
from tactree.hal.gripper import needs_continuous_force
from tactree.hal.rig import Rig
from tactree.hal.touch import Fingertips, PadLayout
from tactree.runs.record.reading import read_record
from tactree.runs.record.replay import replay
from tactree.runs.record.writing import Recorder
from tactree.runs.report.run_data import gather, run_data
from tactree.testing import FakeBench, contract

CELL = """
devices: {arm: {type: panda}, gripper: {type: force_gripper}, pads: {type: fingertips}}
objects:
  part:
    {type: solid, shape: box, width: 40 mm, mass: 100 g, held: {height: 20 mm, force: 3 N},
     at: {position: [500 mm, 0 mm, 100 mm]}}
"""


@skill(fails=["over_limit"], checks=[needs_continuous_force])
async def follow_shear(gripper: Gripper, pads: Fingertips, *, gain: float = 4.0) -> None:
    """Squeeze in proportion to what the first pad feels."""
    for _ in range(30):
        gripper.squeeze(1 + gain * abs(pads.state.samples[:, 0, :, 1].sum(axis=1).mean()))
        await tick()


@pytest.fixture
def load(tmp_path):
    def load(cell=CELL):
        (tmp_path / "cell.yaml").write_text(cell)
        (tmp_path / "tree.yaml").write_text("do: [follow_shear]")
        return tactree.load(tmp_path / "tree.yaml", tmp_path / "cell.yaml", skills=follow_shear)

    return load


class TestFakePads(contract.FingertipsContract):
    cell, device = FakeBench.tactile().cell, "pads"


class TestPadsInMuJoCo(contract.FingertipsContract):
    cell, device = "slippery_object", "fingertips"


@dataclass(frozen=True, kw_only=True)
class SlowPads(Peripheral):
    """A plug-in's, with a layout of their own and fewer samples than there are ticks."""

    interface = Fingertips
    type: Literal["slow_pads"] = "slow_pads"

    def create(self, name, rig, devices):
        return Fingertips(name, 2, PadLayout(np.zeros((4, 3)), rate=40))

    def fake(self, device):
        return FakeFingertips(device)


class TestPluggedPads(contract.FingertipsContract):
    rig = Rig({**TestFakePads.cell.rig.devices, "pads": SlowPads()})
    cell, device = replace(TestFakePads.cell, rig=rig), "pads"

    def test_a_record_has_each_sample_once(self, tmp_path):
        (tree := tmp_path / "tree.yaml").write_text("do: [wait: {for: 0.5 s}]")
        tactree.load(tree, self.cell).run(observers=[Recorder(tmp_path)])
        assert len(read_record(tmp_path).fingertips["pads"].samples) == 21


def test_a_script_is_felt_sample_by_sample_or_tick_by_tick(tactile_robot):
    robot, pads = tactile_robot, tactile_robot.fingertips
    robot.script_touch(lambda time: (time, 0, 0))
    robot.step()
    assert pads.state.samples[:, 1, 3, 0] == approx([0.002, 0.004, 0.006, 0.008, 0.01])
    robot.script_touch([1, 2])
    assert [robot.step() or set(pads.state.samples.flat) for _ in range(3)] == [{1}, {2}, {2}]


def test_check_refuses_a_squeeze_on_the_franka_hand(load):
    with pytest.raises(InputError, match=r"tree.yaml:1:6: .*cannot change its force"):
        load(CELL.replace("force_gripper", "franka_hand").replace("3 N", "30 N"))


@pytest.mark.parametrize(
    ("fault", "reason"),
    [("freeze", "sensor_stale"), ("nan", "sensor_not_finite"), ("drop_out", "device_lost")],
)
def test_broken_pads_abort_the_run_and_the_grip_is_kept(load, fault, reason):
    run = load(f"{CELL}faults: [{{{fault}: pads, at: 20 ms}}]").start()
    assert run.finish().reason == reason
    assert run.robot.devices["gripper"].state.holding


def test_pads_break_on_the_fake_robot_too(tactile_robot):
    tactile_robot.break_sensor("pads", "nan", at=0.05)
    with pytest.raises(Abort, match="sensor_not_finite"):
        tactile_robot.run(follow_shear)


def test_samples_that_do_not_fit_the_layout_lose_the_device(tactile_robot):
    with pytest.raises(Abort, match=r"shape \(1, 2, 16, 3\)"):
        tactile_robot.fingertips.deliver(0.0, np.zeros((1, 2, 16, 3)))


def test_touch_is_recorded_replayed_and_plotted(load, tmp_path):
    run = load().start(observers=[Recorder(tmp_path)])
    pads = run.robot.devices["pads"]
    felt = [pads.state.samples]
    while run.step():
        felt.append(pads.state.samples)
    record = read_record(tmp_path)
    np.testing.assert_equal(record.fingertips["pads"].samples[:155], np.concatenate(felt))
    assert replay(record, skills=[follow_shear]).same

    (other := tmp_path / "other.yaml").write_text("do: [follow_shear: {gain: 4.001}]")
    assert replay(record, other, skills=[follow_shear]).difference.device == "gripper"

    lines = {plot["title"]: plot["lines"] for plot in run_data(*gather([record]))["plots"]}
    press, shear = (np.mean(line["measured"][-5:]) for line in lines["pads: Finger 2"])
    assert shear == approx(0.1 * 9.81 / 2, rel=0.15)
    assert press == approx(np.mean(lines["gripper: Squeeze"][0]["measured"][-5:]), rel=0.15)


def test_a_run_that_starts_with_a_part_in_the_hand_replays(tmp_path):
    (tree := tmp_path / "tree.yaml").write_text("do: [place: {above: $frames.hole, by: 30 mm}]")
    (cell := tmp_path / "cell.yaml").write_text("extends: peg_held\ninputs: {cameras: false}")
    task = tactree.load(tree, cell)
    assert task.run(observers=[Recorder(tmp_path)]).status == "success"
    assert replay(tmp_path).same


def test_absent_pads_leave_a_record_that_replays(load, tmp_path):
    task = load(CELL.replace("fingertips", "fingertips, optional: true, present: false"))
    assert task.run(observers=[Recorder(tmp_path)]).reason == "unavailable"
    record = read_record(tmp_path)
    assert replay(record, skills=[follow_shear]).same and run_data(*gather([record]))
