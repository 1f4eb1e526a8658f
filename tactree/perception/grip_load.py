"""Telling from the wrist's wrench that two plain pads are losing their part.

Pads that press with N, at a friction μ, bear a shear f and a twist τ as long as

    strain = hypot(f, τ / r) / (2 μ N) < 1

where r is the radius at which they rub. A part slides only at that limit, and goes on sliding only
while something works on it. So a load near the limit counts if it comes as a blow, or once the arm
has done enough work against it. An insertion's contacts may come as close, but do little work;
and the jolts of a tool that gropes its way count only if they pass the limit itself.
"""

from collections import deque
from math import hypot, inf

import numpy as np

from tactree.core.geometry import Wrench, frozen, norm
from tactree.core.quantities import Array
from tactree.hal.arm import ArmState, ArmView
from tactree.hal.loads import HAND_LENGTH, HAND_PAYLOAD

_RUBBING_RADIUS = 0.012
"""m, from the middle of a Franka Hand's pad to its corners."""
_DOUBT = 1.0
"""N. A grip that bears less than this is lost in the sensor's errors."""
_NEAR = 0.8
"""The strain that counts as the limit. A sliding part reads up to a fifth under 1."""
_EASED = 0.6
"""The strain below which the grip has left its limit. A sliding part chatters."""
_BLOW, _BLOW_TICKS = 0.5, 4
"""A rise in strain by this much, among so many ticks, is a blow."""
_SLIDE = 0.003
"""m. The work that it takes to slide a part this far counts as slip."""
_GROPING = (0.002, 0.08)
"""m/s. Between these a tool is feeling its way, with too little energy to shift a part."""
_TARING = 0.025
"""s. A real servo may take two ticks to hear of a tare."""
_HAND_X, _, _HAND_Z = (HAND_PAYLOAD.centre - (0, 0, HAND_LENGTH)).tolist()
"""The hand's centre of mass in the tool's frame. It lies in the plane between the pads."""


def whole_load(arm: ArmView) -> Wrench:
    """The wrench with the held part's weight in it, whatever has been tared."""
    state = arm.state
    taken_off = (arm.zero - arm.bias).reshape(2, 3) @ state.pose.rotation.T
    taken_off[0, 2] -= arm.carried
    return Wrench.from_vector(state.wrench.vector + taken_off.ravel(), state.position)


def note_bias(arm: ArmView) -> None:
    """Call this with the hand empty and at rest. A bias of 1 N is 0.1 N·m at the pads."""
    loads = whole_load(arm).vector.reshape(2, 3) @ arm.state.pose.rotation
    arm.bias = frozen(arm.bias + loads.ravel())


class GripLoad:
    """Follows the load on one grasp, tick by tick."""

    def __init__(self, arm: ArmView, friction: float) -> None:
        self._arm, self._friction = arm, friction
        self._time, self._motion = arm.state.time, arm.state.twist
        self._strains: deque[float] = deque(maxlen=_BLOW_TICKS)
        self._speeds = deque([norm(arm.state.velocity)], maxlen=_BLOW_TICKS)
        self._zero, self._tared = arm.zero, -inf
        self._work = 0.0
        self.shear = self.twist = 0.0
        """N in the pads' plane, and N·m about their axis."""

    def gives_way(self, grip: float) -> bool:
        """Call this once a tick, with the force on each finger."""
        arm, state = self._arm, self._arm.state
        now, motion = state.time, state.twist
        passed, change = now - self._time, motion - self._motion
        self._time, self._motion = now, motion
        if arm.zero is not self._zero:
            self._zero, self._tared = arm.zero, now
        if now - self._tared < _TARING:
            return False
        self.shear, self.twist = self._on_pads(state, change, passed)
        bearable = 2 * self._friction * grip + _DOUBT
        self._strains.append(strain := hypot(self.shear, self.twist / _RUBBING_RADIUS) / bearable)
        if strain < _EASED:
            self._work = 0.0
        else:
            self._work -= whole_load(arm).vector.dot(motion) * passed
        groping = _GROPING[0] < self._speeds[0] < _GROPING[1] and strain < 1
        self._speeds.append(norm(state.velocity))
        if strain <= _NEAR:
            return False
        blow = strain - min(self._strains) > _BLOW and not groping
        return blow or abs(self._work) > bearable * _SLIDE

    def _on_pads(self, state: ArmState, change: Array, passed: float) -> tuple[float, float]:
        """The shear and the twist, less what it takes to `change` the hand's own motion.

        Only the tool's x-z plane counts, which leaves so few numbers that plain floats are quicker.
        """
        arm, rotation = self._arm, state.pose.rotation
        in_base = np.concatenate((state.wrench.vector, change)).reshape(4, 3)
        force, torque, speeding, spin = in_base.dot(rotation).tolist()
        tare, up, weight = (arm.zero - arm.bias).tolist(), rotation[2].tolist(), arm.carried
        hand = HAND_PAYLOAD.mass / passed if passed else 0.0
        inertia_x = hand * (speeding[0] + spin[1] * _HAND_Z)
        inertia_z = hand * (speeding[2] - spin[1] * _HAND_X)
        x = force[0] + tare[0] - weight * up[0] + inertia_x
        z = force[2] + tare[2] - weight * up[2] + inertia_z
        return hypot(x, z), abs(torque[1] + tare[4] + _HAND_Z * inertia_x - _HAND_X * inertia_z)
