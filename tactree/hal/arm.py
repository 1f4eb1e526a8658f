"""The arm, as skills see it on every back end."""

from __future__ import annotations

import math
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from tactree.controllers import gains, sample
from tactree.controllers.arm_model import JOINTS, ArmModel
from tactree.controllers.limits import Limits
from tactree.core.errors import PROTECTIVE_STOP, Failure, suggest
from tactree.core.geometry import Pose, Wrench, frozen
from tactree.core.quantities import Array
from tactree.hal.device import Actuator, Device
from tactree.hal.envelope import Envelope
from tactree.hal.gripper import Gripper

AXES = ("x", "y", "z", "rx", "ry", "rz")
STIFFNESS = frozen(gains.STIFFNESS)
JOINT_STIFFNESS = frozen(gains.JOINT_STIFFNESS)
_MOST_WEIGHT = 22.0
"""N. A Franka's payload of 3 kg, less its hand."""
FOLLOWER_STIFFNESS = frozen((2000.0, 2000.0, 2000.0, 30.0, 30.0, 30.0))
"""The default and the most. With stiffer springs a pair chatters on a rigid surface."""
_FOLLOWER_JOINT_STIFFNESS = frozen(JOINT_STIFFNESS / 2)
MOST_VISCOSITY = 2.0
"""N·m·s/rad that a leader makes up for. What exceeds the true friction would drive the joint."""
_NO_WRENCH = frozen(np.zeros(6))


class ArmState:
    """One instant of an arm, in base axes. It never changes; the next tick brings a new one."""

    __slots__ = ("_load", "_pose", "_row", "_rows", "_wrench")

    def __init__(self, rows: Array) -> None:
        """`rows` are the servo's read-only samples since the last tick, the newest last."""
        self._rows = rows
        self._row: Array = rows[-1]
        # Each is made once, for the several skills that ask in one tick.
        self._pose: Pose | None = None
        self._wrench: Wrench | None = None
        self._load: float | None = None

    @property
    def rows(self) -> Array:
        """The raw samples, in the columns of `tactree.controllers.sample`."""
        return self._rows

    @property
    def time(self) -> float:
        return self._row.item(sample.TIME)

    @property
    def joints(self) -> Array:
        return self._row[sample.ANGLES : sample.SPEEDS]

    @property
    def joint_speeds(self) -> Array:
        return self._row[sample.SPEEDS : sample.POSE]

    @property
    def pose(self) -> Pose:
        """The tool's pose. Its z axis points out of the hand, and the fingers close along y."""
        if self._pose is None:
            self._pose = Pose.from_matrix(self._row[sample.POSE : sample.TWIST].reshape(4, 4))
        return self._pose

    @property
    def position(self) -> Array:
        return self._row[sample.POSE + 3 : sample.POSE + 12 : 4]

    @property
    def twist(self) -> Array:
        """The velocity, then the angular velocity."""
        return self._row[sample.TWIST : sample.WRENCH]

    @property
    def velocity(self) -> Array:
        return self._row[sample.TWIST : sample.TWIST + 3]

    @property
    def angular_velocity(self) -> Array:
        return self._row[sample.TWIST + 3 : sample.WRENCH]

    @property
    def wrench(self) -> Wrench:
        """What the world applies to the tool, about the tool point: the mean over this tick."""
        if self._wrench is None:
            self._wrench = Wrench.from_vector(self._row[sample.MEAN_WRENCH :], self.position)
        return self._wrench

    @property
    def load(self) -> float:
        """N. The same as `wrench.magnitude`, and quicker for a watcher that needs no more."""
        if self._load is None:
            item, x = self._row.item, sample.MEAN_WRENCH
            self._load = math.hypot(item(x), item(x + 1), item(x + 2))
        return self._load

    @property
    def samples(self) -> list[ArmState]:
        """The state at each servo cycle since the last tick, each with its own wrench."""
        rows = self._rows.copy()
        rows[:, sample.MEAN_WRENCH :] = rows[:, sample.WRENCH : sample.MEAN_WRENCH]
        return [ArmState(row) for row in frozen(rows[:, np.newaxis])]


class Hold(NamedTuple):
    """Stay at the measured pose, without pushing."""


class CartesianTarget(NamedTuple):
    """The arguments of `Arm.track`, each in full. Six numbers go in the order of `AXES`."""

    pose: Pose
    stiffness: Array
    wrench: Array
    force_axes: tuple[bool, ...]
    frame: Pose | None


class JointTarget(NamedTuple):
    """The arguments of `Arm.track_joints`."""

    joints: Array
    stiffness: Array


class Lead(NamedTuple):
    """The arguments of `Arm.lead`."""

    partner: ArmView
    viscosity: Array


class Follow(NamedTuple):
    """The arguments of `Arm.follow`."""

    partner: ArmView
    stiffness: Array
    joint_stiffness: Array | None


ArmTarget: TypeAlias = Hold | CartesianTarget | JointTarget | Lead | Follow


class ArmView(Device):
    """An arm to read but not to command."""

    state: ArmState

    def __init__(self, name: str, model: ArmModel, limits: Limits) -> None:
        super().__init__(name)
        self.model = model
        self.limits = limits
        self.stopped = ""
        """While the robot's own reflex holds the arm, its cause. Targets are ignored meanwhile."""
        self.zero = _NO_WRENCH
        """What `tare` takes off the wrench, about the tool point and in the tool's axes."""
        self.bias = _NO_WRENCH
        """What an empty hand last read with no tare, in the same terms. `pick` notes it."""
        self.torques = np.zeros(JOINTS)
        """N·m, without gravity. The servo's newest, overwritten in place and not recorded."""

    @property
    def carried(self) -> float:
        """N. The weight of the part in the hand, once `tare` has weighed it."""
        return 0.0


class Arm(ArmView, Actuator):
    """A torque-controlled arm. A target stays in force until the next one.

    Whatever the target, the servo approaches it within the cell's `limits`.
    """

    def __init__(self, name: str, model: ArmModel, limits: Limits) -> None:
        super().__init__(name, model, limits)
        self.target: ArmTarget = Hold()
        self.holds = 0
        """Counts calls of `hold`, so that the servo hears of one that a later target replaced."""
        self.resets = self.resets_done = 0
        """How often `reset_stop` was called, and how many of those the back end has carried out."""
        self.gripper: Gripper | None = None
        """The one that this arm carries."""
        self.envelope = Envelope()
        """Its shapes and the cell's keep-out volumes, against which motions are checked."""
        self._weighed: tuple[int | None, float] = (None, 0.0)

    def track(
        self,
        pose: Pose,
        *,
        stiffness: ArrayLike | None = None,
        wrench: Wrench | ArrayLike | None = None,
        force_axes: str | Iterable[str] = "",
        frame: Pose | None = None,
    ) -> None:
        """Pull the tool towards `pose` by a spring, but control the force on `force_axes`.

        Args:
            pose: Where the tool should be. On a force axis it is ignored.
            stiffness: One number for x, y and z; a pair, with one for the rotations; or six.
            wrench: What the tool should feel on the force axes, so +5 N in z presses *down*. A
                force, a force and a torque as six numbers, or a `Wrench`. Zero by default.
            force_axes: Any of x, y, z, rx, ry and rz, as in "z rx ry" or ["z", "rx", "ry"].
            frame: Whose axes the three above use, and about whose origin torques are taken and
                yielded to. That origin rides with the tool, as it stands to `pose`. By default,
                the base's axes at the tool point.
        """
        if not isinstance(pose, Pose) or not _finite(pose.matrix):
            raise ValueError(f"{self.name}.track needs a finite Pose; got {pose!r}")
        if frame is not None and not _finite(frame.matrix):
            raise ValueError(f"{self.name}.track needs a finite frame; got {frame!r}")
        axes = _force_mask(force_axes if isinstance(force_axes, str) else " ".join(force_axes))
        if wrench is not None and not any(axes):
            raise ValueError('a wrench needs force_axes to act on, such as force_axes="z"')
        self.target = CartesianTarget(
            pose,
            STIFFNESS if stiffness is None else _six_stiffnesses(stiffness),
            _NO_WRENCH if wrench is None else _six_loads(wrench, frame),
            axes,
            frame,
        )

    def track_joints(self, joints: ArrayLike, *, stiffness: ArrayLike | None = None) -> None:
        """Pull each joint towards its angle by a spring. `stiffness` is one number or seven."""
        angles = frozen(joints)
        if angles.shape != (JOINTS,) or not _finite(angles):
            raise ValueError(f"{self.name}.track_joints needs 7 finite angles; got {joints!r}")
        springs = JOINT_STIFFNESS if stiffness is None else _capped(stiffness, JOINT_STIFFNESS)
        self.target = JointTarget(angles, springs)

    def lead(self, follower: ArmView, *, viscosity: ArrayLike = 0.0) -> None:
        """Give way to a person's hand, and let it feel what the follower touches.

        Both arms hold unless the other plays its part, and until their joints agree within 3°.

        Args:
            follower: The arm that is told to `follow` this one.
            viscosity: N·m·s/rad of friction to make up for, as one number or seven.
        """
        self.target = Lead(self._other(follower), viscosities(viscosity))

    def follow(
        self,
        leader: ArmView,
        *,
        stiffness: ArrayLike | None = None,
        joint_stiffness: ArrayLike | None = None,
    ) -> None:
        """Be pulled towards the joint angles of an arm that is told to `lead` this one.

        Args:
            leader: The servos exchange their states in every cycle.
            stiffness: Of the spring at the tool, as for `track`, up to `FOLLOWER_STIFFNESS`.
            joint_stiffness: Springs in the joints, in its place. At most half of `track_joints`'.
        """
        spring = STIFFNESS if stiffness is None else _six_stiffnesses(stiffness)
        most = _FOLLOWER_JOINT_STIFFNESS
        springs = None if joint_stiffness is None else _capped(joint_stiffness, most)
        self.target = Follow(self._other(leader), _capped(spring, FOLLOWER_STIFFNESS), springs)

    def _other(self, partner: ArmView) -> ArmView:
        if partner is self or not isinstance(partner, ArmView):
            raise ValueError(f"{self.name} needs another arm to pair with")
        return partner

    def hold(self) -> None:
        """Stay at the measured pose, without pushing."""
        self.target = Hold()
        self.holds += 1

    @property
    def resetting(self) -> bool:
        return self.resets != self.resets_done

    def reset_stop(self) -> None:
        """Ask for a protective stop to be cleared. Wait while the arm is `resetting`."""
        self.hold()
        self.resets += 1

    def tare(self, reading: ArrayLike | None = None) -> None:
        """From the next tick on, count `reading` (six numbers; the present wrench) as zero.

        With a part in the hand, a downward force is its weight. The servo then carries that, so
        that the tool does not sag, for as long as the part is held.
        """
        loads = np.reshape(self.state.wrench.vector if reading is None else reading, (2, 3))
        if self.gripper is not None and self.gripper.state.holding:
            weight = min(max(self.carried - loads.item(2), self.carried), _MOST_WEIGHT)
            loads = loads + ((0, 0, weight - self.carried), (0, 0, 0))
            self._weighed = (self.gripper.target.number, weight)
        self.zero = frozen(self.zero + (loads @ self.state.pose.rotation).ravel())

    @property
    def carried(self) -> float:
        grasp, weight = self._weighed
        gripper = self.gripper
        if gripper and gripper.target.number == grasp and gripper.state.holding:
            return weight
        return 0.0


def protective_stop(arm: ArmView) -> Failure:
    """The failure of whatever would move an arm that its own reflex has stopped."""
    cause = f"the robot's own reflex has stopped {arm.name} ({arm.stopped})"
    cure = 'it moves again after reset_stop, which the shipped tree "reset" runs'
    return Failure(PROTECTIVE_STOP, f"{cause}; {cure}")


def viscosities(given: ArrayLike) -> Array:
    """One for each joint. Raises `ValueError` unless a leader may make up for them."""
    values = np.ravel(given).astype(float)
    if len(values) not in (1, JOINTS) or not ((values >= 0) & (values <= MOST_VISCOSITY)).all():
        span = f"from 0 to {MOST_VISCOSITY:g} N·m·s/rad"
        raise ValueError(f"viscosity needs one number or seven, {span}; got {given!r}")
    return frozen(values * np.ones(JOINTS))


def _finite(values: Array) -> bool:
    """Several times quicker than `isfinite(values).all()`, on a path that runs every tick."""
    size = math.hypot(*values.ravel().tolist())
    return math.isfinite(size * size)


@lru_cache(maxsize=256)
def _force_mask(names: str) -> tuple[bool, ...]:
    chosen = names.replace(",", " ").split()
    for name in chosen:
        if name not in AXES:
            raise ValueError(f'there is no force axis "{name}"; {suggest(name, AXES)}')
    return tuple(axis in chosen for axis in AXES)


def _six_stiffnesses(stiffness: ArrayLike) -> Array:
    values = np.ravel(stiffness)
    if len(values) == 1:
        values = np.array((values[0], STIFFNESS[3]))
    return _capped(values.repeat(3) if len(values) == 2 else values, STIFFNESS)


def _capped(stiffness: ArrayLike, most: Array) -> Array:
    values = np.asarray(stiffness, dtype=float)
    if values.shape not in ((), most.shape) or not (values >= 0).all():
        raise ValueError(f"stiffness needs {len(most)} numbers, none negative; got {stiffness!r}")
    return frozen(np.minimum(values, most))


def _six_loads(wrench: Wrench | ArrayLike, frame: Pose | None) -> Array:
    if isinstance(wrench, Wrench):
        loads = wrench.vector.reshape(2, 3)
        wrench = (loads if frame is None else loads @ frame.rotation).ravel()
    values = np.asarray(wrench, dtype=float)
    if values.shape not in ((3,), (6,)) or not _finite(values):
        raise ValueError(f"wrench needs three or six finite numbers; got {wrench!r}")
    six = np.zeros(6)
    six[: len(values)] = values
    six.setflags(write=False)
    return six
