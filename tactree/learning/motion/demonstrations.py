"""Reading folders of demonstrations: a CSV file for each, in which phases are runs of rows."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from tactree.core.errors import Place
from tactree.core.problems import Problems, mistake, quoted
from tactree.core.quantities import Array
from tactree.core.table import TIME_NAMES, Table, key_of
from tactree.core.table_files import CSV_FILES, csv_files, read_table
from tactree.learning.motion import columns
from tactree.perception.motion_model import Track

ONLY_PHASE = "motion"
RATE = 100.0
"""Hz, of files with no time column."""
MAX_ROWS = 20_000_000
MAX_DEMONSTRATIONS = 5000
MAX_POSES = 100
_NO_ORIENTATION = (
    "With no columns qw, qx, qy, qz or roll, pitch, yaw, the arm will keep its orientation, "
    "and an export has 1, 0, 0, 0."
)
_SAME_PLACE, _SAME_YAW = 0.005, np.radians(3)
"""m and rad: how well an object can be put back by hand."""
_STUB = 0.2
"""A demonstration with less than this share of another's duration, and of its extent, is none."""


@dataclass(frozen=True, eq=False)
class Demonstration:
    """One phase, shown once."""

    file: str
    times: Array
    """Rising from zero."""
    tool: Track
    leader: Track | None = None
    channels: Mapping[str, Array] = field(default_factory=dict)
    phase: str = ONLY_PHASE
    object: Array | None = None
    """Its x, y, z and yaw."""
    source: str = ""
    """How it was made, if the file says: `synthetic`, for example."""
    notes: Sequence[str] = ()
    """What the user should know of how it was read."""

    @property
    def tracks(self) -> list[Track]:
        return [self.tool, self.leader] if self.leader else [self.tool]

    @property
    def contents(self) -> set[str]:
        """What was recorded, in words."""
        parts = {
            "an orientation": self.tool.quaternions,
            "the leader's position": self.leader,
            "the leader's orientation": self.leader and self.leader.quaternions,
            "the object's pose": self.object,
        }
        present = {name for name, part in parts.items() if part is not None}
        return present | {f"column {quoted(name)}" for name in self.channels}


def read_demonstrations(paths: Iterable[Path], rate: float | None = None) -> list[Demonstration]:
    """`rate` is for files with no time column. Raises the mistakes of all the files together."""
    found, rows, problems = list[Demonstration](), 0, Problems()
    files = csv_files(folder for given in paths for folder in _folders(given))
    for path in sorted(files, key=_counting_order):
        with problems:
            rows += len(table := read_table(path))
            name = table.find(*columns.DEMONSTRATION_NAMES)
            for part in table.split(name) if name else [table]:
                found += _phases(part, rate)
        if rows > MAX_ROWS or len(found) > MAX_DEMONSTRATIONS:
            limits = f"{MAX_ROWS:,} rows or {MAX_DEMONSTRATIONS:,} recorded phases"
            raise mistake(Place(str(path)), f"with this file there are over {limits}; give fewer")
    problems.raise_any()
    spellings: dict[str, str] = {}
    found = [replace(it, phase=spellings.setdefault(key_of(it.phase), it.phase)) for it in found]
    _check_alike(found)
    return found


def _folders(path: Path) -> list[Path]:
    """Those in and under it that hold CSV files and are not hidden."""
    below = {file.parent.relative_to(path) for file in path.rglob(CSV_FILES)}
    shown = (folder for folder in below if not any(name[0] == "." for name in folder.parts))
    return [path / folder for folder in sorted(shown)] or [path]


def _counting_order(path: Path) -> str:
    """`2-place.csv` comes before `10-retract.csv`, which settles the order of the phases."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), str(path))


def _phases(table: Table, rate: float | None) -> Iterator[Demonstration]:
    notes = []
    if table.find(*TIME_NAMES):
        table.times()  # It must not run backwards between two phases either.
    elif rate is None:
        table.refuse_misnamed_time()
        notes.append(f"With no time column, rows were taken to come at {RATE:g} Hz; see --rate.")
    named, seen = not table.is_blank("phase"), set()
    for part in table.split("phase") if named else [table]:
        if key_of(phase := part.texts("phase")[0] if named else ONLY_PHASE) in seen:
            raise part.mistake(0, "phase", "comes a second time; give each phase its own name")
        if named and len(part) == 1:
            raise part.mistake(0, "phase", "is a phase of one row; correct it, or delete the row")
        seen.add(key_of(phase))
        tool, times = columns.read_track(part), columns.read_times(part, rate or RATE)
        leader = None if part.is_blank("leader_x") else columns.read_track(part, "leader_")
        columns.refuse_leaps(part, times, tool)
        columns.refuse_pace(part, times, tool)
        if leader:
            columns.refuse_leaps(part, times, leader, "leader_")
        channels, left_out = columns.read_channels(part)
        if tool.quaternions is None:
            left_out.append(_NO_ORIENTATION)
        left_out += columns.remarks(part)
        pose, source = columns.read_object(part), columns.read_source(part)
        yield Demonstration(
            part.file, times, tool, leader, channels, phase, pose, source, notes + left_out
        )


def _check_alike(demonstrations: Sequence[Demonstration]) -> None:
    firsts: dict[str, Demonstration] = {}
    for each in demonstrations:
        first = firsts.setdefault(each.phase, each)
        if odd := each.contents ^ first.contents:
            cause = f"of this file and {first.file}, only one has {min(odd)}"
            raise mistake(Place(each.file), f"{cause}; record a phase alike each time")


def by_pose(demonstrations: Sequence[Demonstration]) -> list[list[Demonstration]]:
    """Groups whose objects stood at much the same pose, in the order in which they came."""
    groups: list[list[Demonstration]] = []
    for each in demonstrations:
        for group in groups:
            if each.object is None or _near(each.object - mean_object(group)):
                group.append(each)
                break
        else:
            groups.append([each])
        if len(groups) > MAX_POSES:
            cause = f"with this file the object has stood at over {MAX_POSES} poses"
            raise mistake(Place(each.file), f"{cause}; give fewer")
    for group in groups:
        _refuse_stubs(group)
    return groups


def _refuse_stubs(group: Sequence[Demonstration]) -> None:
    """Enter pressed twice leaves a file with no motion in it, which would shrink the mean."""
    extents = [np.linalg.norm(np.ptp(each.tool.positions, axis=0)) for each in group]
    widest = group[int(np.argmax(extents))]
    for each, extent in zip(group, extents, strict=True):
        if extent < _STUB * max(extents) and each.times[-1] < _STUB * widest.times[-1]:
            cause = (
                f"phase {quoted(each.phase)} covers {extent * 1e3:.0f} mm in {each.times[-1]:.2f} s"
                f" here, and {max(extents) * 1e3:.0f} mm in {widest.file}"
            )
            raise mistake(Place(each.file), f"{cause}; leave out the one that went wrong")


def mean_object(group: Sequence[Demonstration]) -> Array:
    poses = np.array([each.object for each in group])
    poses[:, 3] = np.unwrap(poses[:, 3])
    return np.asarray(poses.mean(axis=0))


def _near(offset: Array) -> bool:
    return bool(
        np.linalg.norm(offset[:3]) <= _SAME_PLACE and np.cos(offset[3]) >= np.cos(_SAME_YAW)
    )
