"""Whatever the limits allow must also be read, drawn, run and halted within Python's stack."""

import pytest

import tactree
from tactree.core.expressions import MAX_TOKENS
from tactree.core.values import MAX_VALUE_DEPTH
from tactree.trees.drawing import as_svg, as_text
from tactree.trees.extent import MAX_NESTING

LONGEST_SUM = " + ".join(["$x"] * (MAX_TOKENS // 2))
DEEPEST_POSE = f"{{position: [{LONGEST_SUM}, 0 m, 0 m]}}"
for _ in range(MAX_VALUE_DEPTH - 2):
    DEEPEST_POSE = f"{{parent: {DEEPEST_POSE}}}"
BOTTOM = (
    f"{{inputs: {{x: 1 mm}}, do: [wait: 30 ms, set: {{pose: {DEEPEST_POSE}}}], returns: $pose}}"
)

WRAPPERS = [
    "@",
    "try: {do: [succeed], finally: [succeed, @]}",
    "try: {do: [fail], except: [succeed, @], finally: [succeed]}",
    "priority: [{when: true, do: [succeed, @]}]",
    "monitor: {watch: [force_below: {limit: 9 N}], do: [succeed, @]}",
    "timeout: {after: 1 s, do: [succeed, @]}",
    "retry: {attempts: 2, do: [succeed, @]}",
    "race: [@]",
]


def deepest(wrapper, extra=0):
    """Subtrees that each call the next from `finally`, which takes the most frames."""
    rows, left = [], MAX_NESTING - 3 + extra
    while left:
        wraps = 0 if wrapper == "@" else min(left - 1, 15)
        call = f"s{len(rows) + 1}"
        for _ in range(wraps):
            call = wrapper.replace("@", call)
        rows.append(f"  s{len(rows)}: {{do: [succeed], finally: [succeed, {call}]}}")
        left -= wraps + 1
    top = "inputs: {patience: 1 s}\ndo: [timeout: {after: $patience, do: [s0]}]\nsubtrees:"
    return "\n".join([top, *rows, f"  s{len(rows)}: {BOTTOM}"])


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_deepest_tree_runs_halts_and_is_drawn(wrapper, tmp_path):
    path = tmp_path / "deep.yaml"
    path.write_text(deepest(wrapper, extra=1))
    with pytest.raises(tactree.InputError, match=f"more than {MAX_NESTING} deep"):
        tactree.load(path)
    path.write_text(deepest(wrapper))
    task = tactree.load(path)
    assert task.run().status == "success"
    assert task.run(time_limit=0.02).reason == "time_limit"
    assert tactree.load(path, settings={"patience": "10 ms"}).run().reason == "timeout"
    assert "30 ms" in as_text(task.tree) and "30 ms" in as_svg(task.tree)


@pytest.mark.parametrize(
    "steps",
    [
        f"set: {{x: 1 mm}}, set: {{pose: {{parent: {DEEPEST_POSE}}}}}",
        "set: {v0: a}, " + ", ".join(f"set: {{v{n + 1}: [$v{n}]}}" for n in range(1500)),
    ],
    ids=["written out", "built up"],
)
def test_a_value_that_is_too_deep_is_refused(steps, tmp_path):
    (tmp_path / "deep.yaml").write_text(f"do: [{steps}]")
    with pytest.raises(tactree.InputError, match=f"more than {MAX_VALUE_DEPTH} deep"):
        tactree.load(tmp_path / "deep.yaml")
