"""One FR3 in MuJoCo, with the settings that libfranka can change."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from tactree.controllers.arm_model import JOINTS, RATINGS
from tactree.controllers.servo import GRAVITY
from tactree.core.chance import Dice
from tactree.core.geometry import Pose
from tactree.hal import inertias
from tactree.hal.arms import ARMS
from tactree.hal.loads import HAND_LENGTH
from tactree.hal.rehearsal import physics
from tactree.hal.rehearsal.wire import MEASUREMENTS
from tactree.hal.rig import ForceSensorSpec, Limb
from tactree.hal.sim import wiring
from tactree.hal.sim.world import World

_USUAL_THRESHOLDS = [20.0] * JOINTS + [20.0] * 3 + [25.0] * 3
"""N·m and N until a client sets its own. They are low, so a driver that forgets to is found out."""


class Body:
    """Call `actuate` before each physics step and `sense` after it."""

    def __init__(self, limb: Limb, world: World, dice: Dice) -> None:
        self.limb, self.model = limb, ARMS[limb.spec.type]
        self.box, self.state = np.zeros(1, physics.BOX), np.zeros(1, MEASUREMENTS)
        box, data = self.box, world.data
        wiring.locate(limb, world, box)
        joints = slice(first := box["dof"].item(), first + JOINTS)
        self.joints, self.speeds = data.qpos[joints], data.qvel[joints]
        self.torques, self.reading = box["torques"][0], box["reading"][0]
        self.peak_force = box["peak_force"]
        box["base"], box["span"] = limb.spec.base.matrix, (self.model.lower, self.model.upper)
        for name in RATINGS:
            box[name] = getattr(self.model, name)
        self._fit_sensors(world, dice)
        self._fit_hand()
        self.set_load(0.0, (0, 0, 0), [0.0] * 9)
        self.set_thresholds(_USUAL_THRESHOLDS, _USUAL_THRESHOLDS)
        self.hold()
        self.actuate = partial(
            physics.actuate,
            *(box, data.qpos, data.qvel, world.model.body_subtreemass, data.subtree_com),
            *(data.xanchor, data.xaxis, data.qfrc_applied),
        )
        centre = data.subtree_com[world.model.body_rootid[box["first_body"].item()]]
        arrays: tuple[Any, ...] = (
            *(box, self.state, wiring.graspable_parts(limb, world), data.qpos, data.qvel),
            *(data.qfrc_applied, data.sensordata, data.cfrc_ext, centre),
        )
        self.sense = partial(physics.sense, *arrays)

    def obey(self) -> None:
        self.box["obeying"] = True

    def hold(self) -> None:
        self.box["obeying"], self.box["held"], self.torques[:] = False, self.joints, 0.0

    def draw_noise(self) -> None:
        for errors in self._errors:
            errors.draw_noise()

    def clear_collisions(self) -> None:
        self.state["joint_collision"] = self.state["cartesian_collision"] = 0.0

    def set_NE_T_EE(self, columns: Sequence[float]) -> None:
        self.state["NE_T_EE"], self._NE_T_EE = columns, _pose_of(columns)
        self._mount_frames()

    def set_EE_T_K(self, columns: Sequence[float]) -> None:
        self.state["EE_T_K"], self._EE_T_K = columns, _pose_of(columns)
        self._mount_frames()

    def set_load(self, mass: float, centre: Sequence[float], inertia: Sequence[float]) -> None:
        """The arm really carries the cell's payload, and compensates for what it is told."""
        self.state["m_load"], self.state["F_x_Cload"], self.state["I_load"] = mass, centre, inertia
        true = self.limb.spec.payload
        self.box["surplus"] = true.mass * np.r_[1, true.centre] - mass * np.r_[1, centre]

    def set_thresholds(self, lower: Sequence[float], upper: Sequence[float]) -> None:
        """Each has the seven joints' torques, then the wrench at K."""
        self.box["thresholds"] = lower, upper

    def _fit_sensors(self, world: World, dice: Dice) -> None:
        self._errors = [wiring.SensorErrors(self.box["estimate"], dice)]
        self._errors[0].draw(self.limb.name, wiring.ESTIMATE)
        if name := self.limb.sensor:
            spec = world.rig.devices[name]
            assert isinstance(spec, ForceSensorSpec)
            self._errors.append(wiring.SensorErrors(self.box["wrist"], dice))
            self._errors[1].draw(name, spec)

    def _fit_hand(self) -> None:
        """Desk's end effector is set up as it really is, a wrist sensor's length included."""
        limb, state = self.limb, self.state
        hand = inertias.HAND if limb.gripper else inertias.BARE_FLANGE
        state["m_ee"], state["I_ee"] = hand.mass, np.diag(hand.tensor[:3]).ravel()
        state["F_x_Cee"] = (limb.flange_T_hand @ Pose(hand.centre)).position
        self._F_T_NE = limb.flange_T_hand.shifted((0, 0, HAND_LENGTH if limb.gripper else 0))
        self._NE_T_EE = self._EE_T_K = Pose()
        state["F_T_NE"] = self._F_T_NE.matrix.T.ravel()
        state["NE_T_EE"] = state["EE_T_K"] = np.eye(4).ravel()
        state["O_ddP_O"] = 0, 0, -GRAVITY
        self._mount_frames()

    def _mount_frames(self) -> None:
        F_T_EE, base = self._F_T_NE @ self._NE_T_EE, self.limb.spec.base
        self.state["F_T_EE"] = F_T_EE.matrix.T.ravel()
        chains = self.box["chains"][0]
        chains[physics.FLANGE] = self.model.mounted(base, Pose()).chain
        chains[physics.K] = self.model.mounted(base, F_T_EE @ self._EE_T_K).chain
        chains[physics.EE] = self.model.mounted(Pose(), F_T_EE).chain


def _pose_of(columns: Sequence[float]) -> Pose:
    return Pose.from_matrix(np.reshape(columns, (4, 4)).T.copy())
