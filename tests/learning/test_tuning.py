import numpy as np
import pytest

import tactree
from tactree.core.errors import Abort, InputError
from tactree.learning.tuning.forecast import sparse_logistic
from tactree.learning.tuning.search import SETTLING, Search
from tactree.learning.tuning.space import Space
from tactree.learning.tuning.trade import Trade
from tactree.learning.tuning.tuner import Recipe, Tuner
from tactree.learning.tuning.verdict import Verdict
from tactree.runs.comparison import Comparison, Outcome
from tactree.runs.journal import open_journal
from tactree.runs.runner import Runner
from tactree.runs.trials import Trial

TREE = """
inputs:
  t: {default: 0.02 s, min: 0.012345 s, max: 0.098765 s}
  n: {default: 2, min: 1, max: 4}
  turn: {default: 0 deg, min: -10 deg, max: 10 deg}
  unset: {type: Length, default: null, min: 1 mm, max: 2 mm}
do: [retry: {attempts: $n, do: [wait: {for: $t}]}]
"""


@pytest.fixture
def task(tmp_path):
    (tmp_path / "t.yaml").write_text(TREE)
    return tactree.load(tmp_path / "t.yaml")


def settled(trade, trial):
    search, rng = Search(np.array([0.5]), trade, 1.0, seed=0), np.random.default_rng(0)
    for _ in range(12):
        points = search.propose(60)
        search.learn(points, [trial(x, rng) for (x,) in points], SETTLING)
    return search.distribution.mean.clip(0, 1).item()


@pytest.mark.parametrize(("force", "best"), [(0.25, 0.8), (4.0, 0.2)])
def test_the_search_ends_where_the_trade_of_time_and_force_is_best(force, best):
    def trial(x, rng):  # The cost is least at 1 / (1 + force).
        return Outcome(0, True, False, 1 + (1 - x) ** 2 + rng.normal(0, 0.02), 1 + x**2)

    assert settled(Trade(force=force), trial) == pytest.approx(best, abs=0.06)


def test_the_price_of_a_failure_decides_how_much_risk_is_taken():
    def trial(x, rng):
        return Outcome(0, rng.random() > 0.3 * x**2, False, 1 - x / 2, 1.0)

    assert settled(Trade(success=0.05), trial) > 0.8
    assert settled(Trade(success=50), trial) < 0.3


def test_values_that_often_need_a_retry_are_avoided_though_they_never_fail():
    def trial(x, rng):  # The median trial is fastest at 1, and the mean one at 0.1.
        return Outcome(0, True, False, 1 - x / 10 + 3 * (rng.random() < x**2 / 6), 1.0)

    assert settled(Trade(), trial) < 0.4


def test_mishaps_are_blamed_on_the_input_that_causes_them():
    """With one input of 0 or 1, the penalty moves 2.5 mishaps from one group to the other."""
    cause, idle = np.repeat([0.0, 1.0], 100), np.tile([0.0, 1.0], 100)
    mishaps = np.r_[np.arange(100) < 2, np.arange(100) < 30]
    bias, weight, other = sparse_logistic(np.column_stack([cause, idle]), mishaps)
    assert 1 / (1 + np.exp([-bias, -bias - weight])) == pytest.approx([0.045, 0.275], abs=1e-3)
    assert other == pytest.approx(0, abs=1e-6)


def test_an_input_without_effect_is_left_as_it_was(task, tmp_path):
    with open_journal(tmp_path / "journal", Runner(task, jobs=1)) as journal:
        verdict = Tuner(task, Recipe(trials=100, check=20)).run(journal)
    assert verdict.winner.keys() <= {"t"}


def test_every_point_gives_values_that_the_tree_takes(task):
    space = Space.of(task)
    for share in -1, 0, 0.37, 1, 2:
        inputs = task.reload(dict(space.settings(np.full(3, share)))).inputs
        within = np.clip(share, 0, 1)
        assert inputs["t"] == pytest.approx(0.012345 + within * 0.08642, abs=1e-4)
        assert inputs["n"] == round(1 + 3 * within)
        assert np.degrees(inputs["turn"]) == pytest.approx(20 * within - 10)


def objection(after, **trade):
    before = [Outcome(seed, seed > 0, False, 1.0, 10.0) for seed in range(40)]
    check = Comparison(before, [old._replace(**after(old.seed)) for old in before])
    return Verdict({}, check, Trade(**trade).relative_to(before), []).objection


def test_only_a_sure_and_safe_gain_is_recommended():
    assert objection(lambda seed: {"seconds": 0.8}) is None
    assert "not even" in objection(lambda seed: {"seconds": 0.995})
    assert "chance" in objection(lambda seed: {"seconds": (0.3, 1.6)[seed % 2]})
    assert "5 points" in objection(lambda seed: {"seconds": 0.1, "succeeded": seed > 2})
    assert "not even" in objection(lambda seed: {"seconds": 0.8, "succeeded": seed > 2}, max_loss=1)
    assert "judge" in objection(lambda seed: {"seconds": 0.8, "false_success": seed == 0})
    assert "30.0 N" in objection(
        lambda seed: {"seconds": 0.8, "peak_force": 9.0 if seed else 30.0}, max_force=20
    )


def test_workers_give_each_trial_its_own_settings(task, tmp_path):
    trials = [Trial(0, (("t", f"{ms} ms"),)) for ms in (90, 30, 60, 5000)]
    with open_journal(tmp_path / "journal", Runner(task, jobs=2)) as journal:
        outcomes = journal.outcomes(trials)
        with (
            pytest.raises(InputError, match="another process"),
            open_journal(tmp_path / "journal", Runner(task)),
        ):
            pass
    assert [each.seconds for each in outcomes] == pytest.approx([0.09, 0.03, 0.06, 0])
    assert [each.succeeded for each in outcomes] == [True, True, True, False]


def test_an_edit_during_the_tuning_stops_it(task, tmp_path):
    with open_journal(tmp_path / "journal", Runner(task, jobs=1)) as journal:
        (tmp_path / "t.yaml").write_text(TREE.replace("$t", "1 s"))
        with pytest.raises(Abort, match="was edited"):
            journal.outcomes([Trial(0, (("t", "20 ms"),))])
