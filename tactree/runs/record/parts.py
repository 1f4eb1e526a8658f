"""The files of a long run's record: `run.mcap`, then `run-0002.mcap` and so on."""

import re
from dataclasses import dataclass
from pathlib import Path

from tactree.runs.record.model import FILE_NAME

MEGABYTE = 10**6
_LATER_PART = re.compile(r"run-(\d{4,})\.mcap")


@dataclass(frozen=True)
class Rotation:
    """When a record goes on in a new part, and how many are kept."""

    part_size: int = 250 * MEGABYTE
    """Bytes, to within a few percent. That is a quarter of an hour of one arm."""
    keep: int | None = None
    """How many of the newest parts stay. By default, all."""

    def __post_init__(self) -> None:
        if self.part_size < 1 or (self.keep is not None and self.keep < 1):
            raise ValueError(f"part_size and keep must be at least 1; got {self}")


def part_name(number: int) -> str:
    return FILE_NAME if number == 1 else f"run-{number:04}.mcap"


def find_parts(folder: Path) -> list[Path]:
    """Those that are there, oldest first. In a folder with none, the one that it should have."""
    later = (_LATER_PART.fullmatch(path.name) for path in folder.glob("run-*.mcap"))
    numbers = [1, *sorted(int(match[1]) for match in later if match)]
    paths = [folder / part_name(number) for number in numbers]
    return [path for path in paths if path.exists()] or paths[:1]


def newest_parts(folder: Path, most_bytes: int) -> list[Path]:
    """As many as fit, and at least one."""
    *older, newest = find_parts(folder)
    chosen = [newest]
    while older and sum(path.stat().st_size for path in (older[-1], *chosen)) <= most_bytes:
        chosen.insert(0, older.pop())
    return chosen
