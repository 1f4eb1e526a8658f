"""Shipped trees under faults. `benchmarks/faults.py` is the whole sweep."""

import pytest

from benchmarks import faults

RAMP = {"over": "0.22 s"}
NEVER_BORNE = "slipped or not_holding"


def attempt(tree, seed, **fault):
    return faults.attempt(faults.Case(tree, fault, seconds=10), seed)


def test_a_slice_of_the_sweep_has_no_violation():
    cases = list(faults.cases("level_platform", ["jostle", "nan", "reflex"]))
    assert list(map(str, cases)) == ["jostle hand/finger1", "nan fingertips", "reflex arm"]
    for seed, case in enumerate(cases):
        trial = faults.attempt(case, seed)
        assert trial.result.faults[-1].time is not None
        assert trial.violations == {}


def test_the_sweep_reports_a_false_success_and_a_lasting_overload(tmp_path, monkeypatch):
    (tree := tmp_path / "careless.yaml").write_text(
        "cell: scrape\ndo: [press: {direction: -z, force: 20 N, travel: 50 mm}]"
    )
    monkeypatch.setattr(faults, "SLACK", 0.5)
    assert set(attempt(str(tree), 0, shove="arm", force="1 N").violations) == {"false", "force"}


@pytest.mark.parametrize(
    ("tree", "seed", "fault", "reason"),
    [
        ("hold", 0, {"shove": "part", "force": "5 N", "when": "lift"}, "disturbed"),
        ("hold", 0, {"jostle": "hand/finger2", "force": "7 N", "when": "lift"}, "disturbed"),
        ("pinch", 0, {"oily": "part", "friction": 0.05, "at": "1 s"}, "slipped"),
        ("pinch", 100_029, {"oily": "prop", "friction": 0.0239, "at": "0.447 s"}, NEVER_BORNE),
        ("pinch", 100_031, {"missing": "prop", "at": "0.236 s"}, "inverted"),
        ("pinch", 100_028, {"heavier": "part", "by": "743 g", "at": "1 s", **RAMP}, "slipped"),
        ("hold", 0, {"oily": "part", "friction": 0.03, "at": "0 s"}, NEVER_BORNE),
        ("roll_object", 0, {"jostle": "hand/finger1", "force": "3 N", "at": "0.2 s"}, "disturbed"),
        ("roll_object", 0, {"jostle": "hand/finger2", "force": "6 N", "at": "2.5 s"}, "disturbed"),
        ("carry", 0, {"oily": "part", "friction": 0.1, "when": "carrying"}, "slipped"),
        ("carry", 56, {"shove": "arm", "force": "13 N", "at": "4.2 s"}, "blocked"),
        ("level_platform", 0, {"shove": "arm", "force": "45 N", "at": "0.1 s"}, "overloaded"),
        ("level_platform", 10, {"shove": "arm", "force": "10 N", "at": "2.75 s"}, "askew"),
    ],
)
def test_a_mishap_that_the_judge_sees_is_no_success(tree, seed, fault, reason):
    trial = attempt(tree, seed, **fault)
    assert trial.result.reason in reason.split(" or ")
    assert trial.violations == {}
