"""Turning off MuJoCo's profiler, whose looks at the clock take a tenth of a step."""

import ctypes
from functools import cache
from pathlib import Path

import mujoco


@cache
def stop_profiler() -> None:
    """For the whole process. `mujoco.set_mjcb_time(None)` starts it again.

    It runs while the library's `mjcb_time` is set, and the bindings have no call that clears that.
    """
    library = next(Path(mujoco.__file__).parent.glob("libmujoco.*"))
    ctypes.c_void_p.in_dll(ctypes.CDLL(str(library)), "mjcb_time").value = None
