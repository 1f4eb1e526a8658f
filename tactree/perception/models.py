"""Learned models: ONNX or NPZ files that say what they are, expect and were trained on."""

import io
import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import Any
from zipfile import ZipFile, is_zipfile

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import InputError, Place
from tactree.core.files import write_whole
from tactree.core.problems import mistake

FORMAT = 1
KEY = "tactree"
"""The entry of the ONNX file's metadata that holds the description, as JSON."""
SHIPPED = Path(__file__).with_name("library")
MAX_BYTES = 1_000_000_000
"""That an NPZ file may unpack to."""


@dataclass(frozen=True)
class Model:
    path: Path
    about: Mapping[str, Any]
    """`format`, `kind`, what that kind expects of its inputs, and `training`."""
    session: Any
    """Of an ONNX file."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Of an NPZ file. They are read-only, since one model serves all who name its file."""

    def run(self, output: str, **inputs: Any) -> Any:
        return self.session.run([output], inputs)[0]


def load_model(path: Path, kind: str) -> Model:
    """Raises `InputError` for a file that is missing, damaged, of another kind, or too new."""
    here = Place(str(path))
    model = open_model(path)
    if model.about.get("kind") != kind:
        raise mistake(here, f'this is no {kind} model; make one with "tactree learn {kind}"')
    if model.about.get("format") != FORMAT:
        raise mistake(here, "a newer tactree made this model; upgrade to use it")
    return model


def load_arrays(path: Path, kind: str) -> tuple[Mapping[str, Any], Mapping[str, NDArray[Any]]]:
    """What `save_arrays` was given. Raises as `load_model` does."""
    model = load_model(path, kind)
    return model.about, model.arrays


def save_arrays(path: Path, about: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    """Write an NPZ model, whole or not at all. `about` names its `kind`."""
    content = io.BytesIO()
    described: dict[str, Any] = {KEY: np.array(json.dumps({"format": FORMAT, **about})), **arrays}
    np.savez_compressed(content, **described)
    write_whole(path, content.getvalue())


def kind_of(path: Path) -> str:
    """What `tactree learn` calls it. Empty for an ONNX file from elsewhere."""
    return str(open_model(path).about.get("kind", ""))


def open_model(path: Path) -> Model:
    """Of any kind. Raises `InputError` for a file that is missing or damaged."""
    if not path.is_file():
        raise mistake(Place(str(path)), "there is no such model; check the path")
    return _read(path.resolve(), path.stat().st_mtime_ns)


@lru_cache(maxsize=8)
def _read(path: Path, _modified: int) -> Model:
    return _read_npz(path) if is_zipfile(path) else _read_onnx(path)


def _read_npz(path: Path) -> Model:
    here = Place(str(path))
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise mistake(here, f"this holds over {MAX_BYTES:,} bytes; train a smaller model")
        with np.load(path, allow_pickle=False) as stored:
            arrays = dict(stored)
        about = dict(json.loads(str(arrays.pop(KEY, "{}"))))
    except InputError:
        raise
    except Exception:  # What a damaged archive raises has no narrower base.
        cure = "copy it again, or train it anew"
        raise mistake(here, f"this is not a whole NPZ model; {cure}") from None
    for array in arrays.values():
        array.flags.writeable = False
    return Model(path, about, None, arrays)


def _read_onnx(path: Path) -> Model:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # One sample at a time is quickest on one thread, and evaluations have a worker for each core.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    try:
        session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
        about = dict(json.loads(session.get_modelmeta().custom_metadata_map.get(KEY, "{}")))
    except Exception:  # ONNX Runtime's errors share no narrower base.
        cure = "copy it again, or train it anew"
        form = "NPZ" if path.suffix == ".npz" else "ONNX"
        raise mistake(Place(str(path)), f"this is not a whole {form} model; {cure}") from None
    return Model(path, about, session)
