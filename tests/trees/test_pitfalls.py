"""Trees that would run, but not as they read, and their sound neighbours. `^` marks the place."""

import pytest
from py_trees.behaviours import Success

import tactree
from tactree import ArmView, Failure, skill
from tactree.testing import FakeBench

LIGHT = "force_below: {limit: 5 N}"
MOVE = "move_by: {offset: [0 mm, 0 mm, 9 mm]}"
ASK = "ask: {question: Clear, choices: [yes, no]"


@skill
async def glance(arm: ArmView) -> None:
    if arm.state.load > 5:
        raise Failure("hard")


@skill
def fine() -> Success:
    return Success("fine")


@pytest.fixture
def check(tmp_path):
    def check(text):
        (tmp_path / "t.yaml").write_text(text.replace("^", ""))
        return tactree.check(tmp_path / "t.yaml", skills=[glance, fine])

    return check


def endless(steps):
    return f"repeat: {{while: true, do: [{steps}]}}"


def watching(watcher, subtrees="{}"):
    return f"{{do: [monitor: {{watch: [{watcher}], do: [{MOVE}]}}], subtrees: {subtrees}}}"


def doing(steps, subtrees="{}", inputs="{}"):
    return f"{{inputs: {inputs}, do: [{steps}], subtrees: {subtrees}}}"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (watching(f"[wait: 1 s, ^{LIGHT}]"), "guard for one tick"),
        (watching("safe", f"{{safe: [^{LIGHT}, detect_overload]}}"), "guard for one tick"),
        (watching(f"^sequence: [{LIGHT}, log: fine]"), "guard for one tick"),
        (watching(f"retry: {{attempts: 3, do: [^{LIGHT}]}}"), "guard for one tick"),
        (watching(f"fallback: [^{LIGHT}, [wait: 1 s, fail]]"), "guard for one tick"),
        (watching("^if: {test: holding, then: [log: full, fail]}"), "guard for one tick"),
        (watching("^glance"), "guard for one tick"),
        (watching("^fine"), "guard for one tick"),
        (watching("^if: {test: holding, then: [open_gripper, fail]}"), "guards nothing"),
        (watching("^wait: {until: holding}"), "guards nothing"),
        (
            watching(f"^timeout: {{after: 1 s, do: [wait: {{until: {{{LIGHT}}}}}]}}"),
            "guards nothing",
        ),
        (watching(f"^repeat: {{while: holding, do: [{LIGHT}]}}"), "guards nothing"),
        (watching("^priority: [{when: holding, do: succeed}, {do: fail}]"), "guards nothing"),
        (watching("^invert: [detect_overload]"), "guards nothing"),
        (watching("^optional: [detect_overload]"), "guards nothing"),
        (watching("^fallback: [detect_overload, log: hit]"), "guards nothing"),
        (watching("^try: {do: detect_overload, except: [log: hit]}"), "guards nothing"),
        (watching(endless(f"^optional: [{LIGHT}]")), "guards nothing"),
        (watching("[open_gripper, ^optional: [detect_overload]]"), "guards nothing"),
        (watching(endless(f"^{LIGHT}, detect_overload")), "guard for one tick"),
        (watching(f"[{endless(LIGHT)}, ^{endless('holding')}]"), "never begin"),
        (watching("both", "{both: [detect_slip, ^detect_overload]}"), "never begin"),
        (watching("[parallel: [detect_slip], ^detect_overload]"), "never begin"),
        (watching(f"^optional: [{LIGHT}]"), "cannot fail"),
        (watching("^ok: {as: a}", "{ok: {do: holding, returns: 1 < 2}}"), "would guard nothing"),
        (doing("^ok", "{ok: {do: holding, returns: 1 < 2}}"), 'keep its answer with "as:"'),
        (doing("ok", "{ok: {do: tare, returns: ^holding}}"), 'the text "holding"'),
        (doing(f"parallel: [^{LIGHT}, {MOVE}]"), "tested once"),
        (doing(f"race: [{MOVE}, ^{LIGHT}]"), "tested once"),
        (doing(f"^{ASK}}}, {MOVE}"), "whatever the answer"),
        (doing("fallback: [close_gripper, ^log: missed, fail]"), "would never run"),
        (doing(f"fallback: [^if: {{test: holding, then: tare}}, {MOVE}]"), "ends this fallback"),
        (doing(f"^priority: [do: [{MOVE}], {{when: holding, do: tare}}]"), "put it last"),
        (doing("optional: {do: [open_gripper], as: ^ok}"), "always be null"),
        (doing("^optional: {do: [holding], as: has}"), "never false"),
        (doing("set: {bad: false}, judge", "{judge: [set: {^bad: true}]}"), "are its own"),
        (doing("go", "{go: {inputs: {t: 2 s}, do: [wait: $t]}}", "{^t: 1 s}"), "pass it on"),
        (
            doing("for_each: {in: {a: [1]}, index: i, do: [for_each: {in: {^i: [1]}, do: tare}]}"),
            "still going",
        ),
        (
            doing("try: {do: close_gripper, except: [set: {m: $failure.reason ^== missed}]}"),
            "missed_grasp",
        ),
    ],
)
def test_it_is_refused_at_its_place(check, text, words):
    (problem,) = check(text)
    assert words in problem.message and problem.place.column == text.index("^") + 1


@pytest.mark.parametrize(
    "blank",
    [f"monitor:\n    watch: [{LIGHT}]\n    do:", "if:\n    test: holding\n    then:"],
)
def test_a_step_that_has_slipped_out_of_its_list_is_noticed(check, blank):
    (problem,) = check(f"do:\n- {blank}\n- {MOVE}")
    assert "is blank" in problem.message and problem.place.line == 4


@pytest.mark.parametrize(
    "text",
    [
        watching(f"[{LIGHT}, invert: [holding]]"),
        watching(f"[wait: 1 s, repeat: {{while: true, do: [{LIGHT}]}}]"),
        watching("[wait: {until: holding}, log: now, fail]"),
        watching("invert: [wait: {until: holding}]"),
        watching("if: {test: 1 < 2, then: detect_overload, else: [wait: {until: false}]}"),
        watching("if: {test: 1 < 2, then: detect_overload}"),
        watching("try: {do: detect_overload, except: {unavailable: []}}"),
        watching("repeat: {while: true, do: [glance, fine]}"),
        watching("both", "{both: [parallel: [detect_slip, detect_overload]]}"),
        watching("try: {do: detect_overload, except: [log: hit, fail]}"),
        watching("fallback: [detect_overload, fail: hit]"),
        doing(f"{ASK}, as: clear}}, if: {{test: $clear == no, then: fail}}"),
        doing("ask: {question: Ready}"),
        doing(f"fallback: [if: {{test: holding, then: fail}}, {MOVE}]"),
        doing("go: {t: $t}", "{go: {inputs: {t: 2 s}, do: [wait: $t]}}", "{t: 1 s}"),
        doing("for_each: {in: {i: [1]}, do: tare}, for_each: {in: {i: [1]}, do: tare}"),
    ],
)
def test_its_sound_neighbour_is_taken(check, text):
    assert check(text) == []


def test_a_lost_sensor_is_not_inverted_into_safety(tmp_path):
    (cell := tmp_path / "cell.yaml").write_text(
        "extends: fake\n"
        "devices: {plc: {type: signals, inputs: {door: {address: 0}}, optional: true}}"
    )
    with FakeBench(cell) as robot:
        robot.break_sensor("plc", "lost", at=0.05)
        result = robot.run_tree(watching("invert: [signal: {high: door}]") + "\n")
    assert result.reason == "unavailable"
