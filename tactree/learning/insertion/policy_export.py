"""Joining a trained policy to the encoder that it was trained on, as one ONNX model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper
from stable_baselines3.common.policies import ActorCriticPolicy
from torch import nn

from tactree.learning.insertion.encoder import FEATURES
from tactree.learning.insertion.eyes import Eyes
from tactree.perception import force_feature, models
from tactree.perception.insertion_policy import POLICY
from tactree.skills.nudging import ACTIONS


def export_policy(
    policy: ActorCriticPolicy, eyes: Eyes, training: Mapping[str, Any], path: Path
) -> None:
    """The encoder's model gains the input `force`, and the policy's mean as the output `action`.

    A policy that does not feel takes the force too, and gives it no weight.
    """
    proto = models.graph_of(eyes.model)
    graph, real = proto.graph, onnx.TensorProto.FLOAT
    graph.input.append(helper.make_tensor_value_info("force", real, [force_feature.SIZE]))
    graph.output.append(helper.make_tensor_value_info("action", real, [ACTIONS]))

    def then(operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"policy_{len(graph.node)}"
        graph.node.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(values: np.ndarray) -> str:
        name = f"policy_weights_{len(graph.initializer)}"
        graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    seen = then("Mul", then("Sub", "feature", constant(eyes.mean)), constant(eyes.gain))
    flow, width = then("Concat", seen, "force", axis=0), FEATURES + force_feature.SIZE
    for layer in (*policy.mlp_extractor.policy_net, policy.action_net):
        if isinstance(layer, nn.Linear):
            weights = np.zeros((width, layer.out_features), "f")
            weights[: layer.in_features] = layer.weight.numpy(force=True).T
            flow, width = then("MatMul", flow, constant(weights)), layer.out_features
            flow = then("Add", flow, constant(layer.bias.numpy(force=True)))
        else:
            flow = then(type(layer).__name__, flow)
    graph.node[-1].output[0] = "action"
    training = {**training, "noise": policy.log_std.exp().tolist()}
    models.save_graph(path, {**eyes.model.about, POLICY: training}, proto)
