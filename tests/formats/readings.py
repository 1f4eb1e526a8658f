"""All that tactree makes of each kind of stored file. Inputs to the models are fixed waves."""

import json
from collections.abc import Mapping
from dataclasses import fields, is_dataclass
from pathlib import Path

import numpy as np

import tactree
from tactree import Pose
from tactree.cells.loading import load_cell
from tactree.hal.touch import PadLayout
from tactree.learning.material.recordings import examples
from tactree.learning.motion.demonstrations import read_demonstrations
from tactree.perception import force_feature
from tactree.perception.grasp.model import GraspModel
from tactree.perception.hole_sight import HoleSight
from tactree.perception.material_features import Touch
from tactree.perception.material_model import load_material
from tactree.perception.models import open_model
from tactree.perception.motion_model import load_motion
from tactree.perception.policy.model import load_policy
from tactree.perception.slip import SlipModel, SlipPredictor
from tactree.perception.surface.model import Surface
from tactree.runs.evaluation_files import read_evaluation
from tactree.runs.record.reading import read_record
from tactree.runs.resuming import Resumption


def wave(*shape):
    steps = np.arange(np.prod(shape)).reshape(shape)
    return np.sin(0.7 * steps + 0.001 * steps**2)


def slip(path):
    sensor = SlipModel.load(path).sensor
    predictor = SlipPredictor(PadLayout(sensor.positions, sensor.rate), path)
    risks = [predictor.update(sample[None]) for sample in wave(12, 2, 3) - (0, 0, 2)]
    return {"risks": risks, "sensor": sensor, "horizon": predictor.model.horizon}


def grasp(path):
    model = GraspModel.load(path)
    grasps = 3 + wave(6, 10) if model.channels else list(wave(6, 3, 6) * np.repeat([0.005, 2], 3))
    risks, rows = model.risks(grasps).tolist(), model.view.rows(grasps)
    return {"risks": risks, "rows": rows, "taxels": model.taxels, "channels": model.channels}


def material(path):
    model = load_material(path)
    if model.by_properties:
        (example,) = examples({"felt": [path.with_name("touch.csv")]}, model.layout, {})
        touch = example.touch
    else:
        touch = Touch({"touch": 2550 + 20 * wave(250, 1)}, 200)
    row = model.row(touch)
    answer = model.answer(row[None])._asdict()
    return {"model": model, "features": row.tolist(), "answer": answer}


def touch(path):
    layout = load_material(path.with_name("material-arm.npz")).layout
    (example,) = examples({"felt": [path]}, layout, {})
    known = open_model(path.with_name("material-arm.npz")).trained_on([("it", example.digest)])
    return {"touch": example.touch._asdict(), "known to the model": known}


def insertion(path):
    sight, pictures = HoleSight(path), (127 + 127 * wave(2, 96, 96, 3) ** 4).astype(np.uint8)
    force = wave(force_feature.SIZE).astype(np.float32)
    answer = sight.policy.act(*pictures, force) if sight.policy else sight.locate(*pictures)
    return {"answer": answer, "about": open_model(path).about}


def policy(path):
    network, declaration = load_policy(path)
    actions = [network.act(each).tolist() for each in wave(3, network.inputs).astype(np.float32)]
    return {"actions": actions, "period": declaration.period, "text": declaration.text}


def checkpoint(path):
    from tactree.learning.checkpoints import Checkpoint

    return Checkpoint(path, {"seed": 0}).load()


def cell(path):
    read = load_cell(path)
    devices = read.rig.devices
    return {"frames": read.frames, "load": devices["wrist"].payload, "mount": devices["left"].mount}


def values(path):
    return tactree.load(path.with_name("dwell.yaml"), values=path).tree.inputs


def surface(path):
    read = Surface.from_json(json.loads(path.read_bytes()))
    places = read.low[:2] + (0.5 + 0.4 * wave(5, 2)) * (read.high - read.low)[:2]
    return [ask(places).tolist() for ask in (read.height, read.normal, read.uncertainty)]


def run(path):
    return {"record": read_record(path), "progress": Resumption(path).progress}


READERS = {
    "cell": cell,
    "demonstration": lambda path: read_demonstrations([path]),
    "dwell.values": values,
    "evaluation": lambda path: read_evaluation(path, dict),
    "grasp": grasp,
    "insertion": insertion,
    "material": material,
    "motion": load_motion,
    "policy": policy,
    "replayable": read_record,
    "run": run,
    "slip": slip,
    "surface": surface,
    "touch": touch,
    "training": checkpoint,
}
"""By a file's name, up to its first dash."""


def reading_of(path):
    return dict(_leaves("", READERS[path.stem.partition("-")[0]](path), path.parent))


def _leaves(name, value, folder):
    """Each number and text under a name. An array is its shape and a weighted sum."""
    if isinstance(value, Pose):
        value = value.matrix
    elif is_dataclass(value):
        value = {each.name: getattr(value, each.name) for each in fields(value)}
    elif isinstance(value, frozenset):
        value = sorted(value)
    elif hasattr(value, "numpy"):
        value = value.numpy()
    if isinstance(value, np.ndarray) and value.dtype.names:
        value = {column: value[column] for column in value.dtype.names}
    if isinstance(value, np.ndarray):
        numbers = np.nan_to_num(value.astype(float), nan=7, posinf=8, neginf=9)
        yield f"{name}{list(value.shape)}", float(np.sum(numbers * (2 + wave(*value.shape))))
    elif isinstance(value, Mapping | list | tuple):
        for key, each in value.items() if isinstance(value, Mapping) else enumerate(value):
            yield from _leaves(f"{name}/{key}", each, folder)
    elif isinstance(value, Path | str):
        yield name, str(value).removeprefix(f"{folder}/")
    else:
        yield name, value
