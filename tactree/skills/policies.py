"""Running a policy that declares its own observations and actions."""

from functools import partial
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tactree.core.quantities import Array, Duration, Force, Positive, Speed
from tactree.hal.arm import Arm
from tactree.hal.gripper import Gripper
from tactree.hal.hand import Hand
from tactree.hal.touch import Fingertips
from tactree.perception.policy.body import Body, misfit
from tactree.perception.policy.model import Network, load_policy
from tactree.skills.bad_models import refusing_bad_model
from tactree.skills.model import background, skill
from tactree.skills.motion import COLLISION
from tactree.skills.piloting import Pilot


def _fitted(
    arm: Arm | None,
    hand: Hand | None,
    gripper: Gripper | None,
    fingertips: Fingertips | None,
    model: Path,
) -> tuple[Network, Pilot]:
    with refusing_bad_model():
        network, declaration = load_policy(model)
    pilot = Pilot(declaration, Body(arm, hand, gripper, fingertips))
    for verb, has, what, needs in (
        ("takes", network.inputs, "observations", pilot.observer.size),
        ("gives", network.outputs, "actions", pilot.actor.size),
    ):
        if has != needs:
            raise misfit(f"{model.name} {verb} {has} numbers, but its {what} come to {needs} here")
    return network, pilot


def _refuse_misfit(
    arm: Arm | None,
    hand: Hand | None,
    gripper: Gripper | None,
    fingertips: Fingertips | None,
    model: Path,
) -> None:
    _fitted(arm, hand, gripper, fingertips, model)


async def _decide(network: Network, observation: NDArray[np.float32]) -> Array:
    with refusing_bad_model():
        return await background(network.act, observation)


@skill(
    fails=["bad_model", "bad_action", "too_slow", "blocked", "unreachable", "dropped"],
    checks=[_refuse_misfit],
)
async def run_policy(
    arm: Arm | None,
    hand: Hand | None,
    gripper: Gripper | None,
    fingertips: Fingertips | None,
    *,
    model: Path,
    duration: Positive[Duration],
    speed: Positive[Speed] | None = None,
    force: Positive[Force] = COLLISION,
    may_let_go: bool = False,
) -> None:
    """Let a learned policy act for a time, within the steps and the travel that it declares.

    Success says that the time has passed without a mishap, not that the policy did its job.
    Each step of the arm is first checked against its reach, the workspace and `keep_out`.

    Args:
        model: One from `tactree learn policy`, or your own after `tactree.declare_policy`.
        duration: For how long, in whole periods. A slowed arm takes longer over as many steps.
        speed: The arm's top speed; a faster step takes longer than its period. By default an
            impact stays within the cell's force limit: 14 mm/s for 35 N. Raise it in free space.
        force: A force on the tool that has grown by this much is a collision.
        may_let_go: Whether the fingers may lose what they hold or touch at the start.
    """
    network, pilot = await background(_fitted, arm, hand, gripper, fingertips, model)
    await pilot.fly(partial(_decide, network), duration, speed, force, may_let_go)
