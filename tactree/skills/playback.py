"""Playing a motion that `tactree learn motion` has learned from demonstrations."""

from __future__ import annotations

import math
from importlib import import_module
from pathlib import Path
from typing import Annotated

from tactree.controllers.barycentric import MARGIN, TURN_MARGIN
from tactree.core.errors import Failure, suggest
from tactree.core.geometry import Pose
from tactree.core.quantities import Angle, Force, Length, Positive, Range, Speed
from tactree.hal.arm import Arm
from tactree.hal.gripper import Gripper
from tactree.perception.motion_model import Phase, load_motion
from tactree.skills.bad_models import refusing_bad_model
from tactree.skills.correction import SHIFT, TURN, Correction
from tactree.skills.model import background, skill
from tactree.skills.motion import COLLISION
from tactree.skills.paths import refuse_pose

_TURN_TOLERANCE = math.radians(5)
_FAILS = ["out_of_range", "unreachable", "blocked", "bad_model", "over_limit"]


def _phases(model: Path, phase: str | None) -> dict[str, Phase]:
    with refusing_bad_model():
        phases = load_motion(model).phases
    if phase is None:
        return dict(phases)
    if phase not in phases:
        raise Failure("bad_model", f'{model.name} has no phase "{phase}"; {suggest(phase, phases)}')
    return {phase: phases[phase]}


def _refuse_model(model: Path) -> None:
    """Also where the phase is not known before the run."""
    _phases(model, None)


def _refuse_phase(model: Path, phase: str | None) -> None:
    _phases(model, phase)


def _refuse_no_pose(model: Path, phase: str | None, at: Pose | None) -> None:
    for name, each in _phases(model, phase).items():
        if at is None and len(each.paths) > 1:
            cause = f'"{name}" was demonstrated at {len(each.paths)} poses of an object'
            raise Failure("out_of_range", f'{cause}; say where it is now with "at"')


def _load_scipy() -> None:
    import_module("tactree.skills.player")
    import_module("scipy.optimize")


@skill(
    fails=[*_FAILS, "missed_grasp", "dropped", "not_holding", "already_holding"],
    checks=[_refuse_model, _refuse_phase, _refuse_no_pose],
    prepares=[_load_scipy],
)
async def play_trajectory(
    arm: Arm,
    gripper: Gripper | None,
    *,
    model: Path,
    phase: str | None = None,
    at: Pose | None = None,
    goal: Pose | None = None,
    rate: Annotated[float, Range(min=0.01, max=100)] = 1.0,
    speed: Positive[Speed] | None = None,
    soften: bool = False,
    resume: bool | None = None,
    grip: Positive[Force] | None = None,
    force: Positive[Force] = COLLISION,
    tolerance: Positive[Length] = 0.003,
    turn_tolerance: Positive[Angle] = _TURN_TOLERANCE,
    margin: Positive[Length] = MARGIN,
    turn_margin: Positive[Angle] = TURN_MARGIN,
    correction: Annotated[Length, Range(above=0, max=0.05)] = SHIFT,
    turn_correction: Annotated[Angle, Range(above=0, max=math.radians(30))] = TURN,
) -> Pose:
    """Play a learned motion with the gripper, and return where the tool came to rest.

    The tool first goes to the motion's start along a straight line. A teleoperated motion is
    played as the leader's path through the demonstrated stiffness, which reproduces its forces.
    A primitive with a learned coupling is corrected by the difference from the wrench that its
    demonstration felt, so `tare` first.

    Args:
        model: One from `tactree learn motion`.
        phase: Which of its phases. By default, all in turn.
        at: Where the object stands, if the motion was demonstrated at several of its poses.
        goal: Where the tool should end, if not where it did in the demonstration.
        rate: How many times as fast as demonstrated. It slows down wherever the limits ask.
        speed: The tool's top speed. By default an impact comes to about the cell's force limit:
            30 to 110 mm/s for 35 N, and less near full stretch. Raise it where the way is clear.
        soften: Whether to be softer where the demonstrations vary.
        resume: Whether to go on from where this playback was halted, or to start afresh. By
            default it goes on if the tool is still within 20 mm of there.
        grip: The force of each grasp. By default the demonstrated one, or else 40 N.
        force: A force that departs this far from the demonstrated one is a collision.
        tolerance: How far from the demonstrated place the tool may be at the end of a phase, and
            whenever the fingers move.
        turn_tolerance: The same for its orientation.
        margin: How far outside the demonstrated region `at` may lie.
        turn_margin: The same for its yaw.
        correction: How far the coupling may move the tool off the path.
        turn_correction: How far it may turn it.
    """
    from tactree.skills import player, programme

    phases = await background(_phases, model, phase)
    _refuse_no_pose(model, phase, at)
    title, start = (model, phase, at, goal, soften), arm.state.pose
    if goal is not None:
        refuse_pose(arm, start, goal)
    touch = None
    if any(each.coupling is not None for each in phases.values()):
        touch = Correction(arm, model, phases, correction, turn_correction)
    if not (legs := programme.resumed(arm, title, resume)):
        margins = margin, turn_margin
        legs = await background(programme.compose, phases, at, margins, start, soften, goal)
    elif touch:
        touch.resume(programme.BOOKMARKS[arm].offset)
    bounds = player.Bounds(force, tolerance, turn_tolerance)
    await player.Player(arm, gripper, grip, bounds, touch).play(legs, rate, speed, title)
    return arm.state.pose
