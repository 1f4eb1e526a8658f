"""Picks the cheapest of MuJoCo's ways to take a step that is still right for a scene."""

import mujoco

from tactree.hal.sim.objects import Carton, OpenCarton
from tactree.hal.sim.scene import Scene

_GENTLE = 0.25
"""The share of a joint's speed that damping may take in an explicit step. From 2 on it diverges."""


def choose_integrator(spec: mujoco.MjSpec, scene: Scene) -> None:
    if any(isinstance(thing, Carton | OpenCarton) for thing in scene.objects.values()):
        # Only this one solves for contacts and for a light wall's stiff hinge together.
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_DISCRETE
    elif spec.actuators or spec.tendons:
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    else:
        # Joint damping is all there is to be implicit about, and Euler does that for less.
        spec.option.integrator = mujoco.mjtIntegrator.mjINT_EULER


def damp_explicitly_if_gentle(model: mujoco.MjModel) -> None:
    """That spares Euler a factorisation, and leaves the solver's accelerations as it found them."""
    taken = model.opt.timestep * model.dof_damping * model.dof_invweight0
    euler = model.opt.integrator == mujoco.mjtIntegrator.mjINT_EULER
    if euler and not model.dof_dampingpoly.any() and (taken < _GENTLE).all():
        model.opt.disableflags |= mujoco.mjtDisableBit.mjDSBL_EULERDAMP
