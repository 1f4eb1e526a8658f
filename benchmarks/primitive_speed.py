"""A primitive's roll-out, beside `CartesianDMP.open_loop` of `movement_primitives`.

pip install cython pytransform3d setuptools
pip install --no-build-isolation movement_primitives
python benchmarks/primitive_speed.py

Installed in this way, the peer builds its Cython extension. Both imitate the same synthetic motion
of 5 s with 50 basis functions, and give a pose every 10 ms.
"""

import time
import timeit
from importlib.util import find_spec

import numpy as np
from movement_primitives.dmp import CartesianDMP
from scipy.spatial.transform import Rotation
from threadpoolctl import threadpool_limits

from tactree.core.geometry import Pose
from tactree.perception.primitive import Primitive
from tactree.perception.retargeting import detour, diverted

TIMES, SIZE = np.linspace(0, 5, 501), 50


def demonstration():
    at = TIMES / TIMES[-1]
    waves = np.sin(np.outer(at**3 * (10 - 15 * at + 6 * at**2), [3, 5, 8, 2, 4, 6]))
    turns = Rotation.from_rotvec(0.5 * waves[:, 3:]).as_quat(scalar_first=True)
    return np.hstack((0.15 * waves[:, :3], turns))


def milliseconds(call, number):
    """Of CPU time, in the median of seven rounds."""
    rounds = timeit.repeat(call, timer=time.process_time, number=number, repeat=7)
    return np.median(rounds) / number * 1e3


def error(path, shown):
    return f"{np.sqrt(np.square(path - shown)[:, :3].sum(axis=1).mean()) * 1e3:.2f} mm RMS"


def main():
    shown = demonstration()
    ours, goal = Primitive.imitating(shown, SIZE), Pose((0.1, 0, 0.1), rpy=(0.1, 0.2, 0.3))

    def elsewhere():
        path = ours.roll_out(len(TIMES))
        return diverted(path, detour(path, goal))

    plain, moved = (
        milliseconds(lambda: ours.roll_out(len(TIMES)), 200),
        milliseconds(elsewhere, 200),
    )
    print(f"tactree: {plain:.2f} ms, {error(ours.roll_out(len(TIMES)), shown)}")
    print(f"tactree, to a new goal: {moved:.2f} ms")
    print("the peer has Cython:", find_spec("movement_primitives.dmp_fast") is not None)
    for step in (0.001, 0.01):  # Its default, and one step for each pose.
        peer = CartesianDMP(TIMES[-1], dt=0.01, n_weights_per_dim=SIZE, int_dt=step)
        peer.imitate(TIMES, shown)
        peer.configure(start_y=shown[0], goal_y=shown[-1])
        taken, fit = (
            milliseconds(peer.open_loop, 3),
            error(peer.open_loop()[1][: len(TIMES)], shown),
        )
        print(
            f"step {step}: {taken:.1f} ms, {fit}; {taken / plain:.0f} and {taken / moved:.0f} times"
        )


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
