"""The devices that a policy works with, and what a declaration means on them."""

from typing import NamedTuple, NoReturn

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.arm import Arm
from tactree.hal.gripper import Gripper
from tactree.hal.hand import Hand
from tactree.hal.touch import Fingertips
from tactree.perception.policy.declaration import Axes, Frame, Mix


class Body(NamedTuple):
    """Those that the cell lacks are None. Asking for one of them fails with `bad_model`."""

    any_arm: Arm | None
    any_hand: Hand | None
    any_gripper: Gripper | None
    any_fingertips: Fingertips | None

    @property
    def arm(self) -> Arm:
        return self.any_arm or _lacking("an arm")

    @property
    def hand(self) -> Hand:
        return self.any_hand or _lacking("a hand")

    @property
    def gripper(self) -> Gripper:
        return self.any_gripper or _lacking("a gripper")

    @property
    def fingertips(self) -> Fingertips:
        return self.any_fingertips or _lacking("fingertips")


def misfit(cause: str) -> Failure:
    return Failure("bad_model", f"the policy does not fit this cell: {cause}")


def chosen(numbers: tuple[int, ...], count: int) -> list[int]:
    """The indices of the fingers or joints that a declaration numbers, or else of all."""
    if max(numbers, default=0) > count:
        raise misfit(f"it names finger {max(numbers)}, and there are only {count}")
    if len(set(numbers)) < len(numbers):
        raise misfit(f"it names one of {list(numbers)} twice")
    return [number - 1 for number in numbers] or list(range(count))


def indices(axes: Axes) -> list[int]:
    return ["xyz".index(axis) for axis in axes]


def axes_of(frame: Frame, start: Pose) -> Array:
    """As columns, in the base's axes."""
    return start.rotation if frame == "tool" else np.eye(3)


def mixer(mix: Mix, count: int, what: str) -> Array | None:
    """The rows as a matrix, each with a weight for each of `count` numbers."""
    if wrong := [len(row) for row in mix if len(row) != count]:
        raise misfit(f"a row of the mix for {what} has {wrong[0]} weights, not {count}")
    return np.array(mix) if mix else None


def _lacking(device: str) -> NoReturn:
    raise misfit(f"it needs {device}")
