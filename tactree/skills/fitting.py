"""A held part at a hole: the moves that every way of inserting it shares."""

from functools import cached_property
from math import cos, degrees, dist, hypot, radians, sin, tau

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, cross
from tactree.core.quantities import Array
from tactree.hal.arm import Arm, ArmState
from tactree.perception.sinking import Sinking, pad_load
from tactree.skills.contact import RESIDUE, guarded_move, refuse_over_limit, tare
from tactree.skills.model import tick
from tactree.skills.motion import move_to
from tactree.skills.striking import Ramp, harmless_speed, lead_for

_ORIGIN = Pose()
_APPROACH_SPEED = 0.1
"""m/s"""
_TOUCH = 3.0
"""N that count as contact."""
_PLUNGE = 0.02
"""m below the mouth at which a part that has touched nothing gives up."""
_EXTRA_DEPTH = 0.001
"""m that a part is pushed beyond its depth, so that it is still there once the push ends."""
_STUCK, _JAM = 0.12, 1.0
"""s without progress, after which a part is rocked, and after which it has jammed."""
_ROCK_LEVERS, _ROCK_PERIOD = (0.025, 0.025, 0.02), 0.4
"""m and s. The torques that rock it are the push times these."""
_MOST_LEAN = radians(10)
"""A part that yields further than this is toppling, not going in."""
_LEAST_TORQUE = 2.0
"""N·m. Under a lower limit, the servo may not hold a part upright against the rim."""
_LEAST_LEAD, _MOST_LEAD = 1.5, 5.0
"""N by which a press leads the felt force. A part that gives way then moves at 4 to 14 mm/s."""
_BLOW = 5.0
"""N that the arm's momentum adds when the part hits its stop, for each newton of lead."""
_RISE = 10.0
"""N/s. The least to expect of a press."""
_RUSH, _BRAKE = 0.006, 600.0
"""m/s above which a press eases off, and by how many N for each m/s more."""
_LOADED, _CREEP = 0.88, 0.002
"""The share of a press above which, and m/s below which, the part is rocked."""
_LOOSEN_LEVERS, _LOOSEN_PERIOD, _FADE = (0.006, 0.006, 0.004), 0.3, 0.12
"""m, s and s. A push that is a few mm off the part's axis wedges it; these levers outdo that."""
_BORNE, _HOME, _GAIN = 0.95, 0.7, 0.00015
"""The share of a press that must be felt, for how many s, with less than how many m gained."""
_MOST_BEYOND = 0.003
"""m past its depth. A tool that goes further is sliding down the part."""
_WITHDRAW_FORCE = 18.0
"""N"""
_QUICKEST_TURN = 0.5
"""rad/s at which a part is righted, turned or rocked."""
_LINGERING = 0.97
"""Per tick. The wrist feels a part's weight only between its knocks on the walls."""


def refuse_forces(arm: Arm, search_force: float, seat_force: float) -> None:
    refuse_over_limit(arm, max(search_force, seat_force))


def heading(angle: float) -> Array:
    """The level unit vector at an angle from x."""
    return np.array((cos(angle), sin(angle), 0.0))


class Fit:
    """Positions, forces and turns here are the part's underside's, in the hole's frame."""

    def __init__(self, arm: Arm, hole: Pose, tool_T_part: Pose) -> None:
        self.arm, self.hole = arm, hole
        self._tool_T_part, self._part_T_tool = tool_T_part, tool_T_part.inverse()
        self._hole_T_base, self._tip = hole.inverse().matrix[:3], tool_T_part.matrix[:, 3].copy()
        self._placed: ArmState | None = None
        self.sinking = Sinking(self.height)
        self._ramp = Ramp()
        self.tempo = min(arm.limits.turn_speed * arm.limits.pace / _QUICKEST_TURN, 1.0)
        """The rate of the clock that `tick` keeps, so that a slowed arm can follow."""
        self.hanging = 0.0
        """N that pull the part in, as when it has grown heavier. Each push is that much less."""

    @property
    def position(self) -> Array:
        if (state := self.arm.state) is not self._placed:  # It is asked for several times a tick.
            self._placed = state
            self._position: Array = self._hole_T_base.dot(state.pose.matrix.dot(self._tip))
        return self._position

    @property
    def height(self) -> float:
        return self.position.item(2)

    @property
    def force(self) -> Array:
        """What the world applies to the part."""
        force: Array = self.arm.state.wrench.force.dot(self.hole.rotation)
        return force

    @property
    def torque(self) -> Array:
        """What the world applies to the part, about its underside."""
        state = self.arm.state
        wrench, lever = state.wrench, state.pose.rotation.dot(self._tool_T_part.position)
        torque: Array = (wrench.torque - cross(lever, wrench.force)).dot(self.hole.rotation)
        return torque

    def count_from(self, height: float) -> None:
        """The part touches the surface at this height, so no earlier slide can pass for depth."""
        self.sinking = Sinking(height)

    async def tick(self) -> float:
        """Wait a tick, and note under what loads the tool has sunk in it."""
        passed = await tick()
        self.sinking.note(self.height, pad_load(self.arm.state))
        self.hanging = max(-self.force.item(2) - RESIDUE, _LINGERING * self.hanging)
        return passed * self.tempo

    def turn_hole(self, yaw: float) -> None:
        """Believe from now on that the hole is turned a little further about its own axis."""
        self.hole = self.hole.rotated(yaw * self.hole.axis("z"))
        self._hole_T_base, self._placed = self.hole.inverse().matrix[:3], None

    def tool_for(self, hole_T_part: Pose) -> Pose:
        return self.hole @ hole_T_part @ self._part_T_tool

    def leaning(self, turn: Array) -> Pose:
        """The tool's pose with the part at the mouth, turned from upright."""
        return self.tool_for(_ORIGIN.rotated(turn))

    def push(self, force: Array, pose: Pose, *, yielding: str = "") -> None:
        """Apply a force or a wrench, keeping to a `leaning` pose but for the `yielding` axes."""
        felt = -force
        if (size := hypot(*force.tolist()[:3])) > self._lead:
            borne = max(self.force.dot(felt[:3]) / size, 0.0)
            felt[:3] *= self._ramp.push(size, borne, self._lead) / size
        felt[2] -= self.hanging
        self.arm.track(pose, frame=self.hole, force_axes="x y z " + yielding, wrench=felt)

    def rub(self, hole_T_part: Pose, force: float, stiffness: tuple[float, float]) -> None:
        """Follow a pose across the surface while pressing on it."""
        pose, frame = self.tool_for(hole_T_part), self.hole @ _ORIGIN.shifted(hole_T_part.position)
        self.arm.track(pose, frame=frame, force_axes="z", wrench=(0, 0, force), stiffness=stiffness)

    async def touch_down(self, hole_T_part: Pose) -> None:
        """Take the part to a pose over the hole, and lower it until it touches."""
        await move_to(self.arm, pose=self.tool_for(hole_T_part), speed=_APPROACH_SPEED)
        await tare(self.arm)
        down, travel = -self.hole.axis("z"), hole_T_part.z + _PLUNGE
        await guarded_move(self.arm, direction=down, travel=travel, force=_TOUCH)

    async def seat(self, surface: float, depth: float, force: float) -> None:
        """Push the part in, yielding to the walls in every other way."""
        upright, stall = self.tool_for(_ORIGIN), Stall(self, patience=_JAM)
        low = f"; a torque limit under {_LEAST_TORQUE:g} Nm, as this cell's, can cause that"
        hint = low if self.arm.limits.torque < _LEAST_TORQUE else ""
        while (reached := surface - self.height) < depth + _EXTRA_DEPTH:
            rocking = _rocking(stall.lasted) if stall.lasted > _STUCK else ()
            self.push(force * np.array((0.0, 0.0, -1.0, *rocking)), upright, yielding="rx ry rz")
            if stall(await self.tick()):
                break
            if stall.just_moved and (lean := self._lean()) > _MOST_LEAN:
                raise Failure("jammed", f"the part tipped over by {degrees(lean):.0f}°{hint}")
        deep_enough(reached, depth, force, hint)

    async def press_home(self, surface: float, depth: float, force: float) -> float:
        """Push a part that walls guide until it stops, and ease off. Returns its depth.

        A part that leans on the walls may be stopped by their friction alone. So it is rocked
        under the load, and is home only once that gains nothing.
        """
        here, down = self.arm.state.pose, -self.hole.axis("z")
        frame = self.hole @ _ORIGIN.shifted(self.position)
        mark, stalled, borne, rocked = self.height, 0.0, 0.0, 0.0
        while borne < _HOME:
            felt, speed = self.force.item(2), self.arm.state.velocity.dot(down)
            levers = min(rocked, _HOME - borne, _FADE) / _FADE * _loosening(rocked)
            load = _next_push(felt, speed, force) * np.array((0, 0, 1, *levers))
            self.arm.track(here, frame=frame, force_axes="z rx ry rz", wrench=load)
            stalled += (passed := await tick())
            if felt > _LOADED * force and speed < _CREEP:  # A torque that frees the part is kept.
                rocked += passed
            if felt > _BORNE * force:
                borne += passed
            if self.height < mark - _GAIN:
                mark, stalled, borne = self.height, 0.0, 0.0
            if stalled > force / _RISE + _HOME + _JAM:
                raise Failure("jammed", f"the arm gives {felt:.0f} N of {force:g}")
            if surface - self.height > depth + _MOST_BEYOND:
                cause = f"the tool went {_MOST_BEYOND * 1e3:g} mm past the depth"
                raise Failure("slipped", f"{cause}: the part slides in the fingers, or has no stop")
        self.push(np.zeros(3), self.tool_for(_ORIGIN), yielding="rx ry rz")
        waited = 0.0
        while self.force[2] > _TOUCH and waited < _JAM:
            waited += await tick()
        return deep_enough(surface - self.height, depth, force)

    async def withdraw(self, height: float) -> None:
        """Draw the part straight out, yielding to the walls, and rocking it if it is wedged."""
        here = self.arm.state.pose
        frame = Pose((here @ self._tool_T_part).position, rotation=self.hole.rotation)
        stall = Stall(self, patience=2 * _JAM)
        while self.height < height:
            stuck = stall.lasted > _STUCK
            pull = np.array((0, 0, 1, *(_rocking(stall.lasted) if stuck else (0, 0, 0))))
            axes = "x y z rx ry rz" if stuck else "x y z"
            self.arm.track(here, frame=frame, force_axes=axes, wrench=-_WITHDRAW_FORCE * pull)
            if stall(await tick()):
                raise Failure("jammed", f"{_WITHDRAW_FORCE:g} N do not draw the part back out")

    @cached_property
    def _lead(self) -> float:
        """N by which a push may be ahead of what is borne, to strike no wall or floor hard."""
        return lead_for(harmless_speed(self.arm, self.arm.state.joints, self.hole.rotation.T))

    def _lean(self) -> float:
        return (self.arm.state.pose @ self._tool_T_part).angle_to(self.hole)


def deep_enough(reached: float, depth: float, force: float, hint: str = "") -> float:
    if reached < depth:
        deep = f"{max(reached, 0) * 1e3:.1f} mm of {depth * 1e3:g}"
        raise Failure("jammed", f"{force:g} N drove the part in {deep}, at the least{hint}")
    return reached


def _rocking(time: float) -> Array:
    """Round in a circle, and to and fro in yaw: a wedged part slips when the torque suits it."""
    phase = tau * (time - _STUCK) / _ROCK_PERIOD
    return np.multiply(_ROCK_LEVERS, (sin(phase), cos(phase), sin(phase * 0.75)))


def _loosening(time: float) -> Array:
    """The same for a part under a heavy load: far less, and with a quick twist."""
    phase = tau * time / _LOOSEN_PERIOD
    return np.multiply(_LOOSEN_LEVERS, (sin(phase), cos(phase), sin(phase * 2.25)))


def _next_push(felt: float, speed: float, force: float) -> float:
    """So little above what is felt that a part which gives way hits its stop with about `force`.

    When a wedge lets go, the arm's spring throws the part forward, and the push has to brake it.
    """
    lead = min(max((force - felt) / _BLOW, _LEAST_LEAD), _MOST_LEAD)
    return max(min(felt + lead, force) - _BRAKE * max(speed - _RUSH, 0.0), 0.0)


class Stall:
    """Called once a tick with the time passed, says whether the tool has stopped getting on."""

    _PROGRESS = 0.0003
    """m"""

    def __init__(self, fit: Fit, *, patience: float) -> None:
        self._arm, self._patience = fit.arm, patience
        self._mark = fit.arm.state.position.tolist()
        self.lasted = 0.0

    @property
    def just_moved(self) -> bool:
        return self.lasted == 0.0

    def __call__(self, passed: float) -> bool:
        self.lasted += passed
        if dist(position := self._arm.state.position.tolist(), self._mark) > self._PROGRESS:
            self._mark, self.lasted = position, 0.0
        return self.lasted > self._patience
