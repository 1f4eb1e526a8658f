"""The simulator's truth. Only the judge, the labelling of training data and films look here."""

from collections.abc import Sequence
from functools import cached_property
from itertools import chain, product
from typing import Protocol

import mujoco
import numpy as np
from numpy.typing import NDArray

from tactree.controllers.arm_model import JOINTS
from tactree.core.chance import Dice
from tactree.core.geometry import Pose
from tactree.hal.rig import FRANKA_HAND, Limb, Rig
from tactree.hal.sim import contacts
from tactree.hal.sim.arm_builder import FINGERS, add_arm
from tactree.hal.sim.cartons import Bends
from tactree.hal.sim.grip import GripTruth
from tactree.hal.sim.integrators import choose_integrator
from tactree.hal.sim.joint_loads import JointLoads
from tactree.hal.sim.patches import Patches, narrow_pegs
from tactree.hal.sim.profiler import stop_profiler
from tactree.hal.sim.room import add_closeup, empty_room
from tactree.hal.sim.scene import Grip, Scene
from tactree.hal.sim.scenery import add_object, compile_scene, set_grip_friction

_FAR = 1.0
"""m. Distances are not measured beyond this."""
_CROWD = 4
"""From this many loose parts on, those that lie still are left out of the physics."""
_DENT = 5e-5
"""m by which a held part starts in the pads. From the slightest gap the fingers would slam shut."""


class Skin(Protocol):
    """Something that takes part in every step of the physics, as a soft pad does."""

    def before_solving(self) -> None:
        """The contacts have been found, and their forces have not."""

    def after_step(self) -> None: ...


class World:
    """One trial's MuJoCo model and data. The table is the plane z = 0."""

    def __init__(
        self, rig: Rig, scene: Scene, dice: Dice, timestep: float = contacts.TIMESTEP
    ) -> None:
        self.rig, self.scene, self.dice = rig, scene, dice
        stop_profiler()
        spec = empty_room(scene.friction)
        spec.option.timestep = timestep
        for number, limb in enumerate(rig.limbs):
            add_arm(spec, limb, number, dice)
        add_closeup(spec, rig)
        for name, thing in scene.objects.items():
            add_object(spec, name, thing, dice)
        for name, peripheral in rig.peripherals.items():
            peripheral.build(name, rig, spec)
        for name, thing in scene.objects.items():
            if thing.grip_friction:
                friction = dice.draw(f"{name}.grip_friction", thing.grip_friction)
                set_grip_friction(spec, name, friction)
        self.parts = _name_loose_parts(spec)
        """The bodies that can be picked up."""
        grippers = [limb.name for limb in rig.limbs if limb.gripper]
        self.hands = [[f"{arm}/{side}" for side in FINGERS] for arm in grippers]
        """The fingers of each gripper, and then of each device that has its own."""
        for hand, part in product(self.hands, self.parts):
            for finger in hand:
                _add_touch_sensor(spec, finger, part)
        self.hands += [each.finger_bodies(name) for name, each in rig.peripherals.items()]
        self.grips: dict[str, GripTruth] = {}
        """Those that are being followed."""
        choose_integrator(spec, scene, rig.arms)
        if len(self.parts) >= _CROWD:
            _let_parts_sleep(spec, rig)
        self.skins: list[Skin] = []
        self._joint_loads: dict[str, JointLoads] = {}
        self.model: mujoco.MjModel = compile_scene(spec, scene.objects)
        self.data: mujoco.MjData = mujoco.MjData(self.model)
        self.bends = Bends(self.model, self.data, scene.objects)
        if grippers and (pegs := narrow_pegs(self)):
            self.skins.append(Patches(self, pegs))
        for limb in rig.limbs:
            fingers = [FRANKA_HAND.max_width / 2] * len(FINGERS) if limb.gripper else []
            first, posture = self.model.joint(f"{limb.name}/joint1").id, [*limb.start, *fingers]
            self.data.qpos[first : first + len(posture)] = posture
        if scene.grip:
            self._close_hand_on(scene.grip)
        if scene.remains:
            if len(scene.remains.positions) != self.model.nq:
                raise ValueError("the run that is to be resumed had other moving parts")
            self.data.qpos[:] = scene.remains.positions
        mujoco.mj_forward(self.model, self.data)

    @property
    def holder(self) -> Limb:
        """The arm that starts with a part in its hand, if the scene says that one does."""
        for limb in self.rig.limbs:
            if limb.gripper:
                return limb
        raise ValueError("a part is held, but no arm has a gripper")

    def _close_hand_on(self, grip: Grip) -> None:
        limb = self.holder
        if (joints := limb.model.inverse(grip.tool, limb.start)) is None:
            raise ValueError(f"{limb.name} cannot reach {grip.part}, which it is to hold")
        first = self.model.joint(f"{limb.name}/joint1").id
        self.data.qpos[first : first + JOINTS] = joints
        mujoco.mj_kinematics(self.model, self.data)
        fingers = (self.bodies(f"{limb.name}/{side}") for side in FINGERS)
        gap = min(self._gap(finger, grip.part) for finger in fingers)
        self.data.qpos[first + JOINTS : first + JOINTS + len(FINGERS)] -= gap + _DENT

    def step(self) -> None:
        if not self.skins:
            mujoco.mj_step(self.model, self.data)
            return
        mujoco.mj_step1(self.model, self.data)
        for skin in self.skins:
            skin.before_solving()
        mujoco.mj_step2(self.model, self.data)
        for skin in self.skins:
            skin.after_step()

    def subtree(self, body: str) -> range:
        """The numbers of a body and of all that hang from it, which MuJoCo keeps together."""
        first = last = self.model.body(body).id
        while last + 1 < self.model.nbody and self.model.body_parentid[last + 1] >= first:
            last += 1
        return range(first, last + 1)

    @cached_property
    def scratch(self) -> mujoco.MjData:
        """For MuJoCo's functions that spoil the data that they work in."""
        return mujoco.MjData(self.model)

    def pose(self, name: str) -> Pose:
        """Where an object, a body of an MJCF object or an arm's tool really is."""
        for limb in self.rig.limbs:
            if limb.name == name:
                return self.pose(f"{name}/hand") @ limb.flange_T_hand.inverse() @ limb.flange_T_tool
        if not (bodies := self.bodies(name)):
            return self.scene.objects[name].at
        body = self.data.body(bodies[0])
        return Pose(body.xpos, rotation=body.xmat.reshape(3, 3))

    def pinched(self) -> list[str]:
        """The loose parts that both fingers of a gripper touch."""
        hands = self.hands[: sum(bool(limb.gripper) for limb in self.rig.limbs)]
        return [
            part
            for hand, part in product(hands, self.parts)
            if all(self.data.sensor(f"{finger} on {part}").data[0] for finger in hand)
        ]

    def grip(self, part: str) -> GripTruth:
        """How the fingers hold a loose part. It is kept up to date from the first call on."""
        if part not in self.grips:
            self.grips[part] = GripTruth(self, part)
        return self.grips[part]

    def body(self, name: str) -> int:
        """The number of an object's first body."""
        return self.bodies(name)[0]

    def joint(self, name: str) -> float:
        return float(self.data.joint(name).qpos[0])

    @property
    def slides_and_hinges(self) -> list[str]:
        joints = map(self.model.joint, range(self.model.njnt))
        return [joint.name for joint in joints if len(joint.qpos0) == 1]

    def is_hinge(self, joint: str) -> bool:
        return bool(self.model.joint(joint).type[0] == mujoco.mjtJoint.mjJNT_HINGE)

    def joint_loads(self, joint: str) -> JointLoads:
        """What a slide or a hinge has been through. It is kept up to date from the first call."""
        if joint not in self._joint_loads:
            self._joint_loads[joint] = JointLoads(self, joint)
            self.skins.append(self._joint_loads[joint])
        return self._joint_loads[joint]

    def distance_to_arms(self, name: str) -> float:
        """The gap between an object and the nearest piece of any arm; at most zero in contact."""
        roots = [f"{limb.name}/base" for limb in self.rig.limbs]
        arms = [body for root in chain(roots, *self.hands) for body in self.subtree(root)]
        return self._gap(arms, name)

    def _gap(self, bodies: Sequence[int], name: str) -> float:
        theirs = self._solid(np.isin(self.model.geom_bodyid, bodies))
        gaps = (
            mujoco.mj_geomDistance(self.model, self.data, a, b, _FAR, None)
            for a, b in product(theirs, self.geoms(name))
        )
        return float(min(gaps, default=_FAR))

    def penetration(self, first: str, second: str) -> float:
        """How deep two objects now overlap, at their worst contact."""
        contact = self.data.contact
        geoms = map(self.geoms, (first, second))
        one, other = (np.isin(contact.geom, each).any(1) for each in geoms)
        return -float(contact.dist[one & other].min(initial=0.0))

    def bodies(self, name: str) -> list[int]:
        return [i for i, body in enumerate(self._names) if name in (body, body.partition("/")[0])]

    def geoms(self, name: str) -> list[int]:
        """Those that can touch something. An MJCF object's may lie in no body that has a name."""
        imported = np.char.startswith(self._geom_names, f"{name}/")
        return self._solid(imported | np.isin(self.model.geom_bodyid, self.bodies(name)))

    @cached_property
    def _geom_names(self) -> list[str]:
        return [self.model.geom(number).name for number in range(self.model.ngeom)]

    @cached_property
    def _names(self) -> list[str]:
        """Of each body. One that has none goes by its parent's."""
        names: list[str] = []
        for number, parent in enumerate(self.model.body_parentid):
            names.append(self.model.body(number).name or names[parent])
        return names

    def _solid(self, geoms: NDArray[np.bool_]) -> list[int]:
        model = self.model
        return list(np.flatnonzero(geoms & ((model.geom_contype | model.geom_conaffinity) != 0)))


def _let_parts_sleep(spec: mujoco.MjSpec, rig: Rig) -> None:
    """MuJoCo wakes a part when something touches, pushes or moves it."""
    spec.option.disableflags &= ~int(mujoco.mjtDisableBit.mjDSBL_ISLAND)
    spec.option.enableflags |= mujoco.mjtEnableBit.mjENBL_SLEEP
    for limb in rig.limbs:
        spec.body(f"{limb.name}/link1").sleep = mujoco.mjtSleepPolicy.mjSLEEP_NEVER


def _name_loose_parts(spec: mujoco.MjSpec) -> list[str]:
    bodies = [joint.parent for joint in spec.joints if joint.type == mujoco.mjtJoint.mjJNT_FREE]
    for number, body in enumerate(bodies):
        body.name = body.name or f"loose part {number}"
    return [body.name for body in bodies]


def _add_touch_sensor(spec: mujoco.MjSpec, finger: str, part: str) -> None:
    """Counts the contacts between a finger and a part."""
    found_only, no_reduction, one_slot = 1, 0, 1
    spec.add_sensor(
        name=f"{finger} on {part}",
        type=mujoco.mjtSensor.mjSENS_CONTACT,
        objtype=mujoco.mjtObj.mjOBJ_BODY,
        objname=finger,
        reftype=mujoco.mjtObj.mjOBJ_XBODY,
        refname=part,
        intprm=(found_only, no_reduction, one_slot),
    )
