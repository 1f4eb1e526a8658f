"""Taking arm and fingers through the legs of a motion, and noticing when they fall short."""

import math
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.hal.envelope import Jaws
from tactree.hal.gripper import EMPTY_WIDTH, Gripper
from tactree.perception.generalising import FORCES, GIVE, TARGET, TOOL, Leg, matrices
from tactree.perception.strokes import Stroke
from tactree.skills.correction import Correction
from tactree.skills.grasping import close_gripper, open_gripper, refuse_grip
from tactree.skills.model import UNAVAILABLE, background, tick
from tactree.skills.motion import SPEED, Guard, at_rest
from tactree.skills.paths import plan_line, where
from tactree.skills.playback_plan import Ticks, plan
from tactree.skills.programme import BOOKMARKS, Bookmark

_SETTLING = 1.0
"""s that the tool has to arrive in, once its target has."""
_GRIP = 40.0
"""N"""
_OTHER_PART = 0.008
"""m. A grasp whose width is further from the demonstrated one has not got the part as shown."""
_OPEN_ENOUGH = 0.002
"""m"""
_HOLDING = Stroke(0, True, math.nan)


class Bounds(NamedTuple):
    """What counts as blocked."""

    force: float
    tolerance: float
    turn_tolerance: float


class Player:
    """One playback."""

    def __init__(
        self,
        arm: Arm,
        gripper: Gripper | None,
        grip: float | None,
        bounds: Bounds,
        correction: Correction | None = None,
    ) -> None:
        self._arm, self._gripper, self._grip, self._bounds = arm, gripper, grip, bounds
        self._guard = Guard(arm, bounds.force)
        self._correction = correction
        self._carrying = False
        self._sample: float | None = None
        """How far along the present leg it has come. None until the leg's stroke is over."""

    async def play(
        self, legs: list[Leg], rate: float, speed: float | None, title: Hashable
    ) -> None:
        """Check all of it, then play it. If it is halted, it leaves a bookmark under `title`."""
        arm = self._arm
        self._refuse_strokes(legs)
        plan_line(arm, _end(legs[0]), SPEED)
        jaws = Jaws.of(arm.gripper)
        planned = await background(plan, arm, arm.state.joints, jaws, legs, rate, speed)
        BOOKMARKS.pop(arm, None)
        for index, (leg, ticks) in enumerate(zip(legs, planned, strict=True)):
            self._sample = None
            try:
                await self._ready_fingers(leg, legs[index + 1 :])
                await self._follow(ticks, feeling=not leg.entry)
                if not leg.entry or legs[index + 1].stroke:
                    await self._arrive(leg, ticks)
            except GeneratorExit:
                offset = self._correction.offset if self._correction else np.zeros(6)
                BOOKMARKS[arm] = Bookmark(title, arm.state.pose, *self._left(legs[index:]), offset)
                raise

    def step(self, ticks: Ticks, index: int) -> None:
        """One tick's work: see that all is well, and set the next target."""
        self._watch(ticks.forces[index])
        position, target = self._arm.state.position, Pose.from_matrix(ticks.targets[index])
        if correction := self._correction:
            position, target = position - correction.offset[:3], correction.checked(target)
        off = math.dist(position.tolist(), ticks.positions[index])
        if off > ticks.leeways[index]:
            place = where(self._arm.state.pose)
            raise Failure("blocked", f"the tool is {off * 1e3:.0f} mm off the path, at {place}")
        self._arm.track(target, stiffness=ticks.springs[index])

    async def _follow(self, ticks: Ticks, feeling: bool) -> None:
        """A late tick slows the motion; skipping ahead to catch up would jolt it."""
        for index, self._sample in enumerate(ticks.samples.tolist()):
            self.step(ticks, index)
            await tick()
            if feeling:
                self._feel(ticks, index)

    def _feel(self, ticks: Ticks, index: int) -> None:
        if correction := self._correction:
            ahead = ticks.targets[index:][:2, :3, 3]
            travel = (ahead[-1] - ahead[0]) / TICK
            correction.feel(ticks.trace[index], ticks.coupling[index], ticks.springs[index], travel)

    async def _arrive(self, leg: Leg, ticks: Ticks) -> None:
        arm, goal, bounds, waited = self._arm, _end(leg), self._bounds, 0.0
        # A demonstration may end on the move. Then the tool goes on to where it would have stopped.
        rest = leg.rows[-1, TARGET][:3] + leg.rows[-1, GIVE]
        patience = _SETTLING + (self._correction.way_back if self._correction else 0.0)
        while True:
            self._watch(leg.rows[-1, FORCES])
            pose, correction = arm.state.pose, self._correction
            if correction and (correction.touching or leg.entry):
                pose = correction.undone(pose)  # A contact ends where the surface is now.
            short = min(pose.distance_to(goal), math.dist(pose.position, rest))
            askew = pose.angle_to(goal)
            if short < bounds.tolerance and askew < bounds.turn_tolerance and at_rest(arm):
                return
            if waited > patience:
                off = f"{short * 1e3:.1f} mm and {math.degrees(askew):.1f}°"
                raise Failure("blocked", f"the tool stopped {off} from {where(goal)}")
            waited += await tick()
            if correction and not leg.entry:
                self._feel(ticks, -1)
                self.step(ticks, -1)

    def _watch(self, due: Array) -> None:
        self._guard(due)
        if self._carrying and self._gripper and not self._gripper.state.holding:
            raise Failure("dropped", f"the part left the fingers at {where(self._arm.state.pose)}")

    def _refuse_strokes(self, legs: list[Leg]) -> None:
        if self._gripper is None:
            if any(leg.stroke and (leg.stroke.grasps or not leg.entry) for leg in legs):
                raise Failure(UNAVAILABLE, "this motion uses a gripper, and the cell has none")
        elif self._grip is not None:
            refuse_grip(self._gripper, self._grip)

    async def _ready_fingers(self, leg: Leg, later: list[Leg]) -> None:
        gripper, stroke = self._gripper, leg.stroke
        if gripper is None or stroke is None:
            return
        if not leg.entry:
            self._carrying = False
            await (self._grasp(gripper, stroke) if stroke.grasps else _move(gripper, stroke.width))
        elif gripper.state.holding:
            coming = next((each for each in later if each.stroke), None)
            if coming and coming.stroke and coming.stroke.grasps and not coming.entry:
                raise Failure("already_holding", "this motion grasps a part, and one is held")
        elif stroke.grasps:
            raise Failure("not_holding", "this motion starts with a part between the fingers")
        else:
            await _move(gripper, stroke.width)
        self._carrying = gripper.state.holding

    async def _grasp(self, gripper: Gripper, stroke: Stroke) -> None:
        shown = _GRIP if math.isnan(stroke.force) else stroke.force
        possible = min(max(shown, gripper.model.min_force), gripper.model.max_force)
        width = await close_gripper(gripper, force=self._grip or possible)
        if stroke.width > EMPTY_WIDTH and abs(width - stroke.width) > _OTHER_PART:
            widths = f"{width * 1e3:.0f} mm, and not the demonstrated {stroke.width * 1e3:.0f} mm"
            raise Failure("missed_grasp", f"the fingers closed on {widths}")

    def _left(self, legs: list[Leg]) -> tuple[Stroke | None, list[Leg]]:
        """How the fingers must stand for it to go on, and the legs that are still to play."""
        leg, *later = legs
        if leg.entry:
            return leg.stroke, later
        if self._sample is not None:
            leg = leg._replace(
                rows=leg.rows[min(int(self._sample), len(leg.rows) - 1) :], stroke=None
            )
        return _HOLDING if self._carrying else None, [leg, *later]


async def _move(gripper: Gripper, width: float) -> None:
    widest = gripper.model.max_width
    width = widest if math.isnan(width) else min(max(width, 0.0), widest)
    if gripper.grip or abs(gripper.state.width - width) > _OPEN_ENOUGH:
        await open_gripper(gripper, width=width)


def _end(leg: Leg) -> Pose:
    return Pose.from_matrix(matrices(leg.rows[-1:, TOOL])[0])
