"""What happens to one simulated arm between two physics steps, compiled."""

from math import sin

import numpy as np

from tactree.controllers import sample
from tactree.controllers import vectors as v
from tactree.controllers.arm_model import JOINTS
from tactree.controllers.compiled import Record, helper, lean_kernel
from tactree.controllers.records import SERVO, record
from tactree.controllers.servo import cycle
from tactree.core.quantities import Array
from tactree.hal.device import TICK
from tactree.hal.sim.contacts import TIMESTEP
from tactree.hal.sim.handle import HANDLE, haul

CYCLES = round(TICK / TIMESTEP)
NOISE_CYCLES = 100 * CYCLES
FINGER_STIFFNESS = 20_000.0
"""N/m of the hand's position loop, per finger."""
GRIP_LAG, GRIP_RATE = 0.015, 400.0
"""s and N/s: the time constant and the top rate of a force_gripper's drive."""
FORCE_WINDOW = 0.02
"""s. A single step's force is an artefact of the solver. Its mean over this long is not."""
_SHORTEST_STEP = 0.001

BODY = {
    "timestep": float,
    # Where this arm's numbers are in MuJoCo's arrays. The fingers' follow the joints'.
    "dof": np.int64,
    "inertia": np.int64,
    "sensor": np.int64,
    "first_body": np.int64,
    "last_body": np.int64,
    # The hand, per finger.
    "fingers": np.int64,
    "finger_goal": float,
    "finger_setpoint": float,
    "finger_speed": float,
    "finger_force": float,
    "finger_demand": float,  # what a drive with continuous force is making for, or else zero
    # The truth, for the judge.
    "forces": (round(FORCE_WINDOW / _SHORTEST_STEP), 3),
    "window": np.int64,  # how many of those rows are in use
    "peak_force": float,
}
"""The fields that an arm has in MuJoCo, whoever controls it."""
ERRORS = {
    "noise": (NOISE_CYCLES, 6),
    "bias": 6,
    "wander": float,  # the part of the bias that depends on the posture
    "stuck": np.int64,  # whether the reading stays as it is
}
"""The fields that describe a force sensor's faults."""
PLANT = record(servo=SERVO, rows=(CYCLES, sample.WIDTH), handle=HANDLE, **BODY, **ERRORS)


@lean_kernel
def serve(
    plants: Record,
    parts: Array,
    qpos: Array,
    qvel: Array,
    inertia: Array,
    bias_forces: Array,
    applied: Array,
    sensors: Array,
    contact_forces: Array,
) -> bool:
    """Read MuJoCo's arrays, run the servo and apply its torques. Returns whether it has a fault.

    After a step, `sensors` describe the state before it, so the wrench arrives one step late.
    """
    plant = plants[0]
    servo, entry = plant.servo, plant.inertia
    for i in range(JOINTS):
        servo.arm.joints[i], servo.arm.speeds[i] = qpos[plant.dof + i], qvel[plant.dof + i]
        for j in range(i + 1):
            servo.mass[i, j] = servo.mass[j, i] = inertia[entry]
            entry += 1
    for k in range(0 if plant.stuck else 6):
        # MuJoCo gives the force that holds the hand up, which is minus the load.
        load = -sensors[plant.sensor + k]
        servo.reading[k] = error(plant, k, servo.cycle, servo.arm.joints[k]) + load
    weigh_contacts(plant, servo.cycle, parts, sensors, contact_forces)
    cycle(servo, plant.rows)
    for i in range(JOINTS):
        # As on a Franka, commanded torques come on top of those that carry the arm.
        applied[plant.dof + i] = servo.torques[i] + bias_forces[plant.dof + i]
    if plant.handle.held:
        haul(plant.handle, servo, applied[plant.dof : plant.dof + JOINTS])
    if plant.fingers:
        drive_fingers(plant, qpos, applied)
    return bool(servo.fault)


@helper
def error(errors: Record, axis: int, step: int, angle: float) -> float:
    """What a force sensor is off by in this step. `angle` stands for the arm's posture."""
    bias = errors.bias[axis]
    if errors.wander:
        bias *= 1.0 + errors.wander * sin(2.0 * angle)
    return float(errors.noise[step % NOISE_CYCLES, axis] + bias)


@helper
def drive_fingers(plant: Record, qpos: Array, applied: Array) -> None:
    left = plant.dof + JOINTS
    position = (qpos[left] + qpos[left + 1]) / 2
    if plant.finger_demand:
        rate = (plant.finger_demand - plant.finger_force) / GRIP_LAG
        plant.finger_force += min(max(rate, -GRIP_RATE), GRIP_RATE) * plant.timestep
    step, slack = plant.finger_speed * plant.timestep, plant.finger_force / FINGER_STIFFNESS
    setpoint = plant.finger_setpoint
    setpoint += min(max(plant.finger_goal - setpoint, -step), step)
    plant.finger_setpoint = min(max(setpoint, position - slack), position + slack)
    applied[left] = applied[left + 1] = FINGER_STIFFNESS * (plant.finger_setpoint - position)


@helper
def weigh_contacts(
    plant: Record, step: int, parts: Array, sensors: Array, contact_forces: Array
) -> None:
    """Sum the contact forces on the arm and on what it holds, so that the grip cancels out."""
    force = v.ZERO
    for body in range(plant.first_body, plant.last_body + 1):
        force = v.add(force, v.take(contact_forces[body], 3))
    for i in range(len(parts)):
        body, touches = parts[i, 0], parts[i, 1]
        if sensors[touches] and sensors[touches + 1]:
            force = v.add(force, v.take(contact_forces[body], 3))
    v.put(plant.forces[step % plant.window], 0, force)
    total = v.ZERO
    for i in range(plant.window):
        total = v.add(total, v.take(plant.forces[i], 0))
    plant.peak_force = max(plant.peak_force, v.norm(total) / plant.window)
