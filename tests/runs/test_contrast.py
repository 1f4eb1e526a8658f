import numpy as np
import pytest

from tactree.runs.comparison import Outcome
from tactree.runs.contrast import Contrast, Side


def side(succeeded, false=False, seconds=1.0, force=1.0):
    columns = np.broadcast_arrays(np.array(succeeded, bool), np.array(false, bool), seconds, force)
    rows = zip(*(column.tolist() for column in columns), strict=True)
    return Side({"judged": True}, [Outcome(seed, *row) for seed, row in enumerate(rows)])


def test_chance_alone_seldom_names_a_winner():
    draws = np.random.default_rng(0).random((200, 2, 60))
    winners = [Contrast(side(a < 0.7), side(b < 0.7)).success.better for a, b in draws]
    assert 0 < sum(map(bool, winners)) <= 0.05 * len(draws)


def test_the_number_of_trials_that_it_names_usually_tells():
    needed = Contrast(side([0, 0, 0, 1] + [1] * 6), side([1, 1, 1, 0] + [1] * 6)).trials_to_tell
    draws = np.random.default_rng(0).random((100, needed))
    shown = [Contrast(side(luck > 0.3), side(luck < 0.9)).success.better for luck in draws]
    assert 70 <= shown.count("B") <= 90


def test_failing_early_is_not_being_fast():
    contrast = Contrast(side([1] * 20), side([1, 0] * 10, seconds=[1.0, 0.1] * 10))
    assert (contrast.seconds.change, contrast.verdict) == (
        0,
        "A is better: it succeeds more often.",
    )


def test_more_successes_do_not_outweigh_more_false_ones():
    contrast = Contrast(side([0] * 20), side([1, 0] * 10, false=[0, 1] * 10))
    assert (contrast.better, contrast.success.better, contrast.seconds) == (None, "B", None)
    assert contrast.verdict.endswith("A has fewer false successes.")


def test_a_trial_whose_physics_diverged_is_left_out_of_the_force():
    force = Contrast(side([1] * 3), side([1] * 3, force=[np.nan, 3.0, 3.0])).peak_force
    assert (force.pairs, force.change, force.better) == (2, pytest.approx(2), "A")


def test_giving_up_before_any_contact_is_not_being_gentle():
    contrast = Contrast(side([1] * 20, force=10.0), side([1, 0] * 10, force=[10.0, 0.0] * 10))
    assert contrast.peak_force.change == -5
    assert contrast.verdict == "A is better: it succeeds more often."
