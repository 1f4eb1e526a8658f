"""What a policy observes and what its actions do, as the YAML that its model carries."""

from __future__ import annotations

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, ClassVar, Literal, TypeAlias

from tactree.controllers.arm_model import JOINTS
from tactree.core.document import parse_yaml
from tactree.core.errors import Place
from tactree.core.problems import mistake
from tactree.core.quantities import Angle, Duration, Force, Length, Positive, Range, Stiffness
from tactree.core.values import read_value
from tactree.hal.device import TICK
from tactree.hal.hand import MOST_FINGERS, RESTING_STIFFNESS

Axes: TypeAlias = Literal["x", "y", "z", "xy", "xz", "yz", "xyz"]
Frame: TypeAlias = Literal["base", "tool"]
"""The tool's axes are those that it has as the policy starts."""
FingerNumbers: TypeAlias = tuple[Annotated[int, Range(min=1, max=MOST_FINGERS)], ...]
Mix: TypeAlias = tuple[tuple[float, ...], ...]
Interval: TypeAlias = Annotated[Duration, Range(min=TICK, max=1)]

OF_THE_TOOL = ("position", "offset", "turn", "velocity", "angular_velocity", "force", "torque")
OF_FINGERS = ("fingers", "pads", "taxels")


@dataclass(frozen=True, kw_only=True)
class Observation:
    """Some numbers in SI units, ordered by time (oldest first), finger, taxel and axis."""

    of: Literal[
        "position", "offset", "turn", "velocity", "angular_velocity", "force", "torque",
        "orientation", "joints", "joint_speeds", "width", "fingers", "pads", "taxels",
        "targets", "action", "time",
    ]  # fmt: skip
    axes: Axes = "xyz"
    frame: Frame = "base"
    fingers: FingerNumbers = ()
    """By default, all."""
    mix: Mix = ()
    """If given, each row is observed as one number: the sum of the readings, so weighted."""
    scale: float = 1.0
    relative: bool = False
    """Each number, after the mix, over its size as the policy starts, or 0.1 if that is more."""
    history: Annotated[int, Range(min=1, max=100)] = 1
    every: Interval | None = None
    """The time between two readings of the history. By default, the policy's period."""

    def __post_init__(self) -> None:
        _refuse_part_of_a_tick("every", self.every or TICK)
        for key, given, takers in (
            ("axes", self.axes != "xyz", OF_THE_TOOL + OF_FINGERS),
            ("frame", self.frame != "base", OF_THE_TOOL[1:]),
            ("fingers", self.fingers, OF_FINGERS),
            ("relative", self.relative, ("pads",)),
        ):
            if given and self.of not in takers:
                raise ValueError(f'"{key}" does not apply to {self.of}; remove it')


@dataclass(frozen=True, kw_only=True)
class _Action:
    """Moves some targets. An action of 1 moves one by `step`, but never beyond `travel`."""

    device: ClassVar[str]
    absolute: bool = False
    """An action of 1 then asks for all of `travel`, which is approached by `step` a period."""
    mix: Mix = ()
    """If given, each row is one action, and holds its weight on each target."""


@dataclass(frozen=True, kw_only=True)
class Move(_Action):
    device = "arm"
    type: Literal["move"] = "move"
    axes: Axes = "xyz"
    frame: Frame = "base"
    step: Positive[Length]
    travel: Positive[Length]
    stiffness: Positive[Stiffness] | None = None


@dataclass(frozen=True, kw_only=True)
class Turn(_Action):
    device = "arm"
    type: Literal["turn"] = "turn"
    axes: Axes = "xyz"
    frame: Frame = "base"
    step: Positive[Angle]
    travel: Annotated[Angle, Range(above=0, max=math.pi / 2)]


@dataclass(frozen=True, kw_only=True)
class MoveJoints(_Action):
    device = "arm"
    type: Literal["joints"] = "joints"
    joints: tuple[Annotated[int, Range(min=1, max=JOINTS)], ...] = ()
    """By default, all."""
    step: Positive[Angle]
    travel: Positive[Angle]


@dataclass(frozen=True, kw_only=True)
class MoveFingers(_Action):
    device = "hand"
    type: Literal["fingers"] = "fingers"
    fingers: FingerNumbers = ()
    axes: Axes = "xyz"
    step: Positive[Length]
    travel: Positive[Length]
    stiffness: Annotated[Stiffness, Range(min=RESTING_STIFFNESS)] | None = None
    """Along these axes. By default, what the fingers have as the policy starts."""


@dataclass(frozen=True, kw_only=True)
class Press(_Action):
    device = "hand"
    type: Literal["press"] = "press"
    fingers: FingerNumbers = ()
    step: Positive[Force]
    travel: Positive[Force]


@dataclass(frozen=True, kw_only=True)
class Squeeze(_Action):
    """Like `press`, in shares of each finger's press at the start, so it suits any grip."""

    device = "hand"
    type: Literal["squeeze"] = "squeeze"
    fingers: FingerNumbers = ()
    step: Positive[float]
    travel: Positive[float]


@dataclass(frozen=True, kw_only=True)
class Grip(_Action):
    device = "gripper"
    type: Literal["grip"] = "grip"
    step: Positive[Force]
    travel: Positive[Force]


Action: TypeAlias = Move | Turn | MoveJoints | MoveFingers | Press | Squeeze | Grip


@dataclass(frozen=True, kw_only=True)
class Policy:
    period: Interval
    observations: tuple[Observation, ...]
    actions: tuple[Action, ...]

    def __post_init__(self) -> None:
        _refuse_part_of_a_tick("period", self.period)
        types = [action.type for action in self.actions]
        if not (self.observations and types):
            raise ValueError("a policy needs at least one observation and one action")
        if len(set(types)) < len(types):
            raise ValueError('each type of action may come once; join them, with "mix" if need be')
        if {"press", "squeeze"} <= set(types):
            raise ValueError("the fingers follow either press or squeeze; remove one")
        if "joints" in types and {"move", "turn"} & set(types):
            raise ValueError("an arm follows either joints, or move and turn; remove one")


class Declaration:
    """The model's input is all `observations` end to end, and its output all `actions`."""

    def __init__(self, source: str | Path, name: str = "declaration") -> None:
        """Read YAML text, or the file at a `Path`. Raises `InputError` with every mistake."""
        if isinstance(source, Path):
            if not source.is_file():
                raise mistake(Place(str(source)), "there is no such file; check the path")
            source, name = source.read_text("utf-8", "replace"), str(source)
        elif source.endswith((".yaml", ".yml")) and ": " not in source:
            raise mistake(Place(name), f"a string is the YAML itself; give Path({source!r})")
        content: Policy = read_value(Policy, parse_yaml(source, name), "the declaration")
        self.text, self.period = source, content.period
        self.observations, self.actions = content.observations, content.actions


def _refuse_part_of_a_tick(key: str, seconds: float) -> None:
    if not math.isclose(seconds / TICK, round(seconds / TICK)):
        raise ValueError(f"{key} must be a multiple of {TICK * 1e3:g} ms")
