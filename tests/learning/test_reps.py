import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.stats import multivariate_normal

from tactree.learning.reps import Gaussian, divergence, weigh


@pytest.mark.parametrize("bound", [0.05, 0.5, 1.5])
def test_the_weights_solve_the_primal_problem(bound):
    returns = np.random.default_rng(0).normal(size=12)
    primal = minimize(
        lambda p: -p @ returns,
        np.full(12, 1 / 12),
        bounds=[(1e-12, 1)] * 12,
        constraints=[
            {"type": "eq", "fun": lambda p: p.sum() - 1},
            {"type": "ineq", "fun": lambda p: bound - p @ np.log(12 * p)},
        ],
        tol=1e-10,
    )
    weights = weigh(returns, bound)
    assert weights == pytest.approx(primal.x, abs=1e-3)
    assert divergence(weights) == pytest.approx(bound)


def test_the_weights_depend_on_neither_the_scale_nor_the_zero_of_the_returns():
    returns = np.random.default_rng(1).normal(size=30)
    assert weigh(1e9 + 1e6 * returns, 0.7) == pytest.approx(weigh(returns, 0.7))


def test_equally_good_samples_share_the_weight():
    assert weigh([3, 3, 3], 1.0) == pytest.approx([1 / 3] * 3)
    assert weigh([1, 0, 1, 0], 5.0) == pytest.approx([0.5, 0, 0.5, 0])


def test_a_return_that_is_no_number_is_refused():
    with pytest.raises(ValueError, match="finite"):
        weigh([1, np.nan], 1.0)


def test_the_divergence_of_gaussians_is_their_mean_log_ratio():
    p = Gaussian(np.array([1.0, 0.0]), np.array([[1.0, 0.6], [0.6, 2.0]]))
    q = Gaussian(np.zeros(2), np.diag([2.0, 1.0]))
    drawn = p.sample(np.random.default_rng(0), 100_001)
    of_p, of_q = (multivariate_normal(g.mean, g.covariance).logpdf(drawn) for g in (p, q))
    assert p.divergence(q) == pytest.approx(np.mean(of_p - of_q), abs=0.02)


def test_the_search_finds_a_minimum_in_steps_that_keep_the_bound():
    rng, best = np.random.default_rng(0), np.array([2.0, -1.0, 3.0, 0.5])
    search = Gaussian(np.zeros(4), np.eye(4))
    for _ in range(40):
        samples = search.sample(rng, 30)
        before, search = search, search.improved(samples, -((samples - best) ** 2).sum(1), 0.8)
        assert search.divergence(before) <= 0.8 + 1e-9
    assert search.mean == pytest.approx(best, abs=0.02)
