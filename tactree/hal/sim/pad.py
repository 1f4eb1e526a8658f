"""A soft, curved tactile pad: a dome of taxels, each a ball on springs of its own.

Nothing here knows of slip. Each taxel sticks or slides by MuJoCo's friction, and reports the force
on it. Those that are pressed least for their stiffness slide first, while the rest still hold the
part. That partial slip is what there is to learn from.
"""

from collections.abc import Sequence

import mujoco
import numpy as np

from tactree.core.geometry import Pose
from tactree.core.quantities import Array
from tactree.hal.sim import pad_springs
from tactree.hal.sim.arm_builder import placement
from tactree.hal.sim.contacts import PAD
from tactree.hal.touch import PadLayout

_RADIUS = 0.004
"""m, of a taxel's tip. Under 70 N it is pressed in by a little less."""
_SHEAR = 0.6e6, 2.4e6
"""N/m for each metre that a taxel is pressed in. Stiff taxels stand between soft ones, so some
slide early however wide the patch of contact is."""
_GREEN = (0.2, 0.5, 0.45, 1)


def add_pad(
    body: mujoco.MjsBody, name: str, body_T_pad: Pose, layout: PadLayout, touch: dict[str, int]
) -> None:
    """Mount a pad, as geoms named `name/taxelN`. It is hard until a `Skin` serves it.

    Args:
        touch: The taxels' `contype` and `conaffinity`.
    """
    for number, tip in enumerate(layout.positions):
        centre = placement(body_T_pad @ Pose(tip - (0, 0, _RADIUS)))
        ball = {"size": (_RADIUS, 0, 0), "mass": 0, "rgba": _GREEN}
        body.add_geom(name=f"{name}/taxel{number}", **centre, **ball, **PAD, **touch)


class Skin:
    """Makes pads soft, and reads them. Its two calls go on either side of `mj_step2`."""

    def __init__(
        self, model: mujoco.MjModel, data: mujoco.MjData, pads: Sequence[str], taxels: int
    ) -> None:
        geoms = [model.geom(f"{pad}/taxel{number}").id for pad in pads for number in range(taxels)]
        self._taxel_of = np.full(model.ngeom, -1)
        self._taxel_of[geoms] = range(len(geoms))
        self._shear = np.tile(np.resize(_SHEAR, taxels), len(pads))
        self._held = np.zeros((len(geoms), model.ngeom, 3))
        self._data, self._axes, self._step = data, data.geom_xmat, model.opt.timestep
        self._samples: list[Array] = []
        self._taken = np.zeros((0, len(pads), taxels, 5))

    def before_solving(self) -> None:
        data, contact = self._data, self._data.contact
        if data.ncon:
            pad_springs.soften(
                *(self._taxel_of, self._shear, self._held, self._step, self._axes),
                *(contact.geom, contact.efc_address, contact.dist, contact.frame),
                *(contact.friction, contact.mu),
                *(data.efc_vel, data.efc_D, data.efc_R, data.efc_aref),
            )

    def after_step(self) -> None:
        data, contact = self._data, self._data.contact
        felt = np.zeros((len(self._held), 5))
        if data.ncon:
            pad_springs.feel(
                *(self._taxel_of, self._held, self._step, self._axes),
                *(contact.geom, contact.efc_address, contact.frame, contact.friction),
                *(data.efc_force, felt),
            )
        else:
            self._held[:] = 0.0
        self._samples.append(felt)

    def take_samples(self) -> Array:
        """(steps, pads, taxels, 3): the true forces since the last call, in each pad's axes."""
        self._taken = np.reshape(self._samples, (-1, *self._taken.shape[1:]))
        self._samples = []
        return self._taken[..., :3]

    @property
    def friction_used(self) -> Array:
        """(steps, pads), for the samples last taken. At 1, every taxel that touches slides.

        This is the simulator's truth, for labels. A pad that touches nothing uses none.
        """
        used, most = np.moveaxis(self._taken[..., 3:].sum(axis=2), -1, 0)
        share: Array = used / np.maximum(most, 1e-9)
        return share
