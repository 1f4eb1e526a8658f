"""Which program this is, to tell whether another would give the same results."""

import hashlib
from functools import cache
from importlib import metadata
from pathlib import Path

from tactree.runs.references import MODELS, PACKAGE

_NUMERICAL = ("mujoco", "numba", "numpy", "scipy", "onnxruntime")


@cache
def versions() -> dict[str, str]:
    """Of all that a trial's result depends on. Two checkouts may both call themselves 0.1.0."""
    found = {name: metadata.version(name) for name in ("tactree", *_NUMERICAL)}
    files = sorted(path for path in PACKAGE.rglob("*") if path.suffix in (".py", *MODELS))
    digest = hashlib.sha256(b"".join(map(Path.read_bytes, files))).hexdigest()
    return found | {"tactree": f"{found['tactree']} (files {digest[:12]})"}
