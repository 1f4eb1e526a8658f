"""Compiles kernels and bytecode into their caches, so that no test or test process has to.

Each part is a run of its own, so that several can share the cores. None needs OpenGL.
"""

import sys
from importlib import import_module

import tactree
from tactree import Pose
from tactree.controllers.blending import blended
from tests.conditions import BY_FEEL


def simulation():
    tactree.load("assemble", settings=BY_FEEL).run(time_limit=0.05)
    # To the end, since the pads' kernels are compiled anew once there are several contacts.
    tactree.load("carry").run()
    blended([Pose(), Pose((0.1, 0, 0)), Pose((0.1, 0.1, 0))], 0.01, 0.25, 1.0, 0.01)


def rehearsal():
    tactree.rehearse(tactree.load("assemble", settings=BY_FEEL)).run(time_limit=0.05)


def libraries():
    for name in "torch._dynamo", "stable_baselines3", "onnxscript", "sklearn.ensemble", "ray":
        import_module(name)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
