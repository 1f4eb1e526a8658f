"""Units and labels mean the same in every file that a model learns from or is scored on."""

import numpy as np
import pytest

from tactree.core.errors import InputError
from tactree.core.table_files import read_table
from tactree.core.table_writing import write_table
from tactree.learning.grasp.from_tables import read_examples
from tactree.learning.material import recordings, testing
from tactree.learning.motion.demonstrations import read_demonstrations
from tactree.learning.readings import read_readings
from tactree.learning.slip import from_logs
from tactree.learning.slip.logs import Columns, read_logs
from tactree.perception.material_features import CHANNELS, MOVEMENTS
from tactree.perception.models import SHIPPED
from tactree.perception.slip import SlipModel


@pytest.fixture
def write(tmp_path):
    def write(name, *lines):
        (path := tmp_path / name).parent.mkdir(exist_ok=True)
        path.write_text("\n".join(lines), "utf-8")
        return path

    return write


def test_a_unit_that_can_be_converted_agrees_and_another_does_not(write):
    units = {}
    for header, newtons in ("a [N]", 5), ("A [mN]", 0.005), ("a", 5):
        assert read_readings(read_table(write("a.csv", header, "5")), ["a"], units) == newtons
    with pytest.raises(InputError, match=r"a.csv:1:1: .* in counts, and the training data is in N"):
        read_readings(read_table(write("a.csv", "a [counts]", "5")), ["a"], units)


def test_the_shipped_slip_model_refuses_raw_counts_that_name_no_unit(write):
    sensor = SlipModel.load().sensor
    log = write(
        "a.csv", ",".join([*sensor.channels, "slip"]), "32000," * len(sensor.channels) + "0"
    )
    with pytest.raises(InputError, match="looks like raw counts"):
        from_logs.score(SHIPPED / "slip.onnx", [log], rate=sensor.rate)


def test_the_shipped_material_model_refuses_raw_counts(write):
    header = ",".join(["movement", *(f"{name} [counts]" for name in CHANNELS)])
    touch = write("Material01/a.csv", header, *[f"{name},1,2,3,4" for name in MOVEMENTS] * 8)
    with pytest.raises(InputError, match="in counts"):
        testing.score(SHIPPED / "materials.npz", [touch])


def test_an_object_is_one_however_its_name_is_spelled(write):
    names = "café noir", "CAFÉ NOIR", "cafe\u0301\u00a0noir"
    files = [
        write(f"{n}.csv", "a1,slip,object,remarks", f"{n},0,{name},fine", f"7,1,{name},")
        for n, name in enumerate(names)
    ]
    examples, channels, _ = read_examples(files, "slip")
    assert (channels, set(examples.objects)) == (["a1"], {0})
    logs = read_logs(files, Columns("slip", ["a1"], rate=100))
    assert len({recording.group for log in logs for recording in log.recordings}) == 1


def test_a_phase_is_one_in_any_letter_case(write):
    files = [
        write(f"{n}.csv", "x,y,z,phase", f"0,0,0,{first}", "0.001,0,0,DOWN")
        for n, first in enumerate(("down", "Down"))
    ]
    assert [each.phase for each in read_demonstrations(files)] == ["down", "down"]


RAMP = np.linspace(0, 1, 300)
LEVEL = {"roll": 0, "pitch": 0}


def demonstration(folder, change):
    """Of 100 mm in 3 s, with no unit in the header."""
    table = {"time": 3 * RAMP, "x": 0.4 + RAMP / 10, "y": 0, "z": 0.2} | change
    table = {name: values for name, values in table.items() if values is not None}
    write_table(folder / "a.csv", table, zip(*np.broadcast_arrays(*table.values()), strict=True))
    return read_demonstrations([folder])[0]


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"time": 45429.4 + 3 * RAMP / 86400}, r'"time" has no unit.*time \[day\]'),
        ({"time": None, "t [ms]": 3 * RAMP}, '"t" makes the tool cover 100 mm in 0.003 s'),
        ({"time": 1500 * RAMP}, r'"time" has no unit.*time \[ms\]'),
        ({"x": 450, "z": 30 - 4 * RAMP}, '"x" has no unit.* 450 m away'),
        ({"object_x": 450, "object_y": 0}, '"object_x" has no unit'),
        ({"Gripper width": 80}, r'"Gripper width" has no unit.*\[mm\]'),
        (LEVEL | {"yaw": 5 * RAMP}, r'"yaw" has no unit.*286°.*yaw \[deg\]'),
    ],
)
def test_a_motion_that_is_absurd_in_si_is_refused(tmp_path, change, words):
    with pytest.raises(InputError, match=words):
        demonstration(tmp_path, change)


@pytest.mark.parametrize(
    ("change", "seconds"),
    [
        ({"time": 45429.4 + 3 * RAMP}, 3),
        ({"time": None, "time [day]": 45429.4 + 3 * RAMP / 86400}, 3),
        ({"time": 299 * RAMP}, 299),
        ({"time": 600 * RAMP, "x": RAMP}, 600),
        ({"time": None, "time_s": 1500 * RAMP}, 1500),
        ({"x": None, "x [m]": 450}, 3),
        (LEVEL | {"yaw [rad]": 5 * RAMP}, 3),
        (LEVEL | {"yaw": (2 + 5 * RAMP) % (2 * np.pi)}, 3),
        (LEVEL | {"roll": np.pi, "yaw": 5 * RAMP}, 3),
    ],
)
def test_a_slow_sparse_or_wide_motion_that_is_honest_is_read(tmp_path, change, seconds):
    assert demonstration(tmp_path, change).times[-1] == pytest.approx(seconds, abs=1e-3)


def test_a_wide_turn_with_no_unit_is_pointed_out(tmp_path):
    (note,) = demonstration(tmp_path, LEVEL | {"yaw": 2 * RAMP}).notes
    assert "yaw [deg]" in note


def test_milliseconds_with_no_unit_are_no_rate_of_a_touch(write):
    rows = [f"{5 * n},{n % 3}" for n in range(40)]
    with pytest.raises(InputError, match=r"0\.2 Hz; write .time \[ms\]"):
        recordings.survey([write("a.csv", "time,a", *rows)], ())
    layout, _ = recordings.survey([write("a.csv", "time_ms,a", *rows)], ())
    assert (layout.channels, layout.rate) == (["a"], pytest.approx(200))


def test_a_time_with_its_unit_in_its_name_is_no_taxel(write):
    file = write("a.csv", "time_ms,t_n,slip,object", "0,1,0,cup", "10,2,1,cup")
    assert read_examples([file], "slip")[1] == ["t_n"]
    (log,) = read_logs([file], Columns("slip", ["*"]))
    assert (log.sensor.channels, log.sensor.rate) == (("t_n",), pytest.approx(100))


def test_a_damaged_channel_is_refused_and_not_left_out(write):
    rows = [f"{a},{b}" for a, b in np.random.default_rng(0).normal(size=(20, 2))]
    with pytest.raises(InputError, match=r'a.csv:22:2: "\(0.5\)"'):
        recordings.survey([write("a.csv", "a,b", *rows, "1,(0.5)")], ())


@pytest.mark.parametrize("name", ["Elapsed time", "Zeit [ms]"])
def test_no_rate_is_assumed_for_a_demonstration_whose_time_has_another_name(write, name):
    file = write("a.csv", f"{name},x,y,z", *(f"{n},0.4,0,{n / 1000}" for n in range(20)))
    with pytest.raises(InputError, match=r'a.csv:1:1: .* rename it to "time"'):
        read_demonstrations([file])
    assert read_demonstrations([file], rate=50)[0].times[-1] == pytest.approx(19 / 50)
