"""Changing the simulated world in mid-run, behind the robot's back."""

import mujoco
import numpy as np

from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.sim.contacts import PAD
from tactree.hal.sim.world import World

_ELSEWHERE = 100.0
"""m. The table has no edge, so a part that is put here lies still, out of sight and reach."""
_TOP_SPEED, _TOP_SPIN = 3.0, 50.0
"""m/s and rad/s: about what a slap gives, and more than a part in any hand reaches."""


def push(world: World, name: str, force: Array) -> None:
    """Add a lasting force on a part, a finger or an arm's hand. Its opposite takes it away."""
    world.data.body(f"{name}/hand" if name in world.rig.arms else name).xfrc_applied[:3] += force


def rein_in(world: World, part: str) -> None:
    """Slow a part that a shove has knocked loose. It would fly off too fast to simulate."""
    velocity = world.data.joint(world.model.body(part).jntadr[0]).qvel
    for motion, most in ((velocity[:3], _TOP_SPEED), (velocity[3:], _TOP_SPIN)):
        motion *= most / max(float(np.linalg.norm(motion)), most)


def add_mass(world: World, part: str, mass: float) -> None:
    body = world.model.body(part)
    body.inertia *= 1 + mass / body.mass
    body.mass += mass
    # Contact stiffness is scaled by inertias that only this brings up to date.
    mujoco.mj_setConst(world.model, world.scratch)


def oil(world: World, part: str, friction: float) -> None:
    """A pad's friction overrides that of whatever it touches, so the pads are oiled too."""
    model = world.model
    oiled = (model.geom_bodyid == model.body(part).id) | (model.geom_priority == PAD["priority"])
    model.geom_friction[oiled, 0] = np.minimum(model.geom_friction[oiled, 0], friction)
    paired = oiled[model.pair_geom1] | oiled[model.pair_geom2]
    model.pair_friction[paired, :2] = np.minimum(model.pair_friction[paired, :2], friction)


def remove(world: World, part: str) -> None:
    joint = world.data.joint(world.model.body(part).jntadr[0])
    joint.qpos[0] = _ELSEWHERE + world.parts.index(part)
    joint.qvel[:] = 0


def put(world: World, part: str, shift: Array) -> None:
    """Stand a part where it started, moved by this homogeneous matrix in the base frame."""
    body = world.model.body(part)
    joint, turn = world.data.joint(body.jntadr[0]), np.empty(9)
    mujoco.mju_quat2Mat(turn, body.quat)
    pose = Pose.from_matrix(shift) @ Pose(body.pos, rotation=turn.reshape(3, 3))
    joint.qpos[:3], joint.qvel[:] = pose.position, 0
    mujoco.mju_mat2Quat(joint.qpos[3:], pose.rotation.ravel())
