"""Bilateral teleoperation: two servos that exchange a `WORD` in every cycle.

    follower   τ = K (qₗ − q) + D (q̇ₗ − q̇)
    leader     τ = τᵢ + B q̇

where τᵢ = Jᵀ w is the torque that contact puts on the follower's joints, and B makes up for the
viscous friction in the leader's. K is diagonal, or else the matrix that a Cartesian spring and the
elbow's spring amount to, so that `Arm.track` can later play the leader's path with the same forces.

The follower takes qₗ through its reference, which the safety limits bind. While they hold the
reference back, a tether holds the leader back too. Otherwise the tether is slack.

A push that is let go turns its springs' energy into speed, which so light a leader would keep for
seconds. So it is damped, by as much as the contact force has just fallen. A steady push, and motion
in free space, are left to the law above.

A wall's force ends as the tool backs off, but a held part's weight never does, and would take a
released pair down to the table. So a downward force fades as the follower's tool sinks under it,
with the brake on, and returns as the tool rises. To the hand, the part seems to land on a cushion.
"""

from tactree.controllers import sample
from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINTS
from tactree.controllers.compiled import Record, helper
from tactree.controllers.kinematics import place, torque_of, twist_of
from tactree.controllers.records import FOLLOW, HOLD, LEAD
from tactree.core.quantities import Array

ALIGNED = 0.05
"""rad. Arms that are further apart in any joint hold, rather than leap together."""
_SLACK, _TURN_SLACK = 0.004, 0.04
"""m and rad. More than the leader gets ahead by while words are on their way."""
_BRAKE, _MOST_BRAKE = 10.0, 150.0
"""N·s/m for each newton that the force has fallen by, and in all: less than a hold's damping."""
_RIPPLE = 2.0
"""N. A fall this small is noise or tremor."""
_FADING = 0.5
"""s in which a force is forgotten."""
_LEVER = 0.1
"""m at which the brake acts on a turn, and the furthest that a weight hangs from the tool."""
_PLAY, _CUSHION = 0.002, 0.01
"""m that the tool sinks before a weight starts to fade, and from there until it is gone."""
_CATCH = 10.0
"""N. The brake takes a landing for a fall of this much more, or a light part would coast on."""
_LIGHTEST = 0.3
"""N. Less is noise, and too little to move a leader against its friction."""
_SMOOTHING = 0.05
"""s over which a weight is judged."""


@helper
def granted_mode(servo: Record) -> int:
    """The command's mode; but an arm whose partner does not play its part holds."""
    mode: int = HOLD if servo.fault else servo.command.mode
    if mode < LEAD:
        return mode
    if not servo.awake or servo.heard.mode != (FOLLOW if mode == LEAD else LEAD):
        return HOLD
    if servo.mode != mode:
        for i in range(JOINTS):
            if abs(servo.heard.joints[i] - servo.arm.joints[i]) > ALIGNED:
                return HOLD
    return mode


@helper
def speak(servo: Record, row: Array) -> None:
    """Write this cycle's word to the partner. `row` is its sample."""
    said, setup = servo.said, servo.setup
    said.mode = servo.command.mode if servo.awake and not servo.fault else HOLD
    if said.mode < LEAD:
        servo.sunk = servo.borne = servo.impulse = 0.0
        return
    motion = servo.reference if said.mode == FOLLOW else servo.arm
    force = v.clip(v.take(row, sample.WRENCH), setup.force)
    moment = v.clip(v.take(row, sample.WRENCH + 3), setup.torque)
    weight = _cushion(servo, -force[2], -row[sample.TWIST + 2])
    force, moment = v.add(force, (0.0, 0.0, weight)), v.sub(moment, v.clip(moment, weight * _LEVER))
    said.brake = _brake(servo, v.norm(force))
    for i in range(JOINTS):
        said.joints[i], said.speeds[i] = motion.joints[i], motion.speeds[i]
        said.contact[i] = torque_of(servo.arm.jacobian, i, force, moment)


@helper
def tether(servo: Record) -> None:
    """Put the leader's reference as far towards the follower's as the slack is exceeded."""
    arm, reference, heard = servo.arm, servo.reference, servo.heard
    place(servo.setup.chain, heard.joints, reference.pose, reference.jacobian)
    shift, turn = v.gap(arm.pose, reference.pose)
    taut = 1.0 - min(v.share(v.norm(shift), _SLACK), v.share(v.norm(turn), _TURN_SLACK))
    for i in range(JOINTS):
        taut = max(taut, 1.0 - v.share(abs(heard.joints[i] - arm.joints[i]), _TURN_SLACK))
    for i in range(JOINTS):
        reference.joints[i] = arm.joints[i] + taut * (heard.joints[i] - arm.joints[i])
        reference.speeds[i] = arm.speeds[i] + taut * (heard.speeds[i] - arm.speeds[i])
        servo.accelerations[i] = 0.0
    place(servo.setup.chain, reference.joints, reference.pose, reference.jacobian)


@helper
def reflect(servo: Record, torques: Array) -> None:
    """Add the leader's law, and its brake."""
    arm, heard = servo.arm, servo.heard
    linear, angular = twist_of(arm.jacobian, arm.speeds)
    drag, turn_drag = v.scale(linear, heard.brake), v.scale(angular, heard.brake * _LEVER**2)
    for i in range(JOINTS):
        torques[i] += heard.contact[i] + servo.command.viscosity[i] * arm.speeds[i]
        torques[i] -= torque_of(arm.jacobian, i, drag, turn_drag)


@helper
def _cushion(servo: Record, load: float, speed: float) -> float:
    """The newtons of `load` that the leader is spared. Both it and `speed` count downwards."""
    sinking = speed if _hanging(servo, load, speed) > _LIGHTEST else -_CUSHION / _FADING
    before = max(servo.sunk - _PLAY, 0.0) / _CUSHION
    servo.sunk = min(max(servo.sunk + sinking * servo.setup.period, 0.0), _PLAY + _CUSHION)
    landed: float = max(servo.sunk - _PLAY, 0.0) / _CUSHION
    servo.borne += _CATCH * max(landed - before, 0.0)
    return landed * max(load, 0.0)


@helper
def _hanging(servo: Record, load: float, speed: float) -> float:
    """`load`, smoothed and less the hand's own inertia, which also pulls down as a descent ends."""
    weight: float = (servo.impulse + servo.setup.payload * speed) / _SMOOTHING
    servo.impulse += (load - weight) * servo.setup.period
    return weight


@helper
def _brake(servo: Record, force: float) -> float:
    """The leader's damping, now that it is given `force` newtons."""
    servo.borne = max(force, servo.borne * (1.0 - servo.setup.period / _FADING))
    fall: float = servo.borne - force
    return min(_BRAKE * max(fall - _RIPPLE, 0.0), _MOST_BRAKE)
