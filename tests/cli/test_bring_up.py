"""`doctor`, `calibrate payload` and `teach`, in simulation and over the wire."""

import os
import re
import threading
from pathlib import Path

import numpy as np
import pytest

from tactree.cells.loading import load_cell
from tactree.core.chance import Dice
from tactree.core.errors import Abort
from tactree.hal import inertias
from tactree.hal.rehearsal.simulator import Simulator
from tactree.hal.sim import meddling
from tactree.hal.sim.scene import Scene

HAND_MASS, HAND_CENTRE = 0.76, np.array((-0.0096, 0, 0.0319))
REAL = """\
extends: peg_in_hole
backend: franka
devices:
  arm: {{type: fr3, host: {0}, realtime: false}}
  wrist:  # on the bench
    host: {0}
    port: {1.port}
    http_port: {1.http_port}
"""
SHOVED = (
    "extends: peg_in_hole\n"
    "faults: [{shove: arm, force: 15 N, direction: +y, at: 0.7 s, duration: 1 s}]\n"
)


@pytest.fixture
def keyboard():
    """Standard input becomes a pipe, and this is its other end."""
    original, (theirs, ours) = os.dup(0), os.pipe()
    os.dup2(theirs, 0)
    with open(ours, "wb", buffering=0) as keys:
        yield keys
    os.dup2(original, 0)
    os.close(original)
    os.close(theirs)


@pytest.fixture
def robot(write, forked_workers):
    """The protocol simulator, with `lab.yaml` as its cell."""
    rig = load_cell("peg_in_hole", {"arm": "fr3"}).rig
    with Simulator(rig, Scene({}, 0.3), Dice(0), torque_unit="N-mm") as simulator:
        write(lab_yaml=REAL.format(simulator.host, simulator.rig.devices["wrist"]))
        yield simulator


def enter_after(monkeypatch, ticks):
    answers = iter([False] * ticks + [True])
    monkeypatch.setattr("tactree.cli.teach_frame._entered", lambda patience: next(answers))


def home():
    limb = load_cell("peg_in_hole").rig.limbs[0]
    return limb.model.forward(limb.start)


def findings(outcome):
    return {finding["check"]: finding for finding in outcome.json["findings"]}


@pytest.mark.wire
def test_a_payload_that_the_cell_does_not_know_is_weighed_over_the_wire(tactree, robot):
    robot.meddle(meddling.add_mass, "arm/hand", 0.5)
    with open("lab.yaml", "a") as file:
        file.write("    payload: {mass: 0.3 kg, centre: [20 mm, 20 mm, 0 mm]}  # a guess\n")
    start = robot.truth().pose
    outcome = tactree("calibrate payload --cell lab.yaml --yes --json")
    assert outcome.status == 0, outcome.err
    payload, mass = load_cell("lab.yaml").rig.devices["wrist"].payload, HAND_MASS + 0.5
    centre = (HAND_MASS * HAND_CENTRE + 0.5 * np.array(inertias.HAND.centre)) / mass
    assert payload.mass == pytest.approx(mass, abs=0.01) == outcome.json["mass"]
    assert payload.centre == pytest.approx(centre, abs=0.001)
    assert "# a guess" in Path("lab.yaml").read_text()
    assert robot.truth().pose.distance_to(start) < 0.003
    assert robot.truth().reflexes == {}


@pytest.mark.parametrize(("force", "reason"), [("3 N", "poor_fit"), ("25 N", "blocked")])
def test_a_touch_while_weighing_saves_nothing(tactree, write, force, reason):
    text = f"extends: peg_in_hole\nfaults: [{{shove: arm, force: {force}, at: 3 s, duration: 3 s}}]"
    write(lab_yaml=text)
    outcome = tactree("calibrate payload --cell lab.yaml --json")
    assert (outcome.status, outcome.json["reason"]) == (1, reason)
    assert Path("lab.yaml").read_text() == text


def test_the_arms_estimate_never_stands_in_for_the_sensor_that_is_weighed_by(tactree, write):
    faults = "faults: [{freeze: wrist, at: 1 s}]"
    write(lab_yaml=f"extends: peg_in_hole\ndevices: {{wrist: {{optional: true}}}}\n{faults}")
    outcome = tactree("calibrate payload --cell lab.yaml --json")
    assert (outcome.status, outcome.json["reason"]) == (3, "sensor_stale")


def test_the_simulated_hand_is_weighed_but_never_replaces_a_saved_payload(tactree, write):
    write(lab_yaml="extends: peg_in_hole\n", toy_yaml="extends: fake\n")
    outcome = tactree("calibrate payload --cell lab.yaml --json")
    assert outcome.json["mass"] == pytest.approx(HAND_MASS, abs=0.01)
    assert outcome.json["centre"] == pytest.approx(HAND_CENTRE, abs=0.001)
    assert "would replace the payload" in tactree("calibrate payload --cell lab.yaml").err
    assert "has no weight" in tactree("calibrate payload --cell toy.yaml").err


@pytest.mark.parametrize("command", ["calibrate payload", "teach --frame a"])
def test_a_real_robot_is_not_even_opened_without_a_yes(tactree, write, monkeypatch, command):
    monkeypatch.setattr("tactree.runs.backends.open_robot", lambda *_: pytest.fail("opened"))
    wrist = load_cell("fake").rig.devices["wrist"]
    write(lab_yaml=REAL.format("robot.example", wrist))
    outcome = tactree(f"{command} --cell lab.yaml")
    assert outcome.status == 2
    assert "A REAL ROBOT WILL MOVE" in outcome.err


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("calibrate payload --cell peg_in_hole", "a shipped cell cannot be changed"),
        ("teach --frame a --cell peg_in_hole", "a shipped cell cannot be changed"),
        ("calibrate payload --cell lab.yaml", "has no wrist sensor"),
        ("teach --frame a.b --cell lab.yaml", "letters, digits"),
        ("teach --frame hole --cell lab.yaml", "hole has z up"),
        ("teach --frame a --below 35 --cell lab.yaml", "unit"),
        ("teach --frame a --arm left --cell lab.yaml", 'no arm "left"'),
    ],
)
def test_bad_input_is_refused_before_anything_opens(tactree, write, monkeypatch, line, message):
    monkeypatch.setattr("tactree.runs.backends.open_robot", lambda *_: pytest.fail("opened"))
    write(lab_yaml="extends: peg_in_hole\ndevices: {wrist: null}")
    outcome = tactree(line)
    assert outcome.status == 2
    assert message in outcome.err


def test_a_pushed_arm_gives_way_stays_there_and_is_saved(tactree, write, monkeypatch):
    taught = []
    for ticks in (200, 500):
        write(lab_yaml=SHOVED)
        enter_after(monkeypatch, ticks)
        assert tactree("teach --frame a --cell lab.yaml").status == 0
        taught.append(load_cell("lab.yaml").frames["a"])
    x, y, z = taught[0].position - home().position
    assert y > 0.05
    assert max(abs(x), abs(z)) < y / 5
    assert taught[1].distance_to(taught[0]) < 0.001


def test_a_guided_arm_stays_in_its_workspace(tactree, write, monkeypatch):
    write(lab_yaml=SHOVED + "limits: {workspace: {max: [1 m, 20 mm, 1 m]}}")
    enter_after(monkeypatch, 200)
    assert tactree("teach --frame a --cell lab.yaml").status == 0
    assert load_cell("lab.yaml").frames["a"].y == pytest.approx(0.02, abs=0.003)


def test_an_arm_that_sags_is_not_let_loose(tactree, write):
    fault = "{shove: arm, force: 10 N, direction: -z, duration: 9 s}"
    write(lab_yaml=f"extends: peg_in_hole\nfaults: [{fault}]")
    outcome = tactree("teach --frame a --cell lab.yaml --json")
    assert (outcome.status, outcome.json["reason"]) == (1, "sagging")


def test_enter_saves_the_z_up_frame_under_the_tool(tactree, write, keyboard):
    write(lab_yaml="extends: peg_in_hole\n")
    keyboard.write(b"\n")
    assert tactree("teach --frame peg --below 35mm --level --cell lab.yaml").status == 0
    peg = load_cell("lab.yaml").frames["peg"]
    assert peg.position == pytest.approx(home().position - (0, 0, 0.035), abs=0.001)
    assert peg.axis("z").tolist() == [0, 0, 1]


def test_the_end_of_the_input_is_not_enter(tactree, write, keyboard):
    write(lab_yaml="extends: peg_in_hole\n")
    keyboard.close()
    assert tactree("teach --frame a --cell lab.yaml").status == 3
    assert Path("lab.yaml").read_text() == "extends: peg_in_hole\n"


@pytest.mark.wire
def test_a_real_arm_keeps_its_heartbeat_while_it_is_guided(tactree, robot, keyboard):
    start, ended = robot.truth().pose, threading.Event()

    def guide():
        while robot.truth().cycles < 1200 and not ended.wait(0.05):
            pass
        robot.shove((0, 15, 0))
        while robot.truth().pose.y < start.y + 0.03 and not ended.wait(0.05):
            pass
        robot.shove((0, 0, 0))
        ended.wait(1.0)
        keyboard.write(b"\n")

    person = threading.Thread(target=guide)
    person.start()
    try:
        outcome = tactree("teach --frame a --cell lab.yaml --yes")
    finally:
        ended.set()
        person.join()
    assert outcome.status == 0, outcome.err
    taught = load_cell("lab.yaml").frames["a"]
    assert taught.y > start.y + 0.02
    assert taught.distance_to(robot.truth().pose) < 0.002


@pytest.mark.wire
def test_the_doctor_passes_a_sound_robot_without_taking_control(tactree, robot):
    outcome = tactree("doctor --cell lab.yaml --json")
    found = findings(outcome)
    sound = ["pylibfranka", "pynetft", "arm link", "arm mode", "arm model", "arm load"]
    for check in [*sound, "gripper stroke", "wrist readings"]:
        assert found[check]["status"] == "ok", found[check]
    assert {"kernel", "priority", "arm timing", "gripper rate", "wrist rate"} <= found.keys()
    failed = [check for check, finding in found.items() if finding["status"] == "failed"]
    assert failed in ([], ["arm timing"])  # That one depends on how busy this computer is.
    assert (outcome.status, outcome.json["ready"]) == (len(failed), not failed)
    assert robot.truth().cycles == 0


@pytest.mark.wire
def test_the_doctor_names_each_fault_with_its_cure(tactree, robot):
    robot.press_stop()
    robot.freeze_sensor()
    outcome = tactree("doctor --cell lab.yaml")
    assert outcome.status == 1
    assert re.search(r"failed +arm mode +UserStopped\n +cure: release the stop", outcome.out)
    assert re.search(r"failed +wrist readings +they never change\n +cure: ", outcome.out)
    assert robot.truth().mode == "UserStopped"


@pytest.mark.wire
def test_a_sensor_that_the_cell_forgets_keeps_the_arm_from_starting(tactree, write, robot):
    arm = f"{{type: fr3, host: {robot.host}, realtime: false}}"
    write(lab_yaml=f"extends: peg_in_hole\nbackend: franka\ndevices: {{arm: {arm}, wrist: null}}")
    outcome = tactree("run reset --cell lab.yaml --yes --json")
    assert (outcome.status, outcome.json["reason"]) == (3, "not_ready")
    assert "35 mm" in outcome.json["message"]
    assert robot.truth().cycles == 0


def test_teaching_twice_loses_no_earlier_pose(tactree, write, monkeypatch):
    first = (
        "extends: fake\nframes: {a: {position: [1 mm, 2 mm, 3 mm], rpy: [180 deg, 0 deg, 0 deg]}}"
    )
    write(lab_yaml=first)
    monkeypatch.setattr("tactree.cli.teach_frame._entered", lambda patience: True)
    told = tactree("teach --frame a --cell lab.yaml").out
    assert "from (1, 2, 3) mm" in told and "lab.yaml.1.bak" in told
    second = Path("lab.yaml").read_text()
    assert tactree("teach --frame b --cell lab.yaml").status == 0
    assert [Path(f"lab.yaml.{n}.bak").read_text() for n in (1, 2)] == [first, second]


def test_the_doctor_builds_a_simulated_cell(tactree, write):
    outcome = tactree("doctor --cell peg_in_hole --json")
    assert (outcome.status, list(findings(outcome))) == (0, ["cell", "MuJoCo", "OpenGL"])
    write(bad_xml="<mujoco><nonsense/></mujoco>")
    write(lab_yaml="extends: peg_in_hole\nobjects: {jig: {mjcf: bad.xml}}")
    outcome = tactree("doctor --cell lab.yaml --json")
    assert (outcome.status, findings(outcome)["MuJoCo"]["status"]) == (1, "failed")


def test_the_bring_up_page_has_every_hardware_key_and_a_sound_cell(write):
    from tactree.hal import loads, rig

    page = (Path(__file__).parents[2] / "docs/hardware.md").read_text(encoding="utf-8")
    keys = re.findall(r'(\w+): .*\n +"""Hardware only', Path(rig.__file__).read_text())
    assert keys
    for key in [*keys, *loads.Collision.__annotations__, *loads.Payload.__annotations__]:
        assert re.search(rf"`[\w.]*\b{key}\b", page), key
    write(lab_yaml=re.search(r"```yaml\n(.*?)```", page, re.S)[1])
    assert load_cell("lab.yaml").backend == "franka"


def test_the_doctor_asks_nothing_of_a_camera_that_is_absent(tactree, write, monkeypatch):
    def ask(name, *_):
        assert name in ("pylibfranka", "arm")
        raise Abort("link_lost", "no answer")

    monkeypatch.setattr("tactree.runs.doctor.machine.ask", ask)
    monkeypatch.setattr("tactree.runs.doctor.probes.ask", ask)
    arm = "{type: fr3, host: robot.example}"
    eye = "{type: camera, fixed: true, mount: {position: [1 m, 0 m, 1 m]}, optional: true}"
    write(lab_yaml=f"backend: franka\ndevices: {{arm: {arm}, eye: {eye}}}")
    found = findings(tactree("doctor --cell lab.yaml --json"))
    assert found["eye"]["status"] == "ok" and '"serial:"' in found["eye"]["found"]


def test_the_confirmation_says_which_cameras_are_absent(tactree, write):
    text = REAL.format("robot.example", load_cell("fake").rig.devices["wrist"])
    write(lab_yaml=text + '  left: {serial: "123"}\n')
    asked = tactree("run reset --cell lab.yaml").err
    assert re.search(r'left +camera\n +right +camera, absent: .* no "serial:"', asked)
