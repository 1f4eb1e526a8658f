"""Letting a learned policy put a held part in, and judging by feel how deep it has got."""

from math import dist

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.hal.arm import Arm
from tactree.hal.camera import Camera
from tactree.hal.device import TICK
from tactree.hal.gripper import GripperView
from tactree.perception.insertion_policy import InsertionPolicy
from tactree.skills.contact import tare
from tactree.skills.fitting import Fit
from tactree.skills.grasping import held_part
from tactree.skills.model import background
from tactree.skills.nudging import MOST_STEPS, STEP_TICKS, Nudger
from tactree.skills.seat_check import check_walls

_TOUCH = 3.0
"""N that count as contact at the end of a step, when the tool's inertia has died away."""
_TOO_HARD = 25.0
"""N, two steps running, since a landing is as hard for a moment. No action asks for over 19."""
_PROGRESS = 0.0002
"""m in a step. With less, the part has stopped."""
_ENTERED = 0.002
"""m below the surface. A part that gets no further than this has not found the hole."""


async def follow(
    policy: InsertionPolicy,
    arm: Arm,
    gripper: GripperView,
    cameras: tuple[Camera, Camera],
    *,
    depth: float,
    reach: float,
    push: float,
    play: float,
) -> tuple[Fit, float]:
    """Step until the part is `depth` below the surface. Returns it, and that surface's height."""
    tool_T_part = held_part(gripper)
    await tare(arm)
    nudger, sounding = Nudger(arm, tool_T_part, push), _Sounding(play)
    fit = Fit(arm, nudger.upright, tool_T_part)
    force, sunk, glided = 0.0, 0.0, False
    for _ in range(round(MOST_STEPS / arm.limits.pace)):
        due = arm.state.time + (STEP_TICKS - 0.5) * TICK
        left, right = (camera.state.colour for camera in cameras)
        nudger.nudge(await background(policy.act, left, right, nudger.feel()))
        while arm.state.time < due:
            await fit.tick()
        if not gripper.state.holding:
            raise Failure("dropped", "the part has left the fingers")
        earlier, force = force, arm.state.wrench.magnitude
        if min(earlier, force) > _TOO_HARD:
            raise Failure("jammed", f"the policy met {force:.0f} N")
        if nudger.strayed(reach):
            raise Failure("no_hole", f"the policy found no hole within {reach * 1e3:g} mm")
        fit.turn_hole((fit.hole.inverse() @ nudger.upright).yaw)
        if first_touch := force > _TOUCH and not sounding.touched:
            fit.count_from(fit.height)
            glided = await _walled(fit, play, push)
        before, sunk = sunk, sounding.depth(nudger.part, force > _TOUCH)
        if sunk >= depth:
            return fit, fit.height + sunk
        if glided and not first_touch and sunk - before < _PROGRESS:
            return fit, await _plumb(fit, depth, play, push)
    if sunk > _ENTERED:
        raise Failure(
            "jammed", f"the policy got the part in {sunk * 1e3:.1f} mm of {depth * 1e3:g}"
        )
    raise Failure("no_hole", f"the policy found no hole in {MOST_STEPS} steps")


async def _plumb(fit: Fit, depth: float, play: float, force: float) -> float:
    """For a part that entered unfelt: draw it up to where the mouth should be, and feel there."""
    await fit.withdraw(fit.height + depth)
    if not await _walled(fit, play, force):
        raise Failure("jammed", "the policy got the part in, but not deep enough")
    fit.count_from(fit.height)
    return fit.height


async def _walled(fit: Fit, play: float, force: float) -> bool:
    try:
        await check_walls(fit, 0.0, play, force)
    except Failure:
        return False
    return True


class _Sounding:
    """How deep a part is at least, going by where it has been.

    The mouth is no lower than the first touch. But a part can slide up between the fingers, or
    touch something taller first, so no height counts at which it still moved freely sideways.
    """

    def __init__(self, play: float) -> None:
        self._play = play
        self._since_touch: list[list[float]] = []

    @property
    def touched(self) -> bool:
        return bool(self._since_touch)

    def depth(self, part: Pose, touching: bool) -> float:
        if not (touching or self.touched):
            return 0.0
        self._since_touch.append(here := part.position.tolist())
        free = (z for *aside, z in self._since_touch if dist(aside, here[:2]) > self._play)
        return min([self._since_touch[0][2], *free]) - part.z
