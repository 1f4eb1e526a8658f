"""Watching a held part for slip, by touch where there are pads and by the wrench where not."""

from pathlib import Path
from typing import NoReturn

from tactree.core.errors import Failure
from tactree.core.quantities import Length, Positive
from tactree.hal.arm import ArmView
from tactree.hal.gripper import GripperView
from tactree.hal.touch import Fingertips, TouchState
from tactree.perception.grip_load import GripLoad
from tactree.perception.slip_alarm import SlipAlarm
from tactree.skills.bad_models import refusing_bad_model
from tactree.skills.grip_reflex import refuse_model
from tactree.skills.model import background, skill, tick


@skill(fails=["slipped", "bad_model"], checks=[refuse_model])
async def detect_slip(
    arm: ArmView,
    gripper: GripperView,
    fingertips: Fingertips | None,
    *,
    model: Path | None = None,
    friction: Positive[float] = 0.7,
    play: Positive[Length] = 0.003,
) -> NoReturn:
    """Fail as soon as the held part slips. It never succeeds, so put it in a monitor's `watch`.

    With fingertips it predicts slip from touch. Without, it goes by the gripper's width and by the
    load on the grip. While the fingers are not meant to hold anything, it waits.

    Args:
        model: With fingertips: one from `tactree learn slip`. By default, the shipped one.
        friction: Without: the least to expect between pads and part.
        play: Without: how much the gripper's width may change.
    """
    while True:
        if _grasping(gripper):
            await _watch_grasp(arm, gripper, fingertips, model, friction, play)
        await tick()


def _grasping(gripper: GripperView) -> bool:
    """A part that was lost before the watch began counts too."""
    return gripper.grip > 0 and (gripper.state.holding or gripper.part is not None)


async def _watch_grasp(
    arm: ArmView,
    gripper: GripperView,
    fingertips: Fingertips | None,
    model: Path | None,
    friction: float,
    play: float,
) -> None:
    """Until the fingers are told to let go."""
    alarms, felt = await _alarms(fingertips, model), None
    load, width = GripLoad(arm, friction), gripper.state.width
    while gripper.grip > 0:
        if not gripper.state.holding:
            raise Failure("slipped", "the part has left the fingers")
        if fingertips is not None and fingertips.available:
            if fingertips.state is not felt:
                _listen(alarms, felt := fingertips.state)
        elif abs(change := gripper.state.width - width) > play:
            raise Failure("slipped", f"the gripper's width changed by {change * 1e3:+.1f} mm")
        elif load.gives_way(gripper.grip):
            under = f"{load.shear:.0f} N and {load.twist:.2f} N·m"
            raise Failure("slipped", f"a grip of {gripper.grip:.3g} N gives way under {under}")
        await tick()


def _listen(alarms: list[SlipAlarm], touch: TouchState) -> None:
    for finger, alarm in enumerate(alarms):
        if alarm.update(touch.samples[:, finger]):
            raise Failure("slipped", f"finger {finger + 1} feels the part start to slip")


async def _alarms(fingertips: Fingertips | None, model: Path | None) -> list[SlipAlarm]:
    if fingertips is None:
        return []
    layout, name, fingers = fingertips.layout, fingertips.name, range(fingertips.fingers)
    with refusing_bad_model():
        return await background(lambda: [SlipAlarm(layout, model, name) for _ in fingers])
