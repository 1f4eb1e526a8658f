"""Making sure that a part which seems to have gone into its hole has done so."""

from collections import deque
from math import atan2, hypot, pi

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.perception.sinking import pad_load
from tactree.skills.fitting import Fit, deep_enough, heading

_PATIENCE = 1.0
"""s for a force to come, or to go."""
_SETTLING = 0.0003
"""m that a part may rise as the push on it ends."""
_PROOF_LEAD, _PROOF_TICKS = 8.0, 3
"""N by which a proof of the grip leads the felt force, and ticks for which a load must last."""
_PROOF_OF_PUSH, _PROOF_OF_LIMIT = 2.0, 0.7
"""The hardest proof, for the push that seats and the cell's limit. Under half is usual."""


async def check_walls(fit: Fit, angle: float, play: float, force: float) -> None:
    """Fail unless walls stop the part both ways.

    Travel alone proves nothing: the tool sinks just the same while a part that rests on the
    surface slides up between the fingers.
    """
    await _feel_walls(fit, angle, play, force)
    await _ease_off(fit, force)


async def check_seated(
    fit: Fit, surface: float, depth: float, angle: float, play: float, search: float, push: float
) -> float:
    """Fail unless walls hold the part, and it has come `depth` down with the tool.

    Returns the least that its depth can be.
    """
    await _feel_walls(fit, angle, play, search)
    needed = fit.sinking.proof(spare=surface - fit.height - depth - _SETTLING)
    hardest = min(_PROOF_OF_PUSH * push, _PROOF_OF_LIMIT * fit.arm.limits.force)
    borne = await _prove_grip(fit, needed, -heading(angle), play, hardest)
    await _ease_off(fit, search)
    reached = deep_enough(surface - fit.height, depth, push)
    if reached - (doubtful := fit.sinking.doubtful(borne)) < depth:
        cause = f"the grip bears {borne:.0f} N, too little for the push"
        if hardest < _PROOF_OF_PUSH * push:
            cause = f"within the cell's force limit, the grip is shown to bear only {borne:.0f} N"
        slide = f"the fingers may have slid {doubtful * 1e3:.1f} mm down the part"
        raise Failure("slipped", f"{cause}, so {slide}")
    return reached - doubtful


async def _feel_walls(fit: Fit, angle: float, play: float, force: float) -> None:
    """It ends leaning on those that lie opposite `angle`."""
    along, start, here = heading(angle), fit.position, fit.arm.state.pose
    for side in (force, -force):
        waited = 0.0
        while -fit.force.dot(along) / side < 0.5:
            _lean_on(fit, here, angle, side)
            waited += await fit.tick()
            if abs((fit.position - start).dot(along)) > play or waited > _PATIENCE:
                within = f'within {play * 1e3:g} mm, its "play"'
                raise Failure("no_hole", f"the tool went down, but no wall holds the part {within}")


async def _prove_grip(fit: Fit, needed: float, side: Array, play: float, hardest: float) -> float:
    """Lean on a wall along the pads until they bear a load. Returns the most that they did."""
    here, start = fit.arm.state.pose, fit.position
    x, y, _ = here.axis("x").dot(fit.hole.rotation)
    along = heading(angle := atan2(y, x) + (pi if side.dot((x, y, 0)) < 0 else 0.0))
    loads, borne, waited = deque([0.0], maxlen=_PROOF_TICKS), 0.0, 0.0
    while borne < needed and waited < _PATIENCE and (fit.position - start).dot(along) < play:
        _lean_on(fit, here, angle, min(_PROOF_LEAD - fit.force.dot(along), hardest))
        waited += await fit.tick()
        loads.append(pad_load(fit.arm.state))
        borne = max(borne, min(loads))
    return borne


def _lean_on(fit: Fit, pose: Pose, angle: float, force: float) -> None:
    """Push level, towards an angle from the hole's x axis."""
    frame = Pose(pose.position, rotation=fit.hole.rotation) @ Pose(rpy=(0, 0, angle))
    fit.arm.track(pose, frame=frame, force_axes="x z", wrench=(-force, 0, -fit.hanging))


async def _ease_off(fit: Fit, force: float) -> None:
    """Yield until nothing pushes the part sideways or outwards."""
    here, waited = fit.arm.state.pose, 0.0
    while max(hypot(*fit.force[:2]), fit.force.item(2)) > 0.2 * force and waited < _PATIENCE:
        fit.push(np.zeros(3), here)
        waited += await fit.tick()
