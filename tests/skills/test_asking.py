import pytest

from tactree import Abort, Failure, InputError, skill
from tactree.skills.asking import ask


def said(result):
    return [(remark.time, remark.kind) for remark in result.dialogue]


def test_scripted_answers_are_used_once_each_and_none_is_invented(robot):
    robot.answer("no", "yes", delay=0.3)
    answers = [robot.run(ask, question="Go on?", choices=["yes", "no"]) for _ in range(2)]
    assert (answers, robot.time) == (["no", "yes"], pytest.approx(0.6))
    with pytest.raises(Failure, match="no_operator"):
        robot.run(ask, question="Go on?", choices=["yes", "no"])
    assert robot.time == pytest.approx(0.6)


def test_an_answer_that_is_no_choice_aborts(robot):
    robot.answer("perhaps")
    with pytest.raises(Abort, match=r"bad_answer.*perhaps"):
        robot.run(ask, question="Go on?", choices=["yes", "no"])


def test_a_question_that_times_out_is_withdrawn(robot):
    robot.answer("ok", delay=1)
    result = robot.run_tree("do: [ask: {question: Ready, timeout: 0.2 s}]")
    assert (result.reason, said(result)) == ("timeout", [(0, "asked"), (0.2, "withdrawn")])


def test_a_monitor_runs_on_and_withdraws_the_question(robot):
    robot.answer("ok", delay=1)
    robot.script_wrench(lambda time: [0, 0, 20 * (time > 0.295)])
    tree = "do: [monitor: {watch: [force_below: {limit: 10 N}], do: [ask: {question: Ready}]}]"
    result = robot.run_tree(tree)
    assert (result.status, said(result)) == ("failure", [(0, "asked"), (0.3, "withdrawn")])


def test_questions_side_by_side_take_turns(robot):
    robot.answer("a", "d", delay=0.1)
    result = robot.run_tree("""
do:
  - parallel:
      - ask: {question: First, choices: [a, b], as: first}
      - ask: {question: Second, choices: [c, d], as: second}
""")
    assert result.variables == {"first": "a", "second": "d"}
    assert said(result) == [(0, "asked"), (0.1, "answered"), (0.1, "asked"), (0.2, "answered")]


def test_a_skill_may_ask(robot):
    @skill
    async def colour() -> str:
        return await ask(question="Which?", choices=("red", "blue"))

    result = robot.run_tree("do: [colour: {as: c}]", skills=colour, answers=["blue"])
    assert result.variables == {"c": "blue"}


@pytest.mark.parametrize("choices", ["[]", "[go, Go]", "['', go]"])
def test_choices_that_cannot_be_typed_are_refused_at_load(robot, choices):
    with pytest.raises(InputError, match="choices"):
        robot.run_tree(f"do: [ask: {{question: Which, choices: {choices}, as: a}}]")


def test_a_misspelt_answer_is_refused_at_load(robot):
    with pytest.raises(InputError, match='did you mean "retry"'):
        robot.run_tree("do: [ask: {question: Q, choices: [retry, quit], as: a}]", answers="rerty")


def test_a_test_for_an_answer_that_cannot_come_is_a_mistake(robot):
    tree = "do: [ask: {question: Well, choices: [go, quit], as: a}, wait: {until: $a == qiut}]"
    with pytest.raises(InputError, match='cannot be "qiut"; did you mean "quit"'):
        robot.run_tree(tree)


def test_an_answer_that_is_overwritten_may_be_any_word(robot):
    tree = "do: [ask: {question: Well, as: a}, repeat: {while: $a != done, do: [set: {a: done}]}]"
    assert robot.run_tree(tree, answers=["ok"]).variables == {"a": "done"}
