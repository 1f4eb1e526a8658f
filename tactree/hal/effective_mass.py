"""How heavy an arm seems to whatever stops its tool.

    m = |Λ u|    Λ = (J M⁻¹ Jᵀ)⁻¹

for the direction u, the tool point's Jacobian J and the joints' inertia M. That is the worst case,
in which the surface lets the tool neither slide nor tip. It is about 10 kg in the middle of the
workspace, twice that close to the base, and grows without bound towards full stretch.
"""

from itertools import accumulate

import numpy as np

from tactree.controllers.arm_model import JOINTS, ArmModel
from tactree.core.geometry import norm
from tactree.core.quantities import Array, Direction
from tactree.hal.inertias import ARMATURE, HAND, LINKS

_FLANGE = 0.107
"""m from the last joint."""
_BODIES = (*LINKS["panda"], HAND._replace(centre=(0, 0, _FLANGE + HAND.centre[2])))
"""They stand for any arm's. An FR3 is a few percent heavier."""
_CARRIERS = [*range(JOINTS), JOINTS - 1]
_MOVES = np.tri(JOINTS)[_CARRIERS, :, np.newaxis]
"""Whether each body is moved by each joint."""
_MASSES = np.array([body.mass for body in _BODIES])
_CENTRES = np.array([(*body.centre, 1) for body in _BODIES])
_TENSORS = np.array([body.tensor for body in _BODIES])[:, [[0, 3, 4], [3, 1, 5], [4, 5, 2]]]
_LEAST_MOBILITY = 1e-4 * np.eye(6)
"""1/kg. It keeps the mass finite at a singularity."""


def effective_mass(model: ArmModel, joints: Array, along: Direction) -> float:
    """kg, for a unit vector."""
    return norm(np.linalg.solve(_mobility(model, joints), np.append(along, (0, 0, 0)))[:3])


def pinned_inertia(model: ArmModel, joints: Array) -> float:
    """kg·m² about the worst axis, with the tool point held still."""
    return float(np.linalg.eigvalsh(np.linalg.inv(_mobility(model, joints))[3:, 3:])[-1])


def _mobility(model: ArmModel, joints: Array) -> Array:
    jacobian = model.jacobian(joints)
    mobility: Array = jacobian @ np.linalg.solve(_joint_inertia(model, joints), jacobian.T)
    return mobility + _LEAST_MOBILITY


def _joint_inertia(model: ArmModel, joints: Array) -> Array:
    spins = np.tile(np.eye(4), (JOINTS, 1, 1))
    spins[:, 0, 0] = spins[:, 1, 1] = np.cos(joints)
    spins[:, 1, 0], spins[:, 0, 1] = np.sin(joints), -np.sin(joints)
    frames = np.array([*accumulate(model.chain[:JOINTS] @ spins, np.dot)])
    axes, pivots, bodies = frames[:, :3, 2], frames[:, :3, 3], frames[_CARRIERS, :3]
    centres = np.einsum("bij,bj->bi", bodies, _CENTRES)
    shifts = _MOVES * np.cross(axes, centres[:, np.newaxis] - pivots)
    turns = (_MOVES * axes) @ bodies[..., :3]
    moving = np.einsum("b,bik,bjk->ij", _MASSES, shifts, shifts)
    inertia: Array = moving + (turns @ _TENSORS @ turns.mT).sum(axis=0) + np.diag(ARMATURE)
    return inertia
