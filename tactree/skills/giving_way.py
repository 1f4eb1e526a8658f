"""Letting a part that is fixed in a bearing decide where the hand stands."""

from collections import deque
from collections.abc import Callable

import numpy as np

from tactree.core.errors import Failure
from tactree.core.geometry import Pose, norm
from tactree.core.quantities import Force, Length, Positive
from tactree.hal.arm import AXES, STIFFNESS, Arm
from tactree.hal.device import TICK
from tactree.hal.effective_mass import pinned_inertia
from tactree.hal.gripper import Gripper
from tactree.skills.contact import tare
from tactree.skills.grasping import SQUARE, refuse_grip
from tactree.skills.model import skill, tick

TURN_STIFFNESS = 20.0
"""N·m/rad. Softer than usual, so that a stop is met gently."""
_TILT_RATE = 8.0
"""1/s at which a torque dies away. With the tool point pinned, the whole arm swings about it, and
the servo's own torque axes, which are tuned for the wrist's inertia, would ring."""
_USUAL_INERTIA, _LOOK = 1.5, 25
"""kg·m² of that swing, beyond which the rate must fall, and the ticks between two looks at it."""

_CLOSING = 0.005
"""m/s of the gap. The finger that lands first then pushes with about 2 N."""
_PINCH = 0.45
"""s for which the gap hardly shrinks before both fingers count as having landed."""
_SETTLED, _PATIENCE = 0.2, 2.0
"""s for which the pads must lie flat, and s to wait for that."""
_UNWEDGING = 10.0
"""s to wait under the full grip, where pads that are wedged on two edges creep at 1°/s."""


@skill(fails=["missed_grasp", "already_holding", "blocked", "over_limit"], checks=[refuse_grip])
async def grip_in_place(arm: Arm, gripper: Gripper, *, force: Positive[Force] = 60.0) -> Length:
    """Close the fingers slowly on a part that cannot move, and let it centre and square the hand.

    It tares first, so the fingers must stand round the part without touching it. Returns its width.

    Args:
        force: The grip. The Franka Hand gives 30 to 70 N.
    """
    refuse_grip(gripper, force)
    if gripper.state.holding:
        raise Failure("already_holding", "the fingers hold a part; open them first")
    await tare(arm)
    start, longest = arm.state.pose, _PATIENCE + 2 * gripper.model.max_width / _CLOSING
    hand, widths = GivingWay(arm, start, tilting=3), deque[float](maxlen=round(_PINCH / TICK))

    async def give_way(until: Callable[[], bool], patience: float, lasting: float = 0.0) -> None:
        held = 0.0
        while held <= lasting and patience > 0:
            hand.track(start)
            passed = await tick()
            held, patience = (held + passed) * until(), patience - passed

    def pinched() -> bool:
        widths.append(gripper.state.width)
        return len(widths) == widths.maxlen and widths[0] - widths[-1] < _CLOSING * _PINCH / 3

    def square() -> bool:
        return norm(arm.state.wrench.torque) < SQUARE

    # The pads slide as the hand squares up, which under the full grip they would do in jerks.
    gripper.grasp(force, speed=_CLOSING)
    await give_way(lambda: pinched() or not gripper.busy, longest)
    if gripper.busy:
        gripper.hold()
        await give_way(square, _PATIENCE, _SETTLED)
        gripper.grasp(force, speed=_CLOSING)
        await give_way(lambda: not gripper.busy, longest)
    if gripper.busy:
        raise Failure("blocked", "the fingers did not come to rest")
    if not gripper.state.holding:
        raise Failure("missed_grasp", "the fingers closed on nothing")
    await give_way(square, _UNWEDGING, _SETTLED)
    return gripper.state.width


class GivingWay:
    """Keeps the force on the tool at zero, and the torque about the first `tilting` axes."""

    def __init__(self, arm: Arm, frame: Pose, tilting: int) -> None:
        """`frame` stands where it does at the start, and its origin rides with the tool."""
        self._arm, self._frame, self._tilting = arm, frame, np.arange(3) < tilting
        self._tool_T_frame = arm.state.pose.inverse() @ frame
        self._tilt, self._ticks, self._haste = np.zeros(3), 0, 1.0
        self._springs = (*STIFFNESS[:3], *np.where(self._tilting, STIFFNESS[3:], TURN_STIFFNESS))
        lever = arm.state.pose.distance_to(frame)
        # Turning about a distant origin strains the linear spring too.
        self._gain = _TILT_RATE * TICK / (STIFFNESS[3] + STIFFNESS[0] * lever**2)

    @property
    def frame(self) -> Pose:
        """Where the frame has got to."""
        return self._arm.state.pose @ self._tool_T_frame

    def track(self, pose: Pose) -> None:
        """Call this once a tick, in place of the arm's own."""
        axes, torque = self._frame.rotation, self._arm.state.wrench.at(self.frame).torque
        if self._ticks % _LOOK == 0:
            inertia = pinned_inertia(self._arm.model, self._arm.state.joints)
            self._haste = min(_USUAL_INERTIA / inertia, 1.0)
        self._ticks += 1
        self._tilt += self._haste * self._gain * axes @ (self._tilting * (torque @ axes))
        self._arm.track(
            pose.rotated(self._tilt, self._frame.position),
            frame=self._frame,
            stiffness=self._springs,
            force_axes=AXES[:3],
        )
