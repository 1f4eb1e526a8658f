"""Standing a part on a surface when nobody knows how it sits between the fingers.

Two flat pads let a part slide, and turn about the tool's y axis. Pressed on a surface, a long part
turns back by itself. A short one lands on an edge, and the tool rolls it over that edge until its
underside lies flat. The torque tells where the surface bears, and that place jumps when it does.
"""

from math import copysign, cos, pi, radians

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, Wrench
from tactree.core.kinds import SMALLEST
from tactree.hal.arm import Arm
from tactree.perception.grip_load import whole_load
from tactree.skills.contact import guarded_move, tare, wrench_at_rest
from tactree.skills.model import tick
from tactree.skills.motion import move_to

_PRESS = 6.0
"""N on the surface, on top of the part's whole weight."""
_FINGERTIP = 0.005
"""m over the surface. The fingers themselves touch it before the tool point is this low."""
_MOST_SHIFT = 0.025
"""m that a part can have slid along the pads. Contact any higher is with something else."""
_STEP, _STEP_TICKS = radians(4), 25
"""A part is rolled in steps, because the hand's own inertia spoils the torque while it moves."""
_DOWNHILL, _UPHILL = 5, 20
"""The most steps that bring the tool towards its place over the edge, and away from it."""
_JUMP = 0.007
"""m by which the bearing point moves when a second edge comes down."""
_LONG = 0.045
"""m. If the load seems to move further, the part is turning in the pads and not on its edges."""
_GLANCE = 0.08
"""s"""


class _TurnsInPads(Exception):
    """The part lies flat, and is too long for the pads to tip it."""


class Landing:
    """Places along the surface are distances from `spot`, along its x axis."""

    def __init__(self, arm: Arm, spot: Pose, grip: Pose) -> None:
        """`grip` is the tool's pose if the part stood on `spot`, and had not moved in the hand."""
        self._arm, self._spot, self._grip = arm, spot, grip
        self._up, self._weight = spot.axis("z"), 0.0

    async def set_down(self) -> float:
        """From above `grip`, leave the part flat on the surface, and still held.

        Returns where it stands: by its two ends if they can be felt, or else by the tool.
        """
        start = self._arm.state.pose
        await self.touch()
        edge = await self._bearing()
        way = copysign(1.0, self._place(start) - edge)
        try:
            if (middle := await self._roll(edge, way, _DOWNHILL)) is None:
                # It leans far, so it may have landed near the brink of whatever it stood on.
                await move_to(self._arm, pose=start.shifted(-edge * self._spot.axis("x")))
                await self.touch()
                middle = await self._roll(await self._bearing(), -way, _UPHILL)
        except _TurnsInPads:
            return self._place(self._arm.state.pose) - self._place(self._grip)
        if middle is None:
            raise Failure("unsteady", "the part has no flat side to stand on, as it is held")
        return middle

    async def touch(self) -> None:
        """Come down until the surface bears the part's whole weight, and more."""
        arm = self._arm
        await tare(arm)
        self._weight = max(-whole_load(arm).force.dot(self._up), 0.0)
        if (force := self._weight + _PRESS) > arm.limits.force:
            cause = f"setting the part down takes its weight and {_PRESS:g} N, or {force:.1f} N"
            raise Failure("over_limit", f"{cause}; the cell's limit is {arm.limits.force:g} N")
        travel = max(self._height(arm.state.pose) - _FINGERTIP, SMALLEST)
        await guarded_move(arm, direction=-self._up, travel=travel, force=force)
        if (gap := self._height(arm.state.pose) - self._height(self._grip)) > _MOST_SHIFT:
            raise Failure("blocked", f"the part met something {gap * 1e3:.0f} mm above its place")
        self._press(arm.state.pose, self._point(self._place(arm.state.pose)), 0.0)

    async def _roll(self, edge: float, way: float, steps: int) -> float | None:
        """Roll the part over an edge until it lies flat. Returns the middle of that face."""
        start, pivot, levers = self._arm.state.pose, self._point(edge), list[float]()

        async def turn(first: float, last: float) -> float:
            """From so many steps to so many. Returns where the surface then bears."""
            ticks = round(abs(last - first) * _STEP_TICKS)
            for i in range(1, ticks + 1):
                step = first + (last - first) * (1 - cos(pi * i / ticks)) / 2
                self._press(start, pivot, way * step * _STEP)
                await tick()
                levers.append(self._lever(whole_load(self._arm), pivot))
                if max(levers) - min(levers) > _LONG:
                    raise _TurnsInPads
            return await self._bearing()

        for step in range(steps):
            if way * (await turn(step, step + 1) - edge) > _JUMP:
                far, near = await turn(step + 1, step + 1.5), await turn(step + 1.5, step - 0.5)
                await turn(step - 0.5, step + 0.5)
                return (far + near) / 2
            if start.angle_to(self._arm.state.pose) < (step - 1) * _STEP:
                raise Failure("unreachable", "the arm cannot tilt far enough to stand the part up")
        return None

    def _press(self, start: Pose, pivot: Pose, turn: float) -> None:
        pose = start.rotated(turn * pivot.axis("y"), about=pivot.position)
        self._arm.track(pose, frame=pivot, force_axes="z", wrench=(0, 0, self._weight + _PRESS))

    async def _bearing(self) -> float:
        """Where the surface pushes back, once the tool has come to rest."""
        contact = await wrench_at_rest(self._arm, _GLANCE)
        tool = self._arm.state.pose
        under = self._place(tool)
        lever = self._lever(Wrench.from_vector(contact, tool.position), self._point(under))
        return under + min(max(lever, -_LONG), _LONG)

    def _lever(self, load: Wrench, point: Pose) -> float:
        """How far along the surface from `point` a load acts."""
        support = max(load.force.dot(self._up), _PRESS)
        return float(-load.at(point).torque.dot(self._spot.axis("y")) / support)

    def _point(self, place: float) -> Pose:
        return self._spot @ Pose((place, 0, 0))

    def _place(self, pose: Pose) -> float:
        return (self._spot.inverse() @ pose).x

    def _height(self, pose: Pose) -> float:
        return (self._spot.inverse() @ pose).z
