"""Writing a trained encoder as a model that runs without torch."""

import copy
import logging
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import torch
from torch import Tensor, nn

from tactree.learning.insertion.encoder import ERROR_SCALE, Encoder
from tactree.learning.insertion.setting import Setting
from tactree.perception import hole_sight, models


class _OnePair(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = encoder

    def forward(self, pictures: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        feature, error, logits = self.encoder(pictures.unsqueeze(0))
        return feature[0], error[0] * ERROR_SCALE, logits[0]


def export(encoder: Encoder, setting: Setting, training: Mapping[str, Any], path: Path) -> None:
    """The file appears whole or not at all."""
    width, height = setting.size
    example = torch.zeros(2, height, width, 3, dtype=torch.uint8)
    logging.getLogger("torch.onnx").setLevel(logging.ERROR)
    with warnings.catch_warnings(action="ignore"):
        program = torch.onnx.export(
            _OnePair(copy.deepcopy(encoder).cpu()).eval(),
            (example,),
            input_names=["pictures"],
            output_names=["feature", "error", "sign_logits"],
            verbose=False,
        )
    assert program is not None
    proto = program.model_proto
    graph = proto.graph
    # The exporter notes the source lines that it traced, with this computer's paths.
    for part in (
        graph,
        *graph.node,
        *graph.input,
        *graph.output,
        *graph.value_info,
        *graph.initializer,
    ):
        del part.metadata_props[:]
    cameras = {
        name: hole_sight.describe_camera(spec.mount, spec.intrinsics)
        for name, spec in setting.cameras.items()
    }
    about = {"kind": hole_sight.KIND, "cameras": cameras, "training": training}
    models.save_graph(path, about, proto)
