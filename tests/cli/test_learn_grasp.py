from pathlib import Path

import numpy as np
import pytest

from tactree.core.table_writing import write_table
from tactree.learning.grasp.from_tables import read_examples
from tactree.learning.grasp.methods import table_methods
from tactree.learning.grasp.tables import fingers_of
from tactree.learning.grasp.training import train
from tactree.perception.grasp.model import GraspModel

LEARN = "learn grasp --out m.onnx -j 1"
TAXELS = [f"{finger}_{number}" for finger in "ab" for number in range(1, 6)]


def table(name, seed, *, drift=0.0, objects=2, columns=("object", "slipped", *TAXELS)):
    """A grasp that holds presses on one taxel, and all of them read `drift` more on this day."""
    random, slipped = np.random.default_rng(seed), np.arange(40) // 2 % 2
    readings = random.normal(3000 + drift, 10, (40, len(TAXELS)))
    readings[:, 2] -= 100 * (1 - slipped)
    values = {"object": [f"thing {n % objects}" for n in range(40)], "slipped": slipped}
    values |= dict(zip(TAXELS, readings.T, strict=True))
    write_table(Path(name), columns, zip(*(values[each] for each in columns), strict=True))


@pytest.fixture(autouse=True)
def days(write):
    table("monday.csv", 0)
    table("tuesday.csv", 1, drift=300)


def test_a_model_from_tables_bears_a_new_day_s_drift_and_another_column_order(tactree):
    learned = tactree(f"{LEARN} monday.csv tuesday.csv --label slipped --group object --json").json
    candidates = learned["training"]["candidates"]
    assert learned["method"] == "patterns" and candidates["levels"]["files"] < 0.7
    table("new.csv", 2, drift=-800, columns=(*reversed(TAXELS), "slipped"))
    scored = tactree("score m.onnx new.csv --json").json
    assert scored["samples"] == 40 and scored["accuracy"] > 0.95 and scored["trained_on"] == []
    assert "trained on 1 file of these" in tactree("score m.onnx monday.csv").out
    table("short.csv", 3, columns=("slipped", *TAXELS[1:]))
    refused = tactree("score m.onnx short.csv")
    assert refused.status == 2 and 'no column "a_1"' in refused.err


def test_an_empty_hand_or_a_dead_sensor_is_never_judged_to_hold(tactree):
    path = Path("monday.csv")  # Now the grasps that hold are the even ones, as zeros are.
    rows = [line.split(",", 2) for line in path.read_text().splitlines()]
    path.write_text("".join(f"{a},{dict(['01', '10']).get(b, b)},{c}\n" for a, b, c in rows))
    tactree(f"{LEARN} monday.csv")
    even, noise = np.full(10, 3000.0), np.random.default_rng(0).normal(0, 2, 10)
    held, *empty = GraspModel.load(Path("m.onnx")).risks([even, np.zeros(10), noise])
    assert held < 0.5 and empty == [1, 1]


def test_a_column_that_is_no_taxel_is_named_in_the_report(tactree):
    path = Path("monday.csv")
    path.write_text(path.read_text().replace("a_5", "after_lift"))
    assert "10 channels: a_* (4), after_lift, b_* (5)" in tactree(f"{LEARN} monday.csv").out


@pytest.mark.parametrize("name", ["patterns", "chi_squared"])
def test_the_stored_model_answers_as_the_fitted_one(name):
    examples, channels, _ = read_examples([Path("monday.csv")])
    method, new = table_methods(fingers_of(channels))[name], examples.grasps[::-1] + np.eye(40, 10)
    train(examples, {name: method}, Path("m.onnx"), {"channels": channels}, {}, None)
    stored = GraspModel.load(Path("m.onnx")).risks(new)
    assert stored == pytest.approx(method(examples).risks(new), abs=1e-4)


def test_a_model_from_a_cell_serves_the_tree_and_is_not_scored_on_tables(tactree):
    learned = tactree(f"{LEARN} --cell unknown_object -n 12")
    assert learned.status == 0 and "bhattacharyya" in learned.out
    assert tactree("check blind_grasp --set model=m.onnx").status == 0
    assert "judges contacts" in tactree("score m.onnx monday.csv").err


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("one.csv", "all grasps are of one object"),
        ("monday.csv copy.csv", "same readings as monday.csv"),
        ("monday.csv short.csv", 'has the column "a_1"'),
        ("monday.csv --label a_1", "neither yes nor no"),
        ("monday.csv --group slipped", "is the label"),
        ("monday.csv --channels pad*", 'no column matches "pad*"'),
        ("monday.csv --out copy.csv", "exists already"),
        ("monday.csv --grip 5N", "goes only with --cell"),
        ("--cell fake", "not simulated"),
        ("--cell long_bar", "needs one arm, with fingertips"),
        ("", "either FILES or --cell"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tactree, more, words):
    table("copy.csv", 0)
    table("one.csv", 4, objects=1)
    table("short.csv", 3, columns=("object", "slipped", *TAXELS[1:]))
    refused = tactree(f"{LEARN} {more}")
    assert refused.status == 2 and words in refused.err and not Path("m.onnx").exists()
