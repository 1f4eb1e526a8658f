import pickle
from unittest.mock import patch

import numba

import tactree
from tactree.controllers import clearance, kinematics
from tactree.core.errors import Abort
from tactree.hal import warming
from tactree.hal.arms import ARMS
from tactree.hal.envelope import Envelope


def test_what_another_process_compiles_is_what_a_move_needs():
    kernels = kinematics.locate, kinematics.follow, kinematics.sweep, clearance._first_clash
    warming.plan_nothing(pickle.loads(pickle.dumps(ARMS["panda"])), Envelope())
    with tactree.load("assemble", settings={"cell.cameras": "false"}).start() as run:
        run.step()
    assert [len(kernel.signatures) for kernel in kernels] == [1, 1, 1, 1]


def test_a_process_helps_only_with_compiling_and_may_die():
    first, second = numba.njit(lambda: 1), numba.njit(lambda: 2)
    with patch.object(warming, "Worker") as worker:
        worker.return_value.wait_until_ready.side_effect = Abort("driver_died", "it has died")
        with warming.Meanwhile(ARMS["panda"]):
            assert first() + second() == 3
        with warming.Meanwhile(ARMS["panda"]):
            first()
    assert worker.call_count == worker.return_value.close.call_count == 1
