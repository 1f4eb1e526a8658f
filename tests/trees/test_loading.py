"""Reading and checking tree files. In a case, `^` stands before each place that is blamed."""

import random
import re
from pathlib import Path

import pytest

from tactree.cells.loading import load_cell
from tactree.core.errors import Abort, Failure, InputError
from tactree.core.geometry import Pose
from tactree.core.quantities import Direction, Length, Positive
from tactree.hal.arm import Arm, ArmView
from tactree.hal.fake.robot import FakeRobot
from tactree.hal.gripper import Gripper
from tactree.skills.model import skill, tick
from tactree.skills.registry import Registry
from tactree.trees.extent import MAX_NESTING
from tactree.trees.grammar import FORMS
from tactree.trees.instance import Instance, Status
from tactree.trees.loading import load_tree

MANUAL = (Path(__file__).parents[2] / "docs" / "trees.md").read_text(encoding="utf-8")
CHANCE = random.Random()


@skill(fails=["no_contact"])
async def touch(arm: Arm, *, travel: Positive[Length] = 0.1, way: Direction | None = None) -> Pose:
    return Pose((0, 0, travel))


@skill(fails=["jammed"], one_of=[("at", "above")])
async def put(arm: Arm, *, at: Pose | None = None, above: Pose | None = None) -> None:
    pass


@skill(fails=["missed"])
async def grip(gripper: Gripper, *, width: Length) -> Length:
    return width


@skill(reason="too_high")
def low(arm: ArmView) -> bool:
    return True


@skill
async def drain(*, items: list[int]) -> int:
    return items.pop()


@skill(fails=["a", "b"])
async def gamble() -> int:
    while CHANCE.random() < 0.4:
        await tick()
    if CHANCE.random() < 0.4:
        raise Failure(CHANCE.choice("ab"))
    return 1


@skill(reason="c")
def lucky() -> bool:
    return CHANCE.random() < 0.7


@skill
async def gentle() -> bool:
    return False


SKILLS = Registry([touch, put, grip, low, drain, gamble, lucky, gentle])
FAKE = load_cell("fake")
TWO_ARMS = """\
backend: fake
devices: {left: {type: panda}, right: {type: panda, base: {position: [0 m, 1 m, 0 m]}}}
frames: {row: {grid: {count: [3, 1], pitch: [30 mm, 30 mm]}}}
"""


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("two.yaml").write_text(TWO_ARMS)


def load(text, **options):
    Path("t.yaml").write_text(text, encoding="utf-8")
    cell = None if "cell:" in text else FAKE
    return load_tree("t.yaml", **{"skills": SKILLS, "cell": cell} | options)


def problems(text, **options):
    with pytest.raises(InputError) as caught:
        load(text, **options)
    return caught.value.problems


def run(tree, ticks=100):
    robot = FakeRobot(tree.cell.rig)
    instance = Instance(tree, robot)
    while instance.tick() is Status.RUNNING and (ticks := ticks - 1):
        robot.step()
    return instance


def whole(text):
    return text if re.match(r"\^?(do|inputs|cell|include)\b", text) else f"do: [{text}]"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("^tuch", 'did you mean "touch"? If it is a skill of your own, add --skills'),
        ("touch, ^finally: [touch]", 'a key of the file\'s top level or a subtree or "try"'),
        ("if: {test: low, then: [touch]}, ^else: [touch]", 'not a step, but a key of "if"'),
        ("set: {n: 1}, log: ^'got ${n}'", 'write "$n"'),
        ("^gentle, touch", 'keep its answer with "as:", or make it a condition'),
        ("monitor: {watch: [^gentle], do: [touch]}", "would guard nothing"),
        ("monitor: {watch: [^gentle: {as: ok}], do: [touch]}", "would guard nothing"),
        ("if: {test: ^gentle, then: [touch]}", 'a condition is a plain "def"'),
        ("^retyr: {do: [touch: {as: p, travel: ^1}]}, log: $p", 'did you mean "retry"?'),
        ("touch: {^trvel: 1 mm}", 'no port "trvel"; did you mean "travel"?'),
        ("grip: {^widht: 1 mm}", 'did you mean "width"?'),
        ("^grip", 'needs the port "width"'),
        ("grip: ^5 mm", "{width: ...}"),
        ("^put", 'exactly one of "at" and "above"'),
        ("^put: {at: null}", 'exactly one of "at" and "above"'),
        ("touch: {travel: ^10}", "a length with a unit"),
        ("touch: {travel: ^10 N}", "a length with a unit"),
        ("touch: {travel: ^-1 mm}", "must be above 0 mm"),
        ("touch: {travel: ^1,5 mm}", 'write "1.5 mm"'),
        ("touch: {travel: 1 mm, ^travel: 2 mm}", "already given"),
        ("retry: {^atempts: 2, do: [touch]}", 'did you mean "attempts"?'),
        ("retry: {attempts: ^0, do: [^tuch]}", "at least 1"),
        ("^repeat: {times: 2, while: low, do: [touch]}", "exactly one"),
        ("wait: {for: ^1}", "a duration"),
        ("fallback: ^[]", "empty list"),
        ("if: {test: ^touch, then: [touch]}", "expression or a condition"),
        ("set: {ok: true}, if: {test: ^ok, then: [touch]}", 'did you mean "$ok"?'),
        ("set: {n: 1}, if: {test: ^$n, then: [touch]}", "true or false"),
        ("monitor: {watch: [^$n < 3], do: [touch]}", 'goes under "test"'),
        ("fail: ^it broke", "one word"),
        ("^set: {name: x}", "sets nothing"),
        ("touch: {as: ^$p}, log: $p", "leave out the $"),
        ("set: {^frames: 1}", "built in"),
        ("set: {x: 1 mm}, set: {x: ^1 N}", "x needs a length"),
        ("set: {x: 1 mm}, touch: {as: ^x}", "use another name"),
        ("set: {x: ^1 mmm}, log: $x", "unit"),
        ("touch: {as: p}, grip: {width: ^$p}", "but $p is a pose"),
        ("for_each: {in: {x: ^1 mm}, do: [log: $x]}", "a list to walk"),
        ("^for_each: {in: {x: [1], y: [1, 2]}, do: [touch]}", "1 and 2 items"),
        ("do:\n  - touch:\n    ^travel: 1 mm", "indent it further"),
        ("do:\n  touch:\n  ^low:", 'start each step with "- "'),
        ("do: [touch]\n^finaly: [touch]", 'did you mean "finally"?'),
        ("^inputs: {}", 'needs the key "do"'),
        ("do: ^[]", "no steps"),
        # Variables
        ("set: {depth: 1 mm}, log: at ^$dept", 'did you mean "depth"?'),
        ("set: {n: ^$n + 1}, log: $n", "write it first"),
        ("log: ^$x, set: {x: 1}", "before it is set"),
        ("fallback: [touch: {as: p}, low], log: ^$p", "before it is set"),
        ("optional: [touch: {as: p}], log: ^$p", "before it is set"),
        ("if: {test: low, then: [set: {x: 1}]}, log: ^$x", "before it is set"),
        ("repeat: {while: low, do: [set: {x: 1}]}, log: ^$x", "before it is set"),
        ("race: [touch: {as: p}, wait: 1 s], log: ^$p", "before it is set"),
        ("parallel: [touch: {as: p}, log: ^$p]", "before it is set"),
        ("try: {do: [touch: {as: p}], finally: [log: ^$p]}", "before it is set"),
        ("try: {do: [wait: 1 s, set: {x: 1}], finally: [log: ^$x]}", "before it is set"),
        ("retry: {attempts: 2, do: [touch: {as: p}], recover: [log: ^$p]}", "before it is set"),
        ("log: ^$failure.reason", "not visible here"),
        ("do: [set: {x: 1}, sub]\nsubtrees: {sub: {do: [log: ^$x]}}", "no variable $x"),
        # Claims
        ("parallel: [touch, ^touch]", 'claims "arm"'),
        ("race: [touch, sequence: [low, ^touch]]", 'claims "arm"'),
        ("monitor: {watch: [touch], do: [^touch]}", "a watcher"),
        ("do: [parallel: [touch, ^sub]]\nsubtrees: {sub: {do: [touch]}}", 'claims "arm"'),
        # The cell
        ("put: {at: ^$frames.hoel}", 'did you mean "hole"?'),
        ("cell: two.yaml\ndo: [^grip: {width: 1 mm}]", "the cell has none"),
        ("cell: two.yaml\ndo: [^touch]", '"arm: left"'),
        ("cell: two.yaml\ndo: [touch: {arm: ^lft}]", 'did you mean "left"?'),
        ("cell: ^gone.yaml\ndo: [put: {at: $frames.x}, ^tuch]", "no cell"),
        # Reasons
        ("try: {do: [touch], except: {^no_contct: []}}", 'did you mean "no_contact"?'),
        ("retry: {attempts: 2, do: [touch], recover: {^jammed: []}}", "nothing under"),
        ("try: {do: [optional: [touch]], except: {^no_contact: []}}", "nothing under"),
        ("try: {do: [fallback: [touch, low]], except: {^no_contact: []}}", "nothing under"),
        ("try: {do: [wait: 1 s], except: {^protective_stop: []}}", "nothing under"),
        ("try: {do: [^tuch], except: {no_contact: []}}", 'did you mean "touch"?'),
        ("try: {do: [optional: [try: {do: low, finally: gamble}]], except: {^a: []}}", "nothing"),
        # Subtrees and includes
        ("do: [a]\nsubtrees: {a: {do: [b]}, b: {do: [^a]}}", "a -> b -> a"),
        ("do: [low]\nsubtrees: {unused: {do: [^tuch]}}", 'did you mean "touch"?'),
        ("do: [low]\nsubtrees: {^touch: {do: [low]}}", "is a skill"),
        ("do: [^a]\nsubtrees: {a: {inputs: {x: {type: Pose}}, do: [low]}}", 'port "x"'),
        ("do: [a: {x: ^9}]\nsubtrees: {a: {inputs: {x: {default: 1, max: 2}}, do: [low]}}", "most"),
        ("do: [a: {x: 1}]\nsubtrees: {a: {inputs: {x: {type: ^Pos}}, do: [log: $x]}}", "no type"),
        ("include: [^gone.yaml]\ndo: [from_there]", "no file"),
        ("include: [^t.yaml]\ndo: [low]", "t.yaml -> t.yaml"),
    ],
)
def test_each_mistake_is_reported_once_at_its_place(text, words):
    text = whole(text)
    places = [
        (row, mark.start() - count + 1)
        for row, line in enumerate(text.splitlines(), 1)
        for count, mark in enumerate(re.finditer(r"\^", line))
    ]
    found = problems(text.replace("^", ""))
    assert [(problem.place.line, problem.place.column) for problem in found] == places
    assert words in found[0].message


@pytest.mark.parametrize(
    "text",
    [
        "fallback: [touch: {as: p}, set: {p: $frames.hole}], put: {at: $p}",
        "fallback: [touch: {as: p}, fail], put: {at: $p}",
        "fallback: [sequence: [set: {x: 1}, touch], log: $x]",
        "if: {test: low, then: [set: {x: 1}], else: [set: {x: 2}]}, log: $x",
        "priority: [{when: low, do: [set: {x: 1}]}, {when: true, do: [set: {x: 2}]}], log: $x",
        "retry: {attempts: 3, do: [touch: {as: p}]}, log: $p",
        "repeat: {times: 2, do: [touch: {as: p}]}, log: $p",
        "parallel: [touch: {as: p}, grip: {width: 1 mm, as: w}], log: $p $w",
        "try: {do: [set: {x: 1}, touch], finally: [log: $x]}",
        "try: {do: [touch: {as: p}, put: {at: $p}], except: {jammed: [log: $p $failure.reason]}}",
        "try: {do: [optional: [touch]], except: {protective_stop: []}}",
        "try: {do: [timeout: {after: 1 s, do: [touch]}], except: {timeout: [], unavailable: []}}",
        "try: {do: [monitor: {watch: [low], do: [touch]}], except: {too_high: [touch]}}",
        "try: {do: [race: [optional: [try: {do: low, finally: touch}], wait: 1 s]], "
        "except: {no_contact: []}}",
        "inputs: {d: 0 mm}\ndo: [priority: [{when: $d > 0m, do: [touch: {travel: $d}]}, do: low]]",
        "inputs: {d: 0 mm}\ndo: [priority: [{when: $d == 0m, do: []}, do: [touch: {travel: $d}]]]",
        "inputs: {n: 0}\ndo: [repeat: {times: $n, do: [touch: {travel: $n * 1 mm}]}]",
        "fallback: {do: [touch, touch], as: p}, put: {at: $p}",
        "for_each: {in: {x: [1 mm]}, do: [log: $x]}, for_each: {in: {x: [a]}, do: [log: $x]}",
        "set: {best: null}, touch: {as: best}, put: {at: $best}",
        "set: {way: -z}, touch: {way: $way}",
        "inputs: {d: 0 mm}\ndo: [if: {test: $d > 0 mm, then: [touch: {travel: $d}]}]",
        "cell: two.yaml\ndo: [parallel: [touch: {arm: left}, touch: {arm: right}]]",
    ],
)
def test_a_correct_tree_raises_no_alarm_and_runs(text):
    assert run(load(whole(text))).root.status is Status.SUCCESS


def test_a_setting_is_checked_against_the_ports_that_it_reaches():
    text = "inputs: {d: 1 mm}\ndo: [touch: {travel: $d, as: p}]"
    assert run(load(text, settings={"d": "5mm"})).variables["p"].z == 0.005
    assert "must be above 0 mm" in problems(text, settings={"d": "-5mm"})[0].message


def test_an_input_that_is_overwritten_is_read_afresh():
    text = "inputs: {n: 0}\ndo: [repeat: {while: $n < 3, do: [set: {n: $n + 1}]}]"
    assert run(load(text)).variables == {"n": 3}


def test_for_each_walks_a_grid():
    loop = "for_each: {in: {p: $frames.row}, index: i, do: [set: {sum: $sum + $i * $p.x}]}"
    tree = load(f"cell: two.yaml\ndo: [set: {{sum: 0 m}}, {loop}]")
    expected = sum(i * pose.x for i, pose in enumerate(tree.cell.frames["row"]))
    assert run(tree).variables["sum"] == pytest.approx(expected) != 0


def test_includes_are_relative_to_their_file_and_read_once():
    Path("lib").mkdir()
    Path("lib/a.yaml").write_text("include: [b.yaml]\nsubtrees: {outer: {do: [twice]}}")
    Path("lib/b.yaml").write_text("subtrees: {twice: {inputs: {x: 2 m}, do: low, returns: 2 * $x}}")
    tree = load(
        "include: [lib/a.yaml, lib/b.yaml]\ndo: [outer, twice: {as: a}, twice: {x: $a, as: b}]"
    )
    assert run(tree).variables == {"a": 4, "b": 8}


def test_a_label_names_the_node_in_events():
    events = run(load("do: [sequence: {name: first, do: [touch: {name: feel}]}]")).events
    assert [event.node for event in events if event.event == "start"][-2:] == ["first", "feel"]


def test_a_list_that_a_skill_changes_is_fresh_in_the_next_run():
    tree = load("do: [drain: {items: [1, 2], as: last}]")
    assert [run(tree).variables["last"] for _ in range(2)] == [2, 2]


def test_a_missing_tree_is_met_with_the_nearest_name():
    with pytest.raises(InputError, match='did you mean "assemble"'):
        load_tree("asemble", skills=SKILLS)


def test_a_shipped_name_wins_over_a_file_without_a_suffix():
    Path("assemble").write_text("do: [succeed]")
    assert load_tree("assemble").cell.name == "peg_in_hole"
    assert load_tree("./assemble").cell.name == load_tree(Path("assemble")).cell.name == "fake"


def chain(length, calls):
    rows = [f"  s{n}: [{', '.join([f's{n + 1}'] * calls)}]" for n in range(length)]
    return "\n".join(["do: [s0]", "subtrees:", *rows, f"  s{length}: [low]"])


def test_subtrees_count_in_full_towards_the_limits():
    assert "more than 10,000 nodes" in problems(chain(40, 9))[0].message
    assert "nested more than" in problems(chain(2000, 1))[0].message
    assert run(load(chain(MAX_NESTING - 2, 1))).root.status is Status.SUCCESS


def test_a_subtree_has_a_limited_number_of_inputs():
    inputs = ", ".join(f"x{n}: 1" for n in range(101))
    text = f"do: [a]\nsubtrees: {{a: {{inputs: {{{inputs}}}, do: low}}}}"
    assert "more than 100 inputs" in problems(text)[0].message


def test_aliases_of_a_long_text_count_by_its_length():
    text = f"description: &long {'x' * 100_000}\ndo: [{'log: *long, ' * 100}]"
    assert "more than 50,000 values" in problems(text)[0].message


def test_a_slip_among_very_many_names_still_gets_its_suggestion():
    subtrees = "".join(f"  move_{n}_down: [low]\n" for n in range(300))
    assert '"move_27_down"' in problems(f"do: [move_27_dwon]\nsubtrees:\n{subtrees}")[0].message


def random_step(rng, depth):
    def steps():
        return "[" + ", ".join(random_step(rng, depth - 1) for _ in range(rng.randint(1, 2))) + "]"

    name = rng.choice("xy")
    leaves = [f"set: {{{name}: 1}}", f"gamble: {{as: {name}}}", f"log: ${name}", "lucky", "fail: a"]
    if depth == 0 or rng.random() < 0.2:
        return rng.choices([*leaves, "wait: 20 ms"], [3, 5, 2, 1, 1, 1])[0]
    forms = [f"{word}: @" for word in ("fallback", "parallel", "race", "invert", "optional")] + [
        "retry: {attempts: 2, do: @, recover: @}",
        "try: {do: @, except: {a: @}, finally: @}",
        "try: {do: @, except: {else: @}}",
        "try: {do: @, finally: @}",
        "repeat: {times: 2, do: @}",
        "repeat: {while: lucky, do: @}",
        "for_each: {in: {x: [1, 2]}, do: @}",
        "timeout: {after: 10 ms, do: @}",
        "monitor: {watch: @, do: @}",
        "priority: [{when: lucky, do: @}, {when: lucky, do: @}]",
        "if: {test: lucky, then: @, else: @}",
    ]
    return re.sub("@", lambda _: steps(), rng.choice(forms))


def test_no_run_of_a_checked_tree_reads_an_unset_variable():
    rng, passed = random.Random(1), 0
    CHANCE.seed(1)
    for _ in range(300):
        text = f"do: [{random_step(rng, 2)}, log: $x]"
        try:
            tree = load(text)
        except InputError:
            continue
        passed += 1
        for _ in range(10):
            try:
                run(tree)
            except Abort as abort:
                pytest.fail(f"{abort} in {text}")
    assert passed > 20


EXAMPLES = [text for text in re.findall(r"```yaml\n(.*?)```", MANUAL, re.S) if "\ndo:" in text]


def test_the_manual_lists_every_node_and_key():
    for word, form in FORMS.items():
        row = next(line for line in MANUAL.splitlines() if line.startswith(f"| `{word}` |"))
        assert all(f"`{key}`" in row for key in form.parts if key != form.short), word


def test_a_garbled_file_gets_messages_and_never_a_traceback():
    rng = random.Random(2)
    junk = ["", "[]", "{}", "[[x]]", "{a: b}", "null", "$", "$frames", "-1", "do", "as", "1 s", "z"]
    names = {"pick": "touch", "force_below": "low", "place": "put"}
    for _ in range(200):
        text = rng.choice([*EXAMPLES, f"do: [{random_step(rng, 2)}]"])
        for old, new in names.items():
            text = text.replace(old, new)
        spot = rng.choice(list(re.finditer(r"[\w$.]+( mm)?|\{[^{}]*\}|\[[^][]*\]", text)))
        try:
            load(text[: spot.start()] + rng.choice(junk) + text[spot.end() :], cell=FAKE)
        except InputError as error:
            assert error.problems
