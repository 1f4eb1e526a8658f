"""Raising a part that has just been gripped, and making sure that it has come along."""

from statistics import fmean, median

from tactree.controllers.gains import GIVING_WAY, STIFFNESS
from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.hal.arm import Arm
from tactree.perception.grip_load import whole_load
from tactree.skills.contact import RESIDUE, guarded_move, wrench_at_rest
from tactree.skills.model import tick
from tactree.skills.motion import Guard, move_to, settle
from tactree.skills.paths import plan_line

LIFT_SPEED, _DRAWING_SPEED = 0.1, 0.02
"""m/s"""
LOST = "the fingers slid off the part as they rose; it is stuck, or too heavy for the grip"
TWISTED = 0.25
"""N·m about the tool's axis, which no weight causes."""
_PLIANT = (500.0, 500.0, *STIFFNESS[2:5], 1.5)
"""Soft across the way up, and about it."""
_PAD = 0.02
"""m from the tool point. A load that acts further out does not act on the pads."""
_LEAST_TIPPING = 0.08
"""N·m. Less may be the sensor's error."""
_WEIGHING = 0.05
"""s"""
_DIP, _BORNE = 0.002, 4.0
"""A part that hangs is lowered by so many m without meeting so many N."""


def twist(arm: Arm) -> float:
    return abs(float(arm.state.wrench.torque.dot(arm.state.pose.axis("z"))))


class Lift:
    """Straight up to `above`. Await `rise`, see that the part is still held, and `take_weight`."""

    def __init__(self, arm: Arm, above: Pose, speed: float) -> None:
        self._arm, self._above, self._speed = arm, above, speed
        self._guard, self._pulls, self._torques = Guard(arm, arm.limits.force), [0.0], [0.0]

    async def rise(self, *, guided: bool = False) -> None:
        """A part that is `guided`, as by a socket, or that turns out to be, is drawn out gently."""
        limit = self._arm.limits.force
        try:
            if guided or await self._binds():
                await self._draw_out()
            await settle(self._arm, self._above, self._guard)
        except Failure as failure:
            if whole_load(self._arm).magnitude < max(GIVING_WAY * limit - RESIDUE, RESIDUE):
                raise
            cause = f"the part is stuck, or too heavy for the cell's limit of {limit:g} N"
            raise Failure("blocked", f"{cause}: {failure.message}") from None

    @property
    def pull(self) -> float:
        """N with which the part has pulled the tool down on the way, as a mean."""
        return fmean(self._pulls)

    @property
    def tipping(self) -> float:
        """N·m with which it has tried to turn between the pads, leaving out a rub at the start."""
        return abs(median(self._torques))

    @property
    def off_centre(self) -> bool:
        """Whether its load has acted beyond the pads, so that it may have left one end down."""
        return self.tipping > max(_PAD * self.pull, _LEAST_TIPPING)

    async def take_weight(self) -> None:
        """Have the arm carry a heavy part. Fail if that was only the pads' drag on a stuck one."""
        arm, pull = self._arm, self.pull
        if pull < RESIDUE:
            return
        zero, load = arm.zero, await wrench_at_rest(arm, _WEIGHING)
        arm.hold()
        arm.tare(load)
        if not self.off_centre and (arm.carried < pull / 2 or not await self._hangs()):
            arm.zero = zero
            cause = f"something holds the part down with {pull:.0f} N"
            raise Failure("blocked", f"{cause}, so the fingers may only have slid up it")

    async def _hangs(self) -> bool:
        """A weight is the same on the way down, and a drag turns round."""
        arm, force = self._arm, min(_BORNE, self._arm.limits.force)
        await wrench_at_rest(arm, _WEIGHING)
        try:
            await guarded_move(arm, direction=self._above.axis("z"), travel=_DIP, force=force)
        except Failure as failure:
            if failure.reason == "no_contact":
                await move_to(arm, pose=self._above, speed=_DRAWING_SPEED)
                return True
        return False

    async def _binds(self) -> bool:
        """Rise until the part twists the hand. Pulled on stiffly, it would wedge and then leap."""
        for pose in plan_line(self._arm, self._above, min(self._speed, LIFT_SPEED)):
            self._arm.track(Pose.from_matrix(pose))
            await self._tick()
            if twist(self._arm) > TWISTED:
                return True
        return False

    async def _draw_out(self) -> None:
        """The hand keeps the turn that the part gives it."""
        arm, above, axis = self._arm, self._above, self._above.axis("z")
        arm.hold()
        for pose in plan_line(arm, above, min(self._speed, _DRAWING_SPEED)):
            arm.track(Pose.from_matrix(pose), frame=above, stiffness=_PLIANT)
            await self._tick()
        self._above = above.rotated(axis * axis.dot(above.turn_to(arm.state.pose)))
        arm.hold()
        arm.track(self._above)

    async def _tick(self) -> None:
        await tick()
        self._guard()
        load = whole_load(self._arm)
        self._pulls.append(-load.force.item(2))
        self._torques.append(load.torque.dot(self._above.axis("y")))
