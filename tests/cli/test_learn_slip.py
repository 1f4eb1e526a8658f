from pathlib import Path

import numpy as np
import pytest

from tactree.core.table_writing import write_table
from tactree.hal.touch_spec import DOME
from tactree.learning.slip.logs import Columns, read_logs
from tactree.perception.slip import SlipPredictor

LEARN = "learn slip --channels txl* --horizon 30ms --classifier svm --out m.onnx"


def log(name, seed, *, rate=100, order=("time", "slip", "txl1", "txl2", "marker"), **more):
    """Raw counts that drift from trial to trial. txl1 climbs from 30 ms before each slip."""
    random, frames = np.random.default_rng(seed), np.arange(200)
    climbing = frames % 50 >= 37
    columns = {
        "time": 1.7e9 + frames / rate,
        "slip": (frames % 50 >= 40) * 1,
        "txl1": random.normal(16000, 500) + np.cumsum(climbing) * 20 + random.normal(0, 1, 200),
        "txl2": random.normal(16000, 1, 200),
        "marker": frames,
        **more,
    }
    header = [*order, *more]
    write_table(Path(name), header, zip(*(columns[each] for each in header), strict=True))


@pytest.fixture(autouse=True)
def logs(write):
    Path("logs").mkdir()
    for seed in range(3):
        log(f"logs/{seed}.csv", seed)


@pytest.mark.parametrize("classifier", ["svm", "forest"])
def test_a_model_learned_from_logs_foresees_slip_in_a_new_one(tactree, classifier):
    learned = tactree(f"{LEARN} logs --json -j 1 --classifier {classifier}").json
    assert learned["f1"] > 0.9 and learned["training"]["groups"] == 3
    assert learned["baseline"]["f1"] == pytest.approx(2 * 13 / (13 + 50))
    log("new.csv", 9, order=("txl2", "slip", "txl1", "time"))
    scored = tactree("score m.onnx new.csv --json").json
    assert scored["samples"] == 200 and scored["trained_on"] == []
    assert min(scored["accuracy"], scored["balanced_accuracy"], scored["f1"]) > 0.9


def test_people_see_the_baseline_and_are_told_of_a_score_on_training_data(tactree):
    assert "baseline" in tactree(f"{LEARN} logs").out
    assert "trained on 1 file of these" in tactree("score m.onnx logs/1.csv").out


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rate": 60}, "a rate of 100 Hz, but new.csv has 60 Hz"),
        ({"order": ("time", "slip", "txl1")}, 'new.csv has no column "txl2"'),
        ({"txl3": np.zeros(200)}, 'new.csv also has "txl3"'),
    ],
)
def test_another_sensor_is_neither_scored_nor_mixed_in(tactree, options, words):
    log("new.csv", 9, **options)
    mixed = tactree(f"{LEARN} logs new.csv")
    assert mixed.status == 2 and mixed.err.startswith("new.csv") and not Path("m.onnx").exists()
    tactree(f"{LEARN} logs")
    refused = tactree("score m.onnx new.csv")
    assert refused.status == 2 and words in refused.err


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("logs/0.csv", "this is only one"),
        ("logs copy.csv", "same readings as logs/0.csv"),
        ("logs --channels slip", "no sensor's column"),
        ("logs --channels pad*", 'column matches "pad*"'),
        ("logs --label marker", "logs/0.csv:4:5"),
        ("logs --group slip", "is the label"),
        ("logs --horizon 20", "needs a duration with a unit"),
        ("logs --horizon 1s", "shorten the horizon"),
        ("logs --out copy.csv", "exists already"),
        ("logs --trials 5", "goes only with --cell"),
        ("logs timeless.csv", "--rate"),
        ("--cell fake", "goes only with FILES"),
        ("", "either FILES or --cell"),
    ],
)
def test_bad_input_is_refused_and_nothing_is_written(tactree, more, words):
    log("copy.csv", 0)
    log("timeless.csv", 9, order=("slip", "txl1", "txl2"))
    refused = tactree(f"{LEARN} {more}")
    assert refused.status == 2 and words in refused.err
    assert not Path("m.onnx").exists()


def test_a_score_on_logs_without_slip_says_what_it_cannot_show(tactree):
    tactree(f"{LEARN} logs --classifier svm")
    log("calm.csv", 9, order=("time", "txl1", "txl2"), slip=np.zeros(200, int))
    assert "Slip never begins" in tactree("score m.onnx calm.csv").out


def test_a_file_that_is_no_model_of_ours_is_not_sent_to_a_tree(tactree):
    np.savez("foreign.npz", weights=np.ones(3))
    outcome = tactree("score foreign.npz logs")
    assert outcome.status == 2 and "no tactree model" in outcome.err


def test_logs_without_time_take_a_rate(tactree):
    log("timeless.csv", 9, order=("slip", "txl1", "txl2"))
    assert tactree(f"{LEARN} logs timeless.csv --rate 100Hz --json").json["rate"] == 100
    assert tactree("score m.onnx timeless.csv").status == 0


def test_an_object_is_one_group_across_files_trials_and_pauses(write):
    rows = "cup,1,0,0,1\ncup,1,.1,0,2\ncup,2,0,0,3\ncup,2,.1,0,4\ncup,2,.2,0,5\ncup,2,9,1,6\n"
    write(a_csv=f"object,trial,time,slip,f\n{rows}ball,3,0,0,7\n")
    (read,) = read_logs([Path("a.csv")], Columns("slip", ["*"]))
    assert read.sensor.channels == ("f",)
    found = [(each.group, each.samples[:, 0].tolist()) for each in read.recordings]
    assert found == [("cup", [1, 2]), ("cup", [3, 4, 5]), ("cup", [6]), ("ball", [7])]
    assert read.sensor.rate == pytest.approx(10)


def test_a_model_learned_in_a_cell_knows_its_pads_and_is_validated_by_object(tactree):
    learned = tactree("learn slip --cell slippery_object -n 2 -j 1 --classifier svm --out m.onnx")
    assert "from simulation" in learned.out and "2 groups, by object" in learned.out
    assert SlipPredictor(DOME, Path("m.onnx")).model.sensor.positions == pytest.approx(
        DOME.positions
    )
