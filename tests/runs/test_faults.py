from contextlib import suppress

import numpy as np
import pytest
from pytest import approx

import tactree
from tactree.core.errors import Abort, InputError
from tests.conditions import BY_FEEL


@pytest.fixture
def with_faults(tmp_path):
    def load(*faults, more=""):
        cell = tmp_path / "cell.yaml"
        cell.write_text(f"extends: peg_in_hole\n{more}\nfaults: [{', '.join(faults)}]\n")
        return tactree.load("assemble", cell, settings=BY_FEEL)

    return load


def step_to(run, seconds):
    while run.robot.time < seconds - 1e-6:
        assert run.step()
    return run.robot.devices["arm"].state


def started(result, node):
    return next(e.time for e in result.events if (e.node, e.event) == (node, "start"))


def test_a_shove_on_the_held_part_is_felt_for_its_duration(with_faults):
    shove = "{shove: peg, force: 8 N, direction: x, when: place, at: 0.3 s, duration: 0.4 s}"
    run, begins = with_faults(shove).start(), started(with_faults().run(time_limit=6), "place")
    felt = [step_to(run, begins + time).wrench.force[0] for time in (0.25, 0.5, 1.1)]
    assert np.diff(felt) == approx([8, -8], abs=1.5)


def test_a_shove_of_one_tick_that_waits_for_a_node_is_felt(with_faults):
    run = with_faults(
        "{shove: peg, force: 20 N, direction: x, when: place, duration: 10 ms}"
    ).start()
    begins = started(with_faults().run(time_limit=6), "place")
    felt = [step_to(run, begins + time).wrench.force[0] for time in np.arange(0, 0.06, 0.01)]
    assert np.ptp(felt) > 10


def test_a_heavier_part_weighs_on_the_wrist(with_faults):
    plain, heavy = with_faults(), with_faults("{heavier: peg, by: 500 g, when: place}")
    underway = started(plain.run(time_limit=6), "place") + 0.4
    before, after = (step_to(task.start(), underway).wrench.force[2] for task in (plain, heavy))
    change = after - before
    assert change == approx(-0.5 * 9.81, abs=1)


def test_an_oily_part_slides_out_of_the_fingers(with_faults):
    result = with_faults("{oily: peg, friction: 0.002, when: place}").run()
    assert (result.status, result.goal_met) == ("failure", False)


def test_a_missing_part_is_a_missed_grasp(with_faults):
    assert with_faults("{missing: peg}").run().reason == "missed_grasp"


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("freeze: wrist", "sensor_stale"),
        ("nan: wrist", "sensor_not_finite"),
        ("drop_out: wrist", "device_lost"),
        ("drop_out: gripper", "device_lost"),
    ],
)
def test_a_failed_device_aborts_and_the_push_ends(with_faults, fault, reason):
    run = with_faults(f"{{{fault}, when: corner first, at: 2 s}}").start()
    result = run.finish()
    assert (result.status, result.reason) == ("aborted", reason)
    assert result.seconds - started(result, "corner first") == approx(2.02, abs=0.025)
    assert "retract" not in [event.node for event in result.events]
    for _ in range(30):
        with suppress(Abort):
            run.robot.step()
    true_force = run.robot._arms[0].plant["forces"][0].mean(axis=0)
    assert np.linalg.norm(true_force) < 3  # It was pushing with 11 N.


@pytest.mark.parametrize("fault", ["freeze", "nan", "drop_out"])
def test_without_its_optional_sensor_the_arm_goes_on_by_its_own_estimate(with_faults, fault):
    task = with_faults(f"{{{fault}: wrist, at: 1 s}}", more="devices: {wrist: {optional: true}}")
    run = task.start()
    assert run.finish().status != "aborted" and run.result.seconds > 5
    assert not run.robot.devices["wrist"].available


def test_chance_picks_some_trials_by_their_seeds(with_faults):
    task = with_faults("{drop_out: wrist, chance: 0.5}")
    reasons = [task.run(seed, time_limit=0.05).reason for seed in range(30)]
    assert 7 < reasons.count("device_lost") < 23 and reasons.count("time_limit") > 7


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("{missing: socket}", r'cell.yaml:3:20: the cell has no loose part "socket"'),
        ("{freeze: gripper}", 'no sensor "gripper"; choose from left, right, wrist'),
        ("{nan: left}", 'no force sensor "left"; choose from wrist'),
        ("{shove: peg, force: 10}", "force"),
        ("{missing: peg, when: plase}", 'no node "plase"; did you mean "place"'),
    ],
)
def test_a_fault_that_cannot_happen_is_bad_input(with_faults, fault, message):
    with pytest.raises(InputError, match=message):
        with_faults(fault).start()
