"""Results as a journal's rows hold them."""

import dataclasses
import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, overload

from tactree.core.errors import Place
from tactree.hal.operator import Remark
from tactree.runs.result import Injection, Result, jsonable


@dataclasses.dataclass(frozen=True)
class StoredResults(Sequence[Result]):
    """Results that are read from a journal when they are asked for."""

    path: Path
    starts: Sequence[int] = dataclasses.field(repr=False)

    def __len__(self) -> int:
        return len(self.starts)

    def __iter__(self) -> Iterator[Result]:
        with self.path.open("rb") as file:
            for start in self.starts:
                file.seek(start)
                yield restored(json.loads(file.readline()))

    @overload
    def __getitem__(self, index: int) -> Result: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Result]: ...
    def __getitem__(self, index: int | slice) -> Result | Sequence[Result]:
        if isinstance(index, slice):
            return StoredResults(self.path, self.starts[index])
        (result,) = StoredResults(self.path, [self.starts[index]])
        return result


def exact_fields(value: object) -> object:
    """Unlike `Result.to_json`, this loses nothing: neither a NaN nor the parts of a place."""
    return vars(value) if dataclasses.is_dataclass(value) else jsonable(value)


def restored(row: Mapping[str, Any]) -> Result:
    fields = row["result"]
    typed = {
        "place": fields["place"] and Place(**fields["place"]),
        "unmet": tuple(fields["unmet"]),
        "events": (),
        "dialogue": tuple(Remark(*remark) for remark in fields["dialogue"]),
        "faults": tuple(Injection(name, Place(**at), time) for name, at, time in fields["faults"]),
    }
    return Result(**fields | typed)
