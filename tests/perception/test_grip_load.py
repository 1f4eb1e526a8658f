"""The load on two plain pads, against Newton's and Euler's laws in all three dimensions."""

import numpy as np
import pytest

from tactree.controllers import sample
from tactree.controllers.limits import Limits
from tactree.core.geometry import Pose, frozen
from tactree.hal.arm import ArmState, ArmView
from tactree.hal.arms import ARMS
from tactree.hal.device import TICK
from tactree.hal.loads import HAND_LENGTH, HAND_PAYLOAD
from tactree.perception.grip_load import GripLoad, whole_load


class Laden(ArmView):
    carried = 3.0


def test_the_pads_bear_the_whole_load_less_what_speeds_up_the_hand():
    random, pose = np.random.default_rng(0), Pose(rpy=(2.5, -0.4, 1.0))
    rows = random.uniform(-1, 1, (2, 1, sample.WIDTH))
    rows[:, 0, sample.TIME] = 0, TICK
    rows[:, 0, sample.POSE : sample.TWIST] = pose.matrix.ravel()
    before, after = map(ArmState, frozen(rows))
    arm = Laden("arm", ARMS["panda"], Limits())
    arm.state, (arm.zero, arm.bias) = before, random.uniform(-1, 1, (2, 6))
    load = GripLoad(arm, friction=0.7)
    arm.state = after

    load.gives_way(grip=40)

    lever = pose.rotation @ (HAND_PAYLOAD.centre - (0, 0, HAND_LENGTH))
    spin = after.angular_velocity - before.angular_velocity
    inertia = HAND_PAYLOAD.mass * (after.velocity - before.velocity + np.cross(spin, lever)) / TICK
    force, normal = whole_load(arm).force + inertia, pose.axis("y")
    torque = whole_load(arm).torque + np.cross(lever, inertia)
    assert load.shear == pytest.approx(np.linalg.norm(np.cross(force, normal)))
    assert load.twist == pytest.approx(abs(torque @ normal))
