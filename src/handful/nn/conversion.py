"""Turn a torch encoder into the graph that a model ships."""

from copy import deepcopy

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from handful.embedding.embedder import OUTPUT, OnnxEmbedder
from handful.embedding.graphs import OPSET, PIXELS, quiet, shipping_graph
from handful.errors import HandfulError
from handful.nn.embedder import TorchEmbedder
from handful.nn.encoders.encoder import Encoder

MIN_COSINE = 0.9  # int8 costs a few hundredths; a wrong graph gives far less


class OnePicture(nn.Module):
    def __init__(self, encoder: Encoder) -> None:
        super().__init__()
        self.encoder = deepcopy(encoder).cpu()
        self.encoder.tolerates_rounding = False

    def forward(self, pixels: Tensor) -> Tensor:
        return nn.functional.normalize(self.encoder(pixels))[0]


def converted(encoder: Encoder) -> OnnxEmbedder:
    embedder = OnnxEmbedder(shipping_graph(exported(encoder), int8=encoder.tolerates_rounding))
    ramp = np.linspace(0, 1, encoder.size)
    probe = (127 + 127 * np.sin((9 * ramp[:, None] + 5 * ramp)[..., None] * [1, 2, 3])).astype("u1")
    if not np.vdot(embedder.embed([probe]), TorchEmbedder(encoder).embed([probe])) > MIN_COSINE:
        raise HandfulError(f"{encoder.name} gives other features once it is converted to ONNX")
    return embedder


def exported(encoder: Encoder) -> onnx.ModelProto:
    try:
        with quiet():
            program = torch.onnx.export(
                OnePicture(encoder).eval(),
                (torch.zeros(1, encoder.size, encoder.size, 3, dtype=torch.uint8),),
                input_names=[PIXELS],
                output_names=[OUTPUT],
                opset_version=OPSET,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        raise HandfulError(f"{encoder.name} does not convert to ONNX") from error
    assert program
    network = program.model_proto
    for node in network.graph.node:
        del node.metadata_props[:]  # stack traces, with the paths of this installation
    del network.graph.value_info[:], network.graph.metadata_props[:]
    return network
