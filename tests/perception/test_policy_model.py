from types import SimpleNamespace

import numpy as np
import onnx
import pytest

import tactree
from tactree import InputError
from tactree.perception.policy.body import Body
from tactree.perception.policy.declaration import Declaration
from tactree.perception.policy.model import load_policy
from tactree.perception.policy.observing import Observer
from tactree.testing.fake_bench import FakeBench
from tests.policies import STEP_DOWN, linear


def observer(robot, observations):
    text = STEP_DOWN.replace("{of: force, axes: z}", observations)
    doings = SimpleNamespace(action=np.array([0.5]), targets=np.array([0.25]))
    body = Body(robot.arm, None, robot.gripper, robot.fingertips)
    (made := Observer(Declaration(text), body, doings)).begin()
    return made


def test_a_history_is_oldest_first_and_starts_filled():
    robot = FakeBench.tactile()
    robot.script_touch(lambda time: np.multiply.outer([1, 2], np.full((13, 1), time)) * (0, 0, 1))
    robot.step(10)
    watching = observer(robot, "{of: taxels, fingers: [2], axes: z, history: 3, every: 20 ms}")
    assert watching.observe() == pytest.approx(np.full(39, 0.2))
    for _ in range(5):
        robot.step()
        watching.tick()
    assert watching.observe() == pytest.approx(np.repeat([0.22, 0.26, 0.3], 13))


def test_observations_come_end_to_end_in_their_frames_and_scales():
    robot = FakeBench.tactile()
    robot.script_wrench(lambda time: (1, 2, 3, 0, 0, 0))
    robot.script_touch(lambda time: (0, 0, -0.1))
    robot.step(2)
    watching = observer(
        robot,
        "{of: force, frame: tool, axes: yz}, {of: pads, axes: z, mix: [[1, 1]]}, {of: action}, "
        "{of: targets}, {of: width, scale: 1000}, {of: position}, {of: joints}, {of: orientation}",
    )
    state = robot.arm.state
    wanted = [-2, -3, -2.6, 0.5, 0.25, 80, *state.position, *state.joints]
    assert watching.observe() == pytest.approx([*wanted, *np.diag((1, -1, -1)).flat], abs=1e-4)
    assert watching.size == 25


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("step: 1 mm", "step: 1", "4:.*with a unit"),
        ("step: 1 mm", "step: 1 N", "4:.*length"),
        (", travel: 30 mm", "", "4:.*travel"),
        ("of: force", "of: forse", '3:.*did you mean "force"'),
        ("of: force", "of: joints", '3:.*"axes" does not apply to joints'),
        ("50 ms", "55 ms", ".*multiple of 10 ms"),
        ("[{type", "[{type: joints, step: 1 deg, travel: 1 deg}, {type", ".*either joints, or"),
    ],
)
def test_a_mistake_in_a_declaration_names_its_line(tmp_path, old, new, message):
    (path := tmp_path / "policy.yaml").write_text(STEP_DOWN.replace(old, new))
    with pytest.raises(InputError, match=rf"policy\.yaml:{message}"):
        tactree.declare_policy(linear(tmp_path / "own.onnx", [[1]], [0]), path, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_declaring_keeps_the_network_and_overwrites_nothing(tmp_path):
    own, out = linear(tmp_path / "own.onnx", [[2]], [1]), tmp_path / "out.onnx"
    tactree.declare_policy(own, STEP_DOWN, out)
    network, declaration = load_policy(out)
    assert network.act(np.float32([3])) == [7]
    assert declaration.text == STEP_DOWN
    with pytest.raises(InputError, match="exists already"):
        tactree.declare_policy(own, STEP_DOWN, own)


def test_a_network_with_another_kind_of_input_is_refused(tmp_path):
    own = linear(tmp_path / "own.onnx", [[1]], [0], kind=onnx.TensorProto.DOUBLE)
    with pytest.raises(InputError, match="one float32 input"):
        tactree.declare_policy(own, STEP_DOWN, tmp_path / "out.onnx")


def test_a_file_name_in_place_of_the_declaration_is_told_apart():
    with pytest.raises(InputError, match=r"give Path\('policy\.yaml'\)"):
        Declaration("policy.yaml")
