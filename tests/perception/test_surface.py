"""The surface model and the choice of touches, with no robot."""

import numpy as np
import pytest
from pytest import approx
from scipy.spatial.distance import cdist
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import RBF, ConstantKernel

from tactree import Pose, Wrench
from tactree.core.errors import InputError
from tactree.perception.surface.ball import read_contact
from tactree.perception.surface.exploring import Explorer
from tactree.perception.surface.model import lattice
from tactree.perception.surface.process import NUGGET, Kernel, Process, fit

LOW, HIGH = np.array([-0.1, -0.1, 0]), np.array([0.1, 0.1, 0.1])
PLACES = lattice(LOW, HIGH, 14)
KERNEL = Kernel(0.08, 0.05, 0.1, 0.01, 2.0)


def mound(places):
    """Rows of x, y, z and the slopes."""
    offsets = (np.atleast_2d(places) - (0.02, -0.01)) / 0.07
    z = 0.05 * np.exp(-(offsets**2).sum(axis=1, keepdims=True))
    return np.hstack((np.atleast_2d(places), z, -2 * z * offsets / 0.07))


def explore(feel, accuracy=0.001, gap=None, most=100):
    explorer = Explorer(LOW, HIGH, gap)
    while not explorer.reached(accuracy, 0.99, 0.0003) and explorer.touches < most:
        place = explorer.next_place()
        touch = feel(place, explorer.touches)
        explorer.missed(place) if touch is None else explorer.found(place, touch)
    assert explorer.touches < most
    return explorer.surface()


def error_of(surface, places=PLACES):
    return np.sqrt(np.square(surface.height(places) - mound(places)[:, 2]).mean())


def test_without_slopes_the_process_is_scikit_learns():
    touches = mound(PLACES[::9])
    touches[:, 3:] = np.nan
    process, lengths = Process(KERNEL, touches), np.array(KERNEL[:2])
    kernel = ConstantKernel(1) + RBF(lengths) + KERNEL.detail * RBF(lengths / 3)
    kernel += KERNEL.trend * RBF(lengths * 3)
    peer = GaussianProcessRegressor(kernel, alpha=NUGGET, optimizer=None)
    mean, deviation = peer.fit(touches[:, :2], touches[:, 2] - process.level).predict(PLACES, True)
    assert process.mean(PLACES)[:, 0] == approx(mean + process.level, abs=1e-5)
    assert process.doubt(PLACES) == approx(deviation**2 + NUGGET, abs=1e-4)


def test_the_covariances_on_a_lattice_are_those_of_its_places():
    places = lattice(LOW, HIGH * (1, 2, 1), 5)
    assert KERNEL.across(places[::5, 0], places[:5, 1]) == approx(
        KERNEL.between(places, places, 1, 1)
    )


def test_a_touch_added_or_left_out_equals_a_fresh_process():
    touches = mound(PLACES[::17])
    whole, grown = Process(KERNEL, touches), Process(KERNEL, touches[:-1])
    surprise = touches[-1, 2] - grown.mean(touches[-1:])[0, 0]
    grown.add(touches[-1])
    assert grown.mean(PLACES) == approx(whole.mean(PLACES), abs=1e-4)
    assert whole.left_out()[0][-1] == approx(surprise, abs=1e-4)


def test_the_fit_finds_which_way_ridges_run():
    x = PLACES[::5, :1]
    touches = np.hstack((PLACES[::5], 0.01 * np.sin(50 * x), 0.5 * np.cos(50 * x), 0 * x))
    kernel = fit(Kernel.usual(0.2), touches, 0.2, rounds=20)
    assert kernel.length_y > 3 * kernel.length_x


def test_a_map_has_its_stated_accuracy_and_the_true_normals():
    surface = explore(lambda place, _: mound(place)[0])
    assert error_of(surface) < surface.error <= 0.001
    normals = np.column_stack((-mound(PLACES)[:, 3:], np.ones(len(PLACES))))
    cosines = (surface.normal(PLACES) * normals).sum(axis=1) / np.linalg.norm(normals, axis=1)
    assert np.degrees(np.arccos(np.median(cosines))) < 2
    assert surface.uncertainty(surface.contacts[0, :2]) < surface.uncertainty((0.2, 0.2)) / 10


@pytest.mark.parametrize(("when", "off"), [(0, 0.03), (5, 0.02), (14, 0.03), (9, -0.02)])
def test_a_stray_reading_is_found_and_replaced(when, off):
    surface = explore(lambda place, n: mound(place)[0] + (0, 0, off * (n == when), 0, 0))
    assert surface.strays == 1 and error_of(surface) < 0.001


def test_a_steep_reading_is_kept_if_a_second_lies_on_its_plane():
    explorer, edge = Explorer(LOW, HIGH), np.array((0.09, 0.09))
    for place in lattice(LOW, HIGH, 5):
        explorer.found(place, mound(place)[0])
    explorer.found(edge, np.array((*edge, -0.05, -5, 0)))
    explorer.found(edge, np.array((0.091, 0.09, -0.055, -5, 0)))
    surface = explorer.surface()
    assert surface.strays == 0 and surface.contacts[-1, 2] == -0.05


def test_a_bump_between_the_first_touches_is_found_before_stopping():
    def tilted(places):
        offsets = (np.atleast_2d(places) - (-0.02, -0.03)) / 0.016
        z = 0.02 * np.exp(-(offsets**2).sum(axis=1, keepdims=True))
        touches = np.hstack((np.atleast_2d(places), z, -2 * z * offsets / 0.016))
        return touches + np.outer(touches[:, 0], (0, 0, 0.1, 0, 0)) + (0, 0, 0, 0.1, 0)

    surface = explore(lambda place, _: tilted(place)[0], accuracy=None)
    assert np.corrcoef(surface.height(PLACES), tilted(PLACES)[:, 2])[0, 1] > 0.99


@pytest.mark.parametrize("gap", [None, 0.03])
def test_no_untouched_spot_is_wider_than_the_gap_that_is_asked_for_and_stated(gap):
    surface = explore(lambda place, _: mound(place)[0], gap=gap, most=250)
    widest = 2 * cdist(lattice(LOW, HIGH, 100), surface.contacts[:, :2]).min(axis=1).max()
    assert 0.75 * surface.gap < widest <= surface.gap <= (gap or 0.052)


def test_a_shallow_shape_gets_its_correlation_too():
    def ripples(places):
        x, y = np.atleast_2d(places).T
        z = 0.001 * np.sin(40 * x) * np.cos(40 * y)
        return np.column_stack((x, y, z, np.nan * x, np.nan * x))

    surface = explore(lambda place, _: ripples(place)[0], accuracy=None)
    assert surface.error < 0.15 * ripples(PLACES)[:, 2].std()


def test_what_lies_round_a_hole_is_mapped_and_the_hole_is_left_out():
    surface = explore(lambda place, _: mound(place)[0] if np.hypot(*place) > 0.04 else None)
    assert not surface.covers((0, 0)) and surface.covers((0.08, 0)) and not surface.covers((1, 0))
    assert error_of(surface, PLACES[np.hypot(*PLACES.T) > 0.04]) < 0.001


def test_an_export_holds_the_map_and_overwrites_nothing(tmp_path):
    surface = explore(lambda place, _: mound(place)[0])
    surface.save(tmp_path / "map.csv")
    rows = np.loadtxt(tmp_path / "map.csv", delimiter=",", skiprows=1)
    assert rows[:, 2] == approx(mound(rows[:, :2])[:, 2], abs=0.004)
    with pytest.raises(InputError, match="exists already"):
        surface.save(tmp_path / "map.csv")


@pytest.mark.parametrize("friction", [0.0, 0.5])
def test_friction_does_not_bend_the_normal_that_a_ball_feels(friction):
    tool, normal = Pose((0.4, 0, 0.1), rpy=(np.pi, 0, 0)), np.array((0.6, 0, 0.8))
    point = tool.position + (0, 0, 0.004) - 0.004 * normal
    force = 5 * (normal + friction * np.array((0, 1, 0)))
    wrench = Wrench.from_vector(np.append(force, (0, 0, 0)), point).at(tool)
    assert read_contact(tool, wrench, 0.004).touch == approx([*point, -0.75, 0])
