"""The safety limits, compiled. They bind the reference, and then the torques that follow it."""

from math import sqrt

from tactree.controllers import gains
from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINT_MARGIN, JOINTS, LEAST_DEXTERITY
from tactree.controllers.compiled import Record, helper
from tactree.controllers.gains import STIFFNESS
from tactree.controllers.kinematics import dexterity, place, resolve, twist_of
from tactree.controllers.records import CARTESIAN
from tactree.core.quantities import Array
from tactree.core.rotations import Vec

LEASH = 0.1
"""m. The furthest that the reference may lead the arm, however soft the spring."""
TURN_LEASH = 0.5
"""rad. Likewise."""
REACH = 0.6
"""m. A typical lever, which turns the force limit into a limit on each joint's spring."""
SPEED_SHARE = 0.8
"""Of each joint's top speed. The rest is left for the arm to catch up with."""
BRAKING_SHARE = 0.7
"""Of the top acceleration, so that a stop planned with it does not overshoot."""
_WALL_BRAKING = 1.5
"""m/s² towards the workspace's boundary. The arm follows this without overshooting."""
_WALL_SLACK = 0.0005
"""m"""
_SINGULAR_BRAKING = 3.0
"""rad/s² towards a singularity, whose distance is only an estimate."""
_PROBE = 0.001
"""rad. The step over which the dexterity's slope is taken."""
_CREEP_RATE = 10.0
"""1/s. The last of a distance is closed at this rate, so that the braking fades out."""
_STOP_DAMPING = 0.02
"""s. The damping of the virtual end stops, per unit of their stiffness."""
_MOST_LAG = 0.03
"""s. A sixth of the stiff arm's period of swing. Ordinary moves and touches stay below it."""
_MOST_SLACK = 0.75
_FIRMING = 1.0
"""s in which slack springs would go from nothing to their full frequency."""


@helper
def stopping_speed(distance: float, acceleration: float) -> float:
    """The top speed from which one can stop within `distance`."""
    return sqrt(2.0 * BRAKING_SHARE * acceleration * max(distance, 0.0))


@helper
def rated_speed(ratings: Record, joint: int, distance: float) -> float:
    """The most that the robot itself lets a joint move at, towards a stop this far away."""
    stoppable = sqrt(2.0 * ratings.braking[joint] * max(distance, 0.0))
    return float(min(ratings.top_speed[joint], max(stoppable - ratings.speed_offset[joint], 0.0)))


@helper
def leash(servo: Record) -> None:
    """Draw the reference in until its spring is within the limits, so nothing winds up."""
    setup, arm, reference = servo.setup, servo.arm, servo.reference
    shift, turn = v.gap(arm.pose, reference.pose)
    keep = min(v.share(v.norm(shift), LEASH), v.share(v.norm(turn), TURN_LEASH))
    if servo.jointwise:
        for i in range(JOINTS):
            pull = servo.joint_stiffness[i] * abs(reference.joints[i] - arm.joints[i])
            keep = min(keep, v.share(pull, setup.force * REACH))
    else:
        axes = v.rotation_of(servo.axes)
        force = v.times(v.take(servo.stiffness, 0), v.unrotate(axes, shift))
        torque = v.times(v.take(servo.stiffness, 3), v.unrotate(axes, turn))
        keep = min(keep, v.share(v.norm(force), setup.force), v.share(v.norm(torque), setup.torque))
    if keep < 1.0:
        for i in range(JOINTS):
            reference.joints[i] = arm.joints[i] + keep * (reference.joints[i] - arm.joints[i])
        place(setup.chain, reference.joints, reference.pose, reference.jacobian)


@helper
def yield_to_load(servo: Record, speeds: Array) -> bool:
    """Near a limit, press on only as fast as closes the rest. Returns whether that bit.

    This is force control with the limit as its target, so beyond the limit the tool backs off.
    """
    setup, jacobian = servo.setup, servo.reference.jacobian
    linear, angular = twist_of(jacobian, speeds)
    keep, give = _give_way(v.take(servo.load, 0), linear, setup.force, STIFFNESS[0])
    keep_turn, turn = _give_way(v.take(servo.load, 3), angular, setup.torque, STIFFNESS[3])
    keep = min(keep, keep_turn)
    if keep == 1.0:
        return False
    for i in range(JOINTS):
        speeds[i] *= keep
    if keep == 0.0:
        give, turn = v.clip(give, gains.SEEK_SPEED), v.clip(turn, gains.SEEK_TURN_SPEED)
        resolve(jacobian, give, turn, speeds, servo.work)
    return True


@helper
def _give_way(load: Vec, speed: Vec, limit: float, stiffness: float) -> tuple[float, Vec]:
    """The fraction of `speed` that a load allows, and if none, the speed at which to back off."""
    size = v.norm(load)
    if size < gains.GIVING_WAY * limit:
        return 1.0, v.ZERO
    into, allowed = -v.dot(speed, load) / size, gains.FORCE_RATE * (limit - size) / stiffness
    if allowed >= 0.0 or into <= allowed:
        return (v.share(into, allowed) if into > 0.0 else 1.0), v.ZERO
    return 0.0, v.scale(load, -allowed / size)


@helper
def confine(servo: Record, speeds: Array) -> None:
    """Slow `speeds` to what the speed limits, the joint range and the workspace allow.

    All joints slow by one factor, so the tool keeps to its line and stops where that ends.
    """
    setup, reference = servo.setup, servo.reference
    linear, angular = twist_of(reference.jacobian, speeds)
    keep = min(v.share(v.norm(linear), setup.speed), v.share(v.norm(angular), setup.turn_speed))
    for i in range(JOINTS):
        low, high = setup.span[0, i], setup.span[1, i]
        room = high - reference.joints[i] if speeds[i] > 0.0 else reference.joints[i] - low
        top = rated_speed(setup, i, max(room, 0.0) + JOINT_MARGIN)
        most = min(SPEED_SHARE * top, _approach(room, gains.JOINT_ACCELERATION))
        keep = min(keep, v.share(abs(speeds[i]), most))
    for k in range(3):
        low, high = setup.workspace[0, k], setup.workspace[1, k]
        room = high - reference.pose[k, 3] if linear[k] > 0.0 else reference.pose[k, 3] - low
        # Without some slack, rounding would stop a move that runs along the boundary.
        if abs(linear[k]) > 0.01 * v.norm(linear) or room < -_WALL_SLACK:
            keep = min(keep, v.share(abs(linear[k]), _approach(room, _WALL_BRAKING)))
    if servo.mode == CARTESIAN:
        keep = min(keep, _clear_of_singularity(servo, speeds))
    for i in range(JOINTS):
        speeds[i] *= keep


@helper
def limit_torques(servo: Record, wanted: Array) -> None:
    """Add the virtual end stops, and move the torques towards `wanted` within the arm's ratings.

    All joints share one rate factor, so a sudden push keeps its direction while it builds up.
    """
    setup, arm, keep = servo.setup, servo.arm, 1.0
    for i in range(JOINTS):
        top = setup.top_torque[i]
        beyond = arm.joints[i] - min(max(arm.joints[i], setup.span[0, i]), setup.span[1, i])
        if beyond != 0.0:
            wanted[i] -= top / JOINT_MARGIN * (beyond + _STOP_DAMPING * arm.speeds[i])
        wanted[i] = min(max(wanted[i], -top), top)
        change = abs(wanted[i] - servo.torques[i])
        keep = min(keep, v.share(change, setup.torque_rate * setup.period))
    for i in range(JOINTS):
        servo.torques[i] += keep * (wanted[i] - servo.torques[i])
    _slacken(servo, setup.period / keep)


@helper
def _slacken(servo: Record, lag: float) -> None:
    """Soften the springs and dampers while the rate limit holds the torques `lag` s behind them.

    A late damper feeds a swing, so after a hard knock a stiff arm would never come to rest.
    """
    period = servo.setup.period
    if lag > _MOST_LAG:
        servo.slack += (_MOST_SLACK - servo.slack) * period / _MOST_LAG
    else:
        servo.slack = max(servo.slack - period / _FIRMING, 0.0)


@helper
def _approach(room: float, acceleration: float) -> float:
    return min(stopping_speed(room, acceleration), _CREEP_RATE * max(room, 0.0))


@helper
def _clear_of_singularity(servo: Record, speeds: Array) -> float:
    """The fraction of `speeds` that lets the arm stop before its dexterity runs out."""
    reference, ahead, fastest = servo.reference, servo.ahead, 1e-9
    for i in range(JOINTS):
        fastest = max(fastest, abs(speeds[i]))
    for i in range(JOINTS):
        ahead.joints[i] = reference.joints[i] + _PROBE * speeds[i] / fastest
    place(servo.setup.chain, ahead.joints, ahead.pose, ahead.jacobian)
    now = dexterity(reference.jacobian, servo.work)
    slope = (now - dexterity(ahead.jacobian, servo.work)) / _PROBE
    if slope <= 0.0:
        return 1.0
    return v.share(fastest, _approach((now - LEAST_DEXTERITY) / slope, _SINGULAR_BRAKING))
