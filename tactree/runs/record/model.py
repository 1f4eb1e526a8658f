"""What a record holds, once it has been read. Numbers are in SI units.

Every array has a row for each entry of `Record.time`. Row 0 is the start. Each later row has the
state after a tick, and the target that was in force on the way there.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from tactree.core.errors import Place
from tactree.core.quantities import Array
from tactree.hal.operator import Remark

FILE_NAME = "run.mcap"
FORMAT = 1
"""Goes up when an older reader would misread a record. A new channel or field leaves it as is."""

MODES = ("hold", "cartesian", "joints", "lead", "follow")
ACTIONS: tuple[Literal["stop", "move", "grasp"], ...] = ("stop", "move", "grasp")

Flags: TypeAlias = NDArray[np.bool_]
Table: TypeAlias = NDArray[Any]
"""A structured array."""


@dataclass(frozen=True)
class OutlineNode:
    """One node of the tree. A subtree is spelt out under each of its calls."""

    id: int
    """Its index in `Record.outline`, which is in file order. The root is 0."""
    parent: int | None
    name: str
    """The label, or else the word that names the node in the file."""
    kind: str
    """`tree`, `subtree`, `action`, `condition`, or a word of the language, such as `retry`."""
    branch: str
    """The parent's key that it stands under: `do`, `watch`, `finally`, `recover slipped`..."""
    place: Place


@dataclass(frozen=True)
class RecordedFailure:
    reason: str
    message: str
    node: str | None
    place: Place | None
    """Where it arose, which may be further in than the node that passes it on."""


@dataclass(frozen=True)
class RecordedEvent:
    """A node started or ended."""

    tick: int
    """The tree's ticks count from 0. Tick `n` saw row `n`, and its targets are in row `n + 1`."""
    time: float
    id: int
    """The node's `OutlineNode.id`."""
    node: str
    event: Literal["start", "success", "failure", "halt"]
    place: Place
    failure: RecordedFailure | None = None
    text: str | None = None
    """What a `log` node says, on its success."""


@dataclass(frozen=True, kw_only=True)
class ArmTrace:
    """An arm through a run. A target that the mode does not use is NaN, and so may a reading be."""

    time: Array
    available: Flags
    joints: Array
    """n × 7."""
    pose: Array
    """n × 4 × 4, so that the positions are `pose[:, :3, 3]`."""
    wrench: Array
    """n × 6: the force and the torque on the tool, in base axes, as the mean over each tick."""
    samples: Array
    """Every servo cycle, in the columns of `tactree.controllers.sample`."""
    mode: NDArray[np.uint8]
    """Indices into `MODES`."""
    target_pose: Array
    """n × 4 × 4."""
    target_wrench: Array
    """n × 6, in the axes of the target's frame. It counts only on the `force_axes`."""
    force_axes: Flags
    """n × 6."""
    stiffness: Array
    """n × 6."""
    target_joints: Array
    """n × 7."""


@dataclass(frozen=True, kw_only=True)
class GripperTrace:
    time: Array
    available: Flags
    width: Array
    holding: Flags
    action: NDArray[np.uint8]
    """Indices into `ACTIONS`."""
    target_width: Array
    target_force: Array


@dataclass(frozen=True, kw_only=True)
class TouchTrace:
    time: Array
    available: Flags
    forces: Array
    """n × fingers × taxels × 3: each tick's newest sample, or NaN."""
    samples: Array
    """Likewise, with a row for every sample at the pads' own rate."""


@dataclass(frozen=True)
class Channel:
    """One device as the file has it."""

    kind: str
    tables: Mapping[str, Table]


@dataclass(frozen=True, kw_only=True)
class Origin:
    """All that it takes to load the tree again."""

    sources: Mapping[str, str] = field(default_factory=dict)
    """The text of every file of the tree and of the cell, by the name that a `Place` gives it."""
    tree_files: tuple[str, ...] = ()
    """The tree's file, then all that it includes."""
    cell_files: tuple[str, ...] = ()
    """The cell's file, then all that it extends. There are none for a cell built in Python."""
    resolved_cell: str | None = None
    """Those files merged into one."""
    settings: Mapping[str, str] = field(default_factory=dict)
    """As `--set` takes them."""
    speed: float = 1.0
    """As `--speed` takes it."""
    progress: Mapping[str, Any] = field(default_factory=dict)
    """The inputs that a resumed run took over, as `jsonable` gives them."""
    skills: tuple[str, ...] = ()
    """The names of the user's skill files and modules. Their code is not recorded."""
    mocks: Mapping[str, Any] = field(default_factory=dict)
    """The scripted outcomes that stood in for skills, as `pack_mocks` gives them."""


@dataclass(frozen=True, kw_only=True)
class Record:
    path: Path
    format: int
    tree: str
    cell: str
    backend: str
    seed: int
    started: str
    """The date and the time of day, in ISO 8601."""
    versions: Mapping[str, str]
    """Of tactree, Python and the libraries that bear on the numbers."""
    inputs: Mapping[str, Any]
    """The value of each input, by the name that `--set` gives it."""
    drawn: Mapping[str, float]
    """Every quantity that the seed chose."""
    in_hand: Mapping[str, list[list[float]]]
    """The matrix of `Gripper.part`, for each gripper that held one at the start."""
    part: int
    """The number of the first part that this was read from."""
    parts: int
    """How many were joined."""
    first_tick: int
    """The tick that saw row 0. Events and `ticks` count from the start of the run."""
    running: tuple[int, ...]
    """The ids of the nodes that had started before then, and not ended."""
    continued: bool
    """Whether the run goes on in a further part."""
    origin: Origin
    outline: tuple[OutlineNode, ...]
    events: tuple[RecordedEvent, ...]
    pauses: frozenset[tuple[int, str]]
    """Each tick on which the user kept an action from starting, with the action's name."""
    dialogue: tuple[tuple[int, Remark], ...]
    """What passed between the tree and the operator, each with its tick."""
    time: Array
    """The robot's clock at each row."""
    arms: Mapping[str, ArmTrace]
    grippers: Mapping[str, GripperTrace]
    fingertips: Mapping[str, TouchTrace]
    devices: Mapping[str, Channel]
    """Every device, with all that was recorded of it."""
    result: Mapping[str, Any] | None
    """`Result.to_json()` less its events, or None if the record breaks off before the run's end."""
    ticks: int
    """How often the tree was ticked, as far as the record goes."""
    ended_by: Literal["tree", "robot", "caller"] | None
    """The tree, by its outcome or an error in it; the robot or an observer, by an abort after a
    tick; or a signal or `stop`, which may come in the middle of one."""
    complete: bool
    """False if the process was killed, the disk was full or the file has been cut short."""
    damaged: bool
    """Whether the file goes on past something that cannot be read. A kill only leaves it short."""

    @property
    def sources(self) -> Mapping[str, str]:
        return self.origin.sources
