"""Picks the cheapest of MuJoCo's ways to take a step that is still right for a scene."""

from collections.abc import Collection

import mujoco

from tactree.hal.sim.objects import Carton, OpenCarton
from tactree.hal.sim.scene import Scene


def choose_integrator(spec: mujoco.MjSpec, scene: Scene, arms: Collection[str]) -> None:
    option, kinds = spec.option, mujoco.mjtIntegrator
    if any(isinstance(thing, Carton | OpenCarton) for thing in scene.objects.values()):
        # Only this one solves for contacts and for a light wall's stiff hinge together.
        option.integrator = kinds.mjINT_DISCRETE
    elif spec.actuators or spec.tendons:
        option.integrator = kinds.mjINT_IMPLICITFAST
    else:
        # Joint damping is all there is to be implicit about, and Euler does that for less.
        option.integrator = kinds.mjINT_EULER
        damped = (joint.name for joint in spec.joints if joint.damping.any())
        if all(name.partition("/")[0] in arms for name in damped):
            # An arm's or a gripper's damping takes at most a fifth of the speed in a step. That
            # is stable as an explicit force, which spares a factorisation.
            option.disableflags |= mujoco.mjtDisableBit.mjDSBL_EULERDAMP
