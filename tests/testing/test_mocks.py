import pytest

import tactree
from tactree import InputError, Pose
from tactree.hal.fake.robot import FakeRobot
from tactree.testing import Outcome

TREE = """
do:
  - retry:
      attempts: 3
      do:
        - guarded_move: {name: probe, direction: -z, travel: 5 cm, as: top}
  - if:
      test: holding
      then: [open_gripper]
  - set: {height: $top.z}
"""


def endings(result, node):
    return [(e.time, e.failure and e.failure.reason) for e in result.events[1:] if e.node == node]


@pytest.mark.parametrize("name", ["probe", "guarded_move"])
@pytest.mark.parametrize(
    "script",
    [
        "fail:no_contact@50ms, success:{position: [0 m, 0 m, 30 mm], rpy: [0 deg, 0 deg, 0 deg]}",
        ["fail:no_contact@50ms", "success:$frames.hole"],
        [Outcome("no_contact", ticks=5), Outcome(result=Pose((0, 0, 0.03)))],
    ],
)
def test_outcomes_stand_in_for_a_skill_in_turn(robot, name, script):
    result = robot.run_tree(TREE, mocks={name: script})
    assert (result.status, result.variables["height"]) == ("success", pytest.approx(0.03))
    assert (0.05, "no_contact") in endings(result, "probe")
    assert {each.action for each in robot.commands} == {"hold"}


def test_what_a_result_says_of_its_mocks_can_be_given_again(robot):
    script = [Outcome("no_contact", ticks=5), Outcome(result=Pose((0, 0, 0.03)))]
    first = robot.run_tree(TREE, mocks={"probe": script})
    again = robot.run_tree(TREE, mocks=first.mocks)
    assert (again.seconds, again.variables) == (first.seconds, first.variables)


@pytest.mark.parametrize(("answer", "opened"), [("success", True), ("fail", False)])
def test_a_condition_is_mocked_where_it_is_a_test(robot, answer, opened):
    result = robot.run_tree(TREE, mocks={"probe": "success:$frames.hole", "holding": answer})
    assert bool(endings(result, "open_gripper")) == opened


def test_a_result_that_the_script_leaves_out_is_never_made_up(robot):
    result = robot.run_tree(TREE, mocks={"probe": "success"})
    assert (result.status, result.reason) == ("aborted", "bad_value")


@pytest.mark.parametrize(
    ("name", "script", "message"),
    [
        ("prob", "success", 'did you mean "probe"'),
        ("probe", "fail:nocontact", 'did you mean "no_contact"'),
        ("probe", "fail", "needs fail:REASON; choose from blocked, no_contact"),
        ("probe", "success,jammed", '"jammed" is not an outcome'),
        ("probe", "success:5 mm", "the result needs a pose"),
        ("probe", Outcome(result=5), "the result needs a pose"),
        ("probe", "success@5", "the time needs"),
        ("probe", [], "no outcome"),
        ("open_gripper", "success:5 mm", "has no result"),
        ("holding", "success@1s", "takes no time"),
    ],
)
def test_a_bad_script_is_refused_with_its_cure(robot, name, script, message):
    with pytest.raises(InputError, match=message):
        robot.run_tree(TREE, mocks={name: script})


def test_a_real_time_robot_takes_mocks_only_if_nothing_can_move(robot, monkeypatch):
    monkeypatch.setattr(FakeRobot, "real_time", True)
    mocks = {"probe": "success:$frames.hole"}
    with pytest.raises(InputError, match="open_gripper would move a real robot"):
        robot.run_tree(TREE, mocks=mocks)
    assert robot.run_tree(TREE, mocks=mocks | {"open_gripper": "success"}).succeeded


def test_check_returns_the_problems_that_load_would_raise(tmp_path):
    (tree := tmp_path / "tree.yaml").write_text("do:\n  - retract: {by: 5}\n  - opn_gripper\n")
    assert [problem.place.line for problem in tactree.check(tree)] == [2, 3]
    assert tactree.check("assemble") == []
