"""Driving a skill, and the mistakes that its author can make."""

import asyncio
import threading

import numpy as np
import py_trees
import pytest
from py_trees.common import Status

from tactree.core.errors import Abort, Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Direction, Length
from tactree.hal.arm import Arm, ArmView, Hold
from tactree.hal.fake.robot import FakeRobot
from tactree.hal.gripper import Gripper, GripperView
from tactree.skills.execution import Execution, perform
from tactree.skills.grasping import holding
from tactree.skills.model import background, skill, tick


@pytest.fixture
def robot():
    return FakeRobot()


@skill
async def lift(arm: Arm, *, ticks: int = 3, error: Exception | None = None) -> float:
    arm.track(arm.state.pose.shifted((0, 0, 0.1)))
    seconds = 0.0
    for _ in range(ticks):
        seconds += await tick()
    if error:
        raise error
    return seconds


def test_tick_returns_the_time_that_passed_on_the_robots_clock(robot):
    execution = Execution(lift, [robot.arm], {"ticks": 1}, robot)
    execution.step()
    for _ in range(4):
        robot.step()
    assert (execution.step(), execution.result) == (False, pytest.approx(0.04))


def test_skills_compose_by_await_and_only_the_outermost_holds(robot):
    @skill
    async def twice(arm: Arm) -> float:
        return await lift(arm) + await lift(arm, ticks=2)

    assert (perform(robot, twice), robot.arm.holds) == (pytest.approx(0.05), 1)


@pytest.mark.parametrize(("error", "raised"), [(Failure("jammed"), Failure), (KeyError(), Abort)])
def test_the_arm_holds_once_after_a_failure_or_an_error(robot, error, raised):
    with pytest.raises(raised):
        perform(robot, lift, error=error)
    assert (robot.arm.target, robot.arm.holds) == (Hold(), 1)


def test_an_error_is_reported_at_the_skills_own_line(robot):
    @skill
    async def careless(arm: Arm) -> None:
        arm.track(None)

    with pytest.raises(
        Abort, match=f"ValueError at {__file__}:{careless.place.line + 2}: arm.track"
    ):
        perform(robot, careless)


def test_a_halted_skill_cannot_leave_a_target_behind_or_await(robot):
    @skill
    async def stubborn(arm: Arm) -> None:
        try:
            await tick()
        finally:
            await lift(arm)

    execution = Execution(stubborn, [robot.arm], {}, robot)
    execution.step()
    with pytest.raises(Abort, match="awaited after it was halted"):
        execution.stop()
    execution.stop()
    assert (robot.arm.target, robot.arm.holds) == (Hold(), 1)


def test_an_action_must_await_or_stop_its_gripper_command(robot):
    @skill
    async def release(gripper: Gripper, *, then: str) -> None:
        gripper.move(0.02)
        if then == "hold":
            gripper.hold()
        while then == "wait" and gripper.busy:
            await tick()

    with pytest.raises(Abort, match=r"unfinished_command: release .*while gripper\.busy"):
        perform(robot, release, then="return")
    assert robot.gripper.target.action == "stop"
    perform(robot, release, then="hold")
    perform(robot, release, then="wait")
    assert robot.gripper.state.width == pytest.approx(0.02)


def test_a_view_claims_nothing(robot):
    @skill
    async def look(arm: ArmView) -> None: ...

    perform(robot, look)
    assert robot.arm.holds == 0


@pytest.mark.parametrize("then", ["waits", "returns", "fails"])
def test_a_command_through_a_view_aborts_and_the_arm_holds(robot, then):
    @skill
    async def push(arm: ArmView) -> None:
        await tick()
        arm.track(arm.state.pose, force_axes="z", wrench=(0, 0, 10))
        if then == "fails":
            raise Failure("jammed")
        while then == "waits":
            await tick()

    with pytest.raises(Abort, match=r'conflict: push commanded "arm".*"Arm" for "ArmView"'):
        perform(robot, push)
    assert (robot.arm.target, robot.time) == (Hold(), pytest.approx(0.01))


def test_a_view_may_see_the_owner_command_but_not_command_as_it_is_halted(robot):
    @skill
    async def look(arm: ArmView) -> None:
        try:
            while True:
                await tick()
        finally:
            arm.track(arm.state.pose)

    looking = Execution(look, [robot.arm], {}, robot)
    assert looking.step() and Execution(lift, [robot.arm], {}, robot).step() and looking.step()
    with pytest.raises(Abort, match="conflict"):
        looking.stop()
    assert robot.arm.target == Hold()


@pytest.mark.parametrize("kind", [Arm, ArmView])
def test_a_condition_may_read_an_arm_but_not_command_it(robot, kind):
    @skill
    def high(arm: kind, *, meddle: bool) -> bool:
        if meddle:
            arm.track(arm.state.pose)
        return arm.state.position[2] > 0

    assert perform(robot, high, meddle=False) is True
    with pytest.raises(Abort, match="may only read"):
        perform(robot, high, meddle=True)
    assert robot.arm.target == Hold()


def test_a_lost_device_fails_the_skill_before_it_starts_or_takes_another_step(robot):
    execution = Execution(lift, [robot.arm], {}, robot)
    execution.step()
    robot.arm.available = False
    with pytest.raises(Failure, match="unavailable"):
        execution.step()
    with pytest.raises(Failure, match="unavailable"):
        perform(robot, lift)
    assert robot.arm.target == Hold()


def test_a_skill_that_can_do_without_a_lost_device_gets_none(robot):
    @skill
    def bare(gripper: GripperView | None) -> bool:
        return gripper is None

    robot.gripper.available = False
    assert perform(robot, bare)


async def spins(arm: Arm) -> None:
    while True:
        tick()


async def skips(arm: Arm) -> None:
    tick()


async def multiplies(arm: Arm) -> None:
    0.02 * tick()


async def drops_a_skill(arm: Arm) -> None:
    lift(arm)
    await tick()
    raise AssertionError("went on after the forgotten await")


async def spins_on_a_skill(arm: Arm) -> None:
    while True:
        lift(arm)


async def returns_a_skill(arm: Arm) -> float:
    return lift(arm)


async def drops_work(arm: Arm) -> None:
    background(print)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("function", "name"),
    [
        *((function, "tick") for function in (spins, skips, multiplies)),
        *((function, "lift") for function in (drops_a_skill, spins_on_a_skill, returns_a_skill)),
        (drops_work, "background"),
    ],
)
def test_a_forgotten_await_aborts(robot, function, name):
    with pytest.raises(Abort, match=rf'write "await {name}\(\.\.\.\)"'):
        perform(robot, skill(function))
    assert (robot.time, robot.arm.holds) == (0, 1)


async def settle() -> None:
    await tick()


async def hasty() -> None:
    settle()


async def calls_hasty() -> None:
    await hasty()


async def naps() -> None:
    asyncio.sleep(1)


@pytest.mark.parametrize(
    ("function", "name"), [(hasty, "settle"), (calls_hasty, "settle"), (naps, "asyncio.sleep")]
)
def test_a_forgotten_await_of_a_plain_helper_aborts_before_the_first_step(robot, function, name):
    with pytest.raises(Abort, match=f"{name}.. was called but not awaited"):
        perform(robot, skill(function))


async def asks_in_vain(gripper: GripperView) -> None:
    holding(gripper)


async def fails_in_vain() -> None:
    await tick()
    Failure("jammed")


@pytest.mark.parametrize(
    ("function", "cure"), [(asks_in_vain, "if not holding"), (fails_in_vain, "raise Failure")]
)
def test_a_dropped_answer_or_failure_aborts_before_the_first_step(robot, function, cure):
    with pytest.raises(Abort, match=f'no_effect: {function.__name__} .*write "{cure}'):
        perform(robot, skill(function))
    assert robot.time == 0


def test_a_local_name_is_not_mistaken_for_a_helper(robot):
    @skill
    async def shadows(*, settle: object) -> None:
        settle()

    perform(robot, shadows, settle=int)


@pytest.mark.parametrize("inside_a_loop", [False, True])
@pytest.mark.parametrize("seconds", [0, 1])
def test_awaiting_asyncio_aborts(robot, seconds, inside_a_loop):
    @skill
    async def nap() -> None:
        await asyncio.sleep(seconds)

    async def main():
        perform(robot, nap)

    with pytest.raises(Abort, match=r"awaited asyncio.*await tick"):
        asyncio.run(main()) if inside_a_loop else perform(robot, nap)


@pytest.mark.parametrize(
    ("annotation", "good", "bad"),
    [
        (None, None, False),
        (None, None, Status.FAILURE),
        (Pose, Pose(), None),
        (Length, np.float32(1), "1 mm"),
        (Length | None, 1, True),
        (int, np.int64(1), 1.5),
        (Direction, np.ones(3), 1.0),
        (list[Pose], [], Pose()),
    ],
)
def test_a_result_of_the_wrong_type_aborts(robot, annotation, good, bad):
    @skill
    async def give(*, value: object) -> annotation:
        return value

    assert perform(robot, give, value=good) is good
    with pytest.raises(Abort, match="but its signature says"):
        perform(robot, give, value=bad)


def test_a_condition_that_forgets_to_answer_aborts(robot):
    @skill
    def vague() -> bool: ...

    with pytest.raises(Abort, match="returned None, but its signature says -> bool"):
        perform(robot, vague)


@skill
async def delegate(*, work: object) -> object:
    return await background(work)


def test_in_lock_step_background_work_takes_exactly_one_tick(robot):
    assert perform(robot, delegate, work=threading.get_ident) == threading.get_ident()
    assert robot.time == pytest.approx(0.01)


def test_in_real_time_ticks_go_on_while_background_work_blocks(robot):
    robot.real_time, gate = True, threading.Event()
    execution = Execution(delegate, [], {"work": gate.wait}, robot)
    assert all(execution.step() for _ in range(20))
    gate.set()
    while execution.step():
        pass
    assert execution.result is True


def test_an_error_in_background_work_comes_back_to_the_skill(robot):
    with pytest.raises(Abort, match="ZeroDivisionError"):
        perform(robot, delegate, work=lambda: 1 / 0)


def test_a_py_trees_behaviour_is_a_leaf_that_is_made_afresh_at_each_start(robot):
    @skill
    def count(*, ticks: int, end: Status) -> py_trees.behaviour.Behaviour:
        return py_trees.behaviours.TickCounter("count", ticks, end)

    perform(robot, count, ticks=3, end=Status.SUCCESS)
    with pytest.raises(Failure, match="failed"):
        perform(robot, count, ticks=2, end=Status.FAILURE)
    assert robot.time == pytest.approx(0.05)


def test_a_py_trees_behaviour_is_terminated_once_when_halted(robot):
    endings = []

    @skill
    class BlinkLight(py_trees.behaviour.Behaviour):
        def update(self):
            return Status.RUNNING

        def terminate(self, new_status):
            endings.append(new_status)

    execution = Execution(BlinkLight, [], {}, robot)
    execution.step()
    execution.stop()
    execution.stop()
    assert (BlinkLight.name, endings) == ("blink_light", [Status.INVALID])


def test_a_py_trees_behaviour_that_returns_no_status_aborts(robot):
    class Mute(py_trees.behaviour.Behaviour):
        def update(self): ...

    with pytest.raises(Abort, match="must return a py_trees Status"):
        perform(robot, skill(Mute))
