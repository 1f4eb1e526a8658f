"""Holding with independent fingers, on the fake robot and in MuJoCo."""

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree import Failure, InputError, Observer
from tactree.runs.record.replay import replay
from tactree.skills.fingers import close_fingers, hold_with_fingers, open_fingers
from tactree.testing import FakeBench

SLIPPERY = {"cell.mass": "0.4 kg", "cell.friction": "0.4"}


class Grasp:
    """A fake hand round a part. Each pad feels its finger's press, and the shear that is set."""

    def __init__(self, surface=(0.004, 0.006, 0.008)):
        self.bench = FakeBench("hand")
        self.hand, self.fake = (
            self.bench.devices["hand"],
            self.bench.backend.drivers.serving["hand"],
        )
        self.fake.surface[:], self.shear = surface, np.zeros(3)
        self.bench.backend.script_touch(self._felt)

    def _felt(self, time):
        taxels = len(self.bench.devices["fingertips"].layout.positions)
        return np.column_stack((np.zeros(3), self.shear, -self.fake.pressing))[:, None] / taxels

    def holding(self, **ports):
        self.bench.run(close_fingers)
        return self.bench.start(hold_with_fingers, **ports)


def test_fingers_close_until_each_meets_the_part_and_open_again():
    grasp = Grasp()
    grasp.bench.run(close_fingers, force=3.0)
    grasp.bench.step(20)
    assert [finger.position[2] for finger in grasp.hand.fingers] == approx([0.004, 0.006, 0.008])
    assert grasp.fake.pressing == approx([3, 3, 3], rel=0.1)
    grasp.bench.run(open_fingers)
    assert not grasp.fake.pressing.any()


def test_a_finger_that_meets_nothing_is_named():
    with pytest.raises(Failure, match="hand/finger2 met nothing"):
        Grasp(surface=(0.004, np.inf, 0.004)).bench.run(close_fingers)


def test_what_one_pad_feels_changes_no_other_finger():
    presses = []
    for shear in (0.0, 2.0):
        grasp = Grasp()
        grasp.holding()
        grasp.shear[0] = shear
        grasp.bench.step(30)
        presses.append(grasp.fake.pressing)
    calm, loaded = presses
    assert loaded[0] > 3 * calm[0]
    assert loaded[1:].tolist() == calm[1:].tolist()


def test_no_finger_passes_the_limit():
    grasp, peak = Grasp(), 0.0
    grasp.holding(limit=2.0)
    grasp.shear[:] = 10.0
    for _ in range(40):
        grasp.bench.step()
        peak = max(peak, grasp.fake.pressing.max())
    assert 1.9 < peak <= 2.0 + 1e-9


def test_a_part_that_vanishes_is_dropped():
    grasp = Grasp()
    holding = grasp.holding()
    grasp.fake.surface[:] = np.inf
    with pytest.raises(Failure) as failure:
        holding.finish()
    assert failure.value.reason == "dropped"


def test_a_limit_beyond_the_fingers_is_refused_before_anything_moves(tmp_path):
    (tree := tmp_path / "tree.yaml").write_text("do: [hold_with_fingers: {limit: 50 N}]")
    with pytest.raises(InputError, match="gives 40 N, not 50"):
        tactree.load(tree, "hand")


def test_an_input_of_the_cell_that_is_set_without_its_prefix_is_pointed_to():
    with pytest.raises(InputError, match=r'did you mean "cell\.fingers"'):
        tactree.load("hold", settings={"fingers": "3"})


class Thumb(Observer):
    def __init__(self):
        self.places = []

    def tick(self, run):
        self.places.append(run.robot.devices["hand"].fingers[0].position)


@pytest.mark.parametrize("fingers", [2, 3, 4, 5])
def test_hold_keeps_a_slippery_object_in_the_air(fingers):
    result = tactree.load("hold", settings={**SLIPPERY, "cell.fingers": fingers}).run(1)
    assert result.succeeded, result.unmet
    assert all(fault.time for fault in result.faults)


@pytest.mark.parametrize("seed", [10, 17])
def test_three_fingers_neither_brace_against_each_other_nor_slide_up_a_slippery_part(seed):
    result = tactree.load("hold", settings={"cell.friction": "0.3"}).run(seed)
    assert result.succeeded, result.unmet


@pytest.mark.parametrize(("force", "fault"), [("2 N", "slid"), ("25 N", "crushed")])
def test_the_judge_rejects_a_fixed_grip(tmp_path, force, fault):
    (tree := tmp_path / "tree.yaml").write_text(
        f"do: [close_fingers: {{force: {force}}}, move_by: {{offset: [0 mm, 0 mm, 25 mm]}}]"
    )
    assert fault in " ".join(tactree.load(tree, "hand", settings=SLIPPERY).run(1).unmet)


def test_fingers_that_slide_up_a_part_at_their_limit_say_so(sim_robot):
    tree = """
    do:
      - close_fingers
      - monitor:
          watch: [hold_with_fingers: {limit: 2 N}]
          do: [move_by: {offset: [0 mm, 0 mm, 8 mm], speed: 6 mm/s}]
    """
    robot = sim_robot("hand", settings={"mass": "0.5 kg", "friction": "0.4"})
    assert robot.run_tree(tree).reason == "slipped"


def test_a_part_that_slides_down_and_lands_between_the_fingers_has_slipped(tmp_path):
    (cell := tmp_path / "cell.yaml").write_text(
        "extends: hand\nfaults: [{oily: part, friction: 0.6, when: wait, at: 0.2 s}]"
    )
    idle = dict.fromkeys(("detect_disturbance", "detect_slide"), "success@60s")
    result = tactree.load("hold", cell, settings={"cell.friction": "0.9"}, mocks=idle).run(5)
    assert result.reason == "slipped" and result.metrics["part.slip"] > 0.015


def test_pinch_follows_the_object_as_the_arm_retreats_and_replays(tmp_path):
    thumb = Thumb()
    result = tactree.load("pinch").run(1, observers=[thumb], out=tmp_path / "run")
    assert result.succeeded, result.unmet
    assert thumb.places[-1][2] > 0.03
    assert replay(tmp_path / "run").same
