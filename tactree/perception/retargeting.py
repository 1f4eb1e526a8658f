"""Leading a path to another goal, from the same start.

Along each axis, the stretch between start and goal is scaled, by a factor from 0 to 2, and whatever
lies beyond the goal moves with it. So a nearer goal is never passed by more than the demonstration
passed its own, and a lift or a loop keeps its size. The rest of the change, which on a closed path
is all of it, is spread evenly over the way.
"""

import numpy as np
from scipy.spatial.transform import Rotation

from tactree.core.geometry import Pose
from tactree.core.quantities import Array

_LEVER = 0.1
"""m of way that count as much as one radian."""


def detour(poses: Array, goal: Pose) -> Array:
    """For each row of position and quaternion, a shift and a rotation vector in the base's axes."""
    turns = Rotation.from_quat(poses[:, 3:], scalar_first=True)
    steps = np.hstack((np.diff(poses[:, :3], axis=0), (turns[1:] * turns[:-1].inv()).as_rotvec()))
    steps = np.vstack((np.zeros(6), steps))
    gone = steps.cumsum(axis=0)
    end, travel = Pose(poses[-1, :3], quaternion=poses[-1, 3:]), gone[-1]
    change = np.concatenate((goal.position - end.position, end.turn_to(goal)))
    scale = np.divide(change, travel, out=np.zeros(6), where=travel != 0).clip(-1, 1)
    scaled = scale * gone.clip(travel.clip(max=0), travel.clip(min=0))
    lengths = np.linalg.norm(steps * np.repeat((1, _LEVER), 3), axis=1)
    way = (lengths + 1e-9).cumsum() - 1e-9  # A tool that stands still goes by the clock.
    found: Array = scaled + np.outer(way / way[-1], change - scaled[-1])
    return found


def diverted(poses: Array, by: Array) -> Array:
    """The rows after a `detour`."""
    turns = Rotation.from_rotvec(by[:, 3:]) * Rotation.from_quat(poses[:, 3:], scalar_first=True)
    return np.hstack((poses[:, :3] + by[:, :3], turns.as_quat(scalar_first=True)))
