"""What becomes of the True or False that an action returns, while a tree runs."""

from typing import Any

import pytest

import tactree
from tactree import skill, tick


@skill
async def gentle() -> bool:
    return False


@skill
async def vague() -> Any:
    await tick()
    return True


@skill
async def bare():
    await tick()
    return True


def run(folder, steps):
    (tree := folder / "t.yaml").write_text(f"cell: fake\ndo: [{steps}]")
    return tactree.load(tree, skills=[gentle, vague, bare]).run()


def test_an_actions_answer_may_be_kept(tmp_path):
    kept = run(tmp_path, "gentle: {as: a}, vague: {as: b}").variables
    assert (kept["a"], kept["b"]) == (False, True)


@pytest.mark.parametrize("watcher", ["bare", "vague", "vague: {as: ok}"])
def test_a_watcher_that_answers_unannounced_aborts_the_run(tmp_path, watcher):
    result = run(tmp_path, f"monitor: {{watch: [{watcher}], do: [wait: 1 s]}}")
    assert result.status == "aborted"
    assert "returned True" in result.message and "make it a condition" in result.message
