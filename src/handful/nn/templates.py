"""Write the built-in backbones' graphs without their weights: `python -m handful.nn.templates`."""

from collections.abc import Mapping

import numpy as np
import onnx
import timm
import torch
from onnx.numpy_helper import to_array

from handful.embedding.templates import FOLDER, tensor_for
from handful.embedding.weights import (
    DEFAULT_BACKBONE,
    DINOV2,
    SIGLIP,
    SIGLIP_IMAGE_TOWER,
    THOROUGH_BACKBONE,
    read_tensors,
)
from handful.heads import Floats
from handful.nn.conversion import exported
from handful.nn.encoders.encoder import Encoder
from handful.nn.encoders.loading import load_encoder
from handful.nn.encoders.siglip import ARCHITECTURE, siglip_encoder


def template(encoder: Encoder, weights: Mapping[str, Floats]) -> onnx.ModelProto:
    """Blank each tensor that came from `weights`. The exporter renames them, so go by value."""
    network, sources = exported(encoder), [*weights, *(f"{name}.T" for name in weights)]
    for tensor in network.graph.initializer:
        values = to_array(tensor)
        for source in sources:
            if np.array_equal(tensor_for(source, weights), values):
                tensor.ClearField("raw_data")
                tensor.doc_string = source
                break
    return network


if __name__ == "__main__":
    blanked = template(load_encoder(DEFAULT_BACKBONE), read_tensors(DINOV2.fetch()))
    onnx.save(blanked, FOLDER / f"{DEFAULT_BACKBONE}.onnx")
    tower = timm.create_model(ARCHITECTURE, num_classes=0)
    tensors = read_tensors(SIGLIP.fetch(), SIGLIP_IMAGE_TOWER)
    tower.load_state_dict({name: torch.from_numpy(each) for name, each in tensors.items()})
    onnx.save(template(siglip_encoder(tower), tensors), FOLDER / f"{THOROUGH_BACKBONE}.onnx")
