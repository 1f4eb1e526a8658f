import mujoco

from tactree.hal.sim.profiler import stop_profiler


def test_mujoco_no_longer_times_its_steps():
    stop_profiler()
    model = mujoco.MjSpec().compile()
    mujoco.mj_step(model, data := mujoco.MjData(model))
    timer = data.timer[mujoco.mjtTimer.mjTIMER_STEP]
    assert (timer.number, timer.duration) == (1, 0)
