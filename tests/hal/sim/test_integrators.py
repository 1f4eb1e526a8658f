import mujoco
import pytest

from tactree.hal.sim.integrators import damp_explicitly_if_gentle


def coasting(damping):
    """How far a slider of 1 kg coasts from 1 m/s, and whether its damping was explicit."""
    model = mujoco.MjModel.from_xml_string(f"""
        <mujoco><worldbody><body>
          <joint type="slide" axis="1 0 0" damping="{damping}"/><geom size="0.01" mass="1"/>
        </body></worldbody></mujoco>""")
    damp_explicitly_if_gentle(model)
    data = mujoco.MjData(model)
    data.qvel[0] = 1
    mujoco.mj_step(model, data, nstep=2000)
    return data.qpos[0], bool(model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_EULERDAMP)


@pytest.mark.parametrize(("damping", "explicit"), [(5, True), (5000, False)])
def test_a_damped_slider_coasts_as_far_as_the_closed_form_says(damping, explicit):
    assert coasting(damping) == (pytest.approx(1 / damping, rel=0.02), explicit)


def test_damping_that_grows_with_speed_stays_implicit():
    assert not coasting("5 5000")[1]
