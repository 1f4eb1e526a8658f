"""Model files that cannot serve are refused by name, and before anything moves."""

import json
import subprocess
import sys
from pathlib import Path

import onnx
import pytest

import tactree
from tactree.core.errors import InputError
from tactree.perception.models import SHIPPED, load_model
from tactree.runs import backends

WHOLE = SHIPPED / "insertion.onnx"
INSERT = "vision_force_insert: {depth: 10 mm, model: %s}"


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def described(**changes):
    """The shipped model with its description changed or, given nothing, removed."""
    proto = onnx.load(WHOLE)
    about = json.loads(proto.metadata_props.pop().value)
    if changes:
        proto.metadata_props.add(key="tactree", value=json.dumps(about | changes))
    return proto.SerializeToString()


def load(text, **options):
    Path("tree.yaml").write_text(text)
    return tactree.load("tree.yaml", options.pop("cell", "peg_held"), **options)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (lambda: WHOLE.read_bytes()[:100_000], "not a whole ONNX model"),
        (bytes, "not a whole ONNX model"),
        (lambda: b"version 1\nsize 1957258\n", "not a whole ONNX model"),
        (described, "no insertion model"),
        (lambda: described(kind="grasp"), "no insertion model"),
        (lambda: described(format=2), "a newer tactree"),
    ],
    ids=["truncated", "empty", "text", "foreign", "another kind", "newer"],
)
def test_a_file_that_cannot_serve_is_refused_by_name(content, words):
    Path("mine.onnx").write_bytes(content())
    with pytest.raises(InputError, match=f"mine.onnx:.*{words}"):
        load_model(Path("mine.onnx"), "insertion")


@pytest.mark.parametrize(
    "text",
    [
        f"do: [{INSERT % 'bad.onnx'}]",
        "inputs: {mine: {type: Path, default: bad.onnx}}\n" + f"do: [{INSERT % '$mine'}]",
        "subtrees: {sub: {inputs: {mine: {type: Path}}, "
        + f"do: [{INSERT % '$mine'}]}}}}\ndo: [sub: {{mine: bad.onnx}}]",
    ],
    ids=["constant", "input", "subtree"],
)
def test_a_bad_model_is_bad_input_before_the_robot_is_opened(text, monkeypatch):
    Path("bad.onnx").write_text("no model")
    task = load(text)
    monkeypatch.delattr(backends, "open_robot")
    with pytest.raises(InputError, match=r"bad\.onnx:1:1: this is not a whole"):
        task.start()


def test_a_mocked_skill_needs_no_model():
    Path("bad.onnx").write_text("no model")
    task = load(f"do: [{INSERT % 'bad.onnx'}]", mocks={"vision_force_insert": "success"})
    assert task.run().status == "success"


def test_checking_a_tree_loads_no_shipped_model():
    code = "import sys, tactree; sys.exit(tactree.check('insert') or 'onnxruntime' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ("size: [64, 64]", "its pictures were 96 × 96 pixels"),
        ("field_of_view: 70 deg", "its focal length was 103 pixels, not 69"),
        ("mount: {position: [-65 mm, 0 mm, -30 mm], rpy: [36 deg, 0 deg, 90 deg]}", "10 mm and 0°"),
    ],
)
def test_another_cameras_model_is_refused_by_name(change, words):
    Path("mine.onnx").write_bytes(WHOLE.read_bytes())
    Path("cell.yaml").write_text(f"extends: peg_held\ndevices: {{right: {{{change}}}}}")
    result = load(f"do: [{INSERT % 'mine.onnx'}]", cell="cell.yaml").run()
    assert result.reason == "bad_model"
    assert "mine.onnx was trained with another right camera" in result.message
    assert words in result.message
