"""A Franka and its hand, built from primitives, so that nothing has to be downloaded."""

from typing import Any

import mujoco

from tactree.core.chance import Dice
from tactree.core.geometry import Pose
from tactree.hal import inertias
from tactree.hal.arms import ARMS
from tactree.hal.loads import HAND_LENGTH
from tactree.hal.rig import FRANKA_HAND, SENSOR_LENGTH, Limb
from tactree.hal.sim.contacts import PAD, RIGID

FINGERS = ("left", "right")
SPINDLE, DIRECT_DRIVE = {"armature": 0.5, "damping": 50.0}, {"armature": 0.15, "damping": 12.0}
"""kg and N·s/m that the drive adds to a finger: the Franka Hand's, and a force_gripper's."""
PAD_SIZE = (0.0085, 0.004, 0.0085)
"""m. Half a pad's width, thickness and length."""
_BOX, _CAPSULE = mujoco.mjtGeom.mjGEOM_BOX, mujoco.mjtGeom.mjGEOM_CAPSULE
_CYLINDER = mujoco.mjtGeom.mjGEOM_CYLINDER
_WHITE, _DARK, _BLUE = (0.93, 0.93, 0.95, 1), (0.15, 0.15, 0.17, 1), (0.25, 0.45, 0.7, 1)
_UNTOUCHABLE = {"contype": 0, "conaffinity": 0}
ARM_GROUP = 1
"""The geom group of the arm's links, which a camera on the hand may leave out."""

# Each link's shell, as capsules (radius, from, to) in the link's frame.
_SHELLS = (
    ((0.065, (0, 0, -0.19), (0, 0, -0.03)), (0.06, (0, -0.055, 0), (0, 0, 0))),
    ((0.06, (0, 0, 0), (0, 0, 0.055)), (0.058, (0, -0.03, 0), (0, -0.19, 0))),
    ((0.055, (0, 0, -0.12), (0.07, 0.03, -0.01)), (0.052, (0.0825, 0, 0), (0.0825, 0.05, 0))),
    ((0.052, (0, 0, 0), (0, 0, 0.05)), (0.055, (-0.01, 0.01, 0.02), (-0.0825, 0.11, 0))),
    ((0.05, (0, 0, -0.26), (0, 0.01, -0.2)), (0.038, (0, 0.03, -0.18), (0, 0.07, 0))),
    ((0.047, (0, 0, -0.02), (0, 0, 0.01)), (0.044, (0.088, 0.035, 0), (0.088, -0.02, 0))),
    ((0.04, (0, 0, 0.055), (0, 0, 0.066)),),
)
_FIRST_TOUCHABLE_LINK = 2
"""The links before it stay over the arm's own foot."""
_KNUCKLE = 0.0584
"""m from the hand's mounting face to where the fingers start."""


def add_arm(spec: mujoco.MjSpec, limb: Limb, number: int, dice: Dice) -> None:
    """Add a limb's bodies, named `limb/part`. It touches everything except itself."""
    own_bit = 2 << number
    touchable = {"contype": own_bit, "conaffinity": 0xFFFF ^ own_bit}
    model = ARMS[limb.spec.type]
    body = spec.worldbody.add_body(name=f"{limb.name}/base", **placement(limb.spec.base))
    foot = {"type": _CYLINDER, "size": (0.085, 0.07, 0), "pos": (-0.01, 0, 0.07)}
    body.add_geom(**foot, rgba=_DARK, group=ARM_GROUP, **_UNTOUCHABLE)
    for i, inertia in enumerate(inertias.LINKS[limb.spec.type]):
        body = _add_body(body, f"{limb.name}/link{i + 1}", model.origins[i], inertia)
        friction = dice.draw(f"{limb.name}.joint{i + 1}_friction", limb.spec.joint_friction)
        body.add_joint(
            name=f"{limb.name}/joint{i + 1}",
            range=(model.lower[i], model.upper[i]),
            armature=inertias.ARMATURE[i],
            damping=inertias.VISCOUS_FRICTION,
            frictionloss=friction,
        )
        for radius, start, end in _SHELLS[i]:
            body.add_geom(
                type=_CAPSULE,
                size=(radius, 0, 0),
                fromto=(*start, *end),
                rgba=_WHITE,
                group=ARM_GROUP,
                **RIGID,
                **(touchable if i >= _FIRST_TOUCHABLE_LINK else _UNTOUCHABLE),
            )
    _add_tool(spec, body, limb, touchable)


def placement(pose: Pose) -> dict[str, Any]:
    """A pose as MuJoCo's `pos` and `quat`."""
    return {"pos": pose.position, "quat": pose.quaternion}


def _add_tool(spec: mujoco.MjSpec, link: mujoco.MjsBody, limb: Limb, touch: dict[str, int]) -> None:
    """Everything beyond the flange. The simulator measures the load there, sensor or not."""
    name, mount = f"{limb.name}/hand", ARMS[limb.spec.type].origins[-1] @ limb.flange_T_hand
    hand = _add_body(link, name, mount, inertias.HAND if limb.gripper else inertias.BARE_FLANGE)
    hand.add_site(name=name, group=5)
    on_site = {"objtype": mujoco.mjtObj.mjOBJ_SITE, "objname": name}
    spec.add_sensor(name=f"{limb.name}/force", type=mujoco.mjtSensor.mjSENS_FORCE, **on_site)
    spec.add_sensor(name=f"{limb.name}/torque", type=mujoco.mjtSensor.mjSENS_TORQUE, **on_site)
    if limb.sensor:
        half = SENSOR_LENGTH / 2
        hand.add_geom(
            type=_CYLINDER, size=(0.034, half, 0), pos=(0, 0, -half), rgba=_BLUE, **_UNTOUCHABLE
        )
    if not limb.gripper:
        _add_probe(hand, (limb.flange_T_hand.inverse() @ limb.flange_T_tool), touch)
        return
    palm = {"size": (0.028, 0.1, 0.033), "pos": (0, 0, 0.033)}
    hand.add_geom(type=_BOX, **palm, rgba=_WHITE, **RIGID, **touch)
    for side, turn in zip(FINGERS, ((1, 0, 0, 0), (0, 0, 0, 1)), strict=True):
        knuckle = Pose((0, 0, _KNUCKLE), quaternion=turn)
        finger = _add_body(hand, f"{limb.name}/{side}", knuckle, inertias.FINGER)
        _add_finger(finger, DIRECT_DRIVE if limb.gripper_model.continuous_force else SPINDLE, touch)
    left, right = (f"{limb.name}/{side}" for side in FINGERS)
    belt = spec.add_equality(type=mujoco.mjtEq.mjEQ_JOINT, name1=left, name2=right, **RIGID)
    belt.data[:5] = (0, 1, 0, 0, 0)


def _add_finger(finger: mujoco.MjsBody, drive: dict[str, float], touch: dict[str, int]) -> None:
    finger.add_joint(
        name=finger.name,
        type=mujoco.mjtJoint.mjJNT_SLIDE,
        axis=(0, 1, 0),
        range=(0, FRANKA_HAND.max_width / 2),
        **drive,
        solref_limit=RIGID["solref"],
        solimp_limit=RIGID["solimp"],
    )
    pad = {"size": PAD_SIZE, "pos": (0, PAD_SIZE[1], HAND_LENGTH - _KNUCKLE)}
    finger.add_geom(name=f"{finger.name}/pad", type=_BOX, **pad, rgba=_DARK, **PAD, **touch)
    bone = {"size": (0.0095, 0.006, 0.02), "pos": (0, 0.0105, 0.026)}
    finger.add_geom(type=_BOX, **bone, rgba=_WHITE, **RIGID, **touch)


def _add_probe(hand: mujoco.MjsBody, hand_T_tool: Pose, touch: dict[str, int]) -> None:
    """With no hand, a thin rod whose round tip ends at the tool point."""
    radius = 0.004
    tip = hand_T_tool.position - radius * hand_T_tool.axis("z")
    rod = {"size": (radius, 0, 0), "fromto": (0, 0, -0.01, *tip)}
    hand.add_geom(type=_CAPSULE, **rod, rgba=_DARK, **RIGID, **touch)


def _add_body(
    parent: mujoco.MjsBody, name: str, pose: Pose, inertia: inertias.Inertia
) -> mujoco.MjsBody:
    return parent.add_body(
        name=name,
        **placement(pose),
        explicitinertial=True,
        mass=inertia.mass,
        ipos=inertia.centre,
        fullinertia=inertia.tensor,
    )
