"""The servo's outer loop: once a tick, plan how the reference moves until the next.

The reference is a set of joint angles, so it is always a posture that the arm can take. Its
acceleration is constant over a tick, which turns a staircase of targets into a smooth motion.

On a motion axis it chases the target. With error e and speed u per tick, the next speed is
(1 − p)² e − ((1 − p)² / 2 − p²) u, which puts both poles of the chase at p.

On a force axis it moves at rate × (felt − wanted) / stiffness. The spring then builds up the
missing force at that rate, and friction in the joints leaves no error.
"""

from math import copysign, sqrt

from tactree.controllers import coupling, gains, safety
from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINTS
from tactree.controllers.catching_up import (
    ANGULAR,
    JOINTWISE,
    LINEAR,
    allowed_share,
    fall_behind,
    watch_target,
)
from tactree.controllers.compiled import Record, helper
from tactree.controllers.gains import INERTIA, JOINT_INERTIA, STIFFNESS
from tactree.controllers.kinematics import place, steer, twist_of
from tactree.controllers.records import CARTESIAN, FOLLOW, HOLD, JOINT, LEAD
from tactree.core.rotations import Vec

_POLE = 0.25
"""A lag of two ticks, yet a late target on a real robot causes no jolt."""
_CHASE = (1 - _POLE) ** 2
_EASE = _CHASE / 2 - _POLE**2
_CATCH_UP, _CATCH_UP_BRAKING = 30.0, 4.0
"""1/s and rad/s² at which a follower makes up what the limits have cost it."""
_WARY = 0.5
"""s in which feedforward and dampers come to follow the reference again, after a load held it back.
If they did so as soon as the tool bounced off, they would drive it into the next blow."""
_ONES = (1.0, 1.0, 1.0)


@helper
def plan(servo: Record, mode: int) -> None:
    """Take up the command, and set the reference's accelerations for a tick; in a pair, a cycle."""
    command, reference, wish = servo.command, servo.reference, servo.wish
    tick = servo.setup.period * (servo.setup.cycles if mode < LEAD else 1)
    if command.holds != servo.holds or (mode == HOLD and servo.mode != HOLD):
        let_go(servo)
    servo.mode, servo.holds = mode, command.holds
    _set_springs(servo)
    if mode == LEAD:
        coupling.tether(servo)
        return
    safety.leash(servo)
    watch_target(servo, tick)

    for i in range(JOINTS):
        wish[i] = 0.0
    if mode == CARTESIAN:
        linear, angular = _wished_twist(servo, tick)
        home = servo.setup.home
        steer(reference.jacobian, linear, angular, reference.joints, home, wish, servo.work)
    elif mode == JOINT:
        _wish_joints(servo, tick)
    elif mode == FOLLOW:
        _wish_leader(servo)
    safety.confine(servo, wish)
    # A follower has no feedforward, and its leader would feel it lag.
    servo.wary = 0.0 if mode == FOLLOW else max(servo.wary - tick / _WARY, 0.0)
    if safety.yield_to_load(servo, wish):
        safety.confine(servo, wish)
        fall_behind(servo)
        servo.wary = 1.0
    servo.feedforward *= 1.0 - servo.wary
    for k in range(6):
        servo.leading[k] *= 1.0 - servo.wary
    _accelerate(servo, tick)


@helper
def let_go(servo: Record) -> None:
    """Put the reference, at rest, where the arm is. The spring then pushes on nothing."""
    reference, servo.behind = servo.reference, 0
    for i in range(JOINTS):
        reference.joints[i] = servo.arm.joints[i]
        reference.speeds[i] = servo.accelerations[i] = 0.0
    place(servo.setup.chain, reference.joints, reference.pose, reference.jacobian)


@helper
def advance(servo: Record) -> None:
    """Move the reference on by one cycle."""
    reference, period = servo.reference, servo.setup.period
    for i in range(JOINTS):
        reference.joints[i] += period * (reference.speeds[i] + period * servo.accelerations[i] / 2)
        reference.speeds[i] += period * servo.accelerations[i]
    place(servo.setup.chain, reference.joints, reference.pose, reference.jacobian)


@helper
def _set_springs(servo: Record) -> None:
    """Force feedback runs through the spring alone; through damper or inertia it would ring."""
    command, cartesian = servo.command, servo.mode == CARTESIAN
    framed = cartesian and command.framed
    v.put_pose(servo.axes, v.rotation_of(command.frame) if framed else v.exp(v.ZERO), v.ZERO)
    own = cartesian or servo.mode == FOLLOW
    servo.jointwise = servo.mode == JOINT or (servo.mode == FOLLOW and command.diagonal > 0)
    # In contact a follower's feedforward would come back to the leader as a force.
    servo.feedforward = 0.0 if servo.mode == FOLLOW else 1.0
    servo.firmness = 1.0
    for k in range(6):
        forced = cartesian and command.force_axes[k] > 0.0
        servo.stiffness[k] = command.stiffness[k] if own and not forced else STIFFNESS[k]
        servo.damping[k] = _damping(servo.stiffness[k], INERTIA[k])
        servo.leading[k] = 0.0 if forced else 1.0
        servo.feedforward *= servo.leading[k]
        servo.firmness = min(servo.firmness, servo.stiffness[k] / STIFFNESS[k])
    for i in range(JOINTS):
        servo.joint_stiffness[i] = command.joint_stiffness[i]
        servo.joint_damping[i] = _damping(command.joint_stiffness[i], JOINT_INERTIA[i])
        if servo.jointwise:
            share = command.joint_stiffness[i] / gains.JOINT_STIFFNESS[i]
            servo.firmness = min(servo.firmness, share)


@helper
def _damping(stiffness: float, inertia: float) -> float:
    return 2.0 * gains.DAMPING_RATIO * sqrt(stiffness * inertia)


@helper
def _wished_twist(servo: Record, tick: float) -> tuple[Vec, Vec]:
    """The motion/force law. It works in the frame's axes and about the frame's origin."""
    command, reference, axes = servo.command, servo.reference, v.rotation_of(servo.axes)
    aimed_lever = v.ZERO
    if command.framed:
        aimed_lever = v.sub(v.position_of(command.frame), v.position_of(command.pose))
    in_tool = v.unrotate(v.rotation_of(command.pose), aimed_lever)
    lever = v.rotate(v.rotation_of(reference.pose), in_tool)

    shift, turn = v.gap(reference.pose, command.pose)
    shift = v.unrotate(axes, v.add(shift, v.sub(aimed_lever, lever)))
    linear, angular = twist_of(reference.jacobian, reference.speeds)
    linear = v.unrotate(axes, v.add(linear, v.cross(angular, lever)))
    force = v.take(servo.felt, 0)
    torque = v.sub(v.take(servo.felt, 3), v.cross(lever, force))

    # Turning about a distant origin strains the linear spring too.
    turn_stiffness = STIFFNESS[3] + STIFFNESS[0] * v.dot(lever, lever)
    give = v.sub(v.unrotate(axes, force), v.take(command.wrench, 0))
    give = v.scale(give, gains.FORCE_RATE / STIFFNESS[0])
    twist = v.sub(v.unrotate(axes, torque), v.take(command.wrench, 3))
    twist = v.scale(twist, gains.TORQUE_RATE / turn_stiffness)

    moving, turning = v.take(servo.leading, 0), v.take(servo.leading, 3)
    linear = _chase(v.times(moving, shift), v.times(moving, linear), gains.ACCELERATION, tick)
    linear = v.add(
        v.scale(linear, allowed_share(servo, LINEAR, v.norm(linear))),
        v.clip(v.times(v.sub(_ONES, moving), give), gains.SEEK_SPEED),
    )
    turn = v.times(turning, v.unrotate(axes, turn))
    angular = v.times(turning, v.unrotate(axes, angular))
    angular = _chase(turn, angular, gains.TURN_ACCELERATION, tick)
    angular = v.add(
        v.scale(angular, allowed_share(servo, ANGULAR, v.norm(angular))),
        v.clip(v.times(v.sub(_ONES, turning), twist), gains.SEEK_TURN_SPEED),
    )
    linear, angular = v.rotate(axes, linear), v.rotate(axes, angular)
    return v.sub(linear, v.cross(angular, lever)), angular


@helper
def _chase(error: Vec, speed: Vec, acceleration: float, tick: float) -> Vec:
    wish = v.sub(v.scale(error, _CHASE / tick), v.scale(speed, _EASE))
    return v.clip(wish, safety.stopping_speed(v.norm(error), acceleration))


@helper
def _wish_joints(servo: Record, tick: float) -> None:
    reference, fastest = servo.reference, 0.0
    for i in range(JOINTS):
        servo.spare[i] = error = servo.command.joints[i] - reference.joints[i]
        speed = error * _CHASE / tick - reference.speeds[i] * _EASE
        most = safety.stopping_speed(abs(error), gains.JOINT_ACCELERATION)
        servo.wish[i] = copysign(min(abs(speed), most), speed)
        fastest = max(fastest, abs(servo.wish[i]))
    # The tool's acceleration is limited too, so the joints must brake in time for that.
    distance, _ = twist_of(reference.jacobian, servo.spare)
    linear, _ = twist_of(reference.jacobian, servo.wish)
    keep = v.share(v.norm(linear), safety.stopping_speed(v.norm(distance), gains.ACCELERATION))
    keep = min(keep, allowed_share(servo, JOINTWISE, fastest))
    for i in range(JOINTS):
        servo.wish[i] *= keep


@helper
def _wish_leader(servo: Record) -> None:
    for i in range(JOINTS):
        error = servo.heard.joints[i] - servo.reference.joints[i]
        gain = min(_CATCH_UP * abs(error), safety.stopping_speed(abs(error), _CATCH_UP_BRAKING))
        servo.wish[i] = servo.heard.speeds[i] + copysign(gain, error)


@helper
def _accelerate(servo: Record, tick: float) -> None:
    accelerations, effort = servo.accelerations, 0.0
    for i in range(JOINTS):
        accelerations[i] = (servo.wish[i] - servo.reference.speeds[i]) / tick
        effort = max(effort, abs(accelerations[i]) / gains.JOINT_ACCELERATION)
    linear, angular = twist_of(servo.reference.jacobian, accelerations)
    effort = max(
        effort, v.norm(linear) / gains.ACCELERATION, v.norm(angular) / gains.TURN_ACCELERATION
    )
    for i in range(JOINTS):
        accelerations[i] *= v.share(effort, 1.0)
    # A soft spring could not hold a blocked tool against all that brakes the reference.
    servo.feedforward *= v.share(min(effort, 1.0), servo.firmness)
