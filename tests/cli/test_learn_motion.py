from pathlib import Path

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tactree.core.table_writing import write_table
from tactree.perception.motion_model import load_motion

XYZ, WXYZ = ["x", "y", "z"], ["qw", "qx", "qy", "qz"]


def columns(index):
    """The tool points down and turns far, so that both roll and yaw wrap."""
    at = np.linspace(0, 1, 150 + 40 * index)
    stage = at ** (1 + index / 5)
    positions = 0.4 + 0.1 * np.sin(np.outer(stage, [2, 4, 6])) + 0.002 * index
    turns = Rotation.from_euler("xyz", [3, 0, 2] + np.outer(stage, [0.4, 0.3, 3]))
    values = [np.arange(len(at)) / 50, *positions.T, *turns.as_quat(scalar_first=True).T]
    return dict(zip(["time", *XYZ, *WXYZ], values, strict=True))


def record(folder, change=lambda table: table, count=3):
    Path(folder).mkdir(parents=True, exist_ok=True)
    for index in range(count):
        table = change(columns(index))
        rows = zip(*np.broadcast_arrays(*table.values()), strict=True)
        write_table(Path(folder, f"{index}.csv"), table, rows)


def without(table, names):
    return {name: values for name, values in table.items() if name not in names}


def exported(tactree, folder, options=""):
    outcome = tactree(f"learn motion {folder} --out {folder}.npz --export {folder}.csv {options}")
    assert outcome.status == 0, outcome.err
    return np.loadtxt(f"{folder}.csv", delimiter=",", skiprows=1)


def in_millimetres(table):
    return without(table, XYZ) | {f"{name.upper()} [mm]": 1000 * table[name] for name in XYZ}


def as_angles(table):
    turns = Rotation.from_quat(np.column_stack([table[name] for name in WXYZ]), scalar_first=True)
    angles = zip(("roll", "pitch", "yaw"), turns.as_euler("xyz", degrees=True).T, strict=True)
    return without(table, WXYZ) | {f"{name} [deg]": values for name, values in angles}


def scalar_last_and_flickering(table):
    signs = np.random.default_rng(0).choice([-1, 1], len(table["x"]))
    return without(table, WXYZ) | {name: signs * table[name] for name in np.roll(WXYZ, -1)}


@pytest.mark.parametrize(
    ("change", "shift"),
    [
        (in_millimetres, 0),
        (as_angles, 0),
        (lambda table: without(table, ["x"]) | {"X_mm": 1000 * table["x"]}, 0),
        (lambda table: {name: values.round(6) for name, values in table.items()}, 0),
        (scalar_last_and_flickering, 0),
        (lambda table: table | {"time": table["time"] + 1.7e9}, 0),
        (lambda table: table | {"x": table["x"] + 5e5}, 5e5),
        (lambda table: table | {"gripper": 0.04, "battery": 24}, 0),
    ],
)
def test_the_same_demonstrations_written_otherwise_give_the_same_path(tactree, change, shift):
    record("plain")
    record("other", change)
    path = exported(tactree, "other") - np.eye(8)[1] * shift
    assert path == pytest.approx(exported(tactree, "plain"), abs=1e-5)


def test_the_export_is_even_in_time_and_runs_between_the_mean_ends(tactree):
    record("demos")
    path = exported(tactree, "demos", "--plot demos.svg")
    assert Path("demos.csv").read_text().startswith("time,x,y,z,qw,qx,qy,qz\n")
    assert np.diff(path[:, 0]) == pytest.approx(0.01, rel=0.01)
    middle = np.column_stack(list(columns(1).values()))
    assert path[[0, -1]] == pytest.approx(middle[[0, -1]], abs=1e-6)
    assert "aligned time" in Path("demos.svg").read_text()


def test_positions_alone_will_do_and_the_assumptions_are_stated(tactree):
    record("demos", lambda table: without(table, ["time", *WXYZ]) | {"gripper": 1})
    notes = tactree("learn motion demos --out m.npz --json").json["notes"]
    for note, words in zip(notes, ("100 Hz", "not learned", "keep its orientation"), strict=True):
        assert words in note
    assert exported(tactree, "demos", "--rate 50Hz")[-1, 0] == pytest.approx(189 / 50)


def test_plain_spellings_are_read_and_the_columns_left_out_are_listed(tactree):
    more = {"Gripper width [mm]": 20, "gripper": 1, "Force Z [N]": 10, "torque_x_mNm": 5, "Rx": 0}
    record("demos", lambda table: table | more, count=1)
    (note,) = tactree("learn motion demos --out m.npz --json").json["notes"]
    assert 'left out: "gripper", "Rx".' in note
    channels = load_motion(Path("m.npz")).phases["motion"].paths[0].channels
    firsts = {name: values[0] for name, values in channels.items()}
    assert firsts == pytest.approx({"gripper": 0.02, "fz": 10, "tx": 0.005})


def test_phases_keep_their_order_and_only_those_with_an_object_are_learned_by_pose(tactree):
    for y in 0.0, 0.1, 0.2:

        def at_pose(table, y=y):
            early = np.linspace(0, 1, len(table["time"])) < 0.5
            place = {
                "object_x": np.where(early, "0.4", ""),
                "object_y": np.where(early, str(y), ""),
            }
            return table | place | {"y": table["y"] + y, "phase": np.where(early, "pick", "drop")}

        record(f"demos/at{y}", at_pose, count=2)
    outcome = tactree("learn motion demos --out m.npz --export p.csv --pose 3")
    assert "In pick, the demonstrated positions are collinear" in outcome.out
    pick, drop = load_motion(Path("m.npz")).phases.values()
    assert [path.demonstrations for path in pick.paths + drop.paths] == [2, 2, 2, 6]
    assert np.loadtxt("p.csv", delimiter=",", skiprows=1)[0, 2] == pytest.approx(0.601)


def test_a_half_finished_demonstration_is_refused_and_nothing_is_written(tactree):
    record("demos")
    record("demos/odd", lambda table: {k: v[: len(v) // 2] for k, v in table.items()}, count=1)
    outcome = tactree("learn motion demos --out m.npz")
    assert (outcome.status, Path("m.npz").exists()) == (2, False)
    assert "odd/0.csv" in outcome.err and "stops midway" in outcome.err


def test_a_demonstration_somewhat_apart_from_the_rest_is_named(tactree):
    record("demos")
    record("demos/odd", lambda table: table | {"z": table["z"] + 0.04}, count=1)
    assert "odd/0.csv lies far from the others" in tactree("learn motion demos --out m.npz").out


def test_a_lost_reading_is_refused_with_its_line(tactree):
    record("demos", lambda table: table | {"y": table["y"] * (np.arange(len(table["y"])) != 70)})
    outcome = tactree("learn motion demos --out m.npz")
    assert (outcome.status, Path("m.npz").exists()) == (2, False)
    assert "0.csv:72:3" in outcome.err
    assert "is a leap" in outcome.err


def test_a_take_with_no_motion_in_it_is_not_averaged_in(tactree):
    record("demos", count=1)
    record("demos/slip", lambda table: {name: rows[:3] for name, rows in table.items()}, count=1)
    outcome = tactree("learn motion demos --out m.npz")
    assert (outcome.status, Path("m.npz").exists()) == (2, False)
    assert outcome.err.startswith("demos/slip/0.csv")


def test_an_unfinished_file_is_named_and_left_out(tactree):
    record("demos")
    Path("demos/2.csv").rename("demos/2.csv.unfinished")
    outcome = tactree("learn motion demos --out m.npz")
    assert "2.csv.unfinished was cut short" in outcome.err
    assert "2 demonstrations" in outcome.out


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("t,x,y,z\n0,0,0,0\n1,0,NaN,0\n", 'bad.csv:3:3: "NaN" in column "y" is not finite'),
        ("t,x,y,z\n0,0,0,0\n2,0,0,0\n1,0,0,0\n", 'bad.csv:4:1: "1" in column "t" is earlier'),
        ("t,x,y,z\n1,0,0,0\n1,0,0,1\n", "time never advances"),
        ("t,x,y,z\n0,0,0,0\n9000,0,0,1\n", 'as in "t [ms]"'),
        ("x,y,z\n0,0,0\n", "one row is no motion"),
        ("x,y,z\n0,0,0\n300,0,0\n", 'as in "x [mm]"'),
        ("x,y,z,roll,pitch,yaw\n0,0,0,180,0,0\n1,0,0,180,0,0\n", 'as in "roll [deg]"'),
        ("x,y,z,qx,qy,qz\n0,0,0,1,0,0\n1,0,0,1,0,0\n", 'there is no column "qw"'),
        ("x,y,z,qw,qx,qy,qz\n0,0,0,1,0,0,0\n1,0,0,0,0,0,0\n", "bad.csv:3:4: this quaternion"),
        ("x,y,z\n0,0,0\n1,0,0\n", "only one has an orientation"),
    ],
)
def test_a_bad_demonstration_is_named_and_nothing_is_saved(tactree, text, complaint):
    record("demos", count=1)
    Path("demos/bad.csv").write_text(text)
    outcome = tactree("learn motion demos --out m.npz")
    assert outcome.status == 2 and complaint in outcome.err
    assert not Path("m.npz").exists()


@pytest.mark.parametrize("options", ["--export demos/0.csv", "--export m.npz", "--plot p.doc"])
def test_an_output_that_would_lose_data_or_cannot_be_drawn_is_refused_first(tactree, options):
    record("demos", count=1)
    before = Path("demos/0.csv").read_bytes()
    outcome = tactree(f"learn motion demos --out m.npz {options}")
    assert outcome.status == 2 and options.split()[0] in outcome.err
    assert Path("demos/0.csv").read_bytes() == before and not Path("m.npz").exists()
