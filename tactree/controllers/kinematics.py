"""Compiled kinematics of a chain of revolute joints. `ArmModel` is their face in Python."""

from math import cos, sin, sqrt

from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINTS, LEAST_DEXTERITY
from tactree.controllers.compiled import Record, helper, lean_kernel
from tactree.core.quantities import Array
from tactree.core.rotations import Vec

DAMPING = 0.01
"""λ of the damped inverse. Far below the arm's usual singular values, which start at 0.1."""
POSTURE_TRAVEL = 0.3
"""m of tool travel over which the spare joint makes most of its way back towards home."""
_STEP = 0.1
"""m or rad. The longest Newton step, over which the Jacobian still holds."""
_ITERATIONS = 100
_TOLERANCE = 1e-6


@helper
def place(chain: Array, joints: Array, pose: Array, jacobian: Array) -> None:
    """Write the tool's pose, and the Jacobian of the tool point in base axes."""
    rotation, position = v.rotation_of(chain[0]), v.position_of(chain[0])
    for i in range(JOINTS):
        for k in range(3):
            jacobian[k, i], jacobian[k + 3, i] = position[k], rotation[k][2]
        c, s = cos(joints[i]), sin(joints[i])
        rotation = v.compose(rotation, ((c, -s, 0.0), (s, c, 0.0), (0.0, 0.0, 1.0)))
        position = v.add(position, v.rotate(rotation, v.position_of(chain[i + 1])))
        rotation = v.compose(rotation, v.rotation_of(chain[i + 1]))
    for i in range(JOINTS):
        origin, axis = column(jacobian, i)
        jacobian[0, i], jacobian[1, i], jacobian[2, i] = v.cross(axis, v.sub(position, origin))
    v.put_pose(pose, rotation, position)


@helper
def column(jacobian: Array, i: int) -> tuple[Vec, Vec]:
    """The twist that joint `i` gives the tool at unit speed."""
    j = jacobian
    return (j[0, i], j[1, i], j[2, i]), (j[3, i], j[4, i], j[5, i])


@helper
def twist_of(jacobian: Array, speeds: Array) -> tuple[Vec, Vec]:
    """J q̇"""
    linear, angular = v.ZERO, v.ZERO
    for i in range(JOINTS):
        along, about = column(jacobian, i)
        linear = v.add(linear, v.scale(along, speeds[i]))
        angular = v.add(angular, v.scale(about, speeds[i]))
    return linear, angular


@helper
def torque_of(jacobian: Array, i: int, force: Vec, moment: Vec) -> float:
    """Row `i` of Jᵀ w"""
    along, about = column(jacobian, i)
    return v.dot(along, force) + v.dot(about, moment)


@helper
def dexterity(jacobian: Array, work: Array) -> float:
    """√det (J Jᵀ + λ² I), which falls towards zero at a singularity.

    Leaves that matrix's Cholesky factor in the 7 × 6 array `work`, with its diagonal inverted.
    """
    volume = 1.0
    for i in range(6):
        for j in range(i + 1):
            entry = DAMPING**2 if i == j else 0.0
            for k in range(JOINTS):
                entry += jacobian[i, k] * jacobian[j, k]
            for k in range(j):
                entry -= work[i, k] * work[j, k]
            work[i, j] = 1.0 / sqrt(entry) if i == j else entry * work[j, j]
        volume *= work[i, i]
    return 1.0 / volume


@helper
def resolve(jacobian: Array, linear: Vec, angular: Vec, speeds: Array, work: Array) -> None:
    """Change `speeds` as little as possible, so that they give the tool this twist.

    q̇ += Jᵀ (J Jᵀ + λ² I)⁻¹ (twist − J q̇). With a zero twist, this projects onto the null space.
    """
    given_linear, given_angular = twist_of(jacobian, speeds)
    x = work[6]
    v.put(x, 0, v.sub(linear, given_linear))
    v.put(x, 3, v.sub(angular, given_angular))
    dexterity(jacobian, work)
    for i in range(6):
        for k in range(i):
            x[i] -= work[i, k] * x[k]
        x[i] *= work[i, i]
    for i in range(5, -1, -1):
        for k in range(i + 1, 6):
            x[i] -= work[k, i] * x[k]
        x[i] *= work[i, i]
    for i in range(JOINTS):
        speeds[i] += torque_of(jacobian, i, v.take(x, 0), v.take(x, 3))


@helper
def steer(
    jacobian: Array, linear: Vec, angular: Vec, joints: Array, home: Array, out: Array, work: Array
) -> None:
    """Joint speeds for a twist, with the spare joint drifting home while the tool travels.

    The servo and the inverse kinematics both steer so, which is why a path that passes the
    reach check is the one that the arm then takes. At rest nothing drifts.
    """
    drift = v.norm(linear) / POSTURE_TRAVEL
    for i in range(JOINTS):
        out[i] = drift * (home[i] - joints[i])
    resolve(jacobian, linear, angular, out, work)


@lean_kernel
def locate(chain: Array, joints: Array, pose: Array, jacobian: Array) -> None:
    place(chain, joints, pose, jacobian)


@lean_kernel
def follow(
    chain: Array, span: Array, home: Array, searches: Record, targets: Array, path: Array
) -> int:
    """Take a `SEARCH` through the poses, noting its joints in `path`. Says how many it reached."""
    at, work = searches[0].at, searches[0].work
    joints, step, pose, jacobian = at.joints, at.speeds, at.pose, at.jacobian
    place(chain, joints, pose, jacobian)
    least = min(LEAST_DEXTERITY, 0.99 * dexterity(jacobian, work))
    for index in range(len(targets)):
        for iteration in range(_ITERATIONS + 1):
            place(chain, joints, pose, jacobian)
            shift, turn = v.gap(pose, targets[index])
            error = max(v.norm(shift), v.norm(turn))
            if error < _TOLERANCE:
                break
            if iteration == _ITERATIONS:
                return index
            part = v.share(error, _STEP)
            steer(jacobian, v.scale(shift, part), v.scale(turn, part), joints, home, step, work)
            for i in range(JOINTS):
                joints[i] = min(max(joints[i] + step[i], span[0, i]), span[1, i])
        if dexterity(jacobian, work) < least:
            return index
        v.copy(joints, path[index])
    return len(targets)


@lean_kernel
def sweep(start: Array, goal: Array, progress: Array, poses: Array) -> None:
    """The poses at these fractions of the straight line, and of the shortest turn, to `goal`."""
    shift, turn = v.gap(start, goal)
    for i in range(len(progress)):
        rotation = v.compose(v.exp(v.scale(turn, progress[i])), v.rotation_of(start))
        v.put_pose(poses[i], rotation, v.add(v.position_of(start), v.scale(shift, progress[i])))
