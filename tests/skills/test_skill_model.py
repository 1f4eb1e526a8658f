"""What a signature says, and what is refused."""

from types import NoneType
from typing import Any

import pytest
from py_trees.common import Status

from tactree.core.errors import Abort, Failure, InputError
from tactree.core.geometry import Pose
from tactree.core.quantities import Force, Length
from tactree.hal.arm import Arm, ArmView
from tactree.hal.gripper import Gripper, GripperView
from tactree.skills.grasping import holding
from tactree.skills.model import skill
from tactree.skills.motion import move_by, retract


@skill(fails=["no_contact"], one_of=[("at", "above")])
async def probe(
    arm: Arm,
    hand: GripperView | None,
    *,
    travel: Length,
    force: Force = 5.0,
    at: Pose | None = None,
    above: Pose | None = None,
) -> Pose:
    """Feel for
    a surface.

    Args:
        travel: How far to go, such as
            this: 10 mm.
        force (float): When to stop.

    Returns:
        at: is no port here.
    """


def test_the_signature_and_docstring_give_devices_ports_and_result():
    needs = [(need.name, need.kind, need.claims, need.optional) for need in probe.devices]
    assert needs == [("arm", Arm, True, False), ("hand", GripperView, False, True)]
    assert [(p.name, p.annotation, p.required, p.default, p.doc) for p in probe.ports.values()][
        :3
    ] == [
        ("travel", Length, True, None, "How far to go, such as this: 10 mm."),
        ("force", Force, False, 5.0, "When to stop."),
        ("at", Pose | None, False, None, ""),
    ]
    assert (probe.result, probe.fails, probe.summary) == (
        Pose,
        ("no_contact",),
        "Feel for a surface.",
    )


def test_a_condition_claims_nothing_and_has_a_reason():
    @skill
    def low(arm: Arm) -> bool: ...

    assert (low.is_condition, low.devices[0].claims, low.fails) == (True, False, ("not_low",))


def test_an_action_with_no_return_annotation_yields_nothing():
    @skill
    async def idle(): ...

    assert idle.result is NoneType


async def untyped(arm): ...
async def port_first(depth: Length): ...
async def device_last(*, arm: Arm): ...
async def open_ended(**ports: int): ...
async def reserved(*, name: str): ...
async def unknown(*, depth: "Depth"): ...  # noqa: F821
def not_async(arm: Arm) -> None: ...


@pytest.mark.parametrize(
    ("function", "options", "cure"),
    [
        (untyped, {}, '"arm" has no type'),
        (port_first, {}, 'put "*," before it'),
        (device_last, {}, 'move it before the "*"'),
        (open_ended, {}, "name each device and port"),
        (reserved, {}, "call the port something else"),
        (unknown, {}, "'Depth' is not defined"),
        (not_async, {}, 'write "async def"'),
        (probe.function, {"reason": "lost"}, 'fails=["lost"]'),
        (probe.function, {"one_of": [("at", "abov")]}, 'did you mean "above"'),
        (probe.function, {"one_of": [("at", "travel")]}, "give it the default None"),
    ],
)
def test_a_bad_signature_is_refused_with_its_place_and_cure(function, options, cure):
    with pytest.raises(InputError) as caught:
        skill(**options)(function)
    assert str(caught.value).startswith(f"{__file__}:{function.__code__.co_firstlineno}:1: ")
    assert cure in str(caught.value)


@pytest.mark.parametrize("ports", [{}, {"at": Pose(), "above": Pose()}])
def test_a_call_from_python_is_held_to_one_of(ports):
    with pytest.raises(TypeError, match="exactly one of at and above"):
        probe(None, None, travel=0.1, **ports)


@pytest.mark.parametrize(
    ("kinds", "chosen", "expected"),
    [
        ({"left": Arm, "claw": Gripper}, {}, ("left", "claw")),
        ({"left": Arm, "arm": Arm}, {}, ("arm", None)),
        ({"left": Arm, "arm": Arm}, {"arm": "left"}, ("left", None)),
    ],
)
def test_a_device_is_found_by_choice_then_by_name_then_by_kind(kinds, chosen, expected):
    assert probe.bind(kinds, chosen) == expected


@pytest.mark.parametrize(
    ("kinds", "chosen", "cure"),
    [
        ({"arm": ArmView}, {}, "the cell has none"),
        ({"left": Arm, "right": Arm}, {}, '"arm: left"'),
        ({"left": Arm}, {"arm": "lft"}, 'did you mean "left"'),
    ],
)
def test_a_device_that_is_missing_or_ambiguous_is_refused(kinds, chosen, cure):
    with pytest.raises(ValueError, match=cure):
        probe.bind(kinds, chosen)


@pytest.mark.parametrize("depth", ["10 mm", "100 mm"])
def test_a_check_that_returns_an_answer_is_refused(robot, depth):
    def shallow(depth):
        return depth < 0.015

    @skill(checks=[shallow])
    async def dip(*, depth: Length) -> None: ...

    with pytest.raises(InputError, match=r"dip: its check shallow returned \w+; .*raise Failure"):
        robot.run_tree(f"do: [dip: {{depth: {depth}}}]", skills=dip)


def test_an_action_cannot_fail_by_returning_a_py_trees_status(robot):
    @skill
    async def declared() -> Status:
        return Status.FAILURE

    @skill
    async def vague() -> Any:
        return Status.FAILURE

    with pytest.raises(InputError, match="so it succeeds even if"):
        robot.run_tree("do: [declared]", skills=declared)
    assert robot.run_tree("do: [vague]", skills=vague).reason == "wrong_result"


@pytest.mark.parametrize(
    ("inner", "ports", "said"),
    [
        (move_by, {"offset": [0, 0, 0.03], "frame": "tcp"}, 'move_by: frame cannot be "tcp"'),
        (move_by, {"turn": [0, 0, 90]}, "move_by: turn must be at most"),
        (retract, {"by": -0.03}, "retract: by must be above 0"),
    ],
)
def test_a_call_from_another_skill_is_held_to_ranges_and_choices(robot, inner, ports, said):
    @skill
    async def outer(arm: Arm) -> None:
        await inner(arm, **ports)

    with pytest.raises(Abort, match=f"outer raised ValueError at .*{said}"):
        robot.run(outer)
    assert [command.action for command in robot.commands] == ["hold"]


def test_a_condition_that_is_tested_without_its_call_aborts(robot):
    @skill
    async def lift() -> None:
        if not holding:
            raise Failure("not_holding")

    with pytest.raises(Abort, match=r'call it, as "holding\(\.\.\.\)"'):
        robot.run(lift)
