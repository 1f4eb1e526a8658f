"""The contacts between a pad and a narrow peg, against the geometry of two flat faces."""

import mujoco
import numpy as np
import pytest
from pytest import approx

SIZE, LENGTH, MASS, DENT = 0.012, 0.032, 0.008, 0.0002
CELL = """
devices: {arm: {type: panda}, gripper: {type: franka_hand}}
objects:
  peg: {type: peg, shape: SHAPE, size: 12 mm, length: 32 mm, mass: 8 g,
        at: {position: [500 mm, 0 mm, 100 mm]}, held: {height: 24 mm, force: 65 N}}
"""


@pytest.fixture
def holding(tmp_path, sim_robot):
    def start(shape="square"):
        (tmp_path / "cell.yaml").write_text(CELL.replace("SHAPE", shape))
        return sim_robot(tmp_path / "cell.yaml").backend.world

    return start


def contacts_when_turned(world, turn):
    """Dent the pads, turn the peg about the grip, and give each pad's contacts in its own frame."""
    model, data = world.model, world.data
    before, peg = data.qpos.copy(), world.pose("peg")
    grip = peg.position + 0.024 * peg.axis("z")
    turned = peg.rotated(turn)
    data.qpos[-7:] = (*(grip - 0.024 * turned.axis("z")), *turned.quaternion)
    data.qpos[7:9] = SIZE / 2 - DENT
    world.step()
    found = []
    for side in ("left", "right"):
        pad = data.geom(f"arm/{side}/pad")
        own = (data.contact.geom == pad.id).any(1)
        places = (data.contact.pos[own] - pad.xpos) @ pad.xmat.reshape(3, 3)
        found.append((places, -data.contact.dist[own], data.contact.efc_address[own].copy()))
    data.qpos[:], data.qvel[:] = before, 0
    mujoco.mj_kinematics(model, data)
    return found


@pytest.mark.parametrize(("shape", "side"), [("square", SIZE), ("hexagon", SIZE / 3**0.5)])
def test_a_nearly_flat_side_bears_on_all_four_corners_of_its_patch(holding, shape, side):
    world = holding(shape)
    for turn in np.random.default_rng(0).uniform(-0.008, 0.008, (100, 3)):
        for places, depths, rows in contacts_when_turned(world, turn):
            assert len({(x > 0, z > 0) for x, _, z in places}) == 4
            assert np.ptp(places[:, 0]) == approx(side, abs=3e-4)
            assert depths.mean() == approx(DENT, rel=0.25) and (rows >= 0).all()


def test_an_edge_that_has_lifted_off_the_pad_bears_nothing(holding):
    for places, depths, _ in contacts_when_turned(holding(), np.array((0.002, 0, 0.06))):
        assert np.ptp(places[:, 0]) < 0.001
        assert depths.mean() == approx(DENT + 0.06 * SIZE / 2, rel=0.1)


def test_a_narrow_peg_has_the_inertia_of_its_matter(holding):
    model = holding().model
    across, along = MASS * (SIZE**2 + LENGTH**2) / 12, MASS * SIZE**2 / 6
    assert model.dof_M0[-3:] == approx((across + MASS * LENGTH**2 / 4,) * 2 + (along,))
