"""Reading a stored dataclass back."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any, TypeVar

_T = TypeVar("_T")


def from_fields(kind: type[_T], stored: Mapping[str, Any], /, **given: object) -> _T:
    """`given` goes before `stored`. Keys that a later release has added are left out."""
    known = {field.name for field in fields(kind)}  # type: ignore[arg-type]
    return kind(**{name: stored[name] for name in stored if name in known} | given)
