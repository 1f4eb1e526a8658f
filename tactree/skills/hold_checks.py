"""Whether a hold has come out well: the part hangs at rest, and was never gripped too hard."""

from collections import deque
from typing import NoReturn

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import norm
from tactree.core.quantities import Force, Positive
from tactree.hal.arm import ArmView
from tactree.hal.gripper import GripperView
from tactree.hal.hand import HandView
from tactree.hal.touch import Fingertips
from tactree.perception.borne_weight import load_of
from tactree.perception.contact_friction import FrictionLooks
from tactree.perception.disturbance import PadLoad
from tactree.skills.disturbance import pads_of, refuse_loose_pads
from tactree.skills.model import skill, tick

_HANGING = 0.2
"""N along the fingers. A mere touch leaves less."""
_STEADY, _DRIFT, _NOISE = 20, 0.02, 0.04
"""A load is steady if the mean of so many ticks is within this share, plus so many N, of that of
the ticks before."""
_STILL, _PATIENCE = 0.001, 3.0
"""m/s and s"""
_SURE = 0.94
"""The felt grip over the least is at least this share of the true one, on the simulated pads."""


@skill(fails=["crushed"], checks=[refuse_loose_pads])
async def detect_crush(
    arm: ArmView,
    gripper: GripperView | None,
    hand: HandView | None,
    fingertips: Fingertips,
    *,
    most: Positive[float],
) -> NoReturn:
    """Fail once the part may have been gripped too hard for its weight and its friction.

    The hardest grip so far is judged whenever the arm rests and the weight is steady. This never
    succeeds, so put it in a monitor's `watch`, and end with `wait_for_steady_load`.

    Args:
        most: The grip, over the least that holds the part at rest. The pads' error is allowed
            for, so one that is 10% lighter may fail too.
    """
    refuse_loose_pads(hand, fingertips)
    load, looks = PadLoad(pads_of(hand), arm.state.velocity), FrictionLooks(fingertips.layout)
    weights, friction, press, hardest = _Steadiness(), 0.0, 0.0, 0.0
    while True:
        period, state, samples = await tick(), arm.state, fingertips.state.samples
        load.update(samples, state.pose.rotation, state.velocity, period)
        before, press = press, -float(samples[..., 2].sum()) / len(samples)
        hardest, weight = max(hardest, (before + press) / 2), weights.update(load.weight)
        look = looks.update(samples, _radius(gripper, hand))
        if weight is None or weight < _HANGING:
            continue
        friction = max(friction, look)
        if norm(state.velocity) < _STILL and (margin := friction * hardest / weight / _SURE) > most:
            grip = f"{hardest:.1f} N in all, which may be {margin:.1f} times what the part needs"
            raise Failure("crushed", f"the fingers have pressed with {grip}, over {most:g}")


@skill(fails=["not_holding", "disturbed"])
async def wait_for_steady_load(fingertips: Fingertips) -> Force:
    """Wait until what hangs on the pads has been steady for 0.4 s, and return its weight.

    A hold that ends with this does not end in the midst of a mishap, or with nothing lifted. The
    tool must point down, and nothing moves.
    """
    loads, waited = _Steadiness(), 0.0
    while (load := loads.update(abs(load_of(fingertips.state.samples)))) is None:
        if waited > _PATIENCE:
            raise Failure("disturbed", f"the load on the pads has not settled in {_PATIENCE:g} s")
        waited += await tick()
    if load < _HANGING:
        raise Failure("not_holding", "no weight hangs in the fingers")
    return load


@skill(reason="not_holding")
def bears_weight(fingertips: Fingertips, *, least: Positive[Force] = _HANGING) -> bool:
    """Whether something hangs on the pads of a tool that points down, and is not just touched.

    Args:
        least: The load along the fingers, on all pads together.
    """
    return abs(load_of(fingertips.state.samples)) >= least


class _Steadiness:
    def __init__(self) -> None:
        self._loads = deque[float](maxlen=2 * _STEADY)

    def update(self, load: float) -> float | None:
        """The mean load, if it is steady and this tick's is no exception."""
        self._loads.append(load)
        loads = list(self._loads)
        before, lately = sum(loads[:_STEADY]) / _STEADY, sum(loads[_STEADY:]) / _STEADY
        drift = max(abs(lately - before), abs(load - lately) / 2)
        return lately if len(loads) == 2 * _STEADY and drift < _DRIFT * lately + _NOISE else None


def _radius(gripper: GripperView | None, hand: HandView | None) -> float:
    """Half the part's width."""
    if hand is None:
        return gripper.state.width / 2 if gripper else 0.0
    mounts = hand.model.mounts
    opened = np.mean([np.hypot(mount.x, mount.y) for mount in mounts])
    return float(opened - hand.state.tips[2::3][: len(mounts)].mean())
