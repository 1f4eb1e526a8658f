"""What every scene has: the solver's settings, the table, the light and the cameras for films."""

from functools import cache

import mujoco
import numpy as np

from tactree.controllers.arm_model import JOINTS
from tactree.core.geometry import Pose
from tactree.hal.rig import Rig
from tactree.hal.sim import contacts
from tactree.hal.sim.arm_builder import placement


def empty_room(friction: float) -> mujoco.MjSpec:
    spec = mujoco.MjSpec()
    spec.compiler.degree = False
    # The FR3's last link is so flat that, rounded, its inertia misses the triangle inequality.
    spec.compiler.balanceinertia = True
    spec.option.cone = mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.impratio, spec.option.tolerance = contacts.FRICTION_HARDNESS, contacts.TOLERANCE
    # Left on, MuJoCo would quietly start a diverged simulation again from its first state.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_AUTORESET
    # With so few bodies, sorting them into islands costs more than it saves.
    spec.option.disableflags |= mujoco.mjtDisableBit.mjDSBL_ISLAND
    spec.default.geom.friction[0] = friction
    spec.stat.extent, spec.stat.center = 1.0, (0.4, 0, 0.2)
    spec.visual.headlight.ambient = (0.35, 0.35, 0.35)
    spec.worldbody.add_light(pos=(0.9, -0.6, 1.5), dir=(-0.3, 0.4, -1), diffuse=(0.4, 0.4, 0.4))
    table = {"type": mujoco.mjtGeom.mjGEOM_PLANE, "size": (1.5, 1.5, 0.1)}
    spec.worldbody.add_geom(name="table", **table, rgba=(0.72, 0.7, 0.66, 1), **contacts.RIGID)
    spec.worldbody.add_camera(
        name="overview", **placement(_looking((0.3, 0, 0.3), (1, -0.85, 0.4)))
    )
    return spec


def add_closeup(spec: mujoco.MjSpec, rig: Rig) -> None:
    """A camera that travels with the hand, and keeps the bearing that it has at zero angles."""
    if not rig.limbs:  # A plug-in's arm has no hand that is known here.
        view = _looking((0.45, 0, 0.1), (0.3, -0.1, 0.1))
        spec.worldbody.add_camera(name="closeup", **placement(view))
        return
    limb = rig.limbs[0]
    hand = limb.model.forward(np.zeros(JOINTS))
    view = Pose(rotation=hand.rotation.T) @ _looking((0, 0, -0.12), (0.17, -0.06, 0.05))
    tracking = mujoco.mjtCamLight.mjCAMLIGHT_TRACK
    spec.body(f"{limb.name}/hand").add_camera(name="closeup", mode=tracking, **placement(view))


@cache
def _looking(target: tuple[float, ...], offset: tuple[float, ...]) -> Pose:
    """An upright camera's pose. In MuJoCo it looks along its own -z."""
    right = np.cross((0, 0, 1), offset)
    axes = np.column_stack((right, np.cross(offset, right), offset))
    return Pose(np.add(target, offset), rotation=axes / np.linalg.norm(axes, axis=0))
