"""From a gripper's pads to its drive, once a tick."""

from pathlib import Path
from weakref import WeakKeyDictionary

from tactree.core.errors import Failure
from tactree.hal.arm import ArmView
from tactree.hal.device import TICK
from tactree.hal.gripper import Gripper, GripperView
from tactree.hal.touch import Fingertips, TouchState
from tactree.perception.disturbance import Field
from tactree.perception.slip import SlipModel, SlipPredictor
from tactree.skills.bad_models import refusing_bad_model
from tactree.skills.grip_carrying import CarryingLaw

_WARY, _LIGHT = 0.65, 2.0
"""A needless tightening costs less than a needless stop, so the grip answers to this share of the
model's threshold. Not under so many N, where noise would set it off."""
OVERWHELMED = 0.3
"""s of alarms at the limit, after which the part is taken to be slipping."""


def refuse_model(fingertips: Fingertips | None, model: Path | None) -> None:
    """For the `checks` of a skill that predicts slip. It fails with `bad_model`."""
    with refusing_bad_model():
        if fingertips is not None:
            SlipModel.load(model).check_pad(fingertips.layout, fingertips.name)


class Feel:
    """What the pads have learned of one grasp. It outlasts a skill, so the next need not slip."""

    def __init__(self, fingertips: Fingertips, model: Path | None, grasp: int) -> None:
        layout, name = fingertips.layout, fingertips.name
        with refusing_bad_model():
            self._pads = [SlipPredictor(layout, model, name) for _ in range(fingertips.fingers)]
        self._about = (model, grasp)
        self._last: TouchState | None = None
        self.friction = 0.0
        """The most that has been proven."""
        self.gain: float | None = None
        """The grip that was last needed for each N of shear."""

    @classmethod
    def of(cls, gripper: GripperView, fingertips: Fingertips, model: Path | None) -> "Feel":
        """The one for the present grasp, which must have closed."""
        grasp, feel = gripper.state.finished, _FEELS.get(fingertips)
        if feel is None or feel._about != (model, grasp):
            feel = _FEELS[fingertips] = cls(fingertips, model, grasp)
        return feel

    def alarms(self, touch: TouchState, share: float = 1.0) -> list[bool]:
        """For each finger, whether the risk has reached this `share` of the model's threshold."""
        if touch is not self._last:  # A state counts once, however many skills ask.
            self._last = touch
            for finger, predictor in enumerate(self._pads):
                predictor.update(touch.samples[:, finger])
        return [pad.risk >= share * pad.model.threshold for pad in self._pads]


_FEELS: WeakKeyDictionary[Fingertips, Feel] = WeakKeyDictionary()
"""Each run has devices of its own, so no two share an entry."""


class Reflex:
    """A grip law that goes on from what the grasp has taught so far, and adds to that."""

    def __init__(
        self, arm: ArmView, gripper: Gripper, fingertips: Fingertips, feel: Feel, law: CarryingLaw
    ) -> None:
        self._arm, self._field = arm, Field(arm.state.velocity)
        self._gripper, self._fingertips, self._feel, self._law = gripper, fingertips, feel, law
        law.gain, law.friction = feel.gain or law.gain, feel.friction
        self._overwhelmed = 0.0

    def step(self) -> bool:
        """Set the grip, and return whether slip is predicted. Fails with `slipped`."""
        gripper, touch, law = self._gripper, self._fingertips.state, self._law
        if not gripper.state.holding:
            raise Failure("slipped", "the part has left the fingers")
        alarm = any(self._feel.alarms(touch, _WARY if law.force > _LIGHT else 1.0))
        law.g_force = self._field.update(self._arm.state.velocity, TICK)
        force = law.update(touch.samples, alarm, TICK)
        gripper.squeeze(max(force, gripper.model.min_force))
        self._feel.gain, self._feel.friction = law.gain, law.friction
        self._overwhelmed = self._overwhelmed + TICK if alarm and force >= law.most else 0.0
        if self._overwhelmed > OVERWHELMED:
            raise Failure("slipped", f"the part slips at its limit of {force:.3g} N")
        return alarm
