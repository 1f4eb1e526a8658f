"""Signals on the fake robot and in MuJoCo: the script, the skills, `check` and the record."""

import pytest

from tactree import Failure, InputError, load, load_cell, read_record, replay
from tactree.runs.record import signals as recorded
from tactree.runs.record.writing import Recorder
from tactree.runs.report.run_data import gather, run_data
from tactree.runs.run import Run
from tactree.skills.signals import forbid_signals, set_signal, signal
from tactree.testing import FakeBench

CELL = """\
backend: fake
devices:
  arm: {type: panda}
  plc:
    type: signals
    inputs: {ready: {}, busy: {}, door: {initial: true}}
    outputs: {start: {safe: false}, lamp: {safe: true}}
    script:
      - {after: 0.5 s, set: {ready: true}}
      - {when: {start: true, door: true}, after: 0.2 s, set: {busy: true}}
      - {when: {busy: true}, after: 1 s, set: {busy: false}}
"""
CYCLE = """\
do:
  - wait: {until: {signal: {high: ready}}}
  - repeat:
      times: 2
      do:
        - set_signal: {high: start, pulse: 50 ms}
        - wait: {name: begun, until: {signal: {high: busy}}}
        - wait: {until: {signal: {low: busy}}}
"""
FEEDER = """\
devices:
  arm: {type: panda}
  plc:
    type: signals
    inputs: {there: {senses: {part: blank, at: $frames.spot}}}
    outputs: {feed: {safe: false}}
    script:
      - {after: 0.1 s, remove: blank}
      - {when: {feed: true}, put: blank}
frames: {spot: {position: [500 mm, 0 mm, 0 mm]}}
objects: {blank: {type: peg, at: $frames.spot, vary: {x: 2 mm, yaw: 20 deg}}}
"""


@pytest.fixture
def write(tmp_path):
    def write(text, name="cell.yaml"):
        (tmp_path / name).write_text(text)
        return tmp_path / name

    return write


@pytest.fixture
def shop(write):
    with FakeBench(write(CELL)) as bench:
        yield bench


def outputs(bench):
    return [bench.devices["plc"].read(name) for name in ("start", "lamp")]


def test_the_script_keeps_its_times_and_reacts_each_time(shop):
    events = shop.run_tree(CYCLE).events
    begun = [it.time for it in events if (it.node, it.event) == ("begun", "success")]
    assert begun == pytest.approx([0.71, 1.93], abs=0.011)


def test_a_test_sets_inputs_and_a_monitor_sees_them(shop):
    tree = "do: [monitor: {watch: [signal: {high: door}], do: [wait: {for: 5 s}]}]"
    with shop.start_tree(tree) as run:
        assert run.step()
        shop.set_inputs({"door": False})
        assert run.finish().reason == "no_signal"
    with pytest.raises(ValueError, match='did you mean "door"'):
        shop.set_inputs({"doors": True})


def test_any_one_signal_at_its_forbidden_level_trips_the_interlock(shop):
    assert not shop.run(forbid_signals, high=["door", "busy"])
    assert not shop.run(forbid_signals, high="busy", low="ready")
    assert shop.run(forbid_signals, high=["ready", "busy"], low="door")


@pytest.mark.parametrize("busy", [False, True])
@pytest.mark.parametrize("door", [False, True])
def test_a_level_can_be_forbidden_only_during_another_signal(shop, busy, door):
    shop.set_inputs({"busy": busy, "door": door})
    assert shop.run(forbid_signals, low="door", during="busy") == (door or not busy)


@pytest.mark.parametrize(
    ("end", "levels"),
    [
        ("succeed", [True, False]),
        ("fail: {reason: jammed}", [False, True]),
        ("wait: {for: 2 s}", [False, True]),
    ],
)
def test_only_a_success_leaves_the_outputs_as_they_are(shop, end, levels):
    shop.time_limit = 1.0
    shop.run_tree(f"do: [set_signal: {{high: start, low: lamp}}, {end}]")
    assert outputs(shop) == levels


def test_a_pulse_that_is_halted_ends_at_once(shop):
    started = shop.start(set_signal, high="start", pulse="5 s")
    shop.step(3)
    assert shop.run(signal, high="start")
    started.halt()
    shop.step()
    assert shop.run(signal, low="start")


def test_a_pulse_of_both_levels_is_refused_before_anything_is_written(shop):
    with pytest.raises(InputError, match="a set_signal of its own"):
        shop.run_tree("do: [set_signal: {high: lamp, low: start, pulse: 50 ms}]")
    with pytest.raises(Failure, match="bad_pulse"):
        shop.run(set_signal, high="lamp", low="start", pulse="50 ms")
    assert not shop.devices["plc"].writes


def test_a_write_that_another_branch_overrides_is_no_success(shop):
    tree = "do: [parallel: [set_signal: {high: start}, set_signal: {low: start}]]"
    assert shop.run_tree(tree).reason == "overridden"


def test_a_frozen_device_confirms_nothing_and_aborts_the_run(shop):
    shop.break_sensor("plc", "frozen")
    result = shop.run_tree("do: [set_signal: {high: start}]")
    assert (result.status, result.reason) == ("aborted", "sensor_stale")
    assert "plc" in result.message


def test_the_last_levels_of_a_lost_optional_device_are_not_used(write):
    with FakeBench(write(CELL + "    optional: true\n")) as bench:
        bench.break_sensor("plc", "lost")
        bench.step()
        with pytest.raises(Failure, match="unavailable"):
            bench.devices["plc"].read("door")


@pytest.mark.parametrize(
    ("step", "said"),
    [
        ("wait: {until: {signal: {high: redy}}}", 'did you mean "ready"'),
        ("if: {test: {signal: {low: [door, bussy]}}, then: [succeed]}", 'did you mean "busy"'),
        ("repeat: {while: {signal: {high: dor}}, do: [succeed]}", 'did you mean "door"'),
        ("set_signal: {high: strat}", 'did you mean "start"'),
        ("set_signal: {high: ready}", "that is an input"),
        ("set_signal: {high: start, low: start}", "both high and low"),
        ("forbid_signals: {low: door, during: bussy}", 'did you mean "busy"'),
        ("signal", "no signal is named"),
    ],
)
def test_check_finds_a_wrong_name_in_a_tree(write, step, said):
    with pytest.raises(InputError, match=said):
        load(write(f"do: [{step}]", "tree.yaml"), write(CELL))


@pytest.mark.parametrize(
    ("cell", "old", "new", "said"),
    [
        (CELL, "{busy: true}, after", "{bsy: true}, after", r':11:\d+: .* did you mean "busy"'),
        (CELL, "set: {ready", "set: {start", 'no input "start"'),
        (CELL, "{safe: false}", "{}", "safe"),
        (CELL, "lamp:", "door:", "an input is called door too"),
        (CELL, "safe:", "address: 1, safe:", "start has this coil too"),
        (CELL, "fake", "franka", "plc is real, and there is no default host"),
        (CELL, "fake", "franka", 'ready is real; add its "address:"'),
        (FEEDER, "put: blank", "put: blnk", 'did you mean "blank"'),
        (FEEDER, "put: blank", "set: {there: true}", "there senses a part"),
    ],
)
def test_check_finds_a_mistake_in_a_cell(write, cell, old, new, said):
    with pytest.raises(InputError, match=said):
        load_cell(write(cell.replace(old, new)))


def test_a_run_is_recorded_drawn_and_replayed(write, tmp_path):
    task = load(write(CYCLE, "tree.yaml"), write(CELL))
    Run(task.tree, observers=[Recorder(tmp_path)]).finish()
    record = read_record(tmp_path)
    levels = {title: level for title, level, _ in recorded.traces(record.devices["plc"])}
    assert levels["busy (input)"].sum() == pytest.approx(200, abs=2)
    assert levels["start (output)"].sum() == 12
    assert "plc: busy (input)" in [plot["title"] for plot in run_data(*gather([record]))["plots"]]
    assert replay(record).same
    other = write(CYCLE.replace("high: start", "high: lamp"), "other.yaml")
    assert replay(record, other).difference.recorded.decision == "plc output_start high"


def test_an_input_senses_a_part_that_the_script_takes_and_brings(write, sim_robot):
    robot = sim_robot(write(FEEDER))
    first = robot.true_pose("blank")
    assert robot.run(signal, high="there")
    robot.step(15)
    assert robot.run(signal, low="there")
    robot.run(set_signal, high="feed")
    robot.step(5)
    assert robot.run(signal, high="there")
    again = robot.true_pose("blank")
    assert again.distance_to(first) > 1e-5 and again.distance_to(robot.frames["spot"]) < 0.0021


def test_a_run_whose_script_moved_parts_is_replayed_without_them(write, tmp_path):
    tree = write("do: [wait: {until: {signal: {low: there}}}, set_signal: {high: feed}]", "t.yaml")
    assert load(tree, write(FEEDER)).run(out=tmp_path / "run").status == "success"
    assert replay(tmp_path / "run").same


def test_a_failed_condition_names_only_the_levels_that_were_asked_for(tmp_path):
    (cell := tmp_path / "cell.yaml").write_text(CELL)
    with FakeBench(cell) as robot:
        assert (
            robot.run_tree("do: [signal: {low: door}]").message == "signal does not hold: low door"
        )
