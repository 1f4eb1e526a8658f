"""The arms that tactree knows, with the figures that Franka publishes in franka_description."""

from math import pi

from tactree.controllers.arm_model import ArmModel
from tactree.core.geometry import Pose, frozen

MODEL_TOLERANCE = 0.005, 0.02
"""m and rad between a real arm's own tool pose and these models'. Calibration accounts for less."""

_ORIGINS = (
    Pose((0, 0, 0.333)),
    Pose(rpy=(-pi / 2, 0, 0)),
    Pose((0, -0.316, 0), rpy=(pi / 2, 0, 0)),
    Pose((0.0825, 0, 0), rpy=(pi / 2, 0, 0)),
    Pose((-0.0825, 0.384, 0), rpy=(-pi / 2, 0, 0)),
    Pose(rpy=(pi / 2, 0, 0)),
    Pose((0.088, 0, 0), rpy=(pi / 2, 0, 0)),
    Pose((0, 0, 0.107)),
)
_TORQUES = frozen((87, 87, 87, 87, 12, 12, 12))
_TORQUE_RATE = 1000.0
_HOME = frozen((0, -pi / 8, 0, -3 * pi / 4, 0, 5 * pi / 8, pi / 4))
"""The tool points straight down, about 0.44 m ahead of the base."""

ARMS = {
    "panda": ArmModel(
        origins=_ORIGINS,
        lower=frozen((-2.8973, -1.7628, -2.8973, -3.0718, -2.8973, -0.0175, -2.8973)),
        upper=frozen((2.8973, 1.7628, 2.8973, -0.0698, 2.8973, 3.7525, 2.8973)),
        top_speed=frozen((2.175, 2.175, 2.175, 2.175, 2.61, 2.61, 2.61)),
        braking=frozen((1e3,) * 7),  # Its top speeds hold right up to the stops.
        speed_offset=frozen((0,) * 7),
        top_torque=_TORQUES,
        torque_rate=_TORQUE_RATE,
        home=_HOME,
    ),
    "fr3": ArmModel(
        origins=_ORIGINS,
        lower=frozen((-2.9007, -1.8361, -2.9007, -3.077, -2.8763, 0.4398, -3.0508)),
        upper=frozen((2.9007, 1.8361, 2.9007, -0.1169, 2.8763, 4.6216, 3.0508)),
        top_speed=frozen((2.62, 2.62, 2.62, 2.62, 5.26, 4.18, 5.26)),
        braking=frozen((6, 2.585, 3.5, 4, 17, 5.5, 17)),
        speed_offset=frozen((0.652, 0.25, 0.2005, 0.3542, 0.5738, 0.4885, 0.4592)),
        top_torque=_TORQUES,
        torque_rate=_TORQUE_RATE,
        home=_HOME,
    ),
}
