from itertools import pairwise

import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from tactree.controllers.blending import blended
from tactree.controllers.trajectories import ACCELERATION, RAMP, TURN_ACCELERATION, straight_line
from tactree.core.geometry import Pose

SPEED, TURN_SPEED, PERIOD = 0.25, 1.5, 0.01


def random_route(seed):
    """Legs from 1 mm to 300 mm, among them pure turns, repeated poses and reversals."""
    rng, poses = np.random.default_rng(seed), [Pose((0.4, 0, 0.3), rpy=(np.pi, 0, 0))]
    for _ in range(rng.integers(2, 7)):
        shift = rng.normal(size=3) * rng.choice((0, 0.001, 0.03, 0.15, 0.15))
        pose = poses[-1].shifted(shift).rotated(rng.normal(size=3) * rng.choice((0, 0, 0.5)))
        poses.append(poses[-2] if len(poses) > 1 and rng.random() < 0.15 else pose)
    return poses, rng.choice((0.0, 0.001, 0.005, 0.025, 0.2))


def from_polyline(points, corners):
    """Each point's distance to the nearest of the segments."""
    gaps = []
    for a, b in pairwise(corners):
        share = ((points - a) @ (b - a) / max((b - a) @ (b - a), 1e-18)).clip(0, 1)
        gaps.append(np.linalg.norm(points - a - np.outer(share, b - a), axis=1))
    return np.min(gaps, axis=0)


def from_rest_to_rest(poses, blend):
    path = blended(poses, blend, SPEED, TURN_SPEED, PERIOD)
    return np.concatenate(([poses[0].matrix] * 3, path, path[-1:], path[-1:]))


@pytest.mark.parametrize("seed", range(40))
def test_any_route_ends_at_its_goal_within_the_limits(seed):
    poses, blend = random_route(seed)
    path = from_rest_to_rest(poses, blend)
    assert path[-1] == pytest.approx(poses[-1].matrix, abs=1e-5)
    turns = Rotation.from_matrix(path[:, :3, :3])
    spins = (turns[1:] * turns[:-1].inv()).as_rotvec() / PERIOD
    velocities = np.diff(path[:, :3, 3], axis=0) / PERIOD
    for rates, top, most in (
        (velocities, SPEED, ACCELERATION),
        (spins, TURN_SPEED, TURN_ACCELERATION),
    ):
        assert np.linalg.norm(rates, axis=1).max() <= top * 1.0001
        assert np.linalg.norm(np.diff(rates, axis=0), axis=1).max() / PERIOD <= most * 1.0001
    jerks = np.diff(velocities, 2, axis=0) / PERIOD**2
    assert np.linalg.norm(jerks, axis=1).max() <= 2.5 * ACCELERATION / RAMP


@pytest.mark.parametrize("seed", range(40))
def test_path_and_straight_lines_are_never_further_apart_than_the_blend(seed):
    poses, blend = random_route(seed)
    points, corners = from_rest_to_rest(poses, blend)[:, :3, 3], [one.position for one in poses]
    assert from_polyline(np.array(corners), points).max() <= blend + 1e-6
    assert from_polyline(points, corners).max() <= blend + 1e-6


def test_points_on_one_line_cost_no_more_than_a_tick_or_two():
    poses = [Pose((x, 0, 0)) for x in (0, 0.1, 0.15, 0.4)]
    direct = straight_line(poses[0], poses[-1], SPEED, TURN_SPEED, PERIOD)
    assert len(blended(poses, 0.025, SPEED, TURN_SPEED, PERIOD)) <= len(direct) + 2


def test_a_wide_corner_is_taken_at_full_speed():
    poses = [Pose((0, 0, 0)), Pose((0.3, 0, 0)), Pose((0.3, 0.3, 0))]
    points = blended(poses, 0.025, SPEED, TURN_SPEED, PERIOD)[:, :3, 3]
    speeds = np.linalg.norm(np.diff(points, axis=0), axis=1) / PERIOD
    assert speeds[25:-25].min() > 0.98 * SPEED
