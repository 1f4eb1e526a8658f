"""Learned models: ONNX or NPZ files that say what they are, expect and were trained on."""

import io
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast
from zipfile import ZipFile, is_zipfile

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import InputError, Place
from tactree.core.files import write_whole
from tactree.core.formats import check_format
from tactree.core.problems import mistake

if TYPE_CHECKING:
    from onnx import ModelProto

FORMAT = 1
KEY = "tactree"
"""The entry of the ONNX file's metadata, or the NPZ file's array, with the description as JSON."""
SHIPPED = Path(__file__).with_name("library")
MAX_BYTES = 1_000_000_000
"""That an NPZ file may unpack to."""
_CURE = "copy it again, or train it anew"
_ONNX_COMPLAINTS = {
    "[Ee]xternal": "its weights are in another file; export it as one, with external_data=False",
    "IR version|[Oo]pset \\d+": "this ONNX is newer than your onnxruntime; upgrade that",
}

_T = TypeVar("_T")


@dataclass(frozen=True, eq=False)
class Model:
    path: Path
    about: Mapping[str, Any]
    """`format`, `kind`, what that kind expects of its inputs, and `training`."""
    session: Any
    """Of an ONNX file."""
    arrays: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    """Of an NPZ file. They are read-only, since one model serves all who name its file."""

    @property
    def kind(self) -> str:
        """What `tactree learn` calls it. Empty for a file from elsewhere."""
        return str(self.about.get("kind", ""))

    @property
    def training(self) -> Mapping[str, Any]:
        return dict(self.about.get("training", {}))

    def trained_on(self, data: Iterable[tuple[str, str]]) -> list[str]:
        """Of these files, each with a digest of its readings, those that the model has seen."""
        known = set(self.training.get("digests", ()))
        return list(dict.fromkeys(file for file, digest in data if digest in known))

    def run(self, output: str, **inputs: Any) -> Any:
        return self.session.run([output], inputs)[0]

    def require_outputs(self, *names: str) -> None:
        if not {each.name for each in self.session.get_outputs()}.issuperset(names):
            raise ValueError(f"the graph lacks one of {names}")

    def refusal(self, message: str) -> InputError:
        return mistake(Place(str(self.path)), message)

    def understood(self, reader: Callable[["Model"], _T]) -> _T:
        """What `reader` makes of it, once for all callers. Whatever that raises means damage."""
        return cast(_T, _understood(self, reader))


def load_model(path: Path, kind: str) -> Model:
    """Raises `InputError` for a file that is missing, damaged, too new, or of another kind."""
    model = open_model(path)
    if model.kind != kind:
        other = f", but one from learn {model.kind}" if model.kind else ""
        cure = f'make one with "tactree learn {kind}"'
        raise mistake(Place(str(path)), f"this is no {kind} model{other}; {cure}")
    return model


def open_model(path: Path) -> Model:
    """Of any kind, or from elsewhere. Raises `InputError` if it is missing, damaged or too new."""
    if not os.path.isfile(path):
        raise mistake(Place(str(path)), "there is no such model; check the path")
    status = path.stat()
    return _read(path.resolve(), (status.st_ino, status.st_size, status.st_mtime_ns))


def save_arrays(path: Path, about: Mapping[str, Any], arrays: Mapping[str, Any]) -> None:
    """Write an NPZ model, whole or not at all. `about` names its `kind`."""
    content = io.BytesIO()
    described: dict[str, Any] = {KEY: np.array(_described(about)), **arrays}
    np.savez_compressed(content, **described)
    write_whole(path, content.getvalue())


def save_graph(path: Path, about: Mapping[str, Any], proto: "ModelProto") -> None:
    """The same for ONNX. Metadata that is not tactree's stays."""
    from onnx import helper

    others = {entry.key: entry.value for entry in proto.metadata_props}
    helper.set_model_props(proto, others | {KEY: _described(about)})
    write_whole(path, proto.SerializeToString())


def graph_of(model: Model) -> "ModelProto":
    """To build on. Unlike `onnx.load`, this follows no reference to another file."""
    import onnx

    return onnx.load_from_string(model.path.read_bytes())


def _described(about: Mapping[str, Any]) -> str:
    return json.dumps({**about, "format": FORMAT})


@lru_cache(maxsize=16)
def _understood(model: Model, reader: Callable[[Model], object]) -> object:
    try:
        return reader(model)
    except InputError:
        raise
    except Exception:  # Neither NumPy's errors nor ONNX Runtime's share a narrower base.
        raise model.refusal(f"this is not a whole {model.kind} model; {_CURE}") from None


@lru_cache(maxsize=8)
def _read(path: Path, _version: object) -> Model:
    here, packed = Place(str(path)), path.suffix == ".npz" or is_zipfile(path)
    try:
        model = _read_npz(path) if packed else _read_onnx(path)
    except InputError:
        raise
    except OSError as error:
        raise mistake(here, f"cannot read this ({error.strerror or error}); {_CURE}") from None
    except Exception as error:  # What a damaged file raises has no narrower base.
        known = (text for sign, text in _ONNX_COMPLAINTS.items() if re.search(sign, str(error)))
        damaged = f"this is not a whole {'NPZ' if packed else 'ONNX'} model; {_CURE}"
        raise mistake(here, next(known, damaged)) from None
    if model.about:
        check_format(model.about.get("format"), FORMAT, here, "model")
    return model


def _read_npz(path: Path) -> Model:
    with ZipFile(path) as archive:
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            cause = f"this holds over {MAX_BYTES:,} bytes"
            raise mistake(Place(str(path)), f"{cause}; train a smaller model")
    with np.load(path, allow_pickle=False) as stored:
        arrays = dict(stored)
    about = dict(json.loads(str(arrays.pop(KEY, "{}"))))
    for array in arrays.values():
        array.flags.writeable = False
    return Model(path, about, None, arrays)


def _read_onnx(path: Path) -> Model:
    # Unless told so before it loads, it sends usage reports to its makers from a thread.
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
    import onnxruntime

    options = onnxruntime.SessionOptions()
    # One sample at a time is quickest on one thread, and evaluations have a worker for each core.
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # A model may name other files as its weights, and they would be read from the working folder.
    options.add_session_config_entry(
        "session.model_external_initializers_file_folder_path", os.devnull
    )
    session = onnxruntime.InferenceSession(path.read_bytes(), options, ["CPUExecutionProvider"])
    about = dict(json.loads(session.get_modelmeta().custom_metadata_map.get(KEY, "{}")))
    return Model(path, about, session)
