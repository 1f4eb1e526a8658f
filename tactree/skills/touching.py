"""One touch from above: down, feel, and up again, without sliding on what was met."""

import math
from collections import deque
from dataclasses import dataclass

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, Wrench, frozen, norm
from tactree.core.quantities import Array
from tactree.hal.arm import Arm, CartesianTarget
from tactree.hal.device import TICK
from tactree.perception.surface.ball import Contact, read_contact
from tactree.skills.contact import wrench_at_rest
from tactree.skills.model import tick
from tactree.skills.motion import move_to
from tactree.skills.paths import where
from tactree.skills.striking import Approach

_DOWN = frozen((0.0, 0.0, -1.0))
_GENTLY = 0.3
"""m/s², at which a tool's inertia passes for no contact."""
_SOFT = 1500.0
"""N/m. With a stiffer spring, a long tool rings when it meets a slope."""
_GLIDE_RATE, _GLIDING = 20.0, 22
"""1/s, and the ticks that it takes to all but arrive."""
_HASTE, _FASTEST = 2.0, 0.035
"""How much faster the tool sinks where no contact is expected, up to m/s that do no damage."""
_CROSSING = 0.1
"""m/s at which the side of a probe meets a rigid slope with under 20 N. No map rules out a peak."""
_FIRST_SIGN = 0.2
"""The share of the touch's force at which the descent stops."""
_TARING, _FEELING = 0.15, 0.25
"""s over which the wrench is averaged, before and in contact. Its noise blurs the normal."""
_REMEMBERED, _TAINTED = 80, 5
"""Ticks of the way down whose mean is the wrench's zero, less the last, which may have touched."""
_CATCH_UP = 10
"""Ticks for the arm to get to the floor after its target has."""
_CLEARANCE = 0.003
"""m by which the tool backs off along the normal, before it rises past a steep side."""
_LAG = 0.005
"""m. A descent that ends further than this from its goal was held back."""
_BRUSHING = 8.0
"""N that stop a move between two touches."""
_MOST_PHANTOMS = 8
"""False alarms in one descent, after which the force cannot be trusted."""
RAISE_TOP = "raise the top of the box until it clears everything"


async def travel(arm: Arm, pose: Pose) -> None:
    await move_to(arm, pose=pose, force=_BRUSHING)


@dataclass(frozen=True)
class Descent:
    """Straight down from `above` to `floor`, until `force` is borne."""

    above: Pose
    floor: float
    speed: float
    force: float
    ceiling: float = math.inf
    """Down to this height no contact is expected, and the tool goes faster."""


async def descend(arm: Arm, descent: Descent) -> Wrench | None:
    """The wrench of the contact, or None at the floor.

    Any direction counts, since a steep side pushes sideways. The tool then leans along the first
    force that it felt, which friction can hold. A push that goes away again was no surface.
    """
    arm.tare(await wrench_at_rest(arm, _TARING))
    free: deque[Array] = deque(maxlen=_REMEMBERED)
    for _ in range(_MOST_PHANTOMS):
        if not await _until_pushed(arm, descent, free):
            return None
        wrench = arm.state.wrench
        await _glide(arm, -wrench.force / wrench.magnitude * descent.force / _SOFT)
        loads = await wrench_at_rest(arm, _FEELING)
        if len(free) == _REMEMBERED:  # A longer and later mean than the tare's.
            loads = loads - np.mean(list(free)[:-_TAINTED], axis=0)
        if norm(loads[:3]) > _FIRST_SIGN * descent.force:
            return Wrench.from_vector(loads, arm.state.position)
    cure = 'raise "force", or check the sensor'
    raise Failure("blocked", f"forces come and go at {where(arm.state.pose)}; {cure}")


async def touch(arm: Arm, descent: Descent, tip_radius: float) -> Contact | None:
    """Go there, touch and rise. Returns the contact, if there was one."""
    await _cross(arm, descent.above)
    if (felt := await descend(arm, descent)) is None:
        await travel(arm, descent.above)
        return None
    contact = read_contact(arm.state.pose, felt, tip_radius)
    await leave(arm, contact.away, descent.above.z)
    return contact


async def leave(arm: Arm, normal: Array, top: float) -> None:
    """Back off along the normal, and rise straight to `top`."""
    await _glide(arm, _CLEARANCE * normal)
    clear = arm.state.pose
    await travel(arm, clear.shifted((0, 0, max(top - clear.z, 0))))


async def _cross(arm: Arm, pose: Pose) -> None:
    """Through space that ought to be free, slowly enough that it need not be."""
    try:
        await move_to(arm, pose=pose, speed=_CROSSING, force=_BRUSHING)
    except Failure as failure:
        if failure.reason != "blocked":
            raise
        raise Failure("bad_area", f"on the way across, {failure.message}; {RAISE_TOP}") from None


async def _glide(arm: Arm, offset: Array) -> None:
    """Bring the target to `offset` from the tool, critically damped. A jump would be a blow."""
    state, target = arm.state, arm.target
    assert isinstance(target, CartesianTarget)
    aim, goal = target.pose, state.position + offset
    if any(target.force_axes):
        aim = aim.shifted(state.position - aim.position)
    velocity = np.zeros(3)
    for _ in range(_GLIDING):
        velocity += TICK * _GLIDE_RATE * (_GLIDE_RATE * (goal - aim.position) - 2 * velocity)
        arm.track(aim := aim.shifted(TICK * velocity), stiffness=_SOFT)
        await tick()


async def _until_pushed(arm: Arm, descent: Descent, free: deque[Array]) -> bool:
    """`free` gathers the wrenches on the way."""
    height, speed, late = max(arm.state.pose.z, descent.floor), 0.0, 0
    hasty = min(_HASTE * descent.speed, _FASTEST)
    harmless = Approach(arm, _DOWN, arm.limits.speed)
    while late < _CATCH_UP:
        wanted = hasty if height > descent.ceiling else descent.speed
        stoppable = math.sqrt(2 * _GENTLY * (height - descent.floor))
        wanted = min(wanted, harmless.at(-height), stoppable)
        speed += np.clip(wanted - speed, -2 * _GENTLY * TICK, _GENTLY * TICK)
        height = max(height - speed * TICK * arm.limits.pace, descent.floor)
        late += height == descent.floor
        arm.track(descent.above.shifted((0, 0, height - descent.above.z)), stiffness=_SOFT)
        await tick()
        if (wrench := arm.state.wrench).magnitude > _FIRST_SIGN * descent.force:
            return True
        free.append(wrench.vector)
    if arm.state.pose.z > descent.floor + _LAG:
        raise Failure("unreachable", f"the arm can go no lower than {where(arm.state.pose)}")
    return False
