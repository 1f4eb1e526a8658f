"""What the check can tell of a run from known values alone, and what it must leave alone."""

import pytest

import tactree

FEEL = "optional: {do: [guarded_move: {direction: -z, travel: 5 mm}], as: p}"
INPUTS = "{n: 0, w: {type: Length, default: null}, q: {type: Pose, default: null}}"


@pytest.fixture(params=["tree", "subtree"])
def check(tmp_path, request):
    def check(steps):
        text = f"{{inputs: {INPUTS}, do: [{steps}]}}"
        if request.param == "subtree":
            text = f"do: [inner]\nsubtrees: {{inner: {text}}}"
        (tmp_path / "t.yaml").write_text(text)
        return [problem.message for problem in tactree.check(tmp_path / "t.yaml")]

    return check


@pytest.mark.parametrize(
    ("steps", "words"),
    [
        ("try: {do: [fail: {reason: two words}], except: {a: [succeed]}}", "one word"),
        ("try: {do: [fail: {reason: $r}], except: {a: [succeed]}}", "cannot be computed"),
        ("try: {do: [fail], except: [fail: {reason: $failure.reason}]}", "to pass a failure on"),
        ("if: {test: $n == 0 and 10 / $n > 1, then: [succeed]}", "divides by zero"),
        ("if: {test: $n > 0 and $w > 1 N, then: [succeed]}", "cannot join"),
        ("if: {test: $n > 0 and $q.zz > 1 mm, then: [succeed]}", "no field"),
        ("if: {test: $w > 1 mm, then: [succeed]}", "got null"),
        ("log: $q.z", "got null"),
        ("set: {x: -$w}, log: $x", "got null"),
        (f"{FEEL}, move_to: {{pose: $p}}", "$p is null if"),
        (f"{FEEL}, open_gripper, log: $p.z", "$p is null if"),
        ("set: {d: -5 mm}, retract: {by: $d}", "must be above 0 mm"),
        ("set: {d: 5 mm}, set: {d: -$d}, optional: [retract: {by: $d}]", "must be above 0 mm"),
        ("press: {direction: -z, force: 300 N}", "over the cell's limit"),
        ("set: {f: 300 N}, guarded_move: {direction: x, travel: 1 mm, force: $f}", "cell's limit"),
        ("force_insert: {hole: $frames.hole, depth: 5 mm, seat_force: 90 N}", "cell's limit"),
        ("move_to: {pose: {position: [400 m, 0 m, 200 m]}}", "outside the cell's workspace"),
        ("close_gripper: {force: 100 N}", "30 to 70 N"),
        ("open_gripper: {width: 200 mm}", "no further than 80 mm"),
        ("pick: {at: $frames.hole, width: 200 mm}", "no further than 80 mm"),
    ],
)
def test_what_is_bound_to_go_wrong_is_reported_once(check, steps, words):
    (message,) = check(steps)
    assert words in message and "NoneType" not in message


@pytest.mark.parametrize(
    "steps",
    [
        "if: {test: $n > 0 and 10 / $n > 1, then: [succeed]}",
        "if: {test: $w != null and $w > 1 mm, then: [succeed]}",
        "if: {test: $w == null or $w > 1 mm, then: [succeed]}",
        "if: {test: $q != null and ($q.z > 1 mm or $q.x > 1 mm), then: [succeed]}",
        "close_gripper: {as: g}, "
        "if: {test: $g > 1 mm and $n > 0 and 1 / $n > 0, then: [retract: {by: $n * 1 mm}]}",
        f"{FEEL}, log: $p, if: {{test: $p != null, then: [move_to: {{pose: $p}}]}}",
        f"{FEEL}, if: {{test: $p == null, then: [fail]}}, move_to: {{pose: $p}}",
        f"{FEEL}, set: {{ok: $p != null}}, if: {{test: $ok, then: [move_to: {{pose: $p}}]}}",
        f"{FEEL}, holding, move_to: {{pose: $p}}",
        "set: {d: 0 mm}, close_gripper: {as: d}, retract: {by: $d}",
        "set: {d: 0 mm}, if: {test: holding, then: [set: {d: 1 mm}]}, retract: {by: $d}",
        "set: {d: 1 mm}, if: {test: holding, then: [set: {d: 0 mm}], else: [retract: {by: $d}]}",
        "set: {d: 0 mm}, for_each: {in: {d: [1 mm]}, do: [retract: {by: $d}]}",
        "parallel: [[set: {d: 0 mm}, wait: 1 s, retract: {by: $d}], set: {d: 1 mm}]",
        "set: {d: 0 mm}, try: {do: [set: {d: 1 mm}], finally: [retract: {by: $d}]}",
        "if: {test: $n > 0, then: [close_gripper: {force: 100 N}]}",
        "close_gripper: {force: 70 N}, open_gripper: {width: 80 mm}, open_gripper: {width: $w}",
    ],
)
def test_what_may_go_well_raises_no_alarm(check, steps):
    assert check(steps) == []


def test_a_skills_check_can_name_only_its_devices_and_ports():
    with pytest.raises(Exception, match='did you mean "force"'):

        @tactree.skill(checks=[lambda forse: None])
        async def push(*, force: tactree.Force) -> None: ...
