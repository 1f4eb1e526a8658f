"""Movement primitives against an ODE solver, and new goals against closed forms."""

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.spatial.transform import Rotation

from tactree import Pose
from tactree.perception.primitive import Primitive
from tactree.perception.retargeting import detour, diverted
from tests.skills.motions import HOME, TIMES, ease, line, track

ANGLES = 2 * np.pi * ease(0, 2)
CIRCLE = HOME + 0.05 * np.column_stack((np.sin(ANGLES), 1 - np.cos(ANGLES), 0 * ANGLES))


def poses(positions, yaws=0.0):
    return np.hstack((positions, track(positions, yaws).quaternions))


def played(shown, goal=None):
    path = Primitive.imitating(shown, 30).roll_out(len(TIMES))
    return path if goal is None else diverted(path, detour(path, goal))


def down(position, yaw=0.0):
    return Pose(position, rpy=(np.pi, 0, yaw))


def test_a_roll_out_solves_the_primitives_equation():
    rng = np.random.default_rng(0)
    start, goal, weights = rng.normal(size=3), rng.normal(size=3), rng.normal(size=(8, 3))

    def slope(time, state):
        phase, bells = np.exp(-3 * time), np.exp(-((7 * time - np.arange(8)) ** 2) / 2)
        rest = goal - (goal - start) * phase + phase * bells @ weights / bells.sum()
        return [*state[3:], *(25**2 * (rest - state[:3]) - 50 * state[3:])]

    at = np.linspace(0, 1, 2001)
    solved = solve_ivp(slope, (0, 1), [*start, 0, 0, 0], t_eval=at, rtol=1e-8, atol=1e-9)
    assert Primitive(start, goal, weights).roll_out(2001) == pytest.approx(solved.y[:3].T, abs=5e-3)


def test_a_closed_path_with_a_whole_turn_is_reproduced_in_step():
    shown = poses(CIRCLE, ANGLES)
    path = played(shown)
    assert path[:, :3] == pytest.approx(CIRCLE, abs=1e-4)
    assert path[:, 3:] == pytest.approx(shown[:, 3:], abs=1e-3)
    assert path[[0, -1]] == pytest.approx(shown[[0, -1]], abs=1e-8)


def test_a_closed_path_keeps_its_size_on_the_way_to_a_new_goal():
    path = played(poses(CIRCLE), down(HOME + (0, 0.02, 0.01)))
    assert path[:, :3] == pytest.approx(CIRCLE + np.outer(ease(0, 2), (0, 0.02, 0.01)), abs=2e-4)


@pytest.mark.parametrize("share", [0.0, 0.05, 0.5, 3.0, -1.0])
def test_a_straight_move_and_its_turn_scale_to_any_goal_on_their_line(share):
    way = np.array((0.2, -0.1, 0.05))
    path = played(poses(line(HOME, HOME + way), ease(0, 2)), down(HOME + share * way, share))
    assert path[:, :3] == pytest.approx(line(HOME, HOME + share * way), abs=1e-4)
    assert path[:, 3:] == pytest.approx(track(path, share * ease(0, 2)).quaternions, abs=1e-3)


def test_a_nearer_goal_is_not_passed_and_the_lift_over_it_is_kept():
    shown = HOME + np.column_stack(
        (0.3 * ease(0.4, 1.2), 0 * TIMES, 0.1 * (ease(0, 0.6) - ease(1.2, 2)))
    )
    goal = down(HOME + (0.05, 0, 0), 0.3)
    path = played(poses(shown), goal)
    assert HOME[0] - 1e-3 < path[:, 0].min() < path[:, 0].max() < goal.x + 1e-3
    assert path[:, 2].max() == pytest.approx(HOME[2] + 0.1, abs=1e-3)
    assert path[-1, :3] == pytest.approx(goal.position)
    end = Rotation.from_quat(path[-1, 3:], scalar_first=True).as_matrix()
    assert end == pytest.approx(goal.rotation, abs=1e-9)
