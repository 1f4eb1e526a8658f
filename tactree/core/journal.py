"""A list of what has happened, which an endless run cannot make grow for ever."""

from typing import TypeVar

MOST_ENTRIES = 50_000
_SHED = 10_000
"""Entries that go at a time, so that dropping costs next to nothing for each."""

_Entry = TypeVar("_Entry")


class Journal(list[_Entry]):
    """The newest entries. To follow it, keep its `total` and ask for those `since`."""

    dropped = 0

    @property
    def total(self) -> int:
        return self.dropped + len(self)

    def add(self, entry: _Entry) -> None:
        if len(self) >= MOST_ENTRIES:
            del self[:_SHED]
            self.dropped += _SHED
        self.append(entry)

    def since(self, total: int) -> list[_Entry]:
        return self[max(total - self.dropped, 0) :]
