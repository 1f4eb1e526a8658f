"""What a joint of an MJCF object has been through, in every step of the physics."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from tactree.hal.sim.plant import FORCE_WINDOW

if TYPE_CHECKING:
    from tactree.hal.sim.world import World

_BATCH = 500
"""Steps that are kept before they are folded into the extremes."""


class Extremes(NamedTuple):
    """Loads are those of the contacts on what the joint moves, as peaks of their 20 ms means."""

    lowest: float
    highest: float
    push: float
    """N along the joint's axis."""
    side_load: float
    """N across it."""
    twist: float
    """N·m about it."""
    bending: float
    """N·m across it, about the joint's anchor."""


class JointLoads:
    """One of the world's `skins`."""

    def __init__(self, world: World, name: str) -> None:
        model, data = world.model, world.data
        joint, state = model.joint(name), data.joint(name)
        bodies = world.subtree(joint.bodyid[0])
        centre = data.subtree_com[model.body_rootid[bodies.start]]
        contacts = data.cfrc_ext[bodies.start : bodies.stop].reshape(-1)
        self._views = (state.qpos, state.xaxis, state.xanchor, centre, contacts)
        self._window = round(FORCE_WINDOW / model.opt.timestep)
        self._rows = [np.concatenate(self._views)] * self._window
        self._extremes = Extremes(state.qpos[0], state.qpos[0], 0.0, 0.0, 0.0, 0.0)

    def before_solving(self) -> None:
        """It only watches."""

    def after_step(self) -> None:
        self._rows.append(np.concatenate(self._views))
        if len(self._rows) >= _BATCH:
            self.extremes()

    def extremes(self) -> Extremes:
        """Since the trial's start."""
        rows, self._rows = np.array(self._rows), self._rows[-self._window :]
        positions, axes, anchors, centres, contacts = np.split(rows, (1, 4, 7, 10), axis=1)
        # MuJoCo gives a moment about the centre of the whole mechanism, and then a force.
        moments, forces = contacts.reshape(len(rows), -1, 2, 3).sum(axis=1).swapaxes(0, 1)
        peaks = []
        for loads in (forces, moments + np.cross(centres - anchors, forces)):
            along = (loads * axes).sum(axis=1, keepdims=True)
            for part in (along, loads - along * axes):
                means = np.lib.stride_tricks.sliding_window_view(part, self._window, 0).mean(-1)
                peaks.append(np.linalg.norm(means, axis=1).max())
        lowest, *greatest = self._extremes
        greatest = np.maximum(greatest, (positions.max(), *peaks)).tolist()
        self._extremes = Extremes(float(min(lowest, positions.min())), *greatest)
        return self._extremes
