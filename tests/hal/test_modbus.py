"""Signals against a real pymodbus server on loopback. The computer's clock paces the ticks."""

import time
from contextlib import closing
from dataclasses import replace

import pytest

from tactree import Abort, Cell, Run, load
from tactree.hal import modbus_link
from tactree.hal.paced import PacedRobot
from tactree.hal.rig import Rig
from tactree.hal.signals_spec import Input, Output, SignalsSpec
from tactree.runs import doctor
from tests.hal.plc import COILS, DISCRETE_INPUTS, Plc

pytestmark = pytest.mark.usefixtures("forked_workers")

START, LAMP = 2, 9
SAFE = [(START, False), (LAMP, True)]


@pytest.fixture
def plc():
    with closing(Plc()) as server:
        yield server


def cell_of(plc, **keys):
    spec = SignalsSpec(
        host="127.0.0.1",
        port=plc.port,
        timeout=2.0,
        inputs={"ready": Input(3), "busy": Input(4), "door": Input(12, "coils")},
        outputs={"start": Output(False, START), "lamp": Output(True, LAMP)},
    )
    return Cell(name="shop", backend="franka", rig=Rig({"plc": replace(spec, **keys)}))


@pytest.fixture
def start(plc, tmp_path):
    def start(steps, **keys):
        (tree := tmp_path / "tree.yaml").write_text(f"do: [{steps}]")
        return Run(load(tree, cell_of(plc, **keys)).tree, hardware=True, time_limit=20)

    return start


def step_until(run, done):
    while not done():
        assert run.step()


def test_inputs_come_from_their_own_tables_and_addresses(plc, start):
    plc.set(COILS, 3, True)  # The address of "ready", in the other table.
    plc.set(COILS, 12, True)
    with start("wait: {until: {signal: {high: [ready, door], low: busy}}}") as run:
        assert all(run.step() for _ in range(5))
        plc.set(DISCRETE_INPUTS, 3, True)
        assert run.finish().status == "success"
    assert plc.writes == []


def test_set_signal_waits_for_the_confirmation_and_a_success_keeps_the_level(plc, start):
    plc.write_delay = 0.1
    with start("set_signal: {high: start, low: lamp}") as run:
        step_until(run, lambda: run.robot.devices["plc"].state.confirmed == 2)
        assert plc.writes == [(LAMP, False), (START, True)]
        assert run.finish().status == "success"
    assert run.result.seconds >= 0.2
    assert len(plc.writes) == 2 and plc.coils()[START]


@pytest.mark.parametrize("end", ["fail: {reason: jammed}", "wait: {for: 10 s}"])
def test_a_failure_and_an_abort_write_the_safe_values(plc, start, end):
    with start(f"set_signal: {{high: start}}, wait: {{for: 20 ms}}, {end}") as run:
        step_until(run, lambda: plc.writes)
        if "fail" in end:
            assert run.finish().reason == "jammed"
    assert plc.writes == [(START, True), *SAFE]


@pytest.mark.parametrize("accident", [Plc.hang, Plc.die])
def test_a_server_that_hangs_or_dies_aborts_the_run_by_name_while_it_ticks(plc, start, accident):
    with start("wait: {for: 20 ms}, set_signal: {high: start}", timeout=0.6) as run:
        assert run.step()
        accident(plc)
        ticks = sum(1 for _ in iter(run.step, False))
    assert run.result.status == "aborted"
    assert run.result.message.startswith("plc ")
    assert accident is Plc.die or ticks > 5


def test_the_safe_values_reach_a_server_that_comes_back(plc):
    with PacedRobot(cell_of(plc, timeout=0.6).rig) as robot:
        plc.hang()
        with pytest.raises(Abort, match="plc"):
            while True:
                robot.step()
        plc.wake()
    assert plc.writes[-2:] == SAFE


def test_an_old_reading_is_not_delivered_even_if_it_is_news(plc, monkeypatch):
    with PacedRobot(cell_of(plc).rig) as robot:
        plc.set(DISCRETE_INPUTS, 3, True)
        time.sleep(0.05)
        monkeypatch.setattr(modbus_link, "monotonic", lambda: time.monotonic() + 6)
        with pytest.raises(Abort, match="plc has not answered"):
            robot.step()
        assert not robot.devices["plc"].state.levels["ready"]


def test_a_tree_that_hangs_leaves_safe_values(plc, start):
    with start("set_signal: {high: start}, wait: {for: 10 s}") as run:
        step_until(run, lambda: plc.writes)
        deadline = time.monotonic() + 10
        while plc.writes[1:] != SAFE:
            assert time.monotonic() < deadline
            time.sleep(0.05)
        assert run.finish().reason == "watchdog"


def test_a_polling_process_that_is_killed_leaves_safe_values(plc, start):
    with start("set_signal: {high: start}, wait: {for: 10 s}") as run:
        step_until(run, lambda: plc.writes)
        run.robot.drivers.serving["plc"]._worker.process.kill()
        assert run.finish().reason == "driver_died"
    assert plc.writes == [(START, True), *SAFE]


def test_an_address_that_the_server_lacks_is_refused_before_the_run(plc, start):
    with pytest.raises(Abort, match=r"plc refuses to read .* address 900 \(illegal_address\)"):
        start("succeed", inputs={"ready": Input(900)})
    assert plc.writes == []


def test_the_doctor_reads_and_never_writes(plc):
    findings = {it.check: it.status for it in doctor.examine(cell_of(plc))}
    assert findings["pymodbus"] == findings["plc rate"] == "ok"
    assert plc.writes == []
