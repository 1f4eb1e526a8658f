"""The Franka Hand. Its calls block, and keep Python's lock while they do, so it has a process."""

from contextlib import ExitStack
from dataclasses import replace

from tactree.core.errors import Abort
from tactree.hal.franka.letters import HAND_ACTIONS, HAND_ORDER, HAND_REPORT
from tactree.hal.gripper import EMPTY_WIDTH, Gripper, GripperState
from tactree.hal.mailbox import Mailbox
from tactree.hal.rig import FRANKA_HAND
from tactree.hal.worker import Line, Worker

_SILENCE = 2.0
"""s without a report, on top of the time that a stroke takes."""


class HandLink:
    """The tree's end, which keeps the last state that the hand reported."""

    def __init__(self, gripper: Gripper, host: str, opened: ExitStack) -> None:
        # pylibfranka's calls return only when the stroke has ended.
        gripper.model = replace(gripper.model, stops_in_mid_stroke=False)
        self._gripper, self._target = gripper, gripper.target
        self._orders, self._reports = Mailbox(HAND_ORDER), Mailbox(HAND_REPORT)
        boxes = self._orders, self._reports
        for box in boxes:
            opened.callback(box.close)
        self.worker = Worker(
            gripper.name, _serve, gripper.name, host, *boxes, fds=[b.fd for b in boxes]
        )
        opened.callback(self.worker.close)
        self._patience = _SILENCE

    def send(self) -> None:
        target = self._gripper.target
        if target is not self._target:
            self._target, action = target, HAND_ACTIONS.index(target.action)
            self._orders.letter[...] = (
                target.number,
                action,
                target.width,
                target.speed,
                target.force,
            )
            self._orders.post()
            if target.speed:
                self._patience = _SILENCE + self._gripper.model.max_width / target.speed

    def receive(self, time: float) -> None:
        self.worker.check()
        if self._reports.fetch():
            width, grasped, finished = self._reports.letter.item()
            # A hand that has closed on air still says that it grasps.
            holding = bool(grasped) and width > EMPTY_WIDTH
            self._gripper.state = GripperState(time, width, holding, finished)
        elif time - self._gripper.state.time > self._patience:
            silence = f"{self._gripper.name} has sent no state for {self._patience:.1f} s"
            raise Abort("sensor_stale", silence)


def is_homed(max_width: float) -> bool:
    """Going by the stroke that a hand reports."""
    return max_width > FRANKA_HAND.max_width / 2


def _serve(line: Line, name: str, host: str, orders: Mailbox, reports: Mailbox) -> None:
    import pylibfranka

    from tactree.hal.franka.connection import blaming

    # This is a run's first call to the robot's address, so a wrong one shows here.
    with blaming("the robot or its hand", host):
        hand, finished = pylibfranka.Gripper(host), 0
    with blaming(name, host):
        while not line.hung_up:
            state = hand.read_once()
            if not is_homed(state.max_width):  # Asked to open, its fingers would close.
                raise Abort("not_ready", f"{name} is not homed; home it in Desk")
            reports.letter[...] = max(state.width, 0.0), state.is_grasped, finished
            reports.post()
            if reports.number == 1:
                line.ready()
            if not orders.fetch():
                continue
            finished, action, width, speed, force = orders.letter.item()
            # There is nothing to do for a stop: no stroke is under way between these calls, and
            # the hand's own `stop` would let go of a part.
            if HAND_ACTIONS[action] == "move":
                hand.move(min(width, state.max_width), speed)
            elif HAND_ACTIONS[action] == "grasp":
                hand.grasp(0.0, speed, force, epsilon_inner=0.0, epsilon_outer=state.max_width)
