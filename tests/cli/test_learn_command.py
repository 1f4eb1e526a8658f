"""`tactree learn insertion`, with schedules far too short to learn anything."""

import csv
import json
import re
import sys
from pathlib import Path
from unittest.mock import Mock
from xml.etree import ElementTree

import onnx
import pytest
import torch

from tactree.learning.checkpoints import Checkpoint
from tactree.learning.insertion import recipe
from tactree.perception.models import SHIPPED

ROOT = Path(__file__).parents[2]
TINY = "learn insertion --jobs 1 --pairs 4 --rounds 3 --cell"


@pytest.fixture(autouse=True)
def lenient(request, monkeypatch):
    """Lets a model that has learnt nothing pass, but for the verdicts that a test names."""
    for verdict in {"encoder_fault", "policy_fault"} - {getattr(request, "param", None)}:
        monkeypatch.setattr(recipe, verdict, lambda *_: None)


@pytest.fixture
def plug():
    """The MJCF part and hole that the manual prints."""
    page = (ROOT / "docs/insertion.md").read_text(encoding="utf-8")
    for text, name in re.findall(r"^```\w+\n((?:#|<!--) (\S+).*?)^```", page, re.S | re.M):
        Path(name).write_text(text)
    return Path("plug.yaml").resolve()


@pytest.fixture
def weights(monkeypatch):
    """By model, in place of the export, which takes seconds."""
    found = {}

    def keep(encoder, setting, about, path):
        found[path.name] = encoder.state_dict()

    monkeypatch.setattr(recipe, "export", keep)
    return found


@pytest.fixture
def interrupted(tactree, plug, monkeypatch):
    save = Checkpoint.save

    def save_and_interrupt(self, state):
        save(self, state)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(Checkpoint, "save", save_and_interrupt)
        return tactree(f"{TINY} plug.yaml --out a.onnx --json")


def test_a_users_own_mjcf_part_gives_a_model_that_the_skill_runs(tactree, write, plug):
    done = tactree(TINY, str(plug), "--out", str(plug.parent / "models/plug.onnx"), "--json")
    assert done.status == 0, done.err
    files = sorted(path.name for path in Path("models").iterdir())
    assert files == ["plug.curves.csv", "plug.curves.svg", "plug.onnx"]

    content = Path("models/plug.onnx").read_bytes()
    for folder in (plug.parent, ROOT, sys.prefix):
        assert str(folder).encode() not in content
    (entry,) = onnx.load_from_string(content).metadata_props
    training = json.loads(entry.value)["training"]
    assert training["command"].startswith("tactree learn insertion --cell plug.yaml --out plug.")
    assert (training["pictures"], training["schedule"]["rounds"]) == ("synthetic", 3)

    rows = list(csv.DictReader(Path("models/plug.curves.csv").read_text().splitlines()))
    assert [row["round"] for row in rows] == ["1", "2", "3"]
    assert float(rows[-1]["loss"]) == pytest.approx(training["scores"]["loss"])
    lines = ElementTree.parse("models/plug.curves.svg").findall(".//{*}polyline")
    assert [len(line.get("points").split()) for line in lines] == [3] * len(training["scores"])

    write(tree_yaml="do: [vision_force_insert: {depth: 10 mm, model: models/plug.onnx}]")
    ran = tactree("run tree.yaml --cell plug.yaml --time-limit 0.2s --json")
    assert ran.json["reason"] == "time_limit"


def test_the_papers_method_adds_a_policy_to_an_encoder_of_signs(tactree):
    done = tactree(f"{TINY} peg_held --out a.onnx --method paper --steps 3 --rounds 1 --json")
    assert set(done.json["scores"]) == {"loss", "signs_right"}
    assert "action" in [output.name for output in onnx.load("a.onnx").graph.output]
    rows = csv.DictReader(Path("a.policy.csv").read_text().splitlines())
    assert [row["stage"] for row in rows] == ["1", "2"]


@pytest.mark.parametrize("lenient", ["encoder_fault"], indirect=True)
def test_an_encoder_no_better_than_chance_is_a_failure_and_gets_no_policy(tactree, weights):
    done = tactree(f"{TINY} peg_held --out a.onnx --method paper --pairs 40 --rounds 1")
    assert done.status == 1 and "chance is 50%" in done.err and "--rounds" in done.err
    assert list(weights) == ["a.onnx"] and not Path("a.policy.csv").exists()


@pytest.mark.parametrize("lenient", ["policy_fault"], indirect=True)
def test_a_policy_that_seats_nothing_is_a_failure_and_its_encoder_serves_again(
    tactree, monkeypatch
):
    learn = f"{TINY} peg_held --out a.onnx --method paper --rounds 1 --starts published"
    done = tactree(f"{learn} --steps 2 --json")
    assert (done.status, done.json["status"]) == (1, "failure")
    assert "--starts widening" in done.json["message"]
    Path("a.onnx").unlink()
    monkeypatch.setattr(recipe, "export", Mock(side_effect=KeyboardInterrupt))  # It takes seconds.
    assert "Resuming: encoder has done 1 of 1" in tactree(f"{learn} --steps 4").err


def test_a_policy_can_be_trained_on_an_existing_encoder(tactree, write):
    write(wide_yaml="extends: peg_held\ndevices: {left: {field_of_view: 70 deg}}")
    Path("old.onnx").write_bytes((SHIPPED / "insertion.onnx").read_bytes())
    learn = "learn insertion --method paper --steps 3 --cell"
    assert tactree(f"{learn} peg_held --encoder old.onnx --out a.onnx").status == 0
    old, new = (list(onnx.load(name).graph.initializer) for name in ("old.onnx", "a.onnx"))
    assert new[: len(old)] == old and not Path("a.curves.csv").exists()
    assert "has a policy already" in tactree(f"{learn} peg_held --encoder a.onnx --out b.onnx").err
    assert (
        "another left camera" in tactree(f"{learn} wide.yaml --encoder old.onnx --out b.onnx").err
    )


@pytest.mark.parametrize(("aside", "met"), [(0, True), (50, False)])
def test_a_part_beside_an_mjcf_hole_is_not_inside_it(tactree, write, plug, aside, met):
    write(
        low_yaml=f"""
extends: plug.yaml
objects:
  port: {{vary: null, at: {{position: [500 mm, 0 mm, 30 mm]}}}}
  plug: {{held: null, at: {{position: [500 mm, {aside} mm, 15 mm]}}}}""",
        tree_yaml="do: [wait: 0.2 s]",
    )
    assert tactree("run tree.yaml --cell low.yaml --json").json["goal_met"] is met


def test_a_resumed_training_ends_with_the_weights_of_an_unbroken_one(tactree, weights, interrupted):
    assert (interrupted.status, interrupted.json["checkpoint"]) == (130, "a.checkpoint")
    resumed = tactree(f"{TINY} plug.yaml --out a.onnx")
    assert "encoder 1/3" not in resumed.err and "encoder 2/3" in resumed.err
    tactree(f"{TINY} plug.yaml --out b.onnx")
    torch.testing.assert_close(weights["a.onnx"], weights["b.onnx"], rtol=0, atol=0)
    assert Path("a.curves.csv").read_text() == Path("b.curves.csv").read_text()


def test_only_the_same_training_may_use_a_checkpoint(tactree, interrupted):
    again, saved = f"{TINY} plug.yaml --out a.onnx", Path("a.checkpoint").read_bytes()
    assert "began with seed 0, not 1" in tactree(f"{again} --seed 1").err
    Path("plug.xml").write_text(Path("plug.xml").read_text().replace("0.007", "0.006"))
    assert "began with the cell plug" in tactree(again).err
    assert Path("a.checkpoint").read_bytes() == saved
    Path("a.checkpoint").write_bytes(saved[:1000])
    assert "a.checkpoint:1:1: this is not a whole checkpoint" in tactree(again).err


@pytest.mark.parametrize(
    ("rest", "words"),
    [
        ("peg_held --out old.onnx", "old.onnx:1:1: this exists already"),
        ("peg_held --out old.onnx/new.onnx", "cannot write here"),
        ("peg_held --out models", "name a file like"),
        ("peg_in_hole --out new.onnx", "must start in the hand"),
        ("blind.yaml --out new.onnx", 'cameras "left" and "right"'),
        ("peg_held --out new.onnx --set cell.cameras=false", 'cameras "left" and "right"'),
        ("plug.yaml --out new.onnx", "port.xml:1:1: MuJoCo cannot read this file"),
    ],
)
def test_bad_input_is_found_before_training(tactree, write, plug, rest, words):
    write(old_onnx="precious", blind_yaml="extends: peg_held\ndevices: {left: null}", port_xml="<")
    before = set(Path().iterdir())
    done = tactree(f"{TINY} {rest}")
    assert done.status == 2 and words in done.err
    assert set(Path().iterdir()) == before and Path("old.onnx").read_text() == "precious"


def test_a_missing_extra_names_the_command_that_installs_it(tactree, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    done = tactree(f"{TINY} peg_held --out a.onnx")
    assert done.status == 2 and "from tactree[learn]; run: " in done.err
