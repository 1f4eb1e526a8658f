"""A cell, once its file has been read and checked."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple, TypeAlias

from tactree.cells.each import within
from tactree.cells.faults import PlacedFault
from tactree.cells.goals import Goal
from tactree.cells.operator import OperatorScript
from tactree.core import kinds
from tactree.core.annotations import kind_of
from tactree.core.chance import Between
from tactree.core.errors import Place
from tactree.core.geometry import Pose
from tactree.core.quantities import Joints
from tactree.core.terms import Constant, frames_term
from tactree.hal.camera_spec import CameraSpec
from tactree.hal.rig import Rig
from tactree.hal.sim.objects import SceneObject
from tactree.hal.sim.scene import PART_FRICTION, Remains

Backend: TypeAlias = Literal["sim", "fake", "franka"]
Frame: TypeAlias = Pose | tuple[Pose, ...]
"""One pose, or the poses of a grid."""


class MjcfName(NamedTuple):
    kind: Literal["body", "joint", "slide or hinge", "loose part"]
    name: str
    place: Place


@dataclass(frozen=True, kw_only=True)
class Cell:
    """What stands in the room. Every `extends`, `$input` and `parent` is already resolved."""

    name: str
    description: str = ""
    path: Path | None = None
    """The file that it came from, unless it was built in Python."""
    inputs: Mapping[str, object] = field(default_factory=dict)
    """The value of each input, after `--set`."""
    backend: Backend | Literal["rehearsal"] = "sim"
    """No file says `rehearsal`: that is any cell, while it is being rehearsed."""
    rig: Rig
    frames: Mapping[str, Frame] = field(default_factory=dict)
    """Where the engineer believes that things are. Trees see these as `$frames`."""
    postures: Mapping[str, Joints] = field(default_factory=dict)
    """Named joint angles. Trees see these as `$postures`."""
    keep_out_frames: frozenset[str] = frozenset()
    """The frames that volumes hang on, which every run therefore relies on."""
    untaught: Mapping[str, str] = field(default_factory=dict)
    """Hardware only: each frame that rests on a shipped cell's numbers, with the one to teach."""
    objects: Mapping[str, SceneObject] = field(default_factory=dict)
    """Simulation only: what is really there."""
    friction: Between[float] = PART_FRICTION
    """Simulation only: the coefficient of friction between parts."""
    faults: tuple[PlacedFault, ...] = ()
    """Simulation only: what goes wrong, and when."""
    operator: OperatorScript = field(default_factory=OperatorScript)
    """Simulation only: the answers to questions, and when a polite stop is requested."""
    goal: Goal | None = None
    """Simulation only: what the judge asks of a trial."""
    remains: Remains | None = None
    """Simulation only: how the run that is being resumed left things."""
    mjcf_names: tuple[MjcfName, ...] = ()
    """What the goal and the faults name inside MJCF files, which only the simulator can look up."""

    @property
    def place(self) -> Place:
        """For a mistake in the cell as a whole."""
        return Place(str(self.path or self.name))

    @property
    def variables(self) -> dict[str, Constant]:
        """What every tree can read of it."""
        owner, joints = f"the cell {self.name}", dict.fromkeys(self.postures, kind_of(Joints))
        postures = Constant(kinds.Namespace(joints, f"{owner} has no posture"), dict(self.postures))
        return {"frames": frames_term(self.frames, owner), "postures": postures}

    @property
    def absent(self) -> dict[str, str]:
        """The optional devices that no run will have, each with the reason."""
        specs = self.rig.peripherals.items()
        return {name: why for name, spec in specs if (why := spec.absence(self.backend))}

    @property
    def cameras(self) -> dict[str, CameraSpec]:
        """Those that are not absent."""
        return {
            name: spec
            for name, spec in self.rig.peripherals.items()
            if isinstance(spec, CameraSpec) and name not in self.absent
        }

    @cached_property
    def goals(self) -> tuple[Goal, ...]:
        """The goal, and all that are nested in it."""
        return tuple(within(self.goal, self.objects)) if self.goal else ()

    @property
    def followed_joints(self) -> list[str]:
        """Those whose loads the goal asks about."""
        return [goal.mechanism.joint for goal in self.goals if goal.mechanism]

    @property
    def followed_parts(self) -> list[str]:
        """Those whose true grip the goal or a fault asks about."""
        lifted = [fault.lifted for fault, _ in self.faults if fault.lifted]
        return [it.part for goal in self.goals for it in (goal.secure, goal.rolled) if it] + lifted

    @property
    def simulated(self) -> bool:
        """Whether its objects, faults and goal are played out in MuJoCo."""
        return self.backend in ("sim", "rehearsal")
