"""The servo's memory, as structured arrays that compiled code and other processes can share."""

from enum import IntEnum

import numpy as np

from tactree.controllers.arm_model import JOINTS, RATINGS

HOLD, CARTESIAN, JOINT, LEAD, FOLLOW = range(5)
"""The values of a command's `mode`. From `LEAD` on, the arm is one of a pair."""


class Fault(IntEnum):
    """Why a servo has stopped obeying. It holds from then on."""

    NONE = 0
    NOT_FINITE = 1
    FROZEN = 2


def record(**fields: object) -> np.dtype[np.void]:
    """A structured type. A field is a type, or else the shape of an array of floats."""
    return np.dtype(
        [
            (name, float, kind) if isinstance(kind, int | tuple) else (name, kind)
            for name, kind in fields.items()
        ],
        align=True,
    )


COMMAND = record(
    mode=np.int64,
    holds=np.int64,  # when this changes, the reference first jumps to where the arm is
    pose=(4, 4),
    frame=(4, 4),
    framed=np.int64,  # whether `frame` counts; if not, the base's axes at the tool point do
    stiffness=6,
    wrench=6,
    force_axes=6,  # ones and zeros
    joints=JOINTS,
    joint_stiffness=JOINTS,
    diagonal=np.int64,  # whether a follower is pulled by `joint_stiffness`, not by `stiffness`
    viscosity=JOINTS,  # N·m·s/rad that a leader makes up for
    zero=6,  # the tare, about the tool point in tool axes
    carried=float,  # N of a held part's weight, to bear and to take off the wrench
)

SETUP = record(
    period=float,  # s per cycle
    cycles=np.int64,  # per tick
    plan_phase=np.int64,  # the cycle of the tick in which a new command is taken up
    chain=(JOINTS + 1, 4, 4),
    span=(2, JOINTS),
    home=JOINTS,
    **dict.fromkeys(RATINGS, JOINTS),
    torque_rate=float,
    force=float,
    torque=float,
    speed=float,
    turn_speed=float,
    workspace=(2, 3),
    tool_T_sensor=(4, 4),
    payload=float,  # kg beyond the sensor, whose weight is taken off its reading
    payload_centre=3,  # in the tool's frame
    frozen_after=float,  # s for which a healthy sensor may repeat itself
)

WORD = record(
    mode=np.int64,  # the part that the arm is ready to play
    joints=JOINTS,  # the leader's own, or those of the follower's reference
    speeds=JOINTS,
    contact=JOINTS,  # N·m that the wrench on the tool puts on the joints
    brake=float,  # N·s/m with which the leader is to be damped
)
"""What the two arms of a pair tell each other."""

MOTION = record(joints=JOINTS, speeds=JOINTS, pose=(4, 4), jacobian=(6, JOINTS))

SEARCH = record(at=MOTION, work=(7, 6))
"""The memory of the inverse kinematics."""

SERVO = record(
    setup=SETUP,
    command=COMMAND,
    # What the back end writes before each cycle: `arm.joints`, `arm.speeds` and these four.
    arm=MOTION,
    mass=(JOINTS, JOINTS),
    coriolis=JOINTS,  # left at zero where the back end makes up for it
    reading=6,  # the load on the sensor, in its own frame
    heard=WORD,  # the partner's newest
    # What it reads afterwards.
    said=WORD,
    torques=JOINTS,  # without gravity
    fault=np.int64,
    # The reference, which trails the command within the limits and pulls the arm along.
    reference=MOTION,
    accelerations=JOINTS,
    mode=np.int64,
    holds=np.int64,
    jointwise=np.int64,  # whether the springs are in the joints, not at the tool
    axes=(4, 4),
    stiffness=6,
    damping=6,
    leading=6,  # per axis, how far the damper follows the reference, and does not stand still
    joint_stiffness=JOINTS,
    joint_damping=JOINTS,
    feedforward=float,  # its share, which is none while force feedback moves the reference
    firmness=float,  # the softest spring's share of its full stiffness
    wary=float,  # one while a load holds the reference back, and fading afterwards
    behind=np.int64,  # nonzero from then until it has caught up with the target
    asked=3,  # the target's top speeds meanwhile: linear, angular, and of a joint
    last_pose=(4, 4),  # the last tick's target, and its speeds
    last_joints=JOINTS,
    last_speeds=3,
    slack=float,  # the share of their frequency that the springs give up while torques lag
    borne=float,  # N that a follower has lately passed on, fading
    sunk=float,  # m that a follower's tool has gone down under a load that pulls it down
    impulse=float,  # N·s of that load, less what its smoothed value accounts for
    # The wrench.
    last_reading=6,
    repeated=float,  # s
    felt_sum=6,
    felt=6,  # the last tick's mean, as skills see it
    load=6,  # the newest without the tare, smoothed, for the limits
    # Bookkeeping.
    cycle=np.int64,
    awake=np.int64,  # cleared to start again from where the arm is
    wish=JOINTS,
    spare=JOINTS,
    work=(7, 6),
    ahead=MOTION,
)
