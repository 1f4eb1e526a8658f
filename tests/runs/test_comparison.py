import numpy as np
import pytest
from scipy import stats

from tactree.runs.comparison import Comparison, Outcome


def outcomes(succeeded, seconds=None):
    seconds = np.ones(len(succeeded)) if seconds is None else seconds
    rows = enumerate(zip(succeeded, seconds, strict=True))
    return [Outcome(seed, bool(ok), False, time, 0.0) for seed, (ok, time) in rows]


def test_a_change_has_the_interval_of_the_paired_t_test():
    rng = np.random.default_rng(0)
    before = rng.normal(10, 3, 25)
    after = before + rng.normal(-0.2, 0.1, 25)
    pairs = Comparison(outcomes([1] * 25, before), outcomes([1] * 25, after))
    expected = stats.ttest_rel(after, before).confidence_interval()
    assert pairs.change(lambda outcome: outcome.seconds).interval == pytest.approx(tuple(expected))


def test_only_the_seeds_that_differ_decide_on_success():
    pairs = Comparison(outcomes([0] * 9 + [1] * 11), outcomes([1] * 18 + [0] * 2))
    assert (pairs.gained, pairs.lost, pairs.success.mean) == (list(range(9)), [18, 19], 0.35)
    assert pairs.success_p_value == pytest.approx(stats.binomtest(2, 11).pvalue)
    assert Comparison(pairs.before, pairs.before).success_p_value == 1


def test_the_interval_of_success_covers_the_true_change():
    rng, covered = np.random.default_rng(0), 0
    for luck in rng.random((400, 60)):
        low, high = Comparison(outcomes(luck < 0.98), outcomes(luck < 0.9)).success.interval
        covered += low <= -0.08 <= high
    assert 0.93 <= covered / 400 < 1


def test_other_seeds_are_refused():
    with pytest.raises(ValueError, match="same seeds"):
        Comparison(outcomes([1, 1, 1])[1:], outcomes([1, 1]))
