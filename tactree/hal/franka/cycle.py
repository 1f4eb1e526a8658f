"""One cycle of the real robot's loop, compiled: the shared servo, and libfranka's rate rule."""

from tactree.controllers.arm_model import JOINTS
from tactree.controllers.compiled import Record, lean_kernel
from tactree.controllers.servo import cycle
from tactree.core.quantities import Array


@lean_kernel
def serve(servos: Record, rows: Array, applied: Array) -> int:
    """Update the torques, and return the servo's fault.

    The robot judges a command's rate against `applied`, the last one that reached it. After a lost
    packet that is not the last one sent, so the new torques must be close to both.
    """
    servo = servos[0]
    cycle(servo, rows)
    step = servo.setup.torque_rate * servo.setup.period
    for i in range(JOINTS):
        servo.torques[i] = min(max(servo.torques[i], applied[i] - step), applied[i] + step)
    return int(servo.fault)
