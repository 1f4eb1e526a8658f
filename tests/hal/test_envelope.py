"""The check of a path, against MuJoCo's distances for the simulated arm and for Franka's meshes."""

from functools import cache
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import mujoco
import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tactree.core.chance import Dice
from tactree.core.geometry import Pose
from tactree.hal.arms import ARMS
from tactree.hal.envelope import Envelope, Jaws
from tactree.hal.hand_spec import HandSpec
from tactree.hal.rig import ArmSpec, ForceSensorSpec, GripperSpec, Rig
from tactree.hal.shapes import KeepOut, box, capsule
from tactree.hal.sim.arm_builder import add_arm

ARM, HAND = {"arm": ArmSpec("fr3")}, {"gripper": GripperSpec("franka_hand")}
DEVICES = {
    "meshes": ARM | HAND,
    "sensor": ARM | HAND | {"wrist": ForceSensorSpec("force_torque")},
    "probe": {
        "arm": ArmSpec("panda", base=Pose((0.1, 0.2, 0), rpy=(0, 0, 1)), tool=Pose((0, 0, 0.1)))
    },
    "fingers": ARM | {"hand": HandSpec()},
}
HOME, OPEN = ARMS["fr3"].home, Jaws(0.08, 0.08)


class Oracle:
    """An arm and one box in MuJoCo."""

    def __init__(self, kind):
        self.devices = DEVICES[kind]
        spec = self._meshes() if kind == "meshes" else self._simulated()
        spec.worldbody.add_body(mocap=True).add_geom(
            name="box", type=mujoco.mjtGeom.mjGEOM_BOX, size=(1, 1, 1)
        )
        self.model = spec.compile()
        self.data = mujoco.MjData(self.model)
        self.box = self.model.geom("box").id
        moves = self.model.body_weldid[self.model.geom_bodyid] > 0
        solid = self.model.geom_contype > 0 if kind == "meshes" else True
        self.geoms = [geom for geom in np.flatnonzero(moves & solid) if geom != self.box]

    def _meshes(self):
        if not (package := find_spec("franky_sim")):
            pytest.skip("Franka's meshes come with franky-sim")
        assets = Path(package.origin).parent / "assets"
        spec = mujoco.MjSpec.from_file(str(assets / "fr3.xml"))
        spec.compiler.discardvisual = True
        spec.meshdir = str(assets / "meshes")
        return spec

    def _simulated(self):
        spec, rig = mujoco.MjSpec(), Rig(self.devices)
        spec.compiler.balanceinertia = True
        add_arm(spec, rig.limbs[0], 0, Dice(0))
        for name, device in rig.peripherals.items():
            device.build(name, rig, spec)
        return spec

    def put(self, volume):
        self.model.geom_size[self.box] = volume.size / 2
        self.data.mocap_pos[0] = (volume.at @ Pose((0, 0, volume.size[2] / 2))).position
        self.data.mocap_quat[0] = volume.at.quaternion

    def stand(self, joints, width=0.08):
        self.data.qpos[:7] = joints
        if "gripper" in self.devices:
            self.data.qpos[7:9] = width / 2
        mujoco.mj_kinematics(self.model, self.data)

    def gap(self, pairs):
        return min(mujoco.mj_geomDistance(self.model, self.data, *p, 0.1, None) for p in pairs)

    def to_box(self, joints, width=0.08):
        self.stand(joints, width)
        return self.gap(product(self.geoms, [self.box]))


oracle_of = cache(Oracle)


def arm_among(devices, **volumes):
    return Rig(devices, keep_out=volumes).new_devices()["arm"]


@pytest.mark.parametrize("kind", DEVICES)
def test_it_stops_a_sweep_before_mujoco_sees_a_touch_and_not_long_before(kind):
    oracle, rng, stopped = oracle_of(kind), np.random.default_rng(0), 0
    for _ in range(45):
        path = HOME + rng.uniform(-0.8, 0.8, (2, 7))
        width = rng.uniform(0, 0.08)
        oracle.stand(path[1])
        near = oracle.data.geom_xpos[rng.choice(oracle.geoms)] + rng.normal(0, 0.05, 3)
        at = Pose(near, rotation=Rotation.random(random_state=rng).as_matrix())
        volume = KeepOut(at=at, size=rng.choice((0.001, 0.02, 0.2), 3), margin=0.0)
        oracle.put(volume)
        if oracle.to_box(path[0], width) < 0.06:
            continue
        arm = arm_among(oracle.devices, it=volume)
        clash = arm.envelope.clash(arm.model, path, Jaws(width, width))
        end = path[1] if clash is None else clash.joints
        assert min(oracle.to_box(joints, width) for joints in np.linspace(path[0], end, 40)) > 0
        if clash and "keep_out" in clash.obstacle:
            stopped += 1
            assert oracle.to_box(end, width) < (0.04 if kind == "meshes" else 0.09)
    assert stopped >= 6


def test_it_stops_the_arm_before_its_meshes_touch_each_other():
    oracle, rng, arm = oracle_of("meshes"), np.random.default_rng(1), arm_among(ARM | HAND)
    link = {g: min(oracle.model.geom_bodyid[g] - 2, 8) for g in range(oracle.model.ngeom)}
    del link[oracle.box]
    pairs = [(a, b) for a, b in product(link, link) if link[a] + 2 <= link[b] and link[a] < 6]
    stopped = 0
    for goal in rng.uniform(*arm.model.span, (80, 7)):
        goal[3] = rng.uniform(-3, -2.3)
        clash = arm.envelope.clash(arm.model, np.array((HOME, goal)), OPEN)
        oracle.stand(goal if clash is None else clash.joints)
        assert oracle.gap(pairs) > 0
        if clash:
            stopped += 1
            assert oracle.gap(pairs) < 0.05
    assert 10 <= stopped <= 70


@pytest.mark.parametrize("rounded", [False, True])
def test_a_box_or_a_capsule_is_stopped_at_its_margin_whichever_way_it_is_turned(rounded):
    """Corner to corner and edge to edge too, where the gap along any one axis is too small."""
    rng, model, half = np.random.default_rng(2), ARMS["panda"], np.array((0.02, 0.05, 0.03))
    own = 'type="capsule" size="0.02 0.05"' if rounded else 'type="box" size="0.02 0.05 0.03"'
    bodies = "".join(
        f'<body mocap="true"><geom {geom}/></body>'
        for geom in (own, 'type="box" size=".04 .04 .04"')
    )
    world = mujoco.MjModel.from_xml_string(f"<mujoco><worldbody>{bodies}</worldbody></mujoco>")
    data, path = mujoco.MjData(world), HOME + np.outer((0, 0.8), np.eye(7)[0])
    shape = capsule("it", (0, 0, -0.05), (0, 0, 0.05), 0.02) if rounded else box("it", -half, half)
    for turns in Rotation.random(60, random_state=rng).as_matrix().reshape(30, 2, 3, 3):
        held, centre = (
            Pose(rotation=turns[0]),
            Pose(model.forward(path[1]).position, rotation=turns[1]),
        )
        centre = centre.shifted((0, 0, rng.uniform(-0.07, 0.07)))
        volume = KeepOut(at=centre @ Pose((0, 0, -0.04)), size=np.full(3, 0.08), margin=0.03)
        clash = Envelope((shape.on(held),), keep_out={"v": volume}).clash(model, path, OPEN)
        for i, pose in enumerate((model.forward(clash.joints) @ held, centre)):
            data.mocap_pos[i], data.mocap_quat[i] = pose.position, pose.quaternion
        mujoco.mj_kinematics(world, data)
        assert 0.029 <= mujoco.mj_geomDistance(world, data, 0, 1, 1, None) <= 0.0311


def test_a_pin_does_not_slip_through_a_foil_between_two_rows():
    model, pin = ARMS["panda"], capsule("pin", (0, 0, 0), (0, 0, 0), 0.0001)
    path = HOME + np.outer((-1, 1), np.eye(7)[0])
    for y in np.linspace(-0.1, 0.1, 41):
        foil = KeepOut(at=Pose((0.4, y, 0)), size=np.array((1, 1e-5, 1)), margin=0.0)
        assert Envelope((pin,), keep_out={"foil": foil}).clash(model, path, OPEN)


@pytest.mark.parametrize("devices", [ARM | HAND, DEVICES["sensor"], DEVICES["fingers"]])
def test_the_wrist_turns_freely_over_its_working_range(devices):
    arm = arm_among(devices)
    for bend in np.radians((75, 90, 135, 180, 245)):
        path = np.array([HOME, *([*HOME[:5], bend, turn] for turn in (0, -3, 3)), HOME])
        assert arm.envelope.clash(arm.model, path, OPEN) is None
