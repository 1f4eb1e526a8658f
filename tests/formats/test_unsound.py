"""A stored file that is cut short, empty, foreign or too new is refused before anything moves."""

import json
import shutil
from pathlib import Path

import onnx
import pytest

import tactree
from tactree.cli import main
from tactree.core.errors import InputError
from tactree.perception import models
from tactree.runs import backends
from tests.policies import STEP_DOWN, linear

STORED = Path(__file__).with_name("0.1.0")
USERS = {
    "slip-window.onnx": ("slippery_object", "detect_slip: {model: MODEL}"),
    "grasp-contacts-likelihood.onnx": ("unknown_object", "grasp_stable: {model: MODEL}"),
    "material-arm.npz": ("materials", "identify_material: {model: MODEL}"),
    "motion-primitive.npz": ("fake", "play_trajectory: {model: MODEL, phase: $late}"),
    "policy-declared.onnx": ("fake", "run_policy: {model: MODEL, duration: 1 s}"),
    "insertion-sight.onnx": ("peg_held", "vision_force_insert: {depth: 9 mm, model: MODEL}"),
}


@pytest.fixture(autouse=True)
def nothing_moves(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delattr(backends, "open_robot")


def spoilt_models(name, monkeypatch):
    """Each content, with the words that must name its fault."""
    model, whole = models.open_model(STORED / name), (STORED / name).read_bytes()

    def described(about, version=models.FORMAT):
        with monkeypatch.context() as patch:
            patch.setattr(models, "FORMAT", version)
            if model.session:
                models.save_graph(Path("copy"), about, models.graph_of(model))
            else:
                models.save_arrays(Path("copy"), about, model.arrays)
        return Path("copy").read_bytes()

    for size in (0, 20, len(whole) // 2, len(whole) - 1):
        yield whole[:size], "not a whole"
    yield (STORED / "replayable.mcap").read_bytes(), "not a whole"
    yield described({"kind": model.kind}), "not a whole|no declaration"
    yield described({"kind": "yet to be invented"}, version=2), "a newer tactree"
    for other in USERS.keys() - {name}:
        yield (STORED / other).read_bytes(), f"no {model.kind} model, but one from learn"


@pytest.mark.parametrize("name", USERS)
def test_a_tree_with_an_unsound_model_does_not_start(name, monkeypatch):
    cell, call = USERS[name]
    late = "do: [ask: {question: Which, as: late}, %s]"
    for number, (content, words) in enumerate(spoilt_models(name, monkeypatch)):
        Path(model := f"{number}.model").write_bytes(content)
        Path("tree.yaml").write_text(late % call.replace("MODEL", model))
        with pytest.raises(InputError, match=rf"{model}.*({words})"):
            tactree.load("tree.yaml", cell).start()


def test_weights_in_another_file_are_not_read():
    proto = onnx.load(linear("own.onnx", [[1.0]], [0.0]))
    onnx.save(proto, "own.onnx", save_as_external_data=True, location="data", size_threshold=0)
    with pytest.raises(InputError, match="weights are in another file"):
        tactree.declare_policy("own.onnx", STEP_DOWN, "out.onnx")


def test_a_graph_from_a_later_onnx_is_not_called_damaged():
    proto = onnx.load(STORED / "policy-declared.onnx")
    proto.ir_version = 999
    onnx.save(proto, "later.onnx")
    with pytest.raises(InputError, match="newer than your onnxruntime"):
        models.open_model(Path("later.onnx"))


@pytest.mark.parametrize(
    ("file", "command"),
    [
        ("evaluation/evaluation.json", "report evaluation"),
        ("run/progress.json", "run reset --resume run"),
    ],
)
def test_an_unsound_folder_is_bad_input(file, command, capfd):
    shutil.copytree((STORED / file).parent, Path(file).parent)
    whole = Path(file).read_text()
    newer = json.dumps({"format": 2})
    for content in ("", whole[: len(whole) // 2], "[]", "{}", newer):
        Path(file).write_text(content)
        assert main(command.split()) == 2
        told = capfd.readouterr().err
        assert Path(file).name in told and ("a newer tactree" in told) == (content == newer)
