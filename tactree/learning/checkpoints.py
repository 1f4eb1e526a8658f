"""What an unfinished training leaves behind, written whole or not at all."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch

from tactree.core.errors import InputError, Place
from tactree.core.files import write_whole
from tactree.core.formats import check_format
from tactree.core.problems import mistake

FORMAT = 1


@dataclass(frozen=True)
class Checkpoint:
    """The state of an unfinished training, which only one with the same `options` may resume."""

    path: Path
    options: Mapping[str, Any]

    def save(self, state: Mapping[str, Any]) -> None:
        """`state` holds tensors, numbers and text, in lists and dicts."""
        content = io.BytesIO()
        saved = {"format": FORMAT, "options": dict(self.options), "state": dict(state)}
        torch.save(saved, content)
        write_whole(self.path, content.getvalue())

    def load(self) -> dict[str, Any]:
        """Empty if there is none. No code in the file is run."""
        if not self.path.exists():
            return {}
        here, afresh = Place(str(self.path)), "delete it to start afresh"
        try:
            saved = torch.load(self.path, map_location="cpu", weights_only=True)
            check_format(saved["format"], FORMAT, here, "checkpoint")
            options, state = dict(saved["options"]), dict(saved["state"])
        except InputError:
            raise
        except Exception:  # A damaged file raises errors of every kind.
            raise mistake(here, f"this is not a whole checkpoint; {afresh}") from None
        for name, value in self.options.items():
            if options.get(name) != value:
                cause = f"this training began with {name} {options.get(name)}, not {value}"
                raise mistake(here, f"{cause}; repeat its command to resume, or {afresh}")
        return state
