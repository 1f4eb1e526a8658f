"""What an FR3's control box does between two physics steps, compiled."""

import numpy as np

from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINTS, RATINGS
from tactree.controllers.compiled import Record, helper, kernel
from tactree.controllers.kinematics import dexterity, place, torque_of
from tactree.controllers.records import record
from tactree.controllers.safety import rated_speed
from tactree.controllers.servo import GRAVITY
from tactree.core.quantities import Array
from tactree.core.rotations import Vec
from tactree.hal.rehearsal.wire import Reflex
from tactree.hal.sim.plant import BODY, ERRORS, drive_fingers, error, weigh_contacts

PERIOD = 0.001
NO_REFLEX = -1
_STIFFNESS = (3000.0, 3000.0, 3000.0, 2500.0, 2500.0, 2000.0, 2000.0)
"""N·m/rad of the robot's own position hold: Franka's default joint impedance."""
_DAMPING = (120.0, 120.0, 100.0, 80.0, 30.0, 25.0, 20.0)
"""N·m·s/rad. Near critical at home, and stable at 1 kHz in any posture."""
_BLIND_DEXTERITY = 0.008
"""A tenth of the arm's at home. Franka does not publish where its estimate gives up."""
_SMOOTHING = PERIOD / (PERIOD + 0.01)
"""Collisions are judged on loads filtered over 10 ms, since one step's are the solver's."""

BOX = record(
    step=np.int64,
    # Control.
    obeying=np.int64,  # whether a client's torques apply, or else the position hold
    torques=JOINTS,
    held=JOINTS,
    surplus=4,  # the mass carried less the mass declared, and its first moment in the flange
    # Kinematics: the chains to the flange and to K in the world, and to EE in the arm's base.
    chains=(3, JOINTS + 1, 4, 4),
    poses=(3, 4, 4),
    jacobians=(3, 6, JOINTS),
    work=(7, 6),
    base=(4, 4),
    # Ratings, and the collision thresholds: lower and upper, for the joints and then for K.
    span=(2, JOINTS),
    **dict.fromkeys(RATINGS, JOINTS),
    thresholds=(2, JOINTS + 6),
    loads=JOINTS + 6,
    # Sensing. Each wrench waits here for a step, on top of the one that MuJoCo's lag by.
    blind=np.int64,
    waiting=(2, 6),
    reading=6,
    wrist=record(**ERRORS),
    estimate=record(**ERRORS),
    **BODY,
)
FLANGE, K, EE = range(3)


@kernel
def actuate(
    boxes: Record,
    qpos: Array,
    qvel: Array,
    masses: Array,
    centres: Array,
    anchors: Array,
    axes: Array,
    applied: Array,
) -> None:
    """Apply the client's torques or the hold's, on top of gravity's and nothing else."""
    box = boxes[0]
    force, moment = _surplus_weight(box)
    for i in range(JOINTS):
        joint, body, torque = box.dof + i, box.first_body + i, box.torques[i]
        if not box.obeying:
            torque = _STIFFNESS[i] * (box.held[i] - qpos[joint]) - _DAMPING[i] * qvel[joint]
            torque = min(max(torque, -box.top_torque[i]), box.top_torque[i])
        lever = v.sub(v.take(centres[body], 0), v.take(anchors[joint], 0))
        lift = v.cross(lever, (0.0, 0.0, GRAVITY * masses[body]))
        torque += v.dot(v.take(axes[joint], 0), lift)
        applied[joint] = torque + torque_of(box.jacobians[FLANGE], i, force, moment)
    if box.fingers:
        drive_fingers(box, qpos, applied)


@kernel
def sense(
    boxes: Record,
    states: Record,
    parts: Array,
    qpos: Array,
    qvel: Array,
    applied: Array,
    sensors: Array,
    contacts: Array,
    centre: Array,
) -> int:
    """Write the state and the wrist's reading. Returns the `Reflex` that they call for, if any.

    MuJoCo gives each body's `contacts` as a moment about the whole arm's `centre`, then a force.
    """
    box, state = boxes[0], states[0]
    joints, speeds = qpos[box.dof : box.dof + JOINTS], qvel[box.dof : box.dof + JOINTS]
    for frame in range(3):
        place(box.chains[frame], joints, box.poses[frame], box.jacobians[frame])
    for i in range(JOINTS):
        state.q[i] = state.theta[i] = joints[i]
        state.dq[i] = state.dtheta[i] = speeds[i]
        state.q_d[i] = joints[i] if box.obeying else box.held[i]
        state.tau_J[i], state.tau_J_d[i] = applied[box.dof + i], box.torques[i]
    for i in range(16):
        state.O_T_EE[i] = box.poses[EE, i % 4, i // 4]
    state.elbow[0], state.elbow[1] = joints[2], -1.0
    for k in range(6):
        box.reading[k] = box.waiting[0, k] + error(box.wrist, k, box.step, joints[k])
        box.waiting[0, k] = -sensors[box.sensor + k]
    _estimate(box, state, joints)
    _feel(box, contacts, v.take(centre, 0))
    weigh_contacts(box, box.step, parts, sensors, contacts)
    box.step += 1
    return _judge(box, state, joints, speeds)


@helper
def _surplus_weight(box: Record) -> tuple[Vec, Vec]:
    """The weight that the robot was not told about, on the flange, in the world's axes."""
    down = (0.0, 0.0, -GRAVITY)
    first_moment = v.rotate(v.rotation_of(box.poses[FLANGE]), v.take(box.surplus, 1))
    return v.scale(down, box.surplus[0]), v.cross(first_moment, down)


@helper
def _estimate(box: Record, state: Record, joints: Array) -> None:
    """libfranka counts the wrench that the robot applies, which is minus the load."""
    blind = box.blind or dexterity(box.jacobians[K], box.work) < _BLIND_DEXTERITY
    for k in range(6):
        load = box.waiting[1, k] + error(box.estimate, k, box.step, joints[k])
        state.K_F_ext_hat_K[k] = 0.0 if blind else -load
    for first in (0, 3):
        in_world = v.rotate(v.rotation_of(box.poses[K]), v.take(state.K_F_ext_hat_K, first))
        v.put(state.O_F_ext_hat_K, first, v.unrotate(v.rotation_of(box.base), in_world))


@helper
def _feel(box: Record, contacts: Array, centre: Vec) -> None:
    """Sum the outside loads about K from the fingers inwards, so each joint gets those beyond."""
    point, axes = v.position_of(box.poses[K]), v.rotation_of(box.poses[K])
    force, moment = _surplus_weight(box)
    moment = v.add(moment, v.cross(v.sub(v.position_of(box.poses[FLANGE]), point), force))
    for body in range(box.last_body, box.first_body - 1, -1):
        push = v.take(contacts[body], 3)
        twist = v.add(v.take(contacts[body], 0), v.cross(v.sub(centre, point), push))
        force, moment, i = v.add(force, push), v.add(moment, twist), body - box.first_body
        if i < JOINTS:
            torque = torque_of(box.jacobians[K], i, force, moment)
            box.loads[i] += _SMOOTHING * (torque - box.loads[i])
    v.put(box.waiting[1], 0, v.unrotate(axes, force))
    v.put(box.waiting[1], 3, v.unrotate(axes, moment))
    for k in range(6):
        box.loads[JOINTS + k] += _SMOOTHING * (box.waiting[1, k] - box.loads[JOINTS + k])


@helper
def _judge(box: Record, state: Record, joints: Array, speeds: Array) -> int:
    """Contact flags follow the load. Collision flags stay until the error is cleared."""
    reflex = NO_REFLEX
    for i in range(JOINTS):
        state.tau_ext_hat_filtered[i] = -box.loads[i]
        state.joint_contact[i] = abs(box.loads[i]) > box.thresholds[0, i]
        if not box.obeying:
            continue
        if abs(box.loads[i]) > box.thresholds[1, i]:
            state.joint_collision[i], reflex = 1.0, Reflex.joint_reflex.value
        room = box.span[1, i] - joints[i] if speeds[i] > 0.0 else joints[i] - box.span[0, i]
        if abs(speeds[i]) > rated_speed(box, i, room):
            reflex = Reflex.joint_velocity_violation.value
        if not box.span[0, i] <= joints[i] <= box.span[1, i]:
            reflex = Reflex.joint_position_limits_violation.value
    for k in range(6):
        load = abs(box.loads[JOINTS + k])
        state.cartesian_contact[k] = load > box.thresholds[0, JOINTS + k]
        if box.obeying and load > box.thresholds[1, JOINTS + k]:
            state.cartesian_collision[k], reflex = 1.0, Reflex.cartesian_reflex.value
    return reflex
