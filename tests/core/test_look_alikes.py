"""What a tree's author means as code, and YAML would take for text."""

import pytest

import tactree


@pytest.fixture
def check(tmp_path):
    def check(text):
        (tree := tmp_path / "tree.yaml").write_text(text)
        return [problem.message for problem in tactree.check(tree)]

    return check


@pytest.mark.parametrize("name", ["given", "stored", "stop_requested"])
def test_any_variable_of_a_tree_needs_its_dollar_in_a_comparison(check, name):
    text = "inputs: {given: a, got: a}\ndo:\n- set: {stored: a}\n- wait:\n    until: $got != "
    (message,) = check(text + name)
    assert f"write ${name} for the variable" in message
    assert not check(f"{text}'{name}'")


@pytest.mark.parametrize("call", ["abs($d) < 1 mm", "not math.isclose(1 mm, $d)", "-min(abs($d))"])
def test_a_call_is_not_taken_for_text(check, call):
    (message,) = check(f"do: [set: {{d: 5 mm}}]\nreturns: {call}")
    assert "there are no calls" in message


@pytest.mark.parametrize("text", ["'abs($d)'", "part(s) at $d", "too deep ($d)", "f(x)"])
def test_text_may_have_parentheses(check, text):
    assert not check(f"do: [set: {{d: 5 mm}}, log: abs($d)]\nreturns: {text}")
