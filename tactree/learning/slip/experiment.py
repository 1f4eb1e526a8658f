"""One trial of making a part slip in the fingers, again and again, in every way that matters.

The experimenter sees the simulator's truth: it knows where the part is and what grip would hold
it. It picks the part up as `pick_gently` would. Then it takes turns at carrying it securely and at
provoking a slip, slowly or fast: by easing the grip, pulling on the part or oiling it.
"""

from math import cos, exp, log, pi, tau

import numpy as np

from tactree.core.chance import Dice
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.device import TICK
from tactree.hal.gripper import Gripper
from tactree.hal.sim import meddling
from tactree.hal.sim.pad import Skin
from tactree.hal.sim.simulated import SimulatedRobot
from tactree.hal.touch import Fingertips
from tactree.skills.grip_law import LIGHTEST, PinchLaw
from tactree.skills.paths import plan_line

SLIPPING = 0.98
"""The share of its friction from which a pad slips as a whole."""
_SLIDING = 0.998
"""The share from which it is surely on its way."""
_ROUNDS = 5
_WAYS = ("ease", "pull", "oil")
"""Of provoking a slip. Oil lasts, so it comes only in the last round."""
_LIGHTEST_PART = 0.035
"""kg"""
_OFF_CENTRE = 0.002
"""m. The standard deviation of the grip's place, along the pads."""
_LOST = 0.006
"""m of slide, after which the part is too far off the pads to go on."""
_ACCELERATION, _GRAVITY = 3.0, 9.81
"""m/s²"""
_DOWN = np.array((0.0, 0.0, -1.0))


class PartLost(Exception):
    """The trial ends early. What was felt until then still counts."""


class Experiment:
    def __init__(
        self, robot: SimulatedRobot, arm: Arm, fingertips: Fingertips, part: str, dice: Dice
    ) -> None:
        assert arm.gripper is not None
        self._robot, self._arm, self._fingertips, self._part = robot, arm, fingertips, part
        self._gripper: Gripper = arm.gripper
        self._truth, self._random = robot.world.grip(part), dice.stream("experiment")
        self._skin = next(skin for skin in robot.world.skins if isinstance(skin, Skin))
        self._pull, self._aim = np.zeros(3), arm.state.pose
        self.samples: list[Array] = []
        """For each tick since the fingers began to close: (samples, fingers, taxels, 3)."""
        self.friction_used: list[Array] = []
        """For the same ticks: (samples, fingers)."""

    def run(self) -> None:
        try:
            self._reweigh()
            self._approach()
            self._take_weight()
            for rounds_left in reversed(range(_ROUNDS)):
                self._carry()
                self._provoke(self._random.choice(_WAYS[:-1] if rounds_left else _WAYS))
        except PartLost:
            pass

    def _reweigh(self) -> None:
        """Light parts are the hard ones, so spread the cell's masses, mostly downwards."""
        mass = self._truth.mass
        wanted = max(mass * self._spread(0.15, 1.8), min(mass, _LIGHTEST_PART))
        self._robot.meddle(meddling.add_mass, self._part, wanted - mass)

    def _approach(self) -> None:
        centre = self._robot.world.data.body(self._part).xipos
        off_x, off_z = self._random.normal(0, _OFF_CENTRE, 2)
        grip = self._robot.world.pose(self._part).rotation
        ways = (Pose(centre, rotation=grip) @ Pose(rpy=(pi, 0, yaw)) for yaw in (0, pi))
        self._aim = min(ways, key=self._arm.state.pose.angle_to) @ Pose((off_x, 0, off_z))
        for goal in (self._aim.shifted(-0.06 * _DOWN), self._aim):
            for matrix in plan_line(self._arm, goal, self._arm.limits.speed):
                self._arm.track(Pose.from_matrix(matrix))
                self._robot.step()
        self._gripper.grasp(LIGHTEST)
        while not self._truth.touching.any() and self._gripper.busy:
            self._robot.step()
        for _ in range(30):
            self._step(LIGHTEST)

    def _take_weight(self) -> None:
        law = PinchLaw(LIGHTEST, most=self._gripper.model.max_force, gain=1.2)
        wary, speed = self._random.uniform(0.85, 0.999), self._random.uniform(0.001, 0.003)
        for _ in range(round(4 / TICK)):
            alarm = self._skin.friction_used.max() > wary
            self._aim = self._aim.shifted(-_DOWN * speed * TICK)
            self._step(law.update(self._fingertips.state.samples, alarm, TICK))
            if self._truth.aloft > 0.2:
                break
        else:
            raise PartLost
        clear = self._aim.shifted(-0.04 * _DOWN)
        for matrix in plan_line(self._arm, clear, 0.2):
            self._aim = Pose.from_matrix(matrix)
            self._step(law.update(self._fingertips.state.samples, False, TICK) * 1.2)

    def _carry(self) -> None:
        """Swing the part once while the pull on it changes, with a grip that suffices.

        Half the time the grip follows the load. A tightened grip keeps the pattern of shear that
        it last slipped with, so these are the secure moments that look most like a slip.
        """
        random, start, before = self._random, self._aim, self._pull
        margin, period = self._spread(1.2, 2.2), random.uniform(0.4, 0.9)
        swing = self._direction() * random.uniform(0, _ACCELERATION) * (period / tau) ** 2
        swing[2] = abs(swing[2])
        pull = self._direction() * self._weight * random.uniform(0, 0.8)
        grip, following = self._gripper.grip, random.random() < 0.5
        for share in np.linspace(0, 1, round(period / TICK)):
            self._pull_with(before + share * (pull - before))
            self._aim = start.shifted(swing * (1 - cos(tau * share)))
            need = margin * self._truth.least
            grip += 0.4 * (need - grip) if following or need > grip else 0.0
            self._step(grip)

    def _provoke(self, way: str) -> None:
        """Close the margin until the part has slipped for a moment, then catch it."""
        random, grip, pull = self._random, self._gripper.grip, self._pull
        rate, heading = self._spread(0.2, 5.0), self._direction() + _DOWN * random.uniform(0, 2)
        friction = self._robot.world.data.contact.friction[:, 0].max()
        growth = heading / norm(heading) * self._weight * rate * TICK
        slid, ticks_left = self._truth.slide, random.integers(2, 15)
        for _ in range(round(2.5 / TICK)):
            # Far from a slip there is nothing new to see, so that stretch goes quickly.
            used = self._skin.friction_used.max()
            haste = max(1.0, 1.5 / rate) if used < 0.75 else 1.0
            if way == "ease":
                grip *= exp(-rate * haste * TICK)
            elif way == "oil":
                friction *= exp(-rate * haste * TICK)
                self._robot.meddle(meddling.oil, self._part, friction)
            else:
                self._pull_with(self._pull + growth * haste)
            self._step(grip)
            ticks_left -= used > _SLIDING
            if not ticks_left or abs(self._truth.slide - slid) > 0.001:
                break
        self._pull_with(self._pull if random.random() < 0.7 else pull)
        grip *= random.uniform(1.25, 1.7)
        for _ in range(15):
            self._step(grip)

    @property
    def _weight(self) -> float:
        return self._truth.mass * _GRAVITY

    def _spread(self, low: float, high: float) -> float:
        """A draw whose logarithm is uniform."""
        return exp(self._random.uniform(log(low), log(high)))

    def _direction(self) -> Array:
        """Any, but mostly along the pads."""
        drawn = self._aim.rotation @ (self._random.normal(size=3) * (1, 0.3, 1))
        direction: Array = drawn / norm(drawn)
        return direction

    def _pull_with(self, force: Array) -> None:
        self._robot.meddle(meddling.push, self._part, force - self._pull)
        self._pull = force

    def _step(self, grip: float) -> None:
        model = self._gripper.model
        self._gripper.squeeze(min(max(grip, model.min_force), model.max_force))
        self._arm.track(self._aim)
        self._robot.step()
        if self._truth.slide > _LOST or (self._truth.aloft and not self._truth.held):
            raise PartLost
        self.samples.append(self._fingertips.state.samples)
        self.friction_used.append(self._skin.friction_used)
