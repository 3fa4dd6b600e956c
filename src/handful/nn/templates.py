"""Write the default backbone's graph without its weights: `python -m handful.nn.templates`."""

from collections.abc import Mapping

import numpy as np
import onnx
import timm
import torch
from onnx.numpy_helper import to_array

from handful.embedding.templates import FOLDER, tensor_for
from handful.embedding.weights import DEFAULT_BACKBONE
from handful.heads import Floats
from handful.nn.conversion import exported
from handful.nn.encoders.encoder import Encoder
from handful.nn.encoders.hub import as_encoder


def with_random_weights(name: str) -> tuple[Encoder, dict[str, Floats]]:
    """A network in which no two tensors are alike, and those tensors as timm publishes them."""
    torch.manual_seed(0)
    model = timm.create_model(name, num_classes=0).eval().requires_grad_(False)
    for parameter in model.parameters():
        parameter.add_(0.05 * torch.randn_like(parameter))
    weights = {key: tensor.numpy().copy() for key, tensor in model.state_dict().items()}
    return as_encoder(model, name, size=None).eval(), weights


def template(network: onnx.ModelProto, weights: Mapping[str, Floats]) -> onnx.ModelProto:
    """Blank each tensor that came from `weights`. The exporter renames them, so go by value."""
    sources = [*weights, *(f"{name}.T" for name in weights)]
    for tensor in network.graph.initializer:
        values = to_array(tensor)
        for source in sources:
            if source == "pos_embed" and (values.ndim != 3 or values.shape[1] < 2):
                continue
            candidate = tensor_for(source, values.shape, weights)
            if candidate.shape == values.shape and np.allclose(candidate, values, atol=1e-5):
                tensor.ClearField("raw_data")
                tensor.doc_string = source
                break
    return network


if __name__ == "__main__":
    encoder, weights = with_random_weights(DEFAULT_BACKBONE)
    onnx.save(template(exported(encoder), weights), FOLDER / f"{DEFAULT_BACKBONE}.onnx")
