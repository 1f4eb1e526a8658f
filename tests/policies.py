"""Small ONNX policies, as a user might bring them."""

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

import tactree

STEP_DOWN = """
period: 50 ms
observations: [{of: force, axes: z}]
actions: [{type: move, axes: z, step: 1 mm, travel: 30 mm}]
"""


def linear(path, weights, bias, shape=None, kind=TensorProto.FLOAT):
    """action = observation @ weights + bias, with no declaration."""
    weights, bias = (
        np.asarray(each, helper.tensor_dtype_to_np_dtype(kind)) for each in (weights, bias)
    )
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["h"]), helper.make_node("Add", ["h", "b"], ["y"])],
        "policy",
        [helper.make_tensor_value_info("x", kind, shape or ["batch", len(weights)])],
        [helper.make_tensor_value_info("y", kind, None)],
        [numpy_helper.from_array(weights, "w"), numpy_helper.from_array(bias, "b")],
    )
    opsets = [helper.make_opsetid("", 17)]
    onnx.save(helper.make_model(graph, opset_imports=opsets, ir_version=9), path)
    return path


def declared(folder, declaration, weights, bias, **options):
    out = folder / f"policy{len(list(folder.glob('policy*')))}.onnx"
    tactree.declare_policy(linear(folder / "own.onnx", weights, bias, **options), declaration, out)
    return out


def constant(folder, actions, bias, period="50 ms"):
    """A policy that always answers `bias`."""
    declaration = f"period: {period}\nobservations: [{{of: time}}]\nactions: [{actions}]"
    return declared(folder, declaration, np.zeros((1, len(bias))), bias)
