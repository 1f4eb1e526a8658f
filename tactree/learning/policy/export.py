"""An encoder and a policy's mean as one ONNX file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from tactree.learning.policy.autoencoder import Encoder
from tactree.learning.policy.improvement import Policy
from tactree.learning.policy.rollouts import Env, action_range, sizes_of
from tactree.perception import models

_OPSET, _IR_VERSION = 17, 8


def export(encoder: Encoder, policy: Policy, env: Env, about: Mapping[str, Any], out: Path) -> None:
    """It maps a batch of flat observations to flat actions, within the environment's limits."""
    nodes: list[NodeProto] = []
    constants: list[TensorProto] = []

    def constant(array: Any, kind: type = np.float64) -> str:
        constants.append(numpy_helper.from_array(np.asarray(array, kind), f"c{len(constants)}"))
        return constants[-1].name

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        nodes.append(helper.make_node(operator, inputs, [f"v{len(nodes)}"], **attributes))
        return str(nodes[-1].output[0])

    state = "observation"
    for number, layer in enumerate(encoder.layers):
        state = node("Tanh", state) if number else state
        state = node("Gemm", state, *(constant(each, np.float32) for each in layer))
    # Large coefficients of opposite signs cancel, which single precision would spoil.
    features, state = policy.features, node("Cast", state, to=TensorProto.DOUBLE)
    state = node("Div", node("Sub", state, constant(features.origin)), constant(features.width))
    # 1 + |s − c|² = |s|² − 2 s·c + |c|² + 1
    square = node("ReduceSumSquare", state, axes=[1])
    rest = constant(-2 * features.centres.T), constant(1 + np.sum(features.centres**2, axis=1))
    kernel = node("Reciprocal", node("Add", square, node("Gemm", state, *rest)))
    mean = node("MatMul", kernel, constant(policy.coefficients))
    middle, half = map(constant, action_range(env))
    action = node("Add", node("Mul", node("Clip", mean, constant(-1), constant(1)), half), middle)
    nodes.append(helper.make_node("Cast", [action], ["action"], to=TensorProto.FLOAT))

    given, answered = (
        helper.make_tensor_value_info(name, TensorProto.FLOAT, ["batch", size])
        for name, size in zip(("observation", "action"), sizes_of(env), strict=True)
    )
    model = helper.make_model(
        helper.make_graph(nodes, "policy", [given], [answered], constants),
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
    )
    models.save_graph(out, {"kind": "policy", **about}, model)
