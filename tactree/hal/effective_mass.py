"""How heavy an arm seems to whatever stops its tool.

    m = |Λ u|    Λ = (J M⁻¹ Jᵀ)⁻¹

for the direction u, the tool point's Jacobian J and the joints' inertia M. That is the worst case,
in which the surface lets the tool neither slide nor tip. It is about 10 kg in the middle of the
workspace, twice that close to the base, and grows without bound towards full stretch.
"""

from itertools import accumulate

import numpy as np

from tactree.controllers.arm_model import JOINTS, ArmModel
from tactree.core.quantities import Array, Direction
from tactree.hal.inertias import ARMATURE, HAND, LINKS

_FLANGE = 0.107
"""m from the last joint."""
_BODIES = (*LINKS["panda"], HAND._replace(centre=(0, 0, _FLANGE + HAND.centre[2])))
"""They stand for any arm's. An FR3 is a few percent heavier."""
_CARRIERS = [*range(JOINTS), JOINTS - 1]
_MOVES = np.tri(JOINTS)[_CARRIERS, :, np.newaxis]
"""Whether each body is moved by each joint."""
_MASSES = np.array([[[body.mass]] for body in _BODIES])
_CENTRES = np.array([[(*body.centre, 1)] for body in _BODIES])
_TENSORS = np.array([body.tensor for body in _BODIES])[:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
_LEAST_MOBILITY = 1e-4 * np.eye(6)
"""1/kg. It keeps the mass finite at a singularity."""


def effective_mass(model: ArmModel, joints: Array, along: Direction) -> Array:
    """kg, for a unit vector. Either argument may have many rows."""
    momentum = _tool_inertia(model, joints)[..., :3, :3] @ np.asarray(along)[..., np.newaxis]
    mass: Array = np.linalg.vector_norm(momentum, axis=(-2, -1))
    return mass


def pinned_inertia(model: ArmModel, joints: Array) -> float:
    """kg·m² about the worst axis, with the tool point held still."""
    return float(np.linalg.eigvalsh(_tool_inertia(model, joints)[3:, 3:])[-1])


def _tool_inertia(model: ArmModel, joints: Array) -> Array:
    postures = np.reshape(joints, (-1, JOINTS))
    jacobians = np.array([model.jacobian(posture) for posture in postures])
    mobility = jacobians @ np.linalg.solve(_joint_inertias(model, postures), jacobians.mT)
    return np.linalg.inv(mobility + _LEAST_MOBILITY).reshape(*np.shape(joints)[:-1], 6, 6)


def _joint_inertias(model: ArmModel, postures: Array) -> Array:
    spins = np.tile(np.eye(4), (*postures.shape, 1, 1))
    spins[..., 0, 0] = spins[..., 1, 1] = np.cos(postures)
    spins[..., 1, 0], spins[..., 0, 1] = np.sin(postures), -np.sin(postures)
    steps = (model.chain[:JOINTS] @ spins).swapaxes(0, 1)
    frames = np.stack([*accumulate(steps, np.matmul)], axis=1)[..., :3, :]
    # From here on the axes are: posture, body, joint, coordinate.
    axes, pivots = frames[:, np.newaxis, ..., 2], frames[:, np.newaxis, ..., 3]
    bodies = frames[:, _CARRIERS]
    shifts = _MOVES * np.cross(axes, _CENTRES @ bodies.mT - pivots)
    turns = (_MOVES * axes) @ bodies[..., :3]
    each = _MASSES * shifts @ shifts.mT + turns @ _TENSORS @ turns.mT
    inertias: Array = each.sum(axis=1) + np.diag(ARMATURE)
    return inertias
