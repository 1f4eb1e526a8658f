"""Rows of numbers as ROS 1 messages, which MCAP tools decode with no help from us.

That encoding is a packed little-endian struct, so it is NumPy's own layout and costs no work.
"""

import math
import re
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

import numpy as np

from tactree.runs.record.model import Table

_TYPES = {"float64": "<f8", "float32": "<f4", "uint32": "<u4", "uint8": "u1", "bool": "?"}
_FIELD = re.compile(rf"^({'|'.join(_TYPES)})(?:\[(\d+)\])? (\w+)", re.MULTILINE)
_COUNT = struct.Struct("<I")


@lru_cache
def layout(definition: str) -> np.dtype[Any]:
    """The row that a definition describes, in lines such as `float64[7] joints`."""
    fields = _FIELD.findall(definition)
    return np.dtype([(name, _TYPES[kind], (int(n),) if n else ()) for kind, n, name in fields])


def batch_definition(name: str, row: str) -> str:
    """The definition of a message that is a list of such rows."""
    return f"{name}Row[] rows\n{'=' * 80}\nMSG: {name}Row\n{row}"


def pack_batch(count: int, rows: bytes) -> bytes:
    return _COUNT.pack(count) + rows


def unpack_batches(definition: str, messages: Iterable[bytes]) -> Table:
    joined = b"".join(memoryview(message)[_COUNT.size :] for message in messages)
    return np.frombuffer(joined, layout(definition))


def nanoseconds(seconds: float) -> int:
    """A reading of the robot's clock as MCAP has times."""
    return max(0, math.floor(seconds * 1e9 + 0.5))
