import mujoco
import pytest

from tactree.hal.sim.integrators import choose_integrator
from tactree.hal.sim.scene import Scene


def coasting(joint, damping):
    """How far a slider of 1 kg coasts from 1 m/s, and whether its damping was explicit."""
    spec = mujoco.MjSpec.from_string(f"""
        <mujoco><worldbody><body>
          <joint name="{joint}" type="slide" axis="1 0 0" damping="{damping}"/>
          <geom size="0.01" mass="1"/>
        </body></worldbody></mujoco>""")
    choose_integrator(spec, Scene({}, friction=1.0), ["arm"])
    data = mujoco.MjData(model := spec.compile())
    data.qvel[0] = 1
    mujoco.mj_step(model, data, nstep=2000)
    return data.qpos[0], bool(model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_EULERDAMP)


def test_an_arms_light_damping_is_explicit_and_agrees_with_the_closed_form():
    assert coasting("arm/joint1", 5) == (pytest.approx(1 / 5, rel=0.02), True)


def test_a_fixtures_damper_is_implicit_so_that_a_heavy_one_stays_stable():
    assert coasting("door/slide", 5000) == (pytest.approx(1 / 5000, rel=0.02), False)
