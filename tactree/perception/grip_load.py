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
from operator import sub

from tactree.controllers import sample
from tactree.core.geometry import Wrench, cross, frozen, norm
from tactree.core.quantities import Array
from tactree.hal.arm import ArmState, ArmView
from tactree.hal.device import TICK
from tactree.hal.loads import HAND_LENGTH, HAND_PAYLOAD

RUBBING_RADIUS = 0.012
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


def hand_inertia(before: ArmState, after: ArmState) -> Array:
    """The mean force that has gone into speeding the hand up, and so has not reached the wrist."""
    gain, passed = after.twist - before.twist, max(after.time - before.time, TICK)
    lever = after.pose.rotation.dot((_HAND_X, 0, _HAND_Z))
    force: Array = HAND_PAYLOAD.mass / passed * (gain[:3] + cross(gain[3:], lever))
    return force


class GripLoad:
    """Follows the load on one grasp, tick by tick."""

    def __init__(self, arm: ArmView, friction: float) -> None:
        self._arm, self._friction = arm, friction
        self._time, self._motion = arm.state.time, arm.state.twist.tolist()
        self._strains: deque[float] = deque(maxlen=_BLOW_TICKS)
        self._speeds = deque([norm(arm.state.velocity)], maxlen=_BLOW_TICKS)
        self._note_tare(-inf)
        self._work = 0.0
        self.shear = self.twist = 0.0
        """N in the pads' plane, and N·m about their axis."""

    def gives_way(self, grip: float) -> bool:
        """Call this once a tick, with the force on each finger."""
        arm, row = self._arm, self._arm.state.rows[-1].tolist()
        now, motion = row[sample.TIME], row[sample.TWIST : sample.WRENCH]
        passed, change = now - self._time, [*map(sub, motion, self._motion)]
        self._time, self._motion = now, motion
        if arm.zero is not self._zero:
            self._note_tare(now)
        if now - self._tared < _TARING:
            return False
        self.shear, self.twist = self._on_pads(row, change, passed)
        bearable = 2 * self._friction * grip + _DOUBT
        self._strains.append(strain := hypot(self.shear, self.twist / RUBBING_RADIUS) / bearable)
        if strain < _EASED:
            self._work = 0.0
        else:
            self._work -= whole_load(arm).vector.dot(motion) * passed
        groping = _GROPING[0] < self._speeds[0] < _GROPING[1] and strain < 1
        self._speeds.append(hypot(*motion[:3]))
        if strain <= _NEAR:
            return False
        blow = strain - min(self._strains) > _BLOW and not groping
        return blow or abs(self._work) > bearable * _SLIDE

    def _note_tare(self, time: float) -> None:
        self._zero, self._tared = self._arm.zero, time
        self._taken_off: list[float] = (self._arm.zero - self._arm.bias).tolist()

    def _on_pads(self, row: list[float], change: list[float], passed: float) -> tuple[float, float]:
        """A sample's shear and twist, less what it takes to `change` the hand's own motion.

        Only the tool's x-z plane counts, which leaves so few numbers that plain floats are quicker.
        """
        weight, taken_off = self._arm.carried, self._taken_off
        pose = row[sample.POSE : sample.TWIST]
        gain_x, gain_z, spin = _in_plane(pose, change)
        felt_x, felt_z, felt_twist = _in_plane(pose, row[sample.MEAN_WRENCH :])
        hand = HAND_PAYLOAD.mass / passed if passed else 0.0
        inertia_x, inertia_z = hand * (gain_x + spin * _HAND_Z), hand * (gain_z - spin * _HAND_X)
        force_x = felt_x + taken_off[0] - weight * pose[8] + inertia_x
        force_z = felt_z + taken_off[2] - weight * pose[10] + inertia_z
        twist = felt_twist + taken_off[4] + _HAND_Z * inertia_x - _HAND_X * inertia_z
        return hypot(force_x, force_z), abs(twist)


def _in_plane(pose: list[float], six: list[float]) -> tuple[float, float, float]:
    """A wrench or a twist along a pose's x and z, and about its y. The pose is given by rows."""
    x, y, z, rx, ry, rz = six
    return (
        pose[0] * x + pose[4] * y + pose[8] * z,
        pose[2] * x + pose[6] * y + pose[10] * z,
        pose[1] * rx + pose[5] * ry + pose[9] * rz,
    )
