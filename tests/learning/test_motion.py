"""Learned paths against the curves that the demonstrations were drawn from."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial import KDTree
from scipy.spatial.transform import Rotation

from tactree.core.errors import InputError
from tactree.learning.motion.agreement import refuse_odd_ones
from tactree.learning.motion.demonstrations import Demonstration
from tactree.learning.motion.training import Recipe, learn
from tactree.perception.motion_model import Track, load_motion

AT = np.linspace(0, 1, 501)


def shown(positions, turns=None, **more):
    quaternions = None if turns is None else turns.as_quat(scalar_first=True)
    times = np.arange(len(positions)) / 100
    return Demonstration("demo.csv", times, Track(positions, quaternions), **more)


def learned(demonstrations, **recipe):
    return learn(demonstrations, Recipe(**recipe)).phases["motion"]


def circle(at):
    return 0.1 * np.column_stack([np.cos(2 * np.pi * at), np.sin(2 * np.pi * at), 0 * at])


def corners(x=0.4, y=-0.2):
    """Over the object, down, a wait while the fingers close, up, across and down."""
    over, on = (x, y, 0.2), (x, y, 0.08)
    return np.array([(0.45, 0, 0.3), over, on, on, over, (0.5, 0.13, 0.2), (0.5, 0.13, 0.1)])


def picking(random, x=0.4, y=-0.2, pause=0):
    lengths = 0.8 + np.linalg.norm(np.diff(corners(x, y), axis=0), axis=1) / 0.2
    ends = np.r_[0, np.cumsum(lengths * random.uniform(0.7, 1.3, 6))]
    legs = np.interp(np.arange(0, ends[-1] + 0.01, 0.01), ends, range(7))
    legs -= np.sin(2 * np.pi * legs) / (2 * np.pi)
    legs = np.insert(legs, 60, np.full(pause * 100, legs[60]))
    positions = np.column_stack([np.interp(legs, range(7), axis) for axis in corners(x, y).T])
    noisy = positions + random.normal(0, 5e-5, positions.shape)
    return shown(noisy, channels={"grip_force": 30.0 * (legs > 2.5)}, object=np.array([x, y, 0, 0]))


def farthest(positions, polyline):
    dense = np.linspace(polyline[:-1], polyline[1:], 3000).reshape(-1, 3)
    return KDTree(dense).query(positions)[0].max()


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("lengths", [[400], [150, 400, 900]])
def test_a_closed_path_stays_round_and_closes_exactly(seed, lengths):
    demonstrations = [shown(circle(np.linspace(0, 1, length))) for length in lengths]
    path = learned(demonstrations, seed=seed).paths[0].tool.positions
    assert np.linalg.norm(path, axis=1) == pytest.approx(0.1, abs=3e-4)
    assert path[[0, -1]] == pytest.approx(circle(np.zeros(2)), abs=1e-9)
    assert np.ptp(np.unwrap(np.arctan2(path[:, 1], path[:, 0]))) == pytest.approx(2 * np.pi)


@pytest.mark.parametrize("components", [1, 7, 200])
def test_any_number_of_components_passes_through_the_mean_ends(components):
    offsets = np.random.default_rng(0).normal(0, 0.01, (4, 3))
    demonstrations = [shown(circle(AT / 2) + offset) for offset in offsets]
    path = learned(demonstrations, components=components).paths[0].tool.positions
    assert path[[0, -1]] == pytest.approx(circle(AT / 2)[[0, -1]] + offsets.mean(axis=0), abs=1e-9)
    assert np.linalg.norm(np.diff(path, axis=0), axis=1).max() < 0.002


def test_a_tool_that_never_moves_is_learned_at_rest():
    still = shown(np.ones((2, 3)), Rotation.identity(2))
    tool = learned([still, still]).paths[0].tool
    assert np.allclose(tool.positions, 1) and np.allclose(tool.quaternions, [1, 0, 0, 0])


def test_two_whole_turns_about_a_tilting_axis_are_followed_whatever_the_signs():
    truth = Rotation.from_euler("zyx", np.outer(AT, [4 * np.pi, 2, 1]))
    tilted = [Rotation.from_rotvec([tilt, 0, 0]) * truth for tilt in (-0.3, 0.3)]
    first, second = (shown(circle(AT), turns) for turns in tilted)
    second = replace(second, tool=Track(second.tool.positions, -second.tool.quaternions))
    quaternions = learned([first, second], align=False).paths[0].tool.quaternions
    misses = (Rotation.from_quat(quaternions, scalar_first=True) * truth.inv()).magnitude()
    assert misses.max() < np.radians(0.2) and misses[[0, -1]].max() < 1e-6
    assert np.abs(np.diff(quaternions, axis=0)).max() < 0.02


def test_turns_in_opposite_senses_are_refused_and_not_averaged_to_none():
    turns = [Rotation.from_rotvec(np.outer(AT, [0, 0, angle])) for angle in (np.pi, -np.pi)]
    with pytest.raises(InputError, match="turns another way"):
        learned([shown(circle(AT), each) for each in turns])


def test_the_covariance_is_that_of_the_demonstrations_at_each_time():
    demonstrations = [
        shown(
            np.column_stack([0.3 * AT, side * 0.02 * (1 - AT), 0 * AT]),
            Rotation.from_euler("xz", np.tile([1, side * 0.1], (len(AT), 1))),
        )
        for side in (-1, 1)
    ]
    covariance = learned(demonstrations, align=False, components=20).paths[0].covariance
    deviations = np.sqrt(np.diagonal(covariance, axis1=1, axis2=2))
    assert deviations[:, 1] == pytest.approx(0.02 * (1 - AT), abs=0.002)
    assert deviations[:, 5] == pytest.approx(0.1, rel=0.01)
    assert deviations[:, [0, 2, 3, 4]].max() < 1e-3


def test_alignment_keeps_corners_and_the_common_wait_but_not_one_demonstrations_pause():
    random = np.random.default_rng(0)
    demonstrations = [picking(random, pause=pause) for pause in (0, 30, 0)]
    phase = learned(demonstrations)
    path = phase.paths[0].tool.positions
    assert farthest(path, corners()) < 0.001
    assert phase.duration < 12
    assert 0.6 < np.ptp(phase.times[path[:, 2] < 0.0803]) < 1.5
    assert farthest(learned(demonstrations, align=False).paths[0].tool.positions, corners()) > 0.01


def test_the_paths_of_all_poses_keep_in_step_so_that_their_blend_is_a_pick_too():
    random, places = np.random.default_rng(1), [(0.3, -0.3), (0.6, -0.2), (0.45, -0.05)]
    phase = learned([picking(random, x + off, y) for x, y in places for off in (-0.001, 0.001)])
    assert phase.objects[:, :2] == pytest.approx(np.array(places))
    blend = np.mean([path.tool.positions for path in phase.paths], axis=0)
    assert farthest(blend, corners(*np.mean(places, axis=0))) < 0.002
    forces = np.array([path.channels["grip_force"] for path in phase.paths])
    assert set(forces.flat) == {0, 30} and np.ptp(forces.argmax(axis=1)) <= 5


def test_tremor_is_smoothed_away():
    line = np.outer(AT[:151], [0.5, 0, 0])
    shaking = line + np.outer(np.sin(2 * np.pi * 9 * np.arange(151) / 100), [0, 3e-4, 0])
    assert learned([shown(shaking)]).paths[0].tool.positions[:, 1].std() < 5e-5


def test_a_saved_model_keeps_the_leaders_lead_and_a_damaged_one_is_refused(tmp_path):
    pressing = shown(circle(AT), leader=Track(circle(AT) - [0, 0, 0.004]), channels={"fz": 8 * AT})
    learn([pressing], Recipe()).save(file := tmp_path / "motion.npz")
    (path,) = load_motion(file).phases["motion"].paths
    assert path.target.positions == pytest.approx(circle(AT) - [0, 0, 0.004], abs=2e-4)
    assert path.channels["fz"] == pytest.approx(8 * AT)

    (cut := tmp_path / "cut.npz").write_bytes(file.read_bytes()[:-100])
    with np.load(file) as arrays:
        np.savez(short := tmp_path / "short.npz", **{**arrays, "0/times": AT[:9]})
    for damaged in cut, short:
        with pytest.raises(InputError, match=r"not a whole (NPZ|motion) model"):
            load_motion(damaged)


def test_a_slight_difference_in_height_does_not_put_the_poses_out_of_step():
    def carrying(y, sag):
        across = np.clip(2 * AT - 1, 0, 1)
        height = 0.1 * np.clip(2 * AT, 0, 1) - 0.01 * across + sag * np.sin(np.pi * across)
        return shown(np.column_stack([0 * AT, y * across, height]), object=np.array([0, y, 0, 0]))

    near, far = learned([carrying(0.2, 0.003), carrying(0.4, -0.003)]).paths
    assert near.tool.positions[:, 1] / 0.2 == pytest.approx(
        far.tool.positions[:, 1] / 0.4, abs=0.06
    )


@pytest.mark.parametrize("align", [True, False])
@pytest.mark.parametrize("wholes", [1, 2, 8])
@pytest.mark.parametrize(
    ("odd", "cause"),
    [
        (circle(AT / 2), "stops midway: it covers only about the first (49|5[01])%"),
        (circle(0.4 + 0.6 * AT), "starts midway: it covers only about the last (59|6[01])%"),
        (circle(AT) + (0, 0, 0.3), "goes another way"),
        (circle(-AT), "goes another way"),
    ],
    ids=["stopped", "late", "elsewhere", "backwards"],
)
def test_a_demonstration_of_another_motion_is_refused_by_name(odd, cause, wholes, align):
    rest = [shown(circle(AT**power)) for power in np.linspace(1, 2, wholes)]
    with pytest.raises(InputError, match=cause) as refusal:
        learned([*rest, replace(shown(odd), file="odd.csv")], align=align)
    assert str(refusal.value).startswith("odd.csv")


def test_half_finished_demonstrations_are_named_even_if_they_are_most():
    takes = [replace(shown(circle(AT * share)), file=f"{share}.csv") for share in (0.5, 0.51, 1)]
    with pytest.raises(InputError, match=r"^0\.51?\.csv.* stops midway.* 1\.csv"):
        learned(takes)


def test_half_a_turn_on_the_spot_is_not_taken_for_the_whole():
    turns = [Rotation.from_rotvec(np.outer(AT, [0, 0, angle])) for angle in (2, 2, 1)]
    with pytest.raises(InputError, match="stops midway"):
        learned([shown(np.ones((len(AT), 3)), each) for each in turns])


@pytest.mark.parametrize("count", [2, 3, 9])
def test_a_hands_scatter_at_both_ends_is_not_refused(count):
    random = np.random.default_rng(0)
    for _ in range(20):
        ends = random.normal([(0, 0, 0), (0.3, 0, 0)], 0.015, (count, 2, 3))
        refuse_odd_ones([shown(np.linspace(*each, random.integers(50, 500))) for each in ends])
