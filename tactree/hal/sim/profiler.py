"""Turning off MuJoCo's profiler, whose looks at the clock take a tenth of a step."""

import ctypes
import sys
from functools import cache

import mujoco


@cache
def stop_profiler() -> None:
    """For the whole process. `mujoco.set_mjcb_time(None)` starts it again.

    It runs while the library's `mjcb_time` is set, and the bindings have no call that clears that.
    """
    bindings = ctypes.CDLL(sys.modules[mujoco.mj_step.__module__].__file__)  # Linked against it.
    ctypes.c_void_p.in_dll(bindings, "mjcb_time").value = None
