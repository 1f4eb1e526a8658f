"""Prints robosuite's simulated seconds per CPU second. Runs in an environment of its own.

Given a size and a rate, as in `96 30`, it also draws two cameras as plainly as it can.
"""

import sys
import time

import mujoco
import numpy as np
import robosuite
from robosuite.controllers import load_composite_controller_config

CONTROL_RATE = 20
EPISODES, STEPS = 3, 170
"""Each episode is about as long as a trial of `assemble`."""
CAMERAS, HIDDEN_GROUP = ["robot0_eye_in_hand", "agentview"], 5


def draw_plainly(sim, size):
    """No meshes, shadows, reflections or MSAA, and a buffer no larger than the picture."""
    model, context = sim.model._model, sim._render_context_offscreen
    model.geom_group[model.geom_type == mujoco.mjtGeom.mjGEOM_MESH] = HIDDEN_GROUP
    model.vis.quality.offsamples = model.vis.quality.shadowsize = 0
    context.update_offscreen_size(size, size)
    context.vopt.geomgroup[HIDDEN_GROUP] = 0
    for flag in (mujoco.mjtRndFlag.mjRND_SHADOW, mujoco.mjtRndFlag.mjRND_REFLECTION):
        context.scn.flags[flag] = 0
    assert context.con.offSamples == 0


size, rate = map(int, sys.argv[1:] or (0, 0))
cameras = {"camera_names": CAMERAS, "camera_widths": size, "camera_heights": size} if size else {}
environment = robosuite.make(
    "NutAssemblySquare",
    robots="Panda",
    controller_configs=load_composite_controller_config(robot="Panda"),  # OSC_POSE
    has_renderer=False,
    has_offscreen_renderer=bool(cameras),
    use_camera_obs=bool(cameras),
    control_freq=CONTROL_RATE,
    hard_reset=False,
    **cameras,
)
if cameras:
    draw_plainly(environment.sim, size)
    for camera in CAMERAS:
        environment.modify_observable(f"{camera}_image", "sampling_rate", rate)
random = np.random.default_rng(0)
environment.reset()
environment.step(np.zeros(environment.action_dim))

start = time.process_time()
for _ in range(EPISODES):
    environment.reset()
    for _ in range(STEPS):
        environment.step(random.uniform(-0.3, 0.3, environment.action_dim))
print(EPISODES * STEPS / CONTROL_RATE / (time.process_time() - start))
