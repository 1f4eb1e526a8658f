"""Keeping a reference that a load has held back from racing after its target once it is freed.

Until it has caught up, it goes no faster than the target has gone since it fell behind.
"""

from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINTS
from tactree.controllers.compiled import Record, helper
from tactree.controllers.records import CARTESIAN

LINEAR, ANGULAR, JOINTWISE = range(3)
_CREEP = (0.01, 0.05, 0.02)
"""m/s, rad/s and rad/s. So fast it may always go, as after a target that stands still."""
_BEHIND = 2
"""Ticks. The count runs out unless the load, or the cap, bites again in the next."""


@helper
def watch_target(servo: Record, tick: float) -> None:
    """Call this once a tick. A target that jumps is a new errand, and ends the cap."""
    command, setup, swing = servo.command, servo.setup, 0.0
    shift, turn = v.gap(servo.last_pose, command.pose)
    v.put_pose(servo.last_pose, v.rotation_of(command.pose), v.position_of(command.pose))
    for i in range(JOINTS):
        swing = max(swing, abs(command.joints[i] - servo.last_joints[i]))
        servo.last_joints[i] = command.joints[i]
    speeds = (0.0, 0.0, swing / tick)
    if servo.mode == CARTESIAN:
        speeds = (v.norm(shift) / tick, v.norm(turn) / tick, 0.0)
    tops = (setup.speed, setup.turn_speed, setup.top_speed[JOINTS - 1])
    servo.behind = max(servo.behind - 1, 0)
    for k in range(3):
        jumped = speeds[k] > 2.0 * tops[k]
        if jumped:
            servo.behind = 0
        least = servo.asked[k] if servo.behind else _CREEP[k]
        servo.asked[k] = max(least, min(speeds[k], servo.last_speeds[k]))
        servo.last_speeds[k] = 0.0 if jumped else speeds[k]


@helper
def fall_behind(servo: Record) -> None:
    servo.behind = _BEHIND


@helper
def allowed_share(servo: Record, kind: int, speed: float) -> float:
    if not servo.behind or speed <= servo.asked[kind]:
        return 1.0
    fall_behind(servo)
    return v.share(speed, servo.asked[kind])
