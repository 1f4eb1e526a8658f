"""A worker's side of the exchange: a parcel and an item come in, and an answer goes out."""

import io
import pickle
import sys
import traceback
from collections.abc import Mapping
from functools import lru_cache, partial
from typing import Any

import cloudpickle

from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.core.streams import lenient_printing
from tactree.runs.workers.parcels import Locate, Parcel

KEPT = 4
"""How many functions are kept ready, on either side."""


class Desk:
    """Runs what it is sent.

    Args:
        locate: Where this worker has the sender's files.
        originals: The other way round: the sender's name for each folder here, for the answers.
    """

    def __init__(self, locate: Locate, originals: Mapping[str, str]) -> None:
        self._unpacked = lru_cache(KEPT)(partial(_unpacked, locate))
        self._originals = originals

    def answer(self, parcel: Parcel, item: object) -> bytes:
        try:
            with lenient_printing():
                value = self._unpacked(parcel)(item)
                sys.stdout.flush()  # What skills have printed: a worker ends by being killed.
            return self._pickled((value, None))
        except Exception as error:
            error.add_note(f"In a worker: {traceback.format_exc()}")
            return self._pickled((None, error))

    def _pickled(self, answer: object) -> bytes:
        _Pickler(file := io.BytesIO(), self._originals).dump(answer)
        return file.getvalue()


def _unpacked(locate: Locate, parcel: Parcel) -> Any:
    try:
        return parcel.unpack(locate)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = next((it for it in reversed(frames) if it.name == "<module>"), frames[-1])
        cause = f"a worker cannot load the skills ({type(error).__name__}: {error})"
        cure = "every worker needs the packages and files that they use"
        raise mistake(Place(last.filename, last.lineno or 1), f"{cause}; {cure}") from None


def outcome_of(answer: bytes) -> Any:
    """Return what the function returned, or raise what it raised."""
    value, error = _Unpickler(io.BytesIO(answer)).load()
    if error:
        raise error
    return value


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def __init__(self, file: io.BytesIO, originals: Mapping[str, str]) -> None:
        super().__init__(file)
        self._originals = originals

    def persistent_id(self, value: object) -> str | None:
        if type(value) is not str:
            return None
        text = value
        for here, there in self._originals.items():
            text = text.replace(here, there)
        return None if text == value else text


class _Unpickler(pickle.Unpickler):
    def persistent_load(self, text: str) -> str:
        return text
