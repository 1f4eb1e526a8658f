"""Scraping in MuJoCo: the shipped model, its judge, and the commands that make it."""

import json
from dataclasses import replace

import numpy as np
import pytest

import tactree
from tactree.cli import main
from tactree.learning.tasks import scraping
from tactree.perception.motion_model import MotionModel, load_motion
from tactree.trees.sources import LIBRARY

SHIPPED = LIBRARY / "scrape.npz"


@pytest.fixture(scope="module")
def plain(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scrape")
    scraping.record(folder / "demo")
    out = folder / "plain.npz"
    assert main(["learn", "motion", str(folder / "demo"), "--kind", "dmp", "--out", str(out)]) == 0
    return out


@pytest.fixture(scope="module")
def blind(plain):
    """As a mixture has it: the same path, with no coupling."""
    phases = {"scrape": replace(load_motion(plain).phases["scrape"], coupling=None)}
    MotionModel(phases).save(out := plain.with_name("blind.npz"))
    return out


def run(model, seed, **settings):
    return tactree.load("scrape", settings={"model": model, **settings}).run(seed)


def learn(model, out, *options, tree="scrape"):
    return main(["learn", "coupling", tree, "--set", f"model={model}", "--out", str(out), *options])


def test_the_shipped_model_is_the_synthetic_demonstrations(plain):
    fresh, shipped = (load_motion(each).phases["scrape"].paths[0] for each in (plain, SHIPPED))
    assert fresh.leader.positions == pytest.approx(shipped.leader.positions, abs=3e-4)
    assert shipped.channels["fz"][250:].max() == pytest.approx(11, abs=1.5)
    assert load_motion(SHIPPED).about["training"]["sources"] == ["synthetic"]


@pytest.mark.parametrize("seed", [3, 4], ids=["low", "high"])
def test_the_judge_passes_the_coupled_primitive_and_not_the_plain_one(plain, seed):
    without, coupled = run(plain, seed), run(SHIPPED, seed)
    assert without.false_success and coupled.succeeded
    assert coupled.metrics["plate.force_error"] < without.metrics["plate.force_error"] / 4


def test_the_judge_measures_all_of_the_force_that_a_missing_plate_does_not_bear(blind, tmp_path):
    low = "objects: {plate: {at: {parent: null, position: [500 mm, 0 mm, 100 mm]}}}"
    (cell := tmp_path / "cell.yaml").write_text(f"extends: scrape\n{low}\n")
    result = tactree.load("scrape", cell, settings={"model": blind}).run(0)
    assert result.metrics["plate.force_error"] == pytest.approx(np.sqrt(81 + 16 / 12), rel=0.03)
    stopped = tactree.load("scrape", cell).run(0)
    assert (stopped.reason, stopped.goal_met) == ("out_of_range", False)


def test_a_corrected_run_replays(tmp_path):
    assert main(["run", "scrape", "--seed", "4", "--out", str(tmp_path / "run")]) == 0
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_learning_lowers_the_true_error_and_leaves_an_unplayed_phase_alone(plain, tmp_path, capfd):
    model = load_motion(plain)
    phases = dict.fromkeys(("scrape", "spare"), model.phases["scrape"])
    replace(model, phases=phases).save(both := tmp_path / "both.npz")
    (tree := tmp_path / "tree.yaml").write_text(
        "cell: scrape\ninputs: {model: {type: Path}}\n"
        "do: [tare, play_trajectory: {model: $model, phase: scrape}]\n"
    )
    capfd.readouterr()
    out = tmp_path / "new.npz"
    assert learn(both, out, "--rollouts", "10", "--json", tree=str(tree)) == 0
    assert not np.any(json.loads(capfd.readouterr().out)["weights"]["spare"])
    coupled = tactree.load(tree, settings={"model": out}).run(4)
    assert coupled.metrics["plate.force_error"] < run(plain, 4).metrics["plate.force_error"] / 2


def test_bad_input_is_refused_and_nothing_is_overwritten(plain, blind, tmp_path, capfd):
    (taken := tmp_path / "taken.npz").write_text("mine")
    new = tmp_path / "new.npz"
    for arguments, words in (
        ((plain, taken), "exists already"),
        ((blind, new), "no primitive"),
        ((plain, new, "--input", "modle"), "no such input"),
        ((plain, new, "--cell", "fake"), "no roll-out touched anything"),
    ):
        assert learn(*arguments) == 2
        assert words in capfd.readouterr().err
    assert learn(plain, new, tree=str(plain)) == 2
    assert "this is a model; give a tree" in capfd.readouterr().err
    assert list(tmp_path.iterdir()) == [taken]
    assert taken.read_text() == "mine"
