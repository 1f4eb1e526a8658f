"""Digital signals in the record, with a column named after each."""

from collections.abc import Iterator, Mapping
from struct import pack
from zlib import crc32

import numpy as np

from tactree.core.quantities import Array
from tactree.hal.signals import Signals, SignalState
from tactree.runs.record.model import Channel, Table

_KIND = "signals_"
_WORDS = "untouched", "low", "high"


def kind_name(device: Signals) -> str:
    """Devices share a kind only if they have the same columns. Records hold this name."""
    return f"{_KIND}{crc32(repr((device.inputs, device.outputs)).encode()):08x}"


def tables(device: Signals) -> dict[str, str]:
    state = ["bool available", "uint32 confirmed", *(f"bool {it}" for it in _columns(device))]
    target = [
        "uint32 writes",
        *(f"uint8 {it}  # 0 untouched, 1 low, 2 high" for it in words(device)),
    ]
    return {"state": "\n".join(state), "target": "\n".join(target)}


def words(device: Signals) -> dict[str, tuple[str, ...]]:
    return {f"output_{name}": _WORDS for name in device.outputs}


def take(device: Signals) -> tuple[bytes, ...]:
    state, target = device.state, device.target
    levels = bytes(state.levels[name] for name in device.names)
    wanted = bytes(1 + target[name].level if name in target else 0 for name in device.outputs)
    return (
        pack("<?I", device.available, state.confirmed) + levels,
        pack("<I", device.writes) + wanted,
    )


def play(device: Signals, recorded: Mapping[str, Table]) -> Iterator[None]:
    for confirmed, *levels in recorded["state"][["confirmed", *_columns(device)]].tolist():
        device.state = SignalState(dict(zip(device.names, levels, strict=True)), confirmed)
        yield


def traces(channel: Channel) -> Iterator[tuple[str, Array, Array | None]]:
    """Each signal's title, its level, and what an output was asked for. Other devices have none."""
    if not channel.kind.startswith(_KIND):
        return
    state, target = channel.tables["state"], channel.tables["target"]
    for column in state.dtype.names or ():
        side, _, name = column.partition("_")
        if name:
            level, wanted = np.where(state["available"], state[column], np.nan), None
            if side == "output":
                wanted = np.where(target[column], target[column] - 1.0, np.nan)
            yield f"{name} ({side})", level, wanted


def _columns(device: Signals) -> list[str]:
    return [*(f"input_{name}" for name in device.inputs), *words(device)]
